package eu

import (
	"iter"
	"math/bits"

	"clhost/gpu/isa"
)

// A cell is what liveness follows: a dword of a thread's state, or a bit of its flags.
const (
	grfCells      = grfBytes / 4
	firstFlagCell = stateBytes / 4
	flagBits      = 64
	cellCount     = firstFlagCell + flagBits
)

// cells is a set.
type cells [(cellCount + 63) / 64]uint64

func (s *cells) has(cell int) bool { return s[cell/64]>>(cell%64)&1 != 0 }
func (s *cells) add(cell int)      { s[cell/64] |= 1 << (cell % 64) }
func (s *cells) remove(cell int)   { s[cell/64] &^= 1 << (cell % 64) }

func (s *cells) addAll(t *cells) {
	for i, word := range t {
		s[i] |= word
	}
}

// hasAny reports whether the set has one of up to 64 cells.
func (s *cells) hasAny(first, count int) bool {
	word := s[first/64] >> (first % 64)
	if first/64+1 < len(s) {
		word |= s[first/64+1] << (64 - first%64)
	}
	return word&(1<<count-1) != 0
}

// hasBytes reports whether the set has a cell that holds one of some bytes.
func (s *cells) hasBytes(at, bytes int) bool {
	return bytes > 0 && s.hasAny(at/4, (at+bytes-1)/4-at/4+1)
}

func (s *cells) hasFlags(first, count int) bool { return s.hasAny(firstFlagCell+first, count) }

func (s *cells) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

var everyCell = func() (s cells) {
	for cell := range cellCount {
		s.add(cell)
	}
	return s
}()

// isFollowed reports whether liveness follows a byte of the state. The others are always live.
func isFollowed(at int) bool { return at < grfBytes || at >= accAt }

// An owner says on whose behalf an op uses a cell.
type owner uint8

const (
	nobody owner = 0
	// anyone is for a use that does not depend on the execution mask.
	anyone owner = 255
)

// channelOwner is a channel. If its elements are less than a dword apart, it is those that follow it in the cell too.
func channelOwner(channel, step int) owner { return owner(1 + channel + maxChannels*min(step, 4)) }

// A cellUse is an op's reading or writing of a cell.
type cellUse struct {
	cell  int32
	owner owner
	// whole says of a write that it leaves nothing of the cell, if its owner is active.
	whole bool
}

// effects lists what an op reads, and what it may write.
type effects struct {
	reads, writes []cellUse
	readsAnywhere bool // in the general registers
	// opaque says that the op may also write what is not listed.
	opaque bool
}

// owner returns the owner of what one of an op's channels uses.
func (o *op) owner(channel, step int) owner {
	if o.Has(isa.NoMask) || o.repeatsMask || o.Op == isa.Jmpi {
		return anyone
	}
	return channelOwner(int(o.ChanOffset)+channel, step)
}

// uses appends the cells of a direct operand.
func (o *op) uses(list []cellUse, p *operand, n int) []cellUse {
	packed := n > 1 && p.offsets == nil && p.step > 0 && p.step < 4
	if packed && p.at%4 < p.step {
		for c := 0; c < n; c += 4 / p.step {
			whole := p.step == p.size && (n-c)*p.size >= 4
			list = append(list, cellUse{int32(p.offset(c) / 4), o.owner(c, p.step), whole})
		}
		return list
	}
	for c := range n {
		at, by := p.offset(c), pick(packed, anyone, o.owner(c, 4))
		for cell := at / 4; cell <= (at+p.size-1)/4; cell++ {
			list = append(list, cellUse{int32(cell), by, p.size >= 4 && at%4 == 0})
		}
	}
	return list
}

// span appends the cells of some bytes, which no mask applies to.
func span(list []cellUse, at, bytes int) []cellUse {
	for cell := at / 4; cell < (at+bytes+3)/4; cell++ {
		list = append(list, cellUse{int32(cell), anyone, true})
	}
	return list
}

func flagSpan(list []cellUse, first, count int) []cellUse {
	return span(list, 4*(firstFlagCell+first), 4*min(count, flagBits-first))
}

