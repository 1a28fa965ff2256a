package builtins_test

import (
	"fmt"
	"math/big"
	"math/bits"
	"testing"
)

func sum(a, b *big.Int) *big.Int        { return new(big.Int).Add(a, b) }
func difference(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) }
func product(a, b *big.Int) *big.Int    { return new(big.Int).Mul(a, b) }
func shifted(a *big.Int, n int) *big.Int {
	return new(big.Int).Rsh(a, uint(n))
}

func nonzero(n *big.Int) *big.Int {
	if n.Sign() == 0 {
		return big.NewInt(1)
	}
	return n
}

var integerFunctions = []struct {
	call string
	want func(s scalar, x, y, z *big.Int) uint64
}{
	{"abs_diff(x, y)", func(s scalar, x, y, _ *big.Int) uint64 { return new(big.Int).Abs(difference(x, y)).Uint64() }},
	{"add_sat(x, y)", func(s scalar, x, y, _ *big.Int) uint64 { return s.saturate(sum(x, y)) }},
	{"sub_sat(x, y)", func(s scalar, x, y, _ *big.Int) uint64 { return s.saturate(difference(x, y)) }},
	{"mad_sat(x, y, z)", func(s scalar, x, y, z *big.Int) uint64 { return s.saturate(sum(product(x, y), z)) }},
	{"mad_hi(x, y, z)", func(s scalar, x, y, z *big.Int) uint64 { return s.wrap(sum(shifted(product(x, y), s.bits), z)) }},
	{"hadd(x, y)", func(s scalar, x, y, _ *big.Int) uint64 { return s.wrap(shifted(sum(x, y), 1)) }},
	{"rhadd(x, y)", func(s scalar, x, y, _ *big.Int) uint64 { return s.wrap(shifted(sum(sum(x, y), big.NewInt(1)), 1)) }},
	{"clz(x)", func(s scalar, x, _, _ *big.Int) uint64 { return uint64(s.bits - bits.Len64(s.wrap(x))) }},
	{"ctz(x)", func(s scalar, x, _, _ *big.Int) uint64 { return uint64(min(s.bits, bits.TrailingZeros64(s.wrap(x)))) }},
	{"popcount(x)", func(s scalar, x, _, _ *big.Int) uint64 { return uint64(bits.OnesCount64(s.wrap(x))) }},
	{"x / (y ? y : 1)", func(s scalar, x, y, _ *big.Int) uint64 { return s.wrap(new(big.Int).Quo(x, nonzero(y))) }},
	{"x % (y ? y : 1)", func(s scalar, x, y, _ *big.Int) uint64 { return s.wrap(new(big.Int).Rem(x, nonzero(y))) }},
}

func TestIntegerFunctions(t *testing.T) {
	var probes []probe
	for _, s := range integers {
		for _, f := range integerFunctions {
			probes = append(probes, probe{
				name:   s.name + " " + f.call,
				code:   fmt.Sprintf("%s x = a, y = b, z = c; result = %s;", s.name, s.store(f.call)),
				inputs: inputs(200, s, s, s),
				check: equals(func(in [3]uint64) uint64 {
					return f.want(s, s.integer(in[0]), s.integer(in[1]), s.integer(in[2]))
				}),
			})
		}
	}
	runProbes(t, *model, "-cl-std=CL3.0", probes)
}
