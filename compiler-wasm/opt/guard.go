package opt

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// A load behind a bounds test stands in a block of its own, where it can wait together with no other.
// So such arms are flattened too, with the lanes that fail the test steered to the start of the
// object. That is safe to read: a buffer's surface has bounds, and a local variable a known size.

const (
	// guardedLoadCost is that of steering a load, and of sending it when no lane wants it.
	guardedLoadCost = 3
	// maxGuardedSpan bounds the offsets of loads that share a steered pointer.
	maxGuardedSpan = 64
	// originReach is how many pointers are looked at to find the one object that they all point into.
	originReach = 24
	// testReach is how deep a condition is looked into.
	testReach = 6
)

// flattenGuards follows flatten, which has made one test of each chain.
func (o *Optimizer) flattenGuards() {
	if len(o.f.Blocks) == 1 || o.variant != nil {
		return
	}
	o.cfg.Analyze(o.f)
	for _, head := range slices.Backward(o.cfg.Order) {
		for guardsLoads(o.f, head) && o.flattenArms(head, true) {
			o.unfolded = true
		}
	}
}

// guardsLoads reports whether a block ends by testing ranges, which most lanes are within, and one of its ways loads.
// A test for equality picks out few lanes.
func guardsLoads(f *ir.Func, head ir.BlockID) bool {
	d, ok := diamondAt(f, head)
	if !ok || loads(f, head, d.ends[0]) == loads(f, head, d.ends[1]) {
		return false
	}
	return testsRanges(f, d.cond, testReach)
}

func testsRanges(f *ir.Func, cond ir.Value, depth int) bool {
	switch in := &f.Insts[f.Resolve(cond)]; in.Op {
	case ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU, ir.OpConst:
		return true
	case ir.OpNot, ir.OpAnd, ir.OpOr, ir.OpSelect:
		return depth > 0 && !slices.ContainsFunc(in.Args[:in.Op.Arity()], func(v ir.Value) bool { return !testsRanges(f, v, depth-1) })
	}
	return false
}

// canSteer reports whether a load of an arm could read the start of its object instead.
func (o *Optimizer) canSteer(load *ir.Inst) bool {
	if load.Op != ir.OpLoad || load.Flags&ir.Volatile != 0 {
		return false
	}
	at := load.Aux - firstOffset(o.f, load)
	if at >= maxGuardedSpan || at%load.Type.Size() != 0 {
		return false
	}
	leaf := &o.f.Insts[o.soleOrigin(load.Args[0])]
	if leaf.Op == ir.OpSymbol {
		variable := &o.module.Variables[leaf.Aux]
		return variable.Space == ir.Local && at+load.Type.Size() <= variable.Size
	}
	return o.hasShortOffsets(leaf) && o.spaceOf(leaf) != ir.Local
}

// firstOffset is the least of those at which a load's block reads from its pointer.
func firstOffset(f *ir.Func, load *ir.Inst) int64 {
	first := load.Aux
	for _, v := range f.Blocks[load.Block].Insts {
		if in := &f.Insts[v]; in.Op == ir.OpLoad && in.Args[0] == load.Args[0] && in.Aux < first && load.Aux-in.Aux < maxGuardedSpan {
			first = in.Aux
		}
	}
	return first
}

// soleOrigin is the leaf that a pointer comes from by every way, or 0.
func (o *Optimizer) soleOrigin(pointer ir.Value) (leaf ir.Value) {
	f, found := o.f, append(o.values[:0], pointer)
	defer func() { o.values = found }()
	for next := 0; next < len(found); next++ {
		v := f.Resolve(found[next])
		switch op := f.Insts[v].Op; {
		case len(found) > originReach:
			return 0
		case op == ir.OpPhi || op == ir.OpPtrAdd || op == ir.OpSelect:
			for _, arg := range pointerOperands(f, v) {
				if !slices.Contains(found, arg) {
					found = append(found, arg)
				}
			}
		case !op.IsLeaf() || leaf != 0 && leaf != v:
			return 0
		default:
			leaf = v
		}
	}
	return leaf
}

func pointerOperands(f *ir.Func, v ir.Value) []ir.Value {
	switch f.Insts[v].Op {
	case ir.OpPtrAdd:
		return f.Args(v)[:1]
	case ir.OpSelect:
		return f.Args(v)[1:]
	}
	return f.Args(v)
}

// loads reports whether one end of a diamond is an arm with a load.
func loads(f *ir.Func, head, end ir.BlockID) bool {
	return end != head && slices.ContainsFunc(f.Blocks[end].Insts, func(v ir.Value) bool { return f.Insts[v].Op == ir.OpLoad })
}

// steerLoads makes an arm safe to run for the lanes that a branch does not send there.
func (o *Optimizer) steerLoads(arm ir.BlockID, branch *ir.Inst, side int) {
	f := o.f
	if !loads(f, ir.NoBlock, arm) {
		return
	}
	insts := f.Blocks[arm].Insts
	firsts := make([]int64, len(insts))
	for i, v := range insts {
		if in := &f.Insts[v]; in.Op == ir.OpLoad {
			firsts[i] = firstOffset(f, in)
		}
	}
	f.Blocks[arm].Insts = nil
	for i, v := range insts {
		if load := f.Insts[v]; load.Op == ir.OpLoad {
			start, first := o.soleOrigin(load.Args[0]), f.Const(ir.I64, uint64(firsts[i]))
			ways := [2]ir.Value{start, start}
			ways[side] = f.Append(arm, ir.Inst{Op: ir.OpPtrAdd, Type: ir.I64, Args: [3]ir.Value{load.Args[0], first}, Loc: load.Loc})
			load.Args[0], load.Aux = choose(f, arm, branch, ways[0], ways[1]), load.Aux-firsts[i]
			f.Insts[v] = load
		}
		move(f, v, arm)
	}
}
