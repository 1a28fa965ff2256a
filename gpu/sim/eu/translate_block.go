package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// block is worker.block.
func (c *translator) block(o *op, m *message) {
	whole := c.runsAll(o)
	if !c.refuseUnless(o.Pred == isa.PredNone && !m.HighHalf && (whole || o.n <= 16) && (m.Write || m.replyBytes != 0)) {
		return
	}
	mask := noMask
	switch {
	case whole:
	case o.ignoresMask(m):
		c.IntImm(x86.TestImm, x86.R(activeReg), o.channels())
		c.bailIf(x86.Zero)
	default:
		mask = c.blockMask(o, m.Write)
	}
	switch {
	case m.A64:
		c.Int(x86.Load.Wide(), firstReg, c.stored(m.firstAt, 8))
	case m.Kind == isa.MsgScratch:
		c.set(firstReg, uint32(m.Offset)*isa.RegBytes)
	default:
		c.dwordTo(firstReg, m.firstAt+headerOffset)
		c.Shift(x86.ShiftLeft, firstReg, pick(m.Unaligned, 0, 4))
	}
	if m.isStateless() && !m.A64 {
		c.dwordTo(x86.AX, m.firstAt+headerBase)
		c.IntImm(x86.AndImm, x86.R(x86.AX), scratchPointer)
		c.Int(x86.Add, firstReg, x86.R(x86.AX))
	}
	w := windowOf(o)
	c.IntImm(x86.TestImm, x86.R(firstReg), uint32(m.alignment()-1))
	c.bailIf(x86.NotZero)
	c.Int(x86.Sub.Wide(), firstReg, w.start)
	c.Int(x86.Compare.Wide(), firstReg, w.count)
	c.bailIf(x86.NotBelow)
	c.recordBlock(o)
	c.closeRecord()
	c.Int(x86.Add.Wide(), firstReg, w.host)
	for offset, width := 0, min(m.blockBytes(), vectorBytes); offset < m.blockBytes(); offset += width {
		c.keep()
		if m.Write {
			c.Vec(x86.VStore.Of(4), x86.Bytes(width)|x86.Under(mask), c.payload(m, m.data+offset, width), 0, x86.At(firstReg, offset))
		} else {
			c.write(m.replyAt+offset, width, c.formed(x86.VLoad.Of(4), x86.Bytes(width), 0, x86.At(firstReg, offset)), mask, 4)
		}
	}
	c.refuseUnless(m.blockBytes()&(m.blockBytes()-1) == 0)
}

// blockMask returns the dwords of a register pair that a block message moves.
func (c *translator) blockMask(o *op, write bool) x86.Reg {
	orShifted := func(op x86.Op, count int) {
		c.Int(x86.Load, x86.CX, x86.R(x86.AX))
		c.Shift(op, x86.CX, count)
		c.Int(x86.Or, x86.AX, x86.R(x86.CX))
	}
	c.writingTo(x86.AX, o)
	if o.n == 8 {
		orShifted(x86.ShiftLeft, 8)
	}
	if !write {
		orShifted(x86.ShiftRight, 1)
		orShifted(x86.ShiftRight, 2)
		c.IntImm(x86.AndImm, x86.R(x86.AX), 0x1111)
		orShifted(x86.ShiftLeft, 1)
		orShifted(x86.ShiftLeft, 2)
	}
	c.Mask(x86.MaskFromInt, writeMask, x86.AX)
	return writeMask
}
