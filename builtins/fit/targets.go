package main

import "clhost/builtins/precise"

// target is a function to approximate on [low, high].
type target struct {
	name string
	// role shows how the library uses the polynomial P.
	role      string
	low, high float64
	// guard is how many bits beyond the format's precision the error must keep clear.
	guard float64
	// at returns the value, and what turns an error in it into the served function's relative error.
	at func(x num) (y, weight num)
}

// odd is for f(r) = r + r³·P(r²).
func odd(f func(num) num) func(num) (num, num) {
	return func(z num) (num, num) {
		r := z.Sqrt()
		y, cube := f(r), r.Mul(z)
		return y.Sub(r).Div(cube), cube.Div(y)
	}
}

// even is for f(r) = 1 + r²·P(r²).
func even(f func(num) num) func(num) (num, num) {
	return func(z num) (num, num) {
		y := f(z.Sqrt())
		return y.Plus(-1).Div(z), z.Div(y)
	}
}

// relative is for f(x) = P(x).
func relative(f func(num) num) func(num) (num, num) {
	return func(x num) (num, num) {
		y := f(x)
		return y, y.Inverse()
	}
}

func expm1Tail(r num) (num, num) {
	y, square := r.Expm1(), r.Mul(r)
	return y.Sub(r).Div(square), square.Div(y)
}

// powerOf is for b^r = 1 + r·P(r), given ln(b).
func powerOf(logarithm func(like num) num) func(num) (num, num) {
	return func(r num) (num, num) {
		y := r.Mul(logarithm(r)).Expm1()
		return y.Div(r), r.Div(y.Plus(1))
	}
}

func logTail(z num) (num, num) {
	y, weight := odd(num.Atanh)(z)
	return y.Scale(1), weight.Scale(-1)
}

// targets returns the polynomials of a format.
func targets(f format) []target {
	// Each bound has slack for a reduction that rounds the other way.
	const halfLn2, halfLog2, quarterPi, logRatio = 0.3468, 0.1507, 0.79, 0.1716
	list := []target{
		{"expm1", "expm1(r) = r + r^2 P(r)", -halfLn2, halfLn2, 1.5, expm1Tail},
		{"exp2", "2^r = 1 + r P(r)", -0.5, 0.5, 1, powerOf(func(r num) num { return r.Ln2() })},
		{"exp10", "10^r = 1 + r P(r)", -halfLog2, halfLog2, 1, powerOf(func(r num) num { return r.Of(10).Log() })},
		{"sinh", "sinh(r) = r + r^3 P(r^2)", 0, halfLn2 * halfLn2, 1, odd(num.Sinh)},
		{"cosh", "cosh(r) = 1 + r^2 P(r^2)", 0, halfLn2 * halfLn2, 3, even(num.Cosh)},
		{"log", "2 atanh(s) = 2s + s^3 P(s^2)", 0, logRatio * logRatio, 2, logTail},
		{"fine_log", "2 atanh(s) = 2s + s^3 (2/3 + s^2 P(s^2))", 0, logRatio * logRatio, 10, func(z num) (num, num) {
			y, weight := logTail(z)
			return y.Sub(z.Of(2).Over(3)).Div(z), weight.Mul(z)
		}},
		{"sin", "sin(r) = r + r^3 P(r^2)", 0, quarterPi * quarterPi, 2, odd(num.Sin)},
		{"cos", "cos(r) = 1 + r^2 P(r^2)", 0, quarterPi * quarterPi, 0.4, even(num.Cos)},
		{"tan", "tan(r) = r + r^3 P(r^2)", 0, quarterPi * quarterPi, 1, odd(func(r num) num { return r.Sin().Div(r.Cos()) })},
		{"asin", "asin(r) = r + r^3 P(r^2)", 0, 0.25, 2, odd(num.Asin)},
		{"atan", "atan(r) = r + r^3 P(r^2)", 0, 1, 1, odd(num.Atan)},
		{"erf", "erf(r) = r P(r^2)", 0, 1, 0, relative(func(z num) num { return z.Sqrt().Erf().Div(z.Sqrt()) })},
		{"erfc", "erfc(a) = exp(-a^2) P(t) / (a + 1/2), t = (a - 3) / (a + 3)", -1, f.lastErfc, 0, relative(func(t num) num {
			a := t.Plus(1).Times(3).Div(t.Times(-1).Plus(1))
			return a.Erfc().Mul(a.Mul(a).Exp()).Mul(a.Plus(0.5))
		})},
		{"gamma", "1 / gamma(1 + f) = 1 + f P(f)", -0.5, 0.5, 0, relative(func(f num) num {
			return f.Plus(1).Gamma().Inverse().Plus(-1).Div(f)
		})},
		{"stirling", "gamma(a) = (a/e)^a P(1/a) / sqrt(a)", 0.002, 0.125, 0, relative(func(u num) num {
			a := u.Inverse()
			return a.Gamma().Mul(a.Sqrt()).Div(a.Log().Plus(-1).Mul(a).Exp())
		})},
	}
	if f.width == 64 {
		return list
	}
	turn := precise.Pi().Scale(1).WithBits(workingBits)
	return append(list,
		target{"erf_tail", "erf(a) = 1 - 2^P(a)", 1, 4, 0, func(a num) (num, num) {
			// The floor keeps the error of P small enough for the weight to hold.
			rest, ln2 := a.Erfc(), precise.Ln2().WithBits(workingBits)
			return rest.Log().Div(ln2), rest.Mul(ln2).Div(a.Erf()).Plus(0x1p-21)
		}},
		target{"relaxed_exp", "exp(r) = 1 + r P(r)", -0.5, 0.5, -0.5, func(r num) (num, num) { return r.Expm1().Div(r), r.Div(r.Exp()) }},
		target{"relaxed_sin", "sin(2 pi t) = t P(t^2), absolutely", 0, 0.25, -9, func(z num) (num, num) {
			return z.Sqrt().Mul(turn).Sin().Div(z.Sqrt()), z.Of(0.5)
		}},
		target{"relaxed_cos", "cos(2 pi t) = 1 + t^2 P(t^2), absolutely", 0, 0.25, -11, func(z num) (num, num) {
			return z.Sqrt().Mul(turn).Cos().Plus(-1).Div(z), z
		}})
}

// constant is a number that the library gets as a sum of so many parts.
type constant struct {
	name  string
	value num
	parts int
}

func constants() []constant {
	pi, ln2 := precise.Pi(), precise.Ln2()
	ln10 := pi.Of(10).Log()
	return []constant{
		{"HALF_PI", pi.Scale(-1), 3},
		{"INVERSE_PI", pi.Inverse(), 2},
		{"LN2", ln2, 2},
		{"LOG2_E", ln2.Inverse(), 1},
		{"LN10", ln10, 1},
		{"LOG10_E", ln10.Inverse(), 1},
		{"LOG10_2", ln2.Div(ln10), 2},
		{"LOG2_10", ln10.Div(ln2), 1},
		{"TWO_THIRDS", pi.Of(2).Over(3), 2},
		{"DEGREE", pi.Over(180), 1},
		{"RADIAN", pi.Of(180).Div(pi), 1},
	}
}
