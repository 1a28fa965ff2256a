package diverge

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// CanShare reports whether one copy of a private array serves all lanes, given all its accesses: each store
// is uniform, and the lanes that miss one never come to the array again. IsShared must have held of them.
func (a *Analysis) CanShare(accesses []ir.Value) bool {
	var last int32
	for _, v := range accesses {
		b := a.f.Insts[v].Block
		last = max(last, a.cfg.Index[b])
		for l := a.cfg.LoopOf[b]; l != ir.NoLoop; l = a.cfg.Loops[l].Parent {
			last = max(last, a.cfg.Loops[l].End-1)
		}
	}
	return !slices.ContainsFunc(accesses, func(v ir.Value) bool {
		in := &a.f.Insts[v]
		join := a.Places[a.cfg.Index[in.Block]].JoinOnEntry
		return in.Type == ir.Void && (a.Divergent[v] || join != None && join <= last)
	})
}
