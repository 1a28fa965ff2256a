// Package opt turns each kernel into one optimised function, and the few subroutines that it still calls.
//
// Most of the work happens in rewrite, which copies a function through a folding
// Builder and, in the same sweep, inlines, promotes, unrolls and forwards memory.
// The other passes are small and work in place. docs/compiler.md walks them in order.
package opt

import (
	"errors"

	"clhost/abi"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/ir/diverge"
)

// Options are what a build asks of the optimiser.
type Options struct {
	// Skip is the steps to leave out.
	Skip abi.Steps
	// FlushDenormals says that the kernel will run with denormals flushed.
	FlushDenormals bool
	// Verify checks the function after each pass, and panics at a fault.
	Verify bool
	// Dump, if set, sees the function after each pass.
	Dump func(pass, function string, code ir.Printable)
}

// stage is a set of the jobs that a pass takes part in.
type stage uint8

const (
	forCallee stage = 1 << iota
	forKernel
	forAll = forCallee | forKernel
)

type pass struct {
	name   string
	run    func(*Optimizer)
	stages stage
	// step is what skips the pass, or 0 if the code generator cannot do without it.
	step abi.Steps
	// again, if set, makes the pass run as long as it holds, with dead code removed after each run.
	again func(*Optimizer) bool
	// survey, if set, gathers what again and run need to know.
	survey func(*Optimizer)
}

var passes = [...]pass{
	{name: "reducible", run: (*Optimizer).makeReducible, stages: forAll},
	{name: "inline", run: (*Optimizer).rewrite, stages: forAll},
	{name: "dead code", run: (*Optimizer).deadCode, stages: forAll},
	{name: "promote", run: (*Optimizer).rewrite, stages: forAll, survey: (*Optimizer).analyze, again: (*Optimizer).canPromoteOrUnroll},
	{name: "tables", run: (*Optimizer).shareTables, stages: forKernel, step: abi.StepTables},
	{name: "spaces", run: (*Optimizer).resolveSpaces, stages: forKernel},
	{name: "images", run: (*Optimizer).resolveImages, stages: forKernel},
	{name: "thread", run: (*Optimizer).thread, stages: forAll, step: abi.StepThread},
	{name: "flatten", run: (*Optimizer).flatten, stages: forAll, step: abi.StepFlatten},
	{name: "guards", run: (*Optimizer).flattenGuards, stages: forKernel, step: abi.StepGuards},
	{name: "fuse", run: (*Optimizer).fuse, stages: forKernel, step: abi.StepFuse},
	{name: "shape loops", run: (*Optimizer).finalRewrite, stages: forKernel},
	{name: "dead code", run: (*Optimizer).deadCode, stages: forAll},
	{name: "refold", run: (*Optimizer).refold, stages: forKernel, again: (*Optimizer).isUnfolded},
	{name: "sink", run: (*Optimizer).sink, stages: forKernel, step: abi.StepSink},
	{name: "hoist", run: (*Optimizer).hoist, stages: forKernel, step: abi.StepHoist},
	{name: "compact", run: (*Optimizer).compact, stages: forAll},
}

// maxRounds bounds a repeated pass. Each round removes one level of pointers to private pointers.
const maxRounds = 12

// Optimizer optimises the functions of one module, each callee once, and reuses its storage.
type Optimizer struct {
	module  *ir.Module
	options Options
	callees []callee // by index in Module.Funcs
	kept    int      // instructions in all optimised callees
	clock   int      // orders what happens to callees

	// variants are the subroutines of the kernel at hand, and variantsOf indexes them by callee.
	variants   []*variant
	variantsOf map[int][]int
	variant    *variant // the one being optimised, or nil

	f      *ir.Func
	kernel *ir.Kernel // nil in a callee
	width  uint64     // of the kernel's threads, or 0 if it is not known
	pass   string
	err    error
	// unfolded says that f has changed in a way that folding may profit from.
	unfolded bool
	// swept says that f has not been rebuilt since dead code was last removed.
	swept bool

	buffers  [2]ir.Func // rewrite copies from one to the other
	builder  Builder
	rewriter rewriter
	shape    shape
	slots    slotPlan
	cfg      ir.CFG
	lanes    diverge.Analysis
	marks    []uint8
	values   []ir.Value
}

