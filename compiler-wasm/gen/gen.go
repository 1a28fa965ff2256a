// Package gen is the back end: it turns optimised kernels into a program binary.
// Each stage is a package beneath it, and the tables in stages.go have them in order.
package gen

import (
	"cmp"
	"errors"

	"clhost/abi"
	"clhost/abi/zebin"
	"clhost/compiler-wasm/gen/alloc"
	"clhost/compiler-wasm/gen/flow"
	"clhost/compiler-wasm/gen/isel"
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/gen/pack"
	"clhost/compiler-wasm/gen/schedule"
	"clhost/compiler-wasm/gen/structure"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/opt"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// Options steer the back end.
type Options struct {
	// Width forces a SIMD width on kernels that do not ask for one.
	Width          int
	FlushDenormals bool
	// Skip is the steps to leave out.
	Skip abi.Steps
	// Verify checks what each stage leaves.
	Verify bool
	// Dump, if set, sees a kernel after each stage.
	Dump func(stage, kernel string, code ir.Printable)
}

// A Generator builds one module's binary, a kernel at a time.
type Generator struct {
	// Program has the kernels so far.
	Program zebin.Program
	// Stage names what is running, for the report of a crash.
	Stage string

	device  *device.Device
	module  *ir.Module
	options Options
	data    dataLayout
	// cautious says that the kernel at hand did not fit with its reads sent far ahead.
	cautious bool
	attempt

	lowerer    lower.Lowerer
	plan       flow.Plan
	scheduler  schedule.Scheduler
	selector   isel.Selector
	packer     pack.Packer
	allocator  alloc.Allocator
	structurer structure.Structurer
	code       mach.Program
}

// New starts a binary for a device.
func New(d *device.Device, m *ir.Module, options Options) *Generator {
	return &Generator{
		Program: zebin.Program{ProductFamily: d.ProductFamily, CoreFamily: d.CoreFamily, Device: d.Name},
		device:  d, module: m, options: options,
		lowerer:  lower.Lowerer{Device: d, Module: m, Rules: opt.Rules{FlushDenormals: options.FlushDenormals}},
		selector: isel.Selector{Device: d, FlushDenormals: options.FlushDenormals},
	}
}

// Optimise gives a kernel's optimised function for a SIMD width, or for any if that is 0.
type Optimise func(width int) (*ir.Func, error)

// Kernel adds a kernel. One that can tell its SIMD width is optimised again for each that is tried.
func (g *Generator) Kernel(kernel *ir.Kernel, optimise Optimise) (report abi.KernelReport, err error) {
	forced := cmp.Or(int(kernel.RequiredWidth), g.options.Width)
	if forced != 0 && forced != simd8 && forced != simd16 && forced != simd32 {
		return report, lower.Error("the sub-group size must be 8, 16 or 32")
	}
	f, err := optimise(forced)
	switch {
	case err != nil:
		return report, err
	case forced != 0:
		return g.fit(kernel, f, widths{forced, forced, true})
	}
	width, dependsOnWidth := g.widest(kernel), knowsWidth(f)
	switch {
	case len(f.Subroutines) > 0:
		width = widestWithCalls(f)
	case !dependsOnWidth:
		return g.fit(kernel, f, widths{width, simd8, true})
	case countsOnNarrowThreads(f):
		width = simd16
	}
	for ; ; width /= 2 {
		if dependsOnWidth {
			if f, err = optimise(width); err != nil {
				return report, err
			}
		}
		if report, err = g.fit(kernel, f, widths{width, width, width == simd8}); !errors.Is(err, errTooWide) {
			return report, err
		}
	}
}

// fit translates a kernel. If the best way does not suit the hardware, it tries again in a humbler one.
func (g *Generator) fit(kernel *ir.Kernel, f *ir.Func, allowed widths) (abi.KernelReport, error) {
	const firstReach, leastReach = 6000, 200
	// A callee may need any register, and a second try would repeat every function.
	makesCalls := len(f.Subroutines) > 0
	g.lowerer.UseRegisters, g.cautious, g.structurer.Reach = !makesCalls, makesCalls, 0
	g.lowerer.BufferedPrivate = 0
	for {
		g.attempt = attempt{kernel: kernel, source: f, allowed: allowed}
		err := g.translate()
		switch tooFar := errors.Is(err, isa.ErrJumpTooFar); {
		case err == nil:
			return g.keep(), nil
		case errors.Is(err, errOverreached):
			g.cautious = true
		case errors.Is(err, errCrowded):
			g.lowerer.UseRegisters = false
			g.lowerer.BufferedPrivate = 0 // the arrays will add to it
		case errors.Is(err, errScratchFull):
			g.lowerer.BufferedPrivate = g.lowered.PrivateBytes
		case tooFar && g.structurer.Reach == 0:
			g.structurer.Reach = firstReach
		case tooFar && g.structurer.Reach > leastReach:
			g.structurer.Reach /= 3
		default:
			return abi.KernelReport{}, err
		}
	}
}

// keep adds the attempt's kernel to the program.
func (g *Generator) keep() abi.KernelReport {
	k := g.describe(g.kernel, g.lowered, &g.encoded, g.scratchBytes())
	report := abi.KernelReport{
		Name: k.Name, SIMD: k.Env.SIMD, Instructions: uint32(g.encoded.Instructions), Registers: uint32(g.code.Registers),
		SpillBytes: uint32(g.code.SpillBytes), LocalBytes: k.Env.LocalBytes,
	}
	k.Narrow = g.narrowCode()
	g.Program.Kernels = append(g.Program.Kernels, k)
	return report
}

// Finish completes the program's data. Nothing may be added afterwards.
func (g *Generator) Finish() *zebin.Program {
	g.Program.Files = g.module.Files
	g.writeData()
	return &g.Program
}

// must makes a fault of ours, which no program should cause, an internal compiler error.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
