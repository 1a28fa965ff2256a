package read

import (
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/spirv"
)

// readExtended translates an instruction of OpenCL.std. Those of other sets have no effect.
func (r *reader) readExtended(in spirv.Inst) {
	r.defOf(in[3], spirv.OpExtInstImport)
	if r.ids[in[3]].index == 0 {
		return
	}
	n, info := in[4], spirv.OpenCL(in[4])
	if info.Name == "" {
		r.fail("OpenCL.std has no such instruction")
	}
	r.need(in, 5+int(info.IDs+info.Literals))
	ids := in[5:][:info.IDs]
	if int(n) < len(openCLRules) && openCLRules[n].operands != "" {
		r.applyRule(in, &openCLRules[n], ids)
		return
	}
	switch n {
	case spirv.CLPrefetch:
	case spirv.CLPrintf:
		r.readPrintf(in)
	case spirv.CLSelect:
		r.readLaneSelect(in)
	case spirv.CLShuffle, spirv.CLShuffle2:
		r.readMaskShuffle(in, ids)
	case spirv.CLVloadn, spirv.CLVloadHalf, spirv.CLVloadHalfn, spirv.CLVloadaHalfn:
		r.readVectorLoad(in)
	case spirv.CLVstoren, spirv.CLVstoreHalf, spirv.CLVstoreHalfR, spirv.CLVstoreHalfn, spirv.CLVstoreHalfnR,
		spirv.CLVstoreaHalfn, spirv.CLVstoreaHalfnR:
		r.readVectorStore(in, info.Literals > 0)
	case spirv.CLCross, spirv.CLDistance, spirv.CLLength, spirv.CLNormalize,
		spirv.CLFastDistance, spirv.CLFastLength, spirv.CLFastNormalize:
		r.readGeometric(in, info.Name, ids)
	case spirv.CLFract, spirv.CLFrexp, spirv.CLLgammaR, spirv.CLModf, spirv.CLRemquo, spirv.CLSincos:
		r.readLaneCalls(in, info.Name, ids[:len(ids)-1], ids[len(ids)-1])
	case spirv.CLSin, spirv.CLCos:
		r.readSineOrCosine(in, ids[0], n == spirv.CLCos)
	case spirv.CLPow, spirv.CLPown:
		r.readPower(in, info.Name, ids)
	default:
		r.readLaneCalls(in, info.Name, ids, 0)
	}
}

// readLaneCalls calls the library for each component. A second result goes through
// private memory, and on to the pointer out if there is one.
func (r *reader) readLaneCalls(in spirv.Inst, operation string, ids []uint32, out uint32) {
	var lists [3][]ir.Value
	for i, id := range ids {
		lists[i], _ = r.vector(id)
	}
	index, widened := r.builtinFor(operation, r.typeOfValue(lists[0][0]), 1)
	var to, second place
	var outType, secondType ir.Type
	if out != 0 {
		var t *typeInfo
		to, t = r.placeOf(out, nil)
		outType, secondType = t.scalar, t.scalar
		if outType != ir.I32 && outType != r.typeOfValue(lists[0][0]) || t.count != r.typ(in[1]).count {
			r.wrongType(out)
		}
		if widened && outType == ir.F16 {
			secondType = ir.F32
		}
		second = r.newPlace(r.f.Alloca(secondType.Size(), secondType.Size()), secondType.Size(), ir.Private)
		second.unchecked = true
	}
	var buffer [maxLanes]ir.Value
	results := buffer[:min(r.typ(in[1]).count, maxLanes)]
	for lane := range results {
		args := make([]ir.Value, 0, 4)
		for _, list := range lists[:len(ids)] {
			args = append(args, list[min(lane, len(list)-1)])
		}
		if out != 0 {
			args = append(args, second.base)
		}
		results[lane] = r.sole(r.callWidened(index, widened, args))
		if out != 0 {
			v := r.load(second, 0, secondType)
			r.store(to, int64(lane)*outType.Size(), r.convertFloat(v, outType, spirv.FPRoundingModeRTE))
		}
	}
	r.setResult(in, results...)
}

// readSineOrCosine calls one function for both, so that a kernel that needs both does their work once.
func (r *reader) readSineOrCosine(in spirv.Inst, id uint32, cosine bool) {
	angles, t := r.vector(id)
	index, widened := r.builtinFor("sin_and_cos", t, 1)
	var results [maxLanes]ir.Value
	for lane, angle := range angles {
		both := r.callWidened(index, widened, []ir.Value{angle})
		results[lane] = both[0]
		if cosine {
			results[lane] = both[len(both)-1]
		}
	}
	r.setResult(in, results[:len(angles)]...)
}

