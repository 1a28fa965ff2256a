// Package lower rewrites an optimised kernel in the terms of the hardware.
//
// Afterwards integers are I32: an I64 is two values, and narrower ones
// lie in the low bits of one, with anything above. Loads and stores are
// messages to surfaces, and arguments are dwords of the payload. Only the parts
// that something needs are made, so most 64-bit address arithmetic never is.
package lower

import (
	"slices"

	"clhost/abi/zebin"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/ir/diverge"
	"clhost/compiler-wasm/opt"
	"clhost/gpu/device"
)

// Kernel is what a lowered kernel shares with its subroutines.
type Kernel struct {
	// Functions are the subroutines, in the order that calls index, and then the kernel's own.
	Functions []*Function
	// Interface is what the host must know, as far as it does not depend on the code.
	Interface zebin.Kernel
	// PayloadBytes is the size of the cross-thread payload.
	PayloadBytes int64
	// PrivateBytes is the private memory of one work-item.
	PrivateBytes int64
	// Interleaved says that private memory lies as a row of lanes for each dword,
	// so that lanes at one offset share a cache line. Otherwise each lane's bytes are together.
	Interleaved bool
	UsesFloats  bool
	// ReadsWrittenImages says that it has read_write images.
	ReadsWrittenImages bool
}

// Function is a lowered function. In it, an Arg's Aux is a byte offset into the cross-thread
// payload, and an I32 Symbol's is a mach.SymbolHalf. Its parameters and results are I32 or Bool.
type Function struct {
	*Kernel
	Func         *ir.Func
	IsSubroutine bool
	// Lane and PrivateBase are the function's leaves for those system values.
	Lane, PrivateBase ir.Value
	// UsesSmallIntegers says that the source has values of 8 or 16 bits.
	UsesSmallIntegers bool
	// AddsLongs says that some sum carries into a high half.
	AddsLongs bool
	Arrays    []Array
	// ReadsLocalSpans is found by JoinSpans.
	ReadsLocalSpans bool

	// parameters says what each of Func's stands for.
	parameters []parameter
	// privateEnd is where its private memory ends. It starts after that of all its callees.
	privateEnd int64
}

// A part is one of the values that stand for an original one.
type part uint8

const (
	low    part = iota // the whole, unless the original is an I64
	high               // of an I64
	offset             // of a pointer: its distance from the start of its surface or variable
	numParts
)

// A Lowerer keeps its tables from one kernel to the next.
type Lowerer struct {
	Device *device.Device
	Module *ir.Module
	Rules  opt.Rules
	// UseRegisters allows Arrays.
	UseRegisters bool
	// BufferedPrivate, unless 0, moves private memory out of scratch space. It is the PrivateBytes that an earlier try found.
	BufferedPrivate int64

	*Function   // the one at hand
	shared      Kernel
	own         ir.Func // storage for the kernel's own function
	source      *ir.Kernel
	subroutines []*ir.Func
	old         *ir.Func
	width       int64
	cfg         ir.CFG
	lanes       diverge.Analysis
	b           opt.Builder
	block       ir.BlockID
	parts       [][numParts]ir.Value
	needs       []partSet
	// components counts an image read's results up to the last that is needed.
	components []uint8
	origins    []origin
	work       []ir.Value
	// accesses are the loads, stores and atomics.
	accesses, arrayOrigins []ir.Value
	calls                  []ir.Value
	privateStart           pair
	// regions has the origin of each Region from firstOwnRegion on.
	regions []ir.Value
	layout
	merger
	err error
}

// Lower lowers an optimised kernel. The SIMD width matters only if that
// moves data between lanes. The result lasts until the next call.
func (l *Lowerer) Lower(kernel *ir.Kernel, f *ir.Func, width int) (*Kernel, error) {
	l.shared = Kernel{Functions: l.shared.Functions[:0]}
	l.Function = &Function{Kernel: &l.shared}
	l.source, l.subroutines, l.width, l.err = kernel, f.Subroutines, int64(width), nil
	l.startInterface()
	l.Interleaved = !straddlesPrivateDwords(f) && !slices.ContainsFunc(f.Subroutines, straddlesPrivateDwords)
	for _, subroutine := range f.Subroutines {
		l.function(subroutine, ir.NewFunc(subroutine.Name, nil, nil), true)
	}
	l.own.Reset(kernel.Name, nil, nil)
	l.function(f, &l.own, false)
	l.PrivateBytes = l.privateEnd
	l.finishInterface()
	return l.Kernel, l.err
}

