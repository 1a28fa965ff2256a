package cl

import (
	"fmt"

	"clhost/gpu/i915"
)

const pageSize = 4096

// An allocation is a buffer of the GPU's, counted so that it outlives its commands.
type allocation struct {
	counted
	*i915.Buffer
	device *Device
	charge uint64
}

func (a *allocation) destroy() {
	a.device.allocated.Add(-a.charge)
	_ = a.Close() // a failure leaves nothing to undo
}

// storage is a range of an allocation.
type storage struct {
	allocation *allocation
	offset     uint64
	data       []byte
}

func (s storage) slice(offset, size uint64) storage {
	return storage{s.allocation, s.offset + offset, s.data[offset : offset+size : offset+size]}
}

// newStorage makes a buffer of which charge bytes count towards the device's memory. The
// kernel commits pages only when they are touched, and kills the process if it then cannot.
func (d *Device) newStorage(charge uint64, create func() (*i915.Buffer, error)) (storage, error) {
	var b *i915.Buffer
	err := i915.ErrNoMemory
	if d.allocated.Add(charge) <= d.gpu.MemorySize {
		b, err = create()
	}
	if err != nil {
		d.allocated.Add(-charge)
		return storage{}, fmt.Errorf("%w: %w", MEM_OBJECT_ALLOCATION_FAILURE, err)
	}
	a := &allocation{Buffer: b, device: d, charge: charge}
	a.start(a, INVALID_MEM_OBJECT)
	return storage{allocation: a, data: b.Bytes()}, nil
}

func (c *Context) allocate(size uint64) (storage, error) {
	return c.device.newStorage(size, func() (*i915.Buffer, error) { return c.device.gpu.NewBuffer(size) })
}

func (c *Context) allocateShared(size uint64) (storage, error) {
	return c.device.newStorage(size, func() (*i915.Buffer, error) { return c.device.gpu.NewSharedBuffer(size) })
}

// borrow lends the GPU the pages around the application's memory.
func (c *Context) borrow(memory []byte) (storage, error) {
	offset := addressOf(memory) % pageSize
	s, err := c.device.newStorage(0, func() (*i915.Buffer, error) { return c.device.gpu.Import(extendBack(memory, offset)) })
	if err != nil {
		return s, err
	}
	return s.slice(offset, uint64(len(memory))), nil
}
