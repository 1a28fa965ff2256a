package x86

import "slices"

// Instructions that only lowered code uses.
var (
	loadVector    = Op{pF3, m0F, 0, 0x6f, 0}
	storeVector   = Op{pF3, m0F, 0, 0x7f, 0}
	loadMasked    = Op{p66, m0F38, 0, 0x8c, 0}
	storeMasked   = Op{p66, m0F38, 0, 0x8e, 0}
	broadcast     = Pair{{p66, m0F38, 0, 0x58, 0}, {p66, m0F38, 0, 0x59, 0}}
	blendBytes    = Op{p66, m0F3A, 0, 0x4c, 0}
	blendDwords   = Op{p66, m0F3A, 0, 0x4a, 0}
	shuffleDwords = Op{0, m0F, 0, 0xc6, 0}
	permuteQwords = Op{p66, m0F3A, 1, 0x00, 0}
	extractHalf   = Op{p66, m0F3A, 0, 0x39, 0}
	packDwords    = Op{p66, m0F, 0, 0x6b, 0} // these two saturate, as signed
	packWords     = Op{p66, m0F, 0, 0x63, 0}
	signsOfBytes  = Op{p66, m0F, 0, 0xd7, 0}
	signsOfDwords = Op{0, m0F, 0, 0x50, 0}
	equalBytes    = Op{p66, m0F, 0, 0x74, 0}
	equal         = Pair{{p66, m0F, 0, 0x76, 0}, {p66, m0F38, 0, 0x29, 0}}
	greater       = Pair{{p66, m0F, 0, 0x66, 0}, {p66, m0F38, 0, 0x37, 0}}
	loadControl   = Op{0, m0F, 0, 0xae, 2} // ldmxcsr
)

// These have the same encoding in AVX2.
var (
	sameBinary = []Op{
		VAdd[0], VAdd[1], VSub[0], VSub[1], VMul[0], VAnd[0], VAnd[1], VAndNot[0], VOr[0], VOr[1], VXor[0], VXor[1],
		VMin[0], VMax[0], VMinUnsigned[0], VMaxUnsigned[0], VShiftLeft[0], VShiftLeft[1], VShiftRight[0], VShiftRight[1], VShiftSigned[0],
		VShuffleBytes, VMulEven, VMulEvenUnsigned,
		FAdd[0], FAdd[1], FMul[0], FMul[1], FSub[0], FSub[1], FMin[0], FMin[1], FMax[0], FMax[1], FDiv[0], FDiv[1],
	}
	sameUnary = []Op{VAbs[0], FSqrt[0], FSqrt[1], FFromInt[0], FToInt[0]}
	sameShift = []Op{VShiftLeftBy[0], VShiftLeftBy[1], VShiftRightBy[0], VShiftRightBy[1], VShiftSignedBy[0]}
)

// widenings gives the bytes that half a vector's result comes from.
var widenings = map[Op]int{VExtendUB: 8, VExtendB: 8, VExtendUW: 16, VExtendW: 16, VExtendUD: 16, VExtendD: 16, FWiden: 16, FFromHalf: 16}

// extent returns how many halves a load or store has, and whether each is 256 bits.
func (f Form) extent() (halves int, is256 byte) {
	switch {
	case f&Bits128 != 0:
		return 1, 0
	case f&Bits256 != 0:
		return 1, 1
	}
	return 2, 1
}

func (l lowerer) store(op Op, f Form, reg Reg, o Operand) bool {
	switch op {
	case VStoreOne[0], VStoreOne[1]:
		l.x(op, l.get(R(reg)).half(0), 0, o)
	case VStore[0]:
		p := l.get(R(reg))
		halves, is256 := f.extent()
		for h := range halves {
			if k := Reg(f & 7); k != 0 {
				l.vex(storeMasked, is256, p.half(h), l.expand(t0, k, h), o.Plus(h*halfBytes))
			} else {
				l.vex(storeVector, is256, p.half(h), 0, o.Plus(h*halfBytes))
			}
		}
	default:
		return false
	}
	return true
}

