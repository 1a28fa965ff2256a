package eu

import "clhost/gpu/isa"

// These analyses let native code leave out work. Neither has to be right about
// code that jumps in odd ways: native code checks both where it is entered.

const (
	unknownMode   mode = 1 << 30
	unreachedMode mode = 1 << 31
)

// modes returns the floating-point mode at each op, following the constants written to cr0.
func (k *kernel) modes(control uint32, g isa.Gen) []mode {
	modes := make([]mode, len(k.ops))
	var returnSites []int32
	for i := range k.ops {
		if modes[i] = unreachedMode; k.ops[i].Op == isa.Call || k.ops[i].Op == isa.Calla {
			returnSites = append(returnSites, int32(i+1))
		}
	}
	var work []int32
	reach := func(i int32, m mode) {
		if modes[i] != unreachedMode && modes[i] != m {
			m = unknownMode
		}
		if modes[i] != m {
			modes[i], work = m, append(work, i)
		}
	}
	for reach(0, modeOf(control, g)); len(work) > 0; {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		o := &k.ops[i]
		if o.err != nil {
			continue
		}
		m := o.nextMode(modes[i], g)
		if !o.endsFlow() || o.Op == isa.Ret && !o.isScalar() {
			reach(i+1, m)
		}
		if o.Op.HasJIP() {
			reach(o.jump, m)
		}
		for _, site := range returnSites {
			if o.Op == isa.Ret {
				reach(site, m)
			}
		}
	}
	for i, m := range modes {
		if m == unreachedMode {
			modes[i] = unknownMode
		}
	}
	return modes
}

func (o *op) writesMode() bool {
	return o.dst.kind == inRegister && o.dst.at >= controlAt && o.dst.at < controlAt+2
}

func (o *op) nextMode(m mode, g isa.Gen) mode {
	if !o.writesMode() {
		return m
	}
	last := &o.src[o.sources-1]
	if o.dst.at != controlAt || o.dst.size < 2 || !o.Has(isa.NoMask) || o.Has(isa.Saturate) || o.Pred != isa.PredNone || o.execType.IsFloat() ||
		o.dst.typ.IsFloat() || last.kind != immediate || last.vector != nil {
		return unknownMode
	}
	constant := modeOf(uint32(last.value), g)
	switch first := &o.src[0]; {
	case o.Op == isa.Mov:
		return constant
	case m == unknownMode || first.kind != inRegister || first.at != controlAt || first.size < 2 || first.mod != 0:
	case o.Op == isa.And:
		return m & constant
	case o.Op == isa.Or:
		return m | constant
	case o.Op == isa.Xor:
		return m ^ constant
	}
	return unknownMode
}

// divergence returns whether channels may be parked at each op: between a
// branch and where its channels wait, in loops, and in subroutines.
func (k *kernel) divergence() []bool {
	depth := make([]int32, len(k.ops)+1)
	cover := func(from, to int32) {
		if from < to {
			depth[from]++
			depth[to]--
		}
	}
	for i := range int32(len(k.ops)) {
		switch o := &k.ops[i]; {
		case !o.Op.HasJIP() || o.err != nil || o.park == noSlot:
		case o.Op == isa.Call || o.Op == isa.Calla:
			cover(o.jump, int32(len(k.ops)))
		case o.loops():
			cover(o.jump, o.park)
		default:
			cover(i+1, o.park)
		}
	}
	divergent, open := make([]bool, len(k.ops)), int32(0)
	for i := range divergent {
		open += depth[i]
		divergent[i] = open > 0
	}
	return divergent
}
