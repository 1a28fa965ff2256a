package sim

import (
	"errors"
	"fmt"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/sim/eu"
	"clhost/gpu/surface"
)

// An image is parsed surface state. Only its first mip level is modelled.
type image struct {
	format *surface.Format // nil for a null surface
	object *eu.Object
	data   []byte // from its base to its object's end

	// dimensions counts the coordinates that are filtered. The next one picks
	// the layer of an array, and is ignored otherwise.
	dimensions int
	size       [3]int // pixels along each coordinate, or layers
	selects    [4]uint8

	pixel, stride, pitch int // bytes of a pixel, between pixels and between rows
	tiling               uint64
	// A layer or slice lies layerX pixels right of and layerY rows below the last.
	originX, originY, layerX, layerY int
}

var errOutsideObject = errors.New("a pixel lies outside the surface's object")

func (s *surfaces) parseImage(index uint8) (*image, error) {
	p, err := s.state(int(index))
	kind := uint64(command.SurfaceNull)
	if err == nil {
		kind = p.Get(command.SurfaceType)
	}
	if kind == command.SurfaceNull {
		return &image{}, err
	}
	base := p.Get(command.SurfaceBase)
	im := &image{format: surface.ByCode(uint16(p.Get(command.SurfaceFormat))), object: s.memory.Find(base), data: s.memory.From(base)}
	switch {
	case im.format == nil:
		return nil, fmt.Errorf("format %#x is not modelled for images", p.Get(command.SurfaceFormat))
	case im.object == nil:
		return nil, fmt.Errorf("its address %#x lies outside the submitted objects", base)
	case kind > command.Surface3D && kind != command.SurfaceBuffer:
		return nil, fmt.Errorf("surface type %d is not modelled", kind)
	}
	for i, field := range command.SurfaceSelect {
		im.selects[i] = uint8(choose(p.Has(field), p.Get(field), uint64(command.SelectRed+i)))
	}
	im.pixel, im.pitch = im.format.Size(), int(p.Get(command.SurfacePitch))+1
	if kind == command.SurfaceBuffer {
		im.dimensions, im.size, im.stride = 1, [3]int{int(p.BufferLength()), 1, 1}, im.pitch
		return im, nil
	}
	im.layOut(s.gen, p)
	if !s.strict {
		return im, nil
	}
	tileWidth := map[uint64]int{command.TileX: 512, command.TileY: 128}[im.tiling]
	return im, firstBroken(
		rule{tileWidth != 0 && (base%4096 != 0 || im.pitch%tileWidth != 0), "a tiled surface must be whole tiles, and start on one"},
		rule{int(base)%im.pixel != 0 || im.pitch%im.pixel != 0 && im.layerX == 0, "its address and pitch must be multiples of its pixel size"},
		rule{im.pitch < im.size[0]*im.pixel && im.layerX == 0, "its pitch is less than a row"},
		rule{s.gen >= device.Gen8 && (!p.On(command.SurfaceVAlign) || !p.On(command.SurfaceHAlign)) && im.layerX == 0, "its alignment is reserved"},
	)
}

// layOut finds where the rows and layers of a 1D, 2D or 3D surface lie.
func (im *image) layOut(gen device.Gen, p command.Packet) {
	kind := p.Get(command.SurfaceType)
	height, depth := int(p.Get(command.SurfaceHeight))+1, int(p.Get(command.SurfaceDepth))+1
	im.dimensions, im.stride, im.tiling = int(kind)+1, im.pixel, p.Get(command.SurfaceTiling)
	im.size = [3]int{int(p.Get(command.SurfaceWidth)) + 1, height, depth}
	if kind == command.Surface1D {
		im.size[1], im.size[2] = depth, 1
	}
	unit := 2 << p.Get(command.SurfaceVAlign)
	rows := func(n int) int { return (n + unit - 1) / unit * unit }
	switch qPitch := 4 * int(p.Get(command.SurfaceQPitch)); {
	case gen >= device.Gen9 && kind == command.Surface1D:
		im.layerX, im.tiling = max(qPitch, 1), 0
	case gen >= device.Gen9, gen == device.Gen8 && kind != command.Surface3D:
		im.layerY = qPitch
	case kind == command.Surface3D, p.On(command.SurfaceOneLevel):
		im.layerY = rows(height)
	default: // room for a full chain of mip levels
		im.layerY = rows(height) + rows(max(height/2, 1)) + 12*unit
	}
	first := int(p.Get(command.SurfaceFirstLayer))
	im.originX = 4*int(p.Get(command.SurfaceXOffset)) + first*im.layerX
	im.originY = choose(gen >= device.Gen8, 4, 2)*int(p.Get(command.SurfaceYOffset)) + first*im.layerY
}

// contains reports whether a pixel is in the image.
func (im *image) contains(at [3]int) bool {
	return uint(at[0]) < uint(im.size[0]) && uint(at[1]) < uint(im.size[1]) && uint(at[2]) < uint(im.size[2])
}

// locate returns the bytes of a pixel that the image contains, or nil if its object does not.
func (im *image) locate(at [3]int) []byte {
	row, layer := at[1], at[2]
	if im.dimensions == 1 {
		row, layer = 0, at[1]
	}
	x, y := (im.originX+layer*im.layerX+at[0])*im.stride, im.originY+layer*im.layerY+row
	offset := y*im.pitch + x
	switch im.tiling {
	case command.TileX: // 512 bytes by 8 rows
		offset = y&^7*im.pitch + x/512*4096 + y%8*512 + x%512
	case command.TileY: // columns of 16 bytes by 32 rows
		offset = y&^31*im.pitch + x/16*512 + y%32*16 + x%16
	}
	if offset+im.pixel > len(im.data) {
		return nil
	}
	return im.data[offset:][:im.pixel]
}

// read returns a pixel, or outside for one that the image does not contain.
func (im *image) read(at [3]int, outside surface.Color) (surface.Color, error) {
	if !im.contains(at) {
		return outside, nil
	}
	bytes := im.locate(at)
	if bytes == nil {
		return outside, errOutsideObject
	}
	return im.format.Decode(bytes), nil
}

// selected applies the surface's channel selects.
func (im *image) selected(c surface.Color) (out surface.Color) {
	for i, from := range im.selects {
		if from >= command.SelectRed {
			out[i] = c[from-command.SelectRed]
		} else if from == command.SelectOne {
			out[i] = im.format.One()
		}
	}
	return out
}
