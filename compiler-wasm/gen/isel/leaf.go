package isel

import (
	"math"
	"slices"

	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

// Places in r0.
const (
	barrierID = 2 * 4
	// The low bits of the scratch pointer hold the thread's id.
	scratchPointerMask = ^uint32(0x3ff)
)

var groupIDs = [3]int{1 * 4, 6 * 4, 7 * 4}

func header(offset int) mach.Operand { return mach.R0.Plus(offset).WithStride(0) }

// hoisting collects the constants that the outermost loop at hand needs in registers.
type hoisting struct {
	insts []mach.Inst
	start int   // where in the code they go
	last  int32 // position of the loop's last block
}

// maxHoisted bounds the registers that one loop's constants take, at eight a register.
const maxHoisted = 64

// leaf puts a leaf in a register, for this block at least.
func (s *Selector) leaf(v ir.Value, in *ir.Inst) {
	value := &s.values[v]
	value.done, value.until = true, math.MaxInt32
	system := ir.SystemValue(in.Aux)
	switch {
	case in.Op == ir.OpSystem && system == ir.ThreadID:
		value.at, value.until = s.temporary(isa.D, true), s.position
		s.emit(isa.And, value.at, mach.ScratchPointer.As(isa.D), mach.Imm(isa.UW, ^scratchPointerMask))
	case in.Op == ir.OpArg:
		s.alias(v, s.preloaded(3, int(in.Aux)).WithStride(0))
	case in.Op == ir.OpSystem && system.Family() == ir.GroupID:
		s.alias(v, header(groupIDs[system.Dimension()]))
	case in.Op == ir.OpSystem && system != ir.Width:
		id, _ := s.laneWord(system)
		value.at, value.until = s.like(id, isa.D), s.position
		s.move(value.at, id)
	default:
		s.constant(v, in)
	}
}

// constant builds a scalar from immediates, ahead of the loops around its use.
func (s *Selector) constant(v ir.Value, in *ir.Inst) {
	value, start := &s.values[v], len(s.p.Insts)
	value.at = s.temporary(s.typeOf(v), true)
	switch {
	case in.Op == ir.OpSymbol && in.Type == ir.F64:
		s.move(value.at.Part(isa.D, 0), symbolHalf(in.Aux, 0))
		s.move(value.at.Part(isa.D, 1), symbolHalf(in.Aux, 1))
	case in.Op == ir.OpSymbol:
		s.move(value.at, mach.Operand{Kind: mach.Symbol, Type: isa.D, Bits: uint32(in.Aux)})
	case in.Type == ir.I8:
		s.move(value.at.As(isa.UW), mach.Imm(isa.UW, uint32(in.Aux)))
	case in.Type != ir.F64:
		s.put(s.copyOf(value.at, s.source(v)))
	case s.Device.Float64:
		s.move(value.at, mach.Double(uint64(in.Aux)))
	default:
		s.move(value.at.Part(isa.D, 0), dword(int32(in.Aux)))
		s.move(value.at.Part(isa.D, 1), dword(int32(in.Aux>>32)))
	}
	value.until = s.hoist(start)
}

// hoist moves the instructions from start on ahead of the loops, and gives the last position that can use their result.
func (s *Selector) hoist(start int) (until int32) {
	h := &s.hoisting
	if s.position > h.last || len(h.insts) >= maxHoisted {
		return s.position
	}
	h.insts, s.p.Insts = append(h.insts, s.p.Insts[start:]...), s.p.Insts[:start]
	return h.last
}

func symbolHalf(variable int64, half int) mach.Operand {
	return mach.Operand{Kind: mach.Symbol, Type: isa.D, Bits: uint32(mach.NewSymbolHalf(int(variable), half == 1))}
}

func (s *Selector) finishHoisting() {
	if h := &s.hoisting; s.position == h.last {
		s.p.Insts, h.insts = slices.Insert(s.p.Insts, h.start, h.insts...), h.insts[:0]
	}
}

// preloaded is what the thread finds some bytes after so many dimensions of local ids.
func (s *Selector) preloaded(dimensions, bytes int) mach.Operand {
	at := isa.RegBytes + dimensions*lower.LocalIDBytes(s.threadWidth) + bytes
	n := at / isa.RegBytes
	if s.payload[n] == 0 {
		r := s.p.NewReg(mach.RegInfo{Bytes: isa.RegBytes, At: int32(n * isa.RegBytes), Uniform: dimensions == 3, Fixed: true, Preloaded: true}, isa.UD)
		s.payload[n] = r.Reg()
	}
	return mach.Operand{Kind: mach.Virtual, Type: isa.UD, Stride: 1, Offset: int32(at % isa.RegBytes), Bits: uint32(s.payload[n])}
}

// laneWord is a system value that arrives, or is kept, as a word for each lane.
func (s *Selector) laneWord(system ir.SystemValue) (mach.Operand, bool) {
	switch system.Family() {
	case ir.LocalID:
		return s.preloaded(system.Dimension(), 0).As(isa.UW), true
	case ir.FirstLocalID:
		return s.inLane(s.preloaded(system.Dimension(), 0).As(isa.UW), 0), true
	case ir.Lane:
		return s.values[s.k.Lane].home, true
	}
	return none, false
}

// laneValues computes the lane numbers and each lane's private memory, if the kernel needs them.
func (s *Selector) laneValues() {
	private := s.flow.Uses[s.k.PrivateBase].Count > 0
	offsets := s.k.ReadsLocalSpans || slices.ContainsFunc(s.k.Arrays, func(a lower.Array) bool { return !a.Shared })
	if !private && !offsets && s.flow.Uses[s.k.Lane].Count == 0 {
		return
	}
	const firstEight = 0x76543210
	count := s.p.Width
	if s.flow.Uses[s.k.Lane].Count > 0 {
		count = s.threadWidth
	}
	lanes := s.registers(max(count/mach.MaxSelected, 1), true).As(isa.UW)
	s.values[s.k.Lane].home = s.spanning(lanes)
	s.put(mach.Inst{Op: isa.Mov, Size: halfWidth, Options: isa.NoMask, Operands: [4]mach.Operand{lanes, mach.Imm(isa.V, firstEight)}})
	for done := halfWidth; done < count; done *= 2 {
		s.put(mach.Inst{
			Op: isa.Add, Size: uint8(done), Options: isa.NoMask,
			Operands: [4]mach.Operand{lanes.From(done), lanes, mach.Imm(isa.UW, uint32(done))},
		})
	}
	if offsets {
		s.laneOffsets = s.registers(1, true).As(isa.UW)
		s.emit(isa.Shl, s.laneOffsets, lanes, mach.Imm(isa.UW, 2)).Options = isa.NoMask
	}
	if !private {
		return
	}
	// Private memory follows the spills in the thread's scratch space.
	apart := int32(s.k.PrivateBytes)
	if s.k.Interleaved {
		apart = 4
	}
	thread, stride := s.temporary(isa.UD, true), s.inRegister(dword(apart))
	s.emit(isa.And, thread, mach.ScratchPointer, mach.Imm(isa.UD, scratchPointerMask))
	s.emit(isa.Add, thread, thread, mach.Operand{Kind: mach.SpillSize, Type: isa.UD})
	base := s.result(s.k.PrivateBase)
	s.emit(isa.Mul, base, stride, lanes)
	s.emit(isa.Add, base, base, thread.As(isa.D))
	if s.threadWidth > s.p.Width {
		s.emit(isa.Add, base, base, mach.Operand{Kind: mach.Second, Type: isa.D, Bits: uint32(apart) * uint32(s.p.Width)})
	}
	value := &s.values[s.k.PrivateBase]
	value.done, value.until = true, math.MaxInt32
}
