package eu

import "clhost/gpu/isa"

// These are parts of random programs that chance would seldom make, and that native code treats specially.

// compiled appends instructions like a compiler's: on whole values, many of which are soon dead, and of which
// there can be more than the host has registers.
func (g *generator) compiled() {
	n := min(g.simd, 16)
	value := func(half int) isa.Operand {
		if g.chance(12) {
			return ud(firstWorking + 2*g.IntN(4))
		}
		return ud(firstValue + 2*(g.IntN(g.values)&^(g.simd/32)+half))
	}
	for range 1 + g.IntN(g.values) {
		half := g.IntN(g.simd / n)
		in := inst(oneOf(g, isa.Mov, isa.Add, isa.Xor, isa.Sel, isa.Cmp, isa.Shr), n, value(half), value(half), value(half))
		in.ChanOffset, in.Flag, in.Options = uint8(half*n), isa.Flag(2*g.IntN(2)), isa.Switch
		switch g.IntN(12) {
		case 0:
			in.Src[0] = in.Src[0].Plus(4 * g.IntN(8)).WithStride(0)
		case 1:
			in.Options |= isa.NoMask
		case 2, 3:
			in.Pred, in.Options = isa.PredNormal, in.Options|oneOf(g, 0, isa.PredInv)
		case 4:
			upper := g.IntN(n / 8)
			in.ExecSize, in.ChanOffset = 8, in.ChanOffset+uint8(8*upper)
			in.Dst, in.Src[0] = in.Dst.Plus(upper*isa.RegBytes), in.Src[0].Plus(upper*isa.RegBytes)
		case 5:
			in.Dst, in.Src[0], in.Src[1] = in.Dst.WithType(isa.UW), in.Src[0].WithType(isa.UW), in.Src[1].WithType(isa.UW)
		}
		if in.Op == isa.Cmp {
			in.Cond, in.Dst = oneOf(g, isa.CondLT, isa.CondGE), oneOf(g, isa.Null(in.Dst.Type), in.Dst)
		}
		if isa.Validate(g.target, &in) == nil {
			g.program = append(g.program, in)
		}
	}
}

// inEights appends a high product or a sum with a carry, eight channels at a time and among other instructions.
func (g *generator) inEights() {
	t, op, options := oneOf(g, isa.UD, isa.D), oneOf(g, isa.Mach, isa.Mach, isa.Addc, isa.Subb), oneOf(g, 0, 0, isa.NoMask)
	value := func() isa.Operand { return isa.Reg(firstWorking+g.IntN(working), pick(op == isa.Mach, t, isa.UD)) }
	dst, high, a, b, n := value(), value(), value(), value(), oneOf(g, 8, 8, 8, 1)
	b = oneOf(g, b, b.WithStride(0), isa.Imm(b.Type, g.bits()))
	for _, part := range g.Perm(g.simd / 8) {
		of := func(p isa.Operand) isa.Operand {
			return pick(p.File == isa.GRF && p.V != 0, p.Plus(part*isa.RegBytes), p)
		}
		low := pick(b.File == isa.GRF, of(b).WithType(isa.UW).WithStride(pick(b.V == 0, 0, 2)), isa.Imm(isa.UW, b.Imm&0xffff))
		steps := []isa.Inst{with(inst(op, n, of(dst), of(a), of(b)), isa.AccWrite), inst(isa.Add, n, of(high), isa.Acc(isa.UD), of(high))}
		if op == isa.Mach {
			steps = []isa.Inst{inst(isa.Mul, n, isa.Acc(t), of(a), low), steps[0]}
		}
		for _, in := range steps {
			in.ChanOffset, in.Options = uint8(8*part), in.Options|options
			if g.chance(16) {
				g.controls(&in)
			}
			if isa.Validate(g.target, &in) == nil && g.runs(in) {
				g.program = append(g.program, in)
			}
			if g.chance(4) {
				g.arithmetic()
			}
		}
	}
}

// lookUp appends an indirect move, with its address computed shortly before.
func (g *generator) lookUp() {
	n, t := oneOf(g, 1, 8, 16), oneOf(g, isa.UD, isa.UD, isa.W, isa.UB)
	index, options := g.register(isa.UD, 8), oneOf(g, 0, isa.NoMask)
	add := func(in isa.Inst) {
		in.Options, in.ChanOffset = isa.Switch|options, uint8(g.IntN(g.simd/32+1)*16)
		if g.chance(8) {
			g.controls(&in)
		}
		if isa.Validate(g.target, &in) == nil && g.runs(in) {
			g.program = append(g.program, in)
		}
	}
	limit := inst(oneOf(g, isa.And, isa.Sel), n, index, g.register(isa.UD, 8), isa.Imm(isa.UD, oneOf[uint64](g, 7, 15, 31, 100)))
	limit.Cond = pick(limit.Op == isa.Sel, isa.CondLT, isa.CondNone)
	add(limit)
	add(inst(oneOf(g, isa.Shl, isa.Shl, isa.Shl, isa.Shr), n, index, index, constant(oneOf(g, 0, 1, 2, 2))))
	if g.chance(4) {
		g.arithmetic()
	}
	add(inst(isa.Add, n, isa.Address(0, isa.UW), index.WithType(isa.UW).WithStride(2*index.DstStride()), isa.Imm(isa.UW, oneOf[uint64](g, 0, 32, 64))))
	switch value, offset := g.register(t, 8), oneOf(g, 64, 96, 132); {
	case n > 1:
		add(inst(isa.Mov, n, ud(firstWorking+g.IntN(working)), isa.At(0, offset, t, isa.Region{V: isa.PerRow, W: 1})))
	case g.chance(2):
		add(inst(isa.Mov, oneOf(g, 1, 8), value, isa.At(0, offset, t, value.Region)))
	default:
		add(inst(isa.Mov, oneOf(g, 1, 8), isa.At(0, offset, t, value.Region), value))
	}
}
