package gen

import (
	"slices"
	"strings"

	"clhost/abi/zebin"
	"clhost/compiler-wasm/gen/emit"
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

// describe puts together what the binary says of a kernel.
func (g *Generator) describe(kernel *ir.Kernel, lowered *lower.Function, code *emit.Code, scratch int) zebin.Kernel {
	k := lowered.Interface
	k.Name, k.Code, k.Lines, k.Relocations = kernel.Name, code.Bytes, code.Lines, g.relocations(code.Symbols)
	k.Attributes = zebin.Attributes{
		ReqdWorkGroupSize: kernel.RequiredSize, WorkGroupSizeHint: kernel.SizeHint,
		VecTypeHint: kernel.VecTypeHint, ReqdSubGroupSize: kernel.RequiredWidth,
	}
	k.Env.SIMD, k.Env.Registers = uint32(g.code.Width), isa.RegCount
	k.Env.RequiredWorkGroupSize, k.Env.RequiredSubGroupSize = kernel.RequiredSize, kernel.RequiredWidth
	k.Env.IndependentForwardProgress, k.Env.PrefersPatches = true, g.prefersPatches()
	if slices.ContainsFunc(g.code.Insts, func(in mach.Inst) bool { return in.Op == isa.Wait }) {
		k.Env.Barriers = 1
	}
	k.PerThread = []zebin.PerThreadArg{{Type: zebin.LocalID, Size: uint32(3 * lower.LocalIDBytes(g.code.Width))}}
	if scratch > 0 {
		k.Memory = []zebin.MemoryBuffer{zebin.Scratch(uint32(scratch))}
	}
	if bytes := g.lowerer.BufferedPrivate; bytes > 0 {
		k.Memory = append(k.Memory, zebin.Private(uint32(bytes)))
	}
	for i := range kernel.Args {
		k.Args = append(k.Args, describeArgument(&kernel.Args[i]))
	}
	return k
}

var (
	spaceQualifiers = [ir.NumSpaces]string{ir.Private: "__private", ir.Global: "__global", ir.Constant: "__constant", ir.Local: "__local"}
	useQualifiers   = [...]string{ir.ReadOnly: "__read_only", ir.WriteOnly: "__write_only", ir.ReadWrite: "__read_write"}
)

func describeArgument(arg *ir.KernelArg) zebin.ArgInfo {
	info := zebin.ArgInfo{Name: arg.Name, TypeName: arg.TypeName, AddressQualifier: spaceQualifiers[ir.Private], Size: uint32(ir.I64.Size())}
	switch arg.Kind {
	case ir.ArgValue:
		info.Size = uint32(arg.Size)
	case ir.ArgPointer:
		info.AddressQualifier = spaceQualifiers[arg.Space]
	case ir.ArgImage:
		info.AddressQualifier, info.AccessQualifier = spaceQualifiers[ir.Global], useQualifiers[arg.Use]
	}
	var qualifiers []string
	for i, has := range [...]bool{arg.Const, arg.Restrict, arg.Volatile} {
		if has {
			qualifiers = append(qualifiers, [...]string{"const", "restrict", "volatile"}[i])
		}
	}
	info.TypeQualifiers = strings.Join(qualifiers, " ")
	return info
}
