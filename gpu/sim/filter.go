package sim

import (
	"fmt"
	"math"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/surface"
)

// samplerState is parsed SAMPLER_STATE.
type samplerState struct {
	filtering
	border []byte // from the border colour to its object's end
}

type filtering struct {
	wrap                       [3]uint64
	linear, normalized, rounds bool
}

func (s *surfaces) parseSampler(offset uint64) (*samplerState, error) {
	p, err := s.view(s.dynamicHeap, command.Sampler, offset)
	if err != nil {
		return nil, err
	}
	state := &samplerState{filtering: filtering{
		linear:     p.Get(command.SamplerMagFilter) != command.FilterNearest,
		normalized: !p.On(command.SamplerUnnormalized), rounds: p.On(command.SamplerRounding),
	}}
	for i, field := range command.SamplerWrap {
		state.wrap[i] = p.Get(field)
		switch state.wrap[i] {
		case command.WrapRepeat, command.WrapMirror, command.WrapEdge:
		case command.WrapBorder:
			if _, err := s.dynamicHeap.bytes(s.memory, "the border colour", p.Get(command.SamplerBorder), 16); err != nil {
				return nil, err
			}
			state.border = s.memory.From(s.dynamicHeap.base + p.Get(command.SamplerBorder))
		default:
			return nil, fmt.Errorf("address control mode %d is not modelled", state.wrap[i])
		}
	}
	return state, firstBroken(rule{p.On(command.SamplerDisabled), "it is disabled"})
}

// border returns the colour outside an image.
func (s *surfaces) border(state *samplerState, format *surface.Format) (c surface.Color) {
	first := 0
	switch integer := format.Type.IsInteger(); {
	case state.border == nil:
		return c
	case integer && s.gen.Has(device.SeparateIntegerBorders):
		first = command.BorderIntegerOffset / 4
	case integer && !s.gen.Has(device.IntegerBorders) && s.strict:
		return surface.Color{0xbad0, 0xbad1, 0xbad2, 0xbad3}
	}
	for i := range c {
		c[i] = dword(state.border, first+i)
	}
	return format.Complete(c)
}

// Coordinates have this many steps to a pixel.
const (
	fractionBits = 8
	steps        = 1 << fractionBits
)

// Coordinates are bounded, in shares of the image and then in pixels, so that a float holds each step.
const farthestShare, farthestPixel = 1 << 22, 1 << 16

// filter samples at the float coordinates in the given rows of the payload.
func (m *sampling) filter(state *samplerState, outside surface.Color, rows [3]int) {
	linear := state.linear && !m.format.Type.IsInteger()
	// Each axis has the pixels below and above the point, and the weight of the latter.
	var pixels [3][2]row
	var weights [3]row
	for i := range m.dimensions {
		at := &weights[i]
		m.coordinate(rows[i], at)
		state.toFixedPoint(at[:m.SIMD], m.size[i], state.wrap[i])
		shift := m.offsets[i]*steps - choose[int32](linear, steps/2, 0)
		for side := range choose(linear, 2, 1) {
			toPixels(pixels[i][side][:m.SIMD], at, shift+int32(side)*steps, int32(m.size[i]), state.wrap[i])
		}
		for lane := range choose(linear, len(at), 0) {
			at[lane] = (at[lane] + shift) & (steps - 1)
		}
	}
	if i := m.dimensions; i < 3 && m.size[i] > 1 {
		layers := &pixels[i][0]
		m.coordinate(rows[i], layers)
		for lane, x := range layers {
			layers[lane] = int32(clamp(int(math.RoundToEven(bounded(x, farthestPixel))), m.size[i]))
		}
	}
	if linear {
		m.timeFiltering()
		m.blend(&pixels, &weights, &outside)
	} else {
		m.read(&pixels[0][0], &pixels[1][0], &pixels[2][0], m.mask, &outside, &m.colors, m.Touched)
	}
	m.applySelects(&m.colors)
}

