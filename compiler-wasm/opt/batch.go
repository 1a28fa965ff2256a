package opt

import "clhost/compiler-wasm/ir"

// A small loop that waits for memory is unrolled even when its trips cannot be
// counted, so that the scheduler can have several loads in flight:
//
//	limit = bound - (copies-1)*step
//	if (i < limit) {
//		do { body × copies } while (i < limit);
//		if (!(i < bound)) goto done;
//	}
//	do { body } while (i < bound);

// stepper describes a loop whose last test compares a value that moves by a fixed step with a fixed bound.
type stepper struct {
	// tested is phi or next, perhaps sign-extended; next is phi + step.
	tested, phi, next, step, bound ir.Value
	signed, inclusive              bool
	// down says that the loop goes on while tested is above bound.
	down bool
}

// batch is the state of a loop's copy while its unrolled part is being made.
type batch struct {
	stepper
	limit ir.Value
	// skips are the edges to the remainder, in the form of frame.pending.
	skips int32
}

// findStepper matches the test that ends block exit.
func (s *shape) findStepper(l ir.LoopID, exit ir.BlockID) (st stepper, ok bool) {
	f := s.f
	test := f.Insts[f.Insts[f.Blocks[exit].Terminator()].Args[0]]
	if !test.Op.In(ir.IntCompare) {
		return st, false
	}
	if s.exitSide(l, exit) == 0 {
		test.Op, test.Args[0], test.Args[1] = opposite[test.Op], test.Args[1], test.Args[0]
	}
	st.down = s.isInvariant(l, test.Args[0])
	st.tested, st.bound = test.Args[ir.Truth(st.down)], test.Args[ir.Truth(!st.down)]
	st.signed = test.Op != ir.OpLtU && test.Op != ir.OpLeU
	st.inclusive = test.Op == ir.OpLeS || test.Op == ir.OpLeU
	if test.Op == ir.OpEq || !s.isInvariant(l, st.bound) || s.isInvariant(l, st.tested) || f.Insts[st.bound].Type < ir.I32 {
		return st, false
	}
	moving := st.tested
	if f.Insts[moving].Op == ir.OpSExt {
		moving = f.Insts[moving].Args[0]
	}
	for _, phi := range f.Phis(s.Loops[l].Header) {
		if next, step := s.stepOf(l, phi); step != 0 && (moving == phi || moving == next) {
			st.phi, st.next, st.step = phi, next, step
			if k, ok := f.ConstBits(step); ok && test.Op == ir.OpNe {
				st.down = k >= f.Insts[step].Type.SignBit()
			} else if test.Op == ir.OpNe {
				st.down = false
			}
			return st, moving == st.tested || f.Insts[next].Flags&ir.NoSignedWrap != 0
		}
	}
	return st, false
}

// divergence analyses a function the first time that this rewrite asks, which few do.
func (u *unroller) divergence(s *shape) []bool {
	if u.analysed != s {
		u.o.lanes.Run(s.f, &s.CFG)
		u.analysed = s
	}
	return u.o.lanes.Divergent
}

// invariantReach is how many operations deep a value is looked into to see that a loop does not change it.
const invariantReach = 4

// isInvariant reports whether v is defined before a loop, or could be.
func (s *shape) isInvariant(l ir.LoopID, v ir.Value) bool {
	return s.isInvariantWithin(l, v, invariantReach)
}

func (s *shape) isInvariantWithin(l ir.LoopID, v ir.Value, depth int) bool {
	in := &s.f.Insts[v]
	if s.IsOutside(l, in.Block) {
		return true
	}
	steadyLoad := in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0 && in.Block == s.Loops[l].Header &&
		s.loops[l].writes&memoriesOf(in.Access.Space()) == 0 && in.Access.Space() != ir.Private
	if depth == 0 || !steadyLoad && !in.Op.Is(ir.Pure) {
		return false
	}
	for _, arg := range s.f.Args(v) {
		if !s.isInvariantWithin(l, arg, depth-1) {
			return false
		}
	}
	return true
}

// valueAhead copies an invariant before its loop.
func (u *unroller) valueAhead(fr *frame, l ir.LoopID, v ir.Value) ir.Value {
	in := fr.src.Insts[v]
	if fr.shape.IsOutside(l, in.Block) {
		return fr.value(v)
	}
	for i := range in.Op.Arity() {
		in.Args[i] = u.valueAhead(fr, l, in.Args[i])
	}
	if in.Op == ir.OpLoad {
		return u.accesses.copy(&in)
	}
	return u.b.Emit(in)
}

// stepOf gives a header phi's next value and, if that only adds an invariant to it, the invariant.
func (s *shape) stepOf(l ir.LoopID, phi ir.Value) (next, step ir.Value) {
	next = operandFrom(s.f, phi, s.loops[l].latch)
	if in := &s.f.Insts[next]; in.Op == ir.OpAdd || in.Op == ir.OpPtrAdd && in.Args[0] == phi {
		for i, arg := range in.Args[:2] {
			if arg == phi && s.isInvariant(l, in.Args[1-i]) {
				return next, in.Args[1-i]
			}
		}
	}
	return next, 0
}

