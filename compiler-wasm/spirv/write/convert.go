package write

import (
	"clhost/compiler-wasm/check/builtin"
	"clhost/compiler-wasm/spirv"
	"clhost/compiler-wasm/types"
)

// ones holds 1.0 in each floating kind.
var ones = [...]uint64{types.Half: 0x3c00, types.Float: 0x3f800000, types.Double: 0x3ff0000000000000}

func (w *writer) convert(value uint32, from, to types.Type) uint32 {
	switch {
	case to == types.VoidType || to.IsAggregate():
		return 0
	case w.typeID(from) == w.typeID(to):
		return value
	case from.Kind() == types.Bool:
		one := uint64(1)
		if to.IsFloat() {
			one = ones[to.Kind()]
		} else if to.IsVector() {
			one = -one
		}
		return w.op(spirv.OpSelect, to, value, w.uniform(to, one), w.uniform(to, 0))
	case from.Kind() != types.Pointer || to.Kind() != types.Pointer:
		return w.op(conversion(from, to), to, value)
	}
	target, space := w.Types.Target(from), w.Types.Target(to).Space()
	moved := w.pointerTo(target.In(space))
	switch {
	case target.Space() == space:
	case space == types.Generic:
		value = w.opTyped(spirv.OpPtrCastToGeneric, moved, value)
	default:
		value = w.opTyped(spirv.OpGenericCastToPtr, moved, value)
	}
	return w.bitcast(value, moved, w.typeID(to))
}

func conversion(from, to types.Type) spirv.Op {
	switch {
	case from.Kind() == types.Pointer:
		return spirv.OpConvertPtrToU
	case to.Kind() == types.Pointer:
		return spirv.OpConvertUToPtr
	case from.IsFloat() && to.IsFloat():
		return spirv.OpFConvert
	case from.IsFloat() && to.IsSigned():
		return spirv.OpConvertFToS
	case from.IsFloat():
		return spirv.OpConvertFToU
	case to.IsFloat() && from.IsSigned():
		return spirv.OpConvertSToF
	case to.IsFloat():
		return spirv.OpConvertUToF
	case from.IsSigned():
		return spirv.OpSConvert
	}
	return spirv.OpUConvert
}

// convertWithModes is a convert_ function whose suffixes matter.
func (w *writer) convertWithModes(f *builtin.Function, value uint32, from types.Type) uint32 {
	to := f.Result
	if from.IsInteger() && to.IsInteger() && from.IsSigned() != to.IsSigned() {
		if from.IsSigned() {
			return w.op(spirv.OpSatConvertSToU, to, value)
		}
		return w.op(spirv.OpSatConvertUToS, to, value)
	}
	id := w.op(conversion(from, to), to, value)
	if f.Saturate {
		w.decorate(id, spirv.DecorationSaturatedConversion)
	}
	if f.Rounding != 0 && (from.IsFloat() || to.IsFloat()) {
		w.decorate(id, spirv.DecorationFPRoundingMode, uint32(f.Rounding-1))
	}
	return id
}

// reinterpret goes by way of four lanes where a type has three, since they take the room of four.
func (w *writer) reinterpret(value uint32, from, to types.Type) uint32 {
	if from.Lanes() == 3 && to.Lanes() != 3 {
		from = types.Arithmetic(from.Kind(), 4)
		value = w.op(spirv.OpVectorShuffle, from, value, value, 0, 1, 2, 2)
	}
	if from.Lanes() != 3 && to.Lanes() == 3 {
		value = w.bitcast(value, w.typeID(from), w.typeID(types.Arithmetic(to.Kind(), 4)))
		return w.op(spirv.OpVectorShuffle, to, value, value, 0, 1, 2)
	}
	return w.bitcast(value, w.typeID(from), w.typeID(to))
}

func (w *writer) swapBytes(value uint32, t types.Type) uint32 {
	size := t.Kind().Size()
	bytes := types.Arithmetic(types.UChar, int(size))
	value = w.op(spirv.OpBitcast, bytes, value)
	operands := []uint32{value, value}
	for i := range size {
		operands = append(operands, size-1-i)
	}
	return w.op(spirv.OpBitcast, t, w.op(spirv.OpVectorShuffle, bytes, operands...))
}
