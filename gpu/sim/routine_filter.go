package sim

import (
	"math"

	"clhost/gpu/command"
	"clhost/gpu/sim/eu/x86"
)

// filter is sampling.filter. It returns the first of the four registers that hold the colours.
func (c *coder) filter(point [3]x86.Reg) x86.Reg {
	linear := c.linear && !c.format.Type.IsInteger()
	for i := range c.dimensions {
		axis := x86.Reg(i)
		c.toFixedPoint(point[i], c.size[i], c.wrap[i])
		if linear {
			c.apply(x86.VSub, point[i], point[i], c.integer(steps/2))
			c.weigh(axis, point[i])
		}
		c.shift(x86.VShiftSignedBy, point[i], point[i], fractionBits)
		if linear {
			c.apply(x86.VAdd, upperVec+axis, point[i], c.integer(1))
			c.wrapPixels(upperVec+axis, c.size[i], c.wrap[i])
		}
		c.wrapPixels(point[i], c.size[i], c.wrap[i])
	}
	if i := c.dimensions; i < 3 && c.size[i] > 1 {
		c.clampFloat(point[i], 0, float32(c.size[i]-1))
		c.round(point[i], point[i], x86.RoundNearest)
		c.convert(x86.FToInt, point[i], point[i])
	}
	if !linear {
		c.gather(point)
		return colorVec
	}
	c.blend(point)
	return sumVec
}

// toFixedPoint is filtering.toFixedPoint.
func (c *coder) toFixedPoint(r x86.Reg, size int, mode uint64) {
	if c.normalized {
		c.clampFloat(r, -farthestShare, farthestShare)
		switch mode {
		case command.WrapRepeat:
			c.round(spareVec, r, x86.RoundDown)
			c.apply(x86.FSub, r, r, x86.R(spareVec))
		case command.WrapMirror:
			c.apply(x86.FMul, spareVec, r, c.float(0.5))
			c.round(spareVec, spareVec, x86.RoundNearest)
			c.apply(x86.FMulAdd, r, spareVec, c.float(-2))
			c.apply(x86.VAnd, r, r, c.integer(math.MaxInt32))
		}
		c.apply(x86.FMul, r, r, c.float(float32(size)))
	}
	c.clampFloat(r, -farthestPixel, farthestPixel)
	c.apply(x86.FMul, r, r, c.float(steps))
	if c.rounds {
		c.fill(spareVec, math.Float32bits(0.5))
		c.Vec(x86.FAdd.Of(4), x86.TowardZero, r, r, x86.R(spareVec))
	}
	c.convert(x86.FToInt, r, r)
}

// weigh finds the shares of the two pixels along an axis.
func (c *coder) weigh(axis, fixed x86.Reg) {
	lower, upper := lowerWeightVec+axis, upperWeightVec+axis
	c.apply(x86.VAnd, upper, fixed, c.integer(steps-1))
	c.convert(x86.FFromInt, upper, upper)
	c.apply(x86.FMul, upper, upper, c.float(1.0/steps))
	c.fill(lower, math.Float32bits(1))
	c.apply(x86.FSub, lower, lower, x86.R(upper))
}

// wrapPixels is wrap. Coordinates that repeat have been reduced, so they are at most a pixel outside.
func (c *coder) wrapPixels(r x86.Reg, size int, mode uint64) {
	switch mode {
	case command.WrapEdge, command.WrapMirror:
		c.clampInteger(r, 0, size-1)
	case command.WrapRepeat:
		for _, step := range [...]int{size, -size} {
			c.apply(x86.VAdd, spareVec, r, c.integer(step))
			c.apply(x86.VMinUnsigned, r, r, x86.R(spareVec))
		}
	}
}

// blend is sampling.blend. It sets the four sumVec.
func (c *coder) blend(lower [3]x86.Reg) {
	for i := range x86.Reg(4) {
		c.zero(sumVec + i)
	}
	for corner := range 1 << c.dimensions {
		point := lower
		c.fill(shareVec, math.Float32bits(1))
		for axis := range x86.Reg(c.dimensions) {
			weight := lowerWeightVec + axis
			if corner>>axis&1 != 0 {
				point[axis], weight = upperVec+axis, upperWeightVec+axis
			}
			c.apply(x86.FMul, shareVec, shareVec, x86.R(weight))
		}
		c.gather(point)
		c.Vec(x86.VTest.Of(4), 0, spareMask, shareVec, x86.R(shareVec))
		for i := range x86.Reg(4) {
			c.apply(x86.FMul, spareVec, shareVec, x86.R(colorVec+i))
			c.Vec(x86.FAdd.Of(4), x86.Under(spareMask), sumVec+i, sumVec+i, x86.R(spareVec))
		}
	}
}
