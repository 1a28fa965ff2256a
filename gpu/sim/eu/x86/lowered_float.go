package x86

import "math"

func (l lowerer) eachFloat(v float32) Operand { return l.each(uint64(math.Float32bits(v)), 4) }

func (l lowerer) float(op Op, f Form, reg, v Reg, o Operand, imm byte) (pair, bool) {
	switch op {
	case FMulAdd[0], FMulAdd[1], FHorner[0], FHorner[1]:
		sum, a, b := l.get(R(reg)), l.get(R(v)), l.second(o)
		for h := range 2 {
			l.y(op, sum.half(h), a.half(h), R(b[h]))
		}
		return sum, f&7 == 0
	case FMulAddHalves:
		old, a, b := l.get(R(reg)), l.get(R(v)), l.get(o)
		return l.halves(func(d Reg, h int) {
			l.y(FMul[0], t0, a.half(h), R(b.half(h)))
			l.addToOdd(d, t0, old.half(h))
		}), true
	case FRound[0], FRound[1]:
		return l.unary(o, func(d, a Reg) { l.yImm(op, d, 0, R(a), imm) }), true
	case FRange[0], FRange[1]: // for operands that are not NaN
		choice, zeros := FMin.Of(l.size), VOr[0]
		if imm == RangeMax {
			choice, zeros = FMax.Of(l.size), VAnd[0]
		}
		return l.binary(v, o, func(d, a, b Reg) {
			l.y(choice, d, a, R(b))
			l.y(choice, t0, b, R(a))
			l.y(zeros, d, d, R(t0))
		}), true
	case FScale: // for a value near 1, and an exponent of which half is in range
		return l.binary(v, o, func(d, a, b Reg) {
			l.y(FToInt[0], t0, 0, R(b))
			l.shift(VShiftSignedBy[0], t1, t0, 1)
			l.y(VSub[0], t0, t0, R(t1))
			for _, exponent := range [...]Reg{t0, t1} {
				l.shift(VShiftLeftBy[0], exponent, exponent, 23)
				l.y(VAdd[0], exponent, exponent, l.eachFloat(1))
				l.y(FMul[0], d, a, R(exponent))
				a = d
			}
		}), true
	case FNarrow:
		return l.narrowDoubles(l.get(o)), true
	case FFromUnsigned[0]:
		return l.unary(o, func(d, a Reg) {
			l.shift(VShiftRightBy[0], t0, a, 16)
			l.y(VAnd[0], d, a, l.each(0xffff, 4))
			l.y(FFromInt[0], t0, 0, R(t0))
			l.y(FFromInt[0], d, 0, R(d))
			l.y(FMulAdd[0], d, t0, l.eachFloat(1<<16))
		}), true
	case FFromInt[1], FFromUnsigned[1]:
		// Rounding down, the steps would turn 0 into -0.
		return l.unary(o, func(d, a Reg) { l.qwordsToDoubles(d, a, op == FFromInt[1]) }), f&directed == 0
	case FFromQword, FFromUnsignedQword:
		doubles := l.unary(o, func(d, a Reg) {
			l.toOddDouble(d, a, op == FFromQword)
			l.qwordsToDoubles(d, t2, op == FFromQword)
		})
		return l.narrowDoubles(doubles), f&directed == 0
	case FToInt[1], FToUnsigned[1]:
		return l.unary(o, l.doublesToQwords), true
	case FExponent:
		return l.unary(o, l.exponent), true
	case FMantissa:
		return l.unary(o, l.mantissa), imm == MantissaAround
	case FToUnsigned[0]: // for positive values; too large a signed conversion gives 1<<31
		return l.unary(o, func(d, a Reg) {
			l.y(FToInt[0], d, 0, R(a))
			l.y(FSub[0], t0, a, l.eachFloat(1<<31))
			l.y(FToInt[0], t0, 0, R(t0))
			l.shift(VShiftSignedBy[0], t1, d, 31)
			l.y(VAnd[0], t0, t0, R(t1))
			l.yImm(FCompare[0], t1, a, l.eachFloat(1<<32), FGreaterOrEqual)
			l.y(VOr[0], t0, t0, R(t1))
			l.y(VOr[0], d, d, R(t0))
		}), true
	}
	return 0, false
}

func (l lowerer) narrowDoubles(a pair) pair {
	p := l.fresh()
	l.y(FNarrow, p.half(0), 0, R(a.half(0)))
	l.y(FNarrow, t0, 0, R(a.half(1)))
	l.yImm(VInsert128, p.half(0), p.half(0), R(t0), 1)
	return p
}

// leadingZeros reads the exponent of a float. Clearing the bit eight places below each set one keeps that from rounding up.
func (l lowerer) leadingZeros(d, a Reg) {
	const ofTopBit = 127 + 31
	l.shift(VShiftRightBy[0], d, a, 8)
	l.y(VAndNot[0], d, d, R(a))
	l.y(FFromInt[0], d, 0, R(d))
	l.shift(VShiftRightBy[0], d, d, 23)
	l.y(VMinUnsigned[0], d, d, l.each(ofTopBit, 4)) // a sign bit means the top bit
	l.y(loadVector, t0, 0, l.each(ofTopBit, 4))
	l.y(VSub[0], d, t0, R(d))
	l.y(VMinUnsigned[0], d, d, l.each(32, 4))
}

