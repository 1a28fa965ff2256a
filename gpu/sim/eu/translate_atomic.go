package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// An atomic's address is in firstReg, the value that memory held in AX, and the value so far in valueReg.
const valueReg = x86.BX

// The reply follows the two operands, among the rows and in the staging area.
const replyRow = 2

// atomics is update, for every enabled channel.
func (p *port) atomics() {
	p.refuseUnless(p.Atomic < isa.AtomicFMax)
	p.stage(p.rows[:p.Atomic.Operands()])
	if p.isLocal() { // it belongs to one worker
		p.eachChannel(func() {
			p.Int(p.sized(x86.Load), valueReg, p.locate())
			p.combine()
			p.Int(p.sized(x86.Store), valueReg, x86.At(firstReg, 0))
		})
	} else {
		p.sharedAtomics()
	}
	if p.message.Return {
		p.loadInto(p.rows[replyRow], staged(replyRow), vectorBytes)
	}
}

// sharedAtomics pays for one locked instruction only if all channels update
// one place, as they do for a counter, a sum or a lock.
func (p *port) sharedAtomics() {
	apart, done := p.NewLabel(), p.NewLabel()
	p.Int(x86.TrailingZeros, x86.R14, x86.R(x86.DX))
	p.anyOf(x86.VCompare, indexVec, channelIndex().Broadcast(), x86.IsNotEqual)
	p.JumpIf(x86.NotZero, apart)
	p.exchange(func() {
		p.channelsTo(x86.DX)
		p.eachChannel(p.combine)
	})
	p.Jump(done)
	p.Place(apart)
	p.eachChannel(func() { p.exchange(p.combine) })
	p.Place(done)
}

// exchange changes the memory of the channel in R14, and starts again if another has done so meanwhile.
func (p *port) exchange(change func()) {
	memory, again := p.locate(), p.NewLabel()
	p.Int(p.sized(x86.Load), x86.AX, memory)
	p.Place(again)
	p.Int(p.sized(x86.Load), valueReg, x86.R(x86.AX))
	change()
	p.Lock()
	p.Int(p.sized(x86.CompareExchange), valueReg, memory)
	p.JumpIf(x86.NotZero, again)
}

// locate returns the memory of the channel in R14.
func (p *port) locate() x86.Operand {
	p.Int(x86.Load, firstReg, channelIndex())
	p.Shift(x86.ShiftLeft.Wide(), firstReg, p.unitShift())
	p.Int(x86.Add.Wide(), firstReg, p.window.host)
	return x86.At(firstReg, 0)
}

func (p *port) sized(op x86.Op) x86.Op { return pick(p.Size == 8, op.Wide(), op) }

// combine stages the reply of the channel in R14, and applies its operands to valueReg.
func (p *port) combine() {
	row := func(n int) x86.Operand { return staged(n).Indexed(x86.R14, p.cell()) }
	with := func(op x86.Op, n int) { p.Int(p.sized(op), valueReg, row(n)) }
	replaceIf := func(c x86.Condition) {
		with(x86.Compare, 0)
		with(x86.MoveIf(c), p.Atomic.Operands()-1)
	}
	if p.Atomic == isa.AtomicPreDec {
		p.IntImm(p.sized(x86.SubImm), x86.R(valueReg), 1)
	}
	with(x86.Store, replyRow)
	switch p.Atomic {
	case isa.AtomicAnd, isa.AtomicOr, isa.AtomicXor, isa.AtomicMov:
		with([...]x86.Op{x86.And, x86.Or, x86.Xor, x86.Load}[p.Atomic-isa.AtomicAnd], 0)
	case isa.AtomicInc, isa.AtomicDec:
		p.IntImm(p.sized(pick(p.Atomic == isa.AtomicInc, x86.AddImm, x86.SubImm)), x86.R(valueReg), 1)
	case isa.AtomicAdd, isa.AtomicSub:
		with(pick(p.Atomic == isa.AtomicAdd, x86.Add, x86.Sub), 0)
	case isa.AtomicRevSub:
		p.Unary(p.sized(x86.Negate), x86.R(valueReg))
		with(x86.Add, 0)
	case isa.AtomicIMax, isa.AtomicIMin, isa.AtomicUMax, isa.AtomicUMin:
		replaceIf([...]x86.Condition{x86.Less, x86.Greater, x86.Below, x86.Above}[p.Atomic-isa.AtomicIMax])
	case isa.AtomicCompareWrite, isa.AtomicCompareWrite8:
		replaceIf(x86.Zero)
	}
}
