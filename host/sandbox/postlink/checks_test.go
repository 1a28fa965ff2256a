package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"clhost/host/sandbox/wasm"
)

func TestABaseIsProbedWhereWazeroWouldCheckIt(t *testing.T) {
	const base, condition, reach = 2, 3, 64
	type code = []instruction
	access := func(get wasm.Op) code { return code{opWith(get, base), op(wasm.I32Load), op(wasm.Drop)} }
	use, used := access(getBase), access(wasm.LocalGet)
	probed := slices.Concat(code{opWith(wasm.LocalGet, base), opWith(wasm.LocalTee, base), opWith(wasm.I32Load8U, reach-1), op(wasm.Drop)}, used)
	keep := code{opWith(wasm.LocalGet, base), opWith(wasm.LocalSet, base)}
	change := code{opWith(wasm.LocalGet, condition), opWith(wasm.LocalSet, base)}
	begin := code{opWith(wasm.LocalGet, condition), opWith(wasm.If, wasm.Void)}
	loop, otherwise, end, leave := code{opWith(wasm.Loop, wasm.Void)}, code{op(wasm.Else)}, code{op(wasm.End)}, code{op(wasm.Return)}

	for name, test := range map[string]struct{ in, want []code }{
		"once":            {[]code{use, use, use}, []code{probed, used, used}},
		"not at last":     {[]code{use}, []code{used}},
		"after a change":  {[]code{use, change, use, use}, []code{probed, change, probed, used}},
		"in a loop":       {[]code{use, loop, use, end, use, use}, []code{probed, loop, probed, end, used, used}},
		"across a join":   {[]code{use, begin, end, use, use}, []code{probed, begin, otherwise, end, keep, used, used}},
		"on one way only": {[]code{begin, use, end, use, use}, []code{begin, probed, otherwise, end, probed, used}},
		"past an exit":    {[]code{use, begin, change, leave, end, use, use}, []code{probed, begin, change, leave, otherwise, end, used, used}},
	} {
		assert.Equal(t, slices.Concat(test.want...), placeProbes(slices.Concat(test.in...), map[int64]int64{base: reach}), name)
	}
}
