package eu

import (
	"math/bits"

	"clhost/gpu/sim/eu/x86"
)

// form is some bytes of the state, and how a register holds them.
type form struct {
	at, bytes int16 // bytes is 0 for none
	view      view
}

type view uint8

const (
	verbatim    view = iota
	repeated         // a dword or qword, in every lane
	signedWords      // extended to dwords
	unsignedWords
	wideAccumulator // its low and high dwords, joined into qwords
	packedHalves    // as floats
	repeatedHalf    // as a float, in every lane
)

// widening returns the instruction that makes a view of packed words, if it is one.
func (v view) widening() x86.Op {
	return [...]x86.Op{signedWords: x86.VExtendW, unsignedWords: x86.VExtendUW, packedHalves: x86.FFromHalf, repeatedHalf: {}}[v]
}

// isPortable reports whether a view is worth keeping across a label.
func (v view) isPortable() bool {
	return v == verbatim || v == repeated || v == signedWords || v == unsignedWords
}

const toHighDwords = accHighAt - accAt

func (f form) overlaps(at, bytes int) bool {
	if at >= accHighAt && f.view == wideAccumulator {
		at -= toHighDwords
	}
	return at < int(f.at+f.bytes) && int(f.at) < at+bytes
}

func (f form) serves(as view, bytes int) bool {
	if as == repeated {
		return f.view == as && int(f.bytes) == bytes
	}
	return int(f.bytes) >= bytes && (f.view == as || as == verbatim && f.view == repeated)
}

// isIn reports whether any of the bytes is among some live cells.
func (f form) isIn(live *cells) bool {
	at, bytes := int(f.at), int(f.bytes)
	return bytes != 0 && !isFollowed(at) || live.hasBytes(at, bytes) || f.view == wideAccumulator && live.hasBytes(at+toHighDwords, bytes)
}

// forget drops the copies of bytes that are about to change.
func (c *translator) forget(at, bytes int) {
	for r := range registersOf(c.held) {
		held := &c.copies[r]
		if !held.overlaps(at, bytes) {
			continue
		}
		start, end := int(held.at), int(held.at+held.bytes)
		if held.view == wideAccumulator || c.live.hasBytes(start, at-start) || c.live.hasBytes(at+bytes, end-at-bytes) {
			c.save(r)
		}
		c.drop(r)
	}
}

func (c *translator) remember(r x86.Reg, as view, at, bytes int) {
	c.copies[r] = copyOf{form: form{int16(at), int16(bytes), as}, nextUse: c.liveness.nextRead(c.index, at)}
	c.held |= 1 << r
	c.touched |= 1 << r
}

// holder returns the register that holds some bytes, or 0.
func (h *holdings) holder(as view, at, bytes int) x86.Reg {
	for r := range registersOf(h.held) {
		if held := &h.copies[r]; int(held.at) == at && held.serves(as, bytes) {
			return r
		}
	}
	return 0
}

func (h *holdings) holds(at, bytes int) bool { return h.holder(verbatim, at, bytes) != 0 }

func state(at int) x86.Operand { return x86.At(threadReg, at) }

// stored returns the memory of some bytes, once it is up to date.
func (c *translator) stored(at, bytes int) x86.Operand {
	for r := range registersOf(c.unsaved) {
		if c.copies[r].overlaps(at, bytes) {
			c.save(r)
		}
	}
	return state(at)
}

// save stores a register's copy, if memory lacks it and it is live.
func (c *translator) save(r x86.Reg) {
	held := &c.copies[r]
	at, bytes := int(held.at), int(held.bytes)
	switch {
	case c.unsaved>>r&1 == 0 || !held.isIn(&c.live):
	case held.view == signedWords || held.view == unsignedWords:
		c.Vec(x86.VNarrowToWords, 0, r, 0, x86.R(spareVec))
		c.storeFrom(spareVec, state(at), bytes)
	case held.view == wideAccumulator:
		c.Vec(x86.VNarrowToDwords, 0, r, 0, x86.R(spareVec))
		c.storeFrom(spareVec, state(at), bytes)
		c.VecShift(x86.VShiftRightBy.Of(8), spareVec, x86.R(r), 32)
		c.Vec(x86.VNarrowToDwords, 0, spareVec, 0, x86.R(spareVec))
		c.storeFrom(spareVec, state(at+toHighDwords), bytes)
	default:
		c.storeFrom(r, state(at), bytes)
	}
	c.unsaved &^= 1 << r
}

// dwordTo loads a general register from the thread's state.
func (c *translator) dwordTo(r x86.Reg, at int) {
	if held := c.holder(verbatim, at, 4); held != 0 {
		c.touched |= 1 << held
		c.storeFrom(held, x86.R(r), 4)
	} else {
		c.Int(x86.Load, r, c.stored(at, 4))
	}
}

// saveAll brings memory and flagsReg up to date.
func (c *translator) saveAll() {
	c.stored(0, stateBytes)
	c.saveFlags()
}

// vectorWidth returns the bytes of the narrowest load or store that covers some.
func vectorWidth(bytes int) int { return max(1<<bits.Len(uint(bytes-1)), 4) }

