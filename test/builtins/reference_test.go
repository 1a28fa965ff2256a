package builtins_test

import (
	"math"

	"clhost/builtins/precise"
)

type num = precise.Num

// function is a math function, its bounds from the OpenCL C specification and two references.
type function struct {
	// call uses x and y, the int n, and the spare variables r and k.
	call         string
	ulp, halfULP float64
	// rough gives the special cases, and is accurate enough to judge float and half.
	rough func(x, y float64) float64
	// fine judges double where arguments and result are finite and not zero. If it is nil, rough is exact.
	fine func(x, y num) num
}

func unary[T any](f func(T) T) func(T, T) T { return func(x, _ T) T { return f(x) } }

func plain(call string, ulp float64, rough func(float64) float64, fine func(num) num) function {
	return function{call, ulp, 2, unary(rough), unary(fine)}
}

func exact(call string, f func(x, y float64) float64) function { return function{call: call, rough: f} }

func overPi(call string, ulp float64, f function) function {
	return function{
		call, ulp, 2,
		func(x, y float64) float64 { return f.rough(x, y) / math.Pi },
		func(x, y num) num { return f.fine(x, y).Div(x.Pi()) },
	}
}

func abs(x num) num  { return x.Times(math.Copysign(1, x.Float64())) }
func acos(x num) num { return x.Pi().Scale(-1).Sub(x.Asin()) }
func sinPi(x num) num {
	return x.Pi().Times(math.Remainder(x.Float64(), 2)).Sin()
}
func cosPi(x num) num {
	return x.Pi().Times(math.Remainder(x.Float64(), 2)).Cos()
}

// signed gives y the sign of x if n is odd.
func signed(y, x, n num) num {
	if odd(n.Float64()) {
		return y.Times(math.Copysign(1, x.Float64()))
	}
	return y
}

func odd(n float64) bool  { return math.Abs(math.Mod(n, 2)) == 1 }
func power(x, y num) num  { return signed(abs(x).Log().Mul(y).Exp(), x, y) }
func rootOf(x, n num) num { return signed(abs(x).Log().Div(n).Exp(), x, n) }

func gamma(x num) num {
	if x.Float64() > 0 {
		return x.Gamma()
	}
	return x.Pi().Div(sinPi(x).Mul(x.Times(-1).Plus(1).Gamma()))
}

func roughSinPi(x float64) float64 {
	r := math.Remainder(x, 2)
	if math.Abs(r) > 0.5 {
		r = math.Copysign(1, r) - r
	}
	if r == 0 {
		return math.Copysign(0, x)
	}
	return math.Sin(math.Pi * r)
}

func roughCosPi(x float64) float64 { return math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(x, 2)))) }

// roughPow avoids math.Pow's repeated squaring, which loses too much for large exponents.
func roughPow(x, y float64) float64 {
	p := math.Pow(x, y)
	if math.Abs(y) > 64 && ordinary(p) && math.Abs(p) != 1 {
		return math.Copysign(math.Exp(y*math.Log(math.Abs(x))), p)
	}
	return p
}

func roughPowr(x, y float64) float64 {
	if x < 0 || math.IsNaN(y*math.Log(x)) {
		return math.NaN()
	}
	return roughPow(math.Abs(x), y)
}

func roughRootn(x, n float64) float64 {
	switch y := math.Pow(math.Abs(x), 1/n); {
	case odd(n):
		return math.Copysign(y, x)
	case n != 0 && !(x < 0):
		return y
	}
	return math.NaN()
}

func roughFract(x, _ float64) float64 {
	if x == 0 || math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return x - math.Floor(x)
}

func roughModf(x, _ float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

var (
	arcCosine  = plain("acos(x)", 4, math.Acos, acos)
	arcSine    = plain("asin(x)", 4, math.Asin, num.Asin)
	arcTangent = plain("atan(x)", 5, math.Atan, num.Atan)
	bearing    = function{"atan2(x, y)", 6, 2, func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }, func(y, x num) num {
		if x.Float64() > 0 {
			return y.Div(x).Atan()
		}
		return y.Div(x).Atan().Add(x.Pi().Times(math.Copysign(1, y.Float64())))
	}}
	quotient   = exact("x / y", func(x, y float64) float64 { return x / y })
	squareRoot = exact("sqrt(x)", unary(math.Sqrt))
)