// A direction has the operations that move with a loop's counter, against it, and that pick the further of two values.
type direction struct{ advance, retreat, furtherSigned, furtherUnsigned ir.Op }

var (
	upward   = direction{ir.OpAdd, ir.OpSub, ir.OpMaxS, ir.OpMaxU}
	downward = direction{ir.OpSub, ir.OpAdd, ir.OpMinS, ir.OpMinU}
)

// limitFor gives the value short of which the next copies tests all pass. None is
// short of it if the step is large or leads away from the bound.
func (u *unroller) limitFor(fr *frame, l ir.LoopID, st *stepper, copies int) ir.Value {
	const largestStep = 1 << 24
	b, bound := u.b, u.valueAhead(fr, l, st.bound)
	t := b.inst(bound).Type
	step := b.resize(ir.OpSExt, t, u.valueAhead(fr, l, st.step))
	// edge is the end of the type's range that the loop moves away from.
	way, edge := upward, uint64(0)
	if st.signed {
		edge = t.SignBit()
	}
	if st.down {
		way, edge = downward, ^edge
		step = b.negate(step)
	}
	clamp := way.furtherUnsigned
	if st.signed {
		clamp = way.furtherSigned
	}
	distance := b.BinaryConst(ir.OpSub, b.BinaryConst(ir.OpMul, step, uint64(copies-1)), ir.Truth(st.inclusive))
	limit := b.Binary(way.retreat, b.Binary(clamp, bound, b.Binary(way.advance, u.b.f.Const(t, edge), distance)), distance)
	return b.Select(b.BinaryConst(ir.OpLtU, b.BinaryConst(ir.OpSub, step, 1), largestStep), limit, u.b.f.Const(t, edge))
}

// shortOfLimit emits the test of whether a whole batch of trips is left after the value v.
func (u *unroller) shortOfLimit(bt *batch, v ir.Value) ir.Value {
	op := ir.OpLtU
	if bt.signed {
		op = ir.OpLtS
	}
	if bt.down {
		return u.b.Binary(op, bt.limit, v)
	}
	return u.b.Binary(op, v, bt.limit)
}

// copyBatches copies the unrolled part of a loop, from its top. It reports
// whether it has arrived at the top again, for the remainder.
func (u *unroller) copyBatches(fr *frame, l ir.LoopID, plan *loopPlan) bool {
	bt := &batch{stepper: plan.stepper, limit: u.limitFor(fr, l, &plan.stepper, plan.copies)}
	// The last value tested. A loop that is entered without a test has to make it up.
	last := fr.values[bt.tested]
	if plan.top == fr.shape.Loops[l].Header {
		last = u.b.resize(ir.OpSExt, fr.src.Insts[bt.tested].Type, fr.values[bt.phi])
		if moving := fr.src.Insts[bt.tested]; bt.tested == bt.phi || moving.Op == ir.OpSExt && moving.Args[0] == bt.phi {
			last = u.b.Binary(ir.OpSub, last, u.b.resize(ir.OpSExt, moving.Type, u.valueAhead(fr, l, bt.step)))
		}
	}
	cond := u.shortOfLimit(bt, last)
	if holds, known := u.b.decided(cond); known && !holds {
		return true
	} else if !known {
		u.b.Emit(ir.Inst{Op: ir.OpBranch, Args: [3]ir.Value{cond}})
		u.skipToRemainder(fr, l, plan.top, bt, 1)
		u.edges.enterSide(0)
	}
	fr.repeats[len(fr.repeats)-1].batch = bt
	u.copyCycle(fr, l, plan)
	fr.repeats[len(fr.repeats)-1].batch = nil
	carried := fr.shape.carried(l, plan.top)
	fr.pending[plan.top] = bt.skips
	if !u.edges.join(fr, plan.top, len(carried)) {
		return false
	}
	for i, v := range carried {
		fr.values[v] = u.edges.arrived[i]
	}
	return true
}

func (u *unroller) skipToRemainder(fr *frame, l ir.LoopID, top ir.BlockID, bt *batch, side int32) {
	args := u.edges.bring(fr, fr.shape.carried(l, top))
	fr.pending[top] = bt.skips
	u.edges.await(fr, top, side, args)
	bt.skips, fr.pending[top] = fr.pending[top], 0
}

// leaveBatch ends the last copy of the body, whose own test is only made when no whole batch is left.
func (u *unroller) leaveBatch(fr *frame, block ir.BlockID, l ir.LoopID, bt *batch) {
	onward := 1 - fr.shape.exitSide(l, block)
	top := fr.src.Blocks[block].Succs[onward]
	u.b.Emit(ir.Inst{Op: ir.OpBranch, Args: [3]ir.Value{u.shortOfLimit(bt, fr.value(bt.tested))}})
	u.r.addEdge(fr, block, onward, 0)
	again := fr.pending[top]
	fr.pending[top] = 0
	u.edges.enterSide(1)
	u.r.branch(fr, block)
	if u.edges.arrive(fr, top) {
		u.skipToRemainder(fr, l, top, bt, openEnd)
	}
	fr.pending[top] = again
}
