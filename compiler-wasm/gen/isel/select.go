// Package isel selects Gen instructions for a lowered function.
//
// A value that differs between lanes takes a dword (a double, a qword) for each
// lane. A uniform value takes one, and is computed once, unmasked. A Bool is 0
// or -1 in a register, but usually lives only in a flag.
package isel

import (
	"slices"

	"clhost/compiler-wasm/gen/flow"
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// state is what the selector knows of one IR value.
type state struct {
	at mach.Operand // where it is, once computed
	// home is where a message wants it computed, or a phi's carrier, or a message's payload.
	home mach.Operand
	// message is the one in whose reply a phi lives.
	message ir.Value
	// until is the last block position in which a leaf's at may be used.
	until int32
	// A deferred value is computed only if a user cannot fold it in.
	// It is the length of the chain of deferred values that ends here.
	deferred uint8
	done     bool
	// highHalf is set in the low half of a 64-bit sum.
	highHalf ir.Value
}

// A Selector keeps its tables from one kernel to the next.
type Selector struct {
	Device *device.Device
	// FlushDenormals has single-precision denormals read and written as zero.
	FlushDenormals bool

	gen      device.Gen
	k        *lower.Function
	f        *ir.Func
	flow     *flow.Plan
	p        *mach.Program
	values   []state
	flags    flagCache
	shuffles shuffleCache
	pixels   [2]pixelPayload
	// The first cachedFlags flags hold conditions; spareFlag takes results that are read at once or never.
	cachedFlags, spareFlag isa.Flag
	flagsWritten           [2]bool // f0 and f1
	threadWidth            int
	// payload holds the virtual register of each general register that arrives filled.
	payload [isa.RegCount]mach.Reg

	// samplerHeaders holds a header for each number of components that needs one.
	samplerHeaders [4]state

	arrays []mach.Operand
	// laneOffsets is four times each lane's number.
	laneOffsets mach.Operand

	// link is a subroutine's return address, and results are what it returns.
	link    mach.Operand
	results []mach.Operand

	position int32 // of the block at hand
	loc      ir.Loc
	hoisting hoisting
}

// Select fills p with a function's code at a SIMD width. For 32 it is code
// for the first sixteen lanes, fit for [mach.Program.Double].
func (s *Selector) Select(p *mach.Program, k *lower.Function, plan *flow.Plan, width int) {
	p.Reset(s.Device.Gen, min(width, mach.MaxSelected))
	s.threadWidth, s.spareFlag, s.cachedFlags = width, isa.F11, 3
	if width > mach.MaxSelected {
		s.spareFlag, s.cachedFlags = isa.F10, 1
	}
	p.Labels, p.IsSubroutine = len(plan.Places), k.IsSubroutine
	s.gen, s.k, s.f, s.flow, s.p = s.Device.Gen, k, k.Func, plan, p
	s.values = ir.Table(s.values, len(s.f.Insts))
	s.payload, s.flagsWritten, s.loc, s.position = [isa.RegCount]mach.Reg{}, [2]bool{}, 0, 0
	s.samplerHeaders = [4]state{}
	s.hoisting = hoisting{last: -1, insts: s.hoisting.insts[:0]}
	p.Insts = slices.Grow(p.Insts, len(s.f.Insts))

	if len(k.Functions) > 1 {
		p.Base = s.payloadEnd()
	}
	s.planReplies()
	s.prologue()
	for position, b := range plan.Order {
		s.position = int32(position)
		s.block(b)
	}
	s.position++
	s.enter()
	s.epilogue()
}

// block starts with empty caches, since it may be entered from places that left other things in the flags.
func (s *Selector) block(b ir.BlockID) {
	insts := s.f.Blocks[b].Insts
	s.flags, s.shuffles, s.pixels = flagCache{}, shuffleCache{}, [2]pixelPayload{}
	s.enter()
	s.planPayloads(insts)
	s.planCarries(insts)
	for _, v := range insts {
		in := &s.f.Insts[v]
		if in.Loc != 0 {
			s.loc = in.Loc
		}
		switch {
		case in.Op.Is(ir.Terminator):
			s.leave(b, in)
		case s.values[v].done: // with its other half
		case !s.postpone(v, in):
			s.compute(v)
		}
	}
	s.finishHoisting()
}

// maxDeferred bounds the recursion through deferred values.
const maxDeferred = 5

// postpone defers a value that its users are likely to fold in.
func (s *Selector) postpone(v ir.Value, in *ir.Inst) bool {
	use := s.flow.Uses[v]
	if use.Remote || !s.foldable(v, in, use.Count) {
		return false
	}
	depth := 1 + max(s.values[in.Args[0]].deferred, s.values[in.Args[1]].deferred)
	if depth > maxDeferred {
		return false
	}
	s.values[v].deferred = depth
	return true
}

// foldable reports whether users can take v as a modifier, a region, a flag or part of a mad. What would cost each of
// them work must have one use.
func (s *Selector) foldable(v ir.Value, in *ir.Inst, uses int32) bool {
	switch in.Op {
	case ir.OpFNeg, ir.OpFAbs:
		return s.typeOf(v).IsFloat()
	case ir.OpNot, ir.OpZExt:
		return true
	case ir.OpAdd:
		return s.awaitsHighHalf(v)
	case ir.OpFMul:
		return uses == 1 && in.Flags&ir.Contract != 0
	case ir.OpBitcast:
		return uses == 1 && in.Type == ir.F16
	case ir.OpInsert, ir.OpLow:
		return uses == 1
	case ir.OpFMax:
		return uses == 1 && s.isFloat(in.Args[1], 0)
	case ir.OpOr:
		return uses == 1 && in.Type == ir.Bool
	case ir.OpShl:
		count, constant := s.f.ConstBits(in.Args[1])
		return uses == 1 && constant && count%8 == 0
	case ir.OpAnd, ir.OpShrU, ir.OpShrS:
		if in.Type == ir.Bool {
			return uses == 1
		}
		_, isField := s.field(v)
		return isField || uses == 1 && s.f.Insts[in.Args[1]].Op == ir.OpConst
	}
	return in.Op.IsCompare()
}

// folded is v's instruction if it is op and has been left for its users to fold in.
func (s *Selector) folded(v ir.Value, op ir.Op) *ir.Inst {
	if in := &s.f.Insts[v]; in.Op == op && s.values[v].deferred != 0 {
		return in
	}
	return nil
}

// compute emits the code of v.
func (s *Selector) compute(v ir.Value) {
	in := &s.f.Insts[v]
	switch op := in.Op; {
	case op == ir.OpPhi:
		s.receive(v)
	case op.IsCompare():
		s.compareToRegister(v, in)
	case op.In(ir.Integer):
		s.integer(v, in)
	case op.In(ir.Float):
		s.float(v, in)
	case op.In(ir.Conversion) || op == ir.OpToQword || op == ir.OpFromQword:
		s.convert(v, in)
	case op == ir.OpSelect:
		s.choose(v, in)
	case op == ir.OpSpread:
		src := s.source(in.Args[0])
		s.move(s.result(v), src)
	case op == ir.OpInsert:
		s.insert(v, in)
	case op == ir.OpCall:
		s.call(v, in)
	case op == ir.OpExtract && s.f.Insts[in.Args[0]].Op == ir.OpCall:
		s.callResult(v, in)
	case op == ir.OpExtract:
		s.extract(v, in)
	case op == ir.OpShuffle:
		s.shuffle(v, in)
	case op == ir.OpPermute:
		s.permute(v, in)
	case op == ir.OpCombine:
		s.collective(v, in)
	case op.In(ir.Tile):
		s.tile(v, in)
	case (op == ir.OpGather || op == ir.OpScatter) && lower.MessageOf(in).Rows != 0:
		s.moveBlock(v, in)
	case op == ir.OpBallot:
		s.ballot(v, in)
	case op == ir.OpFence || op == ir.OpBarrier:
		s.synchronise(in)
	case (op == ir.OpGather || op == ir.OpScatter) && lower.MessageOf(in).InRegisters:
		s.index(v, in)
	case op.In(ir.Message):
		s.access(v, in)
	case op.In(ir.Texel):
		s.image(v, in)
	default:
		panic("cannot select " + op.String())
	}
	s.values[v].done = true
}

// prologue asks cr0 to keep denormals, which the hardware otherwise flushes, and makes the values that last throughout.
func (s *Selector) prologue() {
	if s.k.IsSubroutine {
		s.arrive()
	} else if s.gen.Has(device.FloatDenormals) && s.k.UsesFloats {
		keep := uint32(isa.ControlDoubleDenorms | isa.ControlHalfDenorms | isa.ControlFloatDenorms)
		if s.FlushDenormals {
			keep &^= isa.ControlFloatDenorms
		}
		control := mach.ArchReg(isa.RegControl, 0, isa.UD, 0)
		s.emit(isa.Or, control, control, mach.Imm(isa.UW, keep)).Options |= isa.Switch
	}
	s.laneValues()
	s.makeArrays()
}

// epilogue ends the thread, with a message that must come from one of the last registers.
func (s *Selector) epilogue() {
	if s.k.IsSubroutine {
		s.depart()
		return
	}
	for register, written := range s.flagsWritten {
		if written && s.Device.Suffers(device.UnreadFlags) {
			s.put(mach.Scalar(isa.Mov, mach.Null(isa.UD), mach.ArchReg(isa.RegFlag+uint32(register), 0, isa.UD, 0), none))
		}
	}
	last := s.p.Farewell()
	s.put(mach.CopyRegister(last, mach.R0))
	s.put(mach.Send(s.gen, isa.EndThread(), none, last, none))
}
