package lower

import (
	"math/bits"

	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
)

// extend makes the bits of x above a narrow type zeros, or copies of its sign.
func (l *Lowerer) extend(x ir.Value, t ir.Type, signed bool) ir.Value {
	switch {
	case t != ir.I8 && t != ir.I16:
		return x
	case !signed:
		return l.withConstant(ir.OpAnd, x, int64(t.Mask()))
	case l.signedBits(x, 3) <= t.Bits():
		return x
	}
	spare, skipped := int64(32-t.Bits()), int64(0)
	if in := &l.Func.Insts[x]; in.Op == ir.OpShrU {
		if by, constant := l.Func.ConstBits(in.Args[1]); constant && int64(by) <= spare {
			x, skipped = in.Args[0], int64(by)
		}
	}
	return l.withConstant(ir.OpShrS, l.withConstant(ir.OpShl, x, spare-skipped), spare)
}

// signedBits is a width that x is known to fit as a signed number.
func (l *Lowerer) signedBits(x ir.Value, depth int) uint {
	switch in := l.Func.Insts[x]; {
	case in.Op == ir.OpConst:
		return 1 + uint(bits.Len32(uint32(int32(in.Aux)^int32(in.Aux)>>31)))
	case depth == 0:
	case in.Op == ir.OpShrS:
		if by, constant := l.Func.ConstBits(in.Args[1]); constant {
			return max(l.signedBits(in.Args[0], depth-1), uint(by%32)+1) - uint(by%32)
		}
	case in.Op == ir.OpMinS, in.Op == ir.OpMaxS, in.Op == ir.OpOr, in.Op == ir.OpXor:
		return max(l.signedBits(in.Args[0], depth-1), l.signedBits(in.Args[1], depth-1))
	case in.Op == ir.OpSelect:
		return max(l.signedBits(in.Args[1], depth-1), l.signedBits(in.Args[2], depth-1))
	}
	return 32
}

// narrow lowers an operation whose operands each take one value.
func (l *Lowerer) narrow(in *ir.Inst) ir.Value {
	out := ir.Inst{Op: in.Op, Type: loweredType(in.Type), Flags: in.Flags, Aux: in.Aux}
	args := out.Args[:in.Op.Arity()]
	for k := range args {
		args[k] = l.low(in.Args[k])
	}
	switch t := l.old.Insts[in.Args[0]].Type; {
	case t == ir.F16 && !l.Device.Gen.Has(device.HalfArithmetic):
		return l.half(out)
	case in.Op == ir.OpRotl && (t != ir.I32 || !l.Device.Gen.Has(device.Rotates)):
		return l.rotate(args[0], args[1], t)
	case t == ir.I8 || t == ir.I16:
		out.Flags = 0
		l.cleanOperands(in.Op, args, t)
	}
	return l.b.Emit(out)
}

// cleanOperands extends the operands of an operation in which high bits affect low ones.
func (l *Lowerer) cleanOperands(op ir.Op, args []ir.Value, t ir.Type) {
	switch op {
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		if op != ir.OpShl {
			args[0] = l.extend(args[0], t, op == ir.OpShrS)
		}
		args[1] = l.withConstant(ir.OpAnd, args[1], int64(t.Bits()-1))
	case ir.OpDivS, ir.OpRemS, ir.OpMinS, ir.OpMaxS, ir.OpLtS, ir.OpLeS:
		args[0], args[1] = l.extend(args[0], t, true), l.extend(args[1], t, true)
	case ir.OpDivU, ir.OpRemU, ir.OpMinU, ir.OpMaxU, ir.OpLtU, ir.OpLeU, ir.OpEq, ir.OpNe:
		args[0], args[1] = l.extend(args[0], t, false), l.extend(args[1], t, false)
	}
}

func (l *Lowerer) rotate(x, count ir.Value, t ir.Type) ir.Value {
	width := int64(t.Bits())
	if width < 32 {
		x, count = l.extend(x, t, false), l.withConstant(ir.OpAnd, count, width-1)
	}
	back := l.b.Binary(ir.OpSub, l.constant(width), count)
	return l.b.Binary(ir.OpOr, l.b.Binary(ir.OpShl, x, count), l.b.Binary(ir.OpShrU, x, back))
}

