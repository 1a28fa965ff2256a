package eu

import (
	"math/bits"

	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// port translates one scattered message.
type port struct {
	*translator
	*message
	o        *op
	window   windowFields
	dwords   int        // from a channel's address to the end of its last element
	places   x86.Reg    // the addresses in bytes; unless isAbsolute, from the start of the window
	mask     x86.Reg    // the channels that send
	rows     [4]x86.Reg // the data: a dword for each channel in each
	quads    [4]x86.Reg // the data again: four dwords for each of four channels in each
	finished x86.Label
	outside  x86.Label // the way to the interpreter
}

// first returns the memory at firstReg.
func (p *port) first() x86.Operand { return x86.At(hostReg, 0).Indexed(firstReg, p.unit()) }

// all returns the memory of every channel, for a gather.
func (p *port) all() x86.Operand { return x86.At(hostReg, 0).Indexed(indexVec, p.unit()) }

// scattered is worker.scattered.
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
	if o.n < vectorDwords {
		p.mask = writeMask
		c.writingTo(x86.AX, o)
		c.Mask(x86.MaskFromInt, writeMask, x86.AX)
	} else {
		p.mask = c.writing(o)
	}
	p.places = c.only(0, p.channelAddresses())
	p.takeRows()
	p.outside = c.bailLabel()
	p.recordChannels()
	p.transfer()
	c.Place(p.finished)
	c.closeRecord()
	p.deliver()
}

// channelsTo copies the mask to a general register.
func (p *port) channelsTo(r x86.Reg) {
	if p.mask == noMask {
		p.set(r, p.o.lanes)
		return
	}
	p.Mask(x86.MaskToInt, r, p.mask)
	p.IntImm(x86.AndImm, x86.R(r), p.o.lanes)
}

// anyOf compares the enabled channels, and clears the zero flag if one passes.
func (p *port) anyOf(op x86.Pair, a x86.Reg, b x86.Operand, condition int) {
	p.test(op.Of(4), testMask, p.mask, a, b, condition)
	p.Mask(x86.MaskTest, testMask, testMask)
}

// isAbsolute reports whether the start of the window has yet to be taken from the addresses.
// Without wide addresses, a surface may span many objects.
func (p *port) isAbsolute() bool {
	return !p.A64 && (p.Surface >= isa.SurfaceCount || !p.config.Target.Gen.Has(device.WideAddresses))
}

