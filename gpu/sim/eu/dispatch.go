// Package eu simulates the execution units of Intel Gen7 to Gen11 graphics. It
// runs the hardware threads of a GPGPU walker from their encoded instructions,
// together with the data port, shared local memory and barriers.
//
// A portable interpreter defines the semantics. On amd64 with AVX-512, kernels
// are also translated to machine code, which falls back on the interpreter
// for single instructions. docs/simulator.md describes both.
package eu

import (
	"sync/atomic"

	"clhost/abi/probe"
	"clhost/gpu/isa"
	"clhost/gpu/sim/timing"
)

// Config describes the chip and how closely to watch it.
type Config struct {
	Target isa.Target
	// HardwareThreads is how many threads the chip holds. Thread identifiers,
	// which pick a thread's scratch space, stay below it.
	HardwareThreads int
	// Workers is how many goroutines run work-groups; 0 means one a processor.
	Workers int

	// Strict makes the machine as unkind as hardware may be: it refuses
	// instructions that break a rule, starts registers as garbage, lets the math
	// unit err, and faults when an uninitialised register reaches memory.
	Strict bool
	// Interpret turns the native tier off.
	Interpret bool
	// Timing traces each thread for the cycle model, and Profile also fills in Stats.Profile.
	Timing, Profile bool
	// Probe answers the messages of checked code, whose work-groups then run one after another.
	Probe func(*probe.Message)
	// Report turns on the checking of other code, and receives its findings one at a time.
	Report func(Finding)
}

// Dispatch is one GPGPU walker: a box of work-groups that run one kernel.
type Dispatch struct {
	Memory *Memory

	// The kernel starts at InstructionBase + KernelStart.
	InstructionBase, KernelStart uint64
	// GeneralBase is what scratch pointers and 32-bit stateless addresses count from.
	GeneralBase uint64
	// BindingTable and SamplerState are the offsets that threads find in r0.4 and r0.3.
	BindingTable, SamplerState uint32
	Surfaces                   Surfaces

	SIMD int // 8, 16 or 32
	// Payloads holds, for each thread of a group, its registers from r1 on.
	Payloads [][]byte
	// RightMask enables the channels of each group's last thread.
	RightMask uint32
	// Groups are numbered from GroupStart up to, but without, GroupEnd.
	GroupStart, GroupEnd [3]uint32

	LocalBytes int  // shared local memory of a group
	Barrier    bool // the interface descriptor enables the barrier
	// Thread n has ScratchBytes at GeneralBase + ScratchStart + n*ScratchBytes.
	ScratchStart uint64
	ScratchBytes int
	// Control is the first value of cr0.0; see isa.ControlRoundShift and its neighbours.
	Control uint32

	// Stop, once set, ends the dispatch with ErrStopped. It may be nil.
	Stop *atomic.Bool
	// Wrote, if not nil, is told at least once of each buffer surface that is written. Workers call it concurrently.
	Wrote func(address, size uint64)

	// With Config.Timing, Timed takes the threads' traces.
	Timed                         *timing.Launch
	StatelessCaching, CodeCaching timing.Caching
}

// channelsOf returns the channels that a group's thread is dispatched with.
func (d *Dispatch) channelsOf(thread int) uint32 {
	if thread == len(d.Payloads)-1 {
		return lowBits(d.SIMD) & d.RightMask
	}
	return lowBits(d.SIMD)
}

// Surfaces gives meaning to binding table indices. Workers call it concurrently.
type Surfaces interface {
	// Buffer returns the extent of the buffer surface at an index, with size 0
	// for a null surface. It is called only for indices that a message uses.
	Buffer(index int) (address, size uint64, err error)
	// Caching returns which caches the buffer at an index passes by.
	Caching(index int) timing.Caching
	// Image serves sampler, typed and media block messages.
	Image(*ImageRequest) error
}

// ImageRequest is a message that needs surface formats or sampler state.
type ImageRequest struct {
	isa.Message
	// Mask has a bit for each channel that sends, bit 0 for the payload's first.
	Mask uint32
	// Payload is the header, if there is one, then the arguments and data.
	Payload []byte
	// Reply is the destination registers. Channels outside Mask must be left alone.
	Reply []byte
	// Touched, in timed mode, must hear of the memory that the message reaches.
	Touched *Touched

	// Site, if not nil, asks for a Routine that serves the instruction from now on. Pixels is what that is to be given.
	Site    *Site
	Routine *Routine
	Pixels  *byte
}

// Stats counts the work of a dispatch.
type Stats struct {
	Instructions uint64 // issued by hardware threads, whatever their width
	Messages     uint64
	Profile      []InstructionCount
}