// half computes in single precision, which is wide enough that rounding twice changes no sum or product.
func (l *Lowerer) half(in ir.Inst) ir.Value {
	switch in.Op {
	case ir.OpFNeg, ir.OpFAbs:
		return l.b.Emit(in)
	}
	for k := range in.Op.Arity() {
		in.Args[k] = l.b.Unary(ir.OpFConv, ir.F32, in.Args[k])
	}
	if in.Op.IsCompare() {
		return l.b.Emit(in)
	}
	in.Type = ir.F32
	return l.b.Unary(ir.OpFConv, ir.F16, l.b.Emit(in))
}

func (l *Lowerer) convert(v ir.Value, in *ir.Inst) {
	from, x, out := l.old.Insts[in.Args[0]].Type, l.parts[in.Args[0]], &l.parts[v]
	switch {
	case in.Op == ir.OpTrunc, in.Op == ir.OpLow && from == ir.I64:
		out[low] = x[low]
	case in.Op == ir.OpHigh && from == ir.I64:
		out[low] = x[high]
	case in.Op == ir.OpSExt || in.Op == ir.OpZExt:
		out[low] = l.extend(x[low], from, in.Op == ir.OpSExt)
		if from == ir.Bool {
			out[low] = l.b.Unary(in.Op, ir.I32, x[low])
		}
		out[high] = l.constant(0)
		if in.Op == ir.OpSExt && l.needs[v].has(high) {
			out[high] = l.withConstant(ir.OpShrS, out[low], 31)
		}
	case in.Op.In(ir.FloatConversion) && in.Type == ir.I64:
		qword := l.b.Emit(ir.Inst{Op: ir.OpToQword, Type: ir.F64, Args: [3]ir.Value{x[low]}, Aux: int64(ir.Truth(in.Op == ir.OpFToS))})
		out[low], out[high] = l.b.Unary(ir.OpLow, ir.I32, qword), l.b.Unary(ir.OpHigh, ir.I32, qword)
	case in.Op.In(ir.FloatConversion) && from == ir.I64:
		qword := l.pack(x[low], x[high])
		out[low] = l.b.Emit(ir.Inst{Op: ir.OpFromQword, Type: in.Type, Args: [3]ir.Value{qword}, Aux: int64(ir.Truth(in.Op == ir.OpSToF))})
	case in.Op == ir.OpPack:
		l.define(v, x[low], l.low(in.Args[1]))
	case in.Op == ir.OpBitcast:
		first, second := l.dwords(in.Args[0])
		l.define(v, first, second)
	default:
		out[low] = l.b.Unary(in.Op, in.Type, x[low])
	}
}

// define gives v its value from the dwords that hold its bits.
func (l *Lowerer) define(v, first, second ir.Value) {
	switch l.old.Insts[v].Type {
	case ir.F64:
		first = l.pack(first, second)
	case ir.F32:
		first = l.b.Unary(ir.OpBitcast, ir.F32, first)
	case ir.F16:
		first = l.b.Unary(ir.OpBitcast, ir.F16, l.b.Unary(ir.OpTrunc, ir.I16, first))
	}
	l.parts[v][low], l.parts[v][high] = first, second
}

// dwords are the I32 that hold v's bits. The second is 0 unless v has 64.
func (l *Lowerer) dwords(v ir.Value) (first, second ir.Value) {
	x := l.parts[v]
	switch l.old.Insts[v].Type {
	case ir.F64:
		return l.b.Unary(ir.OpLow, ir.I32, x[low]), l.b.Unary(ir.OpHigh, ir.I32, x[low])
	case ir.F32:
		return l.b.Unary(ir.OpBitcast, ir.I32, x[low]), 0
	case ir.F16:
		return l.b.Unary(ir.OpZExt, ir.I32, l.b.Unary(ir.OpBitcast, ir.I16, x[low])), 0
	}
	return x[low], x[high]
}

// pack joins two dwords in one register. It is typed F64 even when it is an address.
func (l *Lowerer) pack(first, second ir.Value) ir.Value {
	return l.b.Emit(ir.Inst{Op: ir.OpPack, Type: ir.F64, Args: [3]ir.Value{first, second}})
}
