package eu

import (
	"slices"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// The accumulator has room for eight dwords, so high products and carries come eight
// channels at a time, each in two instructions. Native code would spend its time parting
// and joining vectors. So it is made from a copy of the kernel in which they are whole again.
// The copy's state differs from the interpreter's between the ops of one rewrite, which are tied.

// fuser rewrites the ops of a kernel in place.
type fuser struct {
	ops      []op
	isTarget []bool
	before   []cells // what was live before any rewrite
	gen      device.Gen
}

// lookAhead is how far apart the ops of a rewrite may be.
const lookAhead = 32

func (o *op) isCarry() bool { return (o.Op == isa.Addc || o.Op == isa.Subb) && o.Has(isa.AccWrite) }

// fused returns a kernel for the translator alone, or nil if there is nothing to gain.
func (k *kernel) fused(g device.Gen, findLiveness func(*kernel) *liveness) *kernel {
	if !k.regular || !slices.ContainsFunc(k.ops, func(o op) bool { return o.Op == isa.Mach || o.isCarry() && o.ChanOffset%16 != 0 }) {
		return nil
	}
	f := fuser{slices.Clone(k.ops), k.targets(), findLiveness(k).before, g}
	for i := range f.ops {
		if o := &f.ops[i]; o.Op == isa.Mul && o.dst.kind == inAccumulator {
			f.highProduct(i)
		} else if o.isCarry() {
			f.spreadCarry(i)
		}
	}
	for i := range f.ops {
		f.joinHalves(i)
	}
	return &kernel{ops: f.ops, sites: k.sites, regular: true, overwritten: k.overwritten}
}

// next returns the first op after one that passes a test, if all up to it can be tied; or 0.
func (f *fuser) next(after int, passes func(*op) bool) int {
	for i := after + 1; i <= after+lookAhead && !f.isTarget[i] && f.ops[i].canBeTied(); i++ {
		if passes(&f.ops[i]) {
			return i
		}
	}
	return 0
}

// canBeTied reports whether an op only computes, from and to known places, and is unlikely to need the interpreter.
func (o *op) canBeTied() bool {
	if o.err != nil || o.Op.IsBranch() || o.Op.IsSend() || o.Op == isa.Wait || o.IsMacro() || o.repeatsMask {
		return false
	}
	return !slices.ContainsFunc(o.operands(), func(p *operand) bool { return p.kind == indirect }) && !o.writesMode() &&
		(o.Op != isa.Math || o.execType.IsFloat())
}

func (f *fuser) tie(first, last int) {
	for i := first; i <= last; i++ {
		f.ops[i].isTied = true
	}
}

func (f *fuser) remove(i int) {
	f.ops[i] = op{Inst: isa.Inst{Op: isa.Nop}, slot: f.ops[i].slot, isTied: true}
}

// operands returns the destination, the implicit accumulator and the sources. Those that an op lacks have no bytes.
func (o *op) operands() []*operand {
	return []*operand{&o.dst, &o.acc, &o.src[0], &o.src[1], &o.src[2]}
}

func (p *operand) overlaps(q *operand) bool {
	return p.kind != discarded && p.at < q.at+q.bytes && q.at < p.at+p.bytes
}

func (o *op) touches(p *operand) bool { return slices.ContainsFunc(o.operands(), p.overlaps) }

func (o *op) writes(p *operand) bool { return o.dst.overlaps(p) || o.acc.overlaps(p) }

// isDwordsOnly reports whether an op gives all its channels a dword from unchanged integers, and sets no flag.
func (o *op) isDwordsOnly() bool {
	return o.isPlainInteger() && o.Cond == isa.CondNone && o.dst.size == 4
}

func (o *op) hasChannelsOf(other *op) bool {
	return o.n == other.n && o.ChanOffset == other.ChanOffset && o.Has(isa.NoMask) == other.Has(isa.NoMask)
}

// isDead reports whether nothing needs an accumulator before an op.
func (f *fuser) isDead(i int, acc *operand) bool {
	return !f.before[i].hasBytes(acc.at, acc.bytes) && !f.before[i].hasBytes(acc.at+toHighDwords, acc.bytes)
}

// highProduct makes one op of "mul acc, a, b.low" and "mach d, a, b".
func (f *fuser) highProduct(i int) {
	mul := &f.ops[i]
	j := f.next(i, func(o *op) bool { return o.touches(&mul.dst) || o.writes(&mul.src[0]) || o.writes(&mul.src[1]) })
	mach := &f.ops[j]
	if j == 0 || mach.Op != isa.Mach || mach.givesLowProduct(f.gen) || !mul.isDwordsOnly() || !mach.isDwordsOnly() || mul.usesAcc ||
		!mach.hasChannelsOf(mul) || mach.dst.kind != inRegister || mach.acc.at != mul.dst.at || mach.acc.bytes != mul.dst.bytes || !f.isDead(j+1, &mach.acc) {
		return
	}
	a, b, low := mach.src[0], mach.src[1], mul.src[1]
	isLowWord := low.typ == isa.UW && low.kind == b.kind && low.at == b.at && low.step == b.step && low.value == b.value&0xffff
	isEven := b.offsets == nil && b.vector == nil && low.offsets == nil && low.vector == nil
	if a == mul.src[0] && a.kind == inRegister && a.size == 4 && b.kind != inAccumulator && isLowWord && isEven && b.interval().within(a.typ) {
		mach.Op, mach.Options, mach.usesAcc, mach.acc, mach.isHighProduct = isa.Mul, mach.Options&^isa.AccWrite, false, operand{}, true
		f.remove(i)
		f.tie(i, j)
	}
}

// spreadCarry gives a carry that is used once the part of the accumulator that belongs to its channels.
func (f *fuser) spreadCarry(i int) {
	carry := &f.ops[i]
	j := f.next(i, func(o *op) bool { return o.touches(&operand{at: accAt, bytes: 4 * maxChannels}) })
	user, moved := &f.ops[j], carry.acc
	moved.at += 4 * int(carry.ChanOffset)
	if j == 0 || !carry.isDwordsOnly() || carry.acc.at != accAt || carry.acc.step != 4 || carry.dst.kind != inRegister || user.usesAcc || user.dst.kind != inRegister ||
		!user.hasChannelsOf(carry) || !f.isDead(j+1, &carry.acc) || !f.isDead(j+1, &moved) {
		return
	}
	uses := slices.DeleteFunc(user.operands(), func(p *operand) bool { return p.kind != inAccumulator })
	if len(uses) == 1 && uses[0].at == accAt && uses[0].step == 4 && uses[0].offsets == nil {
		carry.acc, uses[0].at = moved, moved.at
		f.tie(i, j)
	}
}

// joinHalves moves the op for the next eight channels up to a tied one.
func (f *fuser) joinHalves(i int) {
	low := &f.ops[i]
	if !low.isTied || low.n != 8 || low.ChanOffset%16 != 0 || !low.canBeJoined() {
		return
	}
	j := f.next(i, func(o *op) bool { return o.ChanOffset == low.ChanOffset+8 && o.continues(low) })
	if j == 0 {
		return
	}
	high := &f.ops[j]
	for k := i; k < j; k++ {
		o := &f.ops[k]
		if slices.ContainsFunc(high.operands(), o.writes) || k > i && slices.ContainsFunc(o.operands(), high.writes) {
			return
		}
	}
	low.n, low.lanes, low.writeMask = 16, lowBits(16), lowBits(16)
	for _, p := range low.operands() {
		p.bytes += 8 * p.step
	}
	f.remove(j)
	f.tie(i, j)
}

// canBeJoined reports whether an op would still be simple, and fit a vector, at twice its width.
func (o *op) canBeJoined() bool {
	fits := func(p *operand) bool {
		return p.offsets == nil && p.vector == nil && p.step <= 4 && p.at%4 == 0 && !p.isFlag()
	}
	isKnown := o.isHighProduct || o.isCarry() || !o.needsQwords()
	return isKnown && o.Pred == isa.PredNone && o.Cond == isa.CondNone && o.writeMask == o.lanes && !o.execType.IsFloat() && !o.readsState &&
		o.dst.kind == inRegister && o.dst.at < grfBytes && !slices.ContainsFunc(o.operands(), func(p *operand) bool { return !fits(p) })
}

// continues reports whether an op does to the next channels what another does to its own.
func (o *op) continues(low *op) bool {
	const meaning = isa.NoMask | isa.Saturate | isa.AccWrite
	if o.Op != low.Op || o.n != low.n || o.isHighProduct != low.isHighProduct || o.Options&meaning != low.Options&meaning || !o.canBeJoined() {
		return false
	}
	return slices.EqualFunc(low.operands(), o.operands(), func(p, q *operand) bool {
		next := *p
		next.at += low.n * p.step
		return next == *q
	})
}
