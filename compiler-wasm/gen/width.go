package gen

import (
	"errors"
	"strconv"

	"clhost/compiler-wasm/gen/alloc"
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/schedule"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// The SIMD widths. A wider thread hides more latency, but has fewer registers for each lane.
const (
	simd8, simd16, simd32 = 8, 16, 32
	// maxWidestPrivate keeps SIMD32 from doubling a scratch space that is large already.
	maxWidestPrivate = 4 << 10
	// maxPrivate is the scratch that one thread can have, less the room for spills.
	maxPrivate = 2<<20 - alloc.MaxSpillBytes
)

// allocate makes code at the widest width that needs no spills, or else at the narrowest.
func (g *Generator) allocate(kernel *ir.Kernel, lowered *lower.Kernel) error {
	widest, narrowest, err := g.widths(kernel, lowered)
	if err != nil {
		return err
	}
	g.Stage = "schedule"
	pressure := g.scheduler.Relieve(lowered.Func, &g.plan, schedule.Room(widest))
	for width := widest; ; width /= 2 {
		room := schedule.Room(width) - arrayPressure(lowered.Arrays, width)
		if width > narrowest && pressure > room {
			continue
		}
		g.Stage = "schedule"
		g.scheduler.Overlap(room)
		g.check(lowered.Func)
		g.Stage = "select"
		g.selector.Select(&g.code, lowered, &g.plan, width)
		if lowered.UsesSmallIntegers && g.device.Gen >= device.Gen8 {
			g.Stage = "pack"
			g.packer.Words(&g.code)
		}
		g.Stage = "allocate"
		g.allocator.Coalesce(&g.code)
		if width == simd32 {
			g.code.Double()
		}
		switch {
		case g.allocator.Fit(isa.Gen(g.device.Gen)):
			return nil
		case width > narrowest:
		case len(lowered.Arrays) > 0:
			return errCrowded
		case g.allocator.Spill():
			return nil
		default:
			return lower.Error("its live values take more than the " + strconv.Itoa(alloc.MaxSpillBytes>>10) + " KiB that a thread can spill")
		}
	}
}

// errCrowded says that arrays in registers would force other values out.
var errCrowded = errors.New("too few registers for its arrays")

func arrayPressure(arrays []lower.Array, width int) (pressure int32) {
	for _, array := range arrays {
		if array.Table != 0 {
			array.Bytes /= int64(width)
		}
		pressure += int32(array.Bytes / 4)
	}
	return pressure
}

// widths gives the range of widths to try.
func (g *Generator) widths(kernel *ir.Kernel, lowered *lower.Kernel) (widest, narrowest int, err error) {
	widest, narrowest = simd16, simd8
	if g.suitsWidest(kernel, lowered) {
		widest = simd32
	}
	for _, forced := range [...]int{g.options.Width, int(kernel.RequiredWidth)} {
		if forced != 0 {
			widest, narrowest = forced, forced
		}
	}
	if narrowest != simd8 && narrowest != simd16 {
		return 0, 0, lower.Error("the sub-group size must be 8 or 16")
	}
	for lowered.PrivateBytes*int64(widest) > maxPrivate {
		if widest /= 2; widest < narrowest {
			return 0, 0, lower.Error("it uses " + strconv.FormatInt(lowered.PrivateBytes, 10) +
				" bytes of private memory, and the limit is " + strconv.Itoa(maxPrivate/narrowest))
		}
	}
	return widest, narrowest, nil
}

// suitsWidest reports whether a kernel can run as two halves that know nothing
// of each other, and its work-groups can fill both.
func (g *Generator) suitsWidest(kernel *ir.Kernel, lowered *lower.Kernel) bool {
	size := kernel.RequiredSize
	return g.device.Gen >= device.Gen8 && !lowered.KnowsLanes && lowered.PrivateBytes <= maxWidestPrivate && size[0]*size[1]*size[2]%simd32 == 0
}
