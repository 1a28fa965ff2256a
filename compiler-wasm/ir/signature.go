package ir

// wellTyped reports whether v's type and its operands' are those that its Op allows.
func (f *Func) wellTyped(v Value) bool {
	in, args := &f.Insts[v], f.Args(v)
	var types [3]Type
	uniform := true // every operand has the result's type
	for i, arg := range args {
		t := f.Insts[arg].Type
		if t == Void || (t == Tuple) != (in.Op == OpExtract) {
			return false
		}
		uniform = uniform && t == in.Type
		if i < len(types) {
			types[i] = t
		}
	}
	t, x, y, z := in.Type, types[0], types[1], types[2]
	switch in.Op {
	case OpAdd, OpSub, OpMul, OpMinS, OpMinU, OpMaxS, OpMaxU:
		return uniform && t.IsInt()
	case OpDivS, OpDivU, OpRemS, OpRemU:
		return uniform && t.IsInt() && t != I64
	case OpMulHiS, OpMulHiU, OpAbs, OpClz, OpCtz, OpPopcount:
		return uniform && t == I32
	case OpAnd, OpOr, OpXor, OpNot:
		return uniform && (t.IsInt() || t == Bool)
	case OpShl, OpShrS, OpShrU, OpRotl:
		return t.IsInt() && x == t && y == I32
	case OpPtrAdd:
		return uniform && t == I64
	case OpFAdd, OpFMul, OpFma, OpFNeg, OpFAbs, OpFMin, OpFMax:
		return uniform && t.IsFloat()
	case OpFloor, OpCeil, OpFTrunc, OpRoundEven, OpRecip, OpSqrt, OpRsqrt, OpExp2, OpLog2, OpSin, OpCos, OpFDiv, OpPow:
		return uniform && t == F32
	case OpEq, OpNe:
		return t == Bool && x == y && (x.IsInt() || x == Bool)
	case OpLtS, OpLeS, OpLtU, OpLeU:
		return t == Bool && x == y && x.IsInt()
	case OpFEq, OpFNe, OpFLt, OpFLe:
		return t == Bool && x == y && x.IsFloat()
	case OpSelect:
		return x == Bool && y == t && z == t
	case OpCopy, OpPhi, OpSpread:
		return uniform
	case OpInSpace:
		return t == Bool && x == I64
	case OpLoad, OpBlockLoad:
		return x == I64 && t.Size() > 0
	case OpStore, OpBlockStore:
		return t == Void && x == I64 && y.Size() > 0
	case OpAtomic:
		return x == I64 && y == t && t.Size() >= 4
	case OpShuffle:
		return t.Size() > 0 && x == t && y == t && z == I32
	case OpCombine:
		return uniform && t.Size() == 4
	case OpBallot:
		return t == I32 && x == Bool
	case OpBranch:
		return x == Bool
	case OpReturn:
		return f.haveTypes(args, f.Results)
	}
	return !in.Op.In(Conversion) || convertible(in.Op, t, x, y)
}

func convertible(op Op, to, from, second Type) bool {
	switch op {
	case OpTrunc:
		return to.IsInt() && from.IsInt() && to < from
	case OpSExt, OpZExt:
		return to.IsInt() && from < to
	case OpBitcast:
		return to.Bits() == from.Bits() && to.IsFloat() != from.IsFloat()
	case OpFToS, OpFToU:
		return (to == I32 || to == I64) && (from == F32 || from == F64)
	case OpSToF, OpUToF:
		return (from == I32 || from == I64) && (to == F32 || to == F64)
	case OpFConv:
		return to.IsFloat() && from.IsFloat() && (to == F32) != (from == F32)
	case OpPack:
		return to.Bits() == 64 && from == I32 && second == I32
	}
	return to == I32 && from.Bits() == 64
}

func (f *Func) haveTypes(values []Value, types []Type) bool {
	if len(values) != len(types) {
		return false
	}
	for i, v := range values {
		if f.Insts[v].Type != types[i] {
			return false
		}
	}
	return true
}
