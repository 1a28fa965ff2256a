package eu

import "clhost/gpu/isa"

// effects lists what an op reads, and what it may write.
type effects struct {
	reads, writes rowUses
	isVague       bool // it reads many registers, of which it needs few
	// opaque says that the op may also write what is not listed.
	opaque bool
}

// A rowUse is an op's reading or writing of some cells.
type rowUse struct {
	row    int
	owners row
	// whole masks the cells of which a write leaves nothing, if their owner is active.
	whole row
}

type rowUses []rowUse

// add notes the use of one cell.
func (u *rowUses) add(cell int, by owner, whole bool) {
	if last := len(*u) - 1; last < 0 || (*u)[last].row != cell/rowCells {
		*u = append(*u, rowUse{row: cell / rowCells})
	}
	last, shift := &(*u)[len(*u)-1], cell%rowCells*8
	last.owners = last.owners.with(row(by) << shift)
	last.whole |= pick[row](whole, 0xff, 0) << shift
}

const ascending row = 0x0706050403020100

// addRun notes consecutive cells. Unless they are anyone's, steps says how far the channels of the first eight are from the first's.
func (u *rowUses) addRun(cell, count int, first owner, steps row) {
	for end := cell + count; cell < end; {
		skipped := cell % rowCells
		taken := min(rowCells-skipped, end-cell)
		owners, mask := allCells, allCells>>(8*(rowCells-taken))<<(8*skipped)
		if first != anyone {
			owners = (row(first)*eachCell + steps) << (8 * skipped)
			first += owner(taken) * owner(steps>>16) / 2
		}
		*u = append(*u, rowUse{cell / rowCells, owners & mask, mask})
		cell += taken
	}
}

// addBytes notes bytes that no mask applies to.
func (u *rowUses) addBytes(at, bytes int) { u.addRun(at/4, (at+bytes+3)/4-at/4, anyone, 0) }

func (u *rowUses) addFlags(first, count int, by owner) {
	u.addRun(firstFlagCell+first, min(count, flagBits-first), by, ascending)
}

// owner returns the owner of what one of an op's channels uses.
func (o *op) owner(channel, step int) owner {
	if o.Has(isa.NoMask) || o.repeatsMask || o.Op == isa.Jmpi {
		return anyone
	}
	return channelOwner(int(o.ChanOffset)+channel, step)
}

// addOperand notes the first channels of a direct operand.
func (u *rowUses) addOperand(o *op, p *operand, n int) {
	even := p.offsets == nil
	packed := even && n > 1 && p.step > 0 && p.step < 4
	switch {
	case even && p.size == 4 && p.at%4 == 0 && (p.step == 4 || n == 1):
		u.addRun(p.at/4, n, o.owner(0, 4), ascending)
	case even && p.size == 2 && p.step == 2 && p.at%4 == 0 && n > 1:
		u.addRun(p.at/4, n/2, o.owner(0, 2), 2*ascending)
	case even && p.size == 8 && p.step == 8 && p.at%isa.RegBytes == 0:
		u.addRun(p.at/4, 2*n, o.owner(0, 4), ascending&^eachCell/2)
	case even && n > 1 && p.step == 0:
		u.addBytes(p.at, p.size)
	case packed && p.at%4 < p.step:
		for c := 0; c < n; c += 4 / p.step {
			u.add(p.offset(c)/4, o.owner(c, p.step), p.step == p.size && (n-c)*p.size >= 4)
		}
	default:
		for c := range n {
			at := p.offset(c)
			for cell := at / 4; cell <= (at+p.size-1)/4; cell++ {
				u.add(cell, pick(packed, anyone, o.owner(c, 4)), p.size >= 4 && at%4 == 0)
			}
		}
	}
}

// addAccumulator notes an accumulator, with the extra precision of its integers.
func (u *rowUses) addAccumulator(o *op, p *operand) {
	if p.size == 8 || p.typ.IsFloat() {
		u.addOperand(o, p, o.n)
		return
	}
	u.addOperand(o, p.asDwords(false), o.n)
	u.addOperand(o, p.asDwords(true), o.n)
}

// list replaces the effects with those of an op.
func (e *effects) list(o *op) {
	*e = effects{reads: e.reads[:0], writes: e.writes[:0]}
	switch {
	case o.err != nil || o.Op == isa.Nop || o.Op == isa.Wait || o.Op.IsBranch():
	case o.Op.IsSend():
		e.listMessage(o, o.message)
	default:
		e.listSources(o)
		e.listResults(o)
	}
	if o.Pred == isa.PredNormal {
		e.reads.addFlags(int(o.flagShift()), o.n, o.owner(0, 4))
	} else if o.Pred != isa.PredNone {
		e.reads.addFlags(0, flagBits, anyone)
	}
}

