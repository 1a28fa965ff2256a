package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clhost/host/sandbox/wasm"
)

// program is the module's code while it is rewritten. Slices are indexed by function.
type program struct {
	*module
	functions []wasm.Function
	graphs    []*graph
}

func (m *module) rewriteFunctions(image *snapshot) error {
	p, err := decodeProgram(m)
	if err != nil {
		return err
	}
	stack, err := findMainStack(image)
	if err != nil {
		return err
	}
	yield, exit := slices.Index(m.imports, "sched_yield"), slices.Index(m.imports, "proc_exit")
	if yield < 0 || exit < 0 {
		return errors.New("the module must import sched_yield and proc_exit")
	}
	m.globals = append(m.globals, global{wasm.I32, ticksPerYield})
	ticks := ticker{counter: int64(len(m.globals) - 1), yield: int64(yield)}
	recursive, barrierFlag := p.findRecursion(), p.findBarrierFlag()
	await := m.addFunction("await", stack.awaitFunction())

	// What the simplifier can follow is the work of Go's compiler, and only that is pinned.
	pinned, frameBytes := make([]bool, len(p.graphs)), make([]int64, len(p.graphs))
	for i, g := range p.graphs {
		if g != nil && !p.inRuntime(i) {
			frameBytes[i] = g.dropStackCheck()
			pinned[i] = g.canPin() && simplify(g.pin(func(int64) bool { return true }), true, barrierFlag) != nil
		}
	}
	unwinds := func(f int64) bool { return !pinned[f] && !p.panics(int(f)) && !p.isLeaf(int(f)) }
	for i, g := range p.graphs {
		if g == nil {
			continue
		}
		var flag int64
		if !p.inRuntime(i) {
			flag = barrierFlag
		}
		if pinned[i] {
			g = g.pin(unwinds)
		}
		simplified := simplify(g, pinned[i], flag)
		if simplified != nil {
			g = simplified
		}
		if recursive[i] {
			g.nodes[0].code = append(ticks.code(false), g.nodes[0].code...)
		}
		if recursive[i] || frameBytes[i] > smallFrameBytes {
			g.addStackCheck(stack, frameBytes[i], int64(exit))
		}
		f := structure(g, ticks, await, simplified == nil)
		m.bodies[i] = f.Encode()
	}
	return nil
}

func decodeProgram(m *module) (*program, error) {
	p := &program{module: m, functions: make([]wasm.Function, len(m.bodies)), graphs: make([]*graph, len(m.bodies))}
	deferReturn, nilPanic, goStatement := p.index("runtime.deferreturn"), p.index("runtime.sigpanic"), p.index("runtime.newproc")
	for i := len(m.imports); i < len(m.bodies); i++ {
		var err error
		if p.functions[i], err = wasm.DecodeFunction(m.bodies[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", m.names[i], err)
		}
		if !p.inRuntime(i) && calls(p.functions[i].Code, goStatement) || m.names[i] == "runtime.newcoro" {
			return nil, fmt.Errorf("%s starts a goroutine, and the guest must have only one", m.names[i])
		}
		if p.graphs[i] = parseFlow(p.functions[i], deferReturn, p.panics); p.graphs[i] != nil {
			p.graphs[i].shareNilPanics(nilPanic)
		}
	}
	return p, nil
}

func (p *program) index(name string) int64 { return int64(slices.Index(p.names, name)) }

func calls(code []instruction, function int64) bool {
	return slices.ContainsFunc(code, func(in instruction) bool { return in.Op == wasm.Call && in.Arg == function })
}

// inRuntime reports whether a function may run on the stack of one of the runtime's own goroutines.
func (p *program) inRuntime(function int) bool {
	name := p.names[function]
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if slices.ContainsFunc([]string{"internal_runtime_maps.", "internal_strconv."}, hasPrefix) {
		return false
	}
	return slices.ContainsFunc([]string{"runtime", "internal_", "sync"}, hasPrefix) || !strings.Contains(name, ".")
}

// panics reports whether a function never returns. The frames that its unwinding drops are dead anyway.
func (p *program) panics(function int) bool {
	name := p.names[function]
	return name == "runtime.sigpanic" || name == "runtime.gopanic" || strings.HasPrefix(name, "runtime.goPanic") || name == "runtime.panicdivide" || name == "runtime.panicshift"
}

func (p *program) isLeaf(function int) bool {
	return !slices.ContainsFunc(p.functions[function].Code, isCall)
}

// findBarrierFlag returns the address of runtime.writeBarrier: by far the most tested word. The
// collector stops the world (see runtimeSettings), so only the runtime ever finds it set.
func (p *program) findBarrierFlag() int64 {
	votes := map[int64]int{}
	var best int64
	for _, f := range p.functions {
		for i, in := range f.Code {
			if startsWith(f.Code[i:], wasm.I64Const, wasm.I32WrapI64, wasm.I64Load32U, wasm.I64Eqz) {
				if votes[in.Arg]++; votes[in.Arg] > votes[best] {
					best = in.Arg
				}
			}
		}
	}
	return best
}
