package main

import (
	"slices"

	"clhost/host/sandbox/wasm"
)

// Go's code computes each address anew, and wazero then checks each. So the simplifier bases the
// whole frame on one local and all globals on another, and reuses narrowed pointers; see checks.go.
// On the way it tidies conditions and drops unused write barriers.

// More opcodes that only live while a function is rewritten.
const (
	// frameAddress pushes the stack address Arg; as an i64 if Align is set.
	frameAddress wasm.Op = raise + 1 + iota
	// narrow is i32.wrap_i64, which keeps the value numbered Arg if it is reused.
	narrow
	// narrowBase is narrow for a load or a store.
	narrowBase
	// getBase is local.get for a load or a store.
	getBase
)

// operand is an entry of WebAssembly's stack.
type operand struct {
	*value
	// start is where its code begins, if that code can be dropped; otherwise -1.
	start int
	// end is the instruction that pushes it, if its value is known.
	end int
}

func unknownOperand() operand { return operand{&value{}, -1, -1} }

// frame is what a first pass learns about a function's use of the stack.
type frame struct {
	// bottom is the lowest stack address.
	bottom int64
	// A pointer to the local variables, or to the arguments, lets other code change them.
	localsEscape, argumentsEscape bool
}

type simplifier struct {
	*graph
	// barrierFlag, if not zero, is the address of a word that is zero whenever this function runs.
	barrierFlag  int64
	known, found frame

	frameBase, zero *value
	numbered        []*value
	arriving        []*facts
	// closed marks the nodes that were translated on the strength of the ways known to lead there.
	closed []bool
	// resumedSPs holds the stack pointer of each resume point. Go's compiler has only one.
	resumedSPs map[int64]bool
	*facts
	// branches holds the facts at each open if.
	branches []*facts
	stack    []operand
	out      []instruction
	// irregular is set by code that moves the stack pointer in a way of its own.
	irregular bool
}

// simplify returns nil for hand-written assembly that it cannot follow.
func simplify(g *graph, barrierFlag int64) *graph {
	order := findLoops(g)
	s := simplifier{found: frame{localsEscape: true, argumentsEscape: true}}
	for range 2 {
		result := &graph{locals: slices.Clone(g.locals), nodes: slices.Clone(g.nodes), nodeAt: g.nodeAt}
		s = simplifier{graph: result, barrierFlag: barrierFlag, known: s.found, arriving: make([]*facts, len(g.nodes))}
		s.frameBase, s.zero = &value{local: spLocal}, &value{local: s.newLocal(wasm.I32)}
		s.numbered = []*value{s.frameBase, s.zero}
		s.closed, s.resumedSPs = make([]bool, len(g.nodes)), map[int64]bool{}
		s.arriving[0] = newFacts(0)
		s.region(order)
		if s.irregular {
			return nil
		}
	}
	for n := range s.nodes {
		s.nodes[n].code = s.expand(s.nodes[n].code)
	}
	s.reach = map[int64]int64{}
	for _, v := range s.numbered {
		s.reach[v.local] = v.reach
	}
	s.prologue = s.findFrame()
	for _, v := range []*value{s.frameBase, s.zero} {
		if v.reach > 0 {
			s.fixedBases = append(s.fixedBases, v.local)
		}
	}
	return s.graph
}

// findFrame sets the frame's base for the whole run of the function, since a stack moves only while it is unwound.
func (s *simplifier) findFrame() []instruction {
	code := []instruction{opWith(wasm.GlobalGet, spGlobal), opWith(wasm.I32Const, s.known.bottom)}
	for sp := range s.resumedSPs {
		isStart := []instruction{opWith(wasm.LocalGet, pcLocal), opWith(wasm.I32Const, s.lastPC(0)), op(wasm.I32LeU)}
		code = slices.Concat(code, []instruction{opWith(wasm.I32Const, s.known.bottom-sp)}, isStart, []instruction{op(wasm.Select)})
	}
	return append(code, op(wasm.I32Add), opWith(wasm.LocalSet, spLocal))
}

