package eu

import (
	"math"
	"math/rand/v2"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

var targets = []isa.Target{gen9, gen9, gen9, {Gen: device.Gen7}, {Gen: device.Gen75}, {Gen: device.Gen8}, {Gen: device.Gen11}}

// generator makes random programs that the hardware would accept.
type generator struct {
	*rand.Rand
	target  isa.Target
	simd    int
	strict  bool // it is for strict mode, so has the math unit in place of messages
	values  int  // how many registers compiled has, if any
	program []isa.Inst
	// isTangled says that the program may fault, or never end.
	isTangled bool
}

// Arithmetic stays in a few registers, so that instructions depend on each other.
const (
	firstWorking, working  = 2, 12
	spreadReg              = 16 // two
	addressRegs            = 20 // eight
	counterReg             = 30
	linkReg                = 31
	laneReg                = 32     // four registers of channel numbers
	firstValue, mostValues = 40, 36 // pairs, for compiled
)

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }
func (g *generator) chance(in int) bool         { return g.IntN(in) == 0 }

func (g *generator) bits() uint64 {
	switch g.IntN(7) {
	case 0:
		return uint64(g.IntN(70) - 3)
	case 1:
		return oneOf[uint64](g, 0, 1<<31, 1<<31-1, 1<<32-1, 1<<63, 0x7f800000, 0xff800000, 0x7fc00000, 0x7f800001, 0x00800000, 0x007fffff, 0x3f800000,
			0x4f000000, 0x4f800000, 0x7ff0<<48, 0x43e0<<48, 0x43f0<<48, 0x8000, 0xffff, 0x477fe000, 0x33000000)
	case 2:
		return math.Float64bits(g.NormFloat64() * 100)
	case 3:
		return uint64(math.Float32bits(float32(g.NormFloat64()*10)))<<32 | uint64(math.Float32bits(float32(g.NormFloat64())))
	case 4:
		return g.half()<<48 | g.half()<<32 | g.half()<<16 | g.half()
	}
	return g.Uint64()
}

// half favours what rounds twice badly: short fractions, whose products fall halfway, and tiny addends.
func (g *generator) half() uint64 {
	short := uint64(12+g.IntN(8))<<10 | g.Uint64()&oneOf[uint64](g, 0x8200, 0x83e0, 0x83f0, 0x8001)
	return oneOf(g, short, short, short, g.Uint64()&0x8003, g.Uint64()&0x87ff, oneOf[uint64](g, 0x7c00, 0x7bff, 0x7e00, 0x7c01, 0x400))
}

func (g *generator) register(t isa.Type, n int) isa.Operand {
	at := (firstWorking + g.IntN(working)) * isa.RegBytes
	if g.chance(3) {
		at += g.IntN(isa.RegBytes/t.Size()) * t.Size()
	}
	o := isa.Vector(at, t, oneOf(g, 1, 1, 1, 1, 2, 2, 4))
	switch g.IntN(24) {
	case 0:
		o = isa.At(g.IntN(8), 64+8*g.IntN(8), t, o.Region)
	case 1:
		o = isa.Acc(t)
	case 2:
		if n == 1 {
			o = isa.Flag(g.IntN(4)).Operand(isa.UW)
		}
	}
	return o
}

func (g *generator) source(t isa.Type, n int) isa.Operand {
	o := g.register(t, n)
	switch g.IntN(16) {
	case 0, 1, 2:
		return isa.Imm(t, g.bits()>>oneOf(g, 0, 0, 32))
	case 3:
		return isa.Imm(oneOf(g, isa.V, isa.UV, isa.VF), g.Uint64())
	case 4, 5:
		o = o.WithStride(0)
	case 6:
		o = o.WithRegion(oneOf(g, 0, 1, 2, 4, 8, 16), oneOf(g, 1, 2, 4, 8), oneOf(g, 0, 1, 2))
	case 7:
		if g.chance(2) {
			o = isa.At(0, oneOf(g, 0, 64, 64), t, isa.Region{V: isa.PerRow, W: 1})
		}
	}
	if g.chance(5) {
		o.Mod = isa.Modifier(g.IntN(4))
	}
	return o
}

