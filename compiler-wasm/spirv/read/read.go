// Package read translates OpenCL SPIR-V into the scalar IR.
//
// It reads only the functions, constants and variables that kernels reach. A
// SPIR-V value becomes a list of scalars; an operation becomes IR instructions
// or, where the IR lacks it, calls to the built-in library.
package read

import (
	"errors"
	"strconv"

	"clhost/abi"
	"clhost/abi/probe"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/spirv"
)

// Library supplies built-in functions.
type Library interface {
	// Load makes the named function part of m, and gives its index in m.Funcs.
	Load(m *ir.Module, name string) (index int, ok bool)
}

// Options say how to read a module.
type Options struct {
	Build abi.Options
	// NoIntegerBorder says that the sampler has no border colour for integer images, as on Gen7.
	NoIntegerBorder bool
	// LongConversions says that one instruction converts between I64 and F32 or F64.
	LongConversions bool
	// FlushDenormals says that single precision has none.
	FlushDenormals bool
	// Probes, if set, receives the sites and objects of checked code.
	Probes *probe.Table
}

// Limits that keep a small module from asking for unbounded work.
const (
	maxNesting      = 255     // of types, and of constant expressions
	maxScalars      = 1 << 16 // in one value
	maxValues       = 1 << 23 // in all functions
	maxTypeSize     = 1 << 40
	maxVariableSize = 1<<31 - 1
	maxData         = 256 << 20 // in all initialisers
)

type reader struct {
	*spirv.Module
	options *Options
	library Library // nil while reading the library
	module  *ir.Module

	ids        []idInfo
	types      []*typeInfo
	entries    []int            // the offsets of OpEntryPoints
	modes      map[uint32][]int // the offsets of each function's execution modes
	texts      []uint32         // the ids of OpStrings
	deferred   []int            // the offsets of decorations that need types or constants
	notes      map[string]string
	floatFlags ir.Flags

	functions  []pendingFunction
	calls      []callEdge
	variables  []pendingVariable
	builtins   map[string]int
	textCopies map[int]int
	scratch    int // for support
	locks      int // for support
	budget     int // values that may still be made
	dataBytes  int64

	at int // the offset of the instruction being read
	body
}

// Module translates a module. A fault in its form is a *spirv.Error. The IR has
// consistent types, but only ir.Verify checks that definitions dominate uses.
func Module(words []uint32, library Library, options *Options) (m *ir.Module, err error) {
	defer catch(&err)
	r := newReader(words, options)
	r.library = library
	r.addKernels()
	r.readReached()
	r.noteSources()
	return r.module, nil
}

// Builtins translates the built-in library itself, whose imports are __gen_ intrinsics.
// Its exports are the first of the module's functions, so many of them.
func Builtins(words []uint32) (m *ir.Module, exports int, err error) {
	defer catch(&err)
	r := newReader(words, new(Options))
	r.builtins = map[string]int{}
	for id := range uint32(len(r.ids)) {
		if r.ids[id].marks&markExport != 0 && r.def(id).Op() == spirv.OpFunction {
			r.builtins[r.nameOf(id)] = r.reach(id)
		}
	}
	r.readReached()
	return r.module, len(r.builtins), nil
}

func (r *reader) readReached() {
	for r.current = 0; r.current < len(r.functions); r.current++ {
		r.readFunction(r.functions[r.current])
	}
	for i := 0; i < len(r.variables); i++ {
		r.readInitialiser(r.variables[i])
	}
	r.fillTexts()
	r.checkRecursion()
}

func newReader(words []uint32, options *Options) *reader {
	indexed, err := spirv.Index(words)
	if err != nil {
		panic(failure{err})
	}
	r := &reader{
		Module: indexed, options: options, module: new(ir.Module), ids: make([]idInfo, len(indexed.Defs)),
		types: make([]*typeInfo, 1, 64), modes: map[uint32][]int{}, budget: maxValues,
	}
	if options.Build.MadEnable {
		r.floatFlags |= ir.Contract
	}
	if options.Build.UnsafeMath && options.Build.FiniteMathOnly {
		r.floatFlags |= ir.Contract | ir.Relaxed
	}
	r.readPreamble()
	return r
}

// failure unwinds the reader to its entry point.
type failure struct{ err error }

func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case failure:
		*err = p.err
	default:
		panic(p)
	}
}

// fail reports a fault in the instruction being read.
func (r *reader) fail(problem string) {
	panic(failure{&spirv.Error{Word: r.at, Op: spirv.Op(r.Words[r.at]), Problem: problem}})
}

// refuse reports a fault of the program rather than of its encoding, at a source line if one is known.
func (r *reader) refuse(loc ir.Loc, problem string) {
	if loc.Line() != 0 {
		problem = r.module.Files[loc.File()] + ":" + strconv.Itoa(int(loc.Line())) + ": " + problem
	}
	panic(failure{errors.New(problem)})
}

func (r *reader) overLimit(what string, limit int64) {
	r.refuse(r.loc, what+" is over the limit of "+strconv.FormatInt(limit, 10))
}

// need checks that an instruction has so many words.
func (r *reader) need(in spirv.Inst, words int) {
	if len(in) < words {
		r.fail("too few operands")
	}
}
