package isel

import (
	"math"

	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// A form is the one instruction that does an operation.
type form struct {
	op       isa.Opcode
	cond     isa.Cond
	math     isa.MathFunc
	unsigned bool
}

var forms = [ir.NumOps]form{
	ir.OpAdd:      {op: isa.Add},
	ir.OpAnd:      {op: isa.And},
	ir.OpOr:       {op: isa.Or},
	ir.OpXor:      {op: isa.Xor},
	ir.OpShl:      {op: isa.Shl},
	ir.OpShrS:     {op: isa.Asr},
	ir.OpShrU:     {op: isa.Shr, unsigned: true},
	ir.OpRotl:     {op: isa.Rol, unsigned: true},
	ir.OpMinS:     {op: isa.Sel, cond: isa.CondLT},
	ir.OpMinU:     {op: isa.Sel, cond: isa.CondLT, unsigned: true},
	ir.OpMaxS:     {op: isa.Sel, cond: isa.CondGE},
	ir.OpMaxU:     {op: isa.Sel, cond: isa.CondGE, unsigned: true},
	ir.OpDivS:     {op: isa.Math, math: isa.MathQuotient},
	ir.OpDivU:     {op: isa.Math, math: isa.MathQuotient, unsigned: true},
	ir.OpRemS:     {op: isa.Math, math: isa.MathRemainder},
	ir.OpRemU:     {op: isa.Math, math: isa.MathRemainder, unsigned: true},
	ir.OpMulHiU:   {unsigned: true},
	ir.OpNot:      {op: isa.Not},
	ir.OpClz:      {op: isa.Lzd, unsigned: true},
	ir.OpCtz:      {op: isa.Fbl, unsigned: true},
	ir.OpPopcount: {op: isa.Cbit, unsigned: true},

	ir.OpFAdd:      {op: isa.Add},
	ir.OpFMul:      {op: isa.Mul},
	ir.OpFMin:      {op: isa.Sel, cond: isa.CondLT},
	ir.OpFMax:      {op: isa.Sel, cond: isa.CondGE},
	ir.OpFloor:     {op: isa.Rndd},
	ir.OpCeil:      {op: isa.Rndu},
	ir.OpFTrunc:    {op: isa.Rndz},
	ir.OpRoundEven: {op: isa.Rnde},
	ir.OpRecip:     {op: isa.Math, math: isa.MathInv},
	ir.OpSqrt:      {op: isa.Math, math: isa.MathSqrt},
	ir.OpRsqrt:     {op: isa.Math, math: isa.MathRsqrt},
	ir.OpExp2:      {op: isa.Math, math: isa.MathExp},
	ir.OpLog2:      {op: isa.Math, math: isa.MathLog},
	ir.OpSin:       {op: isa.Math, math: isa.MathSin},
	ir.OpCos:       {op: isa.Math, math: isa.MathCos},
	ir.OpPow:       {op: isa.Math, math: isa.MathPow},
	ir.OpFDiv:      {op: isa.Math, math: isa.MathFDiv},

	ir.OpEq:  {cond: isa.CondEQ},
	ir.OpNe:  {cond: isa.CondNE},
	ir.OpLtS: {cond: isa.CondLT},
	ir.OpLeS: {cond: isa.CondLE},
	ir.OpLtU: {cond: isa.CondLT, unsigned: true},
	ir.OpLeU: {cond: isa.CondLE, unsigned: true},
	ir.OpFEq: {cond: isa.CondEQ},
	ir.OpFNe: {cond: isa.CondNE},
	ir.OpFLt: {cond: isa.CondLT},
	ir.OpFLe: {cond: isa.CondLE},
}

// formed is the instruction that computes v from its operands.
func (s *Selector) formed(v ir.Value, a, b mach.Operand) mach.Inst {
	f := &forms[s.f.Insts[v].Op]
	dst := s.result(v)
	if f.unsigned {
		dst, a, b = unsigned(dst), unsigned(a), unsigned(b)
	}
	in := s.inst(f.op, dst, a, b)
	in.Cond, in.Math = f.cond, f.math
	return in
}

// integer tries a field first, since a region picks a byte or word with a plain move.
func (s *Selector) integer(v ir.Value, in *ir.Inst) {
	if f, ok := s.field(v); ok {
		src := s.read(f)
		s.move(s.result(v), src)
		return
	}
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.OpAdd, ir.OpSub:
		if s.addWithCarry(v) {
			return
		}
		a, b := s.addend(x), s.addend(y)
		if in.Op == ir.OpSub {
			b = negated(b)
		}
		a, b = s.ordered(a, b)
		s.emit(isa.Add, s.result(v), a, b)
	case ir.OpMul:
		s.multiply(v, x, y)
	case ir.OpMulHiS, ir.OpMulHiU:
		s.multiplyHigh(v, in)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		a, b := s.ordered(s.logical(x), s.logical(y))
		if logic := s.formed(v, a, b); in.Type == ir.Bool && s.flow.Divergent[v] && s.values[v].deferred == 0 {
			logic.Cond = isa.CondNE // a user is likely to want it in a flag
			s.setFlag(logic, s.claimFlag(v, true))
		} else {
			s.put(logic)
		}
	case ir.OpShl:
		// A dword count keeps the arithmetic 32 bits wide when the value is a word.
		s.put(s.formed(v, s.inRegister(s.word(x)), s.source(y)))
	case ir.OpShrU:
		s.put(s.formed(v, s.inRegister(s.unsignedWord(x)), s.source(y)))
	case ir.OpShrS, ir.OpRotl:
		s.put(s.formed(v, s.register(x), s.source(y)))
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		operand := s.word
		if forms[in.Op].unsigned {
			operand = s.unsignedWord
		}
		a, b := s.ordered(operand(x), operand(y))
		s.put(s.formed(v, a, b))
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		s.halves(s.formed(v, s.register(x), s.register(y)))
	case ir.OpAbs:
		src := s.register(x)
		src.Mod = isa.Absolute
		s.move(s.result(v), src)
	case ir.OpCtz:
		// Fbl gives all ones for zero.
		found := s.put(s.formed(v, s.register(x), none)).Operands[0]
		s.emit(isa.Sel, found, found, mach.Imm(isa.UD, 32)).Cond = isa.CondLT
	default:
		s.put(s.formed(v, s.register(x), none))
	}
}