func (g *generator) controls(in *isa.Inst) {
	in.Flag = isa.Flag(g.IntN(4))
	if n := max(int(in.ExecSize), 4); n < g.simd {
		in.ChanOffset = uint8(g.IntN(g.simd/n) * n)
	}
	if g.chance(4) {
		in.Pred = oneOf(g, isa.PredNormal, isa.PredNormal, isa.PredNormal, isa.Predicate(g.IntN(int(isa.PredX))))
		in.Options |= oneOf(g, 0, isa.PredInv)
	}
	in.Options |= oneOf(g, 0, 0, 0, isa.NoMask)
}

var (
	intOps = []isa.Opcode{isa.Mov, isa.Mov, isa.Mov, isa.Sel, isa.Not, isa.And, isa.Or, isa.Xor, isa.Shr, isa.Shl, isa.Asr, isa.Ror, isa.Rol, isa.Cmp, isa.Csel,
		isa.Bfrev, isa.Bfe, isa.Bfi1, isa.Bfi2, isa.Math, isa.Add, isa.Add, isa.Mul, isa.Avg, isa.Mac, isa.Mach, isa.Lzd, isa.Fbh, isa.Fbl, isa.Cbit, isa.Addc, isa.Subb, isa.Mad}
	floatOps = []isa.Opcode{isa.Mov, isa.Mov, isa.Sel, isa.Cmp, isa.Cmpn, isa.Csel, isa.Math, isa.Math, isa.Add, isa.Mul, isa.Frc, isa.Rndu, isa.Rndd, isa.Rnde, isa.Rndz,
		isa.Mac, isa.Mad, isa.F32to16}
	intTypes   = []isa.Type{isa.D, isa.D, isa.UD, isa.UD, isa.UD, isa.W, isa.UW, isa.B, isa.UB, isa.Q, isa.UQ}
	floatTypes = []isa.Type{isa.F, isa.F, isa.F, isa.F, isa.DF, isa.HF}
	halfTypes  = []isa.Type{isa.HF, isa.HF, isa.HF, isa.F}
)

func (g *generator) arithmetic() {
	if g.chance(3) {
		g.instruction(oneOf(g, floatTypes, floatTypes, halfTypes), oneOf(g, floatOps...))
	} else {
		g.instruction(intTypes, oneOf(g, intOps...))
	}
}

// macro appends a step of an IEEE macro.
func (g *generator) macro() {
	t := oneOf(g, isa.F, isa.DF)
	operand := func() isa.Operand {
		o := isa.Reg(firstWorking+g.IntN(working), t)
		o.Macro = uint8(g.IntN(3))
		return o
	}
	in := inst(isa.Madm, oneOf(g, 1, 2, 4, 8), operand(), operand(), operand(), operand())
	if g.chance(2) {
		in.Op, in.Math = isa.Math, oneOf(g, isa.MathInvM, isa.MathRsqrtM)
	}
	g.controls(&in)
	in.Pred = min(in.Pred, isa.PredNormal)
	if isa.Validate(g.target, &in) == nil && g.runs(in) {
		g.program = append(g.program, in)
		in.Dst.Macro = 0
		g.spread(in)
		g.settleNaNs(in)
	}
}

