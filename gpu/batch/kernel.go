package batch

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"clhost/abi/zebin"
	"clhost/gpu/command"
	"clhost/gpu/device"
)

// ErrResources means that a launch asks for more than the hardware has.
var ErrResources = errors.New("the kernel needs more than the GPU has")

// Limits of the hardware.
const (
	// MaxSamplers is how many samplers a message can name.
	MaxSamplers = 16
	// MaxSurfaces is the binding table's size; higher indices have special meanings.
	MaxSurfaces = 240
	// MaxScratch is the most scratch space of a hardware thread.
	MaxScratch = 2 << 20
	// MaxPrivate is the most private memory that one can have besides: 16 MiB for each of 32 lanes.
	MaxPrivate = 512 << 20
)

// Kernel is a kernel of a loaded program. It is safe for concurrent use.
type Kernel struct {
	*zebin.Kernel
	// MaxGroupSize is the most work-items that a work-group of it may have.
	MaxGroupSize uint32

	program            *Program
	start              uint64 // offset in the program's code
	perThread, cross   int    // payload bytes
	surfaces, samplers int    // table entries
	readsOwnImages     bool
	behaviour          func() *behaviour
	narrow             *Kernel // or nil
	// pace bounds the nanoseconds of a wave, and is 0 until a launch is over.
	pace atomic.Int64
}

func newKernel(p *Program, z *zebin.Kernel) (*Kernel, error) {
	k := &Kernel{Kernel: z, program: p, cross: int(z.CrossThreadBytes()), readsOwnImages: z.Env.HasFenceForImageAccess}
	k.behaviour = sync.OnceValue(k.study)
	// The walker cannot deliver cross-thread data alone, so a kernel without
	// local ids gets one unused register in their place.
	k.perThread = max(int(z.LocalIDDimensions())*k.localIDStride(), command.RegisterBytes)
	if p.device.Suffers(device.NoStatelessUntyped) {
		k.surfaces = zebin.MemorySlot + 1
	}
	for _, b := range z.BindingTable {
		k.surfaces = max(k.surfaces, int(b.Slot)+1)
	}
	for _, s := range z.InlineSamplers {
		k.samplers = max(k.samplers, int(s.Index)+1)
	}
	for i := range z.Payload {
		switch arg := &z.Payload[i]; {
		case arg.Space == zebin.Sampler:
			k.samplers = max(k.samplers, int(arg.SamplerIndex)+1)
		case arg.Space == zebin.Image && arg.Access == zebin.ReadWrite:
			k.readsOwnImages = true
		}
	}
	registers := (k.perThread + k.cross) / command.RegisterBytes
	for _, limit := range [...]struct {
		what       string
		need, most int
	}{
		{"payload registers", registers, command.MaxPayloadRegisters(p.device.Gen)},
		{"buffers and images", k.surfaces, MaxSurfaces},
		{"samplers", k.samplers, MaxSamplers},
		{"bytes of scratch space a thread", int(z.ScratchBytes()), MaxScratch},
		{"bytes of private memory a thread", int(z.PrivateBytes()), MaxPrivate},
	} {
		if limit.need > limit.most {
			return nil, fmt.Errorf("%w: %d %s, of at most %d", ErrResources, limit.need, limit.what, limit.most)
		}
	}
	threads := p.device.GroupThreads
	if p.device.Gen.Has(device.CURBEPayload) {
		threads = min(threads, command.MaxCURBE(p.device.Device, p.device.Model)/registers)
	}
	k.MaxGroupSize = min(device.MaxWorkGroupSize, uint32(threads)*z.Env.SIMD)
	var err error
	if z.Narrow != nil {
		k.narrow, err = newKernel(p, z.Narrowed())
	}
	return k, err
}

// localIDStride is the bytes of one dimension's local ids.
func (k *Kernel) localIDStride() int { return int(zebin.LocalIDBytes(k.Env.SIMD)) }

// LocalBytes returns the local memory that a work-group needs with these arguments.
func (k *Kernel) LocalBytes(args []Arg) uint64 { return k.placeLocals(args, nil) }

// placeLocals lays local arguments out after the kernel's own local memory,
// stores their offsets in payload if there is one, and returns the end.
func (k *Kernel) placeLocals(args []Arg, payload []byte) uint64 {
	end := uint64(k.Env.LocalBytes)
	for i := range k.Payload {
		if arg := &k.Payload[i]; arg.Mode == zebin.SharedLocal && int(arg.Index) < len(args) {
			end = alignUp(end, uint64(max(arg.LocalAlignment, 4)))
			if payload != nil {
				putWords(payload[arg.Offset:][:arg.Size], uint32(end))
			}
			end += min(args[arg.Index].Local, 1<<40) // so that the sum cannot wrap
		}
	}
	return end
}

func alignUp[T int | uint64](n, alignment T) T { return (n + alignment - 1) / alignment * alignment }

// movesOnlyBlocks reports whether an image argument is for media block messages alone.
func (k *Kernel) movesOnlyBlocks(index uint32) bool {
	return slices.ContainsFunc(k.Payload, func(a zebin.PayloadArg) bool { return a.Index == index && a.ImageType == zebin.Image2DMediaBlock })
}
