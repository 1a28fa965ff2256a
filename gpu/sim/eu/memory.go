package eu

import (
	"cmp"
	"slices"
)

// addressMask keeps the 48 bits that the GPU translates.
const addressMask = 1<<48 - 1

// Object is a buffer object at its place in the GPU's address space.
type Object struct {
	Address  uint64
	Data     []byte
	ReadOnly bool
}

// Memory is all that a batch may touch.
type Memory struct{ objects []Object }

// NewMemory returns the address space of objects that do not overlap. It keeps the slice.
func NewMemory(objects []Object) *Memory {
	for i := range objects {
		objects[i].Address &= addressMask
	}
	slices.SortFunc(objects, func(a, b Object) int { return cmp.Compare(a.Address, b.Address) })
	return &Memory{objects}
}

// Find returns the object that holds an address, or nil.
func (m *Memory) Find(address uint64) *Object {
	address &= addressMask
	low, high := 0, len(m.objects)
	for low < high {
		mid := (low + high) / 2
		switch o := &m.objects[mid]; {
		case address < o.Address:
			high = mid
		case address-o.Address >= uint64(len(o.Data)):
			low = mid + 1
		default:
			return o
		}
	}
	return nil
}

// From returns the bytes from an address to the end of its object, or nil.
func (m *Memory) From(address uint64) []byte {
	if o := m.Find(address); o != nil {
		return o.Data[address&addressMask-o.Address:]
	}
	return nil
}

// Bytes returns size bytes at an address, or nil unless one object holds them all.
func (m *Memory) Bytes(address, size uint64) []byte {
	if b := m.From(address); uint64(len(b)) >= size {
		return b[:size:size]
	}
	return nil
}