// channelAddresses is channelAddress.
func (p *port) channelAddresses() x86.Reg {
	if p.A64 {
		return p.wideAddresses()
	}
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

// wideAddresses narrows 64-bit addresses to their distance from the start of the window.
func (p *port) wideAddresses() x86.Reg {
	count, bytes := p.qwordVectors()
	var halves [2]x86.Reg
	for h := range count {
		offsets := p.binary(x86.VSub.Of(8), p.payload(p.message, h*vectorBytes, bytes), p.window.start.Broadcast())
		halves[h] = p.binary(x86.VMinUnsigned.Of(8), offsets, p.each(1<<32-1))
	}
	r := p.fresh()
	p.permute2(r, halves[0], x86.R(halves[count-1]), func(lane int) int { return 2 * lane })
	return r
}

// qwordVectors returns how many vectors a row of qwords fills, and the bytes of each.
func (p *port) qwordVectors() (count, bytes int) { return (p.o.n + 7) / 8, 8 * min(p.o.n, 8) }

// takeRows finds the registers for the data, and for a write or an atomic fills them. An atomic's qwords stay whole.
func (p *port) takeRows() {
	payloadRows := func(count int) {
		for row := range count {
			p.rows[row] = p.payload(p.message, p.data+row*p.rowBytes(), p.cell()*p.o.n)
		}
	}
	freshen := func(regs []x86.Reg) {
		for i := range regs {
			regs[i] = p.fresh()
		}
	}
	switch {
	case p.Kind == isa.MsgAtomic:
		payloadRows(p.Atomic.Operands())
		p.rows[replyRow] = p.fresh()
	case !p.Write:
		freshen(p.rows[:p.dwords])
		p.quads = p.rows
		return
	case p.Size == 8:
		count, bytes := p.qwordVectors()
		freshen(p.rows[:2])
		p.unzip(p.rows[0], p.rows[1], p.payload(p.message, p.data, bytes), p.payload(p.message, p.data+(count-1)*vectorBytes, bytes))
	default:
		payloadRows(p.Rows())
	}
	if p.Write && p.dwords > 1 {
		freshen(p.quads[:])
	}
}

// deliver writes the reply from the rows.
func (p *port) deliver() {
	if _, _, length := p.Lengths(); length == 0 || p.replyBytes == 0 {
		return
	}
	mask := pick(p.writesAll(p.o) || p.liveness.ignoresMask[p.index] && !p.o.isPredicated(), noMask, p.mask)
	if p.Kind == isa.MsgAtomic {
		p.write(p.replyAt, p.cell()*p.o.n, p.rows[replyRow], mask, p.cell())
		return
	}
	if p.Size == 8 {
		p.zip(halfVec, halfVec+1, p.rows[0], p.rows[1])
		count, bytes := p.qwordVectors()
		for h := range count {
			if h > 0 && mask != noMask {
				p.ShiftMask(writeMask, mask, 8)
				mask = writeMask
			}
			p.write(p.replyAt+h*vectorBytes, bytes, halfVec+x86.Reg(h), mask, 8)
		}
		return
	}
	if row := p.rows[0]; p.Size < 4 {
		p.Vec(x86.VAnd.Of(4), 0, row, row, p.each(1<<(8*p.Size)-1))
		if p.config.Strict {
			p.Vec(x86.VOr.Of(4), 0, row, row, p.each(undefinedBytes<<(8*p.Size)))
		}
	}
	at := p.replyAt
	for left := p.elements(); left != 0; left, at = left&(left-1), at+p.rowBytes() {
		p.keep(p.rows[:p.dwords]...)
		p.write(at, 4*p.o.n, p.rows[bits.TrailingZeros8(left)], mask, 4)
	}
}

func (c *translator) permute2(into, a x86.Reg, b x86.Operand, from func(lane int) int) {
	c.loadInto(into, c.table(4, from), vectorBytes)
	c.Vec(x86.VPermute2, 0, into, a, b)
}

// unzip parts the even and odd dwords of two vectors.
func (p *port) unzip(even, odd, a, b x86.Reg) {
	p.permute2(even, a, x86.R(b), func(lane int) int { return 2 * lane })
	p.permute2(odd, a, x86.R(b), func(lane int) int { return 2*lane + 1 })
}

// zip is the inverse of unzip.
func (p *port) zip(low, high, a, b x86.Reg) {
	p.permute2(low, a, x86.R(b), func(lane int) int { return lane/2 + lane%2*16 })
	p.permute2(high, a, x86.R(b), func(lane int) int { return 8 + lane/2 + lane%2*16 })
}

func (p *port) quadsToRows() {
	p.unzip(halfVec, halfVec+2, p.quads[0], p.quads[1])
	p.unzip(halfVec+1, halfVec+3, p.quads[2], p.quads[3])
	p.unzip(p.rows[0], p.rows[2], halfVec, halfVec+1)
	p.unzip(p.rows[1], p.rows[3], halfVec+2, halfVec+3)
}

func (p *port) rowsToQuads() {
	p.zip(halfVec, halfVec+1, p.rows[0], p.rows[2])
	p.zip(halfVec+2, halfVec+3, p.rows[1], p.rows[3])
	p.zip(p.quads[0], p.quads[1], halfVec, halfVec+2)
	p.zip(p.quads[2], p.quads[3], halfVec+1, halfVec+3)
}
