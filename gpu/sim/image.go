package sim

import (
	"fmt"
	"math/bits"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/sim/eu"
	"clhost/gpu/sim/timing"
	"clhost/gpu/surface"
)

// An image is parsed surface state. Only its first mip level is modelled.
type image struct {
	shape
	base    uint64
	caching timing.Caching
	object  *eu.Object
	data    []byte // from its base to its object's end
}

// A shape is all of an image but its place.
type shape struct {
	format *surface.Format // nil for a null surface
	bytes  uint64          // from its base to the end of its last pixel

	// dimensions counts the coordinates that are filtered. The next one picks
	// the layer of an array, and is ignored otherwise.
	dimensions int
	size       [3]int        // pixels along each coordinate, or layers
	black      surface.Color // zero, with the format's missing channels
	selects    [4]uint8

	pixel, stride int // bytes of a pixel, and between pixels
	surface.Layout
	// The image starts originX bytes right and originY rows down. A step of the
	// second coordinate goes vX bytes right and vY rows down, and one of the
	// third rY rows down.
	originX, originY, vX, vY, rY int
	chromaRow                    int // of NV12
	// plane is set for the usual image: one Y-tiled layer that starts at the base.
	plane bool
}

func (s *surfaces) parseImage(index uint64) (*image, error) {
	p, err := s.state(int(index))
	kind := uint64(command.SurfaceNull)
	if err == nil {
		kind = p.Get(command.SurfaceType)
	}
	if kind == command.SurfaceNull {
		return &image{}, err
	}
	base := p.Get(command.SurfaceBase)
	im := &image{base: base, object: s.memory.Find(base), data: s.memory.From(base)}
	im.format = surface.ByCode(uint16(p.Get(command.SurfaceFormat)))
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
	im.caching = cachingOf(s.gen, p.Get(command.SurfaceMOCS))
	im.black = im.format.Complete(surface.Color{})
	im.pixel, im.Pitch = im.format.Size(), int(p.Get(command.SurfacePitch))+1
	if kind == command.SurfaceBuffer {
		im.dimensions, im.size, im.stride = 1, [3]int{int(p.BufferLength()), 1, 1}, im.Pitch
	} else {
		im.Swizzle = s.swizzle
		im.layOut(s.gen, p)
	}
	// Offsets grow with each coordinate, tile by tile, so the last pixel bounds them all.
	last := im.offset(int32(im.size[0]-1), int32(im.size[1]-1), int32(im.size[2]-1))
	video := im.format.Order.IsVideo()
	if im.format.Order == surface.NV12 {
		im.chromaRow = int(p.Get(command.SurfaceChromaRow))
		last = max(last, im.chromaOffset(int32(im.size[0]-1), int32(im.size[1]-1))+1)
	}
	last |= choose(im.format.Order.IsPacked(), 2, 0) // the whole pair
	im.bytes = uint64(last + im.pixel)
	rows := s.strict && kind != command.SurfaceBuffer && im.vX == 0
	return im, firstBroken(
		rule{im.Tiling != surface.Linear && (base%surface.TileBytes != 0 || im.Pitch%im.Tiling.Width() != 0), "a tiled surface must be whole tiles, and start on one"},
		rule{last+im.pixel > len(im.data), "it reaches past the end of its object"},
		rule{rows && (int(base)%im.pixel != 0 || im.Pitch%im.pixel != 0), "its address and pitch must be multiples of its pixel size"},
		rule{video && kind != command.Surface2D, "a video format needs a 2D surface"},
		rule{rows && video && !s.gen.Has(device.AlignmentOfFour) && p.On(command.SurfaceVAlign), "before Gen8, a video format needs a vertical alignment of 2"},
		rule{rows && im.Pitch < im.size[0]*im.pixel, "its pitch is less than a row"},
		rule{rows && s.gen.Has(device.AlignmentOfFour) && (!p.On(command.SurfaceVAlign) || !p.On(command.SurfaceHAlign)), "its alignment is reserved"},
	)
}

var tilings = [...]surface.Tiling{command.TileX: surface.TileX, command.TileY: surface.TileY}

