package eu

import (
	"math"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// The interpreter computes integers in 64 bits. Native code uses dwords where
// the ranges of the operands show that this gives the same.

// needsQwords reports whether dwords would give an integer instruction another result.
func (o *op) needsQwords() bool {
	switch o.Op {
	case isa.Addc, isa.Subb:
		return false
	case isa.Math, isa.Mac, isa.Mach:
		return true
	case isa.Cmp, isa.Cmpn:
		return !o.compared().fitsDword()
	case isa.Sel, isa.Csel:
		if o.Cond != isa.CondNone && !o.compared().fitsDword() {
			return true
		}
	}
	exact := o.Has(isa.Saturate) || o.dst.typ.IsFloat() || o.Op == isa.Asr || o.Op == isa.Avg
	return o.usesAcc || o.dst.kind == inAccumulator && o.resultInterval().low < 0 ||
		(exact || o.dst.kind == inAccumulator) && !o.resultInterval().fitsDword()
}

func (c *translator) intSource(o *op, i, size int) x86.Reg {
	p, before := &o.src[i], c.inUse
	r := c.source(o, p, size)
	if p.mod&isa.Absolute != 0 && p.typ.IsSigned() {
		r = c.unary(x86.VAbs.Of(size), x86.R(r))
	}
	if p.mod&isa.Negate != 0 {
		r = c.binary(x86.VSub.Of(size), c.repeat(0, size), x86.R(r))
	}
	if p.mod == complement {
		r = c.binary(x86.VXor.Of(size), r, c.each(-1))
	}
	return c.only(before, r)
}

// secondSource returns Src[1], which an instruction can take straight from memory if it is a constant.
func (c *translator) secondSource(o *op, size int) x86.Operand {
	if p := &o.src[1]; p.kind == immediate && p.vector == nil {
		return c.each(int64(p.value))
	}
	return x86.R(c.intSource(o, 1, size))
}

var (
	intConditions = [16]int{
		isa.CondEQ: x86.IsEqual, isa.CondNE: x86.IsNotEqual, isa.CondGT: x86.IsGreater,
		isa.CondGE: x86.IsGreaterOrEqual, isa.CondLT: x86.IsLess, isa.CondLE: x86.IsLessOrEqual,
	}
	plainIntOps = map[isa.Opcode]x86.Pair{isa.Add: x86.VAdd, isa.And: x86.VAnd, isa.Or: x86.VOr, isa.Xor: x86.VXor}
)

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// isUnsigned reports whether lanes of a size hold a range as unsigned numbers.
func (o *op) isUnsigned(r interval, size int) bool {
	return size == 4 && !r.within(isa.D) || size == 8 && o.unsigned64()
}

func (c *translator) testInts(cond isa.Cond, unsigned bool, size int, a x86.Reg, b x86.Operand) {
	c.refuseUnless(cond <= isa.CondLE)
	c.test(pick(unsigned, x86.VCompareUnsigned, x86.VCompare).Of(size), testMask, noMask, a, b, intConditions[cond])
}

func (c *translator) finishComparison(o *op) {
	if size := max(o.dst.size, 4); o.dst.kind != discarded {
		c.refuseUnless(o.dst.kind != inAccumulator)
		c.result(o, &o.dst, c.unary(x86.VFromMask.Of(size), x86.R(testMask)), size)
	}
	c.setFlag(o)
}

// integer is worker.integer, in lanes of a size.
func (c *translator) integer(o *op, size int) {
	if o.Op == isa.Add && o.src[1].mod == isa.Negate && !o.Has(isa.Saturate) {
		b := o.src[1]
		b.mod = 0
		c.finishInts(o, c.binary(x86.VSub.Of(size), c.intSource(o, 0, size), x86.R(c.source(o, &b, size))), size)
		return
	}
	r := c.intSource(o, 0, size)
	switch o.Op {
	case isa.Mov:
	case isa.Mul:
		if o.isHighProduct {
			r = c.highProduct(o, r)
		} else {
			r = c.binary(x86.VMul.Of(size), r, c.secondSource(o, size))
		}
	case isa.Add, isa.And, isa.Or, isa.Xor:
		r = c.binary(plainIntOps[o.Op].Of(size), r, c.secondSource(o, size))
	case isa.Not:
		r = c.binary(x86.VXor.Of(size), r, c.each(-1))
	case isa.Mad:
		r = c.binary(x86.VAdd.Of(size), r, x86.R(c.binary(x86.VMul.Of(size), c.intSource(o, 2, size), c.secondSource(o, size))))
	case isa.Avg:
		r = c.binary(x86.VAdd.Of(size), c.binary(x86.VAdd.Of(size), r, c.secondSource(o, size)), c.each(1))
		r = c.shifted(pick(size == 4 && o.isUnsigned(o.resultInterval(), size), x86.VShiftRightBy, x86.VShiftSignedBy).Of(size), r, 1)
	case isa.Shl, isa.Shr, isa.Asr:
		r = c.shift(o, r, size)
	case isa.Cmp, isa.Cmpn:
		c.testInts(o.Cond, o.isUnsigned(o.compared(), size), size, r, c.secondSource(o, size))
		c.finishComparison(o)
		return
	case isa.Sel, isa.Csel:
		r = c.selectInts(o, r, size)
	case isa.Addc, isa.Subb:
		c.carry(o, r, size)
		return
	case isa.Mac, isa.Mach:
		r = c.accumulate(o, r)
	case isa.Math:
		r = c.divide(o, r)
	default:
		c.refuseUnless(size == 4)
		r = c.bitField(o, r)
	}
	c.keep(r)
	c.finishInts(o, r, size)
}

func (c *translator) shift(o *op, r x86.Reg, size int) x86.Reg {
	byVector, byConstant := x86.VShiftLeft, x86.VShiftLeftBy
	switch {
	case o.Op == isa.Shl:
	case o.Op == isa.Asr && o.src[0].typ != isa.UQ && (size == 8 || o.src[0].interval().within(isa.D)):
		byVector, byConstant = x86.VShiftSigned, x86.VShiftSignedBy
	default:
		byVector, byConstant = x86.VShiftRight, x86.VShiftRightBy
		if size == 8 && o.src[0].size < 8 {
			r = c.binary(x86.VAnd.Of(size), r, c.each(math.MaxUint32))
		}
	}
	if count := &o.src[1]; count.kind == immediate && count.vector == nil {
		return c.shifted(byConstant.Of(size), r, int(int64(count.value)&o.shiftMask()))
	}
	return c.binary(byVector.Of(size), r, x86.R(c.binary(x86.VAnd.Of(size), c.intSource(o, 1, size), c.each(o.shiftMask()))))
}

func (c *translator) selectInts(o *op, a x86.Reg, size int) x86.Reg {
	b := c.intSource(o, 1, size)
	switch unsigned := o.isUnsigned(o.compared(), size); {
	case o.Op == isa.Csel:
		c.testInts(o.Cond, unsigned, size, c.intSource(o, 2, size), c.each(0))
	case o.Cond == isa.CondNone:
		return c.selectByPredicate(o, size, a, b)
	case o.Cond == isa.CondLT:
		return c.binary(pick(unsigned, x86.VMinUnsigned, x86.VMin).Of(size), a, x86.R(b))
	case o.Cond == isa.CondGE:
		return c.binary(pick(unsigned, x86.VMaxUnsigned, x86.VMax).Of(size), a, x86.R(b))
	default:
		c.testInts(o.Cond, unsigned, size, a, x86.R(b))
	}
	return c.blend(size, testMask, b, x86.R(a))
}

func (c *translator) bitField(o *op, x x86.Reg) x86.Reg {
	do := func(op x86.Pair, a, b x86.Reg) x86.Reg { return c.binary(op.Of(4), a, x86.R(b)) }
	count := func(r x86.Reg) x86.Reg { return c.binary(x86.VAnd.Of(4), r, c.each(31)) }
	zeros := func(r x86.Reg) x86.Reg { return c.unary(x86.VLeadingZeros, x86.R(r)) }
	trailing := func(r x86.Reg) x86.Reg { // -1 for none
		return do(x86.VSub, c.repeat(31, 4), zeros(do(x86.VAnd, r, do(x86.VSub, c.repeat(0, 4), r))))
	}
	switch o.Op {
	case isa.Rol, isa.Ror:
		c.refuseUnless(o.src[0].size == 4)
		return c.binary(pick(o.Op == isa.Rol, x86.VRotateLeft, x86.VRotateRight), x, c.secondSource(o, 4))
	case isa.Cbit:
		c.refuseUnless(c.host.onesCount)
		return c.unary(x86.VOnesCount, x86.R(x))
	case isa.Lzd:
		return zeros(x)
	case isa.Fbl:
		return trailing(x)
	case isa.Fbh:
		if o.src[0].typ.IsSigned() {
			x = do(x86.VXor, x, c.shifted(x86.VShiftSignedBy.Of(4), x, 31))
		}
		c.testInts(isa.CondEQ, false, 4, x, c.each(0))
		return c.blend(4, testMask, zeros(x), c.each(-1))
	case isa.Bfi1:
		field := c.binary(x86.VAdd.Of(4), do(x86.VShiftLeft, c.repeat(1, 4), count(x)), c.each(-1))
		return do(x86.VShiftLeft, field, count(c.intSource(o, 1, 4)))
	case isa.Bfi2:
		field := do(x86.VAnd, do(x86.VShiftLeft, c.intSource(o, 1, 4), trailing(x)), x)
		return do(x86.VOr, field, do(x86.VAndNot, x, c.intSource(o, 2, 4)))
	case isa.Bfe:
		right, unused := pick(o.src[2].typ.IsSigned(), x86.VShiftSigned, x86.VShiftRight), do(x86.VSub, c.repeat(32, 4), count(x))
		return do(right, do(x86.VShiftLeft, do(right, c.intSource(o, 2, 4), count(c.intSource(o, 1, 4))), unused), unused)
	}
	c.refuseUnless(false)
	return x
}

// highProduct multiplies the even dwords and the odd ones, and takes the upper half of each product.
func (c *translator) highProduct(o *op, a x86.Reg) x86.Reg {
	multiply := pick(o.src[0].typ.IsSigned(), x86.VMulEven, x86.VMulEvenUnsigned)
	odd := func(r x86.Reg) x86.Reg { return c.shifted(x86.VShiftRightBy.Of(8), r, 32) }
	even := c.secondSource(o, 4)
	oddFactors := even
	if b := &o.src[1]; b.kind != immediate && (b.step != 0 || b.offsets != nil) && o.n > 1 {
		oddFactors = x86.R(odd(c.intSource(o, 1, 4)))
	}
	evenProducts, oddProducts, r := c.binary(multiply, a, even), c.binary(multiply, odd(a), oddFactors), c.fresh()
	c.permute2(r, evenProducts, x86.R(oddProducts), func(lane int) int { return lane | 1 + lane%2*vectorDwords })
	return r
}

// carry translates addc and subb.
func (c *translator) carry(o *op, a x86.Reg, size int) {
	b := c.intSource(o, 1, 4)
	c.refuseUnless(size == 4 && o.Has(isa.AccWrite) && !o.Has(isa.Saturate) && o.dst.kind == inRegister && !o.dst.typ.IsFloat() && o.acc.size == 4)
	r := c.binary(pick(o.Op == isa.Addc, x86.VAdd, x86.VSub).Of(4), a, x86.R(b))
	c.testInts(isa.CondLT, true, 4, pick(o.Op == isa.Addc, r, a), x86.R(b))
	c.writeAccumulator(o, &o.acc, c.formed(x86.VBroadcast.Of(4), x86.Under(testMask)|x86.Zeroing, 0, c.qword(1)), 4)
	c.finishInts(o, r, 4)
}

// asDwords returns the low or high dwords of an integer accumulator.
func (p *operand) asDwords(high bool) *operand {
	return &operand{typ: isa.UD, size: 4, at: p.at + pick(high, toHighDwords, 0), step: p.step}
}

// writeAccumulator takes qwords, or dwords that are not negative.
func (c *translator) writeAccumulator(o *op, p *operand, r x86.Reg, size int) {
	before := c.inUse
	c.refuseUnless(p.size < 8 && o.dst.kind != indirect)
	switch {
	case size == 8 && p.step == 4 && p.at%4 == 0:
		c.writeWideAccumulator(o, p.at, r)
	case size == 8:
		c.writeAccumulatorHalf(o, p.asDwords(false), r, size)
		c.writeAccumulatorHalf(o, p.asDwords(true), c.shifted(x86.VShiftRightBy.Of(8), r, 32), size)
	default:
		c.writeAccumulatorHalf(o, p.asDwords(false), r, size)
		if high := p.asDwords(true); c.live.hasBytes(high.at, high.span(o.n)) {
			c.writeAccumulatorHalf(o, high, c.repeat(0, 4), size)
		}
	}
	c.inUse = before
}

func (c *translator) writeAccumulatorHalf(o *op, p *operand, r x86.Reg, size int) {
	c.copies[c.result(o, p, r, size)].view = verbatim
}

// writeWideAccumulator keeps the qwords whole, so that mach need not wait for their halves.
func (c *translator) writeWideAccumulator(o *op, at int, r x86.Reg) {
	bytes := 4 * o.n
	if !c.writesAll(o) {
		r = c.blend(8, c.writing(o), c.readAs(wideAccumulator, at, bytes), x86.R(r))
	}
	c.writeAs(wideAccumulator, at, bytes, r)
}

func (c *translator) accumulate(o *op, a x86.Reg) x86.Reg {
	b := c.intSource(o, 1, 8)
	c.refuseUnless(o.acc.size < 8 && (o.acc.step == 4 || o.n == 1))
	if o.Op == isa.Mach {
		b = c.binary(x86.VAnd.Of(8), b, c.each(^0xffff))
	}
	sum := c.binary(x86.VAdd.Of(8), c.binary(x86.VMul.Of(8), a, x86.R(b)), x86.R(c.readAs(wideAccumulator, o.acc.at, 4*o.n)))
	if o.Op == isa.Mac || o.givesLowProduct(c.config.Target.Gen) {
		return sum
	}
	c.keep(sum)
	if o.Has(isa.AccWrite) {
		c.writeAccumulator(o, &o.acc, sum, 8)
	}
	return c.shifted(x86.VShiftSignedBy.Of(8), sum, 32)
}

// divide goes through doubles, which give the quotient of dwords exactly.
func (c *translator) divide(o *op, a x86.Reg) x86.Reg {
	b := c.intSource(o, 1, 8)
	c.refuseUnless(o.Math != isa.MathDivMod && o.execType.Size() <= 4)
	toDouble := func(r x86.Reg) x86.Reg { return c.unary(x86.FFromInt.Of(8), x86.R(r)) }
	quotient := c.unary(x86.FToInt.Of(8), x86.R(c.binary(x86.FDiv.Of(8), toDouble(a), x86.R(toDouble(b)))))
	if o.Math == isa.MathRemainder {
		return c.binary(x86.VSub.Of(8), a, x86.R(c.binary(x86.VMul.Of(8), quotient, x86.R(b))))
	}
	c.testInts(isa.CondEQ, false, 8, b, c.each(0))
	largest := c.each(math.MaxUint32)
	if o.src[0].typ.IsSigned() {
		largest = x86.R(c.binary(x86.VXor.Of(8), c.shifted(x86.VShiftSignedBy.Of(8), a, 63), c.each(math.MaxInt32)))
	}
	return c.blend(8, testMask, quotient, largest)
}

// clamp limits integers to a type.
func (c *translator) clamp(r x86.Reg, size int, unsigned bool, t isa.Type) x86.Reg {
	low, high := limits(t)
	if !unsigned && (t.Size() < size || !t.IsSigned()) {
		r = c.binary(x86.VMax.Of(size), r, c.each(low))
	}
	if t.Size() < size || unsigned && t.IsSigned() {
		r = c.binary(pick(unsigned, x86.VMinUnsigned, x86.VMin).Of(size), r, c.each(high))
	}
	return r
}

func (c *translator) finishInts(o *op, r x86.Reg, size int) {
	if o.Has(isa.AccWrite) && o.Op != isa.Mach && o.Op != isa.Addc && o.Op != isa.Subb {
		c.writeAccumulator(o, &o.acc, r, size)
	}
	unsigned := o.isUnsigned(o.resultInterval(), size)
	if o.dst.typ.IsFloat() {
		c.intsToFloats(o, r, size, unsigned)
		return
	}
	if o.Has(isa.Saturate) {
		c.refuseUnless(o.Op == isa.Mov || o.execType.Size() < 8 && o.Op != isa.Mul)
		r = c.clamp(r, size, unsigned, o.dst.typ)
	}
	c.storeInts(o, r, size)
}

// storeInts is worker.finishInts.
func (c *translator) storeInts(o *op, r x86.Reg, size int) {
	if o.dst.kind == inAccumulator {
		c.writeAccumulator(o, &o.dst, r, size)
	} else {
		c.result(o, &o.dst, r, size)
	}
	if o.setsFlag() {
		top := c.shifted(x86.VShiftLeftBy.Of(size), r, 8*(size-o.dst.size))
		c.testInts(o.Cond, !o.dst.typ.IsSigned(), size, top, c.each(0))
		c.setFlag(o)
	}
}
