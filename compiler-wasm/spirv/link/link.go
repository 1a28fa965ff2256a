// Package link joins SPIR-V objects into one module.
//
// Equal types become one, and each import becomes the export of its name.
// Imports that nothing exports stay open, so the result can be linked again;
// the reader reports those that a kernel reaches. Debug instruction sets are
// dropped, and line information is kept.
package link

import (
	"errors"
	"slices"
	"strconv"

	"clhost/compiler-wasm/spirv"
)

// The sections of a module, in order.
const (
	capabilities = iota
	extensions
	preface // the instruction set and the memory model
	entryPoints
	executionModes
	sources
	names
	annotations
	globals
	declarations
	definitions
	numSections
)

type linker struct {
	objects  []*object
	sections [numSections][]uint32
	bound    uint32
	version  uint32
	openCL   uint32

	// unique finds the types, constants, capabilities and extensions already written, by their words.
	unique  map[string]uint32
	exports map[string]symbol
	kernels map[string]bool
	// shared are the variables that entry points must list.
	shared []uint32

	places []int // scratch for operands
}

// object is one input.
type object struct {
	*spirv.Module
	number int
	ids    []idInfo
	openCL uint32
}

type idInfo struct {
	// linked is the id in the result, or 0 until one is needed.
	linked uint32
	// linkage is the offset of the LinkageAttributes decoration.
	linkage uint32
	// export is what an import resolves to.
	export *symbol

	packed, decorated bool
	// merged ids take their names and decorations from elsewhere.
	merged bool
	// waiting marks a variable, or a constant made from one, that is still to be written.
	waiting bool
}

// symbol is an id of an object.
type symbol struct {
	*object
	id uint32
}

// failure unwinds the linker to its entry point.
type failure struct{ error }

// Modules links objects. It gives a lone one back unchanged.
func Modules(modules [][]uint32) (linked []uint32, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p.error
		default:
			panic(p)
		}
	}()
	l := &linker{bound: 1, unique: map[string]uint32{}, exports: map[string]symbol{}, kernels: map[string]bool{}}
	for i, words := range modules {
		l.add(words, i+1)
	}
	switch len(modules) {
	case 0:
		return nil, errors.New("there is nothing to link")
	case 1:
		return modules[0], nil
	}
	l.openCL = l.newID()
	for _, step := range [...]func(*object){l.writeTypes, l.resolveImports, l.writeVariables, l.writeFunctions, l.writePreamble} {
		for _, o := range l.objects {
			step(o)
		}
	}
	set := spirv.Append(nil, spirv.OpExtInstImport, spirv.AppendString([]uint32{l.openCL}, spirv.OpenCLStd)...)
	l.sections[preface] = spirv.Append(set, spirv.OpMemoryModel, spirv.AddressingModelPhysical64, spirv.MemoryModelOpenCL)
	return append([]uint32{spirv.MagicNumber, l.version, 0, l.bound, 0}, slices.Concat(l.sections[:]...)...), nil
}

func (o *object) reject(err error) {
	panic(failure{errors.New("object " + strconv.Itoa(o.number) + ": " + err.Error())})
}

func (o *object) fail(at int, problem string) {
	o.reject(&spirv.Error{Word: at, Op: spirv.Op(o.Words[at]), Problem: problem})
}

// each visits the instructions between two offsets.
func (o *object) each(from, to int, visit func(at int, in spirv.Inst)) {
	for at := from; at < to; {
		in := o.At(at)
		visit(at, in)
		at += len(in)
	}
}

func (o *object) def(id uint32) spirv.Inst { return o.At(int(o.Defs[id])) }

// add checks an object and notes its exports. Afterwards all its ids are known to be defined.
func (l *linker) add(words []uint32, number int) {
	m, err := spirv.Index(words)
	o := &object{Module: m, number: number}
	if err != nil {
		o.reject(err)
	}
	o.ids = make([]idInfo, len(m.Defs))
	l.objects, l.version = append(l.objects, o), max(l.version, words[spirv.VersionWord])
	o.each(spirv.HeaderWords, len(words), func(at int, in spirv.Inst) {
		for _, i := range l.operands(o, in) {
			if !o.defines(in[i]) {
				o.fail(at, spirv.IDName(in[i])+" is not defined")
			}
		}
		switch in.Op() {
		case spirv.OpExtInstImport:
			if spirv.String(in[2:]) == spirv.OpenCLStd {
				o.openCL = in[1]
			}
		case spirv.OpMemoryModel:
			if in[1] != spirv.AddressingModelPhysical64 || in[2] != spirv.MemoryModelOpenCL {
				o.fail(at, "only Physical64 addressing with the OpenCL memory model is supported")
			}
		case spirv.OpDecorate:
			l.noteDecoration(o, at, in)
		case spirv.OpGroupDecorate:
			for _, id := range in[2:] {
				o.ids[id].decorated = true
			}
		}
	})
}

