package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/x448/float16"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/surface"
)

// A sampling is one sampler message at work.
type sampling struct {
	*image
	*eu.ImageRequest
	arguments []byte
	offsets   [3]int // added to pixel coordinates
	filter    filter
}

// sample serves a sampler message.
func (s *surfaces) sample(im *image, r *eu.ImageRequest) error {
	if r.SIMD == 0 {
		return errors.New("SIMD4x2 sampling is not modelled")
	}
	header, body := split(r)
	m := sampling{image: im, ImageRequest: r, arguments: body}
	table, channels := s.samplerTable, uint8(0xf)
	if header != nil {
		control := dword(header, 2)
		table, channels = uint64(dword(header, 3)&^31), uint8(^control>>12&0xf)
		for i := range m.offsets {
			m.offsets[i] = int(int32(control<<(20+4*i)) >> 28)
		}
	}
	lookup, err := s.operation(&m, table)
	if err != nil {
		return err
	}
	for mask := r.Mask & (1<<r.SIMD - 1); mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros32(mask)
		var c surface.Color
		if im.format != nil {
			if c, err = lookup(&m, lane); err != nil {
				return err
			}
		}
		m.reply(lane, channels, c)
	}
	return s.noteAccess(im, r)
}

type lookup func(m *sampling, lane int) (surface.Color, error)

// operation picks what a message does for each channel. With one mip level,
// the level of detail changes nothing.
func (s *surfaces) operation(m *sampling, table uint64) (lookup, error) {
	var f lookup
	switch m.SamplerOp {
	case isa.SampleResInfo:
		return (*sampling).sizes, nil
	case isa.SampleLoadLZ:
		return func(m *sampling, lane int) (surface.Color, error) { return m.fetch(lane, [3]int{0, 1, 2}) }, nil
	case isa.SampleLoad:
		if s.gen >= device.Gen9 {
			return func(m *sampling, lane int) (surface.Color, error) { return m.fetch(lane, [3]int{0, 1, 3}) }, nil
		}
		return func(m *sampling, lane int) (surface.Color, error) { return m.fetch(lane, [3]int{0, 2, 3}) }, nil
	case isa.Sample, isa.SampleLZ:
		f = func(m *sampling, lane int) (surface.Color, error) { return m.filtered(lane, 0) }
	case isa.SampleLOD, isa.SampleBias:
		f = func(m *sampling, lane int) (surface.Color, error) { return m.filtered(lane, 1) }
	default:
		return nil, fmt.Errorf("sampler operation %d is not modelled", m.SamplerOp)
	}
	state, err := cached(&s.samplers, table+uint64(m.Sampler)*uint64(command.Sampler.Size(s.gen)), s.parseSampler)
	if err != nil {
		return nil, fmt.Errorf("sampler %d: %w", m.Sampler, err)
	}
	if m.format != nil {
		m.filter = s.filterFor(state, m.format)
	}
	return f, nil
}

// argument returns a channel's value in a row of the payload; rows left out are 0.
func (m *sampling) argument(row, lane int) uint32 {
	if m.HalfIn {
		return uint32(uint16(dword(m.arguments, row*8+lane/2) >> (lane % 2 * 16)))
	}
	return dword(m.arguments, row*int(m.SIMD)+lane)
}

// reply stores the wanted channels of a colour in consecutive rows, as far as
// the reply has room. A SIMD8 reply with room for all four keeps their places.
func (m *sampling) reply(lane int, channels uint8, c surface.Color) {
	rowSize := choose(m.HalfOut, isa.RegBytes, 4*int(m.SIMD))
	keepPlaces := m.SIMD == 8 && len(m.Reply) >= 4*rowSize
	rest := m.Reply
	for i := 0; i < 4 && len(rest) >= rowSize; i++ {
		switch {
		case channels>>i&1 == 0 && !keepPlaces:
			continue
		case channels>>i&1 == 0:
		case !m.HalfOut:
			binary.LittleEndian.PutUint32(rest[4*lane:], c[i])
		case m.format == nil || m.format.Type.IsInteger():
			binary.LittleEndian.PutUint16(rest[2*lane:], uint16(c[i]))
		default:
			binary.LittleEndian.PutUint16(rest[2*lane:], float16.Fromfloat32(math.Float32frombits(c[i])).Bits())
		}
		rest = rest[rowSize:]
	}
}

func (m *sampling) sizes(int) (surface.Color, error) {
	const levels = 1
	return surface.Color{uint32(m.size[0]), uint32(m.size[1]), uint32(m.size[2]), levels}, nil
}

// fetch reads the pixel at the integer coordinates in the given rows.
func (m *sampling) fetch(lane int, rows [3]int) (surface.Color, error) {
	var at [3]int
	for i := range min(m.dimensions+1, 3) {
		if at[i] = int(int32(m.argument(rows[i], lane))) + m.offsets[i]; i == m.dimensions && m.size[i] == 1 {
			at[i] = 0
		}
	}
	c, err := m.read(at, m.format.Complete(surface.Color{}))
	return m.selected(c), err
}

// filtered samples at the float coordinates that start in row first.
func (m *sampling) filtered(lane, first int) (surface.Color, error) {
	var at [3]float32
	for i := range at {
		if bits := m.argument(first+i, lane); m.HalfIn {
			at[i] = float16.Frombits(uint16(bits)).Float32()
		} else {
			at[i] = math.Float32frombits(bits)
		}
	}
	c, err := m.filter.apply(m.image, at, m.offsets)
	return m.selected(c), err
}
