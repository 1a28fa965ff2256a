package eu

import (
	"slices"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// The flags and the active channels live in general registers. The managed mask
// registers hold parts of them, with rubbish above, and a comparison's result
// stays in one until flagsReg is needed.

const (
	noMask    x86.Reg = 0
	writeMask x86.Reg = 1
	testMask  x86.Reg = 2
	otherMask x86.Reg = 3

	firstManagedMask, maskCount = 4, 8
	maskBits                    = 16
)

// maskCopy says that a mask register starts with some bits.
type maskCopy struct {
	of           maskSource
	first, count uint8
	unsaved      bool
	lastUse      int32
}

type maskSource uint8

const (
	ofNothing maskSource = iota
	ofFlags
	ofActive
)

// maskTemporary is a general register that is free whenever masks are managed.
const maskTemporary = x86.BX

// freshMask returns the managed register that was used longest ago.
func (c *translator) freshMask(held maskCopy) x86.Reg {
	oldest := x86.Reg(firstManagedMask)
	for k := oldest; k < maskCount; k++ {
		if c.masks[k].lastUse < c.masks[oldest].lastUse {
			oldest = k
		}
	}
	c.saveMask(oldest)
	c.masks[oldest] = held
	return c.touchMask(oldest)
}

func (c *translator) touchMask(k x86.Reg) x86.Reg {
	c.maskClock++
	c.masks[k].lastUse = c.maskClock
	return k
}

func (m *maskCopy) overlaps(of maskSource, first, count int) bool {
	return m.of == of && int(m.first) < first+count && first < int(m.first+m.count)
}

func (c *translator) saveMask(k x86.Reg) {
	held := &c.masks[k]
	if held.unsaved && c.live.hasFlags(int(held.first), int(held.count)) {
		lanes := lowBits(int(held.count))
		c.Mask(x86.MaskToInt, maskTemporary, k)
		if held.count < maskBits {
			c.IntImm(x86.AndImm, x86.R(maskTemporary), lanes)
		}
		c.Shift(x86.ShiftLeft.Wide(), maskTemporary, int(held.first))
		c.Int(x86.And.Wide(), flagsReg, c.qword(^(uint64(lanes) << held.first)))
		c.Int(x86.Or.Wide(), flagsReg, x86.R(maskTemporary))
	}
	held.unsaved = false
}

// saveFlags brings flagsReg up to date.
func (c *translator) saveFlags() { c.saveFlagBits(0, flagBits) }

func (c *translator) saveFlagBits(first, count int) {
	for k := range x86.Reg(maskCount) {
		if c.masks[k].overlaps(ofFlags, first, count) {
			c.saveMask(k)
		}
	}
}

// forgetMasks drops the copies of bits that are about to change.
func (c *translator) forgetMasks(of maskSource, first, count int) {
	for k := range x86.Reg(maskCount) {
		if held := &c.masks[k]; held.overlaps(of, first, count) {
			if int(held.first) < first || int(held.first+held.count) > first+count {
				c.saveMask(k)
			}
			*held = maskCopy{}
		}
	}
}

func (c *translator) activeChanged() { c.forgetMasks(ofActive, 0, maxChannels) }

func (c *translator) fillMask(k x86.Reg, held maskCopy) {
	from := pick(held.of == ofFlags, flagsReg, activeReg)
	if held.first != 0 {
		c.Int(x86.Load.Wide(), maskTemporary, x86.R(from))
		c.Shift(x86.ShiftRight.Wide(), maskTemporary, int(held.first))
		from = maskTemporary
	}
	c.Mask(x86.MaskFromInt, k, from)
}

// maskHolder returns the register that holds some bits, or noMask.
func (h *holdings) maskHolder(of maskSource, first, count int) x86.Reg {
	return x86.Reg(max(slices.IndexFunc(h.masks[:], func(m maskCopy) bool { return m.of == of && int(m.first) == first && int(m.count) >= count }), 0))
}

// flagsTo loads a general register with some flags, and rubbish above them.
func (c *translator) flagsTo(r x86.Reg, first, count int) {
	low, high := c.maskHolder(ofFlags, first, min(count, maskBits)), c.maskHolder(ofFlags, first+maskBits, maskBits)
	if low == noMask || count > maskBits && high == noMask {
		c.saveFlagBits(first, count)
		c.Int(x86.Load.Wide(), r, x86.R(flagsReg))
		c.Shift(x86.ShiftRight.Wide(), r, first)
		return
	}
	c.Mask(x86.MaskToInt, r, low)
	if count > maskBits {
		c.Mask(x86.MaskToInt, maskTemporary, high)
		c.Shift(x86.ShiftLeft, maskTemporary, maskBits)
		c.Int(x86.Or, r, x86.R(maskTemporary))
	}
}

// readMask returns a mask register that starts with some bits.
func (c *translator) readMask(of maskSource, first, count int) x86.Reg {
	c.refuseUnless(count <= maskBits && first+count <= flagBits)
	if k := c.maskHolder(of, first, count); k != noMask {
		return c.touchMask(k)
	}
	if of == ofFlags {
		c.saveFlagBits(first, count)
	}
	held := maskCopy{of: of, first: uint8(first), count: uint8(count)}
	k := c.freshMask(held)
	c.fillMask(k, held)
	return k
}

// flags returns the flag bits of an op's channels.
func (c *translator) flags(o *op) x86.Reg { return c.readMask(ofFlags, int(o.flagShift()), o.n) }

func (c *translator) active(o *op) x86.Reg { return c.readMask(ofActive, int(o.ChanOffset), o.n) }

// predicateTo computes thread.predicate, with rubbish above the op's channels.
func (c *translator) predicateTo(r x86.Reg, o *op) {
	if o.Pred == isa.PredNone {
		c.set(r, o.lanes)
		return
	}
	inverted := o.Has(isa.PredInv)
	if o.Pred == isa.PredNormal {
		c.flagsTo(r, int(o.flagShift()), o.n)
	} else {
		width, all := predicateGroup(max(o.Pred, isa.PredAny2H))
		if !c.refuseUnless(o.Pred >= isa.PredAny2H && o.Pred <= isa.PredAll32H && int(o.ChanOffset)%width+o.n <= width) {
			return
		}
		// Any is a group that is not zero; all is one whose inverse is.
		c.flagsTo(r, 16*int(o.Flag)+int(o.ChanOffset)&^(width-1), width)
		inverted = inverted != all
		if all {
			c.Unary(x86.Not, x86.R(r))
		}
		c.IntImm(x86.AndImm, x86.R(r), lowBits(width))
		c.Unary(x86.Negate.Wide(), x86.R(r))
		c.Shift(x86.ShiftRight.Wide(), r, 32)
	}
	if inverted {
		c.Unary(x86.Not, x86.R(r))
	}
}

// selectByPredicate takes the lanes whose predicate holds from a, and the others from b.
func (c *translator) selectByPredicate(o *op, size int, a, b x86.Reg) x86.Reg {
	if o.Pred != isa.PredNormal {
		c.predicateTo(x86.AX, o)
		c.Mask(x86.MaskFromInt, testMask, x86.AX)
		return c.blend(size, testMask, b, x86.R(a))
	}
	if o.Has(isa.PredInv) {
		a, b = b, a
	}
	return c.blend(size, c.flags(o), b, x86.R(a))
}

// runsAll reports whether control flow leaves all of an op's channels enabled, or might as well.
func (c *translator) runsAll(o *op) bool {
	return o.Has(isa.NoMask) || c.converged() && c.variant.whole>>o.ChanOffset&o.lanes == o.lanes ||
		c.liveness.ignoresMask[c.index] && !o.Op.IsSend() && !o.Op.IsBranch()
}

func (o *op) isPredicated() bool { return o.Pred != isa.PredNone && o.Op != isa.Sel }

func (c *translator) writesAll(o *op) bool {
	return c.runsAll(o) && !o.isPredicated() && o.writeMask == o.lanes
}

// writingTo computes thread.writing.
func (c *translator) writingTo(r x86.Reg, o *op) {
	switch {
	case o.isPredicated():
		c.predicateTo(r, o)
		if !c.runsAll(o) {
			c.Shift(x86.RotateLeft, r, int(o.ChanOffset))
			c.Int(x86.And, r, x86.R(activeReg))
			c.Shift(x86.ShiftRight, r, int(o.ChanOffset))
		}
	case c.runsAll(o):
		c.set(r, o.writeMask)
		return
	default:
		c.Int(x86.Load, r, x86.R(activeReg))
		c.Shift(x86.ShiftRight, r, int(o.ChanOffset))
	}
	c.IntImm(x86.AndImm, x86.R(r), o.writeMask)
}

// writing returns a mask register for thread.writing, with rubbish above the op's channels.
func (c *translator) writing(o *op) x86.Reg {
	switch inverted := o.Has(isa.PredInv); {
	case c.writesAll(o):
		return noMask
	case o.writeMask != o.lanes || o.isPredicated() && o.Pred != isa.PredNormal:
		c.writingTo(x86.AX, o)
		c.Mask(x86.MaskFromInt, writeMask, x86.AX)
	case !o.isPredicated():
		return c.active(o)
	case !c.runsAll(o):
		c.MaskLogic(pick(inverted, x86.MaskAndNot, x86.MaskAnd), writeMask, c.flags(o), c.active(o))
	case inverted:
		c.Mask(x86.MaskNot, writeMask, c.flags(o))
	default:
		return c.flags(o)
	}
	return writeMask
}

// mergeFlags copies the bits of CX that AX selects into the flags, from a bit on.
func (c *translator) mergeFlags(shift int) {
	c.refuseUnless(shift < flagBits)
	c.saveFlags()
	c.forgetMasks(ofFlags, 0, flagBits)
	c.Shift(x86.ShiftLeft.Wide(), x86.AX, shift)
	c.Shift(x86.ShiftLeft.Wide(), x86.CX, shift)
	c.Int(x86.And.Wide(), x86.CX, x86.R(x86.AX))
	c.Unary(x86.Not.Wide(), x86.R(x86.AX))
	c.Int(x86.And.Wide(), flagsReg, x86.R(x86.AX))
	c.Int(x86.Or.Wide(), flagsReg, x86.R(x86.CX))
}

// setFlag is thread.setFlag, from testMask.
func (c *translator) setFlag(o *op) {
	first := int(o.flagShift())
	if !c.refuseUnless(first+o.n <= flagBits) || !c.liveness.before[c.index+1].hasFlags(first, o.n) {
		c.forgetMasks(ofFlags, first, o.n)
		return
	}
	switch {
	case c.writesAll(o):
	case c.runsAll(o) && o.Pred == isa.PredNormal && o.writeMask == o.lanes: // the flag is its own predicate
		c.MaskLogic(pick(o.Has(isa.PredInv), x86.MaskOr, x86.MaskAnd), testMask, testMask, c.flags(o))
	default:
		written := c.writing(o)
		c.MaskLogic(x86.MaskAndNot, otherMask, written, c.flags(o))
		c.MaskLogic(x86.MaskAnd, testMask, testMask, written)
		c.MaskLogic(x86.MaskOr, testMask, testMask, otherMask)
	}
	c.forgetMasks(ofFlags, first, o.n)
	c.Mask(x86.MaskCopy, c.freshMask(maskCopy{of: ofFlags, first: uint8(first), count: uint8(o.n), unsaved: true}), testMask)
}