// instruction appends one, and what turns its NaNs, whose bits the tiers may choose, into numbers.
func (g *generator) instruction(types []isa.Type, op isa.Opcode) {
	for range 200 {
		n, usual := oneOf(g, 1, 2, 4, 8, 8, 16, 16, 16, 32), oneOf(g, types...)
		typ := func() isa.Type { return oneOf(g, usual, usual, oneOf(g, types...)) }
		in := isa.Inst{Op: op, ExecSize: uint8(n), Dst: g.register(oneOf(g, typ(), typ(), typ(), oneOf(g, floatTypes...), oneOf(g, intTypes...)), n), Options: isa.Switch}
		if op == isa.Math {
			in.Math = isa.MathFunc(1 + g.IntN(int(isa.MathRemainder)))
		}
		for i := range in.Sources() {
			in.Src[i] = g.source(typ(), n)
		}
		if g.controls(&in); g.chance(4) || op == isa.Cmp {
			if in.Cond = isa.Cond(1 + g.IntN(6)); g.chance(3) {
				in.Dst = isa.Null(in.Dst.Type).WithStride(in.Dst.DstStride())
			}
		}
		in.Options |= oneOf(g, 0, 0, 0, 0, isa.Saturate) | oneOf(g, 0, 0, 0, 0, 0, isa.AccWrite)
		if op == isa.Mach || op == isa.Addc || op == isa.Subb {
			in.Options |= oneOf(g, 0, isa.AccWrite)
		}
		makesNaN := in.ExecType().IsFloat() && op != isa.Cmp
		if makesNaN && (in.Has(isa.AccWrite) || in.Dst.File != isa.GRF && !in.Dst.IsArch(isa.RegAcc)) && !in.Dst.IsNull() || isa.Validate(g.target, &in) != nil || !g.runs(in) {
			continue
		}
		g.program = append(g.program, in)
		if op != isa.F32to16 {
			g.spread(in)
		}
		if in.Dst.IsNull() && makesNaN {
			g.program[len(g.program)-1].Options &^= isa.AccWrite
		} else if makesNaN && (in.Dst.Type.IsFloat() || op == isa.F32to16) {
			g.settleNaNs(in)
		}
		return
	}
}

// runs reports whether the simulator takes an instruction.
func (g *generator) runs(in isa.Inst) bool {
	o := op{Inst: in}
	return o.prepare(g.target) == nil
}

// spread copies a scalar result to all channels, while native code may believe that its vector repeats it.
func (g *generator) spread(after isa.Inst) {
	t := after.Dst.Type
	if after.ExecSize != 1 || after.Dst.File != isa.GRF || t.Size() < 4 {
		return
	}
	in := with(inst(isa.Mov, vectorBytes/t.Size(), isa.Reg(spreadReg, t), after.Dst.WithStride(0)), isa.NoMask)
	if g.program = append(g.program, in); t.IsFloat() {
		g.settleNaNs(in)
	}
}

func (g *generator) settleNaNs(after isa.Inst) {
	if after.Op == isa.F32to16 {
		g.program = append(g.program, with(inst(isa.And, int(after.ExecSize), after.Dst.WithType(isa.UW), after.Dst.WithType(isa.UW), isa.Imm(isa.UW, 0x7c00)), isa.NoMask))
		return
	}
	in := with(inst(isa.Sel, int(after.ExecSize), after.Dst, after.Dst, isa.Scalar(isa.RegBytes+8*(after.Dst.Type.Size()/4), after.Dst.Type)), isa.NoMask)
	in.Cond = isa.CondGE
	g.program = append(g.program, in)
}

