package opt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/ir/irtext"
	"clhost/compiler-wasm/opt"
)

func TestSoftenDoubles(t *testing.T) {
	m, err := irtext.Parse(`func f(f64 f32 i64) f64
b0:
  v1 = fconv f64 param1
  v2 = bitcast f64 param2
  v3 = fma f64 param0 v1 v2
  v4 = flt bool v3 param0
  v5 = select f64 v4 v3 param0
  return v5
`)
	require.NoError(t, err)
	var loaded []string
	require.NoError(t, opt.SoftenDoubles(m, func(_ *ir.Module, name string) (int, bool) {
		loaded = append(loaded, name)
		return len(loaded), true
	}))
	assert.Equal(t, []string{"soft_widen", "soft_fma", "soft_flt"}, loaded)
	assert.NoError(t, ir.Verify(m.Funcs[0]))
	assert.NotContains(t, m.Funcs[0].String(), "f64")
}
