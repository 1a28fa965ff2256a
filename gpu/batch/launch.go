package batch

import (
	"fmt"
	"math"

	"clhost/abi/zebin"
	"clhost/gpu/device"
	"clhost/gpu/i915"
)

// Launch is one NDRange of a kernel.
type Launch struct {
	Kernel *Kernel
	// Args has one entry for each of the kernel's explicit arguments.
	Args  []Arg
	Range NDRange
	// Printf is the buffer of a kernel that prints, which the caller prepares and reads.
	Printf *i915.Buffer
	// Indirect lists buffers that the kernel reaches through stored pointers.
	Indirect []*i915.Buffer
	// Resident is more of them, in a list that launches share and that nothing changes.
	// It costs time once for each batch.
	Resident []*i915.Buffer
	// Times, if not nil, is filled in by the Wait of the launch's fence.
	Times *Times
}

// Times is when a launch ran, in nanoseconds on the scale of i915.Device.Now.
type Times struct {
	Start, End uint64
	// Code is what ran: the kernel, or its narrow code.
	Code *zebin.Kernel
}

// Arg is an argument's value. Only the fields for its kind are read.
type Arg struct {
	// Value is the bytes of an argument passed by value.
	Value []byte

	// A global or constant pointer points Offset bytes into Buffer, or is null
	// if Buffer is nil. Size bytes from there are the kernel's; 0 means the
	// whole buffer, including what lies before Offset.
	Buffer       *i915.Buffer
	Offset, Size uint64

	// Local is the bytes of local memory behind a local pointer.
	Local uint64

	Image   *Image
	Sampler Sampler
}

// NDRange is a launch's index space. Entries past Dimensions are ignored.
// Local need not divide Global: the last groups are then smaller.
type NDRange struct {
	Dimensions            int
	Offset, Global, Local [3]uint64
}

// A grid is a checked NDRange, in the payload's 32-bit words.
type grid struct {
	dimensions                    uint32
	offset, global, local, groups [3]uint32
}

func (g *grid) groupItems() uint64 { return uint64(g.local[0] * g.local[1] * g.local[2]) }

func (g *grid) groupThreads(simd uint32) uint64 {
	return (g.groupItems() + uint64(simd) - 1) / uint64(simd)
}

// groupCount stops at what would fill a batch.
func (g *grid) groupCount() uint64 {
	groups := min(uint64(g.groups[0])*uint64(g.groups[1]), threadsPerBatch) * uint64(g.groups[2])
	return min(groups, threadsPerBatch)
}

func (l *Launch) check() (grid, error) {
	k, r := l.Kernel, &l.Range
	g := grid{dimensions: uint32(r.Dimensions), global: [3]uint32{1, 1, 1}, local: [3]uint32{1, 1, 1}, groups: [3]uint32{1, 1, 1}}
	if r.Dimensions < 1 || r.Dimensions > 3 {
		return g, fmt.Errorf("batch: an NDRange of %d dimensions", r.Dimensions)
	}
	items := uint64(1)
	for i := range r.Dimensions {
		if r.Global[i] > math.MaxUint32 || r.Offset[i] > 1<<32-r.Global[i] {
			return g, fmt.Errorf("%w: global ids are 32 bits", ErrResources)
		}
		items *= min(r.Local[i], math.MaxUint32)
		if items == 0 || items > uint64(k.MaxGroupSize) {
			return g, fmt.Errorf("%w: a work-group has 1 to %d work-items", ErrResources, k.MaxGroupSize)
		}
		g.offset[i], g.global[i], g.local[i] = uint32(r.Offset[i]), uint32(r.Global[i]), uint32(r.Local[i])
		g.groups[i] = uint32((r.Global[i] + r.Local[i] - 1) / r.Local[i])
	}
	if need := k.LocalBytes(l.Args); need > device.LocalMemorySize {
		return g, fmt.Errorf("%w: %d bytes of local memory, of at most %d", ErrResources, need, device.LocalMemorySize)
	}
	for i := range k.Payload {
		if err := l.checkArg(&k.Payload[i]); err != nil {
			return g, fmt.Errorf("batch: argument %d of %s %w", k.Payload[i].Index, k.Name, err)
		}
	}
	return g, nil
}

func (l *Launch) checkArg(entry *zebin.PayloadArg) error {
	if entry.Type != zebin.ByPointer && entry.Type != zebin.ByValue {
		return nil
	}
	if int(entry.Index) >= len(l.Args) {
		return fmt.Errorf("is missing, of %d given", len(l.Args))
	}
	arg := &l.Args[entry.Index]
	if entry.Space == zebin.Image && arg.Image == nil {
		return fmt.Errorf("is not an %s", entry.ImageType)
	}
	if b := arg.Buffer; b != nil && (arg.Offset > b.Size() || arg.Size > b.Size()-arg.Offset) {
		return fmt.Errorf("lies outside its buffer of %d bytes", b.Size())
	}
	return nil
}