// message appends a data port message, with addresses in one of the patterns that native code tells apart.
func (g *generator) message() {
	simd, surface := oneOf(g, 8, 16, 16), oneOf(g, 0, 0, 0, 1, isa.SurfaceLocal, isa.SurfaceCoherent)
	m := oneOf(g,
		isa.UntypedRead(surface, simd, 1), isa.UntypedRead(surface, simd, 1+g.IntN(4)), isa.UntypedWrite(surface, simd, 1+g.IntN(4)),
		isa.ByteRead(surface, simd, 1<<g.IntN(3)), isa.ByteWrite(surface, simd, 1<<g.IntN(3)), isa.DwordRead(surface, simd), isa.DwordWrite(surface, simd),
		isa.UntypedAtomic(surface, simd, isa.AtomicOp(1+g.IntN(15)), g.chance(2)), isa.Atomic64(4<<g.IntN(2), isa.AtomicOp(1+g.IntN(15)), g.chance(2)),
		isa.ScatteredRead64(simd, 4<<g.IntN(2), 1<<g.IntN(2)), isa.ScatteredWrite64(simd, 4<<g.IntN(2), 1<<g.IntN(2)),
		isa.BlockRead(surface, 1<<g.IntN(4)), isa.UnalignedBlockRead(surface, 1<<g.IntN(4)), isa.BlockWrite(surface, 1<<g.IntN(4)),
		isa.ScratchRead(g.IntN(8), 1<<g.IntN(3)), isa.ScratchWrite(g.IntN(8), 1<<g.IntN(3)))
	if m.Kind == isa.MsgUntyped && !m.Write && g.chance(4) {
		m.Channels = uint8(1 + g.IntN(15))
	}
	if (m.Kind == isa.MsgUntyped || m.Kind == isa.MsgBytes || m.Kind == isa.MsgBlock) && g.chance(4) {
		m = m.WithA64()
	}
	m.Header = m.Header || !m.A64 && g.chance(4)
	addressLen, dataLen, _ := m.Lengths()
	in := m.Inst(g.target.Gen, firstWorking+g.IntN(4), addressRegs, oneOf(g, isa.NoReg, firstWorking))
	if g.chance(3) {
		in.ExecSize, in.Options = uint8(oneOf(g, 1, 4, 8, 16)), 0
	}
	if g.controls(&in); isa.Validate(g.target, &in) != nil {
		return
	}
	add := func(in isa.Inst) { g.program = append(g.program, with(in, isa.NoMask)) }
	base := oneOf(g, 0, 64, 4*g.IntN(256), rigLocal-64, dataBytes-64, -8, g.IntN(512))
	if m.Surface >= isa.SurfaceCount && m.Surface != isa.SurfaceLocal {
		base += dataAddress
	}
	const offsets = addressRegs + 6
	switch g.IntN(4) {
	case 0:
		add(inst(isa.And, 16, ud(offsets), ud(firstWorking), isa.Imm(isa.UD, oneOf[uint64](g, 0x4, 0x7c, 0x3fc, 0x3f0, 0xff))))
	case 1: // rows
		add(inst(isa.Shr, 16, ud(offsets), ud(laneReg), constant(1+g.IntN(3))))
		add(inst(isa.Mul, 16, ud(offsets), ud(offsets), isa.Imm(isa.W, uint64(oneOf(g, 4, 32, 96, 200, -64)))))
		for range g.IntN(2) * 4 {
			add(inst(isa.Add, 16, ud(offsets), ud(offsets), ud(laneReg)))
		}
	default:
		step := oneOf(g, 0, 4, 8, 4*g.IntN(20), -4, int(m.Size)*m.Rows(), int(m.Size)*m.Rows(), int(m.Size)*m.Rows())
		add(inst(isa.Mul, 16, ud(offsets), ud(laneReg), isa.Imm(isa.W, uint64(step))))
	}
	if g.chance(4) { // some groups belie the pattern that is guessed from another
		add(inst(isa.Shl, 16, ud(offsets), ud(offsets), isa.Scalar(r0GroupX, isa.UD)))
	}
	add(inst(isa.Add, 16, ud(offsets), ud(offsets), constant(base)))
	switch {
	case m.A64:
		for h := range 2 {
			add(inst(isa.Mov, 16, ud(addressRegs+2*h), constant(0)))
			add(inst(isa.Mov, 8, ud(addressRegs+2*h).WithStride(2), ud(offsets+h)))
		}
	case m.Kind == isa.MsgScratch:
		add(inst(isa.Mov, 8, ud(addressRegs), ud(0)))
	case m.Header && m.SIMD != 0:
		add(inst(isa.Shr, 16, ud(addressRegs+1), ud(offsets), constant(pick(m.Kind == isa.MsgScattered, 2, 0))))
		add(inst(isa.Mov, 8, ud(addressRegs), constant(oneOf(g, 0, 4, 64, 1024+8))))
		add(inst(isa.Mov, 1, ud(addressRegs).Plus(headerPixelMask), constant(oneOf(g, 0xffff, 0xffff, 0xff, 0x5a5a))))
	case m.Header:
		add(inst(isa.Mov, 8, ud(addressRegs), constant(0)))
		add(inst(isa.Shr, 1, ud(addressRegs).Plus(headerOffset), ud(offsets), constant(pick(m.Unaligned, 0, 4))))
	default:
		add(inst(isa.Shr, 16, ud(addressRegs), ud(offsets), constant(pick(m.Kind == isa.MsgScattered, 2, 0))))
	}
	for i := range min(dataLen, 6) {
		add(inst(isa.Mov, 8, ud(addressRegs+addressLen+i), ud(firstWorking+i)))
	}
	g.program = append(g.program, in)
}

func (g *generator) barrier() {
	const header = addressRegs
	g.program = append(g.program, with(inst(isa.Mov, 8, ud(header), ud(0)), isa.NoMask), isa.Barrier().Inst(g.target.Gen, isa.NoReg, header, isa.NoReg))
	if g.chance(3) {
		g.arithmetic()
	}
	g.program = append(g.program, barrier()[2])
}

