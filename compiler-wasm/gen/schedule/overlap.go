package schedule

import (
	"slices"

	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/ir"
)

const (
	// reach is how many instructions ahead a batch looks for more reads.
	reach = 256
	// maxSlice is how many instructions may move along with one read to compute its address.
	maxSlice = 24
)

func isRead(in *ir.Inst) bool {
	return (in.Op == ir.OpGather || in.Op == ir.OpSample || in.Op == ir.OpFetch || in.Op == ir.OpImageLoad || in.Op == ir.OpTileLoad) && in.Flags&ir.Volatile == 0 &&
		!lower.MessageOf(in).InRegisters
}

// regions is a set of lower.Region.
type regions uint16

const writable = (1<<lower.NumRegions - 1) &^ regions(1<<ir.Constant)

// clobbered is the regions that reads may not be moved across an instruction in.
func clobbered(in *ir.Inst) regions {
	switch {
	case in.Op == ir.OpScatter && in.Flags&ir.Volatile == 0:
		return 1 << lower.RegionOf(in)
	case in.Op.Is(ir.Effect) || in.Flags&ir.Volatile != 0:
		return writable
	}
	return 0
}

// observed is the regions whose writes an instruction can see.
func observed(in *ir.Inst) regions {
	switch in.Op {
	case ir.OpGather:
		return 1 << lower.RegionOf(in)
	case ir.OpImageLoad, ir.OpTileLoad:
		return 1 << ir.Global
	}
	return 0
}

// overlapBlock fills s.order, and reports whether it differs from insts.
func (s *Scheduler) overlapBlock(insts []ir.Value, budget int32) (changed bool) {
	if !slices.ContainsFunc(insts, func(v ir.Value) bool { return isRead(&s.f.Insts[v]) }) {
		return false
	}
	s.measure(insts)
	s.order = s.order[:0]
	at := len(s.f.Phis(s.f.Insts[insts[0]].Block))
	s.placeAll(insts[:at])
	for next, v := range insts {
		if s.placed[v] != 0 || !isRead(&s.f.Insts[v]) {
			continue
		}
		start := s.earliest(insts, at, next, budget)
		s.placeAll(insts[at:start])
		s.batch++
		if start == next {
			s.place(v)
		}
		changed = s.gather(insts, start, budget) || changed
		s.batch++
		at = start
	}
	s.placeAll(insts[at:])
	return changed
}

// earliest is the first place, from at on, where the read at next can start a batch.
func (s *Scheduler) earliest(insts []ir.Value, at, next int, budget int32) int {
	v := insts[next]
	s.slice = s.slice[:0]
	movable := s.collect(v, 0) && !s.awaitsRead(v)
	added := s.sliceWeight()
	s.forget()
	if !movable {
		return next
	}
	seen, start := observed(&s.f.Insts[v]), next
	for left := reach; start > at && left > 0; start-- {
		before := insts[start-1]
		if s.profile[start-1]+added > budget || s.placed[before] == 0 && clobbered(&s.f.Insts[before])&seen != 0 {
			break
		}
		left -= s.work(before)
	}
	return start
}

// awaitsRead reports whether the slice of v needs what its own block has read. Moved up, it would only wait sooner.
func (s *Scheduler) awaitsRead(v ir.Value) bool {
	for _, x := range s.slice {
		for _, arg := range s.f.Args(x) {
			if s.f.Insts[arg].Op == ir.OpExtract && s.f.Insts[arg].Block == s.f.Insts[v].Block {
				return true
			}
		}
	}
	return false
}

// work is 1 for an instruction that takes time.
func (s *Scheduler) work(v ir.Value) int {
	if s.lives[v].owner != v {
		return 0
	}
	return 1
}

// sliceWeight is the pressure that moving the slice up adds.
func (s *Scheduler) sliceWeight() (added int32) {
	for k, x := range s.slice {
		if s.plan.Uses[x].Count > 1 || k == len(s.slice)-1 {
			added += s.lives[x].weight
		}
	}
	return added
}

func (s *Scheduler) placeAll(insts []ir.Value) {
	for _, v := range insts {
		if s.placed[v] == 0 {
			s.place(v)
		}
	}
}

func (s *Scheduler) place(v ir.Value) {
	s.placed[v] = s.batch
	s.order = append(s.order, v)
}

// gather places the reads that can be sent at start, one after another.
func (s *Scheduler) gather(insts []ir.Value, start int, budget int32) (moved bool) {
	var crossed regions
	peak := s.profile[start]
	for at, left := start, reach; at < len(insts) && left >= 0; at++ {
		v := insts[at]
		in := &s.f.Insts[v]
		crossed, left = crossed|clobbered(in), left-s.work(v)
		if at > start {
			peak = max(peak, s.profile[at-1])
		}
		if s.placed[v] != 0 || !isRead(in) || observed(in)&crossed != 0 {
			continue
		}
		s.slice = s.slice[:0]
		if !s.collect(v, 0) {
			s.forget()
			continue
		}
		added := s.sliceWeight()
		if peak+added > budget {
			s.forget()
			break
		}
		s.order, moved = append(s.order, s.slice...), true
		for k := start; k < at; k++ {
			s.profile[k] += added
		}
		peak += added
		s.raised = max(s.raised, peak)
	}
	return moved
}

// collect adds v to s.slice after the operands that have no place yet. It fails
// if one of them cannot move, or would have to wait for a read of this batch.
func (s *Scheduler) collect(v ir.Value, depth int) bool {
	block := s.f.Insts[v].Block
	for _, arg := range s.f.Args(v) {
		switch in := &s.f.Insts[arg]; {
		case in.Block != block:
		case s.placed[arg] != 0:
			if s.placed[arg] == s.batch && isRead(in) {
				return false
			}
		case !in.Op.Is(ir.Speculable) || depth+len(s.slice) >= maxSlice || !s.collect(arg, depth+1):
			return false
		}
	}
	s.placed[v] = s.batch
	s.slice = append(s.slice, v)
	return true
}

func (s *Scheduler) forget() {
	for _, v := range s.slice {
		s.placed[v] = 0
	}
}
