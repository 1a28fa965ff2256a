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

// addTicker gives the module a counter, and a function that winds it up and calls schedYield.
func (m *module) addTicker(schedYield int64) ticker {
	m.globals = append(m.globals, global{wasm.I32, ticksPerYield})
	counter := int64(len(m.globals) - 1)
	code := []instruction{opWith(wasm.I32Const, ticksPerYield), opWith(wasm.GlobalSet, counter), opWith(wasm.Call, schedYield)}
	return ticker{counter, m.addFunction("yield", nil, wasm.Function{Code: code})}
}

// below counts one tick, and gives whether that leaves the counter below limit.
func (t ticker) below(limit int64) []instruction {
	return []instruction{
		opWith(wasm.GlobalGet, t.counter), opWith(wasm.I32Const, 1), op(wasm.I32Sub), opWith(wasm.GlobalSet, t.counter),
		opWith(wasm.GlobalGet, t.counter), opWith(wasm.I32Const, limit), op(wasm.I32LtS),
	}
}

// yielding is the usual tick.
func (t ticker) yielding() []instruction {
	return append(t.below(0), opWith(wasm.If, wasm.Void), opWith(wasm.Call, t.yield), op(wasm.Drop), op(wasm.End))
}

// endless is the tick of an innermost loop without calls, to which one would cost
// its registers. It only counts, and gives whether the loop is evidently endless.
func (t ticker) endless() []instruction { return t.below(-maxTicksInLeafLoop) }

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
		code := p.linked[f].Code
		marked[f] = slices.ContainsFunc(code, func(in instruction) bool { return in.Op == wasm.CallIndirect })
		for _, in := range code {
			if in.Op == wasm.Call {
				visit(int(in.Arg))
			}
		}
		active[f] = false
	}
	for f := range p.linked {
		visit(f)
	}
	return marked
}
