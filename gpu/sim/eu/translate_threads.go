package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// A short kernel's threads, and the stretches between barriers, take less time
// than a return to Go. So native code does what worker.runGroup would, unless
// the worker has something to see to first.

// A thread's index in its group is in indexReg, and its seat in seatReg.
const indexReg, seatReg = x86.AX, x86.DX

func (c *translator) signalBarrier(o *op) {
	c.refuseUnless(c.variant.barrier && o.Has(isa.NoMask) && o.Pred == isa.PredNone)
	c.dwordTo(x86.AX, o.message.firstAt+r0Barrier)
	c.Int(x86.Xor, x86.AX, workerR0.Plus(r0Barrier))
	c.IntImm(x86.AndImm, x86.R(x86.AX), isa.BarrierIDMask(c.config.Target.Gen))
	c.Int(x86.Or, x86.AX, threadSignalled)
	c.bailIf(x86.NotZero)
	c.IntImm(x86.StoreImm, threadSignalled, uint32(c.index+1))
	c.IntImm(x86.AddImm, workerArrived, 1)
	c.record()
}

// wait is a target, and so starts with nothing in the managed registers.
func (c *translator) wait() {
	notified, leave := c.NewLabel(), c.later(func() { c.exit(c.index, blocked) })
	c.IntImm(x86.CompareImm, threadNotifications, 0)
	if c.variant.imageBytes == 0 {
		c.JumpIf(x86.Zero, leave)
	} else {
		c.JumpIf(x86.NotZero, notified)
		c.relay(leave)
	}
	c.Place(notified)
	c.IntImm(x86.SubImm, threadNotifications, 1)
}

func (c *translator) leaveIfTurnIsOver(leave x86.Label) {
	c.Int(x86.Compare.Wide(), instructionsReg, workerTurnEnd)
	c.JumpIf(x86.NotBelow, leave)
}

// findSeat sets indexReg to the index of the next thread, and seatReg to this one's seat.
func (c *translator) findSeat() {
	c.Int(x86.Load, indexReg, threadIndex)
	c.set(seatReg, uint32(seatBytes))
	c.Int(x86.Multiply, seatReg, x86.R(indexReg))
	c.Int(x86.Add.Wide(), seatReg, workerSeats)
	c.IntImm(x86.AddImm, x86.R(indexReg), 1)
}

// relay seats a thread that is blocked at a wait, and goes on to the next.
func (c *translator) relay(leave x86.Label) {
	found := c.NewLabel()
	c.leaveIfTurnIsOver(leave)
	c.findSeat()
	c.Int(x86.Store.Wide(), flagsReg, state(flagAt))
	c.Int(x86.Store, activeReg, threadActive)
	c.IntImm(x86.StoreImm, threadPC, uint32(c.index))
	c.LoadLabel(x86.CX, c.targets[c.index].label)
	c.Int(x86.Store.Wide(), threadReg, x86.At(seatReg, 0))
	c.Int(x86.Store.Wide(), x86.CX, x86.At(seatReg, seatResume))
	c.Int(x86.Compare, indexReg, workerStarted)
	c.JumpIf(x86.Zero, c.later(func() {
		last := c.NewLabel()
		c.Int(x86.Compare, indexReg, workerThreadCount)
		c.JumpIf(x86.Zero, last)
		c.takeFreeThread(leave)
		c.IntImm(x86.AddImm, workerSeated, 1)
		c.Jump(c.start)
		c.Place(last)
		c.completeBarrier(leave)
		c.Jump(found)
	}))
	c.IntImm(x86.AddImm.Wide(), x86.R(seatReg), uint32(seatBytes))
	c.Place(found)
	c.findResume(leave)
	c.resume()
}

