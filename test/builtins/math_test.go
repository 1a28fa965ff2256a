package builtins_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"clhost/builtins/precise"
)

func ordinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

// errorOf returns how many ULP got is from f(x, y). A missed special case is infinitely far.
func (f function) errorOf(s scalar, x, y, got float64) float64 {
	want := f.rough(x, y)
	if math.IsNaN(want) && math.IsNaN(got) || math.Float64bits(got) == math.Float64bits(want) {
		return 0
	}
	refine := s == f64 && f.fine != nil && ordinary(x) && (ordinary(y) || !f.takesTwo())
	if math.IsNaN(want) || math.IsNaN(got) || !ordinary(want) && !(refine && ordinary(got)) || math.Signbit(got) != math.Signbit(want) {
		return math.Inf(1)
	}
	truth, result := precise.New(0, 128), precise.New(0, 128)
	if refine {
		truth = f.fine(truth.Of(x), truth.Of(y))
	} else {
		truth = truth.Of(want)
	}
	// Infinity is right beyond the largest number, and otherwise counts as the next power of two.
	if !math.IsInf(got, 0) {
		result = result.Of(got)
	} else if result = result.Of(math.Copysign(1, got)).Scale(2 - s.minExponent); truth.Exponent() >= result.Exponent() {
		return 0
	}
	return math.Abs(result.Sub(truth).Scale(-s.ulpExponent(truth.Exponent())).Float64())
}

func (f function) takesInt() bool { return strings.Contains(f.call, ", n)") }
func (f function) takesTwo() bool { return f.takesInt() || strings.Contains(f.call, " y") }

// sweep checks functions on edge cases and random arguments.
func sweep(t *testing.T, device, options string, s scalar, list []function) {
	flushed := strings.Contains(options, "-cl-denorms-are-zero")
	denormal := func(x float64) bool { return flushed && x != 0 && math.Abs(x) < s.smallestNormal() }
	// Where denormals may be flushed, one may be read as itself or as either zero.
	readings := func(x float64) []float64 {
		if denormal(x) {
			return []float64{x, 0, math.Copysign(0, -1)}
		}
		return []float64{x}
	}
	var probes []probe
	for _, f := range list {
		types := []scalar{s}
		if f.takesInt() {
			types = append(types, i32)
		} else if f.takesTwo() {
			types = append(types, s)
		}
		in := inputs(400, types...)
		for _, x := range hardArguments {
			in = append(in, [3]uint64{s.encode(x), types[len(types)-1].edges()[3]})
		}
		bound, worst := max(f.ulp, 0.5), 0.0
		if s == f16 {
			bound = max(f.halfULP, 0.5)
		}
		probes = append(probes, probe{
			name:   f.call,
			code:   fmt.Sprintf("%s x = %s, y = %s, r; int n = b, k; result = %s;", s.name, s.load("a"), s.load("b"), s.store(f.call)),
			inputs: in,
			check: func(in [3]uint64, out uint64) string {
				x, y, got := s.decode(in[0]), types[len(types)-1].decode(in[1]), s.decode(out)
				e := math.Inf(1)
				for _, x := range readings(x) {
					for _, y := range readings(y) {
						if want := f.rough(x, y); got == 0 && (denormal(want*(1-0x1p-20)) || flushed && want == 0) {
							return ""
						}
						e = min(e, f.errorOf(s, x, y, got))
					}
				}
				if worst = max(worst, e); e <= bound {
					return ""
				}
				return fmt.Sprintf("x = %x, y = %x: got %x, want about %x (%.3g ULP)", x, y, got, f.rough(x, y), e)
			},
			summary: func() string { return fmt.Sprintf("%.2f ULP", worst) },
		})
	}
	runProbes(t, device, options, probes)
}

// hardArguments lie nearest to multiples of π/2, or just short of where exp and cosh overflow.
var hardArguments = []float64{0x1.f37c8ap+95, 0x1.f9cbe2p+7, 0x1.6ac5b262ca1ffp+849, 88.72, 89.4, 709.7, 710.4, -103.9, -745}

func TestMath(t *testing.T) {
	for _, s := range []scalar{f16, f32, f64} {
		t.Run(s.name, func(t *testing.T) { sweep(t, *model, "", s, functions) })
	}
	t.Run("flushed", func(t *testing.T) { sweep(t, *model, "-cl-denorms-are-zero", f32, functions) })
	t.Run("gen7", func(t *testing.T) { sweep(t, "hsw", "-cl-denorms-are-zero", f32, functions) })
}