func (c *translator) move(one, many x86.Pair, r x86.Reg, memory x86.Operand, width int) {
	if width <= 8 {
		c.Vec(one.Of(width), x86.Bits128, r, 0, memory)
	} else {
		c.Vec(many.Of(4), x86.Bytes(width), r, 0, memory)
	}
}

func (c *translator) loadInto(r x86.Reg, memory x86.Operand, width int) {
	c.move(x86.VLoadOne, x86.VLoad, r, memory, width)
}

func (c *translator) storeFrom(r x86.Reg, memory x86.Operand, width int) {
	c.move(x86.VStoreOne, x86.VStore, r, memory, width)
}

// saveUnder brings the memory of a form up to date.
func (c *translator) saveUnder(f form) {
	c.stored(int(f.at), int(f.bytes))
	if f.view == wideAccumulator {
		c.stored(int(f.at)+toHighDwords, int(f.bytes))
	}
}

// fill loads a register from memory that is up to date.
func (c *translator) fill(r x86.Reg, f form) {
	memory, width := state(int(f.at)), int(f.bytes)
	switch f.view {
	case verbatim:
		c.loadInto(r, memory, width)
	case repeated:
		c.Vec(x86.VBroadcast.Of(width), 0, r, 0, memory)
	case signedWords, unsignedWords, packedHalves:
		c.Vec(f.view.widening(), x86.Bytes(2*width), r, 0, memory)
	case wideAccumulator:
		c.Vec(x86.VExtendUD, 0, r, 0, memory.Plus(toHighDwords))
		c.VecShift(x86.VShiftLeftBy.Of(8), spareVec, x86.R(r), 32)
		c.Vec(x86.VExtendUD, 0, r, 0, memory)
		c.Vec(x86.VOr.Of(8), 0, r, r, x86.R(spareVec))
	case repeatedHalf:
		c.Vec(x86.VBroadcastWord, x86.Bits256, r, 0, memory)
		c.Vec(x86.FFromHalf, 0, r, 0, x86.R(r))
	}
}

// read returns a register that starts with bytes of the thread's state.
func (c *translator) read(at, width int) x86.Reg { return c.readAs(verbatim, at, width) }

func (c *translator) readAs(as view, at, width int) x86.Reg {
	const half = vectorBytes / 2
	before, r := c.inUse, c.holder(as, at, width)
	switch {
	case r != 0:
		c.copies[r].nextUse = c.liveness.nextRead(c.index, at)
		c.touched |= 1 << r
		return c.only(before, r)
	case as.widening() != x86.Op{} && c.holds(at, width):
		r = c.unary(as.widening(), x86.R(c.read(at, width)))
	case as == repeated && c.holds(at, width):
		r = c.unary(x86.VBroadcast.Of(width), x86.R(c.read(at, width)))
	case as == verbatim && width == vectorBytes && (c.holds(at, half) || c.holds(at+half, half)):
		// The host stalls on a load of what two stores have just written.
		r = c.withImm(x86.VInsert256, c.read(at, half), x86.R(c.read(at+half, half)), 1)
	case as == verbatim && width == half && c.holds(at-half, vectorBytes) && c.Lowering == nil:
		whole := c.read(at-half, vectorBytes)
		r = c.fresh()
		c.VecImm(x86.VExtract256, 0, whole, 0, x86.R(r), 1)
	default:
		f := form{int16(at), int16(width), as}
		r = c.fresh()
		c.saveUnder(f)
		c.fill(r, f)
	}
	c.remember(r, as, at, width)
	return c.only(before, r)
}

// write gives the thread's state the start of a register, for the dwords or qwords in a mask.
// It returns the register that then holds it.
func (c *translator) write(at, width int, r x86.Reg, mask x86.Reg, size int) x86.Reg {
	if mask != noMask {
		r = c.blend(size, mask, c.read(at, width), x86.R(r))
	}
	return c.writeAs(verbatim, at, width, r)
}

func (c *translator) writeAs(as view, at, width int, r x86.Reg) x86.Reg {
	if r < firstManaged || c.copies[r].bytes != 0 {
		r = c.copyOf(r)
	}
	c.forget(at, width)
	if as == wideAccumulator {
		c.forget(at+toHighDwords, width)
	}
	c.remember(r, as, at, width)
	c.unsaved |= 1 << r
	if !isFollowed(at) {
		c.save(r)
	}
	return r
}

// overwritable returns a register with the value of another, which the op in hand may change:
// the same one, if the op has no more use for it and nothing after has.
func (c *translator) overwritable(o *op, r x86.Reg) x86.Reg {
	held := c.copies[r].form
	isReplaced := o.dst.kind == inRegister && o.dst.step == o.dst.size && int(held.at) == o.dst.at && int(held.bytes) <= o.dst.bytes && c.writesAll(o)
	if o != &c.kernel.ops[c.index] || o.IsMacro() || held.isIn(&c.liveness.before[c.index+1]) && !isReplaced {
		return c.copyOf(r)
	}
	c.drop(r)
	return r
}
