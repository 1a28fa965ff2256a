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
	wrap                       [3]uint64
	linear, normalized, rounds bool
	border                     []byte // from the border colour to its object's end
}

// A filter is a sampler as it applies to one format.
type filter struct {
	*samplerState
	outside surface.Color
}

func (s *surfaces) parseSampler(offset uint64) (*samplerState, error) {
	p, err := s.view(s.dynamicHeap, command.Sampler, offset)
	if err != nil {
		return nil, err
	}
	state := &samplerState{
		linear:     p.Get(command.SamplerMagFilter) != command.FilterNearest,
		normalized: !p.On(command.SamplerUnnormalized), rounds: p.On(command.SamplerRounding),
	}
	for i, field := range command.SamplerWrap {
		switch state.wrap[i] = p.Get(field); state.wrap[i] {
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

func (s *surfaces) filterFor(state *samplerState, format *surface.Format) filter {
	f := filter{samplerState: state}
	first := 0
	if format.Type.IsInteger() && s.gen == device.Gen75 {
		first = command.BorderIntegerOffset / 4
	}
	for i := range f.outside {
		f.outside[i] = dword(state.border, first+i)
	}
	f.outside = format.Complete(f.outside)
	if format.Type.IsInteger() && s.gen == device.Gen7 && s.strict {
		// Gen7 has no border colour for integer formats; the result is undefined.
		f.outside = surface.Color{0xbad0, 0xbad1, 0xbad2, 0xbad3}
	}
	return f
}

// apply filters the pixels around a point.
func (f *filter) apply(im *image, point [3]float32, offsets [3]int) (surface.Color, error) {
	linear := f.linear && !im.format.Type.IsInteger()
	var low, high [3]int
	var weights [3]float32 // of the high pixel
	for i := range im.dimensions {
		first, weight := f.position(point[i], im.size[i], f.wrap[i], linear)
		first += offsets[i]
		low[i], high[i], weights[i] = wrap(first, im.size[i], f.wrap[i]), wrap(first+1, im.size[i], f.wrap[i]), weight
	}
	if i := im.dimensions; i < 3 {
		low[i] = clamp(int(math.RoundToEven(bounded(point[i]))), im.size[i])
	}
	if !linear {
		return im.read(low, f.outside)
	}
	var sum [4]float64
	for corner := range 1 << im.dimensions {
		at, weight := low, 1.0
		for i := range im.dimensions {
			if corner>>i&1 != 0 {
				at[i], weight = high[i], weight*float64(weights[i])
			} else {
				weight *= 1 - float64(weights[i])
			}
		}
		if weight == 0 {
			continue
		}
		c, err := im.read(at, f.outside)
		if err != nil {
			return c, err
		}
		for i := range sum {
			sum[i] += weight * float64(math.Float32frombits(c[i]))
		}
	}
	var c surface.Color
	for i := range c {
		c[i] = math.Float32bits(float32(sum[i]))
	}
	return c, nil
}

// bounded keeps a coordinate where it converts to an integer safely; NaN is 0.
func bounded(x float32) float64 {
	if math.IsNaN(float64(x)) {
		return 0
	}
	return float64(min(max(x, -1<<22), 1<<22))
}

// position returns the first pixel that a coordinate touches, before
// wrapping, and the weight of the pixel after it.
func (f *filter) position(coordinate float32, size int, mode uint64, linear bool) (first int, weight float32) {
	x := bounded(coordinate)
	if f.normalized {
		switch mode {
		case command.WrapRepeat:
			x -= math.Floor(x)
		case command.WrapMirror:
			x = math.Abs(x - 2*math.RoundToEven(x/2))
		}
		x = bounded(float32(x) * float32(size))
	}
	// Hardware keeps 8 bits of fraction and cuts toward zero, also when it
	// rounds: on a UHD 630, -0.3 acts as -76/256.
	x = math.Trunc(x*256+choose(f.rounds, 0.5, 0)) / 256
	if linear {
		x -= 0.5
	}
	floor := math.Floor(x)
	return int(floor), float32(x - floor)
}

// wrap maps a pixel index into the image. A border leaves it outside.
func wrap(i, size int, mode uint64) int {
	switch {
	case uint(i) < uint(size) || mode == command.WrapBorder:
		return i
	case mode == command.WrapRepeat:
		return (i%size + size) % size
	case mode == command.WrapMirror:
		i = (i%(2*size) + 2*size) % (2 * size)
		return min(i, 2*size-1-i)
	}
	return clamp(i, size)
}
