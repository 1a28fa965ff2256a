package gen

import (
	"errors"
	"strconv"

	"clhost/abi"
	"clhost/compiler-wasm/gen/emit"
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/gen/schedule"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// A form is what a stage leaves, which decides how it is printed and checked.
type form uint8

const (
	loweredIR form = iota
	// plannedIR also has a flow.Plan.
	plannedIR
	virtualCode
	allocatedCode
	// orderedCode no longer says where a register's life starts, so its allocation cannot be checked.
	orderedCode
	encodedCode
)

type stage struct {
	name string
	run  func(*Generator) error
	form form
	// step is what skips the stage, or 0 if it is always needed.
	step abi.Steps
	// applies, if set, says which attempts need the stage.
	applies func(*Generator) bool
}

// kernelStages run once in an attempt, for the kernel and its subroutines together.
var kernelStages = [...]stage{
	{name: "lower", run: (*Generator).lower},
}

// functionStages run for each of those in turn, callees first.
var functionStages = [...]stage{
	{name: "plan", run: (*Generator).planFlow, form: plannedIR},
	{name: "relieve", run: (*Generator).relieve, form: plannedIR},
}

// widthStages follow them for each width, until one fits.
var widthStages = [...]stage{
	{name: "overlap", run: (*Generator).overlap, form: plannedIR, step: abi.StepOverlap},
	{name: "select", run: (*Generator).selectInstructions, form: virtualCode},
	{name: "pack", run: (*Generator).pack, form: virtualCode, step: abi.StepPack, applies: (*Generator).canPack},
	{name: "coalesce", run: (*Generator).coalesce, form: virtualCode},
	{name: "double", run: (*Generator).double, form: virtualCode, applies: (*Generator).isWidest},
	{name: "structure", run: (*Generator).structure, form: virtualCode, applies: (*Generator).lacksGoto},
	{name: "allocate", run: (*Generator).allocate, form: allocatedCode},
	{name: "spread", run: (*Generator).spreadScratch, form: allocatedCode, applies: (*Generator).lacksScratch},
	{name: "predicate", run: (*Generator).predicate, form: allocatedCode, step: abi.StepPredicate},
	{name: "interleave", run: (*Generator).interleave, form: orderedCode, step: abi.StepInterleave},
	{name: "link", run: (*Generator).link, form: orderedCode, applies: (*Generator).hasSubroutines},
	{name: "encode", run: (*Generator).encode, form: encodedCode, applies: (*Generator).isKernel},
}

// An attempt is one try at translating a kernel, and what its stages hand on.
type attempt struct {
	kernel  *ir.Kernel
	source  *ir.Func
	allowed widths

	lowered     *lower.Function // the one at hand
	subroutines []*mach.Program
	width       int
	pressure    int32
	// risky says that reads sent ahead may be why the kernel does not fit.
	risky   bool
	encoded emit.Code
}

func (g *Generator) run(stages []stage) error {
	for i := range stages {
		s := &stages[i]
		if g.options.Skip.Has(s.step) || s.applies != nil && !s.applies(g) {
			continue
		}
		g.Stage = s.name
		if err := s.run(g); err != nil {
			return err
		}
		g.dump(s.form)
		if g.options.Verify {
			must(g.verify(s.form))
		}
	}
	return nil
}

func (g *Generator) dump(f form) {
	switch {
	case g.options.Dump == nil:
	case f == encodedCode:
		g.options.Dump(g.Stage, g.lowered.Func.Name, encodedText{g.device.Gen, &g.encoded})
	case f == loweredIR:
		g.options.Dump(g.Stage, g.lowered.Func.Name, loweredText{f: g.lowered.Func})
	case f == plannedIR:
		g.options.Dump(g.Stage, g.lowered.Func.Name, loweredText{g.lowered.Func, &g.plan})
	default:
		g.options.Dump(g.Stage, g.lowered.Func.Name, &g.code)
	}
}

func (g *Generator) verify(f form) error {
	switch f {
	case loweredIR, plannedIR:
		return ir.Verify(g.lowered.Func)
	case virtualCode, orderedCode:
		return g.code.Verify()
	case allocatedCode:
		if err := g.code.Verify(); err != nil {
			return err
		}
		return g.code.VerifyAllocation()
	}
	return isa.ValidateCode(isa.TargetOf(g.device), g.encoded.Bytes)
}

func (g *Generator) canPack() bool {
	return g.lowered.UsesSmallIntegers && g.device.Gen.Has(device.WideningRegions)
}
func (g *Generator) isWidest() bool       { return g.width == simd32 }
func (g *Generator) lacksGoto() bool      { return g.device.Suffers(device.NoGoto) }
func (g *Generator) lacksScratch() bool   { return g.isKernel() && g.device.Suffers(device.SmallScratch) }
func (g *Generator) isKernel() bool       { return !g.lowered.IsSubroutine }
func (g *Generator) hasSubroutines() bool { return g.isKernel() && len(g.subroutines) > 0 }

func (g *Generator) lower() error {
	kernel, err := g.lowerer.Lower(g.kernel, g.source, g.allowed.widest)
	if err != nil {
		return err
	}
	g.lowered = kernel.Functions[len(kernel.Functions)-1]
	switch {
	case kernel.PrivateBytes > maxPrivate:
		err = lower.Error("it uses " + strconv.FormatInt(kernel.PrivateBytes, 10) + " bytes of private memory, and the limit is " + strconv.Itoa(maxPrivate))
	case g.lowerer.BufferedPrivate != 0:
		g.width = g.allowed.narrowest
	default:
		g.width, err = g.allowed.suiting(kernel.PrivateBytes)
	}
	return err
}

func (g *Generator) planFlow() error {
	g.plan.IsShared = g.lowered.IsShared
	g.plan.Make(g.lowered.Func)
	if !g.lowered.SharesSoundly(&g.plan.Analysis, g.plan.Order) {
		return errCrowded
	}
	if g.lowered.JoinSpans(g.plan.Divergent) {
		g.plan.CountUses()
	}
	return nil
}

func (g *Generator) relieve() error {
	g.pressure = g.scheduler.Relieve(g.lowered.Func, &g.plan, schedule.Room(g.width))
	return nil
}

func (g *Generator) overlap() error {
	g.risky = g.scheduler.Overlap(g.room(), g.cautious)
	return nil
}

func (g *Generator) selectInstructions() error {
	g.selector.Select(&g.code, g.lowered, &g.plan, g.width)
	g.code.Subroutines = g.subroutines
	return nil
}

func (g *Generator) pack() error {
	g.packer.Words(&g.code)
	return nil
}

func (g *Generator) coalesce() error {
	g.allocator.Coalesce(&g.code)
	return nil
}

func (g *Generator) double() error {
	g.code.Double()
	return nil
}

func (g *Generator) structure() error {
	if !g.structurer.Rewrite(&g.code) {
		return lower.Error("it has more than 65534 places where work-items meet")
	}
	return nil
}

// allocate spills only when nothing else can make room.
func (g *Generator) allocate() error {
	switch {
	case g.allocator.Fit(g.code.Gen):
		return nil
	case g.risky:
		return errOverreached
	case !g.allowed.isLast(g.width):
		return errTooWide
	case len(g.lowered.Arrays) > 0:
		return errCrowded
	case !g.allocator.Spill():
		return lower.Error("its arguments leave too few registers for its code")
	case g.code.SpillBytes > maxScratch:
		return lower.Error("its live values take more than the " + strconv.Itoa(maxScratch>>20) + " MiB that a thread can spill")
	case g.scratchBytes() > maxScratch:
		return errScratchFull
	}
	return nil
}

func (g *Generator) scratchBytes() int {
	return g.code.SpillBytes + int(g.lowered.PrivateBytes-g.lowerer.BufferedPrivate)*g.code.Width
}

func (g *Generator) spreadScratch() error {
	g.code.SpreadScratch(g.scratchBytes())
	return nil
}

func (g *Generator) predicate() error {
	g.code.Predicate()
	return nil
}

func (g *Generator) interleave() error {
	g.scheduler.Interleave(&g.code)
	return nil
}

func (g *Generator) link() error {
	g.code.LinkSubroutines(g.device.Suffers(device.CallSwitches))
	return nil
}

func (g *Generator) encode() (err error) {
	if g.encoded, err = emit.Encode(&g.code, g.device); !errors.Is(err, isa.ErrJumpTooFar) {
		must(err)
	}
	return err
}
