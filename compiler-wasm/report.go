package compiler

import (
	"cmp"
	"strconv"
	"strings"

	"clhost/abi"
	"clhost/abi/zebin"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/spirv"
	"clhost/gpu/listing"
)

// dumper collects the IR after each pass as NNN-FUNCTION-PASS.ir, if the request wants it.
func (j *job) dumper(module *ir.Module) func(pass string, f *ir.Func) {
	if j.Want&abi.WantDumps == 0 {
		return nil
	}
	place := func(text []byte, loc ir.Loc) []byte {
		return abi.AppendPlace(text, module.Files[loc.File()], loc.Line())
	}
	return func(pass string, f *ir.Func) {
		number := strconv.Itoa(len(j.reply.Dumps))
		for len(number) < 3 {
			number = "0" + number
		}
		j.reply.Dumps = append(j.reply.Dumps, abi.File{Name: number + "-" + f.Name + "-" + pass + ".ir", Data: f.AppendAnnotated(nil, place)})
	}
}

// listSPIRV adds the module's text, if the request wants it. The reader reports a malformed one.
func (j *job) listSPIRV(words []uint32) {
	if j.Want&abi.WantSPIRVText == 0 {
		return
	}
	j.enter("the SPIR-V disassembler")
	if module, err := spirv.Index(words); err == nil {
		j.reply.Dumps = append(j.reply.Dumps, abi.File{Name: "program.spvasm", Data: module.Text()})
	}
}

// list adds each kernel's signature and assembly, if the request wants them.
func (j *job) list(program *zebin.Program) (err error) {
	for i := 0; i < len(program.Kernels) && err == nil; i++ {
		k, report := &program.Kernels[i], &j.reply.Kernels[i]
		if j.Want&abi.WantSignatures != 0 {
			report.Parameters, report.GroupSize = j.parameters(k), k.Attributes.ReqdWorkGroupSize
		}
		if j.Want&abi.WantAssembly != 0 {
			report.Assembly, err = listing.Kernel(j.device, program, k)
		}
	}
	return err
}

// declarer fills j.declared, if the request wants signatures.
func (j *job) declarer() func(kernel, typeName string, pointsToConst bool) {
	if j.Want&abi.WantSignatures == 0 {
		return nil
	}
	j.declared = map[string][]abi.Parameter{}
	return func(kernel, typeName string, pointsToConst bool) {
		j.declared[kernel] = append(j.declared[kernel], abi.Parameter{Type: typeName, Const: pointsToConst})
	}
}

// parameters joins what the source and the binary say. Another front end's SPIR-V may name no types.
func (j *job) parameters(k *zebin.Kernel) []abi.Parameter {
	list := make([]abi.Parameter, len(k.Args))
	copy(list, j.declared[k.Name])
	for i, a := range k.Args {
		list[i] = abi.Parameter{
			Name: a.Name, Type: cmp.Or(list[i].Type, a.TypeName), Space: a.AddressQualifier, Access: a.AccessQualifier,
			Const: list[i].Const || strings.Contains(a.TypeQualifiers, "const"), Size: a.Size,
		}
	}
	for _, a := range k.Payload {
		switch {
		case a.Type != zebin.ByPointer || list[a.Index].Type != "":
		case a.Space == zebin.Sampler:
			list[a.Index].Type = "sampler_t"
		case a.Space == zebin.Image:
			list[a.Index].Type = strings.Replace(string(a.ImageType), "_", "", 1) + "_t"
		}
	}
	return list
}
