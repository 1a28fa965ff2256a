package isel

import (
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

func (s *Selector) shuffle(v ir.Value, in *ir.Inst) {
	table := s.register(in.Args[0]).As(isa.D)
	if table.Stride == 0 {
		s.move(s.result(v).As(isa.D), table)
		return
	}
	lane := s.source(in.Args[1])
	dst := s.result(v).As(isa.D)
	last := uint32(s.p.Width - 1)
	if lane.Kind == mach.Immediate {
		s.move(dst, table.From(int(lane.Bits&last)).WithStride(0))
		return
	}
	offset := s.like(lane, isa.D)
	s.emit(isa.Shl, offset, lane, dword(2))
	s.emit(isa.And, offset, offset, dword(int32(last<<2)))
	table.Kind, table.Stride = mach.Indirect, 0
	s.indirect(s.inst(isa.Mov, dst, table, offset.Part(isa.UW, 0)))
}

func (s *Selector) ballot(v ir.Value, in *ir.Inst) {
	holds := s.register(in.Args[0])
	s.move(s.spareBits(), mach.Imm(isa.UW, 0))
	cmp := s.inst(isa.Cmp, mach.Null(isa.D).WithStride(1), holds, dword(0))
	cmp.Cond = isa.CondNE
	s.setFlag(cmp, s.spareFlag)
	s.move(s.result(v), s.spareBits())
}

var combiners = [2][ir.CombineMaxU + 1]ir.Op{
	{ir.CombineAdd: ir.OpAdd, ir.CombineMin: ir.OpMinS, ir.CombineMax: ir.OpMaxS, ir.CombineMinU: ir.OpMinU, ir.CombineMaxU: ir.OpMaxU},
	{ir.CombineAdd: ir.OpFAdd, ir.CombineMin: ir.OpFMin, ir.CombineMax: ir.OpFMax},
}

// collective computes a scan or a reduction over the running lanes.
func (s *Selector) collective(v ir.Value, in *ir.Inst) {
	ops := &combiners[0]
	if in.Type == ir.F32 {
		ops = &combiners[1]
	}
	f, terms := &forms[ops[s.f.Insts[in.Args[2]].Aux]], s.terms(s.source(in.Args[0]), s.source(in.Args[1]))
	if in.Op == ir.OpScan {
		s.scan(terms, f)
	} else {
		s.reduce(terms, f)
		terms.Stride = 0
	}
	s.put(s.copyOf(s.result(v), terms))
}

// terms is a copy of an operand, with an identity in the lanes that do not run.
func (s *Selector) terms(operand, identity mach.Operand) mach.Operand {
	terms := s.temporary(operand.Type, false)
	s.put(s.copyOf(terms, identity)).Options = isa.NoMask
	s.put(s.copyOf(terms, operand))
	return terms
}

// accumulate combines count terms with as many others, whatever the execution mask.
func (s *Selector) accumulate(f *form, count int, into, from mach.Operand) {
	if f.unsigned {
		into, from = unsigned(into), unsigned(from)
	}
	step := s.emit(f.op, into, into, from)
	step.Size, step.Cond, step.Options = uint8(count), f.cond, isa.NoMask
}

// reduce leaves the combination of all lanes' terms in the first.
func (s *Selector) reduce(terms mach.Operand, f *form) {
	for lanes := s.p.Width / 2; lanes > 0; lanes /= 2 {
		s.accumulate(f, lanes, terms, terms.From(lanes))
	}
}

// scan combines each lane's term with those of the lanes before it.
func (s *Selector) scan(terms mach.Operand, f *form) {
	for first := 0; first < s.p.Width; first += halfWidth {
		every := func(stride uint8, from int) mach.Operand { return terms.From(first + from).WithStride(stride) }
		s.accumulate(f, 4, every(2, 1), every(2, 0))
		s.accumulate(f, 2, every(4, 2), every(4, 1))
		s.accumulate(f, 2, every(4, 3), every(4, 1))
		s.accumulate(f, 4, every(1, 4), every(0, 3))
	}
	if s.p.Width > halfWidth {
		s.accumulate(f, halfWidth, terms.From(halfWidth), terms.From(halfWidth-1).WithStride(0))
	}
}
