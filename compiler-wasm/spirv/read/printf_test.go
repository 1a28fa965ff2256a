package read_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/abi"
	compiler "clhost/compiler-wasm"
	"clhost/test/kerneltest"
)

var native = kerneltest.Native(func(request *abi.Request) *abi.Reply { return compiler.Compile(request, nil) })

func TestPrintfDropsWholeRecordsWhenFull(t *testing.T) {
	const items, recordSize, bufferSize = 1 << 15, 8 + 8 + 16*8, 4 << 20
	p := kerneltest.Open(t, native, "cfl").Build(`kernel void k(global int *failures) {
		if (printf("%v16ld\n", (long16)7) < 0) atomic_inc(failures); }`, "")
	failures := []int32{0}
	printed := p.Run("k", kerneltest.Items(items), failures)
	const fit = (bufferSize - 4) / recordSize
	require.EqualValues(t, items-fit, failures[0])
	require.True(t, printed == strings.Repeat(strings.Repeat("7,", 15)+"7\n", fit), "%d lines", strings.Count(printed, "\n"))
}

func TestPrintfFindsStringsChosenAtRunTime(t *testing.T) {
	p := kerneltest.Open(t, native, "cfl").Build(`constant char *constant words[] = {"zero", "one"};
		constant char both[] = "text";
		kernel void k(int i) { printf("%s %s %s %c", words[i], i ? "yes" : "no", both + i, both[i]); }`, "")
	require.Equal(t, "one yes ext e", p.Run("k", kerneltest.Items(1), int32(1)))
}
