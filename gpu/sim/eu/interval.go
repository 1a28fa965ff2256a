package eu

import "clhost/gpu/isa"

// interval is a range of integers; doubles hold its ends closely enough.
type interval struct{ low, high float64 }

func intervalOf(t isa.Type) interval {
	low, high := limits(t)
	return interval{float64(low), float64(high)}
}

func (r interval) within(t isa.Type) bool { return r.union(intervalOf(t)) == intervalOf(t) }
func (r interval) fitsDword() bool        { return r.within(isa.D) || r.within(isa.UD) }

func (r interval) union(s interval) interval { return interval{min(r.low, s.low), max(r.high, s.high)} }

func (p *operand) interval() interval {
	r := intervalOf(p.typ)
	if p.kind == immediate && p.vector == nil {
		r.low, r.high = float64(int64(p.value)), float64(int64(p.value))
	}
	if p.mod&isa.Absolute != 0 {
		r = interval{0, max(r.high, -r.low)}
	}
	if p.mod&isa.Negate != 0 {
		r = interval{-r.high, -r.low}
	}
	if p.mod == complement {
		r = interval{-r.high - 1, -r.low - 1}
	}
	return r
}

// compared returns the range of the operands that an instruction orders.
func (o *op) compared() interval {
	if o.Op == isa.Csel {
		return o.src[2].interval()
	}
	return o.src[0].interval().union(o.src[1].interval())
}

// resultInterval returns the range of the exact result.
func (o *op) resultInterval() interval {
	a, b := o.src[0].interval(), o.src[1].interval()
	switch o.Op {
	case isa.Mov:
		return a
	case isa.Asr:
		return a.union(interval{})
	case isa.Sel, isa.Csel:
		return a.union(b)
	case isa.Add, isa.Avg:
		return interval{a.low + b.low, a.high + b.high + float64(bit(o.Op == isa.Avg))}
	}
	return intervalOf(isa.Q)
}