func (g *generator) jump(op isa.Opcode, predicated bool) int {
	in := isa.Inst{Op: op, ExecSize: uint8(g.simd), Flag: isa.Flag(2 * g.IntN(2)), Options: isa.Switch}
	if predicated {
		in.Pred = isa.PredNormal
		in.Options |= oneOf(g, 0, isa.PredInv)
	}
	g.program = append(g.program, in)
	return len(g.program) - 1
}

func (g *generator) aim(from, jip, uip int) {
	g.program[from].JIP, g.program[from].UIP = int32(jip-from), int32(uip-from)
}

func (g *generator) rejoin(op isa.Opcode) int {
	at := g.jump(op, false)
	g.aim(at, at+1, at)
	return at
}

func (g *generator) block(depth int) {
	for range 1 + g.IntN(5) {
		switch kind := g.IntN(24); {
		case kind < 5 && !g.strict:
			g.message()
		case kind < 5:
			g.instruction(oneOf(g, floatTypes, halfTypes), isa.Math)
		case kind == 10:
			g.macro()
		case kind == 5:
			g.program = append(g.program, setControl(g.control()))
		case kind == 14 && depth > 0 && g.chance(3):
			g.subroutine(depth)
		case kind == 13:
			g.inEights()
		case kind == 12:
			g.lookUp()
		case kind == 11 && g.chance(2):
			g.barrier()
		case kind > 12 && g.values != 0:
			g.compiled()
		case kind > 9 || depth == 0:
			g.arithmetic()
		case kind == 6:
			first := g.jump(isa.If, true)
			g.block(depth - 1)
			second := g.jump(isa.Else, false)
			g.block(depth - 1)
			end := g.rejoin(isa.Endif)
			g.aim(first, second+1, end)
			g.aim(second, end, end)
		case kind == 7:
			op := pick(g.target.Gen >= device.Gen8, isa.Goto, isa.Brc)
			from := g.jump(op, true)
			g.block(depth - 1)
			end := g.rejoin(pick(op == isa.Goto, isa.Join, isa.Endif))
			g.aim(from, end, end)
		case kind == 8:
			from := g.jump(isa.Jmpi, true)
			in := &g.program[from]
			in.ExecSize, in.Pred, in.Options = 1, oneOf(g, isa.PredNormal, isa.PredAny4H, isa.PredAll2H, isa.PredAny16H, isa.PredAll32H), in.Options|isa.NoMask
			g.block(depth - 1)
			g.aim(from, len(g.program), from)
		default:
			g.loop(depth)
		}
	}
}

// subroutine appends one, which is jumped over, and some calls to it.
func (g *generator) subroutine(depth int) {
	link, pointer := isa.Vector(linkReg*isa.RegBytes+8*depth, isa.UD, 1), isa.Arch(isa.RegIP, 0, isa.UD)
	lacksCall := g.target.Gen == device.Gen7
	jump := func() int {
		g.program = append(g.program, with(isa.Inst{Op: isa.Jmpi, ExecSize: 1}, isa.NoMask|isa.NoCompact))
		return len(g.program) - 1
	}
	over := jump()
	g.block(depth - 1)
	if ret := inst(isa.Ret, g.simd, isa.Operand{}, link.WithStride(0)); lacksCall {
		g.program = append(g.program, with(scalar(isa.Mov, pointer, link.WithStride(0)), isa.Switch))
	} else if g.chance(4) {
		g.program = append(g.program, when(ret), ret)
	} else {
		g.program = append(g.program, ret)
	}
	g.aim(over, len(g.program), over)
	for range 1 + g.IntN(3) {
		var from int
		if lacksCall {
			g.program = append(g.program, with(scalar(isa.Add, link, pointer.WithStride(0), isa.Imm(isa.UD, 2*isa.InstBytes)), isa.NoCompact))
			from = jump()
		} else {
			from = g.jump(isa.Call, g.chance(3))
			g.program[from].Dst = link
		}
		g.aim(from, over+1, from)
		g.arithmetic()
	}
}

