package main

import (
	"slices"

	"clhost/host/sandbox/wasm"
)

// A guest under wazero cannot be interrupted, and while it runs the host's
// collector waits. So every round of a loop and every recursive call counts
// down, and at zero the guest calls the host, which may stop it.

const (
	ticksPerYield = 1 << 16
	// maxTicksInLeafLoop is more rounds than the guest has bytes of memory.
	maxTicksInLeafLoop = 1<<31 - 1
)

type ticker struct{ counter, yield int64 }

// code returns one tick. A call would cost an innermost loop that has none its
// registers, so such a loop only counts, and traps if it is evidently endless.
func (t ticker) code(innermostLeaf bool) []instruction {
	code := []instruction{
		opWith(wasm.GlobalGet, t.counter), opWith(wasm.I32Const, 1), op(wasm.I32Sub), opWith(wasm.GlobalSet, t.counter),
		opWith(wasm.GlobalGet, t.counter),
	}
	if innermostLeaf {
		return append(code, opWith(wasm.I32Const, -maxTicksInLeafLoop), op(wasm.I32LtS), opWith(wasm.If, wasm.Void), op(wasm.Unreachable), op(wasm.End))
	}
	return append(code, opWith(wasm.I32Const, 0), op(wasm.I32LtS), opWith(wasm.If, wasm.Void),
		opWith(wasm.I32Const, ticksPerYield), opWith(wasm.GlobalSet, t.counter), opWith(wasm.Call, t.yield), op(wasm.Drop), op(wasm.End))
}

// findRecursion marks at least one function on each cycle of calls outside the runtime.
func (p *program) findRecursion() []bool {
	marked, visited, active := make([]bool, len(p.names)), make([]bool, len(p.names)), make([]bool, len(p.names))
	var visit func(f int)
	visit = func(f int) {
		marked[f] = marked[f] || active[f]
		if visited[f] || p.inRuntime(f) {
			return
		}
		visited[f], active[f] = true, true
		code := p.functions[f].Code
		marked[f] = slices.ContainsFunc(code, func(in instruction) bool { return in.Op == wasm.CallIndirect })
		for _, in := range code {
			if in.Op == wasm.Call {
				visit(int(in.Arg))
			}
		}
		active[f] = false
	}
	for f := range p.names {
		visit(f)
	}
	return marked
}
