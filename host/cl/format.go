package cl

import (
	"encoding/binary"
	"slices"

	"clhost/gpu/surface"
)

// ImageFormat is cl_image_format.
type ImageFormat struct{ Order, Type uint32 }

func formatOf(f *surface.Format) ImageFormat { return ImageFormat{uint32(f.Order), uint32(f.Type)} }

// valid reports whether OpenCL has such a format, supported or not.
func (f ImageFormat) valid() bool {
	switch f.Type {
	case UNORM_SHORT_565, UNORM_SHORT_555, UNORM_INT_101010:
		return f.Order == RGB || f.Order == RGBx
	case UNORM_INT_101010_2:
		return f.Order == RGBA
	}
	return f.Order >= R && f.Order <= ABGR && f.Order != RGB && f.Order != RGBx && f.Type >= SNORM_INT8 && f.Type <= FLOAT
}

// reinterprets reports whether an image in format f may be made from one in format other.
func (f ImageFormat) reinterprets(other ImageFormat) bool {
	pair := [2]uint32{min(f.Order, other.Order), max(f.Order, other.Order)}
	return f.Type == other.Type && (f.Order == other.Order ||
		slices.Contains([][2]uint32{{RGBA, SRGBA}, {BGRA, SBGRA}, {R, DEPTH}}, pair))
}

// offered reports whether images of a type can have a format, given their flags. As in
// the specification's own tables, MEM_READ_WRITE promises writes too.
func offered(f *surface.Format, flags uint64, kind uint32) bool {
	return f != nil && (f.Writable || flags&MEM_READ_ONLY != 0) &&
		(f.Order != surface.Depth || kind == MEM_OBJECT_IMAGE2D || kind == MEM_OBJECT_IMAGE2D_ARRAY)
}

// SupportedImageFormats is clGetSupportedImageFormats.
func (c *Context) SupportedImageFormats(flags uint64, kind uint32) ([]ImageFormat, error) {
	if _, ok := imageShapes[kind]; !ok || !validMemFlags(flags&^MEM_KERNEL_READ_AND_WRITE) {
		return nil, INVALID_VALUE
	}
	var formats []ImageFormat
	for i := range surface.Formats {
		if f := &surface.Formats[i]; offered(f, flags, kind) {
			formats = append(formats, formatOf(f))
		}
	}
	return formats, nil
}

// fillPixel converts a fill colour: four 32-bit components, or one for depth.
func fillPixel(f *surface.Format, color []byte) (pixel []byte, ok bool) {
	var c surface.Color
	components := c[:]
	if f.Order == surface.Depth {
		components = c[:1]
	}
	if _, err := binary.Decode(color, binary.NativeEndian, components); err != nil {
		return nil, false
	}
	pixel = make([]byte, f.Size())
	f.Encode(pixel, c)
	return pixel, true
}