// layOut finds where the rows and layers of a 1D, 2D or 3D surface lie.
func (im *image) layOut(gen device.Gen, p command.Packet) {
	kind := p.Get(command.SurfaceType)
	height, depth := int(p.Get(command.SurfaceHeight))+1, int(p.Get(command.SurfaceDepth))+1
	im.dimensions, im.stride, im.Tiling = int(kind)+1, im.pixel, tilings[p.Get(command.SurfaceTiling)]
	im.size = [3]int{int(p.Get(command.SurfaceWidth)) + 1, height, depth}
	unit := 2 << p.Get(command.SurfaceVAlign)
	rows := func(n int) int { return (n + unit - 1) / unit * unit }
	var layerX, layerY int
	switch qPitch := 4 * int(p.Get(command.SurfaceQPitch)); {
	case gen.Has(device.Linear1D) && kind == command.Surface1D:
		layerX, im.Tiling = max(qPitch, 1)*im.pixel, surface.Linear
	case gen.Has(device.SlicePitch), gen.Has(device.LayerPitch) && kind != command.Surface3D:
		layerY = qPitch
	case kind == command.Surface3D, p.On(command.SurfaceOneLevel):
		layerY = rows(height)
	default: // room for a full chain of mip levels
		layerY = rows(height) + rows(max(height/2, 1)) + 12*unit
	}
	im.vY, im.rY = 1, layerY
	if kind == command.Surface1D {
		im.size[1], im.size[2], im.vX, im.vY = depth, 1, layerX, layerY
	}
	first := int(p.Get(command.SurfaceFirstLayer))
	im.originX = 4*int(p.Get(command.SurfaceXOffset))*im.pixel + first*layerX
	im.originY = choose(gen.Has(device.AlignmentOfFour), 4, 2)*int(p.Get(command.SurfaceYOffset)) + first*layerY
	im.plane = im.Tiling == surface.TileY && im.vX == 0 && im.vY == 1 && im.size[2] == 1 && im.originX == 0 && im.originY == 0
}

// A row has a value for each channel of a message.
type row = [surface.Lanes]int32

// contains reports whether a pixel is in the image.
func (im *image) contains(u, v, r int32) bool {
	return uint(u) < uint(im.size[0]) && uint(v) < uint(im.size[1]) && uint(r) < uint(im.size[2])
}

// offset returns where in im.data a pixel lies.
func (im *image) offset(u, v, r int32) int {
	return im.Offset(im.originX+int(u)*im.stride+int(v)*im.vX, im.originY+int(v)*im.vY+int(r)*im.rY)
}

// locate finds the offsets of the first n channels' pixels, and returns the channels whose pixel is outside.
func (im *image) locate(u, v, r *row, n int, offsets *[surface.Lanes]int) (missing uint32) {
	n = min(n, surface.Lanes)
	if im.plane {
		width, height, pixel, layout := uint32(im.size[0]), uint32(im.size[1]), im.pixel, im.Layout
		for lane := range n {
			if x, y := uint32(u[lane]), uint32(v[lane]); x < width && y < height && r[lane] == 0 {
				offsets[lane] = layout.OffsetInY(int(x)*pixel, int(y))
			} else {
				missing |= 1 << lane
			}
		}
		return missing
	}
	for lane := range n {
		if im.contains(u[lane], v[lane], r[lane]) {
			offsets[lane] = im.offset(u[lane], v[lane], r[lane])
		} else {
			missing |= 1 << lane
		}
	}
	return missing
}

// chromaOffset returns where in im.data an NV12 pixel has its U and V.
func (im *image) chromaOffset(u, v int32) int { return im.offset(u&^1, int32(im.chromaRow)+v/2, 0) }

// read gathers the pixels of the channels in mask; those outside the image read as outside.
func (im *image) read(u, v, r *row, mask uint32, outside *surface.Color, to *surface.Rows, touched *eu.Touched) {
	var offsets [surface.Lanes]int
	n := bits.Len16(uint16(mask))
	missing := im.locate(u, v, r, n, &offsets)
	im.format.Gather(im.data, offsets[:n], to)
	im.touch(touched, offsets[:n], mask&^missing)
	if im.format.Order == surface.NV12 {
		for lane := range n {
			offsets[lane] = choose(missing>>lane&1 == 0, im.chromaOffset(u[lane], v[lane]), 0)
		}
		im.format.GatherChroma(im.data, offsets[:n], to)
		im.touch(touched, offsets[:n], mask&^missing)
	}
	for missing &= mask; missing != 0; missing &= missing - 1 {
		for i := range to {
			to[i][bits.TrailingZeros32(missing)] = outside[i]
		}
	}
}

// touch tells a timed run of the offsets that mask selects.
func (im *image) touch(touched *eu.Touched, offsets []int, mask uint32) {
	if touched == nil {
		return
	}
	for ; mask != 0; mask &= mask - 1 {
		touched.Touch(im.base + uint64(offsets[bits.TrailingZeros32(mask)]))
	}
}

var unselected = [4]uint8{command.SelectRed, command.SelectRed + 1, command.SelectRed + 2, command.SelectRed + 3}

// applySelects rearranges colours as the surface's channel selects say.
func (im *image) applySelects(colors *surface.Rows) {
	if im.selects == unselected {
		return
	}
	stored := *colors
	for i, from := range im.selects {
		if from >= command.SelectRed {
			colors[i] = stored[from-command.SelectRed]
			continue
		}
		for lane := range colors[i] {
			colors[i][lane] = choose(from == command.SelectOne, im.format.One(), 0)
		}
	}
}
