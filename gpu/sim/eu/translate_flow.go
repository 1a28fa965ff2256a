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
		c.predicateTo(x86.AX, o)
		c.IntImm(x86.TestImm, x86.R(x86.AX), 1)
		c.jumpIf(x86.NotZero, o.jump)
		return
	}
	c.predicateTo(x86.AX, o)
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
	if c.waiting[c.index+1].isEmpty() {
		c.targets[c.index+1].isEntry = true
	}
}

func (c *translator) signalBarrier(o *op) {
	c.refuseUnless(c.variant.barrier && o.Has(isa.NoMask) && o.Pred == isa.PredNone)
	c.Int(x86.Load, x86.AX, c.stored(o.message.firstAt+r0Barrier, 4))
	c.Int(x86.Xor, x86.AX, workerR0.Plus(r0Barrier))
	c.IntImm(x86.AndImm, x86.R(x86.AX), isa.BarrierIDMask(c.config.Target.Gen))
	c.Int(x86.Or, x86.AX, threadSignalled)
	c.bailIf(x86.NotZero)
	c.IntImm(x86.StoreImm, threadSignalled, uint32(c.index+1))
	c.IntImm(x86.AddImm, workerArrived, 1)
	c.record()
}

func (c *translator) wait() {
	index := c.index
	c.IntImm(x86.CompareImm, threadNotifications, 0)
	c.JumpIf(x86.Zero, c.later(func() { c.relay(index) }))
	c.IntImm(x86.SubImm, threadNotifications, 1)
}

// relay leaves a thread blocked at a wait. It goes on to the next thread of the round, as
// worker.round would, if that one blocked in native code too and has been notified since.
func (c *translator) relay(index int32) {
	const next = x86.DX
	leave := c.later(func() { c.exit(index, blocked) })
	c.IntImm(x86.StoreImm, threadResume, uint32(c.entries[index].offset))
	c.Int(x86.Compare.Wide(), instructionsReg, workerTurnEnd)
	c.JumpIf(x86.NotBelow, leave)
	c.Int(x86.Load, x86.AX, workerTurnAt)
	c.IntImm(x86.AddImm, x86.R(x86.AX), 1)
	c.Int(x86.Compare, x86.AX, workerRelayEnd)
	c.JumpIf(x86.NotBelow, leave)
	c.Int(x86.Load.Wide(), next, workerLive)
	c.Int(x86.Load.Wide(), next, x86.At(next, 0).Indexed(x86.AX, 8))
	for _, needed := range []x86.Operand{threadNotifications, threadResume} {
		c.IntImm(x86.CompareImm, needed.From(next), 0)
		c.JumpIf(x86.Zero, leave)
	}

	c.Int(x86.Store, x86.AX, workerTurnAt)
	c.Int(x86.Store.Wide(), flagsReg, state(flagAt))
	c.Int(x86.Store, activeReg, threadActive)
	c.IntImm(x86.StoreImm, threadPC, uint32(index))
	c.Int(x86.Load.Wide(), x86.AX, threadFramePointer)

	c.Int(x86.Load.Wide(), threadReg, x86.R(next))
	c.Int(x86.Store.Wide(), x86.AX, threadFramePointer)
	c.Int(x86.Load, x86.CX, threadResume)
	c.IntImm(x86.StoreImm, threadResume, 0)
	c.Int(x86.Add.Wide(), x86.CX, workerCode)
	c.Int(x86.Load.Wide(), flagsReg, state(flagAt))
	c.enterThread()
}

// endThread starts the next thread in the same state, as worker.start would,
// unless the worker has something to see to first. A short kernel's threads take
// less time than a return to Go.
func (c *translator) endThread() {
	index := c.index
	c.record()
	c.settle()
	c.live = c.kept
	c.saveAll()
	c.holdings = holdings{}
	if c.variant.imageBytes == 0 {
		c.exit(index+1, ended)
		return
	}
	leave, start := c.later(func() { c.exit(index+1, ended) }), c.NewLabel()
	unless := func(op x86.Op, reg x86.Reg, o x86.Operand, condition x86.Condition) {
		c.Int(op, reg, o)
		c.JumpIf(condition, leave)
	}
	unless(x86.Compare.Wide(), instructionsReg, workerTurnEnd, x86.NotBelow)
	c.Int(x86.Load, x86.AX, x86.R(activeReg))
	c.Int(x86.Xor, x86.AX, threadEnabled)
	c.Int(x86.Or, x86.AX, threadSignalled)
	c.Int(x86.Or, x86.AX, threadNotifications)
	unless(x86.Or, x86.AX, workerLive.Plus(sliceLength), x86.NotZero)

	c.Int(x86.Load, x86.AX, workerStarted)
	c.Int(x86.Compare, x86.AX, workerThreadCount)
	c.JumpIf(x86.Below, start)
	if c.variant.spoilsLocal {
		c.Jump(leave)
	}
	c.set(x86.AX, 0)
	unless(x86.Compare, x86.AX, workerGroupsAhead, x86.Zero)
	c.IntImm(x86.SubImm, workerGroupsAhead, 1)
	c.IntImm(x86.AddImm, workerR0.Plus(r0GroupX), 1)

	c.Place(start)
	c.Int(x86.Store.Wide(), x86.AX, threadIndex)
	c.set(x86.CX, uint32(c.variant.imageBytes))
	c.Int(x86.Multiply, x86.CX, x86.R(x86.AX))
	c.Int(x86.Add.Wide(), x86.CX, workerImages)
	c.IntImm(x86.AddImm, x86.R(x86.AX), 1)
	c.Int(x86.Store, x86.AX, workerStarted)
	if c.config.Strict {
		c.spoil()
		c.Int(x86.Load.Wide(), flagsReg, state(flagAt))
	}
	if c.variant.whole == 0 {
		c.Int(x86.Load, activeReg, x86.At(x86.CX, 0))
		c.activeChanged()
		for _, mask := range []x86.Operand{threadEnabled, state(stateAt + 8), state(stateAt + 12)} {
			c.Int(x86.Store, activeReg, mask)
		}
	}
	for at := isa.RegBytes; at < c.variant.imageBytes; at += isa.RegBytes {
		c.loadInto(spareVec, x86.At(x86.CX, at), isa.RegBytes)
		c.storeFrom(spareVec, state(at), isa.RegBytes)
	}
	// A vector load would have to wait for the store to the group's x.
	c.Int(x86.Load, x86.AX, threadScratchWord)
	for at := 0; at < isa.RegBytes; at += 4 {
		if at != r0Scratch {
			c.Int(x86.Load, x86.CX, workerR0.Plus(at))
		}
		c.Int(x86.Store, pick(at == r0Scratch, x86.AX, x86.CX), state(at))
	}
	c.IntImm(x86.StoreImm, state(controlAt), c.variant.control)
	c.Jump(c.targets[0].label)
}