// addend is an operand of an addition. A Bool counts as 1 when its -1 is negated.
func (s *Selector) addend(v ir.Value) mach.Operand {
	if in := s.folded(v, ir.OpZExt); in != nil && s.f.Insts[in.Args[0]].Type == ir.Bool {
		return negated(s.register(in.Args[0]))
	}
	return s.word(v)
}

// logical is an operand of And, Or or Xor. From Gen8 it can be inverted as it is read.
func (s *Selector) logical(v ir.Value) mach.Operand {
	if in := s.folded(v, ir.OpNot); in != nil && s.gen.Has(device.InvertedSources) {
		return negated(s.register(in.Args[0]))
	}
	return s.source(v)
}

// asWord narrows an immediate to 16 bits if it fits, and reports whether o is a word.
func asWord(o mach.Operand) (mach.Operand, bool) {
	switch {
	case o.Kind != mach.Immediate:
		return o, o.Type.Size() <= 2
	case o.Bits <= math.MaxUint16:
		return o.As(isa.UW), true
	case int32(o.Bits) < 0 && int32(o.Bits) >= math.MinInt16:
		return o.As(isa.W), true
	}
	return o, false
}

// wordOf is the low or high 16 bits of a dword operand.
func wordOf(o mach.Operand, half int) mach.Operand {
	if o.Kind == mach.Immediate {
		return mach.Imm(isa.UW, o.Bits>>(16*half)&math.MaxUint16)
	}
	return o.Part(isa.UW, half)
}

// multiply prefers the multiplier's native 32 by 16 bits, with the word second.
func (s *Selector) multiply(v, x, y ir.Value) {
	a, b := s.multiplicand(x), s.multiplicand(y)
	if a.Kind == mach.Immediate && b.Kind == mach.Immediate {
		s.move(s.result(v), dword(int32(a.Bits*b.Bits))) // one is the width, which no pass before knew
		return
	}
	a, b = s.ordered(a, b)
	b, narrow := asWord(b)
	if !narrow && a.Type.Size() <= 2 {
		a, b, narrow = s.inRegister(b), a, true
	}
	dst := s.result(v)
	if narrow || s.Device.Mul32 {
		s.emit(isa.Mul, dst, a, b)
		return
	}
	// a*b = a*low + (a*high << 16)
	high := s.like(dst, isa.D)
	s.emit(isa.Mul, high, a, wordOf(b, 1))
	s.emit(isa.Mul, dst, a, wordOf(b, 0))
	s.emit(isa.Add, wordOf(dst, 1), wordOf(dst, 1), wordOf(high, 0))
}

// multiplicand is an operand of a product: a word, also if it is a byte or word that has been widened already.
func (s *Selector) multiplicand(v ir.Value) mach.Operand {
	o := s.word(v)
	switch f, isField := s.field(v); {
	case !isField || o.Kind != mach.Virtual || o.Type.Size() < 4:
		return o
	case f.t.IsSigned():
		return o.Part(isa.W, 0)
	}
	return o.Part(isa.UW, 0)
}

// multiplyHigh starts a product in the accumulator, which holds eight, and finishes it with Mach.
func (s *Selector) multiplyHigh(v ir.Value, in *ir.Inst) {
	a, b := s.ordered(s.source(in.Args[0]), s.source(in.Args[1]))
	if !s.flow.Divergent[v] && s.values[v].home.Kind != mach.Virtual {
		// Mach reads the accumulator at its destination's place in the register.
		s.values[v].home = s.registers(1, true).WithStride(0)
	}
	dst := s.result(v)
	if forms[in.Op].unsigned {
		dst, a, b = unsigned(dst), unsigned(a), unsigned(b)
	}
	// Both halves then run as the first and unmasked, so they must not write the result itself.
	detour := s.Device.Suffers(device.NoSecondAccumulator) && dst.Stride != 0 && s.p.Width > halfWidth
	product := dst
	if detour {
		product = s.like(dst, dst.Type)
	}
	lanes := int(s.inst(isa.Mach, dst, a, b).Size)
	for channel := 0; channel < lanes; channel += halfWidth {
		finish := s.inst(isa.Mach, product.From(channel), a.From(channel), b.From(channel))
		finish.Size, finish.Channel = uint8(min(lanes, halfWidth)), uint8(channel)
		if detour {
			finish.Channel, finish.Options = 0, isa.NoMask
		}
		start := finish
		start.Op, start.Operands[0] = isa.Mul, mach.ArchReg(isa.RegAcc, 0, dst.Type, 1)
		if !s.gen.Has(device.WordMultiplier) {
			start.Operands[2] = wordOf(b.From(channel), 0)
		}
		s.put(start)
		s.put(finish).Options |= isa.AccWrite
	}
	if detour {
		s.move(dst, product)
	}
}