func TestLiteralExponents(t *testing.T) {
	var powers []function
	for halves := -9; halves <= 18; halves++ {
		y := float64(halves) / 2
		f := function{
			fmt.Sprintf("pow(x, (__typeof__(x))%v)", y), 16, 4,
			func(x, _ float64) float64 { return math.Pow(x, y) }, func(x, _ num) num { return power(x, x.Of(y)) },
		}
		if halves%4 == 2 {
			f.call = fmt.Sprintf("pown(x, %v)", y)
		}
		powers = append(powers, f)
	}
	for _, s := range []scalar{f16, f32, f64} {
		sweep(t, *model, "", s, powers)
	}
	sweep(t, "hsw", "-cl-denorms-are-zero", f32, powers)
}

func TestCorrectlyRoundedFloat(t *testing.T) {
	sweep(t, *model, "-cl-fp32-correctly-rounded-divide-sqrt", f32, []function{quotient, squareRoot})
}

func TestRelaxedMath(t *testing.T) {
	var probes []probe
	add := func(call string, reach float64, f func(float64) float64, allowed func(x, want float64) float64) {
		var in [][3]uint64
		for x := -reach; x <= reach; x += reach / 499.3 {
			in = append(in, [3]uint64{f32.encode(x)})
		}
		probes = append(probes, probe{
			name: call, code: "float x = " + f32.load("a") + "; result = " + f32.store(call) + ";", inputs: in,
			check: func(in [3]uint64, out uint64) string {
				if x, got := f32.decode(in[0]), f32.decode(out); !(math.Abs(got-f(x)) <= allowed(x, f(x))) {
					return fmt.Sprintf("x = %v: got %v, want %v", x, got, f(x))
				}
				return ""
			},
		})
	}
	ulp := func(x float64) float64 { return math.Ldexp(1, math.Ilogb(x)-23) }
	for _, reach := range []float64{2, 80} {
		add("exp(x)", reach, math.Exp, func(x, want float64) float64 { return (3 + math.Floor(2*math.Abs(x))) * ulp(want) })
	}
	absolute := func(_, _ float64) float64 { return 0x1p-11 }
	add("sin(x)", math.Pi, math.Sin, absolute)
	add("cos(x)", math.Pi, math.Cos, absolute)
	add("sinpi(x)", 1, roughSinPi, absolute)
	add("cospi(x)", 1, roughCosPi, absolute)
	for name, f := range map[string]func(float64) float64{"log": math.Log, "log2": math.Log2, "log10": math.Log10} {
		for _, reach := range []float64{3, 1e9} {
			add(name+"(fabs(x))", reach, func(x float64) float64 { return f(math.Abs(x)) }, func(x, want float64) float64 {
				if math.Abs(x) >= 0.5 && math.Abs(x) <= 2 {
					return 0x1p-21
				}
				return 3 * ulp(want)
			})
		}
	}
	loose := func(_, want float64) float64 { return 8192 * ulp(want) }
	add("half_tan(x)", 65536, math.Tan, loose)
	add("atanh(x)", 0.99, math.Atanh, loose)
	add("log1p(x)", 0.99, math.Log1p, loose)
	add("acosh(fabs(x) + 1.5f)", 1e6, func(x float64) float64 { return math.Acosh(math.Abs(x) + 1.5) }, loose)
	for call, f := range map[string]func(float64) float64{
		"expm1(x)": math.Expm1, "sinh(x)": math.Sinh, "cosh(x)": math.Cosh, "tanh(x)": math.Tanh, "asinh(x)": math.Asinh,
		"cbrt(x)": math.Cbrt, "rootn(x, 3)": math.Cbrt, "atan(x)": math.Atan,
		"pow(x, 9)":      func(x float64) float64 { return math.Pow(x, 9) },
		"atan2(x, -.7f)": func(x float64) float64 { return math.Atan2(x, -0.7) },
		"atan2(3.f, x)":  func(x float64) float64 { return math.Atan2(3, x) },
	} {
		add(call, 0.5, f, loose)
		add(call, 88, f, loose)
	}
	for _, device := range []string{*model, "hsw"} {
		runProbes(t, device, "-cl-fast-relaxed-math", probes)
	}
}

