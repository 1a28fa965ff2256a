package diverge

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// Exits gives the position that a block's branch instruction goes to, or None,
// and the one where the remaining lanes go on.
func (a *Analysis) Exits(b ir.BlockID) (conditional, always int32) {
	block, positions := &a.f.Blocks[b], a.cfg.Index
	succs := block.Successors()
	switch len(succs) {
	case 0:
		return None, int32(len(a.cfg.Order))
	case 1:
		return None, positions[succs[0]]
	}
	near, far := positions[succs[0]], positions[succs[1]]
	if near > far {
		near, far = far, near
	}
	// Lanes that a backward branch leaves behind wait right after it, so that must be their target.
	here := positions[b]
	if near <= here && (!a.Divergent[block.Terminator()] || far == here+1) {
		return near, far
	}
	return far, near
}

// Parks reports whether a jump must go lane by lane: its condition is
// divergent, or it passes lanes that are parked. Otherwise the whole thread jumps.
func (a *Analysis) Parks(from, to int32, divergent bool) bool {
	next := a.Places[from].NextJoin
	return divergent || next != None && next < to
}

func (a *Analysis) arrive(position int32, b ir.BlockID) {
	if n := len(a.parked); n > 0 && a.parked[n-1] == position {
		a.parked = a.parked[:n-1]
	}
	if a.Places[position].LoopEnd != None {
		// Lanes that left in an earlier trip wait through the whole loop.
		for _, exit := range a.exits[a.cfg.LoopOf[b]] {
			a.park(exit)
		}
	}
	a.noteNextJoin(position)
	if n := len(a.parked); n > 0 {
		a.Places[position].JoinOnEntry = a.parked[n-1]
	}
}

func (a *Analysis) noteNextJoin(position int32) {
	if n := len(a.parked); n > 0 {
		a.Places[position].NextJoin = a.parked[n-1]
	}
}

func (a *Analysis) park(join int32) {
	a.Places[join].Join = true
	if at, found := slices.BinarySearchFunc(a.parked, join, func(x, y int32) int { return int(y - x) }); !found {
		a.parked = slices.Insert(a.parked, at, join)
	}
}

func (a *Analysis) depart(position int32, b ir.BlockID) {
	conditional, always := a.Exits(b)
	divergent := a.Divergent[a.f.Blocks[b].Terminator()]
	if conditional != None {
		a.jump(position, b, conditional, divergent)
	}
	a.jump(position, b, always, divergent && conditional <= position)
}

func (a *Analysis) jump(position int32, from ir.BlockID, to int32, divergent bool) {
	cfg := a.cfg
	if to <= position {
		a.goRound(from, cfg.Order[to])
		return
	}
	if !a.Parks(position, to, divergent) {
		return
	}
	a.park(to)
	a.noteNextJoin(position)
	outermost := ir.NoLoop
	for l := cfg.LoopOf[from]; l != ir.NoLoop && cfg.Loops[l].End <= to; l = cfg.Loops[l].Parent {
		a.leftApart[l], outermost = true, l
	}
	if outermost != ir.NoLoop && !slices.Contains(a.exits[outermost], to) {
		a.exits[outermost] = append(a.exits[outermost], to)
		a.unsettled = true
	}
}

// goRound carries divergence back to the phis of a loop's header. Until the code generator has laid a loop out,
// lanes may also come back from several places, or from an inner loop, and nothing is then known of them.
func (a *Analysis) goRound(latch, header ir.BlockID) {
	preds := a.f.Blocks[header].Preds
	irregular := len(preds) > 2 || a.cfg.LoopOf[latch] != a.cfg.LoopOf[header]
	edge := slices.Index(preds, latch)
	for _, phi := range a.f.Phis(header) {
		if !a.Divergent[phi] && (irregular || a.Differs(a.f.Args(phi)[edge], a.cfg.Index[latch])) {
			a.Divergent[phi], a.unsettled = true, true
		}
	}
}
