package eu

import (
	"math"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// doubles translates the strict math unit, eight channels at a time.
type doubles struct{ *translator }

func (d doubles) do(op x86.Pair, a, b x86.Reg) x86.Reg { return d.binary(op.Of(8), a, x86.R(b)) }

func (d doubles) with(op x86.Pair, a x86.Reg, b float64) x86.Reg {
	return d.binary(op.Of(8), a, d.eachFloat(b, 8))
}

func (d doubles) all(v float64) x86.Reg { return d.repeat(floatPattern(v, 8), 8) }
func (d doubles) magnitude(x x86.Reg) x86.Reg {
	return d.binary(x86.VAnd.Of(8), x, d.each(^signBit(8)))
}
func (d doubles) fromFloats(x x86.Reg) x86.Reg { return d.unary(x86.FWiden, x86.R(x)) }

// compare sets a mask to the channels, within another, that stand to a constant as a condition says.
func (d doubles) compare(into, within, x x86.Reg, condition int, v float64) {
	d.test(x86.FCompare.Of(8), into, within, x, d.eachFloat(v, 8), condition)
}

// replace returns r, with v where x stands to a constant as a condition says.
func (d doubles) replace(r, x x86.Reg, condition int, bound, v float64) x86.Reg {
	d.compare(testMask, noMask, x, condition, bound)
	return d.blend(8, testMask, r, d.eachFloat(v, 8))
}

// erring takes floats and gives floats.
func (d doubles) erring(o *op, x, y x86.Reg) x86.Reg {
	x = d.fromFloats(x)
	if o.sources > 1 {
		y = d.fromFloats(y)
	} else {
		y = x
	}
	d.keep(x, y)
	before := d.inUse
	exact := d.only(before, d.precise(o.Math, x, y))
	size := d.magnitude(exact)
	bound := boundOf(o.Math, d.config.Target.Gen)
	allowed := d.allowedError(bound, size)
	if o.Math == isa.MathLog {
		d.compare(writeMask, noMask, x, x86.FGreaterOrEqual, 0.5)
		d.compare(writeMask, writeMask, x, x86.FLessOrEqual, 2)
		allowed = d.blend(8, writeMask, allowed, d.eachFloat(errorBounds[isa.MathLog].relative, 8))
	}
	operandBits := d.do(x86.VAdd, d.shifted(x86.VShiftRightBy.Of(8), x, unusedBits), d.shifted(x86.VShiftRightBy.Of(8), y, unusedBits))
	sign := d.binary(x86.VAnd.Of(8), d.binary(x86.VMul.Of(8), operandBits, d.qword(signMixer).Broadcast()), d.each(signBit(8)))
	d.keep(exact, size, allowed, sign)

	// With the sign turned so that the error is upward, towards the exact value is down.
	end := d.do(x86.VXor, d.do(x86.FAdd, exact, d.do(x86.VXor, allowed, sign)), sign)
	r := d.do(x86.VXor, d.fromFloats(d.formed(x86.FNarrow, x86.Down, 0, x86.R(end))), sign)
	d.keep(exact, size, r)
	if o.Math == isa.MathLog {
		r = d.blend(8, writeMask, r, x86.R(d.limit(r, 1, 8)))
	} else if bound.absolute != 0 {
		r = d.limit(r, 1, 8)
	}
	single := formatOf(isa.F)
	d.test(x86.FCompare.Of(8), testMask, noMask, exact, x86.R(d.fromFloats(d.unary(x86.FNarrow, x86.R(exact)))), x86.FDiffers)
	d.compare(testMask, testMask, size, x86.FGreaterOrEqual, single.smallest)
	d.compare(testMask, testMask, size, x86.FLessOrEqual, single.largest)
	return d.unary(x86.FNarrow, x86.R(d.blend(8, testMask, exact, x86.R(r))))
}

// allowedError applies a bound, which has only one term, to results of a size.
func (d doubles) allowedError(bound errorBound, size x86.Reg) x86.Reg {
	switch {
	case bound.units != 0:
		return d.with(x86.FMul, d.binary(x86.VAnd.Of(8), size, d.each(exponentBits)), bound.units*floatUnit)
	case bound.relative != 0:
		return d.with(x86.FMul, size, bound.relative)
	}
	return d.all(bound.absolute)
}

func (d doubles) precise(f isa.MathFunc, x, y x86.Reg) x86.Reg {
	switch f {
	case isa.MathInv:
		return d.do(x86.FDiv, d.all(1), x)
	case isa.MathFDiv:
		return d.do(x86.FDiv, x, y)
	case isa.MathSqrt:
		return d.unary(x86.FSqrt.Of(8), x86.R(x))
	case isa.MathRsqrt:
		return d.do(x86.FDiv, d.all(1), d.precise(isa.MathSqrt, x, y))
	case isa.MathExp:
		return d.exp2(x)
	case isa.MathLog:
		return d.log2(x)
	case isa.MathSin, isa.MathCos:
		return d.sine(x, f == isa.MathCos)
	}
	d.refuseUnless(f == isa.MathPow)
	before := d.inUse
	return d.exp2(d.only(before, d.do(x86.FMul, y, d.log2(d.magnitude(x)))))
}

func (d doubles) sumSeries(series []float64, x x86.Reg) x86.Reg {
	sum := d.all(series[0])
	for _, coefficient := range series[1:] {
		d.Vec(x86.FHorner.Of(8), 0, sum, x, d.eachFloat(coefficient, 8))
	}
	return sum
}

func (d doubles) exp2(x x86.Reg) x86.Reg {
	x = d.limit(x, exp2Limit, 8)
	whole := d.toInteger(x, 8, toNearest)
	scale := d.shifted(x86.VShiftLeftBy.Of(8), d.with(x86.FAdd, whole, integerBits+exponentBias), fractionBits)
	return d.do(x86.FMul, d.sumSeries(exp2Taylor, d.do(x86.FSub, x, whole)), scale)
}

func (d doubles) log2(x x86.Reg) x86.Reg {
	before := d.inUse
	exponent := d.shifted(x86.VShiftSignedBy.Of(8), d.binary(x86.VSub.Of(8), x, d.each(rootHalfBits)), fractionBits)
	ratio := d.do(x86.VSub, x, d.shifted(x86.VShiftLeftBy.Of(8), exponent, fractionBits))
	s := d.do(x86.FDiv, d.with(x86.FSub, ratio, 1), d.with(x86.FAdd, ratio, 1))
	r := d.sumSeries(log2Taylor, d.do(x86.FMul, s, s))
	d.Vec(x86.FHorner.Of(8), 0, r, s, x86.R(d.unary(x86.FFromInt.Of(8), x86.R(exponent))))
	d.only(before, r)
	r = d.replace(r, x, x86.FEqual, 0, math.Inf(-1))
	r = d.replace(r, x, x86.FEqual, math.Inf(1), math.Inf(1))
	return d.replace(r, x, x86.FLessOrUnordered, 0, math.NaN())
}

func (d doubles) sine(x x86.Reg, cosine bool) x86.Reg {
	before := d.inUse
	halfTurns := d.toInteger(d.with(x86.FMul, x, preciseInvPi), 8, pick(cosine, upward, toNearest))
	rest := d.do(x86.FSub, d.all(pick(cosine, 0.5, 0)), halfTurns)
	d.Vec(x86.FMulAdd.Of(8), 0, rest, x, d.eachFloat(preciseInvPi, 8))
	d.Vec(x86.FMulAdd.Of(8), 0, rest, x, d.eachFloat(preciseInvPiRest, 8))
	rest = d.limit(rest, 0.5, 8)
	odd := d.shifted(x86.VShiftLeftBy.Of(8), d.with(x86.FAdd, halfTurns, integerBits), 63)
	r := d.only(before, d.do(x86.VXor, d.do(x86.FMul, rest, d.sumSeries(sineTaylor, d.do(x86.FMul, rest, rest))), odd))
	d.compare(testMask, noMask, d.magnitude(x), x86.FLess, tinyAngle)
	return d.blend(8, testMask, r, pick(cosine, d.eachFloat(1, 8), x86.R(x)))
}