func (e *effects) listSources(o *op) {
	for i := range o.sources {
		switch p := &o.src[i]; {
		case p.kind == indirect:
			e.reads.addBytes(p.reach.start, p.reach.bytes())
			e.isVague = p.reach.bytes() > tableBytes
		case p.isFlag():
			e.reads.addFlags(8*(p.at-flagAt), 8*p.bytes, anyone)
		case p.kind != immediate && isFollowed(p.at):
			e.reads.addOperand(o, p, o.n)
		}
	}
	if o.Op == isa.Mac || o.Op == isa.Mach {
		e.reads.addAccumulator(o, pick(o.execType.IsFloat(), &o.acc, o.acc.asDwords(false)))
	}
}

func (e *effects) listResults(o *op) {
	compares := o.Op == isa.Cmp || o.Op == isa.Cmpn
	e.opaque = o.IsMacro() || o.repeatsMask || compares && !o.setsFlag() || o.Op == isa.Math && o.Math == isa.MathDivMod
	switch p := &o.dst; {
	case p.kind == discarded:
	case p.kind == indirect || !isFollowed(p.at):
		e.opaque = true
	case p.kind == inAccumulator:
		e.writes.addAccumulator(o, p)
	default:
		e.writes.addOperand(o, p, o.n)
	}
	if o.Has(isa.AccWrite) && !compares && !o.IsMacro() {
		e.writes.addAccumulator(o, &o.acc)
	}
	if o.setsFlag() {
		e.writes.addFlags(int(o.flagShift()), o.n, o.owner(0, 4))
	}
}

func (e *effects) listMessage(o *op, m *message) {
	e.opaque = true
	switch {
	case m == nil:
		e.reads.addBytes(0, grfBytes)
		e.isVague = true
	case m.Kind == isa.MsgEndThread:
	case m.Kind == isa.MsgBarrier:
		e.reads.addBytes(m.payloadAt(r0Barrier), 4)
	case m.isScattered():
		e.listScattered(o, m)
	case m.Kind == isa.MsgBlock || m.Kind == isa.MsgScratch:
		e.listBlock(m)
	default:
		e.reads.addBytes(m.firstAt, m.firstBytes)
		e.reads.addBytes(m.secondAt, m.secondBytes)
	}
}

func (e *effects) listBlock(m *message) {
	switch {
	case m.A64:
		e.reads.addBytes(m.payloadAt(0), 8)
	case m.Kind != isa.MsgScratch:
		e.reads.addBytes(m.payloadAt(headerOffset), 4)
	}
	if m.isStateless() && !m.A64 {
		e.reads.addBytes(m.payloadAt(headerBase), 4)
	}
	for offset := m.data; m.Write && offset < m.firstBytes+m.secondBytes; offset += isa.RegBytes {
		e.reads.addBytes(m.payloadAt(offset), isa.RegBytes)
	}
	if !m.Write && !m.HighHalf {
		e.writes.addBytes(m.replyAt, min(m.replyBytes, m.blockBytes()&^3))
	}
}

func (e *effects) listScattered(o *op, m *message) {
	n := min(o.n, int(m.SIMD))
	readRow := func(offset, size int) {
		if offset < m.firstBytes && m.firstBytes < offset+n*size { // it straddles the payload's parts
			e.reads.addBytes(m.firstAt, m.firstBytes)
			e.reads.addBytes(m.secondAt, m.secondBytes)
			return
		}
		e.reads.addOperand(o, &operand{at: m.payloadAt(offset), size: size, step: size}, n)
	}
	if m.Header {
		e.reads.addBytes(m.payloadAt(0), isa.RegBytes)
	}
	readRow(m.addresses, pick(m.A64, 8, 4))
	_, data, reply := m.Lengths()
	for offset := 0; offset < data*isa.RegBytes; offset += m.rowBytes() {
		readRow(m.data+offset, m.cell())
	}
	if e.opaque = m.hasPixelMask(); e.opaque {
		return
	}
	for offset := 0; offset < min(reply*isa.RegBytes, m.replyBytes); offset += m.rowBytes() {
		e.writes.addOperand(o, &operand{at: m.replyAt + offset, size: m.cell(), step: m.cell()}, n)
	}
}
