package pack

import (
	"math"
	"math/bits"

	"clhost/compiler-wasm/gen/mach"
	"clhost/gpu/isa"
)

// bounds are the least and greatest of a value, read as signed. Only small ones are tracked.
type bounds struct{ least, most int64 }

var anything = bounds{math.MinInt32, math.MaxInt32}

func boundsOfType(t isa.Type) bounds {
	switch width := 8 * t.Size(); {
	case width > 16 || t.IsFloat():
		return anything
	case t.IsSigned():
		return bounds{-1 << (width - 1), 1<<(width-1) - 1}
	default:
		return bounds{0, 1<<width - 1}
	}
}

func (b bounds) union(c bounds) bounds { return bounds{min(b.least, c.least), max(b.most, c.most)} }

func (b bounds) fits(t isa.Type) bool { return b.union(boundsOfType(t)) == boundsOfType(t) }

// word is a 16-bit type that holds the value, if there is one.
func (b bounds) word() (isa.Type, bool) {
	if b.fits(isa.W) {
		return isa.W, true
	}
	return isa.UW, b.fits(isa.UW)
}

// boundsOf gives the bounds of a source.
func (k *Packer) boundsOf(o *mach.Operand) bounds {
	b := boundsOfType(o.Type)
	switch {
	case o.Kind == mach.Immediate && isDword(o):
		b = bounds{int64(int32(o.Bits)), int64(int32(o.Bits))}
	case o.Kind == mach.Immediate && o.Type == isa.UW:
		b = bounds{int64(o.Bits), int64(o.Bits)}
	case o.Kind == mach.Virtual && isWhole(o):
		b = k.regs[o.Bits].bounds
	}
	if b.least < 0 && o.Type == isa.UD {
		return anything
	}
	return b
}

// findBounds bounds the registers that one instruction writes.
func (k *Packer) findBounds() {
	for i := range k.p.Insts {
		in := &k.p.Insts[i]
		if r := &k.regs[in.Dst().Reg()]; r.packed && r.writes == 1 && isPlain(in) && isWhole(in.Dst()) {
			if b := k.result(in); b.union(anything) == anything {
				r.bounds = b
			}
		}
	}
}

// result bounds what an instruction computes, before any wrapping.
func (k *Packer) result(in *mach.Inst) bounds {
	var operands [2]bounds
	for place, o := range sources(in) {
		switch b := k.boundsOf(&o); {
		case o.Mod == 0:
			operands[place] = b
		case o.Mod == isa.Negate && (in.Op == isa.Add || in.Op == isa.Mov):
			operands[place] = bounds{-b.most, -b.least}
		case o.Mod == isa.Absolute:
			operands[place] = bounds{0, max(b.most, -b.least)}
		default:
			return anything
		}
	}
	x, y := operands[0], operands[1]
	natural, counted := x.least >= 0 && y.least >= 0, y.least == y.most && uint64(y.most) < 32
	switch {
	case in.Op == isa.Mov:
		return x
	case in.Op == isa.Add:
		return bounds{x.least + y.least, x.most + y.most}
	case in.Op == isa.Mul:
		return x.times(y.least).union(x.times(y.most))
	case in.Op == isa.Shl && counted:
		return x.times(1 << y.most)
	case in.Op == isa.Asr && counted, in.Op == isa.Shr && counted && natural:
		return bounds{x.least >> y.most, x.most >> y.most}
	case in.Op == isa.Shr && counted:
		return bounds{0, math.MaxUint32 >> y.most}
	case in.Op == isa.And && y.least >= 0:
		return bounds{0, y.most}
	case (in.Op == isa.Or || in.Op == isa.Xor) && natural:
		return bounds{0, 1<<bits.Len64(uint64(x.most|y.most)) - 1}
	case in.Op != isa.Sel:
		return anything
	case in.Cond == isa.CondLT && (natural || in.Dst().Type == isa.D):
		return bounds{min(x.least, y.least), min(x.most, y.most)}
	case in.Cond == isa.CondGE && (natural || in.Dst().Type == isa.D):
		return bounds{max(x.least, y.least), max(x.most, y.most)}
	}
	return x.union(y)
}

func (b bounds) times(n int64) bounds {
	return bounds{min(b.least*n, b.most*n), max(b.least*n, b.most*n)}
}
