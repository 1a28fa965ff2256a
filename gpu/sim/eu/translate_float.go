package eu

import (
	"math"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

var (
	roundingForms   = [...]x86.Form{toNearest: 0, upward: x86.Up, downward: x86.Down, towardZero: x86.TowardZero}
	roundingModes   = [...]int{toNearest: x86.RoundNearest, upward: x86.RoundUp, downward: x86.RoundDown, towardZero: x86.RoundToZero}
	floatConditions = [16]int{
		isa.CondEQ: x86.FEqual, isa.CondNE: x86.FNotEqual, isa.CondGT: x86.FGreater, isa.CondGE: x86.FGreaterOrEqual,
		isa.CondLT: x86.FLess, isa.CondLE: x86.FLessOrEqual, isa.CondUnordered: x86.FUnordered,
	}
)

// mode returns the floating-point mode at the op in hand.
func (c *translator) mode() mode {
	c.refuseUnless(c.modes[c.index] != unknownMode)
	return c.modes[c.index]
}

func (c *translator) rounded() x86.Form { return roundingForms[c.mode().rounding()] }

func signBit(size int) int64 { return 1 << (8*size - 1) }

// flush makes zeros of the values that a type holds as denormals.
func (c *translator) flush(r x86.Reg, t isa.Type) x86.Reg {
	size := max(t.Size(), 4)
	if t == isa.HF {
		magnitude := c.binary(x86.VAnd.Of(4), r, c.each(^signBit(4)))
		c.test(x86.FCompare.Of(4), otherMask, noMask, magnitude, c.eachFloat(formatOf(t).smallest, 4), x86.FLess)
		c.release(magnitude)
	} else {
		c.test(x86.FClass.Of(size), otherMask, noMask, 0, x86.R(r), x86.ClassTiny)
	}
	flushed := c.copyOf(r)
	c.Vec(x86.VAnd.Of(size), x86.Under(otherMask), flushed, r, c.each(signBit(size)))
	return flushed
}

// floatSource is worker.fetchFloats; halves become floats.
func (c *translator) floatSource(o *op, p *operand) x86.Reg {
	size, before := max(p.size, 4), c.inUse
	var r x86.Reg
	if p.typ == isa.HF {
		r = c.only(before, c.halfSource(o, p))
	} else {
		r = c.source(o, p, size)
	}
	normal := p.typ == isa.F && (c.copies[r].flushed || p.kind == immediate && p.vector == nil && p.value&0x7f800000 != 0)
	if c.mode().flushes(p.typ) && !o.converts() && !normal {
		r = c.flush(r, p.typ)
	}
	if p.mod&isa.Absolute != 0 {
		r = c.binary(x86.VAnd.Of(size), r, c.each(^signBit(size)))
	}
	if p.mod&isa.Negate != 0 {
		r = c.binary(x86.VXor.Of(size), r, c.each(signBit(size)))
	}
	return c.only(before, r)
}

func (c *translator) testFloats(cond isa.Cond, size int, a x86.Reg, b x86.Operand) {
	c.refuseUnless(cond != isa.CondOverflow && cond != isa.CondNone)
	c.test(x86.FCompare.Of(size), testMask, noMask, a, b, floatConditions[cond])
}

// float is worker.float.
func (c *translator) float(o *op) {
	size := max(o.execType.Size(), 4)
	var src [3]x86.Reg
	factor := c.factorInMemory(o)
	for i := range o.sources {
		c.refuseUnless(max(o.src[i].size, 4) == size)
		if i != factor {
			src[i] = c.floatSource(o, &o.src[i])
		}
	}
	r, b := src[0], x86.R(src[1])
	switch o.Op {
	case isa.Mov:
	case isa.Cmp:
		c.testFloats(o.Cond, size, r, b)
		c.finishComparison(o)
		return
	case isa.Sel:
		r = c.selectFloats(o, r, src[1], size)
	case isa.Csel:
		c.testFloats(o.Cond, size, src[2], c.each(0))
		r = c.blend(size, testMask, src[1], x86.R(r))
	case isa.Add:
		r = c.inexact(o, x86.FAdd.Of(size), r, b)
	case isa.Mul:
		r = c.inexact(o, x86.FMul.Of(size), r, b)
	case isa.Mad:
		if factor < 0 {
			r = c.multiplyAdd(o, src[2], b, r, size)
		} else {
			r = c.multiplyAdd(o, src[3-factor], c.stored(o.src[factor].at, size).Broadcast(), r, size)
		}
	case isa.Mac:
		r = c.multiplyAdd(o, r, b, c.floatSource(o, &o.acc), size)
	case isa.Frc:
		r = c.inexact(o, x86.FSub.Of(size), r, x86.R(c.toInteger(r, size, downward)))
	case isa.Rndu, isa.Rndd, isa.Rnde, isa.Rndz:
		r = c.toInteger(r, size, [...]rounding{upward, downward, toNearest, towardZero}[o.Op-isa.Rndu])
	case isa.Math:
		c.refuseUnless(size == 4)
		if c.config.Strict {
			r = doubles{c}.erring(o, r, src[1])
		} else {
			r = c.mathUnit(o.Math, r, b)
		}
	default:
		c.refuseUnless(false)
	}
	c.keep(r)
	if !o.converts() {
		r = c.settleResult(o, r, size)
	}
	if o.Has(isa.AccWrite) {
		c.refuseUnless(!o.converts() && o.dst.kind != indirect)
		c.floatResult(o, &o.acc, r, size)
	}
	if o.dst.typ.IsFloat() {
		c.finishFloats(o, r, size)
	} else {
		c.floatsToInts(o, r, size)
	}
}

// inexact emits a sum or a product, ready to be rounded to the instruction's result type.
func (c *translator) inexact(o *op, operation x86.Op, a x86.Reg, b x86.Operand) x86.Reg {
	if c.needsOdd(o) {
		return c.toOdd(c.formed(operation, x86.Down, a, b), c.formed(operation, x86.Up, a, b))
	}
	return c.formed(operation, c.rounded(), a, b)
}

// factorInMemory returns a source of a mad that is a scalar which no register holds, or -1.
// A matrix product has many, and uses each once or twice.
func (c *translator) factorInMemory(o *op) int {
	for i := 1; i < o.sources && o.Op == isa.Mad; i++ {
		p := &o.src[i]
		isScalar := p.kind == inRegister && p.at < grfBytes && p.step == 0 && p.offsets == nil && p.mod == 0 && p.size >= 4
		if isScalar && !c.mode().flushes(p.typ) && c.rounded() == 0 && !c.needsOdd(o) && c.holder(repeated, p.at, p.size) == 0 {
			return i
		}
	}
	return -1
}

// multiplyAdd is inexact for a*b + addend.
func (c *translator) multiplyAdd(o *op, a x86.Reg, b x86.Operand, addend x86.Reg, size int) x86.Reg {
	into := func(r x86.Reg, operation x86.Op, f x86.Form) x86.Reg {
		c.Vec(operation, f, r, a, b)
		return r
	}
	operation := x86.FMulAdd.Of(size)
	switch {
	case !c.needsOdd(o):
		return into(c.overwritable(o, addend), operation, c.rounded())
	case c.Lowering != nil && o.hasOnlyHalves():
		return into(c.overwritable(o, addend), x86.FMulAddHalves, 0)
	}
	down := into(c.copyOf(addend), operation, x86.Down)
	return c.toOdd(down, into(c.overwritable(o, addend), operation, x86.Up))
}

// settleResult gives a result its final value, where more than the destination depends on that.
func (c *translator) settleResult(o *op, r x86.Reg, size int) x86.Reg {
	t, m := o.resultType(), c.mode()
	c.refuseUnless(max(t.Size(), 4) == size)
	how := pick(o.Op == isa.Math, toNearest, m.rounding())
	if t == isa.HF && (m.flushes(t) || how != m.rounding() || o.Has(isa.AccWrite) || o.dst.typ != t) {
		r = c.roundToHalves(r, how)
	}
	if m.flushes(t) {
		r = c.flush(r, t)
	}
	return r
}

func (c *translator) toInteger(r x86.Reg, size int, how rounding) x86.Reg {
	return c.withImm(x86.FRound.Of(size), 0, x86.R(r), roundingModes[how])
}

func (c *translator) selectFloats(o *op, a, b x86.Reg, size int) x86.Reg {
	switch o.Cond {
	case isa.CondNone:
		return c.selectByPredicate(o, size, a, b)
	case isa.CondLT, isa.CondGE:
		// The host ignores only quiet NaNs.
		r := c.withImm(x86.FRange.Of(size), a, x86.R(b), pick(o.Cond == isa.CondLT, x86.RangeMin, x86.RangeMax))
		c.testFloats(isa.CondUnordered, size, b, x86.R(b))
		r = c.blend(size, testMask, r, x86.R(a))
		c.testFloats(isa.CondUnordered, size, a, x86.R(a))
		return c.blend(size, testMask, r, x86.R(b))
	default:
		c.testFloats(o.Cond, size, a, x86.R(b))
	}
	return c.blend(size, testMask, b, x86.R(a))
}

// floatsToInts is truncate.
func (c *translator) floatsToInts(o *op, r x86.Reg, size int) {
	if o.dst.size > size {
		r, size = c.unary(x86.FWiden, x86.R(r)), 8
	}
	signed := o.dst.typ.IsSigned()
	var whole x86.Reg
	if signed {
		c.test(x86.FCompare.Of(size), testMask, noMask, r, x86.R(r), x86.FOrdered)
		whole = c.formed(x86.FToInt.Of(size), x86.Under(testMask)|x86.Zeroing, 0, x86.R(r))
		c.testFloats(isa.CondGE, size, r, c.eachFloat(math.Ldexp(1, 8*size-1), size))
		whole = c.blend(size, testMask, whole, c.each(signBit(size)-1))
	} else {
		c.testFloats(isa.CondGT, size, r, c.each(0))
		whole = c.formed(x86.FToUnsigned.Of(size), x86.Under(testMask)|x86.Zeroing, 0, x86.R(r))
	}
	c.refuseUnless(o.dst.kind != inAccumulator)
	c.storeInts(o, c.clamp(whole, size, !signed, o.dst.typ), size)
}

func (c *translator) intsToFloats(o *op, r x86.Reg, size int, unsigned bool) {
	op := pick(unsigned, x86.FFromUnsigned, x86.FFromInt).Of(size)
	if size == 8 && o.dst.size < 8 {
		op, size = pick(unsigned, x86.FFromUnsignedQword, x86.FFromQword), 4
	}
	c.finishFloats(o, c.formed(op, c.rounded(), 0, x86.R(r)), size)
}

// finishFloats converts floats or doubles to the destination's format, and is then worker.finishFloats.
func (c *translator) finishFloats(o *op, r x86.Reg, size int) {
	switch {
	case o.dst.typ == isa.HF:
		c.refuseUnless(size == 4)
		if o.setsFlag() {
			r = c.roundToHalves(r, c.mode().rounding())
		}
	case o.dst.size > size:
		r, size = c.unary(x86.FWiden, x86.R(r)), 8
	case o.dst.size < size:
		r, size = c.formed(x86.FNarrow, c.rounded(), 0, x86.R(r)), 4
	}
	if o.Has(isa.Saturate) {
		r = c.binary(x86.FMin.Of(size), c.binary(x86.FMax.Of(size), r, c.each(0)), c.eachFloat(1, size))
	}
	c.floatResult(o, &o.dst, r, size)
	if o.setsFlag() {
		c.testFloats(o.Cond, size, r, c.each(0))
		c.setFlag(o)
	}
}

// floatResult is result for floats, which a destination of halves rounds.
func (c *translator) floatResult(o *op, p *operand, r x86.Reg, size int) {
	if p.typ == isa.HF {
		c.halfResult(o, p, r)
		return
	}
	held := c.result(o, p, r, size)
	flushed := o.execType.IsFloat() && !o.converts() && o.resultType() == isa.F && c.mode().flushes(isa.F)
	if flushed && c.writesAll(o) && p.step == 4 && p.kind == inRegister {
		c.copies[held].flushed = true
	}
}
