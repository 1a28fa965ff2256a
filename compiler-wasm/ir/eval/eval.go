// Package eval computes the operations of the IR on constants, exactly as the hardware would.
package eval

import (
	"math"
	"math/bits"

	"clhost/compiler-wasm/ieee"
	"clhost/compiler-wasm/ir"
)

// Op computes an operation with result type t on constants, the first of
// type from. It declines where the answer is the hardware's to give: division
// by zero, a NaN's bits, and denormals that may be flushed.
func Op(op ir.Op, t, from ir.Type, args [3]uint64, flush bool) (uint64, bool) {
	x := args[0]
	switch op {
	case ir.OpCopy, ir.OpZExt, ir.OpTrunc, ir.OpBitcast, ir.OpLow:
		return x & t.Mask(), true
	case ir.OpSExt:
		return uint64(from.SignExtend(x)) & t.Mask(), true
	case ir.OpHigh:
		return x >> 32, true
	case ir.OpPack:
		return x | args[1]<<32, true
	case ir.OpSelect:
		return args[2-x], true
	case ir.OpFNeg:
		return x ^ t.SignBit(), true
	case ir.OpFAbs:
		return x &^ t.SignBit(), true
	case ir.OpSToF, ir.OpUToF:
		return FloatBits(t, toFloat(op == ir.OpSToF, from, t, x)), true
	}
	if from.IsFloat() {
		return float(op, t, from, args, flush)
	}
	result, ok := Integer(op, from, x, args[1])
	return result & t.Mask(), ok
}

// Integer computes arithmetic on, or a comparison of, integers of type t. High bits of the result may be set.
func Integer(op ir.Op, t ir.Type, x, y uint64) (uint64, bool) {
	sx, sy, count := t.SignExtend(x), t.SignExtend(y), y&uint64(t.Bits()-1)
	if y == 0 && op.In(ir.Division) {
		return 0, false
	}
	var r uint64
	switch op {
	case ir.OpAdd, ir.OpPtrAdd:
		r = x + y
	case ir.OpSub:
		r = x - y
	case ir.OpMul:
		r = x * y
	case ir.OpMulHiS:
		r = uint64(sx * sy >> 32)
	case ir.OpMulHiU:
		r = x * y >> 32
	case ir.OpDivS:
		r = uint64(sx / sy)
	case ir.OpDivU:
		r = x / y
	case ir.OpRemS:
		r = uint64(sx % sy)
	case ir.OpRemU:
		r = x % y
	case ir.OpAnd:
		r = x & y
	case ir.OpOr:
		r = x | y
	case ir.OpXor:
		r = x ^ y
	case ir.OpNot:
		r = ^x
	case ir.OpShl:
		r = x << count
	case ir.OpShrS:
		r = uint64(sx >> count)
	case ir.OpShrU:
		r = x >> count
	case ir.OpRotl:
		r = x<<count | x>>(uint64(t.Bits())-count)
	case ir.OpMinS:
		r = uint64(min(sx, sy))
	case ir.OpMinU:
		r = min(x, y)
	case ir.OpMaxS:
		r = uint64(max(sx, sy))
	case ir.OpMaxU:
		r = max(x, y)
	case ir.OpAbs:
		r = uint64(max(sx, -sx))
	case ir.OpClz:
		r = uint64(bits.LeadingZeros32(uint32(x)))
	case ir.OpCtz:
		r = uint64(bits.TrailingZeros32(uint32(x)))
	case ir.OpPopcount:
		r = uint64(bits.OnesCount64(x))
	case ir.OpEq:
		r = ir.Truth(x == y)
	case ir.OpNe:
		r = ir.Truth(x != y)
	case ir.OpLtS:
		r = ir.Truth(sx < sy)
	case ir.OpLeS:
		r = ir.Truth(sx <= sy)
	case ir.OpLtU:
		r = ir.Truth(x < y)
	case ir.OpLeU:
		r = ir.Truth(x <= y)
	default:
		return 0, false
	}
	return r, true
}

// FloatValue is the number that the bits x stand for in type t.
func FloatValue(t ir.Type, x uint64) float64 { return ieee.Decode(int(t.Size()), x) }

