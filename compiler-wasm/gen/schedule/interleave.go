package schedule

import (
	"math/bits"

	"clhost/compiler-wasm/gen/mach"
	"clhost/gpu/isa"
)

// Rough latencies in cycles. Only their proportions matter.
const (
	aluLatency     = 14
	mathLatency    = 24
	messageLatency = 200
	// window is how many instructions ahead one may be taken from.
	window = 16
)

// The resources that are not general registers, as bits of resources.other.
const (
	firstFlag   = 0 // one for each of the four
	accumulator = 4 // and a0
	memory      = 5 // keeps messages in order
)

// resources is a set of things that instructions read or write.
type resources struct{ low, high, other uint64 }

func (r *resources) meets(s *resources) bool {
	return r.low&s.low|r.high&s.high|r.other&s.other != 0
}

func (r *resources) add(s *resources) {
	r.low, r.high, r.other = r.low|s.low, r.high|s.high, r.other|s.other
}

func (r *resources) addRegisters(first, last int32) {
	for ; first <= last; first++ {
		if first < 64 {
			r.low |= 1 << first
		} else {
			r.high |= 1 << (first - 64)
		}
	}
}

// A waiter is an instruction in the window.
type waiter struct {
	touches, writes resources
	index           int32
}

// interleaver hides the latency of one instruction behind others, once registers are allocated.
type interleaver struct {
	p       *mach.Program
	now     int32
	ready   [3 * 64]int32 // when each resource's last write lands
	waiting []waiter
	out     []mach.Inst
}

// Interleave reorders nearby instructions of an allocated program so that fewer wait for the one before.
func (s *Scheduler) Interleave(p *mach.Program) {
	w := &s.interleaver
	*w = interleaver{p: p, waiting: w.waiting[:0], out: p.Spare()}
	for i := range p.Insts {
		switch in := &p.Insts[i]; {
		case in.Op == mach.Define:
		case isFixed(in):
			for len(w.waiting) > 0 {
				w.issue()
			}
			w.out = append(w.out, *in)
		default:
			if len(w.waiting) == window {
				w.issue()
			}
			w.admit(in, int32(i))
		}
	}
	p.Replace(w.out)
}

// isFixed reports whether nothing may pass an instruction. A move to nowhere is there only to wait for its source.
func isFixed(in *mach.Inst) bool {
	dst := in.Dst()
	return in.IsBoundary() || in.IsTransfer() || in.Op == isa.Wait || in.Options&isa.EOT != 0 ||
		in.Op == isa.Mov && *dst == mach.Null(isa.UD) || dst.Kind == mach.Arch && (dst.Bits == isa.RegControl || dst.Bits == isa.RegNotify)
}

func (w *interleaver) admit(in *mach.Inst, index int32) {
	w.waiting = append(w.waiting, waiter{index: index})
	n := &w.waiting[len(w.waiting)-1]
	w.addOperand(&n.writes, in, in.Dst())
	for k := 1; k < len(in.Operands) && in.Operands[k] != (mach.Operand{}); k++ {
		w.addOperand(&n.touches, in, &in.Operands[k])
	}
	flag := uint64(1) << (firstFlag + uint8(in.Flag) + in.Channel/mach.MaxSelected)
	switch {
	case in.Cond != isa.CondNone && in.Op != isa.Sel:
		n.writes.other |= flag
	case in.Pred != isa.PredNone:
		n.touches.other |= flag
	}
	switch {
	case in.IsSend():
		n.writes.other |= 1 << memory
	case in.Options&isa.AccWrite != 0 || in.Operands[1].Kind == mach.Indirect || in.Dst().Kind == mach.Indirect:
		n.writes.other |= 1 << accumulator
		n.touches.addRegisters(mach.LastRegister, mach.LastRegister)
	}
	n.touches.add(&n.writes)
}

func (w *interleaver) addOperand(set *resources, in *mach.Inst, o *mach.Operand) {
	switch {
	case o.Kind >= mach.Virtual:
		first, end := w.p.Extent(in, o)
		set.addRegisters(first/isa.RegBytes, (end-1)/isa.RegBytes)
	case o.Kind == mach.Header:
		set.addRegisters(0, 0)
	case o.Kind != mach.Arch:
	case o.Bits == isa.RegAcc:
		set.other |= 1 << accumulator
	case o.Bits&0xf0 == isa.RegFlag:
		set.other |= 3 << (firstFlag + 2*(o.Bits&1))
	}
}

// issue takes from the window the first instruction that can start, or else the one that can start soonest.
func (w *interleaver) issue() {
	var touched, written resources
	best, soonest := 0, int32(1<<31-1)
	for k := range w.waiting {
		n := &w.waiting[k]
		if !n.touches.meets(&written) && !n.writes.meets(&touched) {
			if start := w.start(&n.touches); start < soonest {
				best, soonest = k, start
				if start == w.now {
					break
				}
			}
		}
		touched.add(&n.touches)
		written.add(&n.writes)
	}
	n := &w.waiting[best]
	in := &w.p.Insts[n.index]
	w.now = soonest + max(int32(in.Size)/4, 2)
	landing := w.now + aluLatency
	switch {
	case in.IsSend():
		landing, n.writes.other = w.now+messageLatency, 0
	case in.Op == isa.Math:
		landing = w.now + mathLatency
	}
	for word, set := range [...]uint64{n.writes.low, n.writes.high, n.writes.other} {
		for ; set != 0; set &= set - 1 {
			w.ready[64*word+bits.TrailingZeros64(set)] = landing
		}
	}
	w.out = append(w.out, *in)
	w.waiting = append(w.waiting[:best], w.waiting[best+1:]...)
}

func (w *interleaver) start(touches *resources) int32 {
	start := w.now
	for word, set := range [...]uint64{touches.low, touches.high, touches.other} {
		for ; set != 0; set &= set - 1 {
			start = max(start, w.ready[64*word+bits.TrailingZeros64(set)])
		}
	}
	return start
}
