// Package precise evaluates elementary functions far beyond double precision,
// for the coefficient generator and as the tests' reference. It favours plain
// series over speed.
package precise

import (
	"math"
	"math/big"
	"sync"
)

// MaxBits is the highest precision. It covers reducing the largest double by π.
const MaxBits = 1536

// Num is an immutable finite number. A result has the precision of its most precise operand.
type Num struct{ f *big.Float }

// New returns x with a precision of so many bits.
func New(x float64, bits uint) Num { return Num{new(big.Float).SetPrec(bits).SetFloat64(x)} }

// Of returns x with a's precision.
func (a Num) Of(x float64) Num { return New(x, a.f.Prec()) }

// WithBits returns a rounded or widened to a precision.
func (a Num) WithBits(bits uint) Num { return Num{new(big.Float).SetPrec(bits).Set(a.f)} }

// Add returns a+b.
func (a Num) Add(b Num) Num { return Num{new(big.Float).Add(a.f, b.f)} }

// Sub returns a-b.
func (a Num) Sub(b Num) Num { return Num{new(big.Float).Sub(a.f, b.f)} }

// Mul returns a·b.
func (a Num) Mul(b Num) Num { return Num{new(big.Float).Mul(a.f, b.f)} }

// Div returns a/b.
func (a Num) Div(b Num) Num { return Num{new(big.Float).Quo(a.f, b.f)} }

// Plus returns a+x.
func (a Num) Plus(x float64) Num { return a.Add(New(x, 53)) }

// Times returns a·x.
func (a Num) Times(x float64) Num { return a.Mul(New(x, 53)) }

// Over returns a/x.
func (a Num) Over(x float64) Num { return a.Div(New(x, 53)) }

// Inverse returns 1/a.
func (a Num) Inverse() Num { return a.Of(1).Div(a) }

// Scale returns a·2^n.
func (a Num) Scale(n int) Num { return Num{new(big.Float).SetMantExp(a.f, n)} }

// Sqrt returns the square root.
func (a Num) Sqrt() Num { return Num{new(big.Float).Sqrt(a.f)} }

// Float64 returns the nearest double.
func (a Num) Float64() float64 {
	x, _ := a.f.Float64()
	return x
}

// Int returns the integer part.
func (a Num) Int() *big.Int {
	n, _ := a.f.Int(nil)
	return n
}

// Exponent returns e such that |a| lies in [2^(e-1), 2^e).
func (a Num) Exponent() int { return a.f.MantExp(nil) }

// Series sums terms until they no longer count. Term k, from 1, is its predecessor times x·ratio(k).
func Series(first, x Num, ratio func(k float64) (numerator, denominator float64)) Num {
	sum := first
	for k, term := 1.0, first; term.f.Sign() != 0 && term.Exponent() > sum.Exponent()-int(sum.f.Prec()); k++ {
		numerator, denominator := ratio(k)
		term = term.Mul(x).Times(numerator).Over(denominator)
		sum = sum.Add(term)
	}
	return sum
}

// Pi returns π to MaxBits.
var Pi = sync.OnceValue(func() Num { return New(1, MaxBits).Atan().Scale(2) })

// Ln2 returns the logarithm of 2 to MaxBits.
var Ln2 = sync.OnceValue(func() Num { return New(3, MaxBits).Inverse().smallAtanh().Scale(1) })

// Pi returns π with a's precision.
func (a Num) Pi() Num { return Pi().WithBits(a.f.Prec()) }

// Ln2 returns the logarithm of 2 with a's precision.
func (a Num) Ln2() Num { return Ln2().WithBits(a.f.Prec()) }

// Expm1 returns e^a - 1.
func (a Num) Expm1() Num {
	if a.Exponent() > 0 {
		return a.Exp().Plus(-1)
	}
	return Series(a, a, func(k float64) (float64, float64) { return 1, k + 1 })
}

