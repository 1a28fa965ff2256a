package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/host/sandbox/wasm"
)

const barrierIndex = 4

// sample is a module with the runtime's symbols, and then a function for each body.
func sample(bodies ...[]instruction) *module {
	m := &module{imports: []string{"sched_yield"}}
	m.names = []string{"", "runtime.deferreturn", "runtime.sigpanic", "runtime.newproc", "runtime.gcWriteBarrier2"}
	m.functions = make([]wasm.Function, len(m.names))
	for _, code := range bodies {
		m.names, m.functions = append(m.names, "runtime.f"), append(m.functions, wasm.Function{Code: code})
	}
	return m
}

func TestMissingSymbolsAreErrors(t *testing.T) {
	for i := 1; i < barrierIndex; i++ {
		m := sample()
		name := m.names[i]
		m.names[i] = "runtime.renamed"
		_, err := decodeProgram(m)
		assert.EqualError(t, err, "the module lacks "+name)
	}
}

func TestUnknownShapesAreErrors(t *testing.T) {
	spin := []instruction{opWith(wasm.Loop, wasm.Void), opWith(wasm.Br, 0), op(wasm.End)}
	recur := []instruction{opWith(wasm.Call, barrierIndex+1)}
	for _, code := range [][]instruction{spin, recur} {
		m := sample(code)
		m.names[barrierIndex+1] = "main.f"
		_, err := decodeProgram(m)
		assert.ErrorContains(t, err, "main.f has a shape that this pass does not know")
	}
}

func TestBarrierFlagMustBeCertain(t *testing.T) {
	tests := func(address int64) []instruction {
		return []instruction{opWith(wasm.I64Const, address), op(wasm.I32WrapI64), op(wasm.I64Load32U), op(wasm.I64Eqz)}
	}
	barrier := []instruction{opWith(wasm.Call, barrierIndex)}
	find := func(bodies ...[]instruction) (int64, error) {
		p, err := decodeProgram(sample(bodies...))
		require.NoError(t, err)
		return p.findBarrierFlag()
	}
	flag, err := find(slices.Repeat(tests(16), 9), slices.Concat(tests(16), tests(8), barrier), slices.Concat(tests(8), barrier))
	require.NoError(t, err)
	assert.EqualValues(t, 8, flag, "and not the most tested word")

	_, err = find(slices.Concat(tests(16), tests(8), barrier))
	assert.ErrorContains(t, err, "2 words could be")
	_, err = find(slices.Concat(tests(8), barrier), barrier)
	assert.ErrorContains(t, err, "0 words could be")
}
