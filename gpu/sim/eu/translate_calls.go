package eu

import (
	"slices"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// Native code makes direct calls, and returns that take all of a call's channels back to
// it. Code without the call instruction saves the instruction pointer, and later writes it.

// pointerTo puts the instruction pointer of an op in a register.
func (c *translator) pointerTo(r x86.Reg, index int32) {
	c.Int(x86.Load, r, workerKernelStart)
	c.IntImm(x86.AddImm, x86.R(r), uint32(c.kernel.ops[index].offset))
}

// call is worker.call.
func (c *translator) call(o *op) {
	if !c.refuseUnless(o.Op == isa.Call && o.Src[0].File != isa.GRF && !c.config.Timing) {
		return
	}
	link, none := o.Dst.Byte(), c.NewLabel()
	c.settle()
	c.stored(link, 8)
	c.forget(link, 8)
	c.choose(o, true)
	c.JumpIf(x86.Zero, none)
	if !o.isScalar() {
		c.parkOthers(o)
	}
	c.pointerTo(x86.AX, c.index+1)
	c.Int(x86.Store, x86.AX, state(link))
	c.Int(x86.Store, activeReg, state(link+4))
	c.jump(o.jump)
	c.Place(none)
}

// ret is worker.ret, or a move to the instruction pointer.
func (c *translator) ret(o *op) {
	link := &o.Src[0]
	isMove := o.Op == isa.Mov && o.n == 1 && o.Has(isa.NoMask) && o.isDwordsOnly() && o.src[0].size == 4 && o.dst.at == ipAt && !o.usesAcc
	if !c.refuseUnless((o.Op == isa.Ret || isMove) && link.File == isa.GRF && o.Pred == isa.PredNone && !c.config.Timing) {
		return
	}
	c.saveAll()
	c.holdings = holdings{}
	unusual := c.bailLabel()
	if !o.isScalar() {
		c.Int(x86.Compare, activeReg, state(link.Byte()+4))
		c.JumpIf(x86.NotZero, unusual)
	}
	c.Int(x86.Load, x86.AX, state(link.Byte()))
	if isMove {
		c.Int(x86.Store, x86.AX, state(ipAt))
	}
	c.Int(x86.Sub, x86.AX, workerKernelStart)
	// A site's code must expect the mode that holds here, and after a ret its channels must be able to wait there.
	sites := slices.DeleteFunc(slices.Clone(c.returnSites), func(site int32) bool {
		return c.modes[site] != unknownMode && c.modes[site] != c.modes[c.index] || !o.isScalar() && c.kernel.ops[site].slot == noSlot
	})
	const most = 256 // keeps the code linear
	c.returnTo(sites[:min(len(sites), most)], unusual)
	c.pending = counts{}
}

// returnTo searches some sites for the one whose offset is in AX.
func (c *translator) returnTo(sites []int32, otherwise x86.Label) {
	if len(sites) == 0 {
		c.Jump(otherwise)
		return
	}
	middle, other, lower, pending := len(sites)/2, c.NewLabel(), c.NewLabel(), c.pending
	c.IntImm(x86.CompareImm, x86.R(x86.AX), uint32(c.kernel.ops[sites[middle]].offset))
	c.JumpIf(x86.NotZero, other)
	c.settle()
	c.jump(sites[middle])
	c.pending = pending
	c.Place(other)
	c.JumpIf(x86.Below, lower)
	c.returnTo(sites[middle+1:], otherwise)
	c.Place(lower)
	c.returnTo(sites[:middle], otherwise)
}
