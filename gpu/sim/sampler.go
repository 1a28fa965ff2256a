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

// sample serves a sampler message. With one mip level, the level of detail changes nothing.
func (s *surfaces) sample(im *image, r *eu.ImageRequest) error {
	if r.SIMD != 8 && r.SIMD != 16 {
		return errors.New("SIMD4x2 sampling is not modelled")
	}
	header, body := split(r)
	m := sampling{image: im, ImageRequest: r, arguments: body, mask: r.Mask & (1<<r.SIMD - 1)}
	table, channels := s.samplerTable, uint8(0xf)
	if header != nil {
		if s.gen.Has(device.BindlessSamplers) && dword(header, 3)&1 != 0 {
			return errors.New("the header chooses the heap of bindless samplers, which is not modelled")
		}
		control := dword(header, 2)
		table, channels = uint64(dword(header, 3)&^31), uint8(^control>>12&0xf)
		for i := range m.offsets {
			m.offsets[i] = int32(control<<(20+4*i)) >> 28
		}
	}
	rows, floats, known := coordinateRows(s.gen, r.SamplerOp)
	outside, how := im.black, filtering{}
	for i := range rows {
		if i > im.dimensions || i == im.dimensions && im.size[i] <= 1 {
			rows[i] = absent
		}
	}
	switch {
	case im.format == nil:
	case r.SamplerOp == isa.SampleResInfo:
		m.sizes()
	case !known:
		return fmt.Errorf("sampler operation %d is not modelled", r.SamplerOp)
	case !floats:
		m.fetch(rows)
	default:
		state, err := s.samplers.get(table+uint64(r.Sampler)*uint64(command.Sampler.Size(s.gen)), s.parseSampler)
		if err != nil {
			return fmt.Errorf("sampler %d: %w", r.Sampler, err)
		}
		outside, how = s.border(state, im.format), state.filtering
		m.filter(state, outside, rows)
	}
	reply(r, m.mask, channels, &m.colors, im.format)
	if r.Site != nil && known && im.format != nil && m.offsets == [3]int32{} {
		p := newRecipe(im, r, rows)
		p.reply, p.outside, p.filters, p.filtering = replyRows(r, channels), outside, floats, how
		s.routines.offer(p, im, r)
	}
	return s.noteAccess(im, r)
}

// coordinateRows returns the rows of the payload in which an operation that reads pixels has its coordinates.
func coordinateRows(gen device.Gen, op isa.SamplerOp) (rows [3]int, floats, known bool) {
	switch op {
	case isa.SampleLoadLZ:
		return [3]int{0, 1, 2}, false, true
	case isa.SampleLoad:
		return choose(gen.Has(device.LevelZeroSampling), [3]int{0, 1, 3}, [3]int{0, 2, 3}), false, true
	case isa.Sample, isa.SampleLZ:
		return [3]int{0, 1, 2}, true, true
	case isa.SampleLOD, isa.SampleBias:
		return [3]int{1, 2, 3}, true, true
	}
	return rows, false, false
}

// A sampling is one sampler message at work.
type sampling struct {
	*image
	*eu.ImageRequest
	arguments []byte
	mask      uint32
	offsets   [3]int32 // added to pixel coordinates
	colors    surface.Rows
}

// argument reads a row of the payload; rows left out are 0.
func (m *sampling) argument(index int, to *row) {
	n := int(m.SIMD)
	switch {
	case m.HalfIn:
		for lane := range n {
			to[lane] = int32(int16(dword(m.arguments, 8*index+lane/2) >> (lane % 2 * 16)))
		}
	case 4*n*(index+1) <= len(m.arguments):
		copy(bytesOf(to), m.arguments[4*n*index:][:4*n])
	}
}

// coordinate reads a row of the payload as the bits of floats.
func (m *sampling) coordinate(index int, to *row) {
	if m.argument(index, to); m.HalfIn {
		for lane, half := range to {
			to[lane] = int32(math.Float32bits(float16.Frombits(uint16(half)).Float32()))
		}
	}
}

func (m *sampling) sizes() {
	const levels = 1
	for i, size := range [...]int{m.size[0], m.size[1], m.size[2], levels} {
		for lane := range m.colors[i] {
			m.colors[i][lane] = uint32(size)
		}
	}
}

// fetch reads the pixels at the integer coordinates in the given rows.
func (m *sampling) fetch(rows [3]int) {
	var at [3]row
	for i := range at {
		if rows[i] != absent {
			m.argument(rows[i], &at[i])
			for lane := range at[i] {
				at[i][lane] += m.offsets[i]
			}
		}
	}
	m.read(&at[0], &at[1], &at[2], m.mask, &m.black, &m.colors, m.Touched)
	m.applySelects(&m.colors)
}

// replyRows returns where the reply has each channel. The wanted ones take consecutive rows, as far
// as it has room. The sampler's SIMD8 reply keeps their places if it has room for all four.
func replyRows(r *eu.ImageRequest, channels uint8) (rows [4]int) {
	rowSize := choose(r.HalfOut, isa.RegBytes, 4*int(r.SIMD))
	keepPlaces := r.Kind == isa.MsgSample && r.SIMD == 8 && len(r.Reply) >= 4*rowSize
	at := 0
	for i := range rows {
		wanted := channels>>i&1 != 0
		rows[i] = choose(wanted && at+rowSize <= len(r.Reply), at, absent)
		if wanted || keepPlaces {
			at += rowSize
		}
	}
	return rows
}

// reply stores the wanted channels of the lanes in mask.
func reply(r *eu.ImageRequest, mask uint32, channels uint8, colors *surface.Rows, format *surface.Format) {
	for i, at := range replyRows(r, channels) {
		switch {
		case at == absent:
		case r.HalfOut:
			storeHalves(r.Reply[at:], &colors[i], mask, format == nil || format.Type.IsInteger())
		case mask == 1<<r.SIMD-1:
			copy(r.Reply[at:][:4*r.SIMD], bytesOf(&colors[i]))
		default:
			for lanes := mask; lanes != 0; lanes &= lanes - 1 {
				lane := bits.TrailingZeros32(lanes) % surface.Lanes
				binary.LittleEndian.PutUint32(r.Reply[at+4*lane:], colors[i][lane])
			}
		}
	}
}

func storeHalves(to []byte, values *[surface.Lanes]uint32, mask uint32, integers bool) {
	for ; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros32(mask) % surface.Lanes
		half := uint16(values[lane])
		if !integers {
			half = float16.Fromfloat32(math.Float32frombits(values[lane])).Bits()
		}
		binary.LittleEndian.PutUint16(to[2*lane:], half)
	}
}
