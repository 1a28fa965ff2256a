package opt

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// Lanes that disagree run both arms of a branch anyway, and pay for parting and
// meeting again. So short arms without effects are cheaper run by all.
const (
	// flattenBudget bounds the cost of both arms and the selects that replace the phis.
	flattenBudget = 20
	// lopsidedBudget takes its place where lanes seldom disagree: it is the cost of a branch.
	lopsidedBudget = 4
	// chainBudget bounds the cost of a second condition that is evaluated with the first.
	chainBudget = 8
	tooCostly   = 1 << 20
)

// cost is roughly how many simple instructions' time a pure instruction takes.
func cost(in *ir.Inst) int {
	n := 1
	switch in.Op {
	case ir.OpCopy, ir.OpBitcast, ir.OpFNeg, ir.OpFAbs, ir.OpTrunc, ir.OpLow, ir.OpHigh, ir.OpShuffle:
		return 0
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return 16
	case ir.OpRecip, ir.OpSqrt, ir.OpRsqrt, ir.OpExp2, ir.OpLog2, ir.OpSin, ir.OpCos, ir.OpFDiv, ir.OpPow, ir.OpMulHiS, ir.OpMulHiU:
		n = 3
	case ir.OpMul, ir.OpRotl:
		n = 2
	}
	return n * max(1, int(in.Type.Size()/wordSize))
}

// flatten turns short conditionals into selects, and chains of tests into one, innermost first.
func (o *Optimizer) flatten() {
	f := o.f
	if len(f.Blocks) == 1 {
		return
	}
	o.cfg.Analyze(f)
	for i := len(o.cfg.Order) - 1; i >= 0; i-- {
		for head := o.cfg.Order[i]; f.Blocks[head].Succs[1] != ir.NoBlock &&
			(o.flattenArms(head, false) || o.flattenChain(head, 0) || o.flattenChain(head, 1)); {
			o.unfolded = true
		}
	}
}

// pairedStores matches arms that both end by storing alike into one object, as in "if (c) a[i] = x; else a[i] = y;".
func pairedStores(f *ir.Func, arms [2]ir.BlockID) (stores [2]ir.Value, ok bool) {
	var found [2]ir.Value
	for i, arm := range arms {
		block := &f.Blocks[arm]
		if len(block.Insts) < 2 || len(block.Preds) != 1 || f.Insts[block.Terminator()].Op != ir.OpJump {
			return stores, false
		}
		found[i] = block.Insts[len(block.Insts)-2]
	}
	x, y := &f.Insts[found[0]], &f.Insts[found[1]]
	if x.Op != ir.OpStore || y.Op != ir.OpStore || x.Flags|y.Flags != 0 || x.Access != y.Access || x.Aux != y.Aux ||
		f.Insts[x.Args[1]].Type != f.Insts[y.Args[1]].Type || !sameExpression(f, x.Args[0], y.Args[0], offsetReach) {
		return stores, false
	}
	return found, true
}

func sameExpression(f *ir.Func, v, w ir.Value, depth int) bool {
	x, y := &f.Insts[v], &f.Insts[w]
	return v == w || depth > 0 && x.Op == y.Op && x.Type == y.Type && x.Aux == y.Aux && x.Op.Is(ir.Pure) &&
		sameExpression(f, x.Args[0], y.Args[0], depth-1) && sameExpression(f, x.Args[1], y.Args[1], depth-1) && x.Args[2] == y.Args[2]
}

// armCost is the cost of running one of head's successors unconditionally, but for one instruction.
func (o *Optimizer) armCost(head, arm ir.BlockID, except ir.Value, takesLoads bool) int {
	f, block := o.f, &o.f.Blocks[arm]
	if len(block.Preds) != 1 || len(block.Insts) > 2*flattenBudget || o.cfg.LoopOf[arm] != o.cfg.LoopOf[head] {
		return tooCostly
	}
	total := 0
	for _, v := range block.Insts[:len(block.Insts)-1] {
		switch in := &f.Insts[v]; {
		case in.Op.Is(ir.Speculable) || v == except:
			total += cost(in)
		case !takesLoads || !o.canSteer(in):
			return tooCostly
		case in.Aux == firstOffset(f, in):
			total += guardedLoadCost
		}
	}
	return total
}

// selectCost is the cost of choosing between the edges from two blocks to a third.
func selectCost(f *ir.Func, yes, no, to ir.BlockID) int {
	total, i, j := 0, f.Blocks[to].PredIndex(yes), f.Blocks[to].PredIndex(no)
	for _, phi := range f.Phis(to) {
		if args := f.Args(phi); args[i] != args[j] {
			total += cost(&f.Insts[phi])
		}
	}
	return total
}

