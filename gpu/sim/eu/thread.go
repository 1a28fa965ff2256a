package eu

import (
	"encoding/binary"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

const (
	maxChannels  = 32
	maxThreadIDs = 1 << 10 // r0.5 has ten bits for them
	grfBytes     = isa.RegCount * isa.RegBytes
)

// A thread keeps its architecture registers after its general ones, so that one
// byte offset names any operand. The native tier may read and write back up to
// a vector past an operand's end, so each part is followed by room.
const (
	nullAt      = grfBytes + 64 // takes what is written to null
	addressAt   = nullAt + 256
	flagAt      = addressAt + 64 // f0 and f1, a dword each
	controlAt   = flagAt + 64
	stateAt     = controlAt + 32
	chanMaskAt  = stateAt + 32
	ipAt        = chanMaskAt + 32
	timestampAt = ipAt + 32
	stackAt     = timestampAt + 32
	otherARFAt  = stackAt + 32
	// The accumulators have a dword for each channel of up to 32 bits, and keep
	// the extra precision of integers apart.
	accAt      = otherARFAt + 64
	accHighAt  = accAt + 192
	stateBytes = accHighAt + 192
)

// thread is the state of a hardware thread.
type thread struct {
	regs    [stateBytes]byte
	staging [stagedIndices + 1][vectorBytes]byte // where native code takes vectors apart
	lowered [x86.LoweredBytes]byte

	pc      int32  // index of the next op
	active  uint32 // channels at pc
	enabled uint32 // channels that were dispatched
	// parked holds, for each op where channels can wait, those that do.
	parked []uint32

	index       int    // in its group
	id          int    // among the chip's threads
	scratchWord uint32 // its r0.5
	// signalled is the index after the barrier message that the group has yet to complete, or 0.
	signalled     int32
	notifications int32

	macroScale [9][8]int16 // the IEEE macros' extra exponents, by Operand.Macro
	clock      *stopwatch
	shadow     *shadow
	_          [24]byte
}

// threadsPerSlab makes an allocation large enough that Go starts it on a page.
// A thread is a whole number of cache lines, so no register pair straddles two.
const threadsPerSlab = 8

var le = binary.LittleEndian

func (t *thread) dword(at int) uint32       { return le.Uint32(t.regs[at:]) }
func (t *thread) setDword(at int, v uint32) { le.PutUint32(t.regs[at:], v) }

// flagShift returns where a flag's bit for an instruction's first channel is in f1:f0.
func (o *op) flagShift() uint { return uint(o.Flag)*16 + uint(o.ChanOffset) }

func (t *thread) flags() uint64 { return le.Uint64(t.regs[flagAt:]) }

// setFlag writes the bits of the channels in mask.
func (t *thread) setFlag(o *op, bits, mask uint32) {
	le.PutUint64(t.regs[flagAt:], t.flags()&^(uint64(mask)<<o.flagShift())|uint64(bits&mask)<<o.flagShift())
}

// predicate returns the channels whose predicate holds, the instruction's first in bit 0.
func (t *thread) predicate(o *op) uint32 {
	if o.Pred == isa.PredNone {
		return o.lanes
	}
	flags := t.flags()
	bits := uint32(flags >> (16 * o.Flag))
	switch o.Pred {
	case isa.PredNormal:
	case isa.PredAnyV:
		bits = uint32(flags|flags>>32) >> (o.Flag & 1 * 16)
	case isa.PredAllV:
		bits = uint32(flags&(flags>>32)) >> (o.Flag & 1 * 16)
	case isa.PredX, isa.PredY, isa.PredZ, isa.PredW:
		bits = bits >> (o.Pred - isa.PredX) & 0x11111111 * 0xf
	default:
		width, all := predicateGroup(o.Pred)
		group, combined := lowBits(width), uint32(0)
		for ; group != 0; group <<= width {
			if all && bits&group == group || !all && bits&group != 0 {
				combined |= group
			}
		}
		bits = combined
	}
	if o.Has(isa.PredInv) {
		bits = ^bits
	}
	return bits >> o.ChanOffset & o.lanes
}

// predicateGroup describes a horizontal predicate.
func predicateGroup(p isa.Predicate) (width int, all bool) {
	return 2 << ((p - isa.PredAny2H) / 2), (p-isa.PredAny2H)%2 == 1
}

func lowBits(n int) uint32 { return uint32(uint64(1)<<n - 1) }

// running returns the channels that control flow lets an instruction use.
func (t *thread) running(o *op) uint32 {
	if o.Has(isa.NoMask) {
		return o.lanes
	}
	if o.repeatsMask {
		return t.active & 0xffff * 0x10001
	}
	return t.active >> o.ChanOffset & o.lanes
}

// writing returns the channels that an instruction writes.
func (t *thread) writing(o *op) uint32 {
	mask := t.running(o) & o.writeMask
	if o.Pred != isa.PredNone && o.Op != isa.Sel {
		mask &= t.predicate(o)
	}
	return mask
}
