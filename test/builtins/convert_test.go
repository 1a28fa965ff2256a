package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"
)

var roundings = []struct {
	suffix string
	round  func(float64) float64
}{{"rte", math.RoundToEven}, {"rtz", math.Trunc}, {"rtp", math.Ceil}, {"rtn", math.Floor}}

// roundTo rounds x to a multiple of 2^exponent.
func roundTo(x *big.Float, exponent int, round func(float64) float64) *big.Float {
	scaled := new(big.Float).SetMantExp(x, -exponent)
	whole, _ := scaled.Int(nil)
	// The last bit of the whole part and the class of the fraction decide, and they fit a float64.
	base := new(big.Float).SetInt(whole.Sub(whole, new(big.Int).Rem(whole, big.NewInt(2))))
	rest, _ := new(big.Float).SetPrec(128).Sub(scaled, base).Rat(nil)
	quarters := new(big.Int).Quo(new(big.Int).Lsh(rest.Num(), 1), rest.Denom()).Int64() * 2
	if big.NewRat(quarters, 4).Cmp(rest) != 0 {
		quarters += int64(rest.Sign())
	}
	result := new(big.Float).SetPrec(128).Add(base, big.NewFloat(round(float64(quarters)/4)))
	return result.SetMantExp(result, exponent)
}

func converted(to, from scalar, bits uint64, round func(float64) float64) uint64 {
	x := from.decode(bits)
	switch {
	case to.precision > 0 && !ordinary(x):
		return to.encode(x)
	case to.precision == 0:
		whole, _ := big.NewFloat(round(max(-0x1p65, min(x, 0x1p65)))).Int(nil)
		return to.saturate(whole)
	}
	value := big.NewFloat(x)
	if from.precision == 0 {
		value = new(big.Float).SetInt(from.integer(bits))
	}
	y, _ := roundTo(value, to.ulpExponent(value.MantExp(nil)), round).Float64()
	if towardZero := round(math.Copysign(0.75, x)) == 0; towardZero {
		y = min(math.Abs(y), to.largest())
	}
	return to.encode(math.Copysign(y, x))
}

func TestConversions(t *testing.T) {
	var probes []probe
	for _, pair := range [][2]scalar{
		{f16, f32}, {f16, f64}, {f16, i32}, {f16, u64}, {f32, f64}, {f32, i32}, {f32, u32}, {f32, i64}, {f32, u64},
		{f64, i64}, {f64, u64}, {i64, f32}, {u64, f32}, {i64, f64}, {u64, f64}, {i32, f64},
	} {
		to, from := pair[0], pair[1]
		for _, mode := range roundings {
			call := "convert_" + to.name + "_" + mode.suffix
			result := "y != y ? 0 : " + to.store("y")
			if to.precision == 0 {
				call = "convert_" + to.name + "_sat_" + mode.suffix
			}
			probes = append(probes, probe{
				name:   call + " of " + from.name,
				code:   fmt.Sprintf("%s y = %s(%s); result = %s;", to.name, call, from.load("a"), result),
				inputs: inputs(300, from),
				check: equals(func(in [3]uint64) uint64 {
					if math.IsNaN(from.decode(in[0])) {
						return 0
					}
					return converted(to, from, in[0], mode.round)
				}),
			})
		}
	}
	runProbes(t, *model, "", probes)
}
