package eu

import (
	"math"

	"clhost/gpu/sim/eu/x86"
)

// constant returns the place of some bytes among the kernel's constants.
func (c *translator) constant(b []byte) x86.Operand {
	at, found := c.constantAt[string(b)]
	if !found {
		c.constants = append(c.constants, make([]byte, -len(c.constants)&(len(b)-1))...)
		at = len(c.constants)
		c.constants, c.constantAt[string(b)] = append(c.constants, b...), at
	}
	return x86.At(constantsReg, at)
}

func (c *translator) qword(v uint64) x86.Operand { return c.constant(le.AppendUint64(nil, v)) }

// each returns an operand with v in each dword or qword.
func (c *translator) each(v int64) x86.Operand { return c.qword(uint64(v)).Broadcast() }

func floatPattern(v float64, size int) int64 {
	if size == 8 {
		return int64(math.Float64bits(v))
	}
	return int64(math.Float32bits(float32(v)))
}

func (c *translator) eachFloat(v float64, size int) x86.Operand { return c.each(floatPattern(v, size)) }

// table returns a vector whose lanes, of a size, are a function of their index.
func (c *translator) table(size int, of func(lane int) int) x86.Operand {
	var b [vectorBytes]byte
	for lane := range vectorBytes / size {
		putBytes(b[lane*size:], size, uint64(of(lane)))
	}
	return c.constant(b[:])
}

// The rest each compute into a fresh register.

func (c *translator) formed(op x86.Op, f x86.Form, a x86.Reg, b x86.Operand) x86.Reg {
	r := c.fresh()
	c.Vec(op, f, r, a, b)
	return r
}

func (c *translator) binary(op x86.Op, a x86.Reg, b x86.Operand) x86.Reg {
	return c.formed(op, 0, a, b)
}
func (c *translator) unary(op x86.Op, a x86.Operand) x86.Reg { return c.formed(op, 0, 0, a) }

func (c *translator) withImm(op x86.Op, a x86.Reg, b x86.Operand, imm int) x86.Reg {
	r := c.fresh()
	c.VecImm(op, 0, r, a, b, imm)
	return r
}

// narrow is for the instructions that have their source where others have their destination.
func (c *translator) narrow(op x86.Op, a x86.Reg) x86.Reg {
	r := c.fresh()
	c.Vec(op, 0, a, 0, x86.R(r))
	return r
}

func (c *translator) shifted(op x86.Op, a x86.Reg, count int) x86.Reg {
	if count == 0 {
		return a
	}
	r := c.fresh()
	c.VecShift(op, r, x86.R(a), count)
	return r
}

func (c *translator) repeat(v int64, size int) x86.Reg {
	return c.unary(x86.VBroadcast.Of(size), c.qword(uint64(v)))
}

func (c *translator) copyOf(a x86.Reg) x86.Reg { return c.unary(x86.VLoad.Of(4), x86.R(a)) }

// blend takes the lanes in a mask from b, and the others from a.
func (c *translator) blend(size int, mask, a x86.Reg, b x86.Operand) x86.Reg {
	op := x86.VBlend.Of(size)
	if size < 4 {
		op = [...]x86.Op{1: x86.VBlendBytes, 2: x86.VBlendWords}[size]
	}
	return c.formed(op, x86.Under(mask), a, b)
}

// permute returns a vector whose lanes come from those of a that a function names.
func (c *translator) permute(size int, a x86.Reg, from func(lane int) int) x86.Reg {
	op := x86.VPermute.Of(size)
	if size == 2 {
		op = x86.VPermuteWords
	}
	r := c.unary(x86.VLoad.Of(4), c.table(size, from))
	c.Vec(op, 0, r, r, x86.R(a))
	return r
}

// test sets a mask register by a comparison, for the lanes in another.
func (c *translator) test(op x86.Op, into, within, a x86.Reg, b x86.Operand, imm int) {
	c.VecImm(op, x86.Under(within), into, a, b, imm)
}
