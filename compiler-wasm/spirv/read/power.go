package read

import (
	"slices"

	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/ir/eval"
	"clhost/compiler-wasm/spirv"
)

// simpleExponents are those for which products, a root and a reciprocal stay within the bound of pow.
var simpleExponents = []float64{-4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8}

// readPower spares a simple literal exponent the logarithm.
func (r *reader) readPower(in spirv.Inst, operation string, ids []uint32) {
	exponent, isLiteral := r.literal(ids[1])
	if !isLiteral || !slices.Contains(simpleExponents, exponent) {
		r.readLaneCalls(in, operation, ids, 0)
		return
	}
	bases, _ := r.vector(ids[0])
	halves := r.f.Const(ir.I32, uint64(int64(2*exponent)))
	var results [maxLanes]ir.Value
	for lane, base := range bases {
		results[lane] = r.callScalar("simple_pow", base, halves)
	}
	r.setResult(in, results[:len(bases)]...)
}

// literal is the number that all of a constant's components are.
func (r *reader) literal(id uint32) (float64, bool) {
	lanes, t := r.vector(id)
	bits, isConstant := r.f.ConstBits(lanes[0])
	switch {
	case !isConstant || slices.ContainsFunc(lanes, func(v ir.Value) bool { return v != lanes[0] }):
		return 0, false
	case t.IsInt():
		return float64(int32(bits)), t == ir.I32
	}
	return eval.FloatValue(t, bits), true
}
