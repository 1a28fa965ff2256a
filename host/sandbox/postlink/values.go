package main

import (
	"math"

	"clhost/host/sandbox/wasm"
)

func (s *simplifier) number(v *value) int64 {
	s.numbered = append(s.numbered, v)
	return int64(len(s.numbered) - 1)
}

// operation translates an instruction that takes and leaves nothing but operands.
func (s *simplifier) operation(in instruction) {
	if s.fold(in) || s.moveVectors(in) {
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
	case in.Op == wasm.I64Add && top.kind == constant && isLeaf && top.number < 0 && depth > 1 && s.stack[depth-2].kind != stackAddress:
		// wazero has immediates only for positive numbers.
		last.Arg = -last.Arg
		s.operation(op(wasm.I64Sub))
	case in.Op == wasm.I64And && top.kind == constant && isLeaf && top.number == math.MaxUint32:
		s.discard(s.pop())
		s.use()
		s.emit(op(wasm.I32WrapI64))
		s.push(&value{}, -1, op(wasm.I64ExtendI32U))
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
		s.out, s.stack[depth-1] = s.out[:len(s.out)-1], unknownOperand()
	case last.Op == wasm.I64ExtendI32U && in.Op == wasm.I64Eqz:
		s.out, s.stack[depth-1] = s.out[:len(s.out)-1], unknownOperand()
		s.operation(op(wasm.I32Eqz))
	case in.Op == wasm.I32WrapI64:
		s.narrow(s.pop())
	case in.Op == wasm.I32Eqz && last.Op == wasm.I64Eqz:
		*last = opWith(wasm.I64Const, 0)
		s.emit(op(wasm.I64Ne))
		s.stack[depth-1] = unknownOperand()
	case in.Op == wasm.I32Eqz && last.Op.Negated() != 0:
		last.Op, s.stack[depth-1] = last.Op.Negated(), unknownOperand()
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
	s.giveLocal(v)
	s.discard(wide)
	s.push(v, -1, opWith(wasm.LocalGet, v.local))
}

func (s *simplifier) giveLocal(v *value) {
	if v.local == 0 {
		v.local = s.newLocal(wasm.I32)
	}
}
