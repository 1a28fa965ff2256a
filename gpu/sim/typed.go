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
	if 4*i >= len(registers) {
		return 0
	}
	return binary.LittleEndian.Uint32(registers[4*i:])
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
		s.hazards.noteWrite(im.object)
	case r.Kind == isa.MsgSample && slices.Contains(s.hazards.staleTextures, im.object):
		return errors.New("an earlier dispatch wrote it, so a PIPE_CONTROL must first invalidate the texture cache")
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
	_, body := split(r)
	for mask := r.Mask & 0xff; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros32(mask)
		var at [3]int
		for i := range min(int(r.Params), im.dimensions+1, 3) {
			at[i] = int(dword(body, 8*i+lane))
		}
		var err error
		if r.Write {
			err = im.store(at, r.Channels, body[min(int(r.Params)*isa.RegBytes+4*lane, len(body)):])
		} else {
			err = im.load(at, r.Channels, r.Reply[min(4*lane, len(r.Reply)):])
		}
		if err != nil {
			return err
		}
	}
	return s.noteAccess(im, r)
}

// store writes a pixel from components that lie a register apart.
func (im *image) store(at [3]int, channels uint8, data []byte) error {
	if !im.contains(at) {
		return nil
	}
	var c surface.Color
	for i, row := 0, 0; i < 4; i++ {
		if channels>>i&1 != 0 {
			c[i] = dword(data, 8*row)
			row++
		}
	}
	bytes := im.locate(at)
	if bytes == nil {
		return errOutsideObject
	}
	im.format.Encode(bytes, c)
	return nil
}

// load is the reverse of store.
func (im *image) load(at [3]int, channels uint8, reply []byte) error {
	c, err := im.read(at, surface.Color{})
	for i, row := 0, 0; i < 4 && row*isa.RegBytes < len(reply); i++ {
		if channels>>i&1 != 0 {
			binary.LittleEndian.PutUint32(reply[row*isa.RegBytes:], c[i])
			row++
		}
	}
	return err
}

// typedReadable reports whether the data port can convert a format as it reads.
func typedReadable(gen device.Gen, f *surface.Format) bool {
	normalized := !f.Type.IsInteger() && f.Type != surface.Float && f.Type != surface.Half
	switch {
	case !f.Writable || f.Order == surface.BGRA:
		return false
	case normalized:
		return gen >= device.Gen11
	case f.Order == surface.R && f.Type.Size() == 4:
		return true
	case f.Type == surface.Uint8 || f.Type == surface.Uint16:
		return gen >= device.Gen75
	}
	return gen >= device.Gen9
}

// mediaBlock moves a rectangle of bytes. Reads beyond an edge repeat the
// pixels on it, and writes there are dropped.
func (im *image) mediaBlock(r *eu.ImageRequest) error {
	header, registers := split(r)
	if !r.Write {
		registers = r.Reply
	}
	if im.format == nil {
		clear(r.Reply)
		return nil
	}
	left, top := int(int32(dword(header, 0))), int(int32(dword(header, 1)))
	width, height := int(dword(header, 2)&0x3f)+1, int(dword(header, 2)>>16&0x3f)+1
	pitch := max(4, 1<<bits.Len(uint(width-1)))
	if (height-1)*pitch+width > len(registers) {
		return errors.New("the media block is larger than its registers")
	}
	for i := range width * height {
		x, register := left+i%width, &registers[i/width*pitch+i%width]
		at := [3]int{x >> bits.TrailingZeros(uint(im.pixel)), top + i/width, 0}
		if r.Write && !im.contains(at) {
			continue
		}
		pixel := im.locate([3]int{clamp(at[0], im.size[0]), clamp(at[1], im.size[1]), 0})
		switch {
		case pixel == nil:
			return errOutsideObject
		case r.Write:
			pixel[x&(im.pixel-1)] = *register
		default:
			*register = pixel[x&(im.pixel-1)]
		}
	}
	return nil
}

// clamp returns the index nearest to i of size elements.
func clamp(i, size int) int { return min(max(i, 0), size-1) }