func (l lowerer) move(op Op, f Form, reg, _ Reg, o Operand, _ byte) (pair, bool) {
	k := Reg(f & 7)
	switch op {
	case VLoadOne[0], VLoadOne[1]:
		p := l.fresh()
		l.x(op, p.half(0), 0, o)
		return p, true
	case VLoad[0]:
		if !o.memory {
			a := l.get(o)
			return l.halves(func(d Reg, h int) { l.y(loadVector, d, 0, R(a.half(h))) }), true
		}
		p := l.fresh()
		halves, is256 := f.extent()
		for h := range halves {
			if k != 0 {
				l.vex(loadMasked, is256, p.half(h), l.expand(t0, k, h), o.Plus(h*halfBytes))
			} else {
				l.vex(loadVector, is256, p.half(h), 0, o.Plus(h*halfBytes))
			}
		}
		return p, k == 0 || f&Zeroing != 0
	case VBroadcast[0], VBroadcast[1]:
		if !o.memory {
			o = R(l.get(o).half(0))
		}
		return l.repeat(o), true
	case VBroadcastWord:
		p := l.fresh()
		l.y(op, p.half(0), 0, o)
		return p, o.memory && f&Bits256 != 0
	case VBroadcastInt:
		l.x(VLoadOne[0], t0, 0, o)
		return l.repeat(R(t0)), true
	case VFromMask[0], VFromMask[1]:
		return l.halves(func(d Reg, h int) { l.expand(d, o.base, h) }), true
	case VGather[0]:
		old, indices := l.get(R(reg)), l.get(R(o.index))
		return l.halves(func(d Reg, h int) {
			l.y(loadVector, d, 0, R(old.half(h)))
			l.y(loadVector, t1, 0, R(indices.half(h))) // QEMU 7.2 takes indices in ymm4 for none
			l.y(op, d, l.expand(t0, k, h), o.Indexed(t1, int(o.scale)))
		}), true
	}
	bytes, widens := widenings[op]
	if !widens || k != 0 {
		return 0, false
	}
	if !o.memory {
		return l.widen(op, l.get(o), bytes), true
	}
	return l.halves(func(d Reg, h int) { l.y(op, d, 0, o.Plus(h*bytes)) }), true
}

// widen extends the first half of a vector, of which each half of the result takes some bytes.
func (l lowerer) widen(op Op, a pair, bytes int) pair {
	return l.halves(func(d Reg, h int) {
		from := a.half(0)
		if h == 1 {
			l.yImm(permuteQwords, d, 0, R(from), byte(bytes/8|3<<2))
			from = d
		}
		l.y(op, d, 0, R(from))
	})
}

// pick looks dwords up in a vector, by the low four bits of indices.
func (l lowerer) pick(into, indices Reg, table pair) {
	l.y(VPermute[0], into, indices, R(table.half(0)))
	l.y(VPermute[0], t0, indices, R(table.half(1)))
	l.chooseByBit(into, t0, indices, 3)
}

func (l lowerer) chooseByBit(into, other, selector Reg, bit byte) {
	l.shift(VShiftLeftBy[0], t1, selector, 31-bit)
	l.yImm(blendDwords, into, into, R(other), byte(t1<<4))
}

