package eu

import (
	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// indirectAddress returns an indirect operand's memory, by DX. It bails unless all of that is in the registers.
func (c *translator) indirectAddress(o *op, p *operand) x86.Operand {
	c.refuseUnless(c.config.Target.Gen.Has(device.SixteenAddresses) || o.dst.span(o.n) <= isa.RegBytes)
	c.stored(p.reach.start, p.reach.bytes()+vectorWidth(p.bytes)-p.bytes)
	c.Int(x86.LoadWord, x86.DX, state(p.address))
	if p.reach.isProven {
		return state(p.at).Indexed(x86.DX, 1)
	}
	c.IntImm(x86.AddImm, x86.R(x86.DX), uint32(p.at))
	c.IntImm(x86.CompareImm, x86.R(x86.DX), uint32(grfBytes-p.span(o.n)))
	c.bailIf(x86.Above)
	c.IntImm(x86.TestImm, x86.R(x86.DX), uint32(p.size-1))
	c.bailIf(x86.NotZero)
	return state(0).Indexed(x86.DX, 1)
}

// gatherRegisters reads a source that has an address for each channel.
func (c *translator) gatherRegisters(o *op, p *operand) x86.Reg {
	c.refuseUnless(p.rowWidth == 1 && p.size <= 4 && p.address+2*o.n <= addressAt+isa.RegBytes)
	at := c.readAs(unsignedWords, p.address, vectorWidth(2*o.n))
	if start := p.reach.start &^ (isa.RegBytes - 1); p.reach.isProven && p.reach.end <= start+tableBytes {
		return c.extract(c.lookUp(p, at, start), p.typ, 0)
	}
	return c.extract(c.gatherAnywhere(o, p, at), p.typ, 0)
}

// lookUp reads from the few registers that start at a byte.
func (c *translator) lookUp(p *operand, at x86.Reg, start int) x86.Reg {
	if p.at != start {
		at = c.binary(x86.VAdd.Of(4), at, c.each(int64(p.at-start)))
	}
	low := c.read(start, vectorWidth(min(p.reach.end-start, vectorBytes)))
	high := low
	if rest := p.reach.end - start - vectorBytes; rest > 0 {
		high = c.read(start+vectorBytes, vectorWidth(rest))
	}
	r := c.fresh()
	c.pickElements(r, at, low, high, p.size)
	return r
}

// pickElements puts at the bottom of each dword the element that starts at a byte of two vectors.
func (c *translator) pickElements(into, at, low, high x86.Reg, size int) {
	c.VecShift(x86.VShiftRightBy.Of(4), into, x86.R(at), 2)
	c.Vec(x86.VPermute2, 0, into, low, x86.R(high))
	if size < 4 {
		c.Vec(x86.VAnd.Of(4), 0, deltaVec, at, c.each(3))
		c.VecShift(x86.VShiftLeftBy.Of(4), deltaVec, x86.R(deltaVec), 3)
		c.Vec(x86.VShiftRight.Of(4), 0, into, into, x86.R(deltaVec))
	}
}

// gatherAnywhere needs no gather if the addresses lie in the four registers around the first, as those of a shuffle do.
func (c *translator) gatherAnywhere(o *op, p *operand, at x86.Reg) x86.Reg {
	if p.at != 0 {
		at = c.binary(x86.VAnd.Of(4), c.binary(x86.VAdd.Of(4), at, c.each(int64(p.at))), c.each(0xffff))
	}
	c.stored(p.reach.start, p.reach.bytes())
	r, done := c.fresh(), c.NewLabel()
	c.set(x86.AX, o.lanes)
	c.Mask(x86.MaskFromInt, writeMask, x86.AX)
	far := c.later(func() {
		c.Vec(x86.VTest.Of(4), 0, otherMask, at, c.each(int64(-grfBytes|(p.size-1))))
		c.Vec(x86.VBlend.Of(4), x86.Under(otherMask), indexVec, at, c.each(nullAt))
		c.Vec(x86.VGather.Of(4), x86.Under(writeMask), r, 0, state(0).Indexed(indexVec, 1))
		c.Jump(done)
	})
	c.storeFrom(at, x86.R(x86.DX), 4)
	c.IntImm(x86.AndImm, x86.R(x86.DX), ^uint32(isa.RegBytes-1))
	c.IntImm(x86.SubImm, x86.R(x86.DX), isa.RegBytes)
	c.IntImm(x86.CompareImm, x86.R(x86.DX), grfBytes-tableBytes)
	c.JumpIf(x86.Above, far)
	c.Vec(x86.VBroadcastInt, 0, deltaVec, 0, x86.R(x86.DX))
	c.Vec(x86.VSub.Of(4), 0, deltaVec, at, x86.R(deltaVec))
	c.Vec(x86.VTest.Of(4), x86.Under(writeMask), otherMask, deltaVec, c.each(int64(-tableBytes|(p.size-1))))
	c.Mask(x86.MaskTest, otherMask, otherMask)
	c.JumpIf(x86.NotZero, far)
	// The host stalls on a load that straddles two recent stores, so take a register at a time.
	for i := range 2 {
		from, into := state(i*vectorBytes).Indexed(x86.DX, 1), halfVec+x86.Reg(i)
		c.loadInto(into, from, isa.RegBytes)
		c.VecImm(x86.VInsert256, 0, into, into, from.Plus(isa.RegBytes), 1)
	}
	c.pickElements(r, deltaVec, halfVec, halfVec+1, p.size)
	c.Place(done)
	return r
}
