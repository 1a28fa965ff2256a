package read

import (
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/spirv"
)

// rounding is an FPRoundingMode.
type rounding uint8

var roundingSuffixes = [...]string{
	spirv.FPRoundingModeRTE: "_rte", spirv.FPRoundingModeRTZ: "_rtz",
	spirv.FPRoundingModeRTP: "_rtp", spirv.FPRoundingModeRTN: "_rtn",
}

func (r *reader) roundingMode(word uint32) rounding {
	if word >= uint32(len(roundingSuffixes)) {
		r.fail("the rounding mode is unknown")
	}
	return rounding(word)
}

func (r *reader) readConversion(in spirv.Inst) {
	op, info, to := in.Op(), &r.ids[in[2]], r.typ(in[1]).scalar
	r.noteAddress(in[3])
	list, from := r.vector(in[3])
	toInt := op == spirv.OpConvertFToU || op == spirv.OpConvertFToS
	toFloat := op == spirv.OpConvertUToF || op == spirv.OpConvertSToF
	if from == ir.Bool || from.IsFloat() != (toInt || op == spirv.OpFConvert) {
		r.wrongType(in[3])
	}
	if to == ir.Bool || to == ir.Void || to.IsFloat() != (toFloat || op == spirv.OpFConvert) {
		r.wrongType(in[2])
	}
	mode := rounding(spirv.FPRoundingModeRTE)
	if info.rounding != 0 {
		mode = rounding(info.rounding - 1)
	} else if toInt {
		mode = spirv.FPRoundingModeRTZ
	}
	saturate := info.marks&markSaturate != 0
	var results [maxLanes]ir.Value
	for i, v := range list {
		switch {
		case toInt:
			v = r.floatToInt(v, to, op == spirv.OpConvertFToS, mode, saturate)
		case toFloat:
			v = r.intToFloat(v, to, op == spirv.OpConvertSToF, mode)
		case op == spirv.OpFConvert:
			v = r.convertFloat(v, to, mode)
		case op == spirv.OpSatConvertSToU || op == spirv.OpSatConvertUToS:
			v = r.saturate(v, to, op == spirv.OpSatConvertSToU, op == spirv.OpSatConvertUToS)
		case saturate:
			v = r.saturate(v, to, op == spirv.OpSConvert, op == spirv.OpSConvert)
		default:
			v = r.resize(v, to, op == spirv.OpSConvert)
		}
		results[i] = v
	}
	r.setResult(in, results[:len(list)]...)
}

func largest(t ir.Type, signed bool) uint64 {
	if signed {
		return t.Mask() >> 1
	}
	return t.Mask()
}

// saturate converts an integer to the nearest value of another type.
func (r *reader) saturate(v ir.Value, to ir.Type, fromSigned, toSigned bool) ir.Value {
	from, minimum := r.typeOfValue(v), ir.OpMinU
	if fromSigned {
		minimum = ir.OpMinS
		if !toSigned {
			v = r.withConst(ir.OpMaxS, v, 0)
		} else if to < from {
			v = r.withConst(ir.OpMaxS, v, -signBit(to))
		}
	}
	if limit := largest(to, toSigned); limit < largest(from, fromSigned) {
		v = r.withConst(minimum, v, limit)
	}
	return r.resize(v, to, fromSigned && toSigned)
}

func (r *reader) floatToInt(v ir.Value, to ir.Type, signed bool, mode rounding, saturate bool) ir.Value {
	v = r.widen(v)
	switch mode {
	case spirv.FPRoundingModeRTE:
		v = r.applyOrCall(ir.OpRoundEven, "rint", v)
	case spirv.FPRoundingModeRTP:
		v = r.applyOrCall(ir.OpCeil, "ceil", v)
	case spirv.FPRoundingModeRTN:
		v = r.applyOrCall(ir.OpFloor, "floor", v)
	}
	op := ir.OpFToU
	if signed || to < ir.I32 && !saturate { // Programs expect (uchar)-1.0f to wrap.
		op = ir.OpFToS
	}
	if to == ir.I64 && r.options.LongConversions {
		return r.emit(op, to, v, 0, 0)
	}
	if to == ir.I64 {
		return r.callScalar(op.String(), v)
	}
	v = r.emit(op, ir.I32, v, 0, 0)
	if saturate {
		return r.saturate(v, to, signed, signed)
	}
	return r.resize(v, to, false)
}

