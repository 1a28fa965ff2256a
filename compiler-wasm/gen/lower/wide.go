package lower

import "clhost/compiler-wasm/ir"

// A pair is a 64-bit integer as two I32.
type pair struct{ low, high ir.Value }

func (l *Lowerer) pair(v ir.Value) pair { return pair{l.parts[v][low], l.parts[v][high]} }

// wide lowers an operation on 64-bit integers.
func (l *Lowerer) wide(v ir.Value, in *ir.Inst) {
	x, y := l.pair(in.Args[0]), l.pair(in.Args[1])
	wanted, out := l.needs[v], &l.parts[v]
	var result pair
	switch op := in.Op; op {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot:
		for p := range offset {
			if wanted.has(p) {
				out[p] = l.b.Emit(ir.Inst{Op: op, Type: ir.I32, Args: [3]ir.Value{l.parts[in.Args[0]][p], l.parts[in.Args[1]][p]}})
			}
		}
		return
	case ir.OpPtrAdd:
		if wanted.has(offset) {
			out[offset] = l.b.Binary(ir.OpAdd, l.parts[in.Args[0]][offset], y.low)
		}
		if wanted&needWhole != 0 {
			result = l.sum(ir.OpAdd, x, y, wanted)
		}
	case ir.OpAdd, ir.OpSub:
		result = l.sum(op, x, y, wanted)
	case ir.OpMul:
		result = l.product(x, y, wanted)
	case ir.OpShl:
		result = l.shiftLeft(x, y.low, wanted)
	case ir.OpShrS, ir.OpShrU:
		result = l.shiftRight(op, x, y.low)
	case ir.OpRotl:
		x = l.either(l.movesWords(y.low), pair{x.high, x.low}, x)
		result = pair{l.funnel(ir.OpShl, x.low, x.high, y.low), l.funnel(ir.OpShl, x.high, x.low, y.low)}
	case ir.OpMinS:
		result = l.either(l.compare(ir.OpLtS, x, y), x, y)
	case ir.OpMinU:
		result = l.either(l.compare(ir.OpLtU, x, y), x, y)
	case ir.OpMaxS:
		result = l.either(l.compare(ir.OpLtS, x, y), y, x)
	case ir.OpMaxU:
		result = l.either(l.compare(ir.OpLtU, x, y), y, x)
	default:
		if !op.IsCompare() {
			panic("cannot lower a 64-bit " + op.String())
		}
		result.low = l.compare(op, x, y)
	}
	out[low], out[high] = result.low, result.high
}

func (l *Lowerer) either(cond ir.Value, yes, no pair) pair {
	return pair{l.b.Select(cond, yes.low, no.low), l.b.Select(cond, yes.high, no.high)}
}

// sum adds or subtracts.
func (l *Lowerer) sum(op ir.Op, x, y pair, wanted partSet) pair {
	result := pair{low: l.b.Binary(op, x.low, y.low)}
	if !wanted.has(high) {
		return result
	}
	l.AddsLongs = true
	less, than := result.low, y.low
	if op == ir.OpSub {
		less = x.low
	}
	carry := l.b.Unary(ir.OpZExt, ir.I32, l.b.Binary(ir.OpLtU, less, than))
	result.high = l.b.Binary(op, l.b.Binary(op, x.high, y.high), carry)
	return result
}

func (l *Lowerer) product(x, y pair, wanted partSet) pair {
	result := pair{low: l.b.Binary(ir.OpMul, x.low, y.low)}
	switch {
	case !wanted.has(high):
	case x.high == l.signWord(x.low) && y.high == l.signWord(y.low):
		result.high = l.b.Binary(ir.OpMulHiS, x.low, y.low)
	default:
		cross := l.b.Binary(ir.OpAdd, l.b.Binary(ir.OpMul, x.low, y.high), l.b.Binary(ir.OpMul, x.high, y.low))
		result.high = l.b.Binary(ir.OpAdd, l.b.Binary(ir.OpMulHiU, x.low, y.low), cross)
	}
	return result
}

// signWord emits the high half that extends a low one. Equal values are one, so a pair that has it is a signed dword.
func (l *Lowerer) signWord(low ir.Value) ir.Value { return l.withConstant(ir.OpShrS, low, 31) }

// movesWords is whether a count of 0 to 63 is 32 or more.
func (l *Lowerer) movesWords(count ir.Value) ir.Value {
	return l.withConstant(ir.OpNe, l.withConstant(ir.OpAnd, count, 32), 0)
}

// funnel shifts x by count modulo 32, filling the gap from its neighbour.
func (l *Lowerer) funnel(op ir.Op, x, neighbour, count ir.Value) ir.Value {
	back := ir.OpShl
	if op == ir.OpShl {
		back = ir.OpShrU
	}
	var fill ir.Value
	switch n, constant := l.Func.ConstBits(count); {
	case !constant:
		// Two steps, since one of 32 would count as none.
		fill = l.b.Binary(back, l.withConstant(back, neighbour, 1), l.b.Unary(ir.OpNot, ir.I32, count))
	case n%32 == 0:
		return x
	default:
		fill, count = l.withConstant(back, neighbour, int64(32-n%32)), l.constant(int64(n%32))
	}
	return l.b.Binary(ir.OpOr, l.b.Binary(op, x, count), fill)
}

func (l *Lowerer) shiftLeft(x pair, count ir.Value, wanted partSet) pair {
	far, shifted := l.movesWords(count), l.b.Binary(ir.OpShl, x.low, count)
	result := pair{low: l.b.Select(far, l.constant(0), shifted)}
	if wanted.has(high) {
		result.high = l.b.Select(far, shifted, l.funnel(ir.OpShl, x.high, x.low, count))
	}
	return result
}

func (l *Lowerer) shiftRight(op ir.Op, x pair, count ir.Value) pair {
	shifted, fill := l.b.Binary(op, x.high, count), l.constant(0)
	if op == ir.OpShrS {
		fill = l.withConstant(op, x.high, 31)
	}
	return l.either(l.movesWords(count), pair{shifted, fill}, pair{l.funnel(ir.OpShrU, x.low, x.high, count), shifted})
}

func (l *Lowerer) compare(op ir.Op, x, y pair) ir.Value {
	highOp, lowOp := ir.OpLtU, ir.OpLtU
	switch op {
	case ir.OpEq:
		return l.b.Binary(ir.OpAnd, l.b.Binary(op, x.low, y.low), l.b.Binary(op, x.high, y.high))
	case ir.OpNe:
		return l.b.Binary(ir.OpOr, l.b.Binary(op, x.low, y.low), l.b.Binary(op, x.high, y.high))
	case ir.OpLtS:
		highOp = ir.OpLtS
	case ir.OpLeS:
		highOp, lowOp = ir.OpLtS, ir.OpLeU
	case ir.OpLeU:
		lowOp = ir.OpLeU
	}
	if highOp == ir.OpLtS && x.high == l.signWord(x.low) && y.high == l.signWord(y.low) {
		return l.b.Binary(op, x.low, y.low)
	}
	tie := l.b.Binary(ir.OpAnd, l.b.Binary(lowOp, x.low, y.low), l.b.Binary(ir.OpEq, x.high, y.high))
	return l.b.Binary(ir.OpOr, tie, l.b.Binary(highOp, x.high, y.high))
}
