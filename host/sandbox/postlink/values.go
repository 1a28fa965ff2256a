package main

import (
	"maps"

	"clhost/host/sandbox/wasm"
)

func (s *simplifier) number(v *value) int64 {
	s.numbered = append(s.numbered, v)
	return int64(len(s.numbered) - 1)
}

// access translates a load or a store.
func (s *simplifier) access(in instruction) {
	var stored *value
	if in.Op >= wasm.I32Store {
		stored = s.use().value
	}
	address := s.pop()
	base, at := address.value, address.number+in.Arg
	switch {
	case address.kind == constant && stored == nil && at == s.barrierFlag && at != 0 && in.Op == wasm.I64Load32U:
		s.discard(address)
		s.pushConstant(wasm.I64Const, 0)
		return
	case address.kind == stackAddress:
		base, in.Arg = s.frameBase, at-s.known.bottom
		s.found.bottom = min(s.found.bottom, at)
		s.out[address.start] = opWith(wasm.LocalGet, base.local)
	case address.kind == constant && address.start >= 0 && address.number >= 0:
		base, in.Arg = s.zero, at
		s.out[address.start] = opWith(wasm.LocalGet, base.local)
	case address.kind != narrowed || in.Arg+in.Op.Width() > probeSlack:
		base = nil
	}
	if base != nil {
		base.reach = max(base.reach, in.Arg+in.Op.Width())
		if !s.probed[base] {
			s.probed[base] = true
			s.emit(opWith(probe, s.number(base)))
			address.start = -1
		}
	}

	isSlot := address.kind == stackAddress
	switch {
	case stored == nil && isSlot && in.Op == wasm.I64Load:
		if s.slots[at] == nil {
			s.slots[at] = &value{}
		}
		s.push(s.slots[at], address.start, in)
		return
	case stored == nil:
		s.push(&value{}, -1, in)
		return
	case isSlot:
		maps.DeleteFunc(s.slots, func(slot int64, _ *value) bool { return slot < at+in.Op.Width() && at < slot+8 })
		if in.Op == wasm.I64Store && stored.kind == unknown {
			s.slots[at] = stored
		}
	default:
		s.clobber(false)
	}
	s.fence()
	s.emit(in)
}

// operation translates an instruction that takes and leaves nothing but operands.
func (s *simplifier) operation(in instruction) {
	if s.fold(in) {
		return
	}
	pops, pushes := in.StackEffect()
	for range pops {
		s.use()
	}
	if in.Op == wasm.Prefixed && !pushes {
		s.clobber(false)
	}
	s.irregular = s.irregular || (in.Op == wasm.GlobalGet || in.Op == wasm.GlobalSet) && in.Arg == spGlobal
	if pushes {
		s.push(&value{}, -1, in)
	} else {
		s.fence()
		s.emit(in)
	}
}

// fold translates an operation if it has a shorter form.
func (s *simplifier) fold(in instruction) bool {
	depth := len(s.stack)
	if depth == 0 {
		return false
	}
	top, last := s.stack[depth-1], &s.out[len(s.out)-1]
	isLeaf := top.start == len(s.out)-1
	switch {
	case in.Op == wasm.I32Add, in.Op == wasm.I32Sub, in.Op == wasm.I64Add:
		if depth < 2 || top.kind != constant || !isLeaf || s.stack[depth-2].kind != stackAddress || s.stack[depth-2].start != top.start-1 {
			return false
		}
		step := s.pop().number
		if in.Op == wasm.I32Sub {
			step = -step
		}
		address := s.pop()
		s.discard(address)
		s.pushStackAddress(address.number+step, in.Op == wasm.I64Add)
	case in.Op != wasm.I32WrapI64 && in.Op != wasm.I64ExtendI32U && in.Op != wasm.I32Eqz && in.Op != wasm.I64Eqz:
		return false
	case top.kind == constant && isLeaf:
		s.discard(s.pop())
		s.pushConstant(foldConstant(in.Op, top.number))
	case top.kind == stackAddress && isLeaf && (in.Op == wasm.I32WrapI64 || in.Op == wasm.I64ExtendI32U):
		s.discard(s.pop())
		s.pushStackAddress(top.number, in.Op == wasm.I64ExtendI32U)
	case top.kind != unknown:
		return false
	case last.Op == wasm.I64ExtendI32U && in.Op == wasm.I32WrapI64:
		s.out, s.stack[depth-1] = s.out[:len(s.out)-1], operand{&value{}, -1}
	case last.Op == wasm.I64ExtendI32U && in.Op == wasm.I64Eqz:
		s.out, s.stack[depth-1] = s.out[:len(s.out)-1], operand{&value{}, -1}
		s.operation(op(wasm.I32Eqz))
	case in.Op == wasm.I32WrapI64:
		s.narrow(s.pop())
	case in.Op == wasm.I32Eqz && last.Op == wasm.I64Eqz:
		*last = opWith(wasm.I64Const, 0)
		s.emit(op(wasm.I64Ne))
		s.stack[depth-1] = operand{&value{}, -1}
	case in.Op == wasm.I32Eqz && last.Op.Negated() != 0:
		last.Op, s.stack[depth-1] = last.Op.Negated(), operand{&value{}, -1}
	default:
		return false
	}
	return true
}

func foldConstant(o wasm.Op, number int64) (wasm.Op, int64) {
	switch {
	case o == wasm.I32WrapI64:
		return wasm.I32Const, int64(int32(number))
	case o == wasm.I64ExtendI32U:
		return wasm.I64Const, int64(uint32(number))
	case number == 0:
		return wasm.I32Const, 1
	}
	return wasm.I32Const, 0
}

func (s *simplifier) narrow(wide operand) {
	v := s.narrowed[wide.value]
	if v == nil {
		v = &value{kind: narrowed}
		s.narrowed[wide.value] = v
		s.push(v, -1, opWith(narrow, s.number(v)))
		return
	}
	if v.local == 0 {
		v.local = s.newLocal(wasm.I32)
	}
	s.discard(wide)
	s.push(v, -1, opWith(wasm.LocalGet, v.local))
}