func (s *simplifier) region(r *region) {
	// Only a recovered panic leads to a node that the entry does not reach; it comes last.
	body := r.body
	if r.parent == nil {
		entry := slices.IndexFunc(body, func(inner *region) bool { return inner.node == 0 })
		body = slices.Concat(body[entry:], body[:entry])
	}
	for _, inner := range body {
		if inner.isLoop() {
			s.region(inner)
		} else {
			s.node(inner)
		}
	}
}

func (s *simplifier) node(r *region) {
	n := &s.nodes[r.node]
	s.facts, s.stack, s.out = s.arriving[r.node], nil, nil
	heads := r.parent.node == r.node
	s.closed[r.node] = s.facts == nil || !heads && !n.resumes
	switch {
	case s.facts == nil && n.recovers:
		s.facts = newFacts(s.found.bottom + 8) // the frame, less a return address
	case s.facts == nil:
		*n = node{code: []instruction{op(wasm.Unreachable)}}
		return
	case heads || n.resumes:
		s.facts = newFacts(s.sp)
	}
	if r.node != 0 && n.resumes {
		s.resumedSPs[s.sp] = true
	}
	s.irregular = s.irregular || heads && r.node == 0 || len(s.resumedSPs) > 1
	for code := n.code; len(code) > 0 && s.facts != nil; {
		code = code[s.step(code):]
	}
	n.code = s.out
}

func (s *simplifier) emit(code ...instruction) { s.out = append(s.out, code...) }

func (s *simplifier) push(v *value, start int, in instruction) {
	s.stack = append(s.stack, operand{v, start, len(s.out)})
	s.emit(in)
}

// pushLeaf pushes a value that one instruction makes.
func (s *simplifier) pushLeaf(v *value, in instruction) { s.push(v, len(s.out), in) }

func (s *simplifier) pop() operand {
	if len(s.stack) == 0 {
		return unknownOperand() // a call's result
	}
	top := s.stack[len(s.stack)-1]
	s.stack = s.stack[:len(s.stack)-1]
	return top
}

// use pops an operand for an operation that the simplifier does not follow.
func (s *simplifier) use() operand {
	top := s.pop()
	if top.kind == stackAddress {
		s.found.localsEscape = s.found.localsEscape || top.number <= 0
		s.found.argumentsEscape = s.found.argumentsEscape || top.number >= 0
	}
	return top
}

// discard removes the code of the operand that was just popped, or drops its result.
func (s *simplifier) discard(o operand) {
	if o.start >= 0 {
		s.out = s.out[:o.start]
	} else {
		s.emit(op(wasm.Drop))
	}
}

// fence keeps the operands on the stack from being discarded along with an effect that follows them.
func (s *simplifier) fence() {
	for i := range s.stack {
		if s.stack[i].kind != stackAddress && s.stack[i].kind != constant {
			s.stack[i].start = -1
		}
	}
}

func (s *simplifier) pushStackAddress(number int64, wide bool) {
	in := opWith(frameAddress, number)
	if wide {
		in.Align = 1
	}
	s.pushLeaf(&value{kind: stackAddress, number: number}, in)
}

func (s *simplifier) pushConstant(o wasm.Op, number int64) {
	s.pushLeaf(&value{kind: constant, number: number}, opWith(o, number))
}

// step translates the first few instructions of code and says how many.
func (s *simplifier) step(code []instruction) int {
	switch in := code[0]; {
	case startsWith(code, wasm.LocalTee, wasm.GlobalSet) && in.Arg == spLocal:
		// The global is written only where another function can see it.
		top := s.pop()
		s.discard(top)
		s.sp, s.found.bottom = top.number, min(s.found.bottom, top.number)
		s.irregular = s.irregular || top.kind != stackAddress
		return 2
	case in.Op == wasm.Call || in.Op == wasm.CallIndirect:
		return s.call(code)
	case in.Op >= wasm.LocalGet && in.Op <= wasm.LocalTee:
		s.local(in)
	case in.Op == wasm.I32Const || in.Op == wasm.I64Const:
		s.pushConstant(in.Op, in.Arg)
	case in.Op.AccessesMemory():
		s.access(in)
	case in.Op >= jump && in.Op != wasm.Prefixed || in.Op <= wasm.Return:
		s.control(in)
	default:
		s.operation(in)
	}
	return 1
}