func (l lowerer) rearrange(op Op, f Form, reg, v Reg, o Operand, imm byte) (pair, bool) {
	switch op {
	case VBlendBytes, VBlendWords:
		l.size = 1 << op.w
		fallthrough
	case VBlend[0], VBlend[1]:
		a, b := l.get(R(v)), l.get(o)
		return l.halves(func(d Reg, h int) { l.choose(d, a.half(h), R(b.half(h)), l.expand(t0, Reg(f&7), h)) }), true
	case VPermute[0], VPermute[1]:
		indices, table := l.get(R(v)), l.get(o)
		return l.halves(func(d Reg, h int) {
			index := indices.half(h)
			if l.size == 8 { // qword n is dwords 2n and 2n + 1
				l.y(VAdd[0], t2, index, R(index))
				l.yImm(shuffleDwords, t2, t2, R(t2), 0b10_10_00_00)
				l.y(VOr[0], t2, t2, l.each(1<<32, 8))
				index = t2
			}
			l.pick(d, index, table)
		}), true
	case VPermute2:
		indices, a, b := l.get(R(reg)), l.get(R(v)), l.get(o)
		return l.halves(func(d Reg, h int) {
			l.pick(d, indices.half(h), a)
			l.pick(t2, indices.half(h), b)
			l.chooseByBit(d, t2, indices.half(h), 4)
		}), true
	case VInsert128:
		a := l.get(R(v))
		return l.halves(func(d Reg, h int) {
			if h == int(imm/2) {
				l.yImm(op, d, a.half(h), o, imm%2)
			} else {
				l.y(loadVector, d, 0, R(a.half(h)))
			}
		}), o.memory
	case VInsert256:
		parts := [2]pair{l.get(R(v)), l.get(o)}
		return l.halves(func(d Reg, h int) { l.y(loadVector, d, 0, R(parts[h].half(0))) }), imm == 1
	}
	return 0, false
}

// narrow lowers the instructions whose destination is their last operand.
func (l lowerer) narrow(op Op, reg Reg, o Operand, imm byte) bool {
	if op != VNarrowToDwords && op != VNarrowToWords && op != VNarrowToBytes && op != FToHalf || o.memory {
		return false
	}
	a, p := l.get(R(reg)), l.fresh()
	switch d := p.half(0); op {
	case VNarrowToDwords:
		l.lowDwords(d, a)
	case FToHalf:
		l.yImm(op, a.half(0), 0, R(d), imm)
		l.yImm(op, a.half(1), 0, R(t0), imm)
		l.yImm(VInsert128, d, d, R(t0), 1)
	default:
		// Extending the sign first keeps the packing from saturating.
		unused := byte(16)
		if op == VNarrowToBytes {
			unused = 24
		}
		for h := range 2 {
			l.shift(VShiftLeftBy[0], p.half(h), a.half(h), unused)
			l.shift(VShiftSignedBy[0], p.half(h), p.half(h), unused)
		}
		l.y(packDwords, d, d, R(p.half(1)))
		l.yImm(permuteQwords, d, 0, R(d), afterPacking)
		if op == VNarrowToBytes {
			l.yImm(extractHalf, d, 0, R(t0), 1)
			l.x(packWords, d, d, R(t0))
		}
	}
	l.put(o.base, p, 0)
	return true
}

// exceeds sets the lanes in which a is greater than b.
func (l lowerer) exceeds(into, a, b Reg, unsigned bool) {
	if unsigned {
		l.y(VXor[0], t0, a, l.signs())
		l.y(VXor[0], t1, b, l.signs())
		a, b = t0, t1
	}
	l.y(greater.Of(l.size), into, a, R(b))
}

func (l lowerer) compare(op Op, f Form, k, v Reg, o Operand, imm byte) bool {
	var lanes func(d, a, b Reg)
	invert := false
	switch unsigned := op == VCompareUnsigned.Of(l.size); {
	case op == FCompare.Of(l.size):
		lanes = func(d, a, b Reg) { l.yImm(op, d, a, R(b), imm) }
	case op == FClass.Of(l.size), op == VTest.Of(l.size):
		tested := l.each(1<<(8*l.size-1)-1, l.size)
		if imm == ClassTiny {
			tested = l.each([2]uint64{0x7f8 << 20, 0x7ff << 52}[op.w], l.size)
		}
		invert = op == VTest.Of(l.size)
		lanes = func(d, a, b Reg) {
			if invert {
				tested = R(a)
			}
			l.y(VAnd[0], d, b, tested)
			l.y(equal.Of(l.size), d, d, l.each(0, l.size))
		}
	case op != VCompare.Of(l.size) && !unsigned:
		return false
	case imm == IsEqual || imm == IsNotEqual:
		invert, lanes = imm == IsNotEqual, func(d, a, b Reg) { l.y(equal.Of(l.size), d, a, R(b)) }
	case imm == IsGreater || imm == IsLessOrEqual:
		invert, lanes = imm == IsLessOrEqual, func(d, a, b Reg) { l.exceeds(d, a, b, unsigned) }
	default:
		invert, lanes = imm == IsGreaterOrEqual, func(d, a, b Reg) { l.exceeds(d, b, a, unsigned) }
	}
	l.condense(k, l.binary(v, o, lanes), invert, f)
	return true
}

