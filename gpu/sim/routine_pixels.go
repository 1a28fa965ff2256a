package sim

import (
	"slices"

	"clhost/gpu/sim/eu"
	"clhost/gpu/sim/eu/x86"
	"clhost/gpu/surface"
)

// locate is image.locate. It sets offsetVec and insideMask.
func (c *coder) locate(point [3]x86.Reg) {
	c.Mask(x86.MaskCopy, insideMask, sendingMask)
	c.fill(xVec, uint32(c.originX))
	c.fill(yVec, uint32(c.originY))
	for i, step := range [...]struct{ x, y int }{{c.stride, 0}, {c.vX, c.vY}, {0, c.rY}} {
		if c.coordinates[i] == absent && (!c.filters || i >= c.dimensions) {
			continue
		}
		c.VecImm(x86.VCompareUnsigned.Of(4), x86.Under(insideMask), insideMask, point[i], c.integer(c.size[i]), x86.IsLess)
		c.addMultiple(xVec, point[i], step.x)
		c.addMultiple(yVec, point[i], step.y)
	}
	if c.Tiling == surface.Linear {
		c.convert(x86.VLoad, offsetVec, xVec)
		c.addMultiple(offsetVec, yVec, c.Pitch)
		return
	}
	rows := surface.TileY.Height()
	c.apply(x86.VAnd, offsetVec, xVec, c.integer(surface.Run-1))
	c.apply(x86.VAnd, rawVec, xVec, c.integer(-surface.Run))
	c.addMultiple(offsetVec, rawVec, rows)
	c.apply(x86.VAnd, rawVec, yVec, c.integer(rows-1))
	c.addMultiple(offsetVec, rawVec, surface.Run)
	if c.Swizzle != 0 {
		c.shift(x86.VShiftRightBy, rawVec, offsetVec, 3)
		c.apply(x86.VAnd, rawVec, rawVec, c.integer(c.Swizzle))
		c.apply(x86.VXor, offsetVec, offsetVec, x86.R(rawVec))
	}
	c.apply(x86.VAnd, rawVec, yVec, c.integer(-rows))
	c.addMultiple(offsetVec, rawVec, c.Pitch)
}

// gather is image.read. It sets the four colorVec.
func (c *coder) gather(point [3]x86.Reg) {
	c.locate(point)
	stored, size := c.format.Order.Stored(), c.format.Type.Size()
	for i, channel := range stored {
		at := i * size
		if at%4 == 0 {
			c.gatherDword(at)
		}
		c.decode(colorVec+x86.Reg(channel), at%4)
	}
	// A marker that survives completion names the channel that another repeats.
	markers := surface.Color{0xa0, 0xa1, 0xa2, 0xa3}
	for i, value := range c.format.Complete(markers) {
		to := colorVec + x86.Reg(i)
		if from := slices.Index(markers[:], value); from < 0 {
			c.fill(to, value)
		} else if from != i {
			c.convert(x86.VLoad, to, colorVec+x86.Reg(from))
		}
	}
	for i, value := range c.outside {
		color := colorVec + x86.Reg(i)
		c.fill(spareVec, value)
		c.Vec(x86.VBlend.Of(4), x86.Under(insideMask), color, spareVec, x86.R(color))
	}
}

// gatherDword reads each pixel into rawVec, from one of its bytes on.
func (c *coder) gatherDword(at int) {
	offsets := offsetVec
	if c.pixel < 4 {
		// The last pixels are read as the end of a dword, since the image may end its object.
		offsets = xVec
		c.apply(x86.VMinUnsigned, offsets, offsetVec, c.integer(c.reach()-4))
	}
	c.zero(rawVec)
	c.Mask(x86.MaskCopy, spareMask, insideMask)
	c.Vec(x86.VGather.Of(4), c.width()|x86.Under(spareMask), rawVec, 0, x86.At(eu.RoutinePixels, at).Indexed(offsets, 1))
	if c.pixel < 4 {
		c.apply(x86.VSub, spareVec, offsetVec, x86.R(offsets))
		c.shift(x86.VShiftLeftBy, spareVec, spareVec, 3)
		c.apply(x86.VShiftRight, rawVec, rawVec, x86.R(spareVec))
	}
}

