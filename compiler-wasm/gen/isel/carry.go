package isel

import (
	"cmp"

	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// A 64-bit sum arrives as low = x + y and high = rest + (low < y). Addc leaves that carry in the
// accumulator, which saves the comparison if both halves are made together.

// carriedSum splits the high half of a sum into its low half and the rest.
func (s *Selector) carriedSum(in *ir.Inst) (low, rest ir.Value, ok bool) {
	if in.Op != ir.OpAdd {
		return 0, 0, false
	}
	for k := range 2 {
		carry := &s.f.Insts[in.Args[k]]
		if carry.Op != ir.OpZExt || s.flow.Uses[in.Args[k]].Count != 1 {
			continue
		}
		less := &s.f.Insts[carry.Args[0]]
		if sum := &s.f.Insts[less.Args[0]]; less.Op == ir.OpLtU && sum.Op == ir.OpAdd && (less.Args[1] == sum.Args[0] || less.Args[1] == sum.Args[1]) {
			return less.Args[0], in.Args[1-k], s.flow.Divergent[less.Args[0]]
		}
	}
	return 0, 0, false
}

// planCarries pairs the halves of a block's sums.
func (s *Selector) planCarries(insts []ir.Value) {
	if !s.k.AddsLongs || !s.gen.Has(device.WideningRegions) {
		return
	}
	for _, v := range insts {
		if low, _, ok := s.carriedSum(&s.f.Insts[v]); ok && s.f.Insts[low].Block == s.f.Insts[v].Block {
			s.values[low].highHalf = v
		}
	}
}

// isAtHand reports whether v can be had now, if need be by adding two values that are ahead of its turn.
func (s *Selector) isAtHand(v ir.Value) bool {
	exists := func(v ir.Value) bool {
		return s.f.Insts[v].Block == ir.NoBlock || s.values[v].done || s.values[v].deferred != 0
	}
	in := &s.f.Insts[v]
	return exists(v) || in.Op == ir.OpAdd && exists(in.Args[0]) && exists(in.Args[1])
}

// awaitsHighHalf reports whether v is the low half of a sum whose high half cannot be made yet.
func (s *Selector) awaitsHighHalf(v ir.Value) bool {
	_, rest, ok := s.carriedSum(&s.f.Insts[s.values[v].highHalf])
	return ok && !s.isAtHand(rest)
}

// addWithCarry makes both halves of a sum when either is wanted, if it can. The accumulator holds eight lanes.
func (s *Selector) addWithCarry(v ir.Value) bool {
	high := cmp.Or(s.values[v].highHalf, v)
	low, rest, ok := s.carriedSum(&s.f.Insts[high])
	if !ok || s.values[low].highHalf != high || s.values[low].done || s.values[high].done || !s.isAtHand(rest) {
		return false
	}
	s.values[low].highHalf = 0 // the rest may need the low half, which must then be made alone
	others := s.source(rest)
	if s.values[low].done {
		return v == low
	}
	terms := s.f.Insts[low].Args
	x, y := s.ordered(s.source(terms[0]), s.source(terms[1]))
	first := s.inst(isa.Addc, unsigned(s.result(low)), unsigned(x), unsigned(y))
	first.Options |= isa.AccWrite
	second := s.inst(isa.Add, unsigned(s.result(high)), mach.ArchReg(isa.RegAcc, 0, isa.UD, 1), unsigned(others))
	for channel := 0; channel < s.p.Width; channel += halfWidth {
		s.put(eightLanes(first, channel))
		s.put(eightLanes(second, channel))
	}
	s.values[low].done, s.values[high].done = true, true
	return true
}