func (s *simplifier) local(in instruction) {
	switch {
	case in.Arg == spLocal:
		s.pushStackAddress(s.sp, false)
		s.irregular = s.irregular || in.Op != wasm.LocalGet
	case in.Op == wasm.LocalGet:
		if s.held[in.Arg] == nil {
			s.held[in.Arg] = &value{}
		}
		if v := s.held[in.Arg]; v.kind == constant && s.locals[in.Arg-1] == wasm.I64 {
			s.pushConstant(wasm.I64Const, v.number)
		} else if v.kind == constant {
			s.pushConstant(wasm.I32Const, v.number)
		} else {
			s.pushLeaf(v, in)
		}
	default:
		v := s.use().value
		if v.kind == stackAddress || v.kind == narrowed {
			v = &value{}
		}
		s.held[in.Arg] = v
		s.fence()
		s.emit(in)
		if in.Op == wasm.LocalTee {
			s.stack = append(s.stack, operand{v, -1, -1})
		}
	}
}

func (s *simplifier) publishStackPointer() {
	s.emit(opWith(frameAddress, s.sp), opWith(wasm.GlobalSet, spGlobal))
}

func (s *simplifier) call(code []instruction) int {
	for len(s.stack) > 0 {
		s.use()
	}
	s.publishStackPointer()
	s.emit(code[0])
	s.clobber(true)
	clear(s.held)
	if !startsWith(code[1:], wasm.GlobalGet, wasm.LocalSet) {
		s.irregular = true
		return 1
	}
	switch rest := code[3:]; {
	case startsWith(rest, wasm.Return): // a tail call, whose stack pointer stands
		s.emit(rest[0])
		s.leave()
		return 4
	case startsWith(rest, unwindIf), startsWith(rest, wasm.If, wasm.Unreachable):
		s.sp += 8 // the callee pops the return address
	}
	return 3
}

// leave notes that control does not get past this point.
func (s *simplifier) leave() {
	if len(s.branches) == 0 {
		s.facts = nil
	} else {
		s.facts = s.branches[len(s.branches)-1].clone() // meeting that changes nothing
	}
}

func (s *simplifier) arrive(target int64) {
	s.irregular = s.irregular || s.closed[target]
	if before := s.arriving[target]; before == nil {
		s.arriving[target] = s.clone()
	} else {
		before.meet(s.facts)
		s.irregular = s.irregular || before.sp != s.sp
	}
}

func (s *simplifier) control(in instruction) {
	switch in.Op {
	case jumpIf:
		if condition := s.use(); condition.kind == constant {
			s.discard(condition)
			if condition.number != 0 {
				s.control(opWith(jump, in.Arg))
			}
			return
		}
		s.arrive(in.Arg)
	case jump:
		s.arrive(in.Arg)
		s.leave()
	case wasm.Return, raise:
		s.publishStackPointer()
		s.leave()
	case wasm.Unreachable:
		s.leave()
	case wasm.If:
		s.use()
		s.branches = append(s.branches, s.clone())
	case wasm.End:
		before := s.branches[len(s.branches)-1]
		s.branches = s.branches[:len(s.branches)-1]
		s.irregular = s.irregular || before.sp != s.sp
		s.meet(before)
	case unwindIf:
	default:
		s.irregular, s.facts = true, nil
	}
	s.stack = nil
	s.emit(in)
}

// expand replaces the simplifier's own opcodes, now that it knows what is reused.
func (s *simplifier) expand(code []instruction) []instruction {
	var out []instruction
	for _, in := range code {
		switch in.Op {
		case frameAddress:
			out = append(out, opWith(wasm.LocalGet, spLocal))
			if offset := in.Arg - s.known.bottom; offset != 0 {
				out = append(out, opWith(wasm.I32Const, offset), op(wasm.I32Add))
			}
			if in.Align != 0 {
				out = append(out, op(wasm.I64ExtendI32U))
			}
		case narrow, narrowBase:
			out = append(out, op(wasm.I32WrapI64))
			if local := s.numbered[in.Arg].local; local != 0 && in.Op == narrow {
				out = append(out, opWith(wasm.LocalTee, local))
			} else if local != 0 {
				out = append(out, opWith(wasm.LocalSet, local), opWith(getBase, local))
			}
		case wasm.Nop:
		default:
			out = append(out, in)
		}
	}
	return out
}
