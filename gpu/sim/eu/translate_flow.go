package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

func (c *translator) branch(o *op) {
	if !c.refuseUnless(o.Src[0].File != isa.GRF) {
		return
	}
	c.settle()
	switch {
	case o.Op == isa.Endif || o.Op == isa.Join:
		if o.JIP != 0 && !c.runsAll(o) {
			c.saveFlagsAt(o)
			c.IntImm(x86.TestImm, x86.R(activeReg), o.channels())
			c.jumpIf(x86.Zero, o.jump)
		}
	case o.Op == isa.Jmpi:
		c.predicateTo(x86.AX, o)
		c.saveFlagsAt(o)
		c.IntImm(x86.TestImm, x86.R(x86.AX), 1)
		c.jumpIf(x86.NotZero, o.jump)
	case o.loops():
		c.loop(o)
	default:
		c.diverge(o)
	}
}

// channels returns an op's channels, counted from the thread's first.
func (o *op) channels() uint32 { return o.lanes << o.ChanOffset }

// saveFlagsAt saves those that are live after a branch.
func (c *translator) saveFlagsAt(o *op) {
	c.live = c.liveness.before[o.jump]
	c.live.addAll(&c.liveness.before[c.index+1])
	c.saveFlags()
}

// choose puts in AX the running channels whose predicate is true, or is false, counted from the thread's first.
// It sets the zero flag if there are none.
func (c *translator) choose(o *op, wanted bool) {
	sense := *o
	if !wanted {
		sense.Options ^= isa.PredInv
	}
	if o.Pred == isa.PredNone && !wanted {
		c.set(x86.AX, 0)
	} else {
		c.predicateTo(x86.AX, &sense)
	}
	c.saveFlagsAt(o)
	c.Shift(x86.ShiftLeft, x86.AX, int(o.ChanOffset))
	if o.n < maxChannels || o.Has(isa.NoMask) {
		c.IntImm(x86.AndImm, x86.R(x86.AX), o.channels())
	}
	if !o.Has(isa.NoMask) {
		c.Int(x86.And, x86.AX, x86.R(activeReg))
	}
}

// parkOthers is worker.park for the op's channels that are not in AX.
func (c *translator) parkOthers(o *op) {
	c.set(x86.CX, o.channels())
	c.Int(x86.And, x86.CX, x86.R(activeReg))
	c.Bits(x86.AndNot, x86.CX, x86.AX, x86.R(x86.CX))
	c.Int(x86.OrTo, x86.CX, c.parkedAt(&c.kernel.ops[o.park]))
	c.Int(x86.Xor, activeReg, x86.R(x86.CX))
	c.activeChanged()
}

// loop is worker.loop.
func (c *translator) loop(o *op) {
	done := c.NewLabel()
	c.choose(o, true)
	c.JumpIf(x86.Zero, done)
	c.parkOthers(o)
	c.jump(o.jump)
	c.Place(done)
}

// diverge is worker.diverge.
func (c *translator) diverge(o *op) {
	c.choose(o, o.Op.JumpsOnFalse(c.config.Target.Gen))
	c.parkOthers(o)
	if next := &c.kernel.ops[c.index+1]; next.slot != noSlot {
		c.Int(x86.Or, x86.AX, c.parkedAt(next))
	}
	c.IntImm(x86.TestImm, x86.R(x86.AX), o.channels())
	c.jumpIf(x86.Zero, o.jump)
	// Channels that wait behind the thread leave it divergent where the analysis did not expect.
	if c.waiting[c.index+1].isEmpty() && !c.kernel.regular {
		c.targets[c.index+1].isEntry = true
	}
}
