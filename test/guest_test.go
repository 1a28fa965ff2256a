package test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/abi/zebin"
	compiler "clhost/compiler-wasm"
	"clhost/host/sandbox"
)

// The post-link pass rewrites nearly every function of the guest, and must change no answer.
func TestGuestAgreesWithNativeCompiler(t *testing.T) {
	zebin.CompilerID = sandbox.CompilerID()
	guest := sandbox.New(sandbox.UserConfig())
	sources, _ := filepath.Glob("kernels/*.cl")
	require.NotEmpty(t, sources)
	for i, path := range append(sources, witnessSources...) {
		source := []byte(read(t, path))
		for _, input := range [][]byte{source, source[:len(source)*2/3], []byte("\x03\x02\x23\x07\x00\x00\x01\x00" + string(source[:40]))} {
			request := &abi.Request{
				Device: []string{"cfl", "ivb", "icllp", "bdw"}[i%4], Options: "-cl-std=CL3.0", Want: abi.WantAssembly,
				Inputs: []abi.File{{Name: path, Data: input}},
			}
			got, err := guest.Compile(t.Context(), request, nil)
			require.NoError(t, err, path)
			want := compiler.Compile(request, func(string) ([]byte, bool) { return nil, false })
			assert.Equal(t, want.Log, got.Log, path)
			assert.True(t, string(want.Encode()) == string(got.Encode()), path)
		}
	}
}
