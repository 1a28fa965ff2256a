package eu

import (
	"math"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// In strict mode the math unit errs by as much as it may. It starts from a result
// in double precision, by steps that the native tier repeats bit for bit.

// errorBounds gives the manual's bound for each function: in units in the last
// place, or as a relative or absolute error. It gives none for fdiv and pow,
// which get those of the steps that make them up.
var errorBounds = [16]errorBound{
	isa.MathInv:   {units: 1},
	isa.MathSqrt:  {units: 1},
	isa.MathRsqrt: {units: 3},
	isa.MathExp:   {units: 3},
	isa.MathFDiv:  {units: 2.5},
	isa.MathLog:   {relative: 0x1p-21},
	isa.MathPow:   {relative: 0x1p-16},
	isa.MathSin:   {absolute: 0.0008},
	isa.MathCos:   {absolute: 0.0008},
}

type errorBound struct{ units, relative, absolute float64 }

// boundOf tightens bounds from Gen8, to what Intel's conformant library needs. It
// uses the bare instruction for rsqrt and, with relaxed math, for sin and cos; in
// exp and relaxed log, its other steps take most of OpenCL's 3 units.
func boundOf(f isa.MathFunc, g device.Gen) errorBound {
	switch {
	case g.Has(device.AccurateMath) && f == isa.MathRsqrt:
		return errorBound{units: 2}
	case g.Has(device.AccurateMath) && f == isa.MathExp:
		return errorBound{units: 1.5}
	case g.Has(device.AccurateMath) && f == isa.MathLog:
		return errorBound{units: 1}
	case g.Has(device.AccurateMath) && (f == isa.MathSin || f == isa.MathCos):
		// Conformance measures 2^-11 from the result rounded to a float.
		return errorBound{absolute: 0x1p-11 - floatUnit/4}
	}
	return errorBounds[f]
}

// erring returns a result at one end of the function's bound. The operands choose
// the end, so equal operands give equal results. Results that a float holds exactly stay exact.
func erring(f isa.MathFunc, bound errorBound, x, y float64) float64 {
	exact := precise(f, x, y)
	if !isFinite(exact) || float64(float32(exact)) == exact {
		return exact
	}
	single := formatOf(isa.F)
	if math.Abs(exact) > single.largest || math.Abs(exact) < single.smallest {
		return exact
	}
	if f == isa.MathLog && x >= 0.5 && x <= 2 {
		bound = errorBound{absolute: errorBounds[f].relative}
	}
	unit := math.Float64frombits(math.Float64bits(exact)&exponentBits) * floatUnit
	sign := 1 - 2*float64((math.Float64bits(x)>>unusedBits+math.Float64bits(y)>>unusedBits)*signMixer>>63)
	end := exact + sign*(bound.units*unit+bound.relative*math.Abs(exact)+bound.absolute)
	// Round towards the exact value. The sign is a coin toss, so a branch would be slow.
	nearest := float32(end)
	overshoots, outward := bit(sign*float64(nearest) > sign*end), bit(sign*end > 0)
	v := float64(math.Float32frombits(math.Float32bits(nearest) + overshoots*(1-2*outward)))
	if bound.absolute != 0 {
		v = min(max(v, -1), 1)
	}
	return v
}

const (
	// signMixer spreads the operands' bits to the top of their product with it.
	signMixer  = 0x9e3779b97f4a7c15
	unusedBits = fractionBits - 23 // of a double that came from a float
	floatUnit  = 0x1p-23
	// Added to a small integer, integerBits leaves that in a double's low bits.
	integerBits  = 0x1.8p52
	exponentBias = 1023
	tinyAngle    = 0x1p-27 // below it a double's sine is the angle, and its cosine 1

	preciseInvPi     = 0x1.45f306dc9c883p-2 // the double nearest to 1/π
	preciseInvPiRest = 1/math.Pi - preciseInvPi
)

// taylor returns a series' coefficients, highest power first, given each from the one before.
func taylor(count int, first float64, next func(term, k float64) float64) []float64 {
	series := make([]float64, count)
	for k, term := 1, first; k <= count; k++ {
		series[count-k], term = term, next(term, float64(k))
	}
	return series
}

var (
	// 2^x on [-1/2, 1/2].
	exp2Taylor = taylor(13, 1, func(term, k float64) float64 { return term * math.Ln2 / k })
	// log2((1+s)/(1-s))/s, in s², for ratios from √½ to √2.
	log2Taylor = taylor(10, 2/math.Ln2, func(term, k float64) float64 { return term * (2*k - 1) / (2*k + 1) })
	// sin(πx)/x, in x², on [-1/2, 1/2].
	sineTaylor = taylor(10, math.Pi, func(term, k float64) float64 { return -term * math.Pi * math.Pi / (2 * k * (2*k + 1)) })

	rootHalfBits = int64(math.Float64bits(math.Sqrt2 / 2))
)

func sumSeries(series []float64, x float64) float64 {
	sum := series[0]
	for _, coefficient := range series[1:] {
		sum = math.FMA(sum, x, coefficient)
	}
	return sum
}

func precise(f isa.MathFunc, x, y float64) float64 {
	switch f {
	case isa.MathInv:
		return 1 / x
	case isa.MathFDiv:
		return x / y
	case isa.MathSqrt:
		return math.Sqrt(x)
	case isa.MathRsqrt:
		return 1 / math.Sqrt(x)
	case isa.MathExp:
		return preciseExp2(x)
	case isa.MathLog:
		return preciseLog2(x)
	case isa.MathSin, isa.MathCos:
		return preciseSine(x, f == isa.MathCos)
	}
	return preciseExp2(y * preciseLog2(math.Abs(x)))
}

func preciseExp2(x float64) float64 {
	x = min(max(x, -exp2Limit), exp2Limit)
	whole := math.RoundToEven(x)
	scale := math.Float64frombits(math.Float64bits(whole+(integerBits+exponentBias)) << fractionBits)
	return sumSeries(exp2Taylor, x-whole) * scale
}

func preciseLog2(x float64) float64 {
	if x <= 0 || !isFinite(x) {
		return math.Log2(x)
	}
	bits := int64(math.Float64bits(x))
	exponent := (bits - rootHalfBits) >> fractionBits
	ratio := math.Float64frombits(uint64(bits - exponent<<fractionBits))
	s := (ratio - 1) / (ratio + 1)
	return math.FMA(sumSeries(log2Taylor, s*s), s, float64(exponent))
}

func preciseSine(x float64, cosine bool) float64 {
	if math.Abs(x) < tinyAngle {
		return pick(cosine, 1, x)
	}
	halfTurns := pick(cosine, math.Ceil, math.RoundToEven)(x * preciseInvPi)
	rest := math.FMA(x, preciseInvPi, pick(cosine, 0.5, 0)-halfTurns)
	rest = min(max(math.FMA(x, preciseInvPiRest, rest), -0.5), 0.5)
	odd := math.Float64bits(halfTurns+integerBits) << 63
	return math.Float64frombits(math.Float64bits(rest*sumSeries(sineTaylor, rest*rest)) ^ odd)
}
