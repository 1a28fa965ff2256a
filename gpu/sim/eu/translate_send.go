package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// The vector registers of a scattered message. Its code forks by the pattern of
// the addresses, so it cannot take managed ones once it has.
const (
	indexVec x86.Reg = 0 // each channel's place in the window
	deltaVec x86.Reg = 1 // the same, less the first channel's
	spareVec x86.Reg = 2
	halfVec  x86.Reg = 3 // the first of four, for transposing
)

// hostReg holds the window's memory, and firstReg the first channel's index.
const hostReg, firstReg = x86.BX, x86.CX

func (c *translator) send(o *op) {
	m := o.message
	if !c.refuseUnless(m != nil && (m.Kind == isa.MsgEndThread) == o.Has(isa.EOT)) {
		return
	}
	c.pending.messages++
	switch m.Kind {
	case isa.MsgEndThread:
		c.endThread()
	case isa.MsgFence:
		if !m.isLocal() {
			c.Lock()
			c.IntImm(x86.OrImm, threadStaging, 0)
		}
		c.record()
	case isa.MsgBarrier:
		c.signalBarrier(o)
	case isa.MsgBlock, isa.MsgScratch:
		c.block(o, m)
	case isa.MsgUntyped, isa.MsgBytes, isa.MsgScattered, isa.MsgAtomic:
		c.scattered(o, m)
	case isa.MsgSample, isa.MsgTyped:
		c.image(o, m)
	default:
		c.refuseUnless(false)
	}
}

// payload reads bytes of a message's payload, which must not straddle its two parts.
func (c *translator) payload(m *message, offset, bytes int) x86.Reg {
	c.refuseUnless(offset >= m.firstBytes || offset+bytes <= m.firstBytes)
	return c.read(m.payloadAt(offset), vectorWidth(bytes))
}
