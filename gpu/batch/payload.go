package batch

import (
	"encoding/binary"

	"clhost/abi/zebin"
	"clhost/gpu/device"
	"clhost/gpu/i915"
)

// A dispatch is the part of a launch whose work-groups have one size.
type dispatch struct {
	Launch // with the code that was chosen as its Kernel
	grid
	size    [3]uint32
	threads int
	// scratch and private are nil unless the kernel needs them.
	scratch, private *i915.Buffer
	localIDs         []byte
	footprint        *footprint
	localMemory      bool
	// ordered is set once the launches before it have been seen to.
	ordered bool
}

func (d *dispatch) items() uint32 { return d.size[0] * d.size[1] * d.size[2] }

// allThreads is about how many threads the whole launch has.
func (d *dispatch) allThreads() uint64 {
	return d.groupCount() * d.groupThreads(d.Kernel.Env.SIMD)
}

// payload appends a work-group's registers to the heap, and returns their place.
func (b *batch) payload(d *dispatch) (offset, size int) {
	k := d.Kernel
	offset = b.alignHeap(64)
	if !b.gen.Has(device.CURBEPayload) {
		b.crossThread(d)
		b.heap = append(b.heap, d.localIDs...)
	} else {
		// The CURBE would put cross-thread data before the local ids, so each
		// thread gets its own copy after them.
		for thread := range d.threads {
			b.heap = append(b.heap, d.localIDs[thread*k.perThread:][:k.perThread]...)
			b.crossThread(d)
		}
	}
	return offset, b.alignHeap(64) - offset
}

// crossThread appends the payload that all threads share.
func (b *batch) crossThread(d *dispatch) {
	k := d.Kernel
	start, payload := b.allocate(k.cross, 1)
	k.placeLocals(d.Args, payload)
	for i := range k.Payload {
		entry := &k.Payload[i]
		if entry.Size == 0 {
			continue
		}
		if target, offset := d.pointer(entry); target == nil {
			d.fill(entry, payload[entry.Offset:][:entry.Size])
		} else if entry.Size == 8 {
			b.point(start+int(entry.Offset), target, offset)
		}
	}
}

// pointer returns what a payload entry points to, if it is a pointer and not null.
func (d *dispatch) pointer(entry *zebin.PayloadArg) (target *i915.Buffer, offset uint64) {
	switch {
	case entry.Type == zebin.BufferAddress, entry.Mode == zebin.Stateless:
		return d.Args[entry.Index].Buffer, d.Args[entry.Index].Offset
	case entry.Type == zebin.PrivateBase:
		return d.private, 0
	case entry.Type == zebin.PrintfBuffer:
		return d.Printf, 0
	}
	return nil, 0
}

// fill stores the value of a payload entry that is not a pointer.
func (d *dispatch) fill(entry *zebin.PayloadArg, to []byte) {
	switch entry.Type {
	case zebin.GlobalIDOffset:
		putWords(to, d.offset[:]...)
	case zebin.LocalSize:
		putWords(to, d.size[:]...)
	case zebin.EnqueuedLocalSize:
		putWords(to, d.local[:]...)
	case zebin.GroupCount:
		putWords(to, d.groups[:]...)
	case zebin.GlobalSize:
		putWords(to, d.global[:]...)
	case zebin.WorkDimensions:
		putWords(to, d.dimensions)
	case zebin.ByValue:
		value := d.Args[entry.Index].Value
		copy(to, value[min(int(entry.SourceOffset), len(value)):])
	case zebin.BufferOffset:
		arg := &d.Args[entry.Index]
		putWords(to, uint32(arg.Offset-d.surfaceStart(entry.Index)))
	case zebin.SamplerAddress, zebin.SamplerNormalized, zebin.SamplerSnap:
		putWords(to, d.Args[entry.Index].Sampler.payloadWord(entry.Type))
	default:
		if entry.Type.OfArgument() && d.Args[entry.Index].Image != nil {
			putWords(to, d.Args[entry.Index].Image.payloadWord(entry.Type))
		}
	}
}

// payloadWord returns what the payload says about the image.
func (im *Image) payloadWord(kind zebin.ArgType) uint32 {
	switch kind {
	case zebin.ImageWidth:
		return uint32(im.Width)
	case zebin.ImageHeight:
		return uint32(im.Height)
	case zebin.ImageDepth, zebin.ImageArraySize:
		return uint32(im.Depth)
	case zebin.ImageChannelOrder:
		return uint32(im.Format.Order)
	case zebin.ImageChannelDataType:
		return uint32(im.Format.Type)
	}
	return 0
}

// putWords stores as many of the words as fit.
func putWords(to []byte, words ...uint32) {
	for i := range min(len(words), len(to)/4) {
		binary.LittleEndian.PutUint32(to[4*i:], words[i])
	}
}
