package batch

import (
	"clhost/gpu/command"
	"clhost/gpu/device"
)

type register struct{ offset, value uint64 }

// computeRegisters returns the settings that give the L3 its local memory and
// data cache. Every batch uses the same, so launches never repartition it.
func computeRegisters(d *device.Device) []register {
	switch {
	case d.Gen == device.Gen11: // ways: URB 16, shared 80
		return []register{{command.RegisterL3Control, 0xa0000720}}
	case d.Name == "glk":
		// Its barriers work for either compute or hull shaders, as bit 7 says.
		return []register{l3WithLocalMemory, {command.RegisterSliceChicken, masked(7, 0)}}
	case d.Gen >= device.Gen8:
		return []register{l3WithLocalMemory}
	case d.Name == "byt": // ways: local 32, URB 32, data 16, read-only 16
		return gen7L3(d, command.L3LocalMemory|16<<readOnlyWays|16<<dataWays)
	}
	// Ways: local 16, URB 16, data 16, read-only 16.
	return gen7L3(d, command.L3LocalMemory|16<<urbWays|urbLowBandwidth|16<<readOnlyWays|16<<dataWays)
}

// graphicsRegisters returns the settings to leave behind. Before Gen8 the L3's
// partitions leak to other programs, which expect no local memory.
func graphicsRegisters(d *device.Device) []register {
	if d.Gen >= device.Gen8 {
		return nil
	}
	return gen7L3(d, 32<<urbWays|32<<readOnlyWays)
}

// Ways: local memory, URB 16, shared 48.
var l3WithLocalMemory = register{command.RegisterL3Control, 0x60000320 | command.L3LocalMemory}

// Fields of RegisterL3Control2. Bay Trail counts URB ways beyond its first 32.
const (
	urbWays         = 1
	urbLowBandwidth = 1 << 7
	readOnlyWays    = 14
	dataWays        = 21
)

func gen7L3(d *device.Device, partitions uint64) []register {
	var uncached uint64 // 1 if there is no data partition, so that data must bypass the L3
	if partitions>>dataWays == 0 {
		uncached = 1
	}
	credits := uint64(0x730000)
	switch d.Name {
	case "byt":
		credits = 0xd30000
	case "hsw":
		credits = 0x610000
	}
	registers := []register{
		{command.RegisterL3Queue, credits | uncached<<24},
		{command.RegisterL3Control2, partitions},
		{command.RegisterL3Control3, 0},
	}
	if d.Gen == device.Gen75 {
		// Atomics in the L3 are much faster, and hang Haswell without a data partition.
		registers = append(registers,
			register{command.RegisterScratch1, uncached << 27}, register{command.RegisterRowChicken3, masked(6, uncached)})
	}
	return registers
}

// masked sets one bit of a register whose upper half selects the bits to write.
func masked(bit, value uint64) uint64 { return (1<<16 | value) << bit }
