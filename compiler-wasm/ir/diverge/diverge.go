// Package diverge finds the values that may differ between the lanes of a thread, and the
// places where lanes meet. The optimiser and the code generator both go by it.
//
// The two depend on each other: a divergent branch makes a join, and the phis of a join are
// divergent. So the analysis follows the lanes through the blocks in order, as the hardware
// would, and sweeps again while something new flows around a loop.
package diverge

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// None is the absence of a position.
const None = -1

// A Place is a position in the order of blocks.
type Place struct {
	// Join says that lanes may be parked here.
	Join bool
	// NextJoin is the nearest later position at which lanes may be parked while this one runs.
	NextJoin int32
	// JoinOnEntry is the same, without the lanes that this one's own branch parks.
	JoinOnEntry int32
	// LoopEnd is, at a loop's header, the position of its last block.
	LoopEnd int32
}

// An Analysis is the result for one function. It keeps its storage for the next.
type Analysis struct {
	// IsPerLane, if set, knows more messages that give each lane its own result.
	IsPerLane func(message *ir.Inst) bool

	// IsShared, if set, knows accesses to private memory of which the lanes have one copy between them.
	IsShared func(access *ir.Inst) bool

	// Divergent says which values may differ between lanes, and which messages run for each lane.
	Divergent []bool
	// Places has one more entry than the order of blocks: the end of the thread.
	Places []Place

	f         *ir.Func
	cfg       *ir.CFG
	parked    []int32   // the joins ahead, nearest last
	exits     [][]int32 // by loop: the joins at which lanes that have left it wait
	leftApart []bool    // by loop: lanes leave it in different trips
	unsettled bool
}

// Run analyses a reducible function, of which cfg has all the facts.
func (a *Analysis) Run(f *ir.Func, cfg *ir.CFG) {
	a.f, a.cfg = f, cfg
	a.start()
	for a.unsettled = true; a.unsettled; {
		a.unsettled, a.parked = false, a.parked[:0]
		for position, b := range cfg.Order {
			a.arrive(int32(position), b)
			a.markValues(int32(position), b)
			a.depart(int32(position), b)
		}
	}
}

func (a *Analysis) start() {
	f, loops := a.f, a.cfg.Loops
	a.leftApart, a.exits = ir.Table(a.leftApart, len(loops)), ir.Table(a.exits, len(loops))
	a.Divergent = ir.Table(a.Divergent, len(f.Insts))
	for _, v := range f.Leaves() {
		in := &f.Insts[v]
		a.Divergent[v] = in.Op == ir.OpParam || in.Op == ir.OpSystem && ir.SystemValue(in.Aux).Varies()
	}
	a.Places = ir.Table(a.Places, len(a.cfg.Order)+1)
	for i := range a.Places {
		a.Places[i] = Place{NextJoin: None, JoinOnEntry: None, LoopEnd: None}
	}
	for _, loop := range loops {
		a.Places[loop.Start].LoopEnd = loop.End - 1
	}
}

func (a *Analysis) markValues(position int32, b ir.BlockID) {
	for _, v := range a.f.Blocks[b].Insts {
		if !a.Divergent[v] {
			a.Divergent[v] = a.diverges(v, position)
		}
	}
}

// diverges says of one instruction what follows from all that is known so far.
func (a *Analysis) diverges(v ir.Value, position int32) bool {
	f := a.f
	in, args := &f.Insts[v], f.Args(v)
	switch {
	case in.Op.Is(ir.Pure):
	case in.Op == ir.OpPhi:
		return a.Places[position].Join || a.differsOnEntry(v, position)
	case in.Op == ir.OpShuffle:
		hasChoice := a.Differs(args[0], position) || f.Insts[args[1]].Op != ir.OpUndef
		return hasChoice && a.Differs(args[2], position)
	case in.Op == ir.OpCombine:
		c := ir.CombinationOf(in)
		return c.Span != ir.AllLanes || c.Cluster != 0
	case in.Op == ir.OpBallot, in.Op == ir.OpReturn:
		return false
	case a.isPerLane(in):
		return true
	}
	for _, arg := range args {
		if a.Divergent[arg] || f.Insts[arg].Block != in.Block && a.Outlives(arg, position) {
			return true
		}
	}
	return false
}

// differsOnEntry leaves a phi's back edges to goRound.
func (a *Analysis) differsOnEntry(phi ir.Value, position int32) bool {
	args := a.f.Args(phi)
	for edge, from := range a.f.Blocks[a.f.Insts[phi].Block].Preds {
		if a.cfg.Index[from] < position && a.Differs(args[edge], position) {
			return true
		}
	}
	return false
}

// isPerLane reports whether equal operands can give lanes different results. A private address is each lane's own.
func (a *Analysis) isPerLane(in *ir.Inst) bool {
	if in.Op.Is(ir.PerLane) {
		return true
	}
	if !in.Op.HasAccess() {
		return false
	}
	switch in.Access.Space() {
	case ir.Private:
		return a.IsShared == nil || !a.IsShared(in)
	case ir.Generic:
		return true
	}
	return a.IsPerLane != nil && a.IsPerLane(in)
}

// Differs reports whether lanes at a position may see different values of v.
func (a *Analysis) Differs(v ir.Value, position int32) bool {
	return a.Divergent[v] || a.Outlives(v, position)
}

// Outlives reports whether a position lies beyond a loop around v that lanes
// leave in different trips. Each lane then needs v as it last saw it.
func (a *Analysis) Outlives(v ir.Value, position int32) bool {
	b, loops := a.f.Insts[v].Block, a.cfg.Loops
	if b == ir.NoBlock {
		return false
	}
	for l := a.cfg.LoopOf[b]; l != ir.NoLoop && loops[l].End <= position; l = loops[l].Parent {
		if a.leftApart[l] {
			return true
		}
	}
	return false
}

// LeavesLoopsApart reports whether any value can outlive its loop.
func (a *Analysis) LeavesLoopsApart() bool { return slices.Contains(a.leftApart, true) }
