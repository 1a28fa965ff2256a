package cl

import (
	"fmt"
	"sync/atomic"

	"clhost/gpu/i915"
)

const pageSize = 4096

// An allocation is a buffer of the GPU's or a slot in one, counted so that it outlives its commands.
type allocation struct {
	counted
	*i915.Buffer
	source
	budget   *budget
	charge   uint64 // the bytes that count towards the device's memory
	disowned atomic.Bool

	slab *slab // nil if the buffer is its own
	slot uint64
}

// A source is where an allocation came from, and returns to. Any part may be nil.
type source struct {
	slabs  *slabs
	spares *spares
	lone   *atomic.Int32 // counts the small allocations that are in no slab
}

// disown notes that the application has released the memory, though commands may still hold it.
func (a *allocation) disown() {
	if !a.disowned.Swap(true) {
		a.budget.released.Add(a.charge)
	}
}

func (a *allocation) destroy() {
	// A spare is another thread's as soon as it is put back.
	budget, charge := a.budget, a.charge
	disowned := a.disowned.Load() && a.disowned.Swap(false)
	switch {
	case a.slab != nil:
		a.slabs.put(a.slab, a.slot)
	case a.spares != nil:
		a.spares.put(a)
	default:
		a.close()
	}
	budget.charged.Add(-charge)
	if disowned {
		budget.released.Add(-charge)
	}
}

// close frees a buffer that is the allocation's own.
func (a *allocation) close() {
	discard(a.Buffer)
	if a.lone != nil {
		a.lone.Add(-1)
	}
}

// stride is the distance between the allocations in a's buffer.
func (a *allocation) stride() uint64 {
	if a.slab != nil {
		return a.slab.class.slotBytes
	}
	return a.Size()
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

// admit has create give a its buffer, within the device's budget.
func (d *Device) admit(a *allocation, create func() error) error {
	a.budget = &d.budget
	if err := a.budget.spend(a.charge, create); err != nil {
		return fmt.Errorf("%w: %w", MEM_OBJECT_ALLOCATION_FAILURE, err)
	}
	a.start(a, INVALID_MEM_OBJECT)
	return nil
}

// newStorage admits an allocation, and returns its first bytes.
func (d *Device) newStorage(a *allocation, size uint64, create func() error) (s storage, err error) {
	if err = d.admit(a, create); err == nil {
		s.set(a, size)
	}
	return s, err
}

func (s *storage) set(a *allocation, size uint64) {
	s.allocation, s.offset, s.data = a, a.slot, a.Bytes()[a.slot:][:size:size]
}

// obtain gives a a slot of the given size if there are maxLone small buffers already, and otherwise a buffer.
func (a *allocation) obtain(slotSize uint64, maxLone int32, newBuffer func(uint64) (*i915.Buffer, error)) (err error) {
	if slotSize > maxSlotBytes {
		a.lone = nil
	}
	if a.lone != nil && a.lone.Load() >= maxLone {
		if a.slab, a.slot, err = a.slabs.take(slotSize, newBuffer); err == nil {
			a.Buffer = a.slab.Buffer
		}
		return err
	}
	a.Buffer, err = newBuffer(a.charge)
	if err == nil && a.lone != nil {
		a.lone.Add(1)
	}
	return err
}

// allocate makes s memory that starts with the given content, and is zero after that.
func (c *Context) allocate(s *storage, size uint64, content []byte) error {
	d := c.device
	if spare := c.spares.take(size); spare != nil {
		if err := d.admit(spare, func() error { return nil }); err != nil {
			spare.close()
			return err
		}
		s.set(spare, size)
		clear(s.data[copy(s.data, content):])
		return nil
	}
	a := &allocation{charge: size, source: source{&c.slabs, &c.spares, &d.loneBuffers}}
	if err := d.admit(a, func() error { return a.obtain(size, maxLoneBuffers, d.gpu.NewBuffer) }); err != nil {
		return err
	}
	s.set(a, size)
	copy(s.data, content)
	return nil
}

// allocateShared returns zeroed memory at one address for the CPU and the GPU, aligned to at most a page.
func (c *Context) allocateShared(size, alignment uint64) (storage, error) {
	d := c.device
	a := &allocation{charge: size, source: source{slabs: &c.sharedSlabs, lone: &d.loneShared}}
	return d.newStorage(a, size, func() error { return a.obtain(roundUp(size, alignment), maxLoneShared, d.gpu.NewSharedBuffer) })
}

// borrow lends the GPU the application's own memory. The GPU gets whole pages, and a kernel can reach
// all that it gets, so this fails unless the memory fills its pages.
func (c *Context) borrow(memory []byte) (storage, error) {
	size := uint64(len(memory))
	if (addressOf(memory)|size)%pageSize != 0 || !writable(memory) {
		return storage{}, INVALID_HOST_PTR
	}
	a := &allocation{}
	return c.device.newStorage(a, size, func() (err error) {
		a.Buffer, err = c.device.gpu.Import(memory)
		return err
	})
}
