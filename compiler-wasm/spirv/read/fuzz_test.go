package read_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/compiler-wasm/frontend"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/library"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/spirv"
	"clhost/compiler-wasm/spirv/read"
	"clhost/gpu/device"
)

func everything(t testing.TB) []uint32 {
	text, err := os.ReadFile("testdata/everything.cl")
	require.NoError(t, err)
	var log source.Log
	words := frontend.Compile(&frontend.Job{
		Source: abi.File{Name: "everything.cl", Data: text}, Options: &abi.Options{Standard: 300}, Device: device.MustLookup("cfl"),
	}, &log)
	require.NotNil(t, words, log.String())
	_, err = read.Module(words, library.Builtin(), &read.Options{})
	require.NoError(t, err)
	return words
}

// checkPromise reads any words. The reader may refuse them, but what it gives is sound, dominance aside.
func checkPromise(t *testing.T, words []uint32) {
	m, err := read.Module(words, library.Builtin(), &read.Options{})
	if err != nil {
		return
	}
	for _, f := range m.Funcs {
		if err := ir.Verify(f); err != nil {
			require.ErrorContains(t, err, "does not dominate")
		}
	}
}

func FuzzModule(f *testing.F) {
	f.Add(spirv.Bytes(everything(f)))
	f.Add(spirv.Bytes(program{body: `OpStore %out %1i`}.assemble(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		words, _ := spirv.Words(data)
		checkPromise(t, words)
	})
}

// TestDamagedModules changes opcodes and operands to plausible others, which a byte-wise fuzzer seldom does.
func TestDamagedModules(t *testing.T) {
	original, random := everything(t), rand.New(rand.NewPCG(1, 2))
	var starts []int
	for at := spirv.HeaderWords; at < len(original); at += int(original[at] >> 16) {
		starts = append(starts, at)
	}
	for range 3000 {
		words := slices.Clone(original)
		at := starts[random.IntN(len(starts))]
		switch i := at + random.IntN(int(words[at]>>16)); {
		case i == at:
			words[at] = spirv.Head(spirv.Op(random.IntN(int(spirv.OpPtrDiff))), int(words[at]>>16))
		case random.IntN(2) == 0:
			words[i] += random.Uint32N(9) - 4
		default:
			words[i] = random.Uint32N(words[spirv.BoundWord])
		}
		checkPromise(t, words)
	}
}

func BenchmarkModule(b *testing.B) {
	words := everything(b)
	b.SetBytes(int64(4 * len(words)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := read.Module(words, library.Builtin(), &read.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
