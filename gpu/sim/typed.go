package sim

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/surface"
)

func dword(registers []byte, i int) uint32 {
	if 4*i+4 > len(registers) {
		return 0
	}
	return binary.LittleEndian.Uint32(registers[4*i : 4*i+4])
}

// registerOf returns one of some registers, or nothing if there are too few.
func registerOf(registers []byte, i int) []byte {
	return registers[min(i*isa.RegBytes, len(registers)):min((i+1)*isa.RegBytes, len(registers))]
}

// split returns a message's header, which may be nil, and the rest of its payload.
func split(r *eu.ImageRequest) (header, body []byte) {
	if r.Header && len(r.Payload) >= isa.RegBytes {
		return r.Payload[:isa.RegBytes], r.Payload[isa.RegBytes:]
	}
	return nil, r.Payload
}

// noteAccess checks, in strict mode, that the sampler's cache cannot hold old pixels.
func (s *surfaces) noteAccess(im *image, r *eu.ImageRequest) error {
	switch {
	case !s.strict || im.format == nil:
	case r.Write:
		s.hazards.noteWrite(im.base, im.bytes)
	case r.Kind == isa.MsgSample && slices.ContainsFunc(s.hazards.staleTextures, extent{im.base, im.base + im.bytes}.overlaps):
		return errors.New("an earlier dispatch wrote it, so a PIPE_CONTROL must first invalidate the texture cache, and on Gen7 flush the render cache and the data cache")
	}
	return nil
}

// typed reads or writes a pixel for each of eight channels.
func (s *surfaces) typed(im *image, r *eu.ImageRequest) error {
	if s.strict && im.format != nil {
		if err := firstBroken(
			rule{r.Write && !im.format.Writable, "typed writes cannot store its format"},
			rule{!r.Write && !typedReadable(s.gen, im.format), "typed reads cannot load its format"},
		); err != nil {
			return err
		}
	}
	if im.format == nil {
		clear(r.Reply)
		return nil
	}
	const lanes = 8
	_, body := split(r)
	coordinates, channels := typedRows(im, r)
	if r.Site != nil {
		s.routines.offer(typedRecipe(im, r), im, r)
	}
	var at [3]row
	for i, from := range coordinates {
		if from != absent {
			copy(bytesOf(&at[i]), registerOf(body, from))
		}
	}
	var colors surface.Rows
	mask := r.Mask & (1<<lanes - 1)
	if !r.Write {
		im.read(&at[0], &at[1], &at[2], mask, &surface.Color{}, &colors, r.Touched)
		reply(r, mask, r.Channels, &colors, nil)
		return nil
	}
	for i, from := range channels {
		if from != absent {
			copy(bytesOf(&colors[i]), registerOf(body, from))
		}
	}
	var offsets [surface.Lanes]int
	mask &^= im.locate(&at[0], &at[1], &at[2], lanes, &offsets)
	// The channels that write close ranks.
	n := bits.TrailingZeros32(^mask)
	for rest := mask &^ (1<<n - 1); rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		offsets[n] = offsets[lane]
		for i := range colors {
			colors[i][n] = colors[i][lane]
		}
		n++
	}
	im.format.Scatter(im.data, offsets[:n], &colors)
	im.touch(r.Touched, offsets[:n], 1<<n-1)
	return s.noteAccess(im, r)
}

// typedRows returns the rows of the payload that hold each coordinate, and each channel of a write.
func typedRows(im *image, r *eu.ImageRequest) (coordinates [3]int, channels [4]int) {
	for i := range coordinates {
		coordinates[i] = choose(i < int(r.Params) && i <= im.dimensions, i, absent)
	}
	for i := range channels {
		before := bits.OnesCount8(r.Channels & (1<<i - 1))
		channels[i] = choose(r.Write && r.Channels>>i&1 != 0, int(r.Params)+before, absent)
	}
	return coordinates, channels
}

func typedRecipe(im *image, r *eu.ImageRequest) *recipe {
	coordinates, channels := typedRows(im, r)
	p := newRecipe(im, r, coordinates)
	p.write, p.reply, p.selects = r.Write, replyRows(r, r.Channels), unselected
	for i, row := range channels {
		p.colors[i] = rowAt(r, row)
	}
	return p
}

// typedReadable reports whether the data port can convert a format as it reads.
func typedReadable(gen device.Gen, f *surface.Format) bool {
	normalized := !f.Type.IsInteger() && f.Type != surface.Float && f.Type != surface.Half
	switch {
	case !f.Writable || f.Order == surface.BGRA:
		return false
	case normalized:
		return gen.Has(device.NormalizedTypedReads)
	case f.Order == surface.R && f.Type.Size() == 4:
		return true
	case f.Type == surface.Uint8 || f.Type == surface.Uint16:
		return gen.Has(device.SmallTypedReads)
	}
	return gen.Has(device.AllTypedReads)
}

// clamp returns the index nearest to i of size elements.
func clamp(i, size int) int { return min(max(i, 0), size-1) }
