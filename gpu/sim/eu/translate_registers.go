package eu

import (
	"iter"
	"math"
	"math/bits"

	"clhost/gpu/sim/eu/x86"
)

// Native code keeps the thread's state in vector registers for as long as it can.
// A result is stored only when its register is wanted, or the state is read in
// another form, or the interpreter takes over; and then only if it is still live.

// Vector registers below firstManaged are temporaries of the data port's code.
const firstManaged, vectorCount = 7, 32

// holdings is what the managed registers hold.
type holdings struct {
	copies [vectorCount]copyOf
	masks  [maskCount]maskCopy
	// The vector registers that hold copies, and those of them that memory lacks.
	held, unsaved uint32
}

// copyOf says that a register starts with some bytes of the thread's state.
type copyOf struct {
	form
	flushed bool // its floats have no denormals
	nextUse int32
}

// fresh returns a register for the op in hand.
func (c *translator) fresh() x86.Reg {
	const managed = math.MaxUint32 >> firstManaged << firstManaged
	c.Lowering.Keep(c.held | c.inUse | ^uint32(managed))
	r := x86.Reg(bits.TrailingZeros32(managed &^ c.inUse &^ c.held))
	if r == vectorCount {
		r = c.leastWanted()
		c.save(r)
		c.drop(r)
	}
	c.inUse |= 1 << r
	return r
}

// leastWanted returns the copy that can best be spared.
func (c *translator) leastWanted() (best x86.Reg) {
	longest := int32(-1)
	for r := range registersOf(c.held &^ c.inUse) {
		held := &c.copies[r]
		if held.nextUse < c.index { // that use took it from memory
			held.nextUse = pick(held.isIn(&c.live), c.liveness.nextRead(c.index, int(held.at)), math.MaxInt32)
		}
		if wait := (held.nextUse - c.index) >> (c.unsaved >> r & 1); wait > longest {
			best, longest = r, wait
		}
	}
	if longest < 0 {
		panic("eu: an instruction needs too many vector registers")
	}
	return best
}

func (h *holdings) drop(r x86.Reg) {
	h.copies[r] = copyOf{}
	h.held &^= 1 << r
	h.unsaved &^= 1 << r
}

func registersOf(set uint32) iter.Seq[x86.Reg] {
	return func(yield func(x86.Reg) bool) {
		for set != 0 && yield(x86.Reg(bits.TrailingZeros32(set)%vectorCount)) {
			set &= set - 1
		}
	}
}

// keep lets go of all registers in use but these.
func (c *translator) keep(regs ...x86.Reg) {
	c.inUse = 0
	for _, r := range regs {
		c.inUse |= 1 << r
	}
}

func (c *translator) release(r x86.Reg) { c.inUse &^= 1 << r }

// only lets go of the registers taken since inUse was before, except r.
func (c *translator) only(before uint32, r x86.Reg) x86.Reg {
	c.inUse = before | 1<<r
	return r
}

// dropDead forgets what is not live, in the mask registers and some vector ones.
func (h *holdings) dropDead(live *cells, among uint32) {
	for r := range registersOf(among & h.held) {
		if !h.copies[r].isIn(live) {
			h.drop(r)
		}
	}
	for k, held := range h.masks {
		if held.of == ofFlags && !live.hasFlags(int(held.first), int(held.count)) {
			h.masks[k] = maskCopy{}
		}
	}
}