// timeFiltering slows the sampler for the widest pixels, and for a third dimension.
func (m *sampling) timeFiltering() {
	if m.Touched != nil {
		m.Touched.Cycles *= choose(m.pixel > 8, 4, 1) * choose(m.dimensions == 3, 2, 1)
	}
}

// toPixels finds the pixel that each coordinate, after a shift, lies in.
func toPixels(pixels []int32, coordinates *row, shift, size int32, mode uint64) {
	for lane := range min(len(pixels), len(coordinates)) {
		pixels[lane] = wrap((coordinates[lane]+shift)>>fractionBits, size, mode)
	}
}

// blend adds up the pixels at the corners around each point.
func (m *sampling) blend(pixels *[3][2]row, weights *[3]row, outside *surface.Color) {
	var sums [4][surface.Lanes]float32
	for corner := range 1 << m.dimensions {
		u, v, r := corner&1, corner>>1&1, corner>>2
		m.read(&pixels[0][u], &pixels[1][v], &pixels[2][r], m.mask, outside, &m.colors, m.Touched)
		// The lower pixel's share is steps less the weight, and the upper one's is the weight.
		wholeU, wholeV, wholeR := int32(1-u)*steps, int32(1-v)*steps, int32(1-r)*steps
		for lane := range min(int(m.SIMD), surface.Lanes) {
			share := (weights[0][lane] - wholeU) * (weights[1][lane] - wholeV) * (weights[2][lane] - wholeR)
			// A pixel with no weight has no effect, even if it is infinite.
			if share != 0 {
				w := float32(max(share, -share)) / (steps * steps * steps)
				sums[0][lane] += float32(w * math.Float32frombits(m.colors[0][lane]))
				sums[1][lane] += float32(w * math.Float32frombits(m.colors[1][lane]))
				sums[2][lane] += float32(w * math.Float32frombits(m.colors[2][lane]))
				sums[3][lane] += float32(w * math.Float32frombits(m.colors[3][lane]))
			}
		}
	}
	for i := range sums {
		copy(bytesOf(&m.colors[i]), bytesOf(&sums[i]))
	}
}

// bounded returns the float with some bits, or the nearest within a limit; NaN is 0.
func bounded(bits int32, limit float32) float64 {
	x := math.Float32frombits(uint32(bits))
	switch {
	case math.Float32bits(x)<<1 <= math.Float32bits(limit)<<1:
		return float64(x)
	case x > 0:
		return float64(limit)
	case x < 0:
		return float64(-limit)
	}
	return 0
}

// toFixedPoint converts the bits of floats, in place, to steps from the image's edge.
func (state *filtering) toFixedPoint(coordinates []int32, size int, mode uint64) {
	rounding := choose(state.rounds, 0.5, 0)
	if state.normalized {
		denormalize(coordinates, size, mode)
	}
	for lane, bits := range coordinates {
		x := bounded(bits, farthestPixel)
		// Hardware cuts toward zero, also when it rounds: on a UHD 630, -0.3 acts as -76/256.
		coordinates[lane] = int32(x*steps + rounding)
	}
}

// denormalize converts the bits of floats, in place, from shares of the image to pixels.
func denormalize(coordinates []int32, size int, mode uint64) {
	for lane, bits := range coordinates {
		x := bounded(bits, farthestShare)
		switch mode {
		case command.WrapRepeat:
			x -= math.Floor(x)
		case command.WrapMirror:
			x = math.Abs(x - 2*math.RoundToEven(x/2))
		}
		coordinates[lane] = int32(math.Float32bits(float32(x) * float32(size)))
	}
}

// wrap maps a pixel index into the image. A border leaves it outside.
func wrap(i, size int32, mode uint64) int32 {
	if uint32(i) < uint32(size) {
		return i
	}
	return wrapOutside(i, size, mode)
}

func wrapOutside(i, size int32, mode uint64) int32 {
	switch mode {
	case command.WrapEdge:
		return min(max(i, 0), size-1)
	case command.WrapRepeat:
		return (i%size + size) % size
	case command.WrapMirror:
		i = (i%(2*size) + 2*size) % (2 * size)
		return min(i, 2*size-1-i)
	}
	return i
}
