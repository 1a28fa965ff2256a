// Package timing is the cycle model. The execution units hand it a trace of
// each thread, and the command streamer tells it of stalls and flushes. It
// plays them on a chip whose threads compete for FPUs, ports, caches and
// memory. It sees no names and no source, so it treats all drivers alike.
//
// docs/cycle-model.md says which figures are measured and which are assumed.
package timing

import "clhost/gpu/device"

// LineBytes is the size of a line in every cache, and what a port moves in a cycle.
const LineBytes = 64

// CodeCacheBytes is the size of a subslice's instruction cache.
const CodeCacheBytes = 48 << 10

const (
	samplerCacheBytes = 32 << 10
	localPerSubslice  = 64 << 10
)

// Latencies, in cycles.
const (
	l3Latency          = 146
	llcLatency         = 100 // beyond the L3's
	memoryLatency      = 254 // beyond the L3's
	samplerLatency     = 140
	samplerMissLatency = 74 // beyond a hit's, to the L3
	barrierLatency     = 90
	threadStartLatency = 30
	// queueCycles is how far a unit may fall behind before it holds up the thread that sends to it.
	queueCycles = 256
)

// platform is what lies around a family's execution units.
type platform struct {
	l3Banks int
	wayKiB  int // one unit of the L3's partition registers, over all banks
	llcMiB  int
	// memoryMBps is what DRAM sustains, reads and writes together.
	memoryMBps int
}

// A generation is what its families share.
type generation struct {
	// ringBytes move in a cycle, each way, between the L3 and the rest of the processor.
	ringBytes    int
	localLatency uint64
	// localIsApart is set where local memory is in the subslice, and not behind the data port in the L3.
	localIsApart bool
}

var generations = map[device.Gen]generation{
	device.Gen7:  {ringBytes: 32, localLatency: 60},
	device.Gen75: {ringBytes: 32, localLatency: 60},
	device.Gen8:  {ringBytes: 64, localLatency: 60},
	device.Gen9:  {ringBytes: 64, localLatency: 60},
	device.Gen11: {ringBytes: 64, localLatency: 28, localIsApart: true},
}

var platforms = map[string]platform{
	"ivb":   {l3Banks: 4, wayKiB: 8, llcMiB: 6, memoryMBps: 19_000},
	"byt":   {l3Banks: 1, wayKiB: 2, memoryMBps: 8_000},
	"hsw":   {l3Banks: 4, wayKiB: 8, llcMiB: 6, memoryMBps: 21_300},
	"bdw":   {l3Banks: 4, wayKiB: 8, llcMiB: 4, memoryMBps: 21_300},
	"chv":   {l3Banks: 2, wayKiB: 4, memoryMBps: 12_000},
	"skl":   {l3Banks: 4, wayKiB: 8, llcMiB: 6, memoryMBps: 14_800},
	"bxt":   {l3Banks: 2, wayKiB: 4, memoryMBps: 15_000},
	"kbl":   {l3Banks: 4, wayKiB: 8, llcMiB: 6, memoryMBps: 29_000},
	"glk":   {l3Banks: 2, wayKiB: 4, memoryMBps: 15_000},
	"cfl":   {l3Banks: 4, wayKiB: 8, llcMiB: 8, memoryMBps: 31_000},
	"icllp": {l3Banks: 8, wayKiB: 32, llcMiB: 8, memoryMBps: 42_000},
	"ehl":   {l3Banks: 4, wayKiB: 16, llcMiB: 4, memoryMBps: 22_000},
}

// chip is the first model of a family, which is the one that is simulated.
type chip struct {
	device.Topology
	platform
	generation
	threadsPerEU, clockMHz int
}

func chipOf(d *device.Device) chip {
	p, known := platforms[d.Name]
	if !known {
		panic("timing: no figures for " + d.Name)
	}
	return chip{d.Models[0].Topology, p, generations[d.Gen], d.ThreadsPerEU, d.ClockMHz}
}