// takeFreeThread switches to a state that the worker has readied for this dispatch.
func (c *translator) takeFreeThread(leave x86.Label) {
	c.Int(x86.Load, x86.CX, workerFree.Plus(sliceLength))
	c.Int(x86.Compare, x86.CX, workerUnused)
	c.JumpIf(x86.NotAbove, leave)
	c.IntImm(x86.SubImm, x86.R(x86.CX), 1)
	c.Int(x86.Store.Wide(), x86.CX, workerFree.Plus(sliceLength))
	c.Int(x86.Load.Wide(), x86.DX, workerFree)
	c.Int(x86.Load.Wide(), threadReg, x86.At(x86.DX, 0).Indexed(x86.CX, 8))
	c.Int(x86.Load.Wide(), parkedReg, threadParked)
	c.Int(x86.Load.Wide(), flagsReg, state(flagAt))
	c.Int(x86.Load, activeReg, threadEnabled)
	c.IntImm(x86.StoreImm, threadSignalled, 0)
	c.IntImm(x86.StoreImm, threadNotifications, 0)
}

// completeBarrier is the worker's, if all threads have arrived. It takes their count in indexReg, and sets seatReg to the first seat.
func (c *translator) completeBarrier(leave x86.Label) {
	c.Int(x86.Compare, indexReg, workerArrived)
	c.JumpIf(x86.NotZero, leave)
	c.IntImm(x86.StoreImm, workerArrived, 0)
	again := c.NewLabel()
	c.Place(again)
	c.Int(x86.Load.Wide(), x86.CX, x86.At(seatReg, 0))
	c.IntImm(x86.StoreImm, threadSignalled.From(x86.CX), 0)
	c.IntImm(x86.AddImm, threadNotifications.From(x86.CX), 1)
	c.IntImm(x86.SubImm.Wide(), x86.R(seatReg), uint32(seatBytes))
	c.IntImm(x86.SubImm, x86.R(indexReg), 1)
	c.JumpIf(x86.NotZero, again)
	c.Int(x86.Load.Wide(), seatReg, workerSeats)
}

// findResume puts in CX where a seated thread goes on, if it was blocked in native code.
func (c *translator) findResume(otherwise x86.Label) {
	c.Int(x86.Load.Wide(), x86.CX, x86.At(seatReg, seatResume))
	c.Int(x86.Test.Wide(), x86.CX, x86.R(x86.CX))
	c.JumpIf(x86.Zero, otherwise)
}

// resume takes a thread from its seat, and goes to the address in CX.
func (c *translator) resume() {
	c.Int(x86.Load.Wide(), threadReg, x86.At(seatReg, 0))
	c.IntImm(x86.StoreImm.Wide(), x86.At(seatReg, 0), 0)
	c.IntImm(x86.StoreImm.Wide(), x86.At(seatReg, seatResume), 0)
	c.Int(x86.Load.Wide(), flagsReg, state(flagAt))
	c.Int(x86.Load.Wide(), parkedReg, threadParked)
	c.Int(x86.Load, activeReg, threadActive)
	c.Unary(x86.JumpTo, x86.R(x86.CX))
}

// endThread resumes the next thread if it is seated, or else starts it in the same state.
func (c *translator) endThread() {
	c.record()
	c.settle()
	c.live = c.kept
	c.saveAll()
	c.holdings = holdings{}
	if c.variant.imageBytes == 0 {
		c.exit(c.index+1, ended)
		return
	}
	leave := c.later(func() { c.exit(c.index+1, ended) })
	c.leaveIfTurnIsOver(leave)
	c.Int(x86.Load, x86.AX, x86.R(activeReg))
	c.Int(x86.Xor, x86.AX, threadEnabled)
	c.Int(x86.Or, x86.AX, threadSignalled)
	c.Int(x86.Or, x86.AX, threadNotifications)
	c.JumpIf(x86.NotZero, leave)
	c.Int(x86.Compare, x86.AX, workerSeated)
	c.JumpIf(x86.NotZero, c.later(func() { c.handOver(leave) }))

	c.Int(x86.Load, indexReg, workerStarted)
	c.Int(x86.Compare, indexReg, workerThreadCount)
	c.JumpIf(x86.Below, c.start)
	if c.variant.spoilsLocal {
		c.Jump(leave)
	}
	c.set(indexReg, 0)
	c.Int(x86.Compare, indexReg, workerGroupsAhead)
	c.JumpIf(x86.Zero, leave)
	c.IntImm(x86.SubImm, workerGroupsAhead, 1)
	c.IntImm(x86.AddImm, workerR0.Plus(r0GroupX), 1)
	c.Jump(c.start)
}

