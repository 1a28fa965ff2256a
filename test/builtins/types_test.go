package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/x448/float16"
)

// scalar is an OpenCL C type. A value of any type travels as the low bits of a uint64.
type scalar struct {
	name   string
	bits   int
	signed bool
	// precision is zero for an integer. The smallest normal is 2^minExponent.
	precision, minExponent int
}

var (
	f16 = scalar{"half", 16, true, 11, -14}
	f32 = scalar{"float", 32, true, 24, -126}
	f64 = scalar{"double", 64, true, 53, -1022}

	i32, u32 = scalar{name: "int", bits: 32, signed: true}, scalar{name: "uint", bits: 32}
	i64, u64 = scalar{name: "long", bits: 64, signed: true}, scalar{name: "ulong", bits: 64}
	integers = []scalar{
		{name: "char", bits: 8, signed: true}, {name: "uchar", bits: 8},
		{name: "short", bits: 16, signed: true}, {name: "ushort", bits: 16},
		i32, u32, i64, u64,
	}
)

func (s scalar) carrier() string {
	return map[int]string{8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}[s.bits]
}

// load returns the OpenCL C for the value whose bits are in a ulong, and store the reverse.
func (s scalar) load(bits string) string {
	return fmt.Sprintf("as_%s((%s)%s)", s.name, s.carrier(), bits)
}

func (s scalar) store(value string) string {
	return fmt.Sprintf("as_%s((%s)(%s))", s.carrier(), s.name, value)
}

func (s scalar) mask() uint64 { return math.MaxUint64 >> (64 - s.bits) }

func (s scalar) integer(bits uint64) *big.Int {
	if s.signed {
		return big.NewInt(int64(bits<<(64-s.bits)) >> (64 - s.bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (s scalar) wrap(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(s.mask())).Uint64()
}

func (s scalar) saturate(n *big.Int) uint64 {
	least, most := uint64(0), s.mask()
	if s.signed {
		least, most = most/2+1, most/2
	}
	switch {
	case n.Cmp(s.integer(least)) < 0:
		return least
	case n.Cmp(s.integer(most)) > 0:
		return most
	}
	return s.wrap(n)
}

// decode returns the value of any type, rounded if it is a large integer.
func (s scalar) decode(bits uint64) float64 {
	switch s {
	case f16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case f32:
		return float64(math.Float32frombits(uint32(bits)))
	case f64:
		return math.Float64frombits(bits)
	}
	x, _ := s.integer(bits).Float64()
	return x
}

// encode returns a value of a float type near x.
func (s scalar) encode(x float64) uint64 {
	switch s {
	case f16:
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case f32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (s scalar) smallestNormal() float64 { return math.Ldexp(1, s.minExponent) }
func (s scalar) largest() float64        { return s.decode(s.encode(math.Inf(1)) - 1) }

// ulpExponent returns the exponent of the last place of a value below 2^exponent.
func (s scalar) ulpExponent(exponent int) int { return max(exponent, s.minExponent+1) - s.precision }

// edges returns the values at which functions tend to go wrong.
func (s scalar) edges() []uint64 {
	if s.precision == 0 {
		return []uint64{0, 1, 2, 3, s.mask() / 2, s.mask()/2 + 1, s.mask()/2 + 2, s.mask() - 1, s.mask(), 1 << (s.bits / 2), 1<<(s.bits/2) - 1}
	}
	list := []uint64{s.encode(math.NaN())}
	for _, x := range []float64{0, s.decode(1), s.smallestNormal() - s.decode(1), s.smallestNormal(), 0.5, 1, 1.5, 2, 3, math.Ldexp(1, s.precision), s.largest(), math.Inf(1)} {
		list = append(list, s.encode(x), s.encode(-x))
	}
	return list
}

// pick draws a value, with an eye to long runs of equal bits and to the ranges where methods change.
func (s scalar) pick(r *rand.Rand) uint64 {
	kind := r.IntN(8)
	switch {
	case kind == 0:
		return r.Uint64() & s.mask()
	case kind == 1:
		top, bottom := r.IntN(s.bits), r.IntN(s.bits)
		return (1<<top - 1<<bottom + r.Uint64N(3) - 1) & s.mask()
	case s.precision == 0:
		return uint64(int64(r.Uint64())>>(63-r.IntN(s.bits))) & s.mask()
	}
	u := r.Float64()
	x := [...]float64{
		2: 2 * u,
		3: math.Exp2(16*u - 8),
		4: math.Exp2(130*u - 60),
		5: 1 + math.Ldexp(u-0.5, -r.IntN(s.precision)),
		6: math.Floor(math.Exp2(40*u)) * math.Pi / 2,
		7: u * 0.75 * float64(s.precision-s.minExponent),
	}[kind]
	return s.encode(x * float64(1-2*r.IntN(2)))
}

// inputs returns every pair of edges of the first two types, then so many random draws.
func inputs(draws int, types ...scalar) [][3]uint64 {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() (in [3]uint64) {
		for i, s := range types {
			in[i] = s.pick(r)
		}
		return in
	}
	seconds := []uint64{0}
	if len(types) > 1 {
		seconds = types[1].edges()
	}
	var list [][3]uint64
	for _, a := range types[0].edges() {
		for _, b := range seconds {
			list = append(list, [3]uint64{a, b, draw()[2]})
		}
	}
	for range draws * *effort {
		list = append(list, draw())
	}
	return list
}
