package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// parkOthers is worker.park for the op's channels that are not in AX, where they count from the thread's first.
func (c *translator) parkOthers(o *op) {
	c.Int(x86.Load, x86.CX, x86.R(x86.AX))
	c.IntImm(x86.XorImm, x86.R(x86.CX), o.lanes<<o.ChanOffset)
	c.Int(x86.And, x86.CX, x86.R(activeReg))
	c.Int(x86.OrTo, x86.CX, c.parkedAt(&c.kernel.ops[o.park]))
	c.Int(x86.Xor, activeReg, x86.R(x86.CX))
	c.activeChanged()
}

func (c *translator) branch(o *op) {
	if !c.refuseUnless(!o.hasComputedTarget()) {
		return
	}
	c.settle()
	c.predicateTo(x86.AX, o)
	c.live = c.liveness.before[o.jump]
	c.live.addAll(&c.liveness.before[c.index+1])
	c.saveFlags()
	channels := o.lanes << o.ChanOffset
	switch o.Op {
	case isa.Endif, isa.Join:
		if o.JIP != 0 && !c.runsAll(o) {
			c.IntImm(x86.TestImm, x86.R(activeReg), channels)
			c.jumpIf(x86.Zero, o.jump)
		}
		return
	case isa.Jmpi:
		c.IntImm(x86.TestImm, x86.R(x86.AX), 1)
		c.jumpIf(x86.NotZero, o.jump)
		return
	}
	if !o.loops() && !o.Op.JumpsOnFalse(c.config.Target.Gen) {
		c.Unary(x86.Not, x86.R(x86.AX))
	}
	c.Shift(x86.ShiftLeft, x86.AX, int(o.ChanOffset))
	if !o.Has(isa.NoMask) {
		c.Int(x86.And, x86.AX, x86.R(activeReg))
	}
	c.IntImm(x86.AndImm, x86.R(x86.AX), channels)
	if o.loops() {
		done := c.NewLabel()
		c.JumpIf(x86.Zero, done)
		c.parkOthers(o)
		c.jump(o.jump)
		c.Place(done)
		return
	}
	c.parkOthers(o)
	if next := &c.kernel.ops[c.index+1]; next.slot != noSlot {
		c.Int(x86.Or, x86.AX, c.parkedAt(next))
	}
	c.IntImm(x86.TestImm, x86.R(x86.AX), channels)
	c.jumpIf(x86.Zero, o.jump)
	// Channels that wait behind the thread leave it divergent where the analysis did not expect.
	if c.waiting[c.index+1].isEmpty() && !c.kernel.regular {
		c.targets[c.index+1].isEntry = true
	}
}