func (o *object) defines(id uint32) bool { return id < uint32(len(o.Defs)) && o.Defs[id] != 0 }

func (l *linker) noteDecoration(o *object, at int, in spirv.Inst) {
	info := &o.ids[in[1]]
	switch in[2] {
	case spirv.DecorationCPacked:
		info.packed = true
	case spirv.DecorationLinkageAttributes:
		if op := o.def(in[1]).Op(); len(in) < 5 || op != spirv.OpFunction && op != spirv.OpVariable {
			o.fail(at, "linkage needs a name, a type, and a function or variable")
		}
		info.linkage = uint32(at)
		if in[len(in)-1] != spirv.LinkageTypeImport {
			l.addExport(symbol{o, in[1]})
		}
	default:
		info.decorated = true
	}
}

// operands lists the words of an instruction that are ids, until the next call.
func (l *linker) operands(o *object, in spirv.Inst) []int {
	caseWords := 1
	if in.Op() == spirv.OpSwitch && o.defines(in[1]) {
		if value := o.def(in[1]); value.Op().ResultWord() == 2 && o.defines(value[1]) {
			if t := o.def(value[1]); t.Op() == spirv.OpTypeInt && t[2] == 64 {
				caseWords = 2
			}
		}
	}
	l.places = in.IDOperands(l.places[:0], caseWords, in.Op() == spirv.OpExtInst && in[3] == o.openCL)
	return l.places
}

func (l *linker) newID() uint32 {
	l.bound++
	return l.bound - 1
}

// linked is what an object's id becomes.
func (l *linker) linked(o *object, id uint32) uint32 {
	info := &o.ids[id]
	if info.linked == 0 {
		info.linked = l.newID()
	}
	return info.linked
}

// write copies an instruction to the end of a section, renumbered.
func (l *linker) write(section int, o *object, in spirv.Inst) {
	start := len(l.sections[section])
	l.sections[section] = append(l.sections[section], in...)
	for _, i := range l.operands(o, in) {
		l.sections[section][start+i] = l.linked(o, in[i])
	}
}

func (l *linker) writePreamble(o *object) {
	o.each(spirv.HeaderWords, o.Functions, func(_ int, in spirv.Inst) {
		switch in.Op() {
		case spirv.OpCapability:
			l.writeOnce(capabilities, in)
		case spirv.OpExtension:
			l.writeOnce(extensions, in)
		case spirv.OpEntryPoint:
			l.writeEntryPoint(o, in)
		case spirv.OpExecutionMode, spirv.OpExecutionModeId:
			l.write(executionModes, o, in)
		case spirv.OpString, spirv.OpSource, spirv.OpSourceContinued, spirv.OpSourceExtension:
			l.write(sources, o, in)
		case spirv.OpName, spirv.OpMemberName:
			if !o.ids[in[1]].merged {
				l.write(names, o, in)
			}
		case spirv.OpDecorate, spirv.OpDecorateId, spirv.OpDecorateString, spirv.OpMemberDecorate, spirv.OpMemberDecorateString:
			if info := &o.ids[in[1]]; !info.merged && info.export == nil {
				l.write(annotations, o, in)
			}
		case spirv.OpDecorationGroup, spirv.OpGroupDecorate, spirv.OpGroupMemberDecorate:
			l.write(annotations, o, in)
		}
	})
}

func (l *linker) writeOnce(section int, in spirv.Inst) {
	if key := string(spirv.Bytes(in)); l.unique[key] == 0 {
		l.unique[key] = 1
		l.sections[section] = append(l.sections[section], in...)
	}
}

// writeEntryPoint lists every variable as the interface, which may exceed what a kernel uses.
func (l *linker) writeEntryPoint(o *object, in spirv.Inst) {
	const longest = 1<<16 - 1
	name := spirv.String(in[3:])
	if l.kernels[name] {
		panic(failure{errors.New("kernel '" + name + "' is defined in more than one object")})
	}
	l.kernels[name] = true
	operands := append(spirv.AppendString([]uint32{in[1], l.linked(o, in[2])}, name), l.shared...)
	l.sections[entryPoints] = spirv.Append(l.sections[entryPoints], spirv.OpEntryPoint, operands[:min(len(operands), longest-1)]...)
}
