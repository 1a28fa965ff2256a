package isel

import (
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

// Dwords of a media block's header.
const (
	blockLeft  = 0 * 4
	blockTop   = 1 * 4
	blockShape = 2 * 4
)

// imageRow moves a row of an image as media blocks, each one register wide.
func (s *Selector) imageRow(v ir.Value, m lower.Message, args []ir.Value) {
	message := isa.Message{
		Kind: isa.MsgMediaBlock, Surface: m.Surface, Header: true, Size: isa.RegBytes, Count: 1, Write: s.f.Insts[v].Op == ir.OpImageStore,
	}
	x, y := s.register(args[0]).WithStride(0), s.register(args[1]).WithStride(0)
	var row mach.Operand
	if message.Write {
		row = s.register(args[2]).As(isa.UD)
	} else {
		row = s.registers(s.p.Width/halfWidth, false)
		s.values[v].at = row
	}
	for lane := 0; lane < s.p.Width; lane += halfWidth {
		size := 1
		if message.Write {
			size++
		}
		payload := s.registers(size, true)
		s.put(mach.CopyRegister(payload, mach.Imm(isa.UD, 0)))
		s.emit(isa.Add, payload.Plus(blockLeft).As(isa.D).WithStride(0), x, dword(int32(4*lane)))
		s.move(payload.Plus(blockTop).As(isa.D).WithStride(0), y)
		s.move(payload.Plus(blockShape).WithStride(0), mach.Imm(isa.UD, isa.RegBytes-1)) // width and height, less one
		if message.Write {
			s.put(mach.CopyRegister(payload.Plus(isa.RegBytes), row.From(lane)))
			s.put(mach.Send(s.gen, message, none, payload, none))
		} else {
			s.put(mach.Send(s.gen, message, row.From(lane), payload, none))
		}
	}
}