// function lowers one function into an empty one.
func (l *Lowerer) function(f, lowered *ir.Func, isSubroutine bool) {
	l.old, l.Function = f, &Function{Kernel: l.Kernel, Func: lowered, IsSubroutine: isSubroutine}
	l.parts = ir.Table(l.parts, len(f.Insts))
	l.runOf = ir.Table(l.runOf, len(f.Insts))
	l.cfg.Sort(f)
	l.findOrigins()
	l.findRegions()
	l.arrayOrigins = l.arrayOrigins[:0]
	l.findNeeds()
	l.chooseArrays()
	l.startFrame()

	for range f.Blocks {
		lowered.NewBlock()
	}
	l.Rules.Lowered = true
	l.b.Start(lowered, l.Rules)
	for _, l.block = range l.cfg.Order {
		l.b.Enter(l.block)
		if l.block == 0 {
			l.leaves()
			if l.BufferedPrivate != 0 {
				l.privateStart = l.findBufferedPrivate()
			}
		}
		l.findRuns(f.Blocks[l.block].Insts)
		for _, v := range f.Blocks[l.block].Insts {
			if l.needs[v] != 0 {
				l.instruction(v)
			}
		}
	}
	l.completePhis()
	l.Lane, l.PrivateBase = l.system(ir.Lane), l.system(ir.PrivateBase)
	l.Functions = append(l.Functions, l.Function)
}

func (l *Lowerer) instruction(v ir.Value) {
	in := &l.old.Insts[v]
	l.b.Loc = in.Loc
	l.UsesFloats = l.UsesFloats || in.Op.In(ir.Float|ir.FloatCompare|ir.FloatConversion) || in.Op == ir.OpCombine && in.Type == ir.F32
	l.UsesSmallIntegers = l.UsesSmallIntegers || in.Type == ir.I8 || in.Type == ir.I16
	switch op := in.Op; {
	case op.Is(ir.Terminator):
		l.terminator(v, in)
	case op == ir.OpPhi || op == ir.OpSelect:
		l.choice(v, in)
	case op == ir.OpCall:
		l.call(v, in)
	case op == ir.OpExtract && l.old.Insts[in.Args[0]].Op == ir.OpCall:
		l.callResult(v, in)
	case op.IsBlock() && l.runs[l.runOf[v]].form == asBlock:
		l.blockAccess(v, in)
	case op.IsLoad():
		l.load(v, in)
	case op.IsStore():
		l.store(v)
	case op == ir.OpShuffle:
		l.shuffle(v, in)
	case op == ir.OpExtract && l.old.Insts[in.Args[0]].Op == ir.OpTileLoad:
		l.defineFromRow(v, l.low(in.Args[0]), in.Aux)
	case op == ir.OpProbe:
		l.probe(v, in)
	case op == ir.OpAtomic:
		l.atomic(v, in)
	case op.In(ir.Image):
		l.parts[v][low] = l.image(v, in)
	case op.In(ir.Conversion):
		l.convert(v, in)
	case l.old.Insts[in.Args[0]].Type == ir.I64:
		l.wide(v, in)
	default:
		l.parts[v][low] = l.narrow(in)
	}
}

func (l *Lowerer) terminator(v ir.Value, in *ir.Inst) {
	succs := l.old.Blocks[l.block].Succs
	switch in.Op {
	case ir.OpJump:
		l.Func.Jump(l.block, succs[0], in.Loc)
	case ir.OpBranch:
		l.Func.Branch(l.block, l.low(in.Args[0]), succs[0], succs[1], in.Loc)
	default:
		l.leave(v, in)
	}
}

// choice lowers a phi or select, part by part.
func (l *Lowerer) choice(v ir.Value, in *ir.Inst) {
	for p := range numParts {
		switch {
		case !l.needs[v].has(p):
		case in.Op == ir.OpPhi:
			l.parts[v][p] = l.Func.Append(l.block, ir.Inst{Op: ir.OpPhi, Type: loweredType(in.Type), Loc: in.Loc})
		default:
			l.parts[v][p] = l.b.Select(l.low(in.Args[0]), l.parts[in.Args[1]][p], l.parts[in.Args[2]][p])
		}
	}
}

func (l *Lowerer) completePhis() {
	for _, b := range l.cfg.Order {
		preds := l.Func.Blocks[b].Preds
		for _, phi := range l.old.Phis(b) {
			args := l.old.Args(phi)
			for p := range numParts {
				if !l.needs[phi].has(p) {
					continue
				}
				l.work = l.work[:0]
				for edge, from := range preds {
					if oldPreds := l.old.Blocks[b].Preds; oldPreds[edge] != from {
						edge = slices.Index(oldPreds, from)
					}
					l.work = append(l.work, l.parts[args[edge]][p])
				}
				l.Func.SetList(l.parts[phi][p], l.work)
			}
		}
	}
}

func loweredType(t ir.Type) ir.Type {
	if t.IsInt() {
		return ir.I32
	}
	return t
}

func (l *Lowerer) low(v ir.Value) ir.Value { return l.parts[v][low] }

func (l *Lowerer) constant(x int64) ir.Value { return l.Func.Const(ir.I32, uint64(x)) }

// withConstant is x op c.
func (l *Lowerer) withConstant(op ir.Op, x ir.Value, c int64) ir.Value {
	return l.b.BinaryConst(op, x, uint64(c))
}

func (l *Lowerer) system(s ir.SystemValue) ir.Value {
	return l.Func.Leaf(ir.OpSystem, ir.I32, int64(s))
}

// Error says why a kernel cannot run on the device.
type Error string

func (e Error) Error() string { return string(e) }
