package eu

import (
	"math"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// macro is worker.macro, for as long as no value needs the wider exponent.
func (c *translator) macro(o *op) {
	t := o.execType
	size, f := t.Size(), formatOf(t)
	c.refuseUnless(o.dst.typ == t && o.n*size <= vectorBytes)
	c.bailIfScaled(o)
	var src [3]x86.Reg
	for i := range o.sources {
		c.refuseUnless(o.src[i].typ == t)
		src[i] = c.floatSource(o, &o.src[i])
	}
	c.writingTo(x86.DX, o) // the channels that may yet need the interpreter
	var r x86.Reg
	switch d := (doubles{c}); {
	case o.Op == isa.Madm:
		r = c.multiplyAdd(o, src[1], x86.R(src[2]), src[0], size)
		c.testBetween(src[0], size, math.Ldexp(f.smallest, 2*f.precision), math.Inf(1))
		c.test(x86.FCompare.Of(size), testMask, testMask, r, c.each(0), x86.FEqual)
		c.passChannels()
	case o.Math == isa.MathInvM:
		r = c.binary(x86.FDiv.Of(size), c.repeat(floatPattern(1, size), size), x86.R(src[1]))
		c.testBetween(src[0], size, 0, math.Inf(1))
		r = c.blend(size, testMask, c.repeat(0, size), x86.R(r))
	case t == isa.F:
		r = c.unary(x86.FNarrow, x86.R(d.precise(isa.MathRsqrt, d.fromFloats(src[0]), 0)))
	default:
		r = d.precise(isa.MathRsqrt, src[0], 0)
	}
	c.testBetween(r, size, f.smallest, f.largest)
	c.passChannels()
	c.bailIf(x86.NotZero)
	c.keep(r)
	c.finishFloats(o, r, size)
	if o.Op == isa.Math {
		c.writingTo(x86.AX, o)
		c.set(x86.CX, 0)
		c.mergeFlags(int(o.flagShift()))
	}
}

// bailIfScaled leaves the op to the interpreter if one of its operands has an extra exponent.
func (c *translator) bailIfScaled(o *op) {
	c.set(x86.AX, 0)
	for _, p := range append([]isa.Operand{o.Dst}, o.Src[:o.sources]...) {
		for at := 0; p.Macro != 0 && at < macroScaleBytes; at += 8 {
			c.Int(x86.Or.Wide(), x86.AX, threadMacroScale.Plus(int(p.Macro)*macroScaleBytes+at))
		}
	}
	c.Int(x86.Test.Wide(), x86.AX, x86.R(x86.AX))
	c.bailIf(x86.NotZero)
}

// testBetween sets testMask to the channels whose magnitude is strictly between two bounds.
func (c *translator) testBetween(r x86.Reg, size int, low, high float64) {
	magnitude := c.binary(x86.VAnd.Of(size), r, c.each(^signBit(size)))
	c.test(x86.FCompare.Of(size), testMask, noMask, magnitude, c.eachFloat(low, size), x86.FGreater)
	c.test(x86.FCompare.Of(size), testMask, testMask, magnitude, c.eachFloat(high, size), x86.FLess)
	c.release(magnitude)
}

// passChannels takes those in testMask out of DX, and sets the zero flag if none is left.
func (c *translator) passChannels() {
	c.Mask(x86.MaskToInt, x86.AX, testMask)
	c.Unary(x86.Not, x86.R(x86.AX))
	c.Int(x86.And, x86.DX, x86.R(x86.AX))
}
