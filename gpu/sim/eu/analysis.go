package eu

import (
	"slices"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// These analyses let native code leave out work. They hold for a regular
// kernel. In any other, native code checks them where it is entered.

const (
	unknownMode   mode = 1 << 30
	unreachedMode mode = 1 << 31
)

// successors calls visit with each op that can run after op i.
func (k *kernel) successors(i int32, visit func(next int32, jumped bool)) {
	o := &k.ops[i]
	if o.err != nil {
		return
	}
	if !endsFlow(&o.Inst) || o.Op == isa.Ret && !o.isScalar() {
		visit(i+1, false)
	}
	if o.Op.HasJIP() {
		visit(o.jump, true)
	}
	if site := k.returnSite(i); site != 0 && !o.isCall() {
		visit(site, false)
	}
}

// propagate carries a fact from op 0 along the flow of control until nothing
// changes. flow is given each edge, and reports whether the fact at its end changed.
func (k *kernel) propagate(flow func(from, to int32, jumped bool) bool) {
	stale := make([]bool, len(k.ops))
	stale[0] = true
	for first := int32(0); first < int32(len(k.ops)); {
		i := first
		for first = int32(len(k.ops)); i < int32(len(k.ops)); i++ {
			if !stale[i] {
				continue
			}
			stale[i] = false
			k.successors(i, func(next int32, jumped bool) {
				if flow(i, next, jumped) {
					stale[next] = true
					if next <= i {
						first = min(first, next)
					}
				}
			})
		}
	}
}

// modes returns the floating-point mode at each op, following the constants
// written to cr0. It assumes that a subroutine leaves the mode as it found it.
func (k *kernel) modes(control uint32, g device.Gen) []mode {
	modes := slices.Repeat([]mode{unreachedMode}, len(k.ops))
	modes[0] = modeOf(control, g)
	k.propagate(func(from, to int32, _ bool) bool {
		old := modes[to]
		modes[to] = k.ops[from].nextMode(modes[from], g)
		if old != unreachedMode && old != modes[to] {
			modes[to] = unknownMode
		}
		return modes[to] != old
	})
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

func (o *op) nextMode(m mode, g device.Gen) mode {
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

// parking is where channels may be waiting while an op runs.
type parking struct {
	at       []int32 // ops, in order
	anywhere bool
}

func (p parking) isEmpty() bool { return len(p.at) == 0 && !p.anywhere }

// with returns a parking that also has some ops.
func (p parking) with(ops ...int32) parking {
	const most = 32 // keeps the analyses linear
	for _, op := range ops {
		if i, found := slices.BinarySearch(p.at, op); !found {
			p.at = slices.Insert(slices.Clip(p.at), i, op)
		}
	}
	if p.anywhere || len(p.at) > most {
		return parking{anywhere: true}
	}
	return p
}

func (p parking) without(op int32) parking {
	if i, found := slices.BinarySearch(p.at, op); found {
		p.at = slices.Delete(slices.Clone(p.at), i, i+1)
	}
	return p
}

// parks reports whether an op can make channels wait.
func (o *op) parks() bool { return o.Op.HasJIP() && o.err == nil && o.park != noSlot }

func (o *op) isCall() bool { return o.Op == isa.Call || o.Op == isa.Calla }

func (o *op) hasComputedTarget() bool {
	return o.isCall() || o.Op == isa.Ret || o.Src[0].File == isa.GRF
}

// parkings returns where channels may be waiting at each op. It assumes that a
// subroutine returns all the channels that call it.
func (k *kernel) parkings() []parking {
	waiting, reached := make([]parking, len(k.ops)), make([]bool, len(k.ops))
	reached[0] = true
	k.propagate(func(from, to int32, jumped bool) bool {
		o, p, old := &k.ops[from], waiting[from], waiting[to]
		if o.parks() {
			p = p.with(o.park)
		}
		p.anywhere = p.anywhere || old.anywhere || o.isCall() && jumped
		p = p.without(to).with(old.at...)
		changed := !reached[to] || p.anywhere != old.anywhere || len(p.at) != len(old.at)
		waiting[to], reached[to] = p, true
		return changed
	})
	for i := range waiting {
		waiting[i].anywhere = waiting[i].anywhere || !reached[i]
	}
	return waiting
}

// returnSite returns the op that a subroutine returns to, if op i calls it or saves that place; or 0.
func (k *kernel) returnSite(i int32) int32 {
	switch o := &k.ops[i]; {
	case o.err != nil || k.regular:
	case o.isCall():
		return i + 1
	case o.Op == isa.Add && o.Src[0].IsArch(isa.RegIP) && o.src[1].kind == immediate && !o.writesIP:
		return k.opAt(o.offset + int32(o.src[1].value))
	}
	return 0
}
