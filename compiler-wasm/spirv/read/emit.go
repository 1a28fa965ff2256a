package read

import (
	"math"

	"clhost/compiler-wasm/ir"
)

// emit appends an instruction to the current block.
func (r *reader) emit(op ir.Op, t ir.Type, a, b, c ir.Value) ir.Value {
	f := r.f
	v := ir.Value(len(f.Insts))
	f.Insts = append(f.Insts, ir.Inst{Op: op, Type: t, Args: [3]ir.Value{a, b, c}, Block: r.block, Loc: r.loc})
	r.open = append(r.open, v)
	return v
}

// emitAux appends an instruction that has an Aux.
func (r *reader) emitAux(op ir.Op, t ir.Type, a ir.Value, aux int64) ir.Value {
	v := r.emit(op, t, a, 0, 0)
	r.f.Insts[v].Aux = aux
	return v
}

// emitList appends a variadic instruction.
func (r *reader) emitList(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	v := r.emit(op, t, 0, 0, 0)
	r.f.SetList(v, args)
	return v
}

func (r *reader) typeOfValue(v ir.Value) ir.Type { return r.f.Insts[v].Type }

func (r *reader) unary(op ir.Op, a ir.Value) ir.Value { return r.emit(op, r.typeOfValue(a), a, 0, 0) }

func (r *reader) binary(op ir.Op, a, b ir.Value) ir.Value {
	return r.emit(op, r.typeOfValue(a), a, b, 0)
}

// withConst applies op to a and a constant of its type.
func (r *reader) withConst(op ir.Op, a ir.Value, b uint64) ir.Value {
	t := r.typeOfValue(a)
	if op.IsCompare() {
		return r.compare(op, a, r.f.Const(t, b))
	}
	return r.emit(op, t, a, r.f.Const(t, b), 0)
}

func (r *reader) shift(op ir.Op, a ir.Value, count uint) ir.Value {
	if count == 0 {
		return a
	}
	return r.binary(op, a, r.i32(uint32(count)))
}

func (r *reader) compare(op ir.Op, a, b ir.Value) ir.Value { return r.emit(op, ir.Bool, a, b, 0) }

func (r *reader) choose(condition, yes, no ir.Value) ir.Value {
	if yes == no {
		return yes
	}
	return r.emit(ir.OpSelect, r.typeOfValue(yes), condition, yes, no)
}

// flagged qualifies a new instruction with the flags of the SPIR-V instruction being read.
func (r *reader) flagged(v ir.Value) ir.Value {
	r.f.Insts[v].Flags = r.flags
	return v
}

func (r *reader) i32(x uint32) ir.Value { return r.f.Const(ir.I32, uint64(x)) }

func (r *reader) i64(x int64) ir.Value { return r.f.Const(ir.I64, uint64(x)) }

// signBit is the top bit of a type.
func signBit(t ir.Type) uint64 { return 1 << (t.Bits() - 1) }

// fractionBits is the width of a float type's fraction.
func fractionBits(t ir.Type) uint {
	switch t {
	case ir.F16:
		return 10
	case ir.F32:
		return 23
	}
	return 52
}

// infinityBits is also the mask of a float type's exponent.
func infinityBits(t ir.Type) uint64 { return (signBit(t) - 1) & (math.MaxUint64 << fractionBits(t)) }

// resize changes an integer's width.
func (r *reader) resize(v ir.Value, to ir.Type, signed bool) ir.Value {
	in := &r.f.Insts[v]
	switch {
	case in.Type == to:
		return v
	case in.Op == ir.OpConst && signed:
		return r.f.Const(to, uint64(in.Type.SignExtend(uint64(in.Aux))))
	case in.Op == ir.OpConst:
		return r.f.Const(to, uint64(in.Aux))
	case to < in.Type:
		if (in.Op == ir.OpZExt || in.Op == ir.OpSExt) && r.typeOfValue(in.Args[0]) == to {
			return in.Args[0]
		}
		return r.emit(ir.OpTrunc, to, v, 0, 0)
	case signed:
		return r.emit(ir.OpSExt, to, v, 0, 0)
	}
	return r.emit(ir.OpZExt, to, v, 0, 0)
}

// reinterpret gives v's bits another type of the same size.
func (r *reader) reinterpret(v ir.Value, to ir.Type) ir.Value {
	switch in := &r.f.Insts[v]; {
	case in.Type == to:
		return v
	case in.Op == ir.OpConst:
		return r.f.Const(to, uint64(in.Aux))
	}
	return r.emit(ir.OpBitcast, to, v, 0, 0)
}

// bitsOf is v as an integer.
func (r *reader) bitsOf(v ir.Value) ir.Value {
	return r.reinterpret(v, ir.IntOfSize(r.typeOfValue(v).Size()))
}

// isNegative tests the top bit of an integer or float.
func (r *reader) isNegative(v ir.Value) ir.Value {
	if r.typeOfValue(v).Size() == 8 {
		v = r.emit(ir.OpHigh, ir.I32, v, 0, 0)
	}
	return r.withConst(ir.OpLtS, r.bitsOf(v), 0)
}

// offsetBy adds a constant to a pointer.
func (r *reader) offsetBy(pointer ir.Value, offset int64) ir.Value {
	if offset == 0 {
		return pointer
	}
	base, more := r.splitOffset(pointer)
	return r.binary(ir.OpPtrAdd, base, r.i64(offset+more))
}

// splitOffset undoes offsetBy.
func (r *reader) splitOffset(pointer ir.Value) (base ir.Value, offset int64) {
	if in := &r.f.Insts[pointer]; in.Op == ir.OpPtrAdd {
		if by := &r.f.Insts[in.Args[1]]; by.Op == ir.OpConst {
			return in.Args[0], by.Aux
		}
	}
	return pointer, 0
}

// indexBy adds a signed index times a stride to a pointer.
func (r *reader) indexBy(pointer, index ir.Value, stride int64) ir.Value {
	index = r.resize(index, ir.I64, true)
	if n, ok := r.f.ConstBits(index); ok {
		return r.offsetBy(pointer, int64(n)*stride)
	}
	if count, ok := logarithm(uint64(stride)); ok {
		index = r.shift(ir.OpShl, index, count)
	} else {
		index = r.withConst(ir.OpMul, index, uint64(stride))
	}
	return r.binary(ir.OpPtrAdd, pointer, index)
}
