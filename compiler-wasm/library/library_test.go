package library

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"clhost/abi/bytestream"
	"clhost/builtins"
	"clhost/compiler-wasm/ir"
)

func build(text string) (Archive, error) {
	return Build(fstest.MapFS{
		"a.cl":     {Data: []byte(text)},
		"b.cl":     {Data: []byte(`#include "sub/t.h"` + "\nint second(int i) { return table[i]; } int third(int i) { return -table[i]; }")},
		"sub/t.h":  {Data: []byte("static constant int table[] = {7, 9};")},
		"other.go": {Data: []byte("not OpenCL C")},
	})
}

func TestLoadsOnDemandAndOnce(t *testing.T) {
	a, err := build(`int second(int); float __gen_rsqrt(float); float first(int i) { return __gen_rsqrt(second(i)); }`)
	require.NoError(t, err)
	m := &ir.Module{Funcs: []*ir.Func{ir.NewFunc("first", nil, nil)}}
	for _, want := range []struct {
		name  string
		index int
	}{{"first", 1}, {"third", 2}, {"first", 1}} {
		index, ok := a.Load(m, want.name)
		require.True(t, ok)
		require.Equal(t, want.index, index)
	}
	require.Contains(t, m.Funcs[1].String(), "rsqrt f32")
	require.Len(t, m.Variables, 1)
	require.Equal(t, []byte{7, 0, 0, 0, 9, 0, 0, 0}, m.Variables[0].Data)
	for _, name := range []string{"", "table", "fourth", "zzz"} {
		_, ok := a.Load(m, name)
		require.False(t, ok, name)
	}
}

func TestFaultsInTheLibraryAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`int f(int x) { return y; }`:                                  "a.cl:1:23",
		`int g(int); int f(int x) { return g(x); }`:                   "undefined function 'g'",
		`float f(float x) { return tan(x); }`:                         "no function 'tan_f32'",
		`float tan_f32(float x) { return tan(x); }`:                   "'tan_f32' is recursive",
		`int second(int i) { return i; }`:                             "'second' is defined in both",
		`int __gen_clz(long); int f(long x) { return __gen_clz(x); }`: "wrong types",
	} {
		_, err := build(text)
		require.ErrorContains(t, err, want)
	}
}

func TestEveryBuiltinDecodesToWhatWasEncoded(t *testing.T) {
	a, m := Builtin(), new(ir.Module)
	for i := range a.word(0) {
		r := bytestream.Reader{Rest: a[a.word(1+i):]}
		if name := r.Text(); !strings.HasPrefix(name, tableMark) {
			index, ok := a.Load(m, name)
			require.True(t, ok, name)
			require.NoError(t, ir.Verify(m.Funcs[index]))
		}
	}
	again, err := encode(m, m.Funcs)
	require.NoError(t, err)
	for _, f := range m.Funcs {
		other := &ir.Module{Variables: m.Variables}
		if index, _ := again.Load(other, f.Name); len(other.Variables) == len(m.Variables) {
			other.Funcs[index].Name = f.Name
			require.Equal(t, f.String(), other.Funcs[index].String())
		}
	}
}

func TestBuildIsReproducible(t *testing.T) {
	again, err := Build(builtins.Sources)
	require.NoError(t, err)
	require.Equal(t, Builtin(), again)
}
