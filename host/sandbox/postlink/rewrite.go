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
	// linked holds the functions as the linker wrote them.
	linked []wasm.Function
	graphs []*graph
	// raisers is indexed by the panic that each calls.
	raisers map[int64]int64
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
	recursive := p.findRecursion()
	ticks := m.addTicker(int64(yield))
	barrierFlag, err := p.findBarrierFlag()
	if err != nil {
		return err
	}
	awaits := awaiter{module: m, await: m.addFunction("await", []byte{wasm.I32}, stack.awaitFunction()), wrappers: map[int64]int64{}}

	// What the simplifier can follow is the work of Go's compiler, and only that is pinned.
	pinned, frameBytes := make([]bool, len(p.graphs)), make([]int64, len(p.graphs))
	for i, g := range p.graphs {
		if g != nil && !p.inRuntime(i) {
			frameBytes[i] = g.dropStackCheck()
			pinned[i] = g.canPin() && simplify(g.pin(func(call instruction) instruction { return call }), barrierFlag) != nil
		}
	}
	awaited := func(call instruction) instruction {
		if f := int(call.Arg); call.Op == wasm.Call && (pinned[f] || p.panics(f) || p.isLeaf(f)) {
			return call
		}
		return awaits.wrap(call)
	}
	for i, g := range p.graphs {
		if g == nil {
			continue
		}
		var flag int64
		if !p.inRuntime(i) {
			flag = barrierFlag
		}
		if pinned[i] {
			g = g.pin(awaited)
		}
		if simplified := simplify(g, flag); simplified != nil {
			g = simplified
		}
		if recursive[i] {
			g.nodes[0].code = append(ticks.yielding(), g.nodes[0].code...)
		}
		if recursive[i] || frameBytes[i] > smallFrameBytes {
			g.addStackCheck(stack, frameBytes[i], int64(exit))
		}
		m.functions[i] = structure(g, ticks)
	}
	return nil
}

func decodeProgram(m *module) (*program, error) {
	p := &program{module: m, linked: slices.Clone(m.functions), graphs: make([]*graph, len(m.functions)), raisers: map[int64]int64{}}
	known, err := m.indices("runtime.deferreturn", "runtime.sigpanic", "runtime.newproc")
	if err != nil {
		return nil, err
	}
	deferReturn, nilPanic, goStatement := known[0], known[1], known[2]
	for i := len(m.imports); i < len(p.linked); i++ {
		if !p.inRuntime(i) && calls(p.linked[i].Code, goStatement) || m.names[i] == "runtime.newcoro" {
			return nil, fmt.Errorf("%s starts a goroutine, and the guest must have only one", m.names[i])
		}
		p.graphs[i] = parseFlow(p.linked[i], deferReturn, p.panics)
		if p.graphs[i] != nil {
			p.sharePanics(p.graphs[i], nilPanic)
		}
		if !p.ends(i) {
			return nil, fmt.Errorf("%s has a shape that this pass does not know, so no deadline would stop it", m.names[i])
		}
	}
	return p, nil
}

// assemblyLoops are the runtime's hand-written loops. Each ends with its input, or runs other functions.
var assemblyLoops = []string{"memcmp", "memeqbody", "memchr", "gcWriteBarrier", "wasm_pc_f_loop", "wasm_pc_f_loop_export"}

// ends reports whether a function can be made to yield in each loop and recursion, or needs not.
func (p *program) ends(function int) bool {
	isLoop := func(in instruction) bool { return in.Op == wasm.Loop }
	if g := p.graphs[function]; g != nil {
		return !slices.ContainsFunc(g.nodes, func(n node) bool { return slices.ContainsFunc(n.code, isLoop) })
	}
	code := p.linked[function].Code
	if slices.ContainsFunc(code, isLoop) {
		return slices.Contains(assemblyLoops, p.names[function])
	}
	mayRecur := func(in instruction) bool {
		return in.Op == wasm.CallIndirect || in.Op == wasm.Call && in.Arg >= int64(len(p.imports))
	}
	return p.inRuntime(function) || !slices.ContainsFunc(code, mayRecur)
}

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
	return name == "runtime.sigpanic" || name == "runtime.gopanic" || p.isBoundsPanic(function) || name == "runtime.panicdivide" || name == "runtime.panicshift"
}

func (p *program) isBoundsPanic(function int) bool {
	return strings.HasPrefix(p.names[function], "runtime.goPanic")
}

func (p *program) isLeaf(function int) bool {
	return !slices.ContainsFunc(p.linked[function].Code, isCall)
}

// findBarrierFlag returns the address of runtime.writeBarrier: the one word that is read by every
// function with a write barrier. The collector stops the world (see runtimeSettings), so only the
// runtime ever finds it set.
func (p *program) findBarrierFlag() (int64, error) {
	barrier, err := p.indices("runtime.gcWriteBarrier2")
	if err != nil {
		return 0, err
	}
	var common []int64
	first := true
	for _, f := range p.linked {
		if !calls(f.Code, barrier[0]) {
			continue
		}
		loaded := loadedWords(f.Code)
		if first {
			common, first = slices.Clone(loaded), false
		}
		common = slices.DeleteFunc(common, func(address int64) bool { return !slices.Contains(loaded, address) })
	}
	if len(common) != 1 {
		return 0, fmt.Errorf("%d words could be the write barrier's flag", len(common))
	}
	return common[0], nil
}

// loadedWords returns the addresses of the global words that code reads.
func loadedWords(code []instruction) (addresses []int64) {
	for i, in := range code {
		if !startsWith(code[i:], wasm.I64Const, wasm.I32WrapI64, wasm.I64Load32U) {
			continue
		}
		if address := in.Arg + code[i+2].Arg; !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
