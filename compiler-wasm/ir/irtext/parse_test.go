package irtext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/compiler-wasm/ir"
)

const sample = `func sum(i64 i32) f32
  slot 16 4
b0:
  store.volatile.private.4 alloca0 arg1+8:i32 #4
  jump b1
b1: unroll -1
  v1 = phi i32 b0 -1:i32 b1 v3
  v2 = load.global.4 f32 param0 #8
  v3 = add.nsw i32 v1 system3:i32
  v4 = lts bool v3 param1
  branch v4 b1 b2
b2:
  v5 = fma f32 v2 1.5:f32 0x7fc00000:f32
  return v5
`

func TestRoundTrip(t *testing.T) {
	f, err := ParseFunc(sample)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(f))
	require.Equal(t, sample, Canonical(f.Clone()))
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"b0 -1:i32", "b0 v3", "does not dominate its edge"},
		{"add.nsw i32 v1", "add.nsw i32 v3", "does not dominate its use"},
		{"1.5:f32", "1.5:f64", "wrong types"},
		{"  return v5\n", "", "terminator"},
		{"b1 b2", "b1 b1", "exactly once"},
		{"alloca0", "alloca1", "no such slot"},
		{"return v5", "return v9", "v9 is not defined"},
		{"lts", "less", "line 10: unknown word less"},
	} {
		f, err := ParseFunc(strings.Replace(sample, c.old, c.new, 1))
		if err == nil {
			err = ir.Verify(f)
		}
		require.ErrorContains(t, err, c.want)
	}
}
