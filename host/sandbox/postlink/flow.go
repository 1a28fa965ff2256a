package main

import (
	"slices"

	"clhost/host/sandbox/wasm"
)

// Go compiles a function to a row of basic blocks behind one br_table on its
// parameter, the program counter. A jump sets that parameter and goes back to
// the table. So does a goroutine that resumes after a call:
//
//	block (unwind)  loop (jump)  block block block
//	local.get pc  br_table  end  BLOCK0  end  BLOCK1  end  BLOCK2
//	end (jump)  unreachable  end (unwind)  i32.const 1
//
// This file recovers the flow graph from that shape.

// Locals and globals with a fixed meaning in Go's code.
const (
	pcLocal  = 0
	spLocal  = 1
	spGlobal = 0
)

// Opcodes that stand for branches while a function is a graph. WebAssembly leaves them unused.
const (
	// jump goes to the node numbered Arg.
	jump wasm.Op = 0xf0 + iota
	// jumpIf does so if the operand is not zero.
	jumpIf
	// unwindIf returns to the scheduler if the operand is not zero.
	unwindIf
	// raise calls the raiser numbered Arg, and unwinds.
	raise
)

type instruction = wasm.Instruction

func op(o wasm.Op) instruction                { return instruction{Op: o} }
func opWith(o wasm.Op, arg int64) instruction { return instruction{Op: o, Arg: arg} }

// startsWith reports whether code begins with the given opcodes.
func startsWith(code []instruction, ops ...wasm.Op) bool {
	return len(code) >= len(ops) && slices.EqualFunc(code[:len(ops)], ops, func(in instruction, o wasm.Op) bool { return in.Op == o })
}

// node is a basic block. Its code ends in a jump, a return, a raise or a trap.
type node struct {
	code []instruction
	// resumes marks a node at which a goroutine can come back into the function.
	resumes bool
	// recovers marks the one at which it does so after a recovered panic.
	recovers bool
}

// graph is a function's control flow. Node 0 is its entry.
type graph struct {
	locals []byte
	nodes  []node
	// nodeAt maps a program counter to its node.
	nodeAt []int64
	// prologue runs before any node, and sets spLocal.
	prologue []instruction
	// reach gives, for each local that is a base, how many bytes from there the function accesses.
	reach map[int64]int64
	// fixedBases are those that never change.
	fixedBases []int64
}

// lastPC returns the highest program counter of a node.
func (g *graph) lastPC(n int) int64 {
	next, _ := slices.BinarySearch(g.nodeAt, int64(n+1))
	return int64(next - 1)
}

func (g *graph) newLocal(kind byte) int64 {
	g.locals = append(g.locals, kind)
	return int64(len(g.locals)) // after the one parameter
}

func (g *graph) addNode(n node) int64 {
	g.nodes = append(g.nodes, n)
	return int64(len(g.nodes) - 1)
}

func (g *graph) successors(n int) []int {
	var targets []int
	for _, in := range g.nodes[n].code {
		if in.Op == jump || in.Op == jumpIf {
			targets = append(targets, int(in.Arg))
		}
	}
	return targets
}

// parseFlow returns nil for a function of another shape: assembly without calls or labels.
func parseFlow(f wasm.Function, deferReturn int64, panics func(function int) bool) *graph {
	if !startsWith(f.Code, wasm.GlobalGet, wasm.LocalSet, wasm.Block) && !startsWith(f.Code, wasm.GlobalGet, wasm.LocalSet, wasm.Loop) {
		return nil
	}
	code := f.Code[2:]
	opened := slices.IndexFunc(code, func(in instruction) bool { return in.Op != wasm.Block && in.Op != wasm.Loop })
	if !startsWith(code[opened:], wasm.LocalGet, wasm.BrTable, wasm.End) {
		return nil
	}
	g := &graph{locals: f.Locals, nodeAt: code[opened+1].Depths, prologue: f.Code[:2:2]}
	g.nodes = make([]node, slices.Max(g.nodeAt)+1)
	hasLoop := slices.ContainsFunc(code[:opened], func(in instruction) bool { return in.Op == wasm.Loop })
	scratch := g.newLocal(wasm.I32)

	code = code[opened+3:]
	for n := range g.nodes {
		var out []instruction
		blocksAround := int64(len(g.nodes) - 1 - n)
		depth := int64(0)
		for ; len(code) > 0 && (code[0].Op != wasm.End || depth > 0); code = code[1:] {
			switch in := code[0]; {
			case in.Op.Opens():
				depth++
				out = append(out, in)
			case in.Op == wasm.End && startsWith(out[max(len(out)-2, 0):], wasm.If, jump):
				depth--
				out = append(out[:len(out)-2], opWith(jumpIf, out[len(out)-1].Arg))
			case in.Op == wasm.End:
				depth--
				out = append(out, in)
			case in.Op == wasm.Br && hasLoop && in.Arg == depth+blocksAround:
				pc := out[len(out)-2].Arg // i32.const pc, local.set
				out = append(out[:len(out)-2], opWith(jump, g.nodeAt[pc]))
			case in.Op == wasm.BrIf && in.Arg >= depth:
				out = append(out, op(unwindIf))
			case in.Op >= wasm.LocalGet && in.Op <= wasm.LocalTee && in.Arg == pcLocal:
				out = append(out, opWith(in.Op, scratch)) // indirect calls borrow the parameter
			case in.Op != wasm.Nop:
				out = append(out, in)
			}
		}
		if endsInCall(out) && out[len(out)-4].Op == wasm.Call && panics(int(out[len(out)-4].Arg)) {
			out = append(out, op(wasm.Unreachable)) // Go lets it fall into whatever follows
		}
		if n+1 < len(g.nodes) {
			code = code[1:]
			// A call that may switch goroutines ends its block, but for reloading the stack pointer.
			g.nodes[n+1].resumes = endsInCall(out)
			out = append(out, opWith(jump, int64(n+1)))
		} else {
			out = append(out, op(wasm.Unreachable))
		}
		g.nodes[n].code = withoutDeadTail(out)
		g.nodes[n].recovers = calls(out, deferReturn)
		g.nodes[n].resumes = g.nodes[n].resumes && g.nodes[n].code[0].Op != wasm.Unreachable || g.nodes[n].recovers
	}
	g.nodes[0].resumes = true
	return g
}

func endsInCall(code []instruction) bool {
	return len(code) > 0 && code[len(code)-1].Op == unwindIf
}

// withoutDeadTail drops what follows the first unconditional transfer of control.
func withoutDeadTail(code []instruction) []instruction {
	depth := 0
	for i, in := range code {
		switch {
		case in.Op.Opens():
			depth++
		case in.Op == wasm.End:
			depth--
		case depth == 0 && (in.Op == jump || in.Op == wasm.Return || in.Op == wasm.Unreachable):
			return code[:i+1]
		}
	}
	return code
}
