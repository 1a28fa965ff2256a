package eu

import (
	"math/bits"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// An indirect operand could be any register, which would keep them all live. But compilers
// mask or clamp an index shortly before they use it, so its range is easily found.

// reach is the bytes that an indirect operand's running channels can touch.
type reach struct {
	start, end int
	isProven   bool // they are all aligned, and in the general registers
}

func (r reach) bytes() int { return r.end - r.start }

// tableBytes is the most that native code can look up without going to memory.
const tableBytes = 2 * vectorBytes

// bound is what is known of some integers.
type bound struct {
	interval
	zeros int // low bits
}

// anyChannel is for values that count whichever channels are active.
const anyChannel = -1 << 16

// findReaches fills in each indirect operand's reach.
func (k *kernel) findReaches(g device.Gen) {
	var isTarget []bool
	for i := range k.ops {
		o := &k.ops[i]
		for _, p := range o.operands() {
			if p.kind != indirect {
				continue
			}
			if isTarget == nil {
				isTarget = k.targets()
			}
			p.reach = reach{end: grfBytes}
			if k.regular && p.rowWidth <= 1 && (p.rowWidth == 1 || g.Has(device.SixteenAddresses) || o.dst.bytes <= isa.RegBytes) {
				boundFinder{k.ops, isTarget}.narrow(i, p)
			}
		}
	}
}

type boundFinder struct {
	ops      []op
	isTarget []bool
}

func (f boundFinder) narrow(index int, p *operand) {
	const depth = 6
	o, addresses := &f.ops[index], operand{typ: isa.UW, size: 2, at: p.address, step: 2}
	n, channel := 1, anyChannel
	if p.rowWidth == 1 {
		n, channel = o.n, pick(o.Has(isa.NoMask) || o.repeatsMask, anyChannel, int(o.ChanOffset))
	}
	b := f.operand(index, addresses, n, channel, depth)
	start, end := int(b.low)+p.at, int(b.high)+p.at+p.bytes
	if start >= 0 && end <= grfBytes {
		p.reach = reach{start, end, 1<<b.zeros >= p.size && p.at%p.size == 0}
	}
}

// operand bounds the first n elements of what an op reads. They count only if their channels, from one on, are active.
func (f boundFinder) operand(index int, p operand, n, channel, depth int) bound {
	unknown := bound{interval: intervalOf(p.typ)}
	switch {
	case p.kind == immediate && p.vector == nil:
		return bound{p.interval(), bits.TrailingZeros32(uint32(p.value))}
	case p.kind != inRegister || p.offsets != nil || depth == 0 || p.at >= flagAt:
		return unknown
	case p.step == 0 && n > 1:
		n, channel = 1, anyChannel
	}
	at := f.lastWriter(index, p.at, p.span(n))
	if at < 0 {
		return unknown
	}
	o := &f.ops[at]
	step := max(o.dst.step, 1)
	first := (p.at - o.dst.at) / step
	writesThem := o.dst.kind == inRegister && o.dst.size >= p.size && first >= 0 && first+n <= o.n && o.dst.offset(first) == p.at && (n == 1 || step == p.step)
	if !writesThem || !o.isPlainInteger() || !o.Has(isa.NoMask) && int(o.ChanOffset)+first != channel {
		return unknown
	}
	var sources [2]bound
	for i, source := range o.src[:o.sources] {
		source.at += first * source.step
		sources[i] = f.operand(at, source, n, channel, depth-1)
	}
	b := o.bound(sources[0], sources[1])
	if !b.within(o.dst.typ) || !b.within(p.typ) {
		b.interval = unknown.interval
	}
	return b
}

// lastWriter returns the op that may last have written some bytes, if it is shortly before another on every path; or -1.
func (f boundFinder) lastWriter(index, at, bytes int) int {
	const farthest = 256
	for i := index - 1; i >= max(index-farthest, 0) && !f.isTarget[i+1]; i-- {
		overlaps := false
		f.ops[i].destinations(func(start, length int) { overlaps = overlaps || start < at+bytes && at < start+length })
		if overlaps {
			return i
		}
	}
	return -1
}

// isPlainInteger reports whether an op gives all its channels a function of up to two small integers.
func (o *op) isPlainInteger() bool {
	isSmall := func(p *operand) bool { return !p.typ.IsFloat() && p.size <= 4 && p.mod == 0 }
	return o.err == nil && !o.Op.IsSend() && o.Pred == isa.PredNone && o.writeMask == o.lanes && !o.repeatsMask && !o.Has(isa.Saturate) &&
		isSmall(&o.dst) && isSmall(&o.src[0]) && (o.sources == 1 || o.sources == 2 && isSmall(&o.src[1]))
}

// bound takes those of the sources.
func (o *op) bound(a, b bound) bound {
	result := bound{intervalOf(isa.Q), 0}
	switch isCount := b.low == b.high && b.low >= 0 && b.low < 32; {
	case o.Op == isa.Mov:
		return a
	case o.Op == isa.Add:
		return bound{interval{a.low + b.low, a.high + b.high}, min(a.zeros, b.zeros)}
	case o.Op == isa.Sel && o.Cond == isa.CondLT:
		return bound{interval{min(a.low, b.low), min(a.high, b.high)}, min(a.zeros, b.zeros)}
	case o.Op == isa.Shl && isCount:
		scale := float64(int64(1) << int(b.low))
		return bound{interval{a.low * scale, a.high * scale}, min(a.zeros+int(b.low), 32)}
	case o.Op == isa.Shr && isCount && a.low >= 0:
		result.interval = interval{0, float64(int64(a.high) >> int(b.low))}
	case o.Op == isa.And && b.low >= 0:
		return bound{interval{0, b.high}, max(a.zeros, b.zeros)}
	}
	return result
}
