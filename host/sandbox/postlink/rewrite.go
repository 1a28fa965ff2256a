package main

import (
	"errors"
	"fmt"
	"slices"

	"clhost/host/sandbox/wasm"
)

// program is the module's code while it is rewritten. Slices are indexed by function.
type program struct {
	*module
	functions []wasm.Function
	graphs    []*graph
}

func (m *module) rewriteFunctions(_ *snapshot) error {
	p := &program{module: m, functions: make([]wasm.Function, len(m.bodies)), graphs: make([]*graph, len(m.bodies))}
	deferReturn := int64(slices.Index(m.names, "runtime.deferreturn"))
	for i := len(m.imports); i < len(m.bodies); i++ {
		var err error
		if p.functions[i], err = wasm.DecodeFunction(m.bodies[i]); err != nil {
			return fmt.Errorf("%s: %w", m.names[i], err)
		}
		p.graphs[i] = parseFlow(p.functions[i], deferReturn)
	}
	yield := slices.Index(m.imports, "sched_yield")
	if yield < 0 {
		return errors.New("the module does not import sched_yield")
	}
	m.globals = append(m.globals, global{wasm.I32, ticksPerYield})
	ticks := ticker{counter: int64(len(m.globals) - 1), yield: int64(yield)}
	recursive := p.findRecursion()
	for i, g := range p.graphs {
		if g == nil {
			continue
		}
		if recursive[i] {
			g.nodes[0].code = append(ticks.code(false), g.nodes[0].code...)
		}
		f := structure(g, ticks.code)
		m.bodies[i] = f.Encode()
	}
	return nil
}