// TestIdentities holds what the sweeps cannot: second results, vectors, and answers that users expect to be exact.
func TestIdentities(t *testing.T) {
	var probes []probe
	for _, s := range []scalar{f32, f64} {
		for _, claim := range []string{
			"41 * one / 41 == 1 && 6 * one / (3 * one) == 2 && sqrt(49 * one) == 7",
			"exp(0 * one) == 1 && log(one) == 0 && log2(8 * one) == 3 && cos(0 * one) == 1 && pow(2 * one, 10) == 1024",
			"tgamma(6 * one) == 120 && lgamma(one) == 0 && lgamma(2 * one) == 0 && cbrt(27 * one) == 3",
			"fabs(lgamma_r(-2.5f * one, &k) + (T)0.05624371649767405) < 1e-6f && k == -1",
			"fabs(lgamma(100 * one) - (T)359.1342053695754) < 1e-4f && isinf(lgamma_r(-3 * one, &k)) && k == 0",
			"atan2pi(one * INFINITY, -one * INFINITY) == 0.75f && acospi(-one) == 1 && atanpi(one * INFINITY) == 0.5f",
			"atan2pi(one, -0.0f * one) == 0.5f && atan2pi(-one, -0.0f * one) == -0.5f && atan2pi(one * INFINITY, -one) == 0.5f",
			"remquo(-1001 * one, 2, &k) == -1 && k == -(500 & 127)",
			"fract(-0x1p-60f * one, &r) == nextafter(one, 0) && r == -1",
			"nextafter(0 * one, -1) < 0 && nextafter(0 * one, -1) / 2 == 0 && isfinite(nextafter(one * INFINITY, 0))",
			"ilogb(0 * one) == FP_ILOGB0 && ilogb(one * NAN) == FP_ILOGBNAN && ilogb(0x1p-140f * one) == -140",
			"maxmag(-3 * one, 2) == -3 && minmag(-3 * one, 2) == 2 && sign(one * NAN) == 0 && smoothstep(0, 2 * one, one) == 0.5f",
			"fabs(length((T2)(3, 4) * one * 0x1p100f) * 0x1p-100f - 5) < 2e-6f && isinf(length((T2)(one, INFINITY)))",
			"fabs(normalize((T2)(3, 4) * one * 0x1p-140f).y - 0.8f) < 3e-7f && normalize((T2)(0 * one)).x == 0",
			"fabs(normalize((T2)(one, -INFINITY)).y + 1) < 3e-7f",
		} {
			probes = append(probes, probe{
				name:   s.name + " " + claim,
				code:   fmt.Sprintf("typedef %s T; typedef %[1]s2 T2; T one = a, r; int k; result = %s;", s.name, claim),
				inputs: [][3]uint64{{1}},
				check:  equals(func([3]uint64) uint64 { return 1 }),
			})
		}
	}
	runProbes(t, *model, "", probes)
}

// TestHalfFma uses sums that lie just beside a midpoint, which rounding through float would lose.
func TestHalfFma(t *testing.T) {
	x, y := f16.encode(1+0x1p-4), f16.encode(64+0x1p-1)
	runProbes(t, *model, "", []probe{{
		name:   "fma",
		code:   "result = " + f16.store("fma("+f16.load("a")+", "+f16.load("b")+", "+f16.load("c")+")") + ";",
		inputs: [][3]uint64{{x, y, f16.encode(0x1p-24)}, {x, y, f16.encode(-0x1p-24)}},
		check: equals(func(in [3]uint64) uint64 {
			return converted(f16, f64, f64.encode(f16.decode(x)*f16.decode(y)+f16.decode(in[2])), math.RoundToEven)
		}),
	}})
}

// TestSoftDoubles runs on Ice Lake, which has no doubles.
func TestSoftDoubles(t *testing.T) {
	sweep(t, "icllp", "", f64, []function{
		quotient, squareRoot, arcTangent,
		exact("x + y", func(x, y float64) float64 { return x + y }),
		exact("x * y", func(x, y float64) float64 { return x * y }),
		exact("fma(x, y, x)", func(x, y float64) float64 { return math.FMA(x, y, x) }),
		exact("fma(x, y, -(x * y))", func(x, y float64) float64 { return math.FMA(x, y, -float64(x*y)) }),
		exact("(float)x", func(x, _ float64) float64 { return float64(float32(x)) }),
		exact("x < y ? 1 : x == y ? 2 : 3", func(x, y float64) float64 {
			return map[[2]bool]float64{{true}: 1, {false, true}: 2, {}: 3}[[2]bool{x < y, x == y}]
		}),
		exact("convert_int_sat(x)", func(x, _ float64) float64 {
			if math.IsNaN(x) {
				return 0
			}
			return float64(int64(max(math.MinInt32, min(x, math.MaxInt32))))
		}),
	})
}

func TestNextAfter(t *testing.T) {
	var probes []probe
	for _, s := range []scalar{f16, f32, f64} {
		probes = append(probes, probe{
			name:   s.name,
			code:   fmt.Sprintf("%s y = nextafter(%s, %s); result = isnan(y) ? 0 : %s;", s.name, s.load("a"), s.load("b"), s.store("y")),
			inputs: inputs(100, s, s),
			check: equals(func(in [3]uint64) uint64 {
				switch x, y := s.decode(in[0]), s.decode(in[1]); {
				case math.IsNaN(x) || math.IsNaN(y):
					return 0
				case x == y:
					return in[1]
				case x == 0:
					return s.encode(math.Copysign(s.decode(1), y))
				case (x < y) == (x > 0):
					return in[0] + 1
				}
				return in[0] - 1
			}),
		})
	}
	runProbes(t, *model, "-cl-denorms-are-zero", probes)
}
