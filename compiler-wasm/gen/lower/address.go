package lower

import (
	"clhost/abi/zebin"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// A route is the way that an access reaches its memory.
type route uint8

const (
	toLocal   route = iota
	toPrivate       // scratch space, after the spills
	toArray         // registers
	toSurface       // a 32-bit offset into the surface of a buffer argument
	toSymbol        // a variable's address plus a 32-bit offset
	toLow           // a 32-bit address: all that Gen7 has
	toWide          // a 64-bit address
)

// addressPart is the part of its pointer that an access by this route starts from.
func (l *Lowerer) addressPart(access *ir.Inst, r route) part {
	if r == toSurface || r == toSymbol || r == toArray || r == toPrivate && l.old.Insts[l.originOf(access)].Op == ir.OpAlloca {
		return offset
	}
	return low
}

// bindFor gives a surface to the buffer that an access reaches, which decides its route.
func (l *Lowerer) bindFor(access *ir.Inst) {
	if buffer := l.originOf(access); l.old.Insts[buffer].Op == ir.OpArg && takesOffsets(access) {
		l.bindBuffer(buffer)
	}
}

func (l *Lowerer) addressNeeds(access *ir.Inst) partSet {
	r := l.route(access)
	if r == toWide {
		return needWhole
	}
	return 1 << l.addressPart(access, r)
}

// addsQwords reports whether one instruction adds a dword to a qword.
func (l *Lowerer) addsQwords() bool { return l.Device.Int64 && !l.Device.Restricted64 }

// takesOffsets reports whether an access to a buffer or a variable can do with an offset into it.
// Only the messages with 64-bit addresses have 64-bit atomics.
func takesOffsets(access *ir.Inst) bool {
	space := access.Access.Space()
	return space != ir.Local && space != ir.Private && (access.Op != ir.OpAtomic || access.Type != ir.I64)
}

func (l *Lowerer) route(access *ir.Inst) route {
	if len(l.Arrays) > 0 && l.arrayOf(access) >= 0 {
		return toArray
	}
	switch access.Access.Space() {
	case ir.Local:
		return toLocal
	case ir.Private:
		return toPrivate
	}
	if origin := l.originOf(access); takesOffsets(access) {
		switch op := l.old.Insts[origin].Op; {
		case op == ir.OpArg && l.hasSurface(origin):
			return toSurface
		case op == ir.OpSymbol && l.addsQwords():
			return toSymbol
		}
	}
	if !l.Device.Gen.Has(device.WideAddresses) {
		return toLow
	}
	return toWide
}

// address gives the message and its first operands for some bytes past an access's pointer.
func (l *Lowerer) address(access *ir.Inst, f form, bytes int64) (m Message, operands [FirstData]ir.Value) {
	pointer, route := access.Args[0], l.route(access)
	parts := l.parts[pointer]
	if f != asWritten {
		parts = l.blockStart(access, f)
	}
	m.Surface, m.Region = isa.SurfaceStateless, l.regionOf(access)
	if l.Device.Suffers(device.NoStatelessUntyped) {
		m.Surface = zebin.MemorySlot
	}
	base, start := l.Func.Undef(ir.F64), parts[l.addressPart(access, route)]
	switch route {
	case toArray:
		m.Surface, m.InRegisters = uint8(l.arrayOf(access)), true
	case toLocal:
		m.Surface = isa.SurfaceLocal
	case toPrivate:
		operands = l.privateAddress(&m, access, start, bytes)
		return m, operands
	case toSurface:
		m.Surface = l.surface(l.originOf(access))
	case toSymbol:
		m.Wide = true
		base = l.Func.Leaf(ir.OpSymbol, ir.F64, l.old.Insts[l.originOf(access)].Aux)
	case toWide:
		m.Wide = true
		at, rest := pair{parts[low], parts[high]}, l.Func.Undef(ir.I32)
		if bytes != 0 && l.addsQwords() && bytes == int64(int32(bytes)) {
			rest = l.constant(bytes)
		} else if bytes != 0 {
			at = l.sum(ir.OpAdd, at, pair{l.constant(bytes), l.constant(bytes >> 32)}, needWhole)
		}
		return m, [FirstData]ir.Value{l.pack(at.low, at.high), rest}
	}
	return m, [FirstData]ir.Value{base, l.withConstant(ir.OpAdd, start, bytes)}
}

// widen gives a message with a 32-bit stateless address a 64-bit one.
func (l *Lowerer) widen(m *Message, operands *[FirstData]ir.Value) {
	m.Wide = true
	*operands = [FirstData]ir.Value{l.pack(operands[Offset], l.constant(0)), l.Func.Undef(ir.I32)}
}

// variable gives the parts of the address of one of the module's variables.
func (l *Lowerer) variable(index int64) [numParts]ir.Value {
	variable := &l.Module.Variables[index]
	if variable.Space == ir.Local {
		at := l.localOffset(index)
		return [numParts]ir.Value{l.constant(at), l.constant(ir.LocalTag), l.constant(at)}
	}
	half := func(high bool) ir.Value {
		return l.Func.Leaf(ir.OpSymbol, ir.I32, int64(mach.NewSymbolHalf(int(index), high)))
	}
	return [numParts]ir.Value{half(false), half(true), l.constant(0)}
}

// localOffset places a local variable when the first function names it.
func (l *Lowerer) localOffset(index int64) int64 {
	at, placed := l.localOffsets[index]
	if !placed {
		variable := &l.Module.Variables[index]
		at = reserve(&l.localBytes, variable.Size, variable.Align)
		l.localOffsets[index] = at
	}
	return at
}

// reserve takes whole dwords from the end of an area.
func reserve(end *int64, size, align int64) int64 {
	at := (*end + max(align, 1) - 1) &^ (max(align, 1) - 1)
	*end = at + (size+3)&^3
	return at
}

func (l *Lowerer) atomic(v ir.Value, in *ir.Inst) {
	m, address := l.address(in, asWritten, 0)
	m.Atomic, m.Bytes = ir.AtomicOp(in.Aux), uint8(in.Type.Size())
	if m.Bytes == 8 && !m.Wide {
		l.err = Error("this device has 64-bit atomics only in global memory, from Gen8")
	}
	l.Interface.Env.HasGlobalAtomics = l.Interface.Env.HasGlobalAtomics || m.Surface != isa.SurfaceLocal
	args := append(l.work[:0], address[:]...)
	operands := []ir.Value{in.Args[2], in.Args[1]}
	if m.Atomic != ir.AtomicCompareExchange {
		operands = operands[1:]
	}
	for _, operand := range operands {
		first, second := l.dwords(operand)
		if m.Bytes == 8 {
			first = l.pack(first, second)
		}
		args = append(args, first)
	}
	message := l.message(ir.OpExchange, in, m, args)
	first, second := l.row(message, 0), ir.Value(0)
	if m.Bytes == 8 {
		second = l.row(message, 1)
	}
	l.define(v, first, second)
}
