package mach

import "clhost/gpu/isa"

// MaxSelected is the most lanes that one instruction can have with dword operands.
const MaxSelected = 16

// Double turns code for sixteen lanes into code for thirty-two. Each per-lane
// register gets a twin, and each per-lane instruction is followed by its twin;
// what is uniform stays single. The code must use only the flags F00 and F10,
// whose upper halves serve the new lanes, and reach other lanes only by the kinds of operand made for that.
func (p *Program) Double() {
	twins := uint32(len(p.Regs))
	p.Regs = append(p.Regs, p.Regs...)
	for r := range p.Regs[twins:] {
		if twin := &p.Regs[twins+uint32(r)]; twin.Preloaded {
			twin.At += isa.RegBytes
		}
	}
	single := p.Insts
	p.Replace(p.Spare())
	p.Width *= 2
	for i := 0; i < len(single); {
		unit := single[i : i+1]
		if dst := unit[0].Dst(); dst.Kind == Arch && dst.Bits == isa.RegAcc || unit[0].Op == isa.Addc {
			unit = single[i : i+2] // the next one reads the accumulator
		}
		i += len(unit)
		start := len(p.Insts)
		p.Insts = append(p.Insts, unit...)
		switch in := &p.Insts[len(p.Insts)-1]; {
		case in.IsBoundary():
			if in.Size == MaxSelected {
				in.Size *= 2
			}
		case p.isPerLane(in):
			p.appendTwins(unit, twins)
		}
		for k := start; k < len(p.Insts); k++ {
			p.Insts[k].settleHalves(twins)
		}
	}
}

func (p *Program) isPerLane(in *Inst) bool {
	if dst := in.Dst(); dst.Kind >= Virtual {
		return dst.Kind == Spanning || p.hasTwin(dst)
	}
	if p.hasTwin(&in.Operands[1]) {
		return true
	}
	return in.Options&isa.NoMask == 0 || in.Size > 1 && in.Cond != isa.CondNone
}

func (p *Program) hasTwin(o *Operand) bool {
	return (o.Kind == Virtual || o.Kind == Indirect) && !p.Regs[o.Bits].Uniform
}

// settleHalves makes plain registers of an instruction's operands.
func (in *Inst) settleHalves(twins uint32) {
	for k := range in.Operands {
		o := &in.Operands[k]
		if o.Kind == SecondHalf {
			o.Bits += twins
		}
		if o.Kind >= FirstHalf {
			o.Kind = Virtual
		}
	}
}

func (p *Program) appendTwins(unit []Inst, twins uint32) {
	for _, in := range unit {
		for k := range in.Operands {
			switch o := &in.Operands[k]; {
			case p.hasTwin(o):
				o.Bits += twins
			case o.Kind == Spanning:
				*o = o.From(MaxSelected)
			case o.Kind == Second:
				o.Kind = Immediate
			}
		}
		if in.Options&isa.NoMask == 0 || in.Dst().Kind == Arch && in.Size > 1 {
			in.Channel += MaxSelected
		}
		p.Insts = append(p.Insts, in)
	}
}