func (r *reader) readGeometric(in spirv.Inst, operation string, ids []uint32) {
	first, t := r.vector(ids[0])
	args := append(make([]ir.Value, 0, 8), first...)
	if len(ids) > 1 {
		args = append(args, r.value(ids[1])...)
	}
	index, widened := r.builtinFor(operation, t, len(first))
	r.setResult(in, r.callWidened(index, widened, args)...)
}

// readLaneSelect reads select, which tests a scalar against zero but a vector's top bits.
func (r *reader) readLaneSelect(in spirv.Inst) {
	t := r.typ(in[1])
	no, yes := r.valueOf(in[5], t), r.valueOf(in[6], t)
	tests, testType := r.vector(in[7])
	if !testType.IsInt() || len(tests) != t.count {
		r.wrongType(in[7])
	}
	var results [maxLanes]ir.Value
	for i, test := range tests {
		if len(tests) == 1 {
			test = r.withConst(ir.OpNe, test, 0)
		} else {
			test = r.isNegative(test)
		}
		results[i] = r.choose(test, yes[i], no[i])
	}
	r.setResult(in, results[:len(tests)]...)
}

func (r *reader) readMaskShuffle(in spirv.Inst, ids []uint32) {
	list, _ := r.vector(ids[0])
	if len(ids) == 3 {
		list = append(list[:len(list):len(list)], r.valueOf(ids[1], r.typeOf(ids[0]))...)
	}
	mask, t := r.vector(ids[len(ids)-1])
	if !t.IsInt() {
		r.wrongType(ids[len(ids)-1])
	}
	var results [maxLanes]ir.Value
	for i, index := range mask {
		results[i] = r.pick(list, index)
	}
	r.setResult(in, results[:len(mask)]...)
}

// vectorPlace is where vload or vstore finds a vector of n elements, and their type in memory.
func (r *reader) vectorPlace(index, pointer uint32, n int, aligned bool) (place, ir.Type) {
	p, element := r.placeOf(pointer, nil)
	if element.count != 1 || element.scalar <= ir.Bool {
		r.wrongType(pointer)
	}
	stride := int64(n) * element.size
	p.align = element.size
	if aligned {
		if n == 3 {
			stride += element.size
		}
		p.align = lowestBit(stride)
	}
	address := r.indexBy(r.scalar(pointer, ir.I64), r.resize(r.integer(index), ir.I64, false), stride)
	return r.newPlace(address, p.align, p.space), element.scalar
}

// converted changes the type of a float on its way to or from memory.
func (r *reader) converted(v ir.Value, to ir.Type, mode rounding) ir.Value {
	if from := r.typeOfValue(v); from != to && (!from.IsFloat() || !to.IsFloat()) {
		r.fail("the pointer does not suit the data")
	}
	return r.convertFloat(v, to, mode)
}

func (r *reader) readVectorLoad(in spirv.Inst) {
	t := r.typ(in[1])
	var buffer [maxLanes]ir.Value
	results := buffer[:max(min(t.count, maxLanes), 1)]
	p, stored := r.vectorPlace(in[5], in[6], len(results), in[4] == spirv.CLVloadaHalfn)
	for i := range results {
		results[i] = r.load(p, int64(i)*stored.Size(), stored)
	}
	for i, v := range results {
		results[i] = r.converted(v, t.scalar, spirv.FPRoundingModeRTE)
	}
	r.setResult(in, results...)
}

func (r *reader) readVectorStore(in spirv.Inst, hasMode bool) {
	list, _ := r.vector(in[5])
	p, stored := r.vectorPlace(in[6], in[7], len(list), in[4] == spirv.CLVstoreaHalfn || in[4] == spirv.CLVstoreaHalfnR)
	if p.space == ir.Constant {
		r.fail("constant memory cannot be written")
	}
	mode := rounding(spirv.FPRoundingModeRTE)
	if hasMode {
		mode = r.roundingMode(in[8])
	}
	var values [maxLanes]ir.Value
	for i, v := range list {
		values[i] = r.converted(v, stored, mode)
	}
	for i, v := range values[:len(list)] {
		r.store(p, int64(i)*stored.Size(), v)
	}
}
