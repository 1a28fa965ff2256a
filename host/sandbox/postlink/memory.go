package main

import (
	"maps"

	"clhost/host/sandbox/wasm"
)

// probeSlack is the memory that follows Go's heap, so that a probe past an object's end cannot trap.
const probeSlack = wasm.PageBytes

// place is an address as the simplified code has it.
type place struct {
	base   *value
	offset int64
}

// placeOf returns where an address leads, with a nil base if that is not one that can be shared.
func (s *simplifier) placeOf(address operand, offset int64) place {
	at := address.number + offset
	switch {
	case address.kind == stackAddress:
		s.found.bottom = min(s.found.bottom, at)
		return place{s.frameBase, at - s.known.bottom}
	case address.kind == constant && address.start >= 0 && address.number >= 0:
		return place{s.zero, at}
	case address.kind == narrowed && offset < probeSlack/2:
		return place{address.value, offset}
	}
	return place{nil, offset}
}

func (p place) reaches(bytes int64) { p.base.reach = max(p.base.reach, p.offset+bytes) }

// access translates a load or a store.
func (s *simplifier) access(in instruction) {
	var stored *value
	if in.Op >= wasm.I32Store {
		stored = s.use().value
	}
	address := s.pop()
	at := address.number + in.Arg
	if address.kind == constant && at == s.barrierFlag && at != 0 && in.Op == wasm.I64Load32U {
		s.discard(address)
		s.pushConstant(wasm.I64Const, 0)
		return
	}
	if p := s.placeOf(address, in.Arg); p.base != nil {
		p.reaches(in.Op.Width())
		in.Arg = p.offset
		if s.out[address.end].Op == narrow {
			s.out[address.end].Op = narrowBase
		} else {
			s.out[address.end] = opWith(getBase, p.base.local)
		}
	}

	switch {
	case stored != nil:
		s.overwrite(address, at, in.Op.Width())
		if address.kind == stackAddress && in.Op == wasm.I64Store && stored.kind == unknown {
			s.slots[at] = stored
		}
		s.emit(in)
	case address.kind == stackAddress && in.Op == wasm.I64Load:
		if s.slots[at] == nil {
			s.slots[at] = &value{}
		}
		s.push(s.slots[at], address.start, in)
	default:
		s.push(&value{}, -1, in)
	}
}

// overwrite forgets the slots that a store may change. at is its place if the address is on the stack.
func (s *simplifier) overwrite(address operand, at, bytes int64) {
	if address.kind == stackAddress {
		maps.DeleteFunc(s.slots, func(slot int64, _ *value) bool { return slot < at+bytes && at < slot+8 })
	} else {
		s.clobber(false)
	}
	s.fence()
}

// clobber forgets the slots that a call, or else a store through a pointer, may change.
func (s *simplifier) clobber(call bool) {
	maps.DeleteFunc(s.slots, func(at int64, _ *value) bool {
		if at > 0 {
			return s.known.argumentsEscape
		}
		return s.known.localsEscape || call
	})
}

// wazero calls memmove to copy, and does so over and over to fill. A function that has either also saves
// eight vector registers. So a short copy, and the clearing of a short range, become moves of vectors.
const (
	vectorBytes  = 16
	maxCopyBytes = 8 * vectorBytes
	maxZeroBytes = 32 * vectorBytes
)

// moveVectors translates memory.copy or memory.fill, if it is short.
func (s *simplifier) moveVectors(in instruction) bool {
	if in.Op != wasm.Prefixed || len(s.stack) < 3 {
		return false
	}
	to, from, size := s.stack[len(s.stack)-3], s.stack[len(s.stack)-2], s.stack[len(s.stack)-1]
	bytes := size.number
	copies := in.Arg == wasm.MemoryCopy && bytes <= maxCopyBytes
	clears := in.Arg == wasm.MemoryFill && bytes <= maxZeroBytes && from.kind == constant && from.number == 0
	if size.kind != constant || bytes < vectorBytes || !copies && !clears {
		return false
	}
	s.discard(s.pop())
	var source place
	if copies {
		source = s.takePlace(bytes)
	} else {
		s.discard(s.pop())
	}
	target := s.takePlace(bytes)

	// The ranges may overlap, so the stores come last. The last vector may overlap the one before.
	var stores []instruction
	for offset := int64(0); offset < bytes; offset += vectorBytes {
		offset = min(offset, bytes-vectorBytes)
		s.emit(opWith(getBase, target.base.local))
		if copies {
			s.emit(opWith(getBase, source.base.local), opWith(wasm.V128Load, source.offset+offset))
		} else {
			s.emit(op(wasm.V128Zero))
		}
		stores = append([]instruction{opWith(wasm.V128Store, target.offset+offset)}, stores...)
		if clears {
			s.emit(stores...)
			stores = nil
		}
	}
	s.emit(stores...)
	s.overwrite(to, to.number, bytes)
	return true
}

// takePlace takes the address of a range off the stack, and gives its base a local.
func (s *simplifier) takePlace(bytes int64) place {
	address := s.pop()
	p := s.placeOf(address, 0)
	switch {
	case p.base == nil:
		p.base = &value{local: s.newLocal(wasm.I32)}
		s.number(p.base)
		s.emit(opWith(wasm.LocalSet, p.base.local))
	case address.kind == narrowed:
		s.giveLocal(p.base)
		s.emit(op(wasm.Drop))
	default:
		s.out[address.end] = op(wasm.Nop)
	}
	p.reaches(bytes)
	return p
}
