package gen

import (
	"slices"

	"clhost/abi"
	"clhost/abi/zebin"
	"clhost/compiler-wasm/ir"
)

// narrowCode makes the SIMD32 kernel at hand again at SIMD16, or returns nil.
// Which is quicker depends on the launch, so the driver chooses.
func (g *Generator) narrowCode() *zebin.NarrowCode {
	if !g.mayNarrow() || !g.gainsByNarrowing() {
		return nil
	}
	defer func(options Options) { g.options = options }(g.options)
	g.options.Dump = nil // dumps end with the kernel's own code
	g.width, g.allowed = simd16, widths{widest: simd16, narrowest: simd16}
	if g.run(widthStages[:]) != nil {
		return nil
	}
	return &zebin.NarrowCode{
		SIMD: simd16, ScratchBytes: uint32(g.scratchBytes()),
		Code: g.encoded.Bytes, Relocations: g.relocations(g.encoded.Symbols), Lines: g.encoded.Lines,
	}
}

func (g *Generator) mayNarrow() bool {
	// A kernel that was given a range of widths can tell none from another.
	wasFree := g.allowed.narrowest < g.width
	return g.width == simd32 && wasFree && g.lowerer.BufferedPrivate == 0 && !g.options.Skip.Has(abi.StepNarrow) && !mayCountOnLockstep(g.source)
}

// gainsByNarrowing reports whether narrow code is worth the time that it adds to a build.
// With no loop and no local memory, a launch that leaves threads idle is over at once.
func (g *Generator) gainsByNarrowing() bool {
	const mostInstructions = 8000
	isLocal := func(arg ir.KernelArg) bool { return arg.Kind == ir.ArgPointer && arg.Space == ir.Local }
	hasLocals := g.lowered.Interface.Env.LocalBytes > 0 || slices.ContainsFunc(g.kernel.Args, isLocal)
	return (len(g.plan.Loops) > 0 || hasLocals) && g.encoded.Instructions <= mostInstructions
}

// mayCountOnLockstep recognises how programs pass data within a thread without a barrier. They take its width from the API.
func mayCountOnLockstep(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(v ir.Value) bool {
			return f.Insts[v].Op == ir.OpFence || f.Insts[v].Flags&ir.Volatile != 0
		})
	})
}
