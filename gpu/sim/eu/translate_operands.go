package eu

import (
	"slices"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// Native code holds an operand's channels in the dwords or the qwords of one vector.

func (p *operand) isFlag() bool { return p.kind == inRegister && p.at >= flagAt && p.at < controlAt }

// source returns a source's bits in lanes of a size, with integers extended.
func (c *translator) source(o *op, p *operand, size int) x86.Reg {
	before := c.inUse
	var r x86.Reg
	switch {
	case p.kind == immediate && p.vector != nil:
		return c.unary(x86.VLoad.Of(4), c.table(size, func(lane int) int { return int(p.vector[lane%8]) }))
	case p.kind == immediate:
		return c.repeat(int64(p.value), size)
	case p.isFlag():
		c.refuseUnless((o.n == 1 || p.step == 0 && p.offsets == nil) && p.size <= 4)
		c.saveFlags()
		c.Int(x86.Load.Wide(), x86.AX, x86.R(flagsReg))
		c.Shift(x86.ShiftRight.Wide(), x86.AX, 8*(p.at-flagAt))
		r = c.extract(c.unary(x86.VBroadcastInt, x86.R(x86.AX)), p.typ, 0)
	case p.rowWidth != 0:
		r = c.gatherRegisters(o, p)
	default:
		r = c.region(o, p)
	}
	if size == 8 && p.size < 8 {
		r = c.widen(r, p.typ.IsSigned())
	}
	return c.only(before, r)
}

func (c *translator) widen(r x86.Reg, signed bool) x86.Reg {
	if signed {
		return c.unary(x86.VExtendD, x86.R(r))
	}
	return c.unary(x86.VExtendUD, x86.R(r))
}

// extract extends the element that starts at a byte of each dword.
func (c *translator) extract(r x86.Reg, t isa.Type, byteOffset int) x86.Reg {
	const zero = 0x80
	switch above := 4 - t.Size() - byteOffset; {
	case t.Size() >= 4:
		return r
	case t.IsSigned() || above == 0:
		return c.fromTop(c.shifted(x86.VShiftLeftBy.Of(4), r, 8*above), t)
	case byteOffset == 0:
		return c.binary(x86.VAnd.Of(4), r, c.each(int64(lowBits(8*t.Size()))))
	}
	return c.binary(x86.VShuffleBytes, r, c.table(1, func(i int) int { return pick(i%4 < t.Size(), i%16+byteOffset, zero) }))
}

// element is extract, but leaves rubbish above a source's bits if the op's result cannot show it.
func (c *translator) element(o *op, r x86.Reg, p *operand, byteOffset int) x86.Reg {
	if byteOffset == 0 && o.dst.size <= p.size && o.isModular() {
		return r
	}
	return c.extract(r, p.typ, byteOffset)
}

// isModular reports whether an op writes only low bits of its result, which depend on no higher ones of its sources.
func (o *op) isModular() bool {
	return slices.Contains([]isa.Opcode{isa.Add, isa.Mul, isa.And, isa.Or, isa.Xor, isa.Shl}, o.Op) &&
		o.isPlainInteger() && o.dst.kind == inRegister && !o.usesAcc
}

func (c *translator) fromTop(r x86.Reg, t isa.Type) x86.Reg {
	if t.IsSigned() {
		return c.shifted(x86.VShiftSignedBy.Of(4), r, 32-8*t.Size())
	}
	return c.shifted(x86.VShiftRightBy.Of(4), r, 32-8*t.Size())
}

var extensions = [...]x86.Op{isa.UB: x86.VExtendUB, isa.B: x86.VExtendB, isa.UW: x86.VExtendUW, isa.W: x86.VExtendW, isa.HF: x86.VExtendUW}

// lead returns the bytes before a strided operand that its vector takes in, so
// that the halves of interleaved values share one.
func (p *operand) lead(n int) int {
	switch {
	case p.kind == indirect:
		return 0
	case n > 1 && p.offsets == nil && p.step > p.size:
		return p.at % p.step
	}
	return 0
}

// region reads a register operand into lanes of its own size, or dwords.
func (c *translator) region(o *op, p *operand) x86.Reg {
	size, lead := max(p.size, 4), p.lead(o.n)
	scalar := o.n == 1 && p.offsets == nil || p.step == 0 && p.offsets == nil
	if scalar && p.kind != indirect {
		return c.element(o, c.readAs(repeated, p.at-p.at%4, size), p, p.at%4)
	}
	width := vectorWidth(lead + p.span(o.n))
	if !c.refuseUnless(width <= vectorBytes) {
		return c.fresh()
	}
	var r x86.Reg
	switch {
	case p.kind == indirect:
		r = c.fresh()
		c.loadInto(r, c.indirectAddress(o, p), width)
	case p.isWords(o.n):
		return c.readAs(wordsView(p.typ), p.at, width)
	default:
		r = c.read(p.at-lead, width)
	}
	place := func(lane int) int { return p.offset(min(lane, o.n-1)) - p.at + lead }
	switch even := p.offsets == nil; {
	case even && p.step == size:
		return c.element(o, r, p, lead)
	case even && p.step == p.size:
		return c.unary(extensions[p.typ], x86.R(r))
	}
	r = c.permute(size, r, func(lane int) int { return place(lane) / size })
	if p.size >= 4 {
		return r
	}
	return c.fromTop(c.binary(x86.VShiftLeft.Of(4), r, c.table(4, func(lane int) int { return 32 - 8*(p.size+place(lane)%4) })), p.typ)
}

// result writes lanes of a size to a destination, and returns the register that then copies it.
func (c *translator) result(o *op, p *operand, r x86.Reg, size int) x86.Reg {
	if p.kind == discarded {
		return r
	}
	if size > max(p.size, 4) {
		r = c.narrow(x86.VNarrowToDwords, r)
	}
	c.refuseUnless(p.at%p.size == 0)
	switch {
	case p.isFlag():
		c.refuseUnless(o.n == 1 && p.size <= 4 && c.writesAll(o) && !o.setsFlag())
		c.storeFrom(r, x86.R(x86.CX), 4)
		c.set(x86.AX, lowBits(8*p.size))
		c.mergeFlags(8 * (p.at - flagAt))
		return r
	case p.kind != indirect && p.size >= 4 && (o.n == 1 || p.step == p.size):
		r = c.write(p.at, o.n*p.size, r, c.writing(o), p.size)
		if o.isUniform() && c.writesAll(o) && size == p.size && c.laneSize == size {
			c.copies[r].view = repeated
		}
		return r
	case p.kind == inRegister && p.size == 2 && o.n == 1 && p.at >= addressAt && p.at < flagAt && c.writesAll(o):
		c.forget(p.at, p.size)
		c.storeFrom(r, x86.R(x86.CX), 4)
		c.Int(x86.Store16, x86.CX, state(p.at))
		return r
	case p.isWords(o.n) && c.writesAll(o):
		if o.execType.IsFloat() || o.isModular() || size != 4 || !o.resultInterval().within(p.typ) {
			r = c.extract(r, p.typ, 0)
		}
		return c.writeAs(wordsView(p.typ), p.at, 2*o.n, r)
	}
	return c.scatterResult(o, p, r)
}

// isWords reports whether an operand is packed integers of 16 bits, which stay in dwords between ops.
func (p *operand) isWords(n int) bool {
	return p.kind == inRegister && (p.typ == isa.W || p.typ == isa.UW) && p.step == 2 && p.offsets == nil && n >= 8
}

func wordsView(t isa.Type) view { return pick(t.IsSigned(), signedWords, unsignedWords) }

// isUniform reports whether a scalar's code leaves its result in every lane.
func (o *op) isUniform() bool {
	for _, p := range o.src[:o.sources] {
		if p.kind == indirect || p.vector != nil || p.offsets != nil || max(p.size, 4) != max(o.dst.size, 4) {
			return false
		}
	}
	return o.n == 1 && (o.Op != isa.Sel || o.Cond != isa.CondNone) && o.Pred == isa.PredNone && !o.usesAcc
}

// scatterResult writes a destination that is narrow, strided or indirect.
func (c *translator) scatterResult(o *op, p *operand, r x86.Reg) x86.Reg {
	step, lead := max(p.step, p.size), p.lead(o.n)
	if !c.refuseUnless(lead+p.span(o.n) <= vectorBytes && (p.size > 1 || step <= 4)) {
		return r
	}
	switch {
	case o.n == 1:
	case step == 4:
		r = c.shifted(x86.VShiftLeftBy.Of(4), r, 8*lead)
	case step == 2:
		r = c.narrow(x86.VNarrowToWords, c.shifted(x86.VShiftLeftBy.Of(4), r, 8*lead))
	case step == 1:
		r = c.narrow(x86.VNarrowToBytes, r)
	default:
		r = c.permute(p.size, r, func(element int) int { return element * p.size / step * max(4/p.size, 1) })
	}
	return c.mergeResult(o, p, r)
}

// mergeResult writes the channels of a vector that is laid out as the destination is.
func (c *translator) mergeResult(o *op, p *operand, r x86.Reg) x86.Reg {
	lead := p.lead(o.n)
	width := vectorWidth(lead + p.span(o.n))
	memory := state(p.at - lead)
	if p.kind == indirect {
		memory = c.indirectAddress(o, p)
	}
	if !c.writesAll(o) || o.n*p.size != width && !c.hasDeadGaps(o, p, width) {
		mask := c.elementMask(o, p, width)
		var old x86.Reg
		if p.kind == indirect {
			old = c.fresh()
			c.loadInto(old, memory, width)
		} else {
			old = c.read(p.at-lead, width)
		}
		r = c.blend(p.size, mask, old, x86.R(r))
	}
	if p.kind != indirect {
		return c.write(p.at-lead, width, r, noMask, 4)
	}
	c.storeFrom(r, memory, width)
	c.forget(p.reach.start, p.reach.bytes())
	return r
}

// hasDeadGaps reports whether nothing else is live in the vector of a destination, nor is that in more registers.
func (c *translator) hasDeadGaps(o *op, p *operand, width int) bool {
	start := p.at - p.lead(o.n)
	if p.kind != inRegister || p.size < 4 || start%isa.RegBytes != 0 || start+width > grfBytes {
		return false
	}
	for at := start; at < start+width; at += 4 {
		if (at-start)%p.step/p.size != p.lead(o.n)/p.size && c.live.hasBytes(at, 4) {
			return false
		}
	}
	return o.n*p.step == width
}

// elementMask returns the elements of a destination's vector that the op writes.
func (c *translator) elementMask(o *op, p *operand, width int) x86.Reg {
	if o.n*p.size == width {
		return c.writing(o)
	}
	var elements uint64
	for channel := range o.n {
		elements |= 1 << ((p.lead(o.n) + channel*max(p.step, p.size)) / p.size)
	}
	if c.writesAll(o) {
		c.Int(x86.Load.Wide(), x86.AX, c.qword(elements))
	} else {
		c.writingTo(x86.AX, o)
		c.Bits(x86.Deposit, x86.AX, x86.AX, c.qword(elements))
	}
	c.Mask(x86.MaskFromInt, writeMask, x86.AX)
	return writeMask
}

// arithmetic translates an instruction whole or, if that is too wide for a vector, in halves.
func (c *translator) arithmetic(o *op) {
	if !c.refuseUnless(!o.repeatsMask) {
		return
	}
	for _, p := range o.src[:o.sources] {
		if p.kind == inRegister && p.at >= chanMaskAt && p.at < stackAt {
			c.updateState(o, p.at)
		}
		c.refuseUnless(p.kind == immediate || p.at%p.size == 0)
	}
	size := max(o.execType.Size(), o.dst.size, 4)
	if c.computesWide(o) {
		size = 8
	}
	c.laneSize = size
	if o.IsMacro() {
		c.macro(o)
	} else {
		c.inParts(o, size)
	}
}

// updateState computes a register that worker.step does on demand.
func (c *translator) updateState(o *op, at int) {
	if at == ipAt {
		c.pointerTo(x86.AX, c.index)
	} else {
		c.refuseUnless(at == chanMaskAt)
		c.Int(x86.Load, x86.AX, x86.R(activeReg))
		c.Shift(x86.ShiftRight, x86.AX, int(o.ChanOffset))
	}
	c.forget(at, 4)
	c.Int(x86.Store, x86.AX, state(at))
}

// computesWide reports whether an instruction needs qwords or doubles, whatever its operands are.
func (c *translator) computesWide(o *op) bool {
	if o.execType.IsFloat() {
		return o.Op == isa.Math && (c.config.Strict || o.Math == isa.MathRsqrtM)
	}
	return o.needsQwords()
}

func (c *translator) inParts(o *op, size int) {
	c.keep()
	switch {
	case o.n*size > vectorBytes:
		low, high := o.half(0), o.half(1)
		c.refuseUnless(low.independentOf(high) && o.Pred <= isa.PredNormal)
		c.inParts(low, size)
		c.inParts(high, size)
	case o.execType.IsFloat():
		c.float(o)
	default:
		c.integer(o, size)
	}
}

// half returns the instruction for the lower or upper half of the channels.
func (o *op) half(which int) *op {
	h := *o
	h.n = o.n / 2
	first := which * h.n
	h.ChanOffset += uint8(first)
	h.lanes = lowBits(h.n)
	h.writeMask = o.writeMask >> first & h.lanes
	for _, p := range h.operands() {
		p.at += first * p.step
		if p.offsets != nil {
			p.offsets = new(*p.offsets)
			copy(p.offsets[:], p.offsets[first:])
		}
	}
	return &h
}

// independentOf reports whether o can finish before later reads its sources.
func (o *op) independentOf(later *op) bool {
	for _, p := range later.src[:later.sources] {
		overlaps := func(dst *operand) bool { return p.at < dst.at+dst.span(o.n) && dst.at < p.at+p.span(o.n) }
		if p.kind == indirect || p.isFlag() || p.kind != immediate && (overlaps(&o.dst) || o.usesAcc && overlaps(&o.acc)) {
			return false
		}
	}
	return o.dst.kind != indirect && o.n >= 8
}
