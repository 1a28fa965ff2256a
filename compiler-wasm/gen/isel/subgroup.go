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

// synchronise emits a fence or a barrier.
func (s *Selector) synchronise(in *ir.Inst) {
	fences := ir.Fences(in.Aux)
	if fences&(ir.FenceGlobal|ir.FenceImage) != 0 {
		s.fence(isa.Fence())
	}
	// Before Gen11, local memory serves its messages in order.
	if fences&ir.FenceLocal != 0 && s.gen >= isa.Gen11 {
		local := isa.Fence()
		local.Surface = isa.SurfaceLocal
		s.fence(local)
	}
	if in.Op != ir.OpBarrier {
		return
	}
	id := s.registers(1, true)
	s.put(mach.Inst{
		Op: isa.And, Size: halfWidth, Options: isa.NoMask,
		Operands: [4]mach.Operand{id, header(barrierID), mach.Imm(isa.UD, isa.BarrierIDMask(s.gen))},
	})
	s.put(mach.Send(s.gen, isa.Barrier(), none, id, none))
	s.put(mach.Inst{Op: isa.Wait, Size: 1, Options: isa.NoMask, Operands: [4]mach.Operand{none, mach.ArchReg(isa.RegNotify, 0, isa.UD, 0)}})
}

// fence waits for the message to complete by reading its reply.
func (s *Selector) fence(m isa.Message) {
	reply := s.registers(1, true)
	s.put(mach.Send(s.gen, m, reply, mach.R0, none))
	s.put(mach.CopyRegister(mach.Null(isa.UD), reply))
}