func (r *reader) intToFloat(v ir.Value, to ir.Type, signed bool, mode rounding) ir.Value {
	if to == ir.F16 { // F32 is exact for all that F16 can hold.
		return r.convertFloat(r.intToFloat(v, ir.F32, signed, spirv.FPRoundingModeRTE), to, mode)
	}
	if in := &r.f.Insts[v]; in.Type == ir.I64 && (in.Op == ir.OpZExt || in.Op == ir.OpSExt && signed) {
		v, signed = in.Args[0], in.Op == ir.OpSExt
	}
	from, op, sign := r.typeOfValue(v), ir.OpUToF, "u"
	if signed {
		op, sign = ir.OpSToF, "s"
	}
	if from < ir.I32 || from == ir.I32 && (to == ir.F64 || mode == spirv.FPRoundingModeRTE) {
		return r.emit(op, to, r.resize(v, ir.I32, signed), 0, 0)
	}
	if from == ir.I64 && mode == spirv.FPRoundingModeRTE && r.options.LongConversions {
		return r.emit(op, to, v, 0, 0)
	}
	return r.callNamed("convert_"+to.String()+"_"+sign+from.String()[1:]+roundingSuffixes[mode], v)
}

// widen turns an F16 into an F32, and leaves other types.
func (r *reader) widen(v ir.Value) ir.Value {
	if r.typeOfValue(v) == ir.F16 {
		return r.emit(ir.OpFConv, ir.F32, v, 0, 0)
	}
	return v
}

func (r *reader) convertFloat(v ir.Value, to ir.Type, mode rounding) ir.Value {
	switch from := r.typeOfValue(v); {
	case from == to:
		return v
	case from == ir.F16 && to == ir.F64:
		v = r.widen(v)
	case to < from && (mode != spirv.FPRoundingModeRTE || from-to > 1):
		return r.callNamed("convert_"+to.String()+"_"+from.String()+roundingSuffixes[mode], v)
	}
	return r.emit(ir.OpFConv, to, v, 0, 0)
}

func (r *reader) readBitcast(in spirv.Inst) {
	t := r.typ(in[1])
	if t.op == spirv.OpTypePointer && r.typeOf(in[3]).op == spirv.OpTypePointer {
		r.readPointerCast(in)
		return
	}
	r.noteAddress(in[3])
	list, from := r.vector(in[3])
	if from == ir.Bool && t.count == 1 && t.scalar.IsInt() && int(t.scalar.Bits()) == len(list) {
		r.setResult(in, r.maskOf(list, t.scalar))
		return
	}
	if from == ir.Bool || t.scalar == ir.Bool || int(from.Size())*len(list) != int(t.scalar.Size())*t.count {
		r.fail("the operand and the result differ in size")
	}
	var buffer [maxLanes]ir.Value
	results := buffer[:0]
	if from.Size() >= t.scalar.Size() {
		for _, v := range list {
			results = r.split(results, v, t.scalar)
		}
	} else {
		for n := len(list) / t.count; len(list) > 0; list = list[n:] {
			results = append(results, r.join(list[:n], t.scalar))
		}
	}
	r.setResult(in, results...)
}

// maskOf has a bit for each truth. SPIR-V has no such cast, but LLVM tests vectors with it, and its translator lets it through.
func (r *reader) maskOf(truths []ir.Value, t ir.Type) ir.Value {
	mask := r.f.Const(t, 0)
	for i, truth := range truths {
		mask = r.binary(ir.OpOr, mask, r.choose(truth, r.f.Const(t, 1<<i), r.f.Const(t, 0)))
	}
	return mask
}

// split appends v's bits as values of a type no wider, lowest first.
func (r *reader) split(list []ir.Value, v ir.Value, to ir.Type) []ir.Value {
	from := r.typeOfValue(v)
	switch {
	case from.Size() == to.Size():
		return append(list, r.reinterpret(v, to))
	case from.Size() == 8:
		list = r.split(list, r.emit(ir.OpLow, ir.I32, v, 0, 0), to)
		return r.split(list, r.emit(ir.OpHigh, ir.I32, v, 0, 0), to)
	}
	v = r.bitsOf(v)
	for bit := uint(0); bit < from.Bits(); bit += to.Bits() {
		list = append(list, r.reinterpret(r.resize(r.shift(ir.OpShrU, v, bit), ir.IntOfSize(to.Size()), false), to))
	}
	return list
}

// join undoes split.
func (r *reader) join(parts []ir.Value, to ir.Type) ir.Value {
	if to.Size() == 8 {
		half := len(parts) / 2
		return r.emit(ir.OpPack, to, r.join(parts[:half], ir.I32), r.join(parts[half:], ir.I32), 0)
	}
	t := ir.IntOfSize(to.Size())
	v := r.resize(r.bitsOf(parts[0]), t, false)
	for i := 1; i < len(parts); i++ {
		v = r.binary(ir.OpOr, v, r.shift(ir.OpShl, r.resize(r.bitsOf(parts[i]), t, false), uint(i)*r.typeOfValue(parts[i]).Bits()))
	}
	return r.reinterpret(v, to)
}