// flattenArms handles a branch whose two ways meet at once, each directly or through one block.
func (o *Optimizer) flattenArms(head ir.BlockID, takesLoads bool) bool {
	f := o.f
	d, ok := diamondAt(f, head)
	if !ok {
		return false
	}
	ends, join, total := d.ends, d.join, 0
	stores, paired := pairedStores(f, f.Blocks[head].Succs)
	branch, budget := f.Insts[f.Blocks[head].Terminator()], flattenBudget
	for i, arm := range ends {
		if arm != head {
			total += o.armCost(head, arm, stores[i], takesLoads)
		}
	}
	if branch.Flags&ir.Lopsided != 0 {
		budget = lopsidedBudget
	}
	if total > budget || len(f.Blocks[join].Preds) > maxEdges || total+selectCost(f, ends[0], ends[1], join) > budget {
		return false
	}
	dropTerminator(f, head)
	for i, arm := range ends {
		if arm != head {
			f.Blocks[arm].Insts = slices.DeleteFunc(f.Blocks[arm].Insts, func(v ir.Value) bool { return v == stores[i] })
			o.steerLoads(arm, &branch, i)
			speculate(f, arm, head)
		}
	}
	if paired {
		store := f.Insts[stores[0]]
		store.Args[1] = choose(f, head, &branch, store.Args[1], f.Insts[stores[1]].Args[1])
		f.Append(head, store)
	}
	mergeEdges(f, head, &branch, ends, join)
	f.Append(head, ir.Inst{Op: ir.OpJump, Loc: branch.Loc})
	f.Blocks[head].Succs = [2]ir.BlockID{join, ir.NoBlock}
	// A long block would stop the flattening of an outer branch anyway, and copying it each time is quadratic.
	if len(f.Blocks[join].Preds) == 1 && len(f.Blocks[join].Insts) <= 2*flattenBudget {
		absorb(f, head, join)
	}
	return true
}

// flattenChain handles a branch whose successor on one side is a second test that can go where the other side goes.
func (o *Optimizer) flattenChain(head ir.BlockID, side int) bool {
	f := o.f
	arm, shared := f.Blocks[head].Succs[side], f.Blocks[head].Succs[1-side]
	succs := f.Blocks[arm].Succs
	if succs[1] == ir.NoBlock || succs[0] != shared && succs[1] != shared || len(f.Blocks[shared].Preds) > maxEdges {
		return false
	}
	if total := o.armCost(head, arm, 0, false); total > chainBudget || total+selectCost(f, head, arm, shared) > chainBudget {
		return false
	}
	first, second := f.Insts[f.Blocks[head].Terminator()], f.Insts[f.Blocks[arm].Terminator()]
	sharedSide := ir.Truth(succs[1] == shared)
	ends, onward := [2]ir.BlockID{head, head}, succs[1-sharedSide]
	ends[side] = arm
	dropTerminator(f, head)
	speculate(f, arm, head)
	mergeEdges(f, head, &first, ends, shared)
	// Where the first test skipped the second, the second now gives the answer that leads to shared.
	var answers [2]ir.Value
	answers[side], answers[1-side] = second.Args[0], f.Const(ir.Bool, 1-sharedSide)
	second.Args[0] = choose(f, head, &first, answers[0], answers[1])
	f.Append(head, second)
	f.Blocks[head].Succs = succs
	f.Blocks[onward].Preds[f.Blocks[onward].PredIndex(arm)] = head
	return true
}

// speculate moves all of an arm but its terminator to the end of head, and discards the arm.
func speculate(f *ir.Func, arm, head ir.BlockID) {
	dropTerminator(f, arm)
	for _, v := range f.Blocks[arm].Insts {
		move(f, v, head)
	}
	discard(f, arm)
}

// mergeEdges replaces the edges from ends, which a branch chose between, by one from head.
func mergeEdges(f *ir.Func, head ir.BlockID, branch *ir.Inst, ends [2]ir.BlockID, to ir.BlockID) {
	i, j := f.Blocks[to].PredIndex(ends[0]), f.Blocks[to].PredIndex(ends[1])
	for _, phi := range f.Phis(to) {
		if args := f.Args(phi); args[i] != args[j] {
			args[i] = choose(f, head, branch, args[i], args[j])
		}
	}
	f.Blocks[to].Preds[i] = head
	f.RemovePred(to, j)
}

func choose(f *ir.Func, b ir.BlockID, branch *ir.Inst, yes, no ir.Value) ir.Value {
	return f.Append(b, ir.Inst{Op: ir.OpSelect, Type: f.Insts[yes].Type, Args: [3]ir.Value{branch.Args[0], yes, no}, Loc: branch.Loc})
}
