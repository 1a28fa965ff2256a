package main

import (
	"slices"

	"clhost/host/sandbox/wasm"
)

// Go gives each nil check and bounds check its own call of the runtime, which takes wazero over
// 100 bytes. Here a function has one for each kind of failure, and a raiser sets up its arguments.
// A trace then shows the line of the function's first such check, whichever failed.

// goCall is how Go calls a function: it pushes the return address, and afterwards sees whether to unwind.
var goCall = []wasm.Op{
	wasm.LocalGet, wasm.I32Const, wasm.I32Sub, wasm.LocalTee, wasm.GlobalSet, wasm.LocalGet, wasm.I64Const, wasm.I64Store,
	wasm.I32Const, wasm.Call, wasm.GlobalGet, wasm.LocalSet, unwindIf,
}

// boundsOperands counts the arguments of a failed bounds check: the index and the limit.
const boundsOperands = 2

// raiser returns a function that calls one of the runtime's panics. It takes the operands and the return address.
func (p *program) raiser(callee, operands int64) int64 {
	if p.raisers[callee] != 0 {
		return p.raisers[callee]
	}
	sp := opWith(wasm.GlobalGet, spGlobal)
	code := []instruction{sp, opWith(wasm.I32Const, 8), op(wasm.I32Sub), opWith(wasm.GlobalSet, spGlobal)}
	code = append(code, sp, opWith(wasm.LocalGet, operands), op(wasm.I64Store))
	for i := range operands {
		code = append(code, sp, opWith(wasm.LocalGet, i), opWith(wasm.I64Store, 8+8*i))
	}
	code = append(code, opWith(wasm.I32Const, 0), opWith(wasm.Call, callee))
	parameters := slices.Repeat([]byte{wasm.I64}, int(operands+1))
	p.raisers[callee] = p.addFunction("raiser", parameters, wasm.Function{Code: code})
	return p.raisers[callee]
}

// panicSharer rewrites one function.
type panicSharer struct {
	*program
	*graph
	// shared holds the node that calls each of the runtime's functions.
	shared map[int64]int64
	// operands are the locals that take a bounds check's operands there.
	operands []int64
}

func (p *program) sharePanics(g *graph, nilPanic int64) {
	s := panicSharer{program: p, graph: g, shared: map[int64]int64{}}
	for n := range len(g.nodes) {
		code := s.shareBoundsPanic(s.shareNilPanics(g.nodes[n].code, nilPanic))
		g.nodes[n].code = code
	}
}

// nodeFor returns the node that stands for a call in the shape of goCall.
func (s *panicSharer) nodeFor(call []instruction, operands []int64) int64 {
	callee := call[slices.Index(goCall, wasm.Call)].Arg
	if s.shared[callee] == 0 {
		var code []instruction
		for _, local := range operands {
			code = append(code, opWith(wasm.LocalGet, local))
		}
		returnAddress := call[slices.Index(goCall, wasm.I64Const)]
		code = append(code, returnAddress, opWith(raise, s.raiser(callee, int64(len(operands)))))
		s.shared[callee] = s.addNode(node{code: code})
	}
	return s.shared[callee]
}

func (s *panicSharer) shareNilPanics(code []instruction, nilPanic int64) (out []instruction) {
	check := slices.Concat([]wasm.Op{wasm.If}, goCall, []wasm.Op{wasm.End})
	for len(code) > 0 {
		if startsWith(code, check...) && calls(code[:len(check)], nilPanic) {
			out, code = append(out, opWith(jumpIf, s.nodeFor(code[1:], nil))), code[len(check):]
		} else {
			out, code = append(out, code[0]), code[1:]
		}
	}
	return out
}

func (s *panicSharer) shareBoundsPanic(code []instruction) []instruction {
	start := len(code) - len(goCall) - 1
	if start < 0 || code[len(code)-1].Op != wasm.Unreachable || !startsWith(code[start:], goCall...) {
		return code
	}
	code, call := slices.Clone(code[:start]), code[start:]
	if !s.isBoundsPanic(int(call[slices.Index(goCall, wasm.Call)].Arg)) {
		return append(code, call...)
	}
	for len(s.operands) < boundsOperands {
		s.operands = append(s.operands, s.newLocal(wasm.I64))
	}
	for i, local := range slices.Backward(s.operands) {
		code = storeToLocal(code, 8*int64(i), local)
	}
	return append(code, opWith(jump, s.nodeFor(call, s.operands)))
}

// storeToLocal leaves in a local what straight code has stored at an offset from the stack pointer.
func storeToLocal(code []instruction, offset, local int64) []instruction {
	sp := opWith(wasm.LocalGet, spLocal)
	for i := len(code) - 3; i >= 0 && code[i+2].Op < jump && code[i+2].Op != wasm.End; i-- {
		isStore := startsWith(code[i:], wasm.LocalGet, wasm.LocalGet, wasm.I64Store) || startsWith(code[i:], wasm.LocalGet, wasm.I64Const, wasm.I64Store)
		if isStore && code[i].Arg == spLocal && code[i+2].Arg == offset {
			return slices.Replace(code, i, i+3, code[i+1], opWith(wasm.LocalSet, local))
		}
	}
	return append(code, sp, opWith(wasm.I64Load, offset), opWith(wasm.LocalSet, local))
}
