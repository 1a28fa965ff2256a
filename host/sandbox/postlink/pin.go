package main

import (
	"encoding/binary"
	"errors"
	"slices"

	"clhost/host/sandbox/wasi"
	"clhost/host/sandbox/wasm"
)

// To switch goroutines, as its collector does, Go unwinds WebAssembly's stack
// and later resumes each function where it stood. Being ready for that slows
// every call and loop. But the compiler is one goroutine, whose stack the guest
// makes large at the start, so its functions can be pinned: they stay on
// WebAssembly's stack, and where a call into the runtime unwinds, they run the
// scheduler themselves until it comes back to them. Only the runtime, and
// functions that may recover from a panic, remain resumable.

const (
	goroutineGlobal = 2
	minStackBytes   = 4 << 20
	// stackReserve is for the frames that do not check: the runtime's, and small ones outside recursion.
	stackReserve    = 1 << 20
	smallFrameBytes = 2 << 10
)

// mainStack is the extent of the main goroutine's stack.
type mainStack struct{ low, high int64 }

func findMainStack(image *snapshot) (mainStack, error) {
	g := image.memory[image.globals[goroutineGlobal]:]
	stack := mainStack{int64(binary.LittleEndian.Uint64(g)), int64(binary.LittleEndian.Uint64(g[8:]))}
	if stack.high-stack.low < minStackBytes {
		return stack, errors.New("the guest's initialisation must grow its stack to 4 MiB")
	}
	return stack, nil
}

// awaitFunction is the scheduler's loop, as in Go's wasm_pc_f_loop. It starts
// with the stack pointer of its caller as the parameter, and returns 0 when the
// goroutine is back there, or 1 if a recovered panic has taken it further out.
func (stack mainStack) awaitFunction() wasm.Function {
	const ownSP = 0
	sp := opWith(wasm.GlobalGet, spGlobal)
	returnAddress := []instruction{sp, opWith(wasm.I32Const, 8), op(wasm.I32Sub)}
	return wasm.Function{Code: slices.Concat(
		[]instruction{
			opWith(wasm.Loop, wasm.Void),
			opWith(wasm.LocalGet, ownSP), sp, op(wasm.I32LeU), sp, opWith(wasm.I32Const, stack.high), op(wasm.I32LeU), op(wasm.I32And),
			opWith(wasm.If, wasm.Void), sp, opWith(wasm.LocalGet, ownSP), op(wasm.I32Ne), op(wasm.Return), op(wasm.End),
		},
		returnAddress, []instruction{op(wasm.I32Load16U)}, // the block
		returnAddress, []instruction{opWith(wasm.I32Load, 2)}, // the function
		[]instruction{op(wasm.CallIndirect), op(wasm.Drop), opWith(wasm.Br, 0), op(wasm.End), op(wasm.Unreachable)},
	)}
}

// canPin reports whether nothing ever needs to resume the function, and it does not pass on another's unwinding.
func (g *graph) canPin() bool {
	for _, n := range g.nodes {
		for i, in := range n.code {
			if n.recovers || isCall(in) && startsWith(n.code[i+1:], wasm.GlobalGet, wasm.LocalSet, wasm.Return) {
				return false
			}
		}
	}
	return true
}

func isCall(in instruction) bool { return in.Op == wasm.Call || in.Op == wasm.CallIndirect }

// pin returns the function without its resume points. It passes each call through replace.
func (g *graph) pin(replace func(call instruction) instruction) *graph {
	pinned := &graph{locals: g.locals, nodeAt: g.nodeAt}
	for _, n := range g.nodes {
		n.resumes, n.code = false, slices.Clone(n.code)
		for i, in := range n.code {
			if isCall(in) && startsWith(n.code[i+1:], wasm.GlobalGet, wasm.LocalSet, unwindIf) {
				n.code[i] = replace(in)
			}
		}
		pinned.nodes = append(pinned.nodes, n)
	}
	return pinned
}

// awaiter makes the functions through which a pinned one calls those that can unwind and yet come back.
type awaiter struct {
	*module
	await int64
	// wrappers has the function for each callee, and that for indirect calls under -1.
	wrappers map[int64]int64
}

func (a *awaiter) wrap(call instruction) instruction {
	callee, parameters := call.Arg, []byte{wasm.I32}
	if call.Op == wasm.CallIndirect {
		callee, parameters = -1, []byte{wasm.I32, wasm.I32}
	}
	if a.wrappers[callee] == 0 {
		sp := int64(len(parameters))
		code := []instruction{opWith(wasm.GlobalGet, spGlobal), opWith(wasm.LocalSet, sp)}
		for i := range sp {
			code = append(code, opWith(wasm.LocalGet, i))
		}
		code = append(code, call, opWith(wasm.If, wasm.Void),
			opWith(wasm.LocalGet, sp), opWith(wasm.I32Const, 8), op(wasm.I32Add), opWith(wasm.Call, a.await), op(wasm.Return),
			op(wasm.End), opWith(wasm.I32Const, 0))
		a.wrappers[callee] = a.addFunction("awaiting", parameters, wasm.Function{Locals: []byte{wasm.I32}, Code: code})
	}
	return opWith(wasm.Call, a.wrappers[callee])
}

// dropStackCheck removes Go's call of morestack, and returns the size of the frame that it was for.
func (g *graph) dropStackCheck() (frameBytes int64) {
	code := g.nodes[0].code
	if !startsWith(code, wasm.LocalGet, wasm.GlobalGet, wasm.I32WrapI64, wasm.I32Load) || code[0].Arg != spLocal || code[1].Arg != goroutineGlobal {
		return 0
	}
	code = code[1+slices.IndexFunc(code, func(in instruction) bool { return in.Op == wasm.End }):]
	g.nodes[0].code = code
	return code[1].Arg // local.get sp, i32.const size, i32.sub
}

// addStackCheck makes the function end the guest rather than reach into the stack's reserve.
func (g *graph) addStackCheck(stack mainStack, frameBytes, procExit int64) {
	overflow := g.addNode(node{code: []instruction{opWith(wasm.I32Const, wasi.StackOverflowStatus), opWith(wasm.Call, procExit), op(wasm.Unreachable)}})
	g.nodes[0].code = append([]instruction{
		opWith(wasm.GlobalGet, spGlobal), opWith(wasm.I32Const, stack.low), op(wasm.I32Sub),
		opWith(wasm.I32Const, stackReserve+frameBytes), op(wasm.I32LeU), opWith(jumpIf, overflow),
	}, g.nodes[0].code...)
}
