package cl

import (
	"fmt"
	"slices"
	"sync"

	"clhost/gpu/i915"
)

const pageSize = 4096

// An allocation is a buffer of the GPU's, counted so that it outlives its commands.
type allocation struct {
	counted
	*i915.Buffer
	device *Device
	charge uint64  // the bytes that count towards the device's memory
	spares *spares // where the buffer goes afterwards; nil to close it
}

func (a *allocation) destroy() {
	a.device.allocated.Add(-a.charge)
	if a.spares != nil {
		a.spares.put(a.Buffer)
	} else {
		discard(a.Buffer)
	}
}

// discard closes something of the GPU's. A failure leaves nothing to undo, and nobody to tell.
func discard(object interface{ Close() error }) { _ = object.Close() }

// storage is a range of an allocation.
type storage struct {
	allocation *allocation
	offset     uint64
	data       []byte
}

func (s storage) slice(offset, size uint64) storage {
	return storage{s.allocation, s.offset + offset, s.data[offset : offset+size : offset+size]}
}

// newStorage counts memory as it is allocated, since the kernel commits pages only when
// they are touched, and kills the process if it then cannot.
func (d *Device) newStorage(a *allocation, create func() (*i915.Buffer, error)) (storage, error) {
	err := i915.ErrNoMemory
	if d.allocated.Add(a.charge) <= d.gpu.MemorySize {
		a.Buffer, err = create()
	}
	if err != nil {
		d.allocated.Add(-a.charge)
		return storage{}, fmt.Errorf("%w: %w", MEM_OBJECT_ALLOCATION_FAILURE, err)
	}
	a.device = d
	a.start(a, INVALID_MEM_OBJECT)
	return storage{allocation: a, data: a.Bytes()}, nil
}

// allocate returns zeroed memory.
func (c *Context) allocate(size uint64) (storage, error) {
	return c.device.newStorage(&allocation{charge: size, spares: &c.spares}, func() (*i915.Buffer, error) {
		if b := c.spares.take(size); b != nil {
			clear(b.Bytes())
			return b, nil
		}
		return c.device.gpu.NewBuffer(size)
	})
}

func (c *Context) allocateShared(size uint64) (storage, error) {
	return c.device.newStorage(&allocation{charge: size}, func() (*i915.Buffer, error) { return c.device.gpu.NewSharedBuffer(size) })
}

// borrow lends the GPU the pages around the application's memory.
func (c *Context) borrow(memory []byte) (storage, error) {
	offset := addressOf(memory) % pageSize
	s, err := c.device.newStorage(&allocation{}, func() (*i915.Buffer, error) { return c.device.gpu.Import(extendBack(memory, offset)) })
	if err != nil {
		return s, err
	}
	return s.slice(offset, uint64(len(memory))), nil
}

// spares are a context's latest released buffers. Applications make temporaries of the
// same sizes over and over, and a new buffer costs system calls and a fault for each page.
type spares struct {
	mu      sync.Mutex
	buffers []*i915.Buffer // oldest first
	bytes   uint64
}

const (
	maxSpares     = 64
	maxSpareBytes = 64 << 20
)

func (s *spares) put(b *i915.Buffer) {
	if b.Size() > maxSpareBytes {
		discard(b)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers, s.bytes = append(s.buffers, b), s.bytes+b.Size()
	for len(s.buffers) > maxSpares || s.bytes > maxSpareBytes {
		discard(s.remove(0))
	}
}

func (s *spares) take(size uint64) *i915.Buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, b := range slices.Backward(s.buffers) {
		if b.Size() == size {
			return s.remove(i)
		}
	}
	return nil
}

func (s *spares) remove(i int) *i915.Buffer {
	b := s.buffers[i]
	s.buffers, s.bytes = slices.Delete(s.buffers, i, i+1), s.bytes-b.Size()
	return b
}
