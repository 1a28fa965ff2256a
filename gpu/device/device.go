// Package device is the table of the GPUs that clhost supports. The compiler
// links it, so it is static data and does no work at start-up.
package device

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Limits that every supported device shares.
const (
	// MaxWorkGroupSize is 32 SIMD8 threads, which the smallest subslice holds.
	MaxWorkGroupSize = 256
	// LocalMemorySize is the most local memory that a work-group may use.
	LocalMemorySize = 64 << 10
	// SubsliceBarriers is how many work-groups with a barrier a subslice holds.
	SubsliceBarriers = 16
	// Default names the device to use when the user names none.
	Default = "cfl"
)

// A Device is a product family: chips that run the same program binaries.
type Device struct {
	Name     string   // what users type, such as "cfl"
	Aliases  []string // Intel's other names for it
	Codename string   // such as "Coffee Lake"
	Gen      Gen

	// ProductFamily and CoreFamily are the numbers in a zebin's compatibility notes.
	ProductFamily, CoreFamily uint32

	Int64   bool // the EU has 64-bit integer types
	Float64 bool // the EU's doubles meet OpenCL's rules; elsewhere cl_khr_fp64 is software
	Mul32   bool // one mul gives the low half of a 32x32-bit product
	// Restricted64 marks the low-power parts, where an instruction with a
	// 64-bit operand or a dword multiply needs source and destination aligned
	// alike, contiguous regions, direct addressing and no architecture registers.
	Restricted64 bool
	LLC          bool // the GPU shares the CPU's last-level cache
	ReservedURB  bool // the L3 keeps 32 ways for the URB, whatever its registers say

	AddressBits  int // of a context's address space
	ThreadsPerEU int
	ClockMHz     int // a typical top frequency
	TimestampHz  int // used when the kernel does not report it

	// Models lists the family's configurations. The first is the one simulated.
	Models []Model
}

// A Model is one configuration of a family, and the PCI ids that it sells under.
type Model struct {
	Name string // such as "GT2"
	Topology
	L3KiB  int // as Intel's driver reports it or, for chips that it lacks, Mesa's banks and ways
	PCIIDs []uint16
}

// Topology counts execution resources.
type Topology struct {
	Slices, SubslicesPerSlice, EUsPerSubslice int
}

// Subslices returns the number of subslices.
func (t Topology) Subslices() int { return t.Slices * t.SubslicesPerSlice }

// EUs returns the number of execution units.
func (t Topology) EUs() int { return t.Subslices() * t.EUsPerSubslice }

// Names returns each device's main name, oldest first.
func Names() []string {
	names := make([]string, len(All))
	for i := range All {
		names[i] = All[i].Name
	}
	return names
}

// Lookup finds a device by name, by alias or by PCI id written as 0x3e92.
func Lookup(name string) (*Device, error) {
	for i := range All {
		if d := &All[i]; d.Name == name || slices.Contains(d.Aliases, name) {
			return d, nil
		}
	}
	if hex, ok := strings.CutPrefix(name, "0x"); ok {
		if id, err := strconv.ParseUint(hex, 16, 16); err == nil {
			if d, _ := ByPCIID(uint16(id)); d != nil {
				return d, nil
			}
		}
	}
	return nil, errors.New("unknown device \"" + name + "\"; the known ones are " + strings.Join(Names(), ", "))
}

// MustLookup is Lookup for a name that is known to be in the table.
func MustLookup(name string) *Device {
	d, err := Lookup(name)
	if err != nil {
		panic(err)
	}
	return d
}

// ByPCIID finds a device and its model, or returns nils.
func ByPCIID(id uint16) (*Device, *Model) {
	for i := range All {
		for j := range All[i].Models {
			if m := &All[i].Models[j]; slices.Contains(m.PCIIDs, id) {
				return &All[i], m
			}
		}
	}
	return nil, nil
}

// ByProductFamily finds the device that a zebin names, or returns nil.
func ByProductFamily(family uint32) *Device {
	for i := range All {
		if All[i].ProductFamily == family {
			return &All[i]
		}
	}
	return nil
}

// ThreadIDs bounds the ids by which the thread spawner indexes scratch space
// on a chip of this family. Fused-off and absent units keep their ids.
func (d *Device) ThreadIDs(t Topology) int {
	switch d.Gen {
	case Gen11: // numbered as 8 threads an EU in the largest configuration
		return 8 * 8 * 8
	case Gen9: // numbered as 4 subslices a slice
		return t.Slices * 4 * 8 * d.ThreadsPerEU
	case Gen8:
		return t.Slices * 3 * 8 * d.ThreadsPerEU
	case Gen75: // bit fields: 4 bits of EU and 3 of thread (WaCSScratchSize)
		return t.Subslices() * 16 * 8
	case Gen7:
		return t.EUs() * 8
	}
	panic(unknownGen(d.Gen))
}

// ThreadSlots returns how many threads MEDIA_VFE_STATE may allow on a chip with this many EUs.
func (d *Device) ThreadSlots(eus int) int {
	switch {
	case d.Gen == Gen11: // it has 7 threads an EU, and counts 8
		return eus * 8
	case d.Name == "ivb" && eus == 6: // GT1's EUs have 6 threads
		return eus * 6
	}
	return eus * d.ThreadsPerEU
}