// toOddDouble leaves in t2 qwords that doubles hold exactly, and that round to the same floats. It overwrites spare.
func (l lowerer) toOddDouble(spare, a Reg, signed bool) {
	const lost = 1<<11 - 1
	l.y(VAnd[0], t2, a, l.each(lost, 8))
	l.y(VAdd[1], t2, t2, l.each(lost, 8))
	l.y(VOr[0], t2, t2, R(a))
	l.y(VAnd[0], t2, t2, l.each(^uint64(lost), 8))
	offset := a
	if signed {
		offset = spare
		l.y(VAdd[1], offset, a, l.each(1<<52, 8))
	}
	l.shift(VShiftRightBy[1], spare, offset, 53)
	l.y(equal[1], spare, spare, l.each(0, 8))
	l.choose(t2, t2, R(a), spare)
}

// addToOdd finds the error of a + b exactly, and if there is one picks the odd neighbour. It overwrites a.
func (l lowerer) addToOdd(d, a, b Reg) {
	l.y(FAdd[0], d, a, R(b))
	l.y(FSub[0], t1, d, R(a))
	l.y(FSub[0], t2, d, R(t1))
	l.y(FSub[0], t1, b, R(t1))
	l.y(FSub[0], a, a, R(t2))
	l.y(FAdd[0], a, a, R(t1))
	l.y(FMul[0], a, a, R(d)) // negative if the sum was rounded away from zero
	l.yImm(FCompare[0], t1, a, l.eachFloat(0), FLess)
	l.yImm(FCompare[0], t2, a, l.eachFloat(0), FDiffers)
	l.y(VAdd[0], d, d, R(t1))
	l.shift(VShiftRightBy[0], t2, t2, 31)
	l.y(VOr[0], d, d, R(t2))
}

func (l lowerer) eachDouble(v float64) Operand { return l.each(math.Float64bits(v), 8) }

// qwordsToDoubles puts each half of a qword into the fraction of a large double, and adds them up.
func (l lowerer) qwordsToDoubles(d, a Reg, signed bool) {
	high := 0x1p84
	if signed {
		high += 0x1p63
	}
	l.shift(VShiftRightBy[1], d, a, 32)
	l.y(VXor[0], d, d, l.eachDouble(high))
	l.y(FSub[1], d, d, l.eachDouble(high+0x1p52))
	l.y(VAnd[0], t0, a, l.each(math.MaxUint32, 8))
	l.y(VOr[0], t0, t0, l.eachDouble(0x1p52))
	l.y(FAdd[1], d, d, R(t0))
}

// doublesToQwords truncates doubles, which saturate at -2^63 and at 2^64.
func (l lowerer) doublesToQwords(d, a Reg) {
	const integers = 0x1.8p52 // added to a small integer, it leaves that in the low bits
	l.yImm(FRound[1], d, 0, R(a), RoundToZero)
	l.y(FMax[1], d, d, l.eachDouble(-0x1p63))
	l.y(FMul[1], t0, d, l.eachDouble(0x1p-32))
	l.yImm(FRound[1], t0, 0, R(t0), RoundDown)
	l.y(FMulAdd[1], d, t0, l.eachDouble(-0x1p32))
	l.y(FAdd[1], d, d, l.eachDouble(integers))
	l.y(VAnd[0], d, d, l.each(math.MaxUint32, 8))
	l.y(FAdd[1], t0, t0, l.eachDouble(integers))
	l.shift(VShiftLeftBy[1], t0, t0, 32)
	l.y(VOr[0], d, d, R(t0))
	l.yImm(FCompare[1], t0, a, l.eachDouble(0x1p64), FGreaterOrEqual)
	l.y(VOr[0], d, d, R(t0))
}

const denormalScale = 24

// normalise leaves magnitudes in t2, and in d with denormals scaled up; t0 tells which were.
func (l lowerer) normalise(d, a Reg) {
	l.y(VAnd[0], t2, a, l.each(math.MaxInt32, 4))
	l.yImm(FCompare[0], t0, t2, l.eachFloat(0x1p-126), FLess)
	l.y(FMul[0], t1, t2, l.eachFloat(1<<denormalScale))
	l.choose(d, t2, R(t1), t0)
}

func (l lowerer) exponent(d, a Reg) {
	l.normalise(d, a)
	l.shift(VShiftRightBy[0], d, d, 23)
	l.y(VAnd[0], t0, t0, l.each(denormalScale, 4))
	l.y(VSub[0], d, d, R(t0))
	l.y(VSub[0], d, d, l.each(127, 4))
	l.y(FFromInt[0], d, 0, R(d))
	l.yImm(FCompare[0], t0, t2, l.eachFloat(0), FEqual)
	l.choose(d, d, l.eachFloat(float32(math.Inf(-1))), t0)
	l.yImm(FCompare[0], t0, t2, l.eachFloat(math.MaxFloat32), FLessOrEqual)
	l.choose(d, t2, R(d), t0)
}

func (l lowerer) mantissa(d, a Reg) {
	l.normalise(d, a)
	l.y(VAnd[0], d, d, l.each(1<<23-1, 4))
	l.y(VOr[0], d, d, l.eachFloat(1))
	l.yImm(FCompare[0], t0, d, l.eachFloat(1.5), FGreaterOrEqual)
	l.y(FMul[0], t1, d, l.eachFloat(0.5))
	l.choose(d, d, R(t1), t0)
	l.yImm(FCompare[0], t0, a, l.eachFloat(0), FLess)
	l.y(VOr[0], d, d, R(t0))
}
