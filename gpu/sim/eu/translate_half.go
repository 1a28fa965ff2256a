package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// Native code computes halves as floats. A float has more than twice a half's
// precision, so the sum or product of two halves can be rounded twice without
// harm. Other results are first rounded to odd, as the interpreter's are.

// halfSource returns a source of halves as floats.
func (c *translator) halfSource(o *op, p *operand) x86.Reg {
	switch direct := p.kind == inRegister && p.offsets == nil && !p.isFlag(); {
	case p.kind == immediate:
		return c.repeat(floatPattern(float64(halfValues()[uint16(p.value)]), 4), 4)
	case direct && o.n > 1 && p.step == 0 && o.Op == isa.Mad && c.Lowering == nil && c.holder(repeatedHalf, p.at, 2) == 0:
		// A matrix product takes each half of a register in turn, so convert them all once.
		within := p.at % isa.RegBytes
		r := c.permute(4, c.readAs(packedHalves, p.at-within, isa.RegBytes), func(int) int { return within / 2 })
		c.remember(r, repeatedHalf, p.at, 2)
		return r
	case direct && (o.n == 1 || p.step == 0):
		return c.readAs(repeatedHalf, p.at, 2)
	case direct && p.step == 2:
		return c.readAs(packedHalves, p.at, 2*o.n)
	}
	return c.unary(x86.FFromHalf, x86.R(c.narrow(x86.VNarrowToWords, c.source(o, p, 4))))
}

// toHalves rounds floats, and packs them at the start of a vector.
func (c *translator) toHalves(r x86.Reg, how rounding) x86.Reg {
	halves := c.fresh()
	c.VecImm(x86.FToHalf, 0, r, 0, x86.R(halves), roundingModes[how]&3)
	return halves
}

// roundToHalves rounds floats to halves, and leaves them as floats.
func (c *translator) roundToHalves(r x86.Reg, how rounding) x86.Reg {
	return c.unary(x86.FFromHalf, x86.R(c.toHalves(r, how)))
}

// halfResult writes floats to a destination of halves.
func (c *translator) halfResult(o *op, p *operand, r x86.Reg) {
	halves := c.toHalves(r, c.mode().rounding())
	if p.kind == inRegister && !p.isFlag() && p.at%2 == 0 && (o.n == 1 || p.step == 2) {
		c.mergeResult(o, p, halves)
	} else {
		c.result(o, p, c.unary(x86.VExtendUW, x86.R(halves)), 4)
	}
}

// hasOnlyHalves reports whether all that an instruction reads is halves.
func (o *op) hasOnlyHalves() bool { return o.execType == isa.HF }

// needsOdd reports whether rounding to a float and then to a half could differ from rounding once.
func (c *translator) needsOdd(o *op) bool {
	fused := o.Op == isa.Mad || o.Op == isa.Mac
	return o.resultType() == isa.HF && c.mode().rounding() == toNearest && (fused || !o.hasOnlyHalves())
}

// toOdd is given a result rounded both ways, and takes the odd one. If they are
// equal but for the sign of zero, the upper is what rounding to nearest gives.
func (c *translator) toOdd(down, up x86.Reg) x86.Reg {
	c.Vec(x86.VTest.Of(4), 0, otherMask, down, c.each(1))
	return c.blend(4, otherMask, up, x86.R(down))
}
