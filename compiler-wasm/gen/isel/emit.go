package isel

import (
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

var none mach.Operand

// halfWidth is the lanes of one register of dwords, and of instructions that cannot do more.
const halfWidth = 8

// typeOf is the type of v's register.
func (s *Selector) typeOf(v ir.Value) isa.Type {
	switch t := s.f.Insts[v].Type; {
	case t == ir.F32:
		return isa.F
	case t == ir.F64:
		return isa.DF
	case t == ir.I8:
		return isa.UB
	case t == ir.I16:
		return isa.UW
	case t != ir.F16:
		return isa.D
	case s.gen.Has(device.HalfArithmetic):
		return isa.HF
	}
	return isa.UW
}

// temporary is a new register of one element, or of one for each lane.
func (s *Selector) temporary(t isa.Type, uniform bool) mach.Operand {
	if uniform {
		return s.p.NewReg(mach.RegInfo{Bytes: int32(max(t.Size(), 4)), Uniform: true}, t).WithStride(0)
	}
	if t.Size() == 1 {
		return s.temporary(isa.UW, false).Part(t, 0) // Few instructions can write packed bytes.
	}
	return s.p.NewReg(mach.RegInfo{Bytes: int32(max(t.Size()*s.p.Width, isa.RegBytes))}, t)
}

// like is a new register that is uniform if o is.
func (s *Selector) like(o mach.Operand, t isa.Type) mach.Operand {
	return s.temporary(t, o.Stride == 0)
}

// registers is a new run of whole registers.
func (s *Selector) registers(count int, uniform bool) mach.Operand {
	return s.p.NewReg(mach.RegInfo{Bytes: int32(count * isa.RegBytes), Uniform: uniform}, isa.UD)
}

// result makes room for v and says where.
func (s *Selector) result(v ir.Value) mach.Operand {
	value, t := &s.values[v], s.typeOf(v)
	if value.home.Kind == mach.Virtual {
		value.at = value.home.As(t)
	} else {
		value.at = s.temporary(t, !s.flow.Divergent[v])
	}
	return value.at
}

// alias says that v is already somewhere.
func (s *Selector) alias(v ir.Value, at mach.Operand) {
	s.values[v].at = at.As(s.typeOf(v))
}

// put appends an instruction as it is.
func (s *Selector) put(in mach.Inst) *mach.Inst {
	in.Loc = s.loc
	s.p.Insts = append(s.p.Insts, in)
	return &s.p.Insts[len(s.p.Insts)-1]
}

// inst is an instruction over all lanes, or unmasked over one if dst is scalar.
func (s *Selector) inst(op isa.Opcode, dst, a, b mach.Operand) mach.Inst {
	in := mach.Inst{Op: op, Size: uint8(s.p.Width), Operands: [4]mach.Operand{dst, a, b}}
	if dst.Stride == 0 {
		in.Size, in.Options = 1, isa.NoMask
	}
	return in
}

// emit appends an instruction whose elements are at most a dword apart.
func (s *Selector) emit(op isa.Opcode, dst, a, b mach.Operand) *mach.Inst {
	return s.put(s.inst(op, dst, a, b))
}

// halves appends an instruction, eight lanes at a time.
func (s *Selector) halves(in mach.Inst) {
	if in.Size <= halfWidth {
		s.put(in)
		return
	}
	s.put(eightLanes(in, 0))
	s.put(eightLanes(in, halfWidth))
}

// eightLanes is the part of an instruction that starts at a channel.
func eightLanes(in mach.Inst, channel int) mach.Inst {
	in.Size, in.Channel = halfWidth, uint8(channel)
	for k := range in.Operands {
		in.Operands[k] = in.Operands[k].From(channel)
	}
	return in
}

// fitted appends an instruction, in halves if an operand would span more than two registers.
func (s *Selector) fitted(in mach.Inst) {
	if in.Dst().Type == isa.DF && !s.Device.Float64 {
		// Such a chip has qwords only as addresses and atomics' data, and moves or picks them a dword at a time.
		for half := range 2 {
			part := in
			for k, o := range in.Operands {
				if o.Type == isa.DF {
					part.Operands[k] = o.Part(isa.D, half)
				}
			}
			s.fitted(part)
		}
		return
	}
	for k := range in.Operands {
		if o := &in.Operands[k]; max(int(o.Stride), 1)*o.Type.Size() > 4 || !s.gen.Has(device.WideningRegions) && k > 0 && outgrows(in.Dst(), o) {
			s.halves(in)
			return
		}
	}
	s.put(in)
}

// outgrows reports whether a destination takes two registers where a source takes one, which Gen7 allows only as words become dwords.
func outgrows(dst, src *mach.Operand) bool {
	step := int(src.Stride) * src.Type.Size()
	widens := src.Type.Size() == 2 && dst.Type.Size() == 4
	return src.Kind >= mach.Virtual && step > 0 && step < 4 && int(dst.Stride)*dst.Type.Size() == 4 && !widens
}

func (s *Selector) move(dst, src mach.Operand) { s.fitted(s.inst(isa.Mov, dst, src, none)) }

// copyOf is an instruction that moves src's bits into dst, whose type may differ.
func (s *Selector) copyOf(dst, src mach.Operand) mach.Inst {
	switch {
	case src.Type == isa.F && src.Mod == 0:
		src.Type, dst.Type = isa.D, isa.D
	case dst.Type.Size() == 1:
	case dst.Type.Size() == 2:
		src.Type, dst.Type = isa.UW, isa.UW
	case src.Type.IsFloat():
		dst.Type = src.Type
	default:
		dst.Type = isa.D
	}
	return s.inst(isa.Mov, dst, src, none)
}

func dword(x int32) mach.Operand { return mach.Imm(isa.D, uint32(x)) }

// negated changes an immediate's own bits, since it can have no modifier.
func negated(o mach.Operand) mach.Operand {
	switch {
	case o.Kind != mach.Immediate:
		o.Mod ^= isa.Negate
	case o.Type == isa.DF:
		o.Offset ^= -signBit
	case o.Type == isa.HF:
		o.Bits ^= signBit >> 16
	case o.Type == isa.F:
		o.Bits ^= signBit
	default:
		o.Bits = -o.Bits
	}
	return o
}

// unsigned reads a dword operand as unsigned. Narrower ones keep their type.
func unsigned(o mach.Operand) mach.Operand {
	if o.Type == isa.D {
		o.Type = isa.UD
	}
	return o
}