func (g *generator) loop(depth int) {
	counter := isa.Scalar(counterReg*isa.RegBytes+4*depth, isa.D)
	g.program = append(g.program, scalar(isa.Mov, counter, constant(3)))
	top := len(g.program)
	g.program = append(g.program, scalar(isa.Add, counter, counter, constant(-1)))
	g.block(depth - 1)
	leave := g.jump(isa.Break, true)
	g.block(depth - 1)
	g.program = append(g.program, scalar(isa.Asr, isa.F00.Operand(isa.UD), counter.Neg(), constant(31)))
	end := g.jump(isa.While, true)
	g.program[end].Flag, g.program[end].Options = isa.F00, 0
	g.aim(leave, end, end)
	g.aim(end, top, end)
}

func (g *generator) control() uint32 {
	return oneOf[uint32](g, keepDenormals, keepDenormals, 0, g.Uint32()&modeBits)
}

// payload returns random registers. r1 holds minus infinity as a half, a float and a double.
func (g *generator) payload() []byte {
	b := bytesOf([]uint64{0xfc00, 0xff800000, 0xfff0 << 48, 0})
	for len(b) < (laneReg-1)*isa.RegBytes {
		if v := g.bits(); g.chance(2) {
			b = le.AppendUint64(b, v)
		} else {
			b = le.AppendUint64(b, v<<32|g.bits()&math.MaxUint32)
		}
	}
	b = append(b, bytesOf(counting(40, 1))...)
	for g.values != 0 && len(b) < (firstValue+2*g.values)*isa.RegBytes {
		b = le.AppendUint64(b, g.Uint64())
	}
	return b
}

func randomProgram(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.target, g.simd, g.strict = oneOf(g, targets...), oneOf(g, 8, 16, 16, 32), g.chance(5)
	g.program = []isa.Inst{
		with(inst(isa.Mov, 2, isa.F00.Operand(isa.UD), ud(firstWorking)), isa.NoMask),
		with(inst(isa.And, 16, isa.Address(0, isa.UW), isa.Reg(firstWorking+1, isa.UW), isa.Imm(isa.UW, oneOf[uint64](g, 0xf8, 0xf8, 0x3c, 0x3e, 0x5f))), isa.NoMask),
		with(inst(isa.Mov, 32, isa.Acc(isa.W), isa.Reg(firstWorking, isa.W)), isa.NoMask),
		with(inst(isa.Mov, 16, isa.Acc(isa.F), isa.Reg(firstWorking+2, isa.F)), isa.NoMask),
	}
	g.values = oneOf(g, 0, 0, 0, 4, 8, mostValues)
	g.block(2)
	if g.values != 0 {
		g.block(3)
	}
	g.isTangled = !g.strict && g.chance(5)
	if g.isTangled {
		g.tangle()
	}
	return g
}

// tangle sends some branches anywhere, and narrows others, as no compiler would.
func (g *generator) tangle() {
	for i := range g.program {
		in := &g.program[i]
		if !in.Op.HasJIP() || in.Op == isa.Jmpi && in.Has(isa.NoCompact) || !g.chance(3) {
			continue
		}
		anywhere := func() int32 {
			return int32(pick(g.chance(4), 4+g.IntN(len(g.program)-4)-i, 1+g.IntN(len(g.program)-i)))
		}
		switch g.IntN(4) {
		case 0:
			in.JIP = anywhere()
		case 1:
			in.UIP = anywhere()
		case 2:
			in.Options |= isa.NoMask
		default:
			in.ExecSize = min(in.ExecSize, 8)
		}
	}
}

// keptCells chooses the registers that are compared at the end. Native code may leave the others wrong.
func (g *generator) keptCells() cells {
	kept, rarity := everyCell, oneOf(g, 1, 2, 4, 8)
	drop := func(first, count int) {
		if !g.chance(rarity) {
			for i := range count / rowCells {
				kept.setRow(first/rowCells+i, 0)
			}
		}
	}
	for at := 0; at < grfBytes; at += isa.RegBytes {
		drop(at/4, isa.RegBytes/4)
	}
	drop(accAt/4, (stateBytes-accAt)/4)
	drop(firstFlagCell, 32)
	drop(firstFlagCell+32, 32)
	return kept
}