// Exp returns e^a.
func (a Num) Exp() Num {
	n := math.Round(a.Float64() / math.Ln2)
	return a.Sub(a.Ln2().Times(n)).Expm1().Plus(1).Scale(int(n))
}

// Atanh returns the inverse hyperbolic tangent.
func (a Num) Atanh() Num {
	if math.Abs(a.Float64()) > 0.4 {
		return a.Plus(1).Div(a.Times(-1).Plus(1)).Log().Scale(-1)
	}
	return a.smallAtanh()
}

func (a Num) smallAtanh() Num {
	return Series(a, a.Mul(a), func(k float64) (float64, float64) { return 2*k - 1, 2*k + 1 })
}

// Log returns the natural logarithm.
func (a Num) Log() Num {
	n := a.Times(math.Sqrt2).Exponent() - 1
	m := a.Scale(-n)
	return m.Plus(-1).Div(m.Plus(1)).smallAtanh().Scale(1).Add(a.Ln2().Times(float64(n)))
}

// Log1p returns the logarithm of 1+a.
func (a Num) Log1p() Num {
	if a.Exponent() > 0 {
		return a.Plus(1).Log()
	}
	return a.Div(a.Plus(2)).Atanh().Scale(1)
}

// Atan returns the inverse tangent.
func (a Num) Atan() Num {
	if math.Abs(a.Float64()) > 0.25 {
		return a.Div(a.Mul(a).Plus(1).Sqrt().Plus(1)).Atan().Scale(1)
	}
	return Series(a, a.Mul(a), func(k float64) (float64, float64) { return 1 - 2*k, 2*k + 1 })
}

// Asin returns the inverse sine.
func (a Num) Asin() Num { return a.Div(a.Mul(a).Times(-1).Plus(1).Sqrt().Plus(1)).Atan().Scale(1) }

// lessTurns returns a less its whole multiples of 2π.
func (a Num) lessTurns() Num {
	turn := Pi().Scale(1)
	turns := Num{new(big.Float).SetInt(a.Div(turn).Int())}
	return a.Sub(turn.Mul(turns)).WithBits(a.f.Prec())
}

// Sin returns the sine.
func (a Num) Sin() Num {
	r := a.lessTurns()
	return Series(r, r.Mul(r), func(k float64) (float64, float64) { return -1, 2 * k * (2*k + 1) })
}

// Cos returns the cosine.
func (a Num) Cos() Num {
	r := a.lessTurns()
	return Series(a.Of(1), r.Mul(r), func(k float64) (float64, float64) { return -1, 2 * k * (2*k - 1) })
}

// Sinh returns the hyperbolic sine.
func (a Num) Sinh() Num { return a.Expm1().Sub(a.Times(-1).Expm1()).Scale(-1) }

// Cosh returns the hyperbolic cosine.
func (a Num) Cosh() Num { return a.Exp().Add(a.Times(-1).Exp()).Scale(-1) }

// Erf returns the error function. Its time grows with a².
func (a Num) Erf() Num {
	square := a.Mul(a)
	sum := Series(a, square, func(k float64) (float64, float64) { return 2, 2*k + 1 })
	return sum.Scale(1).Div(a.Pi().Sqrt().Mul(square.Exp()))
}

// Erfc returns 1 - Erf(a), for a below 30.
func (a Num) Erfc() Num {
	cancelled := uint(a.Float64() * a.Float64() * math.Log2E)
	return a.WithBits(min(MaxBits, a.f.Prec()+cancelled)).Erf().Times(-1).Plus(1).WithBits(a.f.Prec())
}

// Gamma returns Γ(a) for positive a, to about 100 bits: Euler's integral, cut off where the rest is that small.
func (a Num) Gamma() Num {
	end := a.Of(math.Ceil(2*a.Float64()) + 100)
	sum, term := a.Of(0), a.Inverse()
	for k := 1.0; k < 3*end.Float64(); k++ {
		sum, term = sum.Add(term), term.Mul(end).Div(a.Plus(k))
	}
	return sum.Mul(end.Log().Mul(a).Sub(end).Exp())
}
