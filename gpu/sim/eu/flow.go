package eu

import (
	"errors"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// On hardware each channel has an instruction pointer, and runs when the
// thread's pointer equals it. Here a channel is active, or parked at the op
// where it will be again. A branch affects the channels within its execution
// size; the others follow the thread.

func (o *op) prepareBranch() error {
	switch o.Op {
	case isa.Jmpi:
		o.exec = (*worker).jumpIndexed
	case isa.Endif, isa.Join:
		o.exec = (*worker).join
	case isa.Call, isa.Calla:
		o.exec = (*worker).call
	case isa.Ret:
		o.exec = (*worker).ret
	default:
		o.exec = (*worker).diverge
		if o.loops() {
			o.exec = (*worker).loop
		} else if o.Has(isa.BranchCtrl) {
			return errUnmodelled
		}
	}
	if o.Src[0].Byte()+8 > grfBytes+4 || o.Dst.Byte()+8 > grfBytes {
		return errOutsideFile
	}
	return nil
}

// loops reports whether the thread jumps as soon as any channel does.
func (o *op) loops() bool {
	return o.Op == isa.While || o.Op == isa.Brd || o.Op == isa.Goto && o.Has(isa.BranchCtrl)
}

// park stops channels, given from the instruction's first, until the thread reaches an op.
func (w *worker) park(t *thread, o *op, channels uint32, at int32) {
	channels = channels << o.ChanOffset & t.active
	t.parked[w.kernel.ops[at].slot] |= channels
	t.active &^= channels
}

// diverge parks the channels that leave, and jumps if none is left.
func (w *worker) diverge(t *thread, o *op) {
	staying := t.predicate(o)
	if !o.Op.JumpsOnFalse(w.config.Target.Gen) {
		staying ^= o.lanes
	}
	w.park(t, o, o.lanes&^staying, o.park)
	staying &= t.running(o)
	if slot := w.kernel.ops[t.pc].slot; slot != noSlot {
		staying |= t.parked[slot] >> o.ChanOffset & o.lanes
	}
	if staying == 0 {
		t.pc = o.jump
	}
}

// loop jumps with the channels that go round again, and parks the rest after itself.
func (w *worker) loop(t *thread, o *op) {
	if again := t.running(o) & t.predicate(o); again != 0 {
		w.park(t, o, o.lanes&^again, o.park)
		t.pc = o.jump
	}
}

// join moves on to the next place where channels may wait, if none has arrived.
func (w *worker) join(t *thread, o *op) {
	if t.running(o) == 0 && o.JIP != 0 {
		t.pc = o.jump
	}
}

// ip returns the value of the instruction pointer at an op.
func (w *worker) ip(o *op) uint32 { return w.kernelStart + uint32(o.offset) }

func (w *worker) opAtIP(ip uint32) int32 {
	return w.kernel.opAt(int32(ip - w.kernelStart))
}

func (w *worker) jumpIndexed(t *thread, o *op) {
	switch {
	case t.predicate(o)&1 == 0:
	case o.Src[0].File != isa.GRF:
		t.pc = o.jump
	case w.config.Target.Gen.Has(device.QwordJumps):
		t.pc = w.kernel.opAt(w.kernel.ops[t.pc].offset + int32(int16(t.dword(o.Src[0].Byte())))*isa.CompactBytes)
	default:
		t.pc = w.kernel.opAt(w.kernel.ops[t.pc].offset + int32(t.dword(o.Src[0].Byte())))
	}
}

// isScalar reports whether a call or return moves the thread as a whole.
func (o *op) isScalar() bool { return o.n <= 2 || o.Has(isa.NoMask) }

func (w *worker) call(t *thread, o *op) {
	going := t.running(o) & t.predicate(o)
	if going == 0 {
		return
	}
	if !o.isScalar() {
		w.park(t, o, o.lanes&^going, o.park)
	}
	target := uint32(o.JIP)
	if o.Src[0].File == isa.GRF {
		target = t.dword(o.Src[0].Byte())
	}
	if o.Op == isa.Call {
		target += w.ip(o)
	}
	t.setDword(o.Dst.Byte(), w.ip(&w.kernel.ops[t.pc]))
	t.setDword(o.Dst.Byte()+4, t.active)
	t.pc = w.opAtIP(target)
}

// ret parks channels after their call, and follows them once all that called have returned.
func (w *worker) ret(t *thread, o *op) {
	back, callers := w.opAtIP(t.dword(o.Src[0].Byte())), t.dword(o.Src[0].Byte()+4)
	slot := w.kernel.ops[back].slot
	switch {
	case o.isScalar():
		if t.predicate(o)&1 != 0 {
			t.pc = back
		}
	case slot == noSlot:
		w.fail(t, o, 0, errors.New("ret does not return to a call"))
	default:
		w.park(t, o, t.predicate(o), back)
		if callers>>o.ChanOffset&o.lanes&^(t.parked[slot]>>o.ChanOffset) == 0 {
			t.pc = back
		}
	}
}
