package compiler

import (
	"strconv"

	"clhost/abi"
	"clhost/abi/zebin"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

// dumper collects the IR after each pass as NNN-FUNCTION-PASS.ir, if the request wants it.
func (j *job) dumper() func(pass string, f *ir.Func) {
	if j.Want&abi.WantDumps == 0 {
		return nil
	}
	return func(pass string, f *ir.Func) {
		number := strconv.Itoa(len(j.reply.Dumps))
		for len(number) < 3 {
			number = "0" + number
		}
		j.reply.Dumps = append(j.reply.Dumps, abi.File{Name: number + "-" + f.Name + "-" + pass + ".ir", Data: f.AppendText(nil)})
	}
}

// list adds each kernel's assembly, if the request wants it.
func (j *job) list(program *zebin.Program) (err error) {
	if j.Want&abi.WantAssembly == 0 {
		return nil
	}
	for i := 0; i < len(program.Kernels) && err == nil; i++ {
		j.reply.Kernels[i].Assembly, err = isa.Disassemble(isa.Gen(j.device.Gen), program.Kernels[i].Code)
	}
	return err
}