// FloatBits rounds x to type t. It is harmless that a sum or product was rounded
// to F64 first, which is more than twice as precise as the other types.
func FloatBits(t ir.Type, x float64) uint64 { return ieee.Encode(int(t.Size()), x) }

var leastNormal = [ir.NumTypes]float64{ir.F16: 0x1p-14, ir.F32: 0x1p-126, ir.F64: 0x1p-1022}

// IsDenormal reports whether x is too small to be a normal number of type t.
func IsDenormal(t ir.Type, x float64) bool { return x != 0 && math.Abs(x) < leastNormal[t] }

func float(op ir.Op, t, from ir.Type, args [3]uint64, flush bool) (uint64, bool) {
	x, y, z := FloatValue(from, args[0]), FloatValue(from, args[1]), FloatValue(from, args[2])
	flush = flush || op.In(ir.MathUnit)
	if flush && (IsDenormal(from, x) || IsDenormal(from, y) || IsDenormal(from, z)) {
		return 0, false
	}
	switch op {
	case ir.OpFEq:
		return ir.Truth(x == y), true
	case ir.OpFNe:
		return ir.Truth(x != y), true
	case ir.OpFLt:
		return ir.Truth(x < y), true
	case ir.OpFLe:
		return ir.Truth(x <= y), true
	case ir.OpFToS:
		return saturateSigned(x, t), true
	case ir.OpFToU:
		return saturate(x, t.Mask()), true
	}
	r := floatResult(op, from, x, y, z)
	return FloatBits(t, r), !math.IsNaN(r) && (!flush || !IsDenormal(t, r))
}

// toFloat rounds an I64 straight to the type that it becomes, and is exact for an I32.
func toFloat(signed bool, from, to ir.Type, x uint64) float64 {
	switch {
	case from == ir.I64 && to == ir.F32 && signed:
		return float64(float32(int64(x)))
	case from == ir.I64 && to == ir.F32:
		return float64(float32(x))
	case from == ir.I64 && signed:
		return float64(int64(x))
	case signed:
		return float64(int32(x))
	}
	return float64(x)
}

// saturate is the whole part of x, from 0 up to most. NaN gives 0.
func saturate(x float64, most uint64) uint64 {
	switch {
	case x >= float64(most):
		return most
	case x > 0:
		return uint64(x)
	}
	return 0
}

func saturateSigned(x float64, t ir.Type) uint64 {
	if x < 0 {
		return -saturate(-x, t.SignBit()) & t.Mask()
	}
	return saturate(x, t.SignBit()-1)
}

// floatResult is NaN for what is better left to run.
func floatResult(op ir.Op, t ir.Type, x, y, z float64) float64 {
	switch op {
	case ir.OpFConv:
		return x
	case ir.OpFAdd:
		return x + y
	case ir.OpFMul:
		return x * y
	case ir.OpFma:
		if t == ir.F64 {
			return math.FMA(x, y, z)
		}
		if t == ir.F32 {
			return sumRoundedToOdd(float64(x*y), z)
		}
	case ir.OpFMin:
		return min(x, y)
	case ir.OpFMax:
		return max(x, y)
	case ir.OpFloor:
		return math.Floor(x)
	case ir.OpCeil:
		return math.Ceil(x)
	case ir.OpFTrunc:
		return math.Trunc(x)
	case ir.OpRoundEven:
		return math.RoundToEven(x)
	case ir.OpRecip:
		return 1 / x
	case ir.OpFDiv:
		return x / y
	case ir.OpSqrt:
		return math.Sqrt(x)
	case ir.OpRsqrt:
		return 1 / math.Sqrt(x)
	case ir.OpExp2:
		return math.Exp2(x)
	case ir.OpLog2:
		return math.Log2(x)
	case ir.OpSin:
		return math.Sin(x)
	case ir.OpCos:
		return math.Cos(x)
	}
	return math.NaN()
}

// sumRoundedToOdd is x+y in a form that a later rounding to F32 rounds as if it were exact.
func sumRoundedToOdd(x, y float64) float64 {
	sum := x + y
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	if lost == 0 || math.IsInf(sum, 0) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}
