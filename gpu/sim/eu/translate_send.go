package eu

import (
	"math/bits"

	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// The vector registers of a scattered message. Its code forks by the pattern of
// the addresses, so it cannot use managed ones.
const (
	indexVec x86.Reg = 0 // each channel's place in the window
	deltaVec x86.Reg = 1 // the same, less the first channel's
	spareVec x86.Reg = 2
	rowVec   x86.Reg = 3 // the first of four rows of data
	halfVec  x86.Reg = 7 // the first of four, for transposing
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

// port translates one scattered message.
type port struct {
	*translator
	*message
	o        *op
	window   windowFields
	dwords   int     // from a channel's address to the end of its last element
	offsets  x86.Reg // each channel's bytes from the start of the window
	mask     x86.Reg // the channels that send
	finished x86.Label
	outside  x86.Label // the way to the interpreter
}

// first returns the memory of the first channel.
func (p *port) first() x86.Operand { return x86.At(hostReg, 0).Indexed(firstReg, p.unit()) }

// all returns the memory of every channel, for a gather or scatter.
func (p *port) all() x86.Operand { return x86.At(hostReg, 0).Indexed(indexVec, p.unit()) }

// scattered is worker.scattered. Consecutive addresses, the usual case, take
// the straight path; other patterns fork to cold code.
func (c *translator) scattered(o *op, m *message) {
	p := &port{translator: c, message: m, o: o, window: windowOf(o), dwords: (m.footprint() + 3) / 4, finished: c.NewLabel()}
	known := m.Size < 8 || m.Kind == isa.MsgScattered && m.Count == 1 || m.Kind == isa.MsgAtomic && m.SIMD == 8
	if !c.refuseUnless(known && (!m.Header || !m.A64) && o.n <= int(m.SIMD) && p.dwords > 0 && p.dwords <= 4 &&
		(!m.Write || m.elements()&(m.elements()+1) == 0)) {
		return
	}
	if m.hasPixelMask() {
		c.Int(x86.Load, x86.AX, c.stored(m.firstAt+headerPixelMask, 4))
		c.Unary(x86.Not, x86.R(x86.AX))
		c.IntImm(x86.TestImm, x86.R(x86.AX), o.lanes)
		c.bailIf(x86.NotZero)
	}
	c.writingTo(x86.DX, o)
	if !c.writesAll(o) || o.n < vectorBytes/4 {
		p.enableMask()
	}
	p.offsets = p.windowOffsets()
	p.loadData()
	p.outside = c.bailLabel()
	p.recordChannels()
	if !c.writesAll(o) {
		c.Int(x86.Test, x86.DX, x86.R(x86.DX))
		c.JumpIf(x86.Zero, p.finished)
	}
	c.Int(x86.Load.Wide(), hostReg, p.window.host)
	if m.Kind == isa.MsgAtomic {
		p.checkIndices()
		p.atomics()
	} else {
		p.transfer()
	}
	c.Place(p.finished)
	c.closeRecord()
	p.deliver()
}

func (p *port) enableMask() {
	p.mask = writeMask
	p.Mask(x86.MaskFromInt, writeMask, x86.DX)
}

// anyOf compares the enabled channels, and clears the zero flag if one passes.
func (p *port) anyOf(op x86.Pair, a x86.Reg, b x86.Operand, condition int) {
	p.test(op.Of(4), testMask, p.mask, a, b, condition)
	p.Mask(x86.MaskTest, testMask, testMask)
}

func (p *port) windowOffsets() x86.Reg {
	var r x86.Reg
	if p.A64 {
		var halves [2]x86.Reg
		for h := range (p.o.n + 7) / 8 {
			offsets := p.binary(x86.VSub.Of(8), p.payload(p.message, h*vectorBytes, 8*min(p.o.n, 8)), p.window.start.Broadcast())
			halves[h] = p.narrow(x86.VNarrowToDwords, p.binary(x86.VMinUnsigned.Of(8), offsets, p.each(1<<32-1)))
		}
		r = halves[0]
		if p.o.n > 8 {
			r = p.withImm(x86.VInsert256, r, x86.R(halves[1]), 1)
		}
	} else {
		r = p.channelAddresses()
		if p.Surface >= isa.SurfaceCount || !p.config.Target.Gen.Has(device.WideAddresses) { // there a surface may span many objects
			r = p.binary(x86.VSub.Of(4), r, p.window.start.Broadcast())
		}
	}
	return r
}

func (p *port) unitShift() int { return bits.TrailingZeros(uint(p.unit())) }

// indices computes indexVec. An address that is not aligned, or is before the
// window, gives an index that no window has.
func (p *port) indices() { p.VecShift(x86.VRotateRightBy, indexVec, x86.R(p.offsets), p.unitShift()) }

// checkIndices readies the code for any addresses, and bails unless all are in the window.
func (p *port) checkIndices() {
	p.enableMask()
	p.indices()
	p.anyOf(x86.VCompareUnsigned, indexVec, p.window.count.Broadcast(), x86.IsGreaterOrEqual)
	p.JumpIf(x86.NotZero, p.outside)
}

// expectStep jumps unless the channels' addresses are a step apart and all in the window. It sets firstReg.
func (p *port) expectStep(step int, otherwise x86.Label) {
	p.storeFrom(p.offsets, x86.R(firstReg), 4)
	p.Vec(x86.VBroadcast.Of(4), 0, spareVec, 0, x86.R(p.offsets))
	if step != 0 {
		p.Vec(x86.VAdd.Of(4), 0, spareVec, spareVec, p.table(4, func(lane int) int { return lane * step }))
	}
	p.anyOf(x86.VCompare, spareVec, x86.R(p.offsets), x86.IsNotEqual)
	p.JumpIf(x86.NotZero, otherwise)
	p.Shift(x86.RotateRight, firstReg, p.unitShift())
	p.Int(x86.LoadAddress.Wide(), x86.AX, x86.At(firstReg, (p.o.n-1)*step/p.unit()))
	p.Int(x86.Compare.Wide(), x86.AX, p.window.count)
	p.JumpIf(x86.NotBelow, otherwise)
}

// channelAddresses is channelAddress, for 32-bit addresses.
func (p *port) channelAddresses() x86.Reg {
	r := p.payload(p.message, p.addresses, 4*p.o.n)
	if p.Header && !p.hasPixelMask() {
		r = p.binary(x86.VAdd.Of(4), r, p.stored(p.firstAt+headerOffset, 4).Broadcast())
	}
	if p.Kind == isa.MsgScattered {
		r = p.shifted(x86.VShiftLeftBy.Of(4), r, 2)
	}
	if p.Header && p.isStateless() {
		base := p.binary(x86.VAnd.Of(4), p.repeat(int64(scratchPointer), 4), p.stored(p.firstAt+headerBase, 4).Broadcast())
		r = p.binary(x86.VAdd.Of(4), r, x86.R(base))
	}
	return r
}

// qwordVectors returns how many vectors a row of qwords fills, and the bytes of each.
func (p *port) qwordVectors() (count, bytes int) { return (p.o.n + 7) / 8, 8 * min(p.o.n, 8) }

// loadData puts the data in rows of dwords. An atomic's qwords stay whole.
func (p *port) loadData() {
	if p.Write && p.Size == 8 {
		count, bytes := p.qwordVectors()
		low := p.payload(p.message, p.data, bytes)
		p.unzip(rowVec, rowVec+1, low, p.payload(p.message, p.data+(count-1)*vectorBytes, bytes))
		return
	}
	for row := range pick(p.Kind == isa.MsgAtomic, p.Atomic.Operands(), pick(p.Write, p.Rows(), 0)) {
		p.Vec(x86.VLoad.Of(4), 0, rowVec+x86.Reg(row), 0, x86.R(p.payload(p.message, p.data+row*p.rowBytes(), p.cell()*p.o.n)))
	}
}

// deliver writes the reply from the rows.
func (p *port) deliver() {
	if _, _, length := p.Lengths(); length == 0 || p.replyBytes == 0 {
		return
	}
	mask := pick(p.writesAll(p.o) || p.liveness.ignoresMask[p.index] && !p.o.isPredicated(), noMask, writeMask)
	if p.Kind == isa.MsgAtomic {
		p.write(p.replyAt, p.cell()*p.o.n, rowVec, mask, p.cell())
		return
	}
	if p.Size == 8 {
		p.zip(halfVec, halfVec+1, rowVec, rowVec+1)
		count, bytes := p.qwordVectors()
		for h := range count {
			p.write(p.replyAt+h*vectorBytes, bytes, halfVec+x86.Reg(h), mask, 8)
			p.ShiftMask(writeMask, writeMask, 8)
		}
		return
	}
	if p.Size < 4 {
		p.Vec(x86.VAnd.Of(4), 0, rowVec, rowVec, p.each(1<<(8*p.Size)-1))
		if p.config.Strict {
			p.Vec(x86.VOr.Of(4), 0, rowVec, rowVec, p.each(undefinedBytes<<(8*p.Size)))
		}
	}
	at := p.replyAt
	for left := p.elements(); left != 0; left, at = left&(left-1), at+p.rowBytes() {
		p.keep()
		p.write(at, 4*p.o.n, rowVec+x86.Reg(bits.TrailingZeros8(left)), mask, 4)
	}
}

func (p *port) permute2(into, a, b x86.Reg, from func(lane int) int) {
	p.loadInto(into, p.table(4, from), vectorBytes)
	p.Vec(x86.VPermute2, 0, into, a, x86.R(b))
}

// unzip parts the even and odd dwords of two vectors.
func (p *port) unzip(even, odd, a, b x86.Reg) {
	p.permute2(even, a, b, func(lane int) int { return 2 * lane })
	p.permute2(odd, a, b, func(lane int) int { return 2*lane + 1 })
}

// zip is the inverse of unzip.
func (p *port) zip(low, high, a, b x86.Reg) {
	p.permute2(low, a, b, func(lane int) int { return lane/2 + lane%2*16 })
	p.permute2(high, a, b, func(lane int) int { return 8 + lane/2 + lane%2*16 })
}

// quadsToRows turns four dwords a channel, in the row vectors, into rows.
func (p *port) quadsToRows() {
	p.unzip(halfVec, halfVec+2, rowVec, rowVec+1)
	p.unzip(halfVec+1, halfVec+3, rowVec+2, rowVec+3)
	p.unzip(rowVec, rowVec+2, halfVec, halfVec+1)
	p.unzip(rowVec+1, rowVec+3, halfVec+2, halfVec+3)
}

func (p *port) rowsToQuads() {
	p.zip(halfVec, halfVec+1, rowVec, rowVec+2)
	p.zip(halfVec+2, halfVec+3, rowVec+1, rowVec+3)
	p.zip(rowVec, rowVec+1, halfVec, halfVec+2)
	p.zip(rowVec+2, rowVec+3, halfVec+1, halfVec+3)
}

// subtractFirst computes deltaVec.
func (p *port) subtractFirst(f x86.Form) {
	p.Vec(x86.VBroadcast.Of(4), 0, deltaVec, 0, x86.R(indexVec))
	p.Vec(x86.VSub.Of(4), f, deltaVec, indexVec, x86.R(deltaVec))
}

// transfer emits a read or a write.
func (p *port) transfer() {
	irregular := p.later(func() {
		if p.Write {
			p.checkIndices()
			p.scatter()
		} else {
			p.gather()
		}
		p.Jump(p.finished)
	})
	// AVX2 cannot mask bytes or words in memory.
	if p.dwords == 3 || p.dwords > 1 && p.o.n < 8 || p.Size < 4 && p.Lowering != nil {
		p.Jump(irregular)
		return
	}
	p.expectStep(pick(p.Size < 4, int(p.Size), 4*p.dwords), irregular)
	if p.dwords == 1 {
		p.consecutiveElements()
		return
	}
	if !p.writesAll(p.o) {
		p.IntImm(x86.CompareImm, x86.R(x86.DX), p.o.lanes)
		p.JumpIf(x86.NotZero, irregular)
	}
	p.consecutiveVectors()
}

func (p *port) consecutiveElements() {
	mask := x86.Under(p.mask)
	switch {
	case p.Write:
		p.Vec([...]x86.Op{1: x86.VNarrowToBytes, 2: x86.VNarrowToWords, 4: x86.VStore.Of(4)}[p.Size], mask, rowVec, 0, p.first())
	default:
		p.Vec([...]x86.Op{1: x86.VExtendUB, 2: x86.VExtendUW, 4: x86.VLoad.Of(4)}[p.Size], mask|x86.Zeroing, rowVec, 0, p.first())
	}
}

// consecutiveVectors moves two or four dwords for every channel.
func (p *port) consecutiveVectors() {
	packed := pick(p.dwords == 2, halfVec, rowVec)
	if p.Write && p.dwords == 2 {
		p.zip(halfVec, halfVec+1, rowVec, rowVec+1)
	} else if p.Write {
		p.rowsToQuads()
	}
	for i := range p.o.n * p.dwords / 16 {
		p.Vec(pick(p.Write, x86.VStore, x86.VLoad).Of(4), 0, packed+x86.Reg(i), 0, p.first().Plus(i*vectorBytes))
	}
	if !p.Write && p.dwords == 2 {
		p.unzip(rowVec, rowVec+1, halfVec, halfVec+1)
	} else if !p.Write {
		p.quadsToRows()
	}
}

// gather reads from one address, from addresses close together, or from anywhere.
func (p *port) gather() {
	varied, far := p.NewLabel(), p.NewLabel()
	p.expectStep(0, varied)
	for d := range p.dwords {
		p.Vec(x86.VBroadcast.Of(4), 0, rowVec+x86.Reg(d), 0, p.first().Plus(4*d))
	}
	p.Jump(p.finished)

	p.Place(varied)
	p.checkIndices()
	if p.unit() == 4 {
		p.storeFrom(indexVec, x86.R(firstReg), 4)
		p.subtractFirst(0)
		p.anyOf(x86.VCompareUnsigned, deltaVec, p.each(int64(nearDwords-p.dwords)), x86.IsGreater)
		p.JumpIf(x86.NotZero, far)
		p.Int(x86.Compare.Wide(), firstReg, p.window.near)
		p.JumpIf(x86.NotBelow, far)
		p.loadInto(spareVec, p.first(), vectorBytes)
		for d := range p.dwords {
			p.Vec(x86.VAdd.Of(4), 0, rowVec+x86.Reg(d), deltaVec, p.each(int64(d)))
			p.Vec(x86.VPermute2, 0, rowVec+x86.Reg(d), spareVec, p.first().Plus(vectorBytes))
		}
		p.Jump(p.finished)
	}

	p.Place(far)
	if p.dwords == 4 {
		p.gatherQuads()
		return
	}
	for d := range p.dwords {
		row := rowVec + x86.Reg(d)
		p.Mask(x86.MaskCopy, testMask, writeMask)
		p.Vec(x86.VXor.Of(4), 0, row, row, x86.R(row))
		p.Vec(x86.VGather.Of(4), x86.Under(testMask), row, 0, p.all().Plus(4*d))
	}
}

// staged returns a vector of the thread's staging area. The last is for indices.
func staged(n int) x86.Operand { return threadStaging.Plus(n * vectorBytes) }

const stagedIndices = 4

func (p *port) gatherQuads() {
	p.Vec(x86.VLoad.Of(4), x86.Under(writeMask)|x86.Zeroing, indexVec, 0, x86.R(indexVec))
	p.storeFrom(indexVec, staged(stagedIndices), vectorBytes)
	for channel := range p.o.n {
		p.Int(x86.Load, firstReg, staged(stagedIndices).Plus(4*channel))
		if quads := rowVec + x86.Reg(channel/4); channel%4 == 0 {
			p.loadInto(quads, p.first(), 16)
		} else {
			p.VecImm(x86.VInsert128, 0, quads, quads, p.first(), channel%4)
		}
	}
	p.quadsToRows()
}

// stage puts the indices and some rows where general instructions can reach them.
func (p *port) stage(rows int) {
	p.storeFrom(indexVec, staged(stagedIndices), vectorBytes)
	for row := range rows {
		p.storeFrom(rowVec+x86.Reg(row), staged(row), vectorBytes)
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
		p.stage(1)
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
	p.stage(4)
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