// decode converts the channel that starts at a byte of rawVec.
func (c *coder) decode(to x86.Reg, at int) {
	kind, width := c.format.Type, 8*c.format.Type.Size()
	if width == 32 {
		c.convert(x86.VLoad, to, rawVec)
		return
	}
	least, most := kind.Range()
	c.shift(x86.VShiftLeftBy, to, rawVec, 32-width-8*at)
	c.shift(choose(least < 0, x86.VShiftSignedBy, x86.VShiftRightBy), to, to, 32-width)
	switch {
	case kind == surface.Half:
		c.Vec(x86.VNarrowToWords, 0, to, 0, x86.R(to))
		c.Vec(x86.FFromHalf, 0, to, 0, x86.R(to))
	case !kind.IsInteger():
		if least < 0 {
			c.apply(x86.VMax, to, to, c.integer(-most))
		}
		c.convert(x86.FFromInt, to, to)
		c.apply(x86.FDiv, to, to, c.float(float32(most)))
	}
}

// encode converts a channel to what is stored, and clears the rest of its dword.
func (c *coder) encode(r x86.Reg) {
	kind := c.format.Type
	least, most := kind.Range()
	switch {
	case kind.Size() == 4:
		return
	case kind == surface.Half:
		c.VecImm(x86.FToHalf, 0, r, 0, x86.R(r), 0)
		c.Vec(x86.VExtendUW, 0, r, 0, x86.R(r))
	case !kind.IsInteger():
		c.clampFloat(r, float32(max(least, -1)), 1)
		c.apply(x86.FMul, r, r, c.float(float32(most)))
		c.round(r, r, x86.RoundNearest)
		c.convert(x86.FToInt, r, r)
	case least < 0:
		c.clampInteger(r, least, most)
	default:
		c.apply(x86.VMinUnsigned, r, r, c.integer(most))
	}
	c.apply(x86.VAnd, r, r, c.integer(most-least))
}

// scatter is the write of surfaces.typed. It packs the pixels in spare rows, after
// their offsets, and stores them one by one.
func (c *coder) scatter(point [3]x86.Reg) {
	c.locate(point)
	c.Vec(x86.VStore.Of(4), c.width(), offsetVec, 0, c.spareRow(0))
	size := c.format.Type.Size()
	for i, channel := range c.format.Order.Stored() {
		at := i * size
		if at%4 == 0 {
			c.zero(rawVec)
		}
		c.loadRow(colorVec, c.colors[channel])
		c.encode(colorVec)
		c.addMultiple(rawVec, colorVec, 1<<(at%4*8))
		if end := at + size; end%4 == 0 || end == c.pixel {
			c.Vec(x86.VStore.Of(4), c.width(), rawVec, 0, c.spareRow(1+at/4))
		}
	}

	const lanes, lane, offset = x86.AX, x86.CX, x86.DX
	store := [...]x86.Op{1: x86.Store8, 2: x86.Store16, 4: x86.Store}[min(c.pixel, 4)]
	// Only the first four registers have a low byte without a prefix.
	value := choose(c.pixel == 1, lane, x86.Scratch)
	next, done := c.NewLabel(), c.NewLabel()
	c.Mask(x86.MaskToInt, lanes, insideMask)
	c.Int(x86.Test, lanes, x86.R(lanes))
	c.JumpIf(x86.Zero, done)
	c.Place(next)
	c.Int(x86.TrailingZeros, lane, x86.R(lanes))
	c.Int(x86.Load, offset, c.spareRow(0).Indexed(lane, 4))
	for at := 0; at < c.pixel; at += 4 {
		c.Int(x86.Load, value, c.spareRow(1+at/4).Indexed(lane, 4))
		c.Int(store, value, x86.At(eu.RoutinePixels, at).Indexed(offset, 1))
	}
	c.Bits(x86.ClearLowest, 1, lanes, x86.R(lanes))
	c.JumpIf(x86.NotZero, next)
	c.Place(done)
}
