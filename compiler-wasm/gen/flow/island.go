package flow

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// Gen7's lane-by-lane branches reach only 256 KiB. Longer code gets islands:
// joins at which lanes bound for a distant place wake up and are sent on.

// splitLongBlocks makes room for an island every p.Reach instructions.
func (p *Plan) splitLongBlocks() {
	f := p.f
	for b := ir.BlockID(0); int(b) < len(f.Blocks); b++ {
		insts := f.Blocks[b].Insts
		cut := p.Reach / 2
		for cut < len(insts) && (f.Insts[insts[cut]].Op == ir.OpExtract || f.Insts[insts[cut]].Op == ir.OpPhi) {
			cut++
		}
		if cut >= len(insts)-1 {
			continue
		}
		tail := f.NewBlock()
		f.Blocks[tail].Insts, f.Blocks[tail].Succs = insts[cut:], f.Blocks[b].Succs
		for _, v := range insts[cut:] {
			f.Insts[v].Block = tail
		}
		for _, next := range f.Blocks[tail].Successors() {
			f.Blocks[next].Preds[f.Blocks[next].PredIndex(b)] = tail
		}
		f.Blocks[b].Insts = slices.Clip(insts[:cut])
		f.Jump(b, tail, 0)
	}
}

func (p *Plan) placeIslands() {
	since := 0
	for position, b := range p.Order {
		size := len(p.f.Blocks[b].Insts)
		if since+size > p.Reach && p.Places[position].LoopEnd == None {
			p.Islands, since = append(p.Islands, int32(position)), 0
		}
		since += size
	}
}

// IslandAfter is the first island past a position, or None.
func (p *Plan) IslandAfter(position int32) int32 {
	if at, _ := slices.BinarySearch(p.Islands, position+1); at < len(p.Islands) {
		return p.Islands[at]
	}
	return None
}