func (l lowerer) binary(v Reg, o Operand, compute func(d, a, b Reg)) pair {
	a, b := l.get(R(v)), l.second(o)
	return l.halves(func(d Reg, h int) { compute(d, a.half(h), b[h]) })
}

// second returns the halves of an instruction's last source. Those of a broadcast are one register.
func (l lowerer) second(o Operand) [2]Reg {
	if o.broadcast {
		l.y(broadcast.Of(l.size), constant, 0, o)
		return [2]Reg{constant, constant}
	}
	p := l.get(o)
	return [2]Reg{p.half(0), p.half(1)}
}

func (l lowerer) unary(o Operand, compute func(d, a Reg)) pair {
	a := l.get(o)
	return l.halves(func(d Reg, h int) { compute(d, a.half(h)) })
}

func (l lowerer) integer(op Op, _ Form, _, v Reg, o Operand, imm byte) (pair, bool) {
	switch {
	case slices.Contains(sameBinary, op):
		return l.binary(v, o, func(d, a, b Reg) { l.y(op, d, a, R(b)) }), true
	case slices.Contains(sameUnary, op):
		return l.unary(o, func(d, a Reg) { l.y(op, d, 0, R(a)) }), true
	case slices.Contains(sameShift, op):
		return l.unary(o, func(d, a Reg) { l.shift(op, d, a, imm) }), true
	}
	switch op {
	case VRotateRightBy:
		return l.unary(o, func(d, a Reg) {
			l.shift(VShiftRightBy[0], d, a, imm)
			l.shift(VShiftLeftBy[0], t0, a, 32-imm)
			l.y(VOr[0], d, d, R(t0))
		}), true
	case VRotateLeft, VRotateRight:
		there, back := VShiftLeft[0], VShiftRight[0]
		if op == VRotateRight {
			there, back = back, there
		}
		return l.binary(v, o, func(d, a, count Reg) {
			l.y(VAnd[0], t0, count, l.each(31, 4))
			l.y(there, d, a, R(t0))
			l.y(VXor[0], t0, t0, l.each(31, 4))
			l.y(VAdd[0], t0, t0, l.each(1, 4))
			l.y(back, t0, a, R(t0))
			l.y(VOr[0], d, d, R(t0))
		}), true
	case VLeadingZeros:
		return l.unary(o, l.leadingZeros), true
	case VShiftSignedBy[1]:
		return l.unary(o, func(d, a Reg) {
			l.shift(VShiftRightBy[1], d, a, imm)
			l.y(VXor[0], d, d, l.each(1<<(63-imm), 8))
			l.y(VSub[1], d, d, l.each(1<<(63-imm), 8))
		}), true
	case VMul[1]:
		return l.binary(v, o, func(d, a, b Reg) {
			l.shift(VShiftRightBy[1], t0, a, 32)
			l.shift(VShiftRightBy[1], t1, b, 32)
			l.y(VMulEvenUnsigned, t0, t0, R(b))
			l.y(VMulEvenUnsigned, t1, t1, R(a))
			l.y(VAdd[1], t0, t0, R(t1))
			l.shift(VShiftLeftBy[1], t0, t0, 32)
			l.y(VMulEvenUnsigned, d, a, R(b))
			l.y(VAdd[1], d, d, R(t0))
		}), true
	case VMin[1], VMinUnsigned[1], VMax[1], VMaxUnsigned[1]:
		return l.binary(v, o, func(d, a, b Reg) {
			l.exceeds(t2, a, b, op == VMinUnsigned[1] || op == VMaxUnsigned[1])
			if op == VMax[1] || op == VMaxUnsigned[1] {
				a, b = b, a
			}
			l.choose(d, a, R(b), t2)
		}), true
	}
	return 0, false
}
