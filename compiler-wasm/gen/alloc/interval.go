package alloc

import (
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
)

// An interval is the instructions, first to last, over which a register must be
// left alone. It has no holes: lanes that a branch has parked keep their values
// while the code between runs, and unmasked writes there would destroy them.
type interval struct{ first, last int32 }

const (
	never   = -1
	noLoop  = 0
	atStart = 0
)

// A loop is the instructions from a label to the branch back to it.
type loop struct {
	interval
	parent int32
	depth  int32
}

// findLoops fills loops and loopAt. Loop 0 is the whole program.
func (a *Allocator) findLoops() {
	insts := a.p.Insts
	a.marks = ir.Table(a.marks, a.p.Labels)
	for i := range insts {
		if insts[i].Op == mach.Mark {
			a.marks[insts[i].JIP] = int32(i)
		}
	}
	a.loops = append(a.loops[:0], loop{interval: interval{-1, int32(len(insts))}})
	a.loopAt = ir.Table(a.loopAt, len(insts))
	current := int32(noLoop)
	for i := int32(len(insts)) - 1; i >= 0; i-- {
		for i < a.loops[current].first {
			current = a.loops[current].parent
		}
		if in := &insts[i]; in.Op != mach.Mark && in.IsBoundary() && a.marks[in.UIP] < i {
			a.loops = append(a.loops, loop{interval{a.marks[in.UIP], i}, current, a.loops[current].depth + 1})
			current = int32(len(a.loops) - 1)
		}
		a.loopAt[i] = current
	}
}

// findSpans sets each register's interval to its first and last mention.
func (a *Allocator) findSpans() {
	a.live = ir.Table(a.live, len(a.p.Regs))
	live := a.live
	for r := range live {
		live[r] = interval{never, never}
		if a.p.Regs[r].Preloaded {
			live[r].first = atStart
		}
	}
	for i := range a.p.Insts {
		operands := &a.p.Insts[i].Operands
		for k := range operands {
			if o := &operands[k]; o.Kind >= mach.Virtual {
				span := &live[o.Bits]
				if span.first == never {
					span.first = int32(i)
				}
				span.last = int32(i)
			}
		}
	}
}

// throughLoops extends a value that enters a loop to that loop's end.
func (a *Allocator) throughLoops(span interval) int32 {
	last := span.last
	for l := &a.loops[a.loopAt[last]]; l.first > span.first; l = &a.loops[l.parent] {
		last = l.last
	}
	return last
}

// findIntervals computes the final intervals. A value that leaves a loop covers
// all of it, because lanes that left early hold theirs while the others go round.
func (a *Allocator) findIntervals() {
	a.findLoops()
	a.findSpans()
	if len(a.loops) > 1 {
		for r, span := range a.live {
			if span.last == never {
				continue
			}
			a.live[r].last = a.throughLoops(span)
			for l := &a.loops[a.loopAt[span.first]]; l.last < span.last; l = &a.loops[l.parent] {
				a.live[r].first = l.first
			}
		}
	}
	a.starting.reset(len(a.p.Insts), len(a.live))
	a.ending.reset(len(a.p.Insts), len(a.live))
	for r, span := range a.live {
		if span.last != never {
			a.starting.add(span.first, mach.Reg(r))
			a.ending.add(span.last, mach.Reg(r))
		}
	}
}

// buckets lists registers by instruction, as chains that end in 0.
type buckets struct{ head, next []mach.Reg }

func (b *buckets) reset(insts, regs int) {
	b.head, b.next = ir.Table(b.head, insts), ir.Table(b.next, regs)
}

func (b *buckets) add(at int32, r mach.Reg) { b.next[r], b.head[at] = b.head[at], r }