var functions = []function{
	arcCosine, arcSine, arcTangent, bearing,
	overPi("acospi(x)", 5, arcCosine), overPi("asinpi(x)", 5, arcSine),
	overPi("atanpi(x)", 5, arcTangent), overPi("atan2pi(x, y)", 6, bearing),
	plain("acosh(x)", 4, math.Acosh, func(x num) num { return x.Add(x.Mul(x).Plus(-1).Sqrt()).Log() }),
	plain("asinh(x)", 4, math.Asinh, func(x num) num {
		return signed(abs(x).Add(x.Mul(x).Div(x.Mul(x).Plus(1).Sqrt().Plus(1))).Log1p(), x, x.Of(1))
	}),
	plain("atanh(x)", 5, math.Atanh, num.Atanh),
	plain("cbrt(x)", 2, math.Cbrt, func(x num) num { return rootOf(x, x.Of(3)) }),
	plain("cos(x)", 4, math.Cos, num.Cos),
	plain("sin(x)", 4, math.Sin, num.Sin),
	plain("(sincos(x, &r), r)", 4, math.Cos, num.Cos),
	plain("tan(x)", 5, math.Tan, func(x num) num { return x.Sin().Div(x.Cos()) }),
	plain("cospi(x)", 4, roughCosPi, cosPi),
	plain("sinpi(x)", 4, roughSinPi, sinPi),
	plain("tanpi(x)", 6, func(x float64) float64 { return roughSinPi(x) / roughCosPi(x) }, func(x num) num { return sinPi(x).Div(cosPi(x)) }),
	plain("cosh(x)", 4, math.Cosh, num.Cosh),
	plain("sinh(x)", 4, math.Sinh, num.Sinh),
	plain("tanh(x)", 5, math.Tanh, func(x num) num { return x.Sinh().Div(x.Cosh()) }),
	plain("exp(x)", 3, math.Exp, num.Exp),
	plain("exp2(x)", 3, math.Exp2, func(x num) num { return x.Mul(x.Ln2()).Exp() }),
	plain("exp10(x)", 3, func(x float64) float64 { return math.Pow(10, x) }, func(x num) num { return power(x.Of(10), x) }),
	plain("expm1(x)", 3, math.Expm1, num.Expm1),
	plain("log(x)", 3, math.Log, num.Log),
	plain("log2(x)", 3, func(x float64) float64 { return math.Log(x) / math.Ln2 }, func(x num) num { return x.Log().Div(x.Ln2()) }),
	plain("log10(x)", 3, func(x float64) float64 { return math.Log(x) / math.Ln10 }, func(x num) num { return x.Log().Div(x.Of(10).Log()) }),
	plain("log1p(x)", 2, math.Log1p, num.Log1p),
	plain("degrees(x)", 2, func(x float64) float64 { return x * (180 / math.Pi) }, func(x num) num { return x.Times(180).Div(x.Pi()) }),
	plain("radians(x)", 2, func(x float64) float64 { return x * (math.Pi / 180) }, func(x num) num { return x.Over(180).Mul(x.Pi()) }),
	{"erf(x)", 16, 4, unary(math.Erf), unary(num.Erf)},
	{"erfc(x)", 16, 4, unary(math.Erfc), unary(num.Erfc)},
	{"tgamma(x)", 16, 4, unary(math.Gamma), unary(gamma)},
	{"rsqrt(x)", 2, 1, func(x, _ float64) float64 { return 1 / math.Sqrt(x) }, func(x, _ num) num { return x.Sqrt().Inverse() }},
	{"hypot(x, y)", 4, 2, math.Hypot, func(x, y num) num { return x.Mul(x).Add(y.Mul(y)).Sqrt() }},
	{"pow(x, y)", 16, 4, roughPow, power},
	{"pown(x, n)", 16, 4, roughPow, power},
	{"powr(x, y)", 16, 4, roughPowr, power},
	{"rootn(x, n)", 16, 4, roughRootn, rootOf},
	{quotient.call, 2.5, 1, quotient.rough, nil},
	{squareRoot.call, 3, 1.5, squareRoot.rough, nil},
	exact("ceil(x)", unary(math.Ceil)), exact("floor(x)", unary(math.Floor)), exact("trunc(x)", unary(math.Trunc)),
	exact("rint(x)", unary(math.RoundToEven)), exact("round(x)", unary(math.Round)),
	exact("copysign(x, y)", math.Copysign),
	exact("fdim(x, y)", func(x, y float64) float64 {
		if x <= y {
			return 0
		}
		return x - y
	}),
	exact("fmod(x, y)", math.Mod), exact("remainder(x, y)", math.Remainder), exact("remquo(x, y, &k)", math.Remainder),
	exact("logb(x)", unary(math.Logb)),
	exact("ldexp(x, n)", func(x, n float64) float64 { return math.Ldexp(x, int(n)) }),
	exact("frexp(x, &k)", func(x, _ float64) float64 { m, _ := math.Frexp(x); return m }),
	exact("(frexp(x, &k), k)", func(x, _ float64) float64 { _, e := math.Frexp(x); return float64(e) }),
	exact("modf(x, &r)", roughModf),
	// A fraction that rounds to 1 becomes its neighbour.
	{"fract(x, &r)", 1, 1, roughFract, nil},
}
