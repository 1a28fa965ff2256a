package main

import (
	"slices"

	"clhost/host/sandbox/wasm"
)

// structurer writes a graph as nested blocks and loops, so that a jump is one branch.
//
// WebAssembly cannot branch into a loop, as a resuming goroutine or a goto may
// need to. Such a jump leaves its target in the pc parameter and enters at the
// head, which sends it on. At all other times the parameter is zero.
type structurer struct {
	*graph
	leaf []*region
	// sideEntry marks the nodes that are entered from outside a loop that they do not head.
	sideEntry []bool
	// carriesValues is set if a jump, which unlike a resumption has live locals, enters a loop from the side.
	carriesValues bool
	// ways counts the jumps to each node, and its being resumed.
	ways []int
	// targeted marks the regions that are reached other than by falling into them.
	targeted map[*region]bool
	// open lists the enclosing constructs, outermost first.
	open  []label
	out   []instruction
	ticks ticker
}

// label is the start of a region or, with again set, a loop's next round. Other constructs have the zero label.
type label struct {
	region *region
	again  bool
}

var unwindLabel, trapLabel = label{region: &region{}}, label{region: &region{}}

func structure(g *graph, ticks ticker) wasm.Function {
	s := structurer{graph: g, leaf: make([]*region, len(g.nodes)), sideEntry: make([]bool, len(g.nodes)), targeted: map[*region]bool{}, ticks: ticks}
	s.ways = make([]int, len(g.nodes))
	top := findLoops(g)
	s.noteLeaves(top)
	for n, leaf := range s.leaf {
		if leaf == nil {
			continue
		}
		if g.nodes[n].resumes {
			s.ways[n]++
			s.sideEntry[n] = s.sideEntry[n] || entered(top, leaf).node != n
		}
		for _, target := range g.successors(n) {
			s.ways[target]++
			if entered(leaf, s.leaf[target]).node != target {
				s.sideEntry[target], s.carriesValues = true, true
			}
		}
	}
	// The first round finds which regions need a block to branch to.
	for range 2 {
		s.out = slices.Clone(g.prologue)
		s.begin(wasm.Block, unwindLabel)
		s.begin(wasm.Block, trapLabel)
		s.sequence(top)
		s.end()
		s.emit(op(wasm.Unreachable))
		s.end()
		s.emit(opWith(wasm.I32Const, 1))
	}
	return wasm.Function{Locals: g.locals, Code: placeProbes(s.out, g.reach)}
}

func (s *structurer) noteLeaves(r *region) {
	for _, inner := range r.body {
		s.noteLeaves(inner)
	}
	if !r.isLoop() {
		s.leaf[r.node] = r
	}
}

func (r *region) contains(inner *region) bool {
	for inner != nil && inner != r {
		inner = inner.parent
	}
	return inner == r
}

// entered returns the outermost region that a jump enters.
func entered(from, to *region) *region {
	for !to.parent.contains(from) {
		to = to.parent
	}
	return to
}

func (s *structurer) emit(code ...instruction) { s.out = append(s.out, code...) }

func (s *structurer) begin(o wasm.Op, l label) {
	s.emit(opWith(o, wasm.Void))
	s.open = append(s.open, l)
}

func (s *structurer) end() {
	s.emit(op(wasm.End))
	s.open = s.open[:len(s.open)-1]
}

func (s *structurer) depth(l label) int64 {
	s.targeted[l.region] = s.targeted[l.region] || !l.again
	return int64(len(s.open) - 1 - slices.Index(s.open, l))
}

func (s *structurer) sequence(r *region) {
	hasBlock := make([]bool, len(r.body))
	for i, inner := range slices.Backward(r.body) {
		hasBlock[i] = s.targeted[inner]
		if hasBlock[i] {
			s.begin(wasm.Block, label{region: inner})
		}
	}
	s.dispatch(r)
	for i, inner := range r.body {
		if hasBlock[i] {
			s.end()
		}
		if inner.isLoop() {
			s.loop(inner)
		} else if i+1 < len(r.body) {
			s.node(inner, r.body[i+1])
		} else {
			s.node(inner, nil)
		}
	}
}

func (s *structurer) loop(r *region) {
	s.begin(wasm.Loop, label{region: r, again: true})
	s.sequence(r)
	s.end()
	s.emit(op(wasm.Unreachable))
}