// New makes an optimiser for m, whose functions it may change in ways that keep their meaning.
func New(m *ir.Module, options Options) *Optimizer { return &Optimizer{module: m, options: options} }

// Kernel gives k's code in the form that the code generator needs. In it and its Subroutines:
//   - there is no PureCall, Copy, InSpace or Generic access, and at most one Return;
//   - every block is reachable, and every loop has one entry edge and one latch;
//   - images and samplers are Arg or Const.
//
// The SIMD width is folded in, unless it is given as 0. The result lasts until the next call.
func (o *Optimizer) Kernel(k *ir.Kernel, width int) (*ir.Func, error) {
	f, err := o.kernelWith(k, width, o.mostSharing(width))
	if errors.Is(err, errUnknownHandle) {
		return o.kernelWith(k, width, shareNothing) // a call may have hidden it
	}
	return f, err
}

func (o *Optimizer) kernelWith(k *ir.Kernel, width int, most sharing) (*ir.Func, error) {
	if err := o.prepareCallees(callsOf(k.Func), most); err != nil {
		return nil, err
	}
	o.kernel, o.width = k, uint64(width)
	if err := o.run(k.Func, forKernel); err != nil {
		return nil, err
	}
	return o.addSubroutines()
}

// Library gives Module.Funcs[index] without calls and ready to be inlined. The
// result is right whether or not the kernel that takes it flushes denormals.
func (o *Optimizer) Library(index int) (*ir.Func, error) {
	o.options.FlushDenormals = true
	err := o.prepareCallees([]int{index}, shareNothing)
	return o.callees[index].f, err
}

// Where names the running pass and function, for the report of a crash. It is empty between jobs.
func (o *Optimizer) Where() string {
	if o.pass == "" {
		return ""
	}
	return "pass '" + o.pass + "' on '" + o.f.Name + "'"
}

func (o *Optimizer) run(f *ir.Func, s stage) error {
	o.f, o.err = f, nil
	for i := range passes {
		switch p := &passes[i]; {
		case p.stages&s == 0, !o.does(p.step):
		case p.again == nil:
			o.runPass(p.name, p.run)
		default:
			o.repeatPass(p)
		}
	}
	o.pass = ""
	return o.err
}

func (o *Optimizer) repeatPass(p *pass) {
	for round := 0; round < maxRounds && o.err == nil; round++ {
		if p.survey != nil {
			p.survey(o)
		}
		if !p.again(o) {
			return
		}
		o.runPass(p.name, p.run)
		o.runPass("dead code", (*Optimizer).deadCode)
	}
}

func (o *Optimizer) runPass(name string, run func(*Optimizer)) {
	if o.err != nil {
		return
	}
	o.pass = name
	run(o)
	if o.err != nil {
		return
	}
	if o.options.Dump != nil {
		o.options.Dump(name, o.f.Name, o.f)
	}
	if o.options.Verify {
		if err := ir.Verify(o.f); err != nil {
			panic(err)
		}
	}
}

func (o *Optimizer) fail(message string) {
	if o.err == nil {
		o.err = errors.New(message)
	}
}

func (o *Optimizer) rules() Rules {
	return Rules{
		FlushDenormals: o.options.FlushDenormals,
		Literal:        !o.does(abi.StepAlgebra), Unnumbered: !o.does(abi.StepNumber), Untested: !o.does(abi.StepBranches),
	}
}

func (o *Optimizer) does(step abi.Steps) bool { return !o.options.Skip.Has(step) }
