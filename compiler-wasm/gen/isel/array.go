package isel

import (
	"math/bits"

	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// makeArrays sets registers aside for the kernel's arrays, and fills the constant ones.
func (s *Selector) makeArrays() {
	s.arrays = s.arrays[:0]
	for _, array := range s.k.Arrays {
		var registers mach.Operand
		switch {
		case array.Table != 0:
			registers = s.readTable(array)
		case array.Shared:
			registers = s.registers(registersFor(int(array.Bytes)), true)
		default:
			registers = s.registers(int(array.Bytes)*s.p.Width/isa.RegBytes, false)
		}
		if array.Table == 0 {
			s.put(mach.Inst{Op: mach.Define, Operands: [4]mach.Operand{registers}})
		}
		s.p.Regs[registers.Bits].Pinned = true
		s.arrays = append(s.arrays, registers)
	}
}

// readTable reads a constant array once for the whole thread, in the largest blocks that fit.
func (s *Selector) readTable(array lower.Array) mach.Operand {
	const maxStep, owordsPerRegister = 4, 2
	total := int(array.Bytes+lower.TableStep-1) / lower.TableStep
	table := s.registers(total, true)
	for done := 0; done < total; {
		step := min(1<<(bits.Len(uint(total-done))-1), maxStep)
		header := s.registers(1, true)
		for half := range 2 {
			symbol := symbolHalf(s.f.Insts[array.Table].Aux, half)
			symbol.Offset = int32(done * isa.RegBytes)
			s.move(header.As(isa.D).Plus(4*half).WithStride(0), symbol)
		}
		read := isa.UnalignedBlockRead(0, step*owordsPerRegister).WithA64()
		s.put(mach.Send(s.gen, read, table.Plus(done*isa.RegBytes), header, none))
		done += step
	}
	return table
}

// index reads or writes an array.
func (s *Selector) index(v ir.Value, in *ir.Inst) {
	m, args := lower.MessageOf(in), s.f.Args(v)
	array, place := s.k.Arrays[m.Surface], s.arrays[m.Surface].As(isa.D)
	rows, rowBytes := max(int(m.Dwords), 1), 4
	if array.Shared {
		place.Stride = 0
	} else {
		rowBytes *= s.p.Width
	}
	if m.Dwords == 0 && m.Bytes < 4 {
		place = place.Part([...]isa.Type{1: isa.UB, 2: isa.UW}[m.Bytes], 0)
	}
	offset := s.source(args[lower.Offset])
	if offset.Kind == mach.Immediate {
		place, offset = place.Plus(int(offset.Bits/4)*rowBytes+int(offset.Bits%4)&-place.Type.Size()), none
	} else {
		place, offset = s.aim(place, offset, array)
	}
	var reply mach.Operand
	switch {
	case in.Op == ir.OpScatter:
	case s.flow.Divergent[v]:
		reply = s.registers(rows*s.p.Width/halfWidth, false).As(isa.D)
	default:
		reply = s.registers(rows, true).As(isa.D).WithStride(0)
	}
	s.values[v].at = reply
	for row := range rows {
		element := place.Plus(row * rowBytes)
		switch {
		case in.Op == ir.OpScatter && array.Shared:
			s.put(mach.Scalar(isa.Mov, element.WithStride(1), s.source(args[lower.FirstData+row]).As(isa.D), offset))
		case in.Op == ir.OpScatter:
			s.writeElement(element, args[lower.FirstData+row], offset)
		default:
			s.indirect(s.inst(isa.Mov, reply.Plus(row*max(int(reply.Stride)*s.p.Width*4, isa.RegBytes)), element, offset))
		}
	}
}

// aim turns an offset into an array's memory into one into its registers.
func (s *Selector) aim(place, offsets mach.Operand, array lower.Array) (element, words mach.Operand) {
	if !array.Shared {
		inMemory := offsets
		offsets = s.like(offsets, isa.D)
		s.emit(isa.Shl, offsets, inMemory, dword(int32(bits.TrailingZeros(uint(s.p.Width)))))
		if place.Type.Size() < 4 {
			// The place within the dword must not be scaled.
			within := s.like(offsets, isa.D)
			s.emit(isa.And, within, inMemory, dword(3))
			s.emit(isa.Mul, within, within, mach.Imm(isa.W, uint32(1-s.p.Width)))
			s.emit(isa.Add, offsets, offsets, within)
		}
		if offsets.Stride != 0 {
			s.emit(isa.Add, offsets, offsets, s.laneOffsets)
		}
	}
	place.Kind = mach.Indirect
	if offsets.Stride != 0 {
		place.Stride = 0
	}
	return place, offsets.Part(isa.UW, 0)
}

func (s *Selector) writeElement(element mach.Operand, v ir.Value, offsets mach.Operand) {
	src := s.source(v).As(isa.D)
	if element.Stride == 0 || element.Type != isa.D {
		src = s.inRegister(src).Part(element.Type, 0)
	}
	s.indirect(mach.Inst{Op: isa.Mov, Size: uint8(s.p.Width), Operands: [4]mach.Operand{element, src, offsets}})
}

// indirect appends a move that goes by a0, which has only eight addresses on Gen7.
func (s *Selector) indirect(move mach.Inst) {
	if !s.gen.Has(device.SixteenAddresses) {
		s.halves(move)
	} else {
		s.put(move)
	}
}
