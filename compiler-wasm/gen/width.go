package gen

import (
	"errors"
	"slices"

	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/schedule"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
)

// The SIMD widths. A wider thread hides more latency, but has fewer registers for each lane.
const (
	simd8, simd16, simd32 = 8, 16, 32
	// maxWidestPrivate keeps SIMD32 from doubling a scratch space that is large already.
	maxWidestPrivate = 4 << 10
	// maxScratch is what the hardware can give one thread.
	maxScratch = 2 << 20
	// maxScratchPrivate leaves room in it for the spills of most kernels.
	maxScratchPrivate = maxScratch - 128<<10
	// maxPrivate bounds a work-item's private memory. The driver needs it for every lane of the chip.
	maxPrivate = 16 << 20
)

// widths is a range of widths to try.
type widths struct {
	widest, narrowest int
	// final says that nothing narrower can be tried afterwards.
	final bool
}

// translate makes code at the widest width that needs no spills, or else at the narrowest.
func (g *Generator) translate() error {
	if err := g.run(kernelStages[:]); err != nil {
		return err
	}
	for _, g.lowered = range g.lowered.Functions {
		if err := g.translateFunction(); err != nil {
			return err
		}
		if g.lowered.IsSubroutine {
			g.subroutines = append(g.subroutines, g.code.Detach())
		}
	}
	return nil
}

// translateFunction can choose among widths only for a kernel that makes no calls.
func (g *Generator) translateFunction() error {
	if err := g.run(functionStages[:]); err != nil {
		return err
	}
	for ; g.width >= g.allowed.narrowest; g.width /= 2 {
		if g.leastPressure() > g.room() && !g.allowed.isLast(g.width) {
			continue
		}
		if err := g.run(widthStages[:]); !errors.Is(err, errTooWide) {
			return err
		}
	}
	return errTooWide
}

// leastPressure allows for the values that pack may keep in words.
func (g *Generator) leastPressure() int32 {
	if g.canPack() && g.width == simd16 {
		return g.pressure / 2
	}
	return g.pressure
}

// room is the pressure that the registers hold beside the arrays that live in them.
func (g *Generator) room() int32 {
	return schedule.Room(g.width) - arrayPressure(g.lowered.Arrays, g.width)
}

// errTooWide says that a kernel had better be made at a narrower width than those tried.
var errTooWide = errors.New("too few registers for its width")

// errOverreached says that reads were sent ahead with too few registers to receive them.
var errOverreached = errors.New("too few registers for its reads")

// errScratchFull says that private memory must go elsewhere.
var errScratchFull = errors.New("too little scratch space")

// errCrowded says that arrays cannot stay in registers, as when they would force other values out.
var errCrowded = errors.New("too few registers for its arrays")

func arrayPressure(arrays []lower.Array, width int) (pressure int32) {
	for _, array := range arrays {
		if array.Shared {
			array.Bytes /= int64(width)
		}
		pressure += int32(array.Bytes)
	}
	return pressure
}

func (w widths) isLast(width int) bool { return w.final && width == w.narrowest }

// suiting is the widest of w that suits so much private memory in scratch space.
func (w widths) suiting(privateBytes int64) (int, error) {
	for width := w.widest; width >= w.narrowest; width /= 2 {
		wasteful := width == simd32 && privateBytes > maxWidestPrivate && !w.isLast(width)
		if !wasteful && privateBytes*int64(width) <= maxScratchPrivate {
			return width, nil
		}
	}
	if !w.final {
		return 0, errTooWide
	}
	return 0, errScratchFull
}

// widest is SIMD32 where the chip gains by it and a kernel's work-groups can fill it.
func (g *Generator) widest(kernel *ir.Kernel) int {
	if size := kernel.RequiredSize; g.device.Gen.Has(device.SIMD32) && size[0]*size[1]*size[2]%simd32 == 0 {
		return simd32
	}
	return simd16
}

// widestWithCalls is SIMD16, as for Intel's compiler, unless there is so much code that some is sure to spill.
func widestWithCalls(f *ir.Func) int {
	const vast = 50_000
	size := f.Size()
	for _, subroutine := range f.Subroutines {
		size += subroutine.Size()
	}
	if size > vast {
		return simd8
	}
	return simd16
}

// knowsWidth reports whether f may depend on which work-items share a thread.
func knowsWidth(f *ir.Func) bool {
	if slices.ContainsFunc(f.Subroutines, knowsWidth) {
		return true
	}
	for v := range f.Insts {
		switch in := &f.Insts[v]; in.Op {
		case ir.OpShuffle, ir.OpBallot, ir.OpCombine, ir.OpBlockLoad, ir.OpBlockStore, ir.OpTileLoad, ir.OpTileStore:
			return true
		case ir.OpSystem:
			if value := ir.SystemValue(in.Aux); value == ir.Lane || value == ir.Width {
				return true
			}
		}
	}
	return false
}

// countsOnNarrowThreads reports whether f shuffles or moves blocks. Unless told, Intel's
// compiler gives such a kernel at most 16 lanes, and programs have come to depend on that.
func countsOnNarrowThreads(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(v ir.Value) bool {
			in := &f.Insts[v]
			return in.Op.IsBlock() || in.Op == ir.OpTileLoad || in.Op == ir.OpTileStore ||
				in.Op == ir.OpShuffle && ir.ShuffleOrigin(in.Aux) == ir.ByProgram
		})
	})
}