// handOver frees a thread that has ended, and resumes the next.
func (c *translator) handOver(leave x86.Label) {
	c.findSeat()
	c.Int(x86.Compare, indexReg, workerThreadCount)
	c.JumpIf(x86.Zero, leave)
	c.IntImm(x86.AddImm.Wide(), x86.R(seatReg), uint32(seatBytes))
	c.findResume(leave)
	c.Int(x86.Store.Wide(), flagsReg, state(flagAt))
	c.Int(x86.Load, x86.AX, workerFree.Plus(sliceLength))
	c.Int(x86.Load.Wide(), x86.BX, workerFree)
	c.Int(x86.Store.Wide(), threadReg, x86.At(x86.BX, 0).Indexed(x86.AX, 8))
	c.IntImm(x86.AddImm.Wide(), workerFree.Plus(sliceLength), 1)
	c.IntImm(x86.SubImm, workerSeated, 1)
	c.resume()
}

// startThread is worker.start for the thread in indexReg, and for the registers that it may read. The first op follows it.
func (c *translator) startThread() {
	const image = x86.CX
	c.start = c.NewLabel()
	c.Place(c.start)
	if c.variant.imageBytes == 0 {
		return
	}
	c.Int(x86.Store.Wide(), indexReg, threadIndex)
	c.set(image, uint32(c.variant.imageBytes))
	c.Int(x86.Multiply, image, x86.R(indexReg))
	c.Int(x86.Add.Wide(), image, workerImages)
	c.IntImm(x86.AddImm, x86.R(indexReg), 1)
	c.Int(x86.Store, indexReg, workerStarted)
	if c.variant.whole == 0 {
		c.Int(x86.Load, activeReg, x86.At(image, 0))
		for _, mask := range []x86.Operand{threadEnabled, state(stateAt + 8), state(stateAt + 12)} {
			c.Int(x86.Store, activeReg, mask)
		}
	}
	c.copyRegisters(isa.RegBytes, c.variant.imageBytes, func(at, _ int) x86.Operand { return x86.At(image, at) })
	if c.config.Strict {
		for _, s := range c.kernel.overwritten {
			c.copyRegisters(max(s.start, c.variant.imageBytes), s.end, func(at, width int) x86.Operand { return c.constant(garbage()[at : at+width]) })
		}
		c.Int(x86.Load.Wide(), flagsReg, state(flagAt))
	}
	// A vector load would have to wait for the store to the group's x.
	for at := 0; at < isa.RegBytes; at += 4 {
		if c.liveness.before[0].hasBytes(at, 4) {
			c.Int(x86.Load, x86.AX, pick(at == r0Scratch, threadScratchWord, workerR0.Plus(at)))
			c.Int(x86.Store, x86.AX, state(at))
		}
	}
	c.IntImm(x86.StoreImm, state(controlAt), c.variant.control)
}

// copyRegisters fills those between two offsets that are live at the first op.
func (c *translator) copyRegisters(start, end int, source func(at, width int) x86.Operand) {
	isLive := func(at int) bool {
		return at < end && form{at: int16(at), bytes: isa.RegBytes}.isIn(&c.liveness.before[0])
	}
	for at := start; at < end; at += isa.RegBytes {
		if !isLive(at) {
			continue
		}
		width := pick(at%vectorBytes == 0 && isLive(at+isa.RegBytes), vectorBytes, isa.RegBytes)
		c.loadInto(spareVec, source(at, width), width)
		c.storeFrom(spareVec, state(at), width)
		at += width - isa.RegBytes
	}
}