// dispatch sends a nonzero pc on, to the part of r that holds its node.
func (s *structurer) dispatch(r *region) {
	isTop := r.parent == nil
	reaches := func(n int) bool {
		return s.leaf[n] != nil && r.contains(s.leaf[n]) && (s.sideEntry[n] || isTop && s.nodes[n].resumes)
	}
	// Without other resume points, a function is only ever entered at its start.
	if !r.any(func(n int) bool { return reaches(n) && (!isTop || n != 0 && s.nodes[n].resumes) }) {
		return
	}
	// Checked here, they stay so at every resume point.
	for _, local := range s.fixedBases {
		s.emit(opWith(getBase, local), op(wasm.Drop))
	}
	s.emit(opWith(wasm.LocalGet, pcLocal))
	s.begin(wasm.If, label{})
	if !isTop && !s.carriesValues && slices.ContainsFunc(r.body, func(inner *region) bool { return inner.isLoop() && inner.any(reaches) }) {
		s.clearLocals()
	}
	// The comparisons take a copy, so that the parameter is a constant zero on the way to a node.
	pc := s.dispatchLocal()
	s.emit(opWith(wasm.LocalGet, pcLocal), opWith(wasm.LocalSet, pc), opWith(wasm.I32Const, 0), opWith(wasm.LocalSet, pcLocal))
	for n := range s.nodes {
		if !reaches(n) {
			continue
		}
		inner := entered(r, s.leaf[n])
		s.emit(opWith(wasm.LocalGet, pc), opWith(wasm.I32Const, s.lastPC(n)), op(wasm.I32LeU))
		s.begin(wasm.If, label{})
		if inner.node != n {
			s.emit(opWith(wasm.LocalGet, pc), opWith(wasm.LocalSet, pcLocal))
		}
		s.emit(opWith(wasm.Br, s.depth(label{region: inner})))
		s.end()
	}
	s.emit(opWith(wasm.Br, s.depth(trapLabel)))
	s.end()
	s.emit(opWith(wasm.I32Const, 0), opWith(wasm.LocalSet, pcLocal))
	if isTop && r.body[0].node != 0 {
		s.emit(opWith(wasm.Br, s.depth(label{region: entered(r, s.leaf[0])})))
	}
}

func (s *structurer) dispatchLocal() int64 {
	return int64(slices.Index(s.locals[spLocal:], wasm.I32) + spLocal + 1) // parseFlow's scratch
}

// clearLocals keeps an inner loop's values from seeming live all around the outer one.
func (s *structurer) clearLocals() {
	for i, kind := range s.locals {
		if kind == wasm.I64 {
			s.emit(opWith(wasm.I64Const, 0), opWith(wasm.LocalSet, int64(i+1)))
		}
	}
}

func (s *structurer) node(r, following *region) {
	if loop := r.parent; loop.node == r.node {
		makesCalls := loop.any(func(n int) bool { return slices.ContainsFunc(s.nodes[n].code, isCall) })
		if makesCalls || slices.ContainsFunc(loop.body, (*region).isLoop) {
			s.emit(s.ticks.yielding()...)
			if makesCalls && s.reach[spLocal] > 0 { // one check then serves all the loop's branches
				s.emit(opWith(getBase, spLocal), op(wasm.Drop))
			}
		} else {
			s.emit(s.ticks.endless()...)
			s.branchIf(trapLabel)
		}
	}
	code := s.nodes[r.node].code
	for i, in := range code {
		switch {
		case in.Op == unwindIf:
			s.emit(opWith(wasm.BrIf, s.depth(unwindLabel)))
		case in.Op == raise:
			s.emit(opWith(wasm.Call, in.Arg), op(wasm.Drop), opWith(wasm.Br, s.depth(unwindLabel)))
		case in.Op == wasm.Unreachable: // a trap takes wazero 40 bytes, so a function has one
			s.emit(opWith(wasm.Br, s.depth(trapLabel)))
		case in.Op == jump || in.Op == jumpIf:
			fallsThrough := i == len(code)-1 && following != nil && following.node == int(in.Arg)
			if !fallsThrough {
				s.branch(r, in)
			}
		case in.Op.Opens():
			s.emit(in)
			s.open = append(s.open, label{})
		case in.Op == wasm.End:
			s.end()
		default:
			s.emit(in)
		}
	}
}

func (s *structurer) branch(from *region, in instruction) {
	to := s.leaf[in.Arg]
	target := label{region: entered(from, to)}
	if loop := to.parent; loop.node == to.node && loop.contains(from) {
		target = label{region: loop, again: true}
	}
	switch {
	case target.region.node == to.node && in.Op == jumpIf && s.ways[to.node] == 1:
		s.emit(opWith(wasm.BrIf, s.depth(target)))
	case target.region.node == to.node && in.Op == jumpIf:
		s.branchIf(target)
	case target.region.node == to.node:
		s.emit(opWith(wasm.Br, s.depth(target)))
	case in.Op == jumpIf:
		s.begin(wasm.If, label{})
		s.branch(from, opWith(jump, in.Arg))
		s.end()
	default:
		pc := int64(slices.Index(s.nodeAt, in.Arg))
		s.emit(opWith(wasm.I32Const, pc), opWith(wasm.LocalSet, pcLocal), opWith(wasm.Br, s.depth(target)))
	}
}

// branchIf is br_if for a label that other ways lead to as well. There wazero would
// put the result of a comparison in a register and test that.
func (s *structurer) branchIf(target label) {
	last := &s.out[len(s.out)-1]
	switch {
	case last.Op.Negated() != 0:
		last.Op = last.Op.Negated()
	case last.Op == wasm.I64Eqz:
		*last = opWith(wasm.I64Const, 0)
		s.emit(op(wasm.I64Ne))
	case last.Op == wasm.I32Eqz:
		s.out = s.out[:len(s.out)-1]
	default:
		s.emit(opWith(wasm.BrIf, s.depth(target)))
		return
	}
	s.begin(wasm.If, label{})
	s.emit(op(wasm.Else), opWith(wasm.Br, s.depth(target)))
	s.end()
}