// flagUses appends the flag bits of an op's own channels.
func (o *op) flagUses(list []cellUse) []cellUse {
	first := int(o.flagShift())
	for c := range min(o.n, flagBits-first) {
		list = append(list, cellUse{int32(firstFlagCell + first + c), o.owner(c, 4), true})
	}
	return list
}

// list replaces the effects with those of an op.
func (e *effects) list(o *op) {
	*e = effects{reads: e.reads[:0], writes: e.writes[:0]}
	switch {
	case o.err != nil || o.Op == isa.Nop || o.Op == isa.Wait || o.Op.IsBranch():
	case o.Op.IsSend():
		e.listMessage(o, o.message)
	default:
		e.listArithmetic(o)
	}
	if o.Pred == isa.PredNormal {
		e.reads = o.flagUses(e.reads)
	} else if o.Pred != isa.PredNone {
		e.reads = flagSpan(e.reads, 0, flagBits)
	}
}

func (e *effects) listArithmetic(o *op) {
	for i := range o.sources {
		switch p := &o.src[i]; {
		case p.kind == indirect:
			e.readsAnywhere = true
		case p.isFlag():
			e.reads = flagSpan(e.reads, 8*(p.at-flagAt), 8*p.bytes)
		case p.kind != immediate && isFollowed(p.at):
			e.reads = o.uses(e.reads, p, o.n)
		}
	}
	if o.Op == isa.Mac || o.Op == isa.Mach {
		e.reads = o.accumulatorUses(e.reads, pick(o.execType.IsFloat(), &o.acc, o.acc.asDwords(false)))
	}
	compares := o.Op == isa.Cmp || o.Op == isa.Cmpn
	e.opaque = o.IsMacro() || o.repeatsMask || compares && !o.setsFlag() || o.Op == isa.Math && o.Math == isa.MathDivMod
	switch p := &o.dst; {
	case p.kind == discarded:
	case p.kind == indirect || !isFollowed(p.at):
		e.opaque = true
	case p.kind == inAccumulator:
		e.writes = o.accumulatorUses(e.writes, p)
	default:
		e.writes = o.uses(e.writes, p, o.n)
	}
	if o.Has(isa.AccWrite) && !compares && !o.IsMacro() {
		e.writes = o.accumulatorUses(e.writes, &o.acc)
	}
	if o.setsFlag() {
		e.writes = o.flagUses(e.writes)
	}
}

// accumulatorUses appends the cells of an accumulator, with the extra precision of its integers.
func (o *op) accumulatorUses(list []cellUse, p *operand) []cellUse {
	if p.size == 8 || p.typ.IsFloat() {
		return o.uses(list, p, o.n)
	}
	return o.uses(o.uses(list, p.asDwords(false), o.n), p.asDwords(true), o.n)
}

func (e *effects) listMessage(o *op, m *message) {
	e.opaque = true
	switch {
	case m == nil:
		e.readsAnywhere = true
	case m.Kind == isa.MsgEndThread:
	case m.isScattered():
		e.listScattered(o, m)
	default:
		e.reads = span(span(e.reads, m.firstAt, m.firstBytes), m.secondAt, m.secondBytes)
		if (m.Kind == isa.MsgBlock || m.Kind == isa.MsgScratch) && !m.Write && !m.HighHalf {
			e.writes = span(e.writes, m.replyAt, min(m.replyBytes, m.blockBytes()&^3))
		}
	}
}

func (e *effects) listScattered(o *op, m *message) {
	n := min(o.n, int(m.SIMD))
	readRow := func(offset, size int) {
		for at := 0; at < n*size; at += 4 {
			e.reads = append(e.reads, cellUse{cell: int32(m.payloadAt(offset+at) / 4), owner: o.owner(at/size, 4)})
		}
	}
	if m.Header {
		e.reads = span(e.reads, m.payloadAt(0), isa.RegBytes)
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
		e.writes = o.uses(e.writes, &operand{at: m.replyAt + offset, size: m.cell(), step: m.cell()}, n)
	}
}
