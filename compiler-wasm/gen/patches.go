package gen

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// prefersPatches reports whether a thread had better cover a patch of its work-group than a row.
// A cache line of a tiled image holds four rows, and one of a buffer only one.
func (g *Generator) prefersPatches() bool {
	if len(g.source.Subroutines) > 0 || !slices.ContainsFunc(g.kernel.Args, isImage) || knowsWidth(g.source) || knowsFirstLane(g.source) {
		return false
	}
	images, buffers := 0, 0
	for _, b := range g.plan.Order {
		weight := 1 << (2 * min(g.plan.Depth(b), 3))
		for _, v := range g.lowered.Func.Blocks[b].Insts {
			switch in := &g.lowered.Func.Insts[v]; {
			case in.Op.In(ir.Texel):
				images += weight
			case !in.Op.In(ir.Message) || in.Access.Space() == ir.Private && in.Op != ir.OpExchange:
			case in.Access.Space() != ir.Global && in.Access.Space() != ir.Constant:
				return false // programs count on the order of lanes in local memory, and the checker does in its probes
			case g.plan.Divergent[v] && in.Access.Space() == ir.Global:
				buffers += weight
			}
		}
	}
	return images > buffers
}

func isImage(arg ir.KernelArg) bool { return arg.Kind == ir.ArgImage && arg.Shape >= ir.Image2D }

func knowsFirstLane(f *ir.Func) bool {
	return slices.ContainsFunc(f.Leaves(), func(v ir.Value) bool {
		in := &f.Insts[v]
		return in.Op == ir.OpSystem && ir.SystemValue(in.Aux).Family() == ir.FirstLocalID
	})
}
