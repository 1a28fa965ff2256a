package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/surface"
)

// surfaces is the binding and sampler tables of one dispatch. It implements eu.Surfaces.
type surfaces struct {
	gen      device.Gen
	strict   bool
	swizzle  int
	memory   *eu.Memory
	hazards  *hazards
	routines *routines

	surfaceHeap, dynamicHeap   heap
	bindingTable, samplerTable uint64

	// images and samplers hold parsed state, by index and by offset.
	images   cache[image]
	samplers cache[samplerState]
	// bound notes the indices that are used, if the dispatch is traced.
	bound *sync.Map
}

// state returns the surface state at an index of the binding table.
func (s *surfaces) state(index int) (p command.Packet, err error) {
	if s.bound != nil {
		s.bound.Store(index, true)
	}
	entry, err := s.surfaceHeap.bytes(s.memory, "the binding table", s.bindingTable+4*uint64(index), 4)
	if err != nil {
		return p, err
	}
	offset, size := uint64(binary.LittleEndian.Uint32(entry)), uint64(command.Surface.Size(s.gen))
	if offset%size != 0 {
		return p, fmt.Errorf("its state at %#x is not aligned to %d bytes", offset, size)
	}
	return s.view(s.surfaceHeap, command.Surface, offset)
}

func (s *surfaces) view(h heap, l *command.Layout, offset uint64) (p command.Packet, err error) {
	if _, err := h.bytes(s.memory, l.Name, offset, uint64(l.Size(s.gen))); err != nil {
		return p, err
	}
	p = l.View(s.gen, s.memory.From(h.base+offset))
	if s.strict {
		err = p.CheckReserved()
	}
	return p, err
}

// trace shows the state that the dispatch used, in the order of its tables.
func (s *surfaces) trace(show func(command.Packet)) {
	for index := range isa.SurfaceCount {
		if _, used := s.bound.Load(index); used {
			if p, err := s.state(index); err == nil {
				show(p)
			}
		}
	}
	for index := range uint64(16) {
		offset := s.samplerTable + index*uint64(command.Sampler.Size(s.gen))
		if s.samplers.find(offset) != nil {
			if p, err := s.view(s.dynamicHeap, command.Sampler, offset); err == nil {
				show(p)
			}
		}
	}
}

// Buffer returns the extent of a buffer surface.
func (s *surfaces) Buffer(index int) (address, size uint64, err error) {
	p, err := s.state(index)
	if err == nil && p.Get(command.SurfaceType) != command.SurfaceNull {
		address, size = p.Get(command.SurfaceBase), p.BufferLength()*(p.Get(command.SurfacePitch)+1)
		raw := p.Get(command.SurfaceFormat) == surface.Raw
		err = firstBroken(
			rule{p.Get(command.SurfaceType) != command.SurfaceBuffer, "untyped messages need a buffer"},
			rule{s.strict && raw && (address|size)%4 != 0, "a raw buffer's address and size must be multiples of 4"},
		)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("surface %d: %w", index, err)
	}
	return address, size, nil
}

// Image serves a sampler, typed or media block message.
func (s *surfaces) Image(r *eu.ImageRequest) error {
	im, err := s.images.get(uint64(r.Surface), s.parseImage)
	if err == nil && r.Touched != nil {
		// The sampler takes four pixels a cycle, and the port converts two.
		r.Touched.Caching, r.Touched.Cycles = im.caching, int(r.SIMD)/choose(r.Kind == isa.MsgSample, 4, 2)
	}
	if err == nil {
		switch r.Kind {
		case isa.MsgSample:
			err = s.sample(im, r)
		case isa.MsgTyped:
			err = s.typed(im, r)
		case isa.MsgMediaBlock:
			err = s.mediaBlock(im, r)
		default:
			err = errors.New("typed atomics are not modelled")
		}
	}
	if err != nil {
		return fmt.Errorf("surface %d: %w", r.Surface, err)
	}
	return nil
}

// A cache is a short list that workers read without a lock.
type cache[V any] struct{ head atomic.Pointer[cacheEntry[V]] }

type cacheEntry[V any] struct {
	key   uint64
	value *V
	next  *cacheEntry[V]
}

func (c *cache[V]) find(key uint64) *V {
	for e := c.head.Load(); e != nil; e = e.next {
		if e.key == key {
			return e.value
		}
	}
	return nil
}

// get returns the value for a key, parsing it if need be. Workers that race
// may drop each other's entries, which only costs another parse.
func (c *cache[V]) get(key uint64, parse func(uint64) (*V, error)) (*V, error) {
	if v := c.find(key); v != nil {
		return v, nil
	}
	v, err := parse(key)
	if err == nil {
		c.head.Store(&cacheEntry[V]{key, v, c.head.Load()})
	}
	return v, err
}
