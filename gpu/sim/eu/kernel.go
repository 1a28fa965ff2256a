package eu

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// kernel is code that has been decoded once, ready to run many times.
type kernel struct {
	code     []byte // a copy of the bytes that ops came from
	complete bool   // no byte after code could change ops
	ops      []op   // the last is a fault, for control that runs off the end
	slots    int    // ops where channels can wait
	sites    int    // data port messages
	regular  bool   // its code says all that control can do
	probed   bool   // it is checked code

	overwritten []stretch // in strict mode

	// These are for timed mode.
	plans     plans
	chunkEnds []int32

	interpreted atomic.Uint64 // instructions so far, which decide when to translate
	mu          sync.Mutex
	natives     map[variant]*native
}

const noSlot = -1

var errOffTheEnd = errors.New("control left the kernel's code")

// measure finds the last instruction that control can reach from the start of heap.
func measure(heap []byte, g device.Gen) (count, bytes int, complete bool) {
	var in isa.Inst
	for farthest, anywhere := 0, false; bytes < len(heap); {
		size, _ := isa.Decode(heap[bytes:], g, &in) // an error is the op's to report, if it runs
		if size == 0 {
			break
		}
		if in.Op != isa.Calla {
			farthest = max(farthest, bytes+int(in.JIP), bytes+int(in.UIP))
		}
		// A computed jump can reach whatever follows, up to the padding.
		anywhere = anywhere || in.Dst.IsArch(isa.RegIP) || in.Op == isa.Calla || in.Op.HasJIP() && in.Src[0].File == isa.GRF
		count, bytes = count+1, bytes+size
		if bytes > farthest && (in.Op == isa.Illegal || !anywhere && endsFlow(&in)) {
			return count, bytes, true
		}
	}
	return count, len(heap), false
}

func decodeKernel(heap []byte, config *Config) *kernel {
	count, bytes, complete := measure(heap, config.Target.Gen)
	// The application can write to the heap at any time, so work from a copy.
	k := &kernel{code: slices.Clone(heap[:bytes]), complete: complete, ops: make([]op, count+1)}
	offset, rules := 0, isa.Sequence{Target: config.Target}
	for i := range count {
		o := &k.ops[i]
		size, err := isa.Decode(k.code[offset:], config.Target.Gen, &o.Inst)
		if err == nil && config.Strict {
			err = rules.Next(&o.Inst)
		}
		if err == nil {
			err = o.prepare(config.Target)
		}
		if err != nil {
			o.exec, o.err = (*worker).refuse, err
		}
		o.offset, o.slot = int32(offset), noSlot
		offset += size
	}
	k.ops[count] = op{offset: int32(offset), slot: noSlot, exec: (*worker).refuse, err: errOffTheEnd}
	k.link(config)
	k.findReaches(config.Target.Gen)
	if config.Strict {
		k.overwritten = overwritten(k.ops)
	}
	if config.Timing {
		k.plans, k.chunkEnds = make(plans, len(k.ops)), findChunkEnds(k.ops)
	}
	return k
}

// endsFlow reports whether control never passes to the next instruction.
func endsFlow(in *isa.Inst) bool {
	return in.Pred == isa.PredNone && (in.Has(isa.EOT) || in.Op == isa.Jmpi || in.Op == isa.Ret)
}

// opAt returns the index of the op at a byte offset, or of the final fault.
func (k *kernel) opAt(offset int32) int32 {
	i, found := sort.Find(len(k.ops), func(i int) int { return cmp.Compare(offset, k.ops[i].offset) })
	if !found {
		i = len(k.ops) - 1
	}
	return int32(i)
}

// link resolves branch targets, and numbers the places where channels wait.
func (k *kernel) link(config *Config) {
	last := int32(len(k.ops) - 1)
	k.regular = true
	for i := range last {
		o := &k.ops[i]
		if o.err == nil && (o.writesIP || o.Op.IsBranch() && o.hasComputedTarget()) {
			k.regular = false
		}
		if o.Op.IsSend() {
			o.site = int32(k.sites)
			k.sites++
			k.probed = k.probed || o.isProbe()
		}
		if !o.Op.HasJIP() || o.err != nil {
			continue
		}
		if config.Strict && isa.NamesWhile(config.Target, &o.Inst) && k.ops[k.opAt(o.offset+o.UIP)].Op != isa.While {
			o.exec, o.err = (*worker).refuse, isa.ErrNamesWhile
			continue
		}
		o.jump, o.park = k.opAt(o.offset+o.JIP), noSlot
		switch uip := k.opAt(o.offset + o.UIP); o.Op {
		case isa.If, isa.Else:
			o.park = o.jump
		case isa.Break: // its target is the loop's while, which these channels must not run
			o.park = min(uip+1, last)
		case isa.Cont, isa.Halt, isa.Brc:
			o.park = uip
		case isa.Goto:
			o.park = uip
			if o.Has(isa.BranchCtrl) {
				o.jump, o.park = uip, i+1
			} else if config.Strict && k.ops[uip].Op != isa.Join {
				o.exec, o.err = (*worker).refuse, errors.New("a forward goto must lead to a join")
			}
		case isa.While, isa.Brd, isa.Call, isa.Calla:
			o.park = i + 1
		}
		if o.park != noSlot && k.ops[o.park].slot == noSlot {
			k.ops[o.park].slot = int32(k.slots)
			k.slots++
		}
	}
}

// targets returns whether a thread or its channels can arrive at each op from elsewhere.
func (k *kernel) targets() []bool {
	isTarget := make([]bool, len(k.ops))
	for i := range k.ops {
		if o := &k.ops[i]; o.Op.HasJIP() && o.err == nil {
			isTarget[o.jump] = true
		}
		isTarget[i] = isTarget[i] || k.ops[i].slot != noSlot
	}
	return isTarget
}
