package eu

import (
	"math/bits"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// This is the code of a scattered message whose addresses have no known pattern.

func (p *port) unitShift() int { return bits.TrailingZeros(uint(p.unit())) }

// indices computes indexVec. An address that is not aligned, or is before the
// window, gives an index that no window has.
func (p *port) indices() {
	offsets := p.places
	if p.isAbsolute() {
		p.Vec(x86.VSub.Of(4), 0, indexVec, offsets, p.window.start.Broadcast())
		offsets = indexVec
	}
	p.VecShift(x86.VRotateRightBy, indexVec, x86.R(offsets), p.unitShift())
}

// subtractFirst computes deltaVec.
func (p *port) subtractFirst(f x86.Form) {
	p.Vec(x86.VBroadcast.Of(4), 0, deltaVec, 0, x86.R(indexVec))
	p.Vec(x86.VSub.Of(4), f, deltaVec, indexVec, x86.R(deltaVec))
}

// anywhere serves any addresses in the window. It leaves the channels in DX.
func (p *port) anywhere() {
	p.channelsTo(x86.DX) // this tests them, if there can be none
	if p.mask != noMask {
		p.JumpIf(x86.Zero, p.finished)
	}
	p.indices()
	p.anyOf(x86.VCompareUnsigned, indexVec, p.window.count.Broadcast(), x86.IsGreaterOrEqual)
	p.JumpIf(x86.NotZero, p.outside)
	p.Int(x86.Load.Wide(), hostReg, p.window.host)
	switch {
	case p.Kind == isa.MsgAtomic:
		p.atomics()
	case p.Write:
		p.scatter()
	default:
		p.gather()
	}
}

// gather reads from addresses close together, or from anywhere.
func (p *port) gather() {
	if p.unit() == 4 {
		far := p.NewLabel()
		p.storeFrom(indexVec, x86.R(firstReg), 4)
		p.subtractFirst(0)
		p.anyOf(x86.VCompareUnsigned, deltaVec, p.each(int64(nearDwords-p.dwords)), x86.IsGreater)
		p.JumpIf(x86.NotZero, far)
		p.Int(x86.Compare.Wide(), firstReg, p.window.near)
		p.JumpIf(x86.NotBelow, far)
		p.loadInto(spareVec, p.first(), vectorBytes)
		for d, row := range p.rows[:p.dwords] {
			p.Vec(x86.VAdd.Of(4), 0, row, deltaVec, p.each(int64(d)))
			p.Vec(x86.VPermute2, 0, row, spareVec, p.first().Plus(vectorBytes))
		}
		p.Jump(p.finished)
		p.Place(far)
	}
	if p.dwords == 4 {
		p.Vec(x86.VLoad.Of(4), x86.Under(p.mask)|x86.Zeroing, indexVec, 0, x86.R(indexVec))
		p.stage(nil)
		p.gatherQuads(func(c int) x86.Operand {
			p.Int(x86.Load, firstReg, staged(stagedIndices).Plus(4*c))
			return p.first()
		})
		return
	}
	for d, row := range p.rows[:p.dwords] {
		p.Mask(x86.MaskFromInt, testMask, x86.DX)
		p.Vec(x86.VXor.Of(4), 0, row, row, x86.R(row))
		p.Vec(x86.VGather.Of(4), x86.Under(testMask), row, 0, p.all().Plus(4*d))
	}
}

// gatherQuads reads four dwords from each channel's memory.
func (p *port) gatherQuads(memory func(channel int) x86.Operand) {
	for c := range p.o.n {
		if quads := p.quads[c/4]; c%4 == 0 {
			p.loadInto(quads, memory(c), 16)
		} else {
			p.VecImm(x86.VInsert128, 0, quads, quads, memory(c), c%4)
		}
	}
	p.quadsToRows()
}

// staged returns a vector of the thread's staging area. The last is for indices.
func staged(n int) x86.Operand { return threadStaging.Plus(n * vectorBytes) }

const stagedIndices = 4

// stage puts the indices and some data where general instructions can reach them.
func (p *port) stage(data []x86.Reg) {
	p.storeFrom(indexVec, staged(stagedIndices), vectorBytes)
	for i, r := range data {
		p.storeFrom(r, staged(i), vectorBytes)
	}
}

// eachChannel emits a loop over the channels in DX. Its body finds the channel in R14.
func (p *port) eachChannel(body func()) {
	again := p.NewLabel()
	p.Place(again)
	p.Int(x86.TrailingZeros, x86.R14, x86.R(x86.DX))
	body()
	p.Bits(x86.ClearLowest, 1, x86.DX, x86.R(x86.DX))
	p.JumpIf(x86.NotZero, again)
}

// channelIndex is the index of the channel in R14, once staged.
func channelIndex() x86.Operand { return staged(stagedIndices).Indexed(x86.R14, 4) }

func (p *port) scatter() {
	if p.dwords == 1 {
		p.stage(p.rows[:1])
		p.eachChannel(func() {
			p.Int(x86.Load, firstReg, channelIndex())
			p.Int(x86.Load, x86.AX, staged(0).Indexed(x86.R14, 4))
			p.Int([...]x86.Op{1: x86.Store8, 2: x86.Store16, 4: x86.Store}[p.Size], x86.AX, p.first())
		})
		return
	}
	p.rowsToQuads()
	p.set(x86.AX, lowBits(p.dwords))
	p.Mask(x86.MaskFromInt, otherMask, x86.AX)
	p.stage(p.quads[:])
	p.eachChannel(func() {
		p.Int(x86.Load, firstReg, channelIndex())
		p.Shift(x86.ShiftLeft, x86.R14, 1)
		p.loadInto(spareVec, staged(0).Indexed(x86.R14, 8), 16)
		if p.dwords == 3 {
			p.Vec(x86.VStore.Of(4), x86.Bits128|x86.Under(otherMask), spareVec, 0, p.first())
		} else {
			p.storeFrom(spareVec, p.first(), 4*p.dwords)
		}
	})
}
