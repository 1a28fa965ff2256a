// Package surface is the table of pixel formats, the conversions between a pixel in
// memory and the four values that a kernel sees, and the layouts of pixels in memory.
package surface

import "iter"

// Order is an OpenCL channel order, numbered as cl_channel_order.
type Order uint32

// The supported channel orders.
const (
	R         Order = 0x10b0
	A         Order = 0x10b1
	RG        Order = 0x10b2
	RGBA      Order = 0x10b5
	BGRA      Order = 0x10b6
	Intensity Order = 0x10b8
	Luminance Order = 0x10b9
	Depth     Order = 0x10bd
	SRGBA     Order = 0x10c1
	SBGRA     Order = 0x10c2
)

// Type is an OpenCL channel type, numbered as cl_channel_type.
type Type uint32

// The supported channel types.
const (
	Snorm8  Type = 0x10d0
	Snorm16 Type = 0x10d1
	Unorm8  Type = 0x10d2
	Unorm16 Type = 0x10d3
	Int8    Type = 0x10d7
	Int16   Type = 0x10d8
	Int32   Type = 0x10d9
	Uint8   Type = 0x10da
	Uint16  Type = 0x10db
	Uint32  Type = 0x10dc
	Half    Type = 0x10dd
	Float   Type = 0x10de
)

// Size returns the bytes of one channel.
func (t Type) Size() int {
	switch t {
	case Snorm8, Unorm8, Int8, Uint8:
		return 1
	case Int32, Uint32, Float:
		return 4
	}
	return 2
}

// IsInteger reports whether kernels see the type's values as integers.
func (t Type) IsInteger() bool { return Int8 <= t && t <= Uint32 }

// Range returns the least and the greatest integer that a channel of 8 or 16 bits stores.
func (t Type) Range() (least, most int) {
	values := 1 << (8 * min(t.Size(), 2))
	if t == Snorm8 || t == Snorm16 || t == Int8 || t == Int16 {
		return -values / 2, values/2 - 1
	}
	return 0, values - 1
}

// IsGamma reports whether the order stores its colours in sRGB.
func (o Order) IsGamma() bool { return o == SRGBA || o == SBGRA }

// Components has a bit for each of red, green, blue and alpha that a pixel keeps.
func (o Order) Components() (kept uint8) {
	for _, component := range o.Stored() {
		kept |= 1 << component
	}
	return kept
}

// Stored lists which of red, green, blue and alpha each channel in memory is.
func (o Order) Stored() []uint8 {
	switch o {
	case A:
		return []uint8{3}
	case RG, YUYV, UYVY, YVYU, VYUY:
		return []uint8{0, 1}
	case RGBA, SRGBA:
		return []uint8{0, 1, 2, 3}
	case BGRA, SBGRA:
		return []uint8{2, 1, 0, 3}
	}
	return []uint8{0}
}

// Format is a pixel format that every supported generation can sample.
type Format struct {
	Order Order
	Type  Type
	// Code is the hardware's SURFACE_FORMAT.
	Code uint16
	// Writable reports whether typed writes, and so kernels, can store it.
	Writable bool
}

// Raw is the SURFACE_FORMAT of a buffer of plain bytes.
const Raw = 0x1ff

// Formats lists every format but those for video. Depth shares its codes with R, and comes after it.
var Formats = [...]Format{
	{RGBA, Float, 0x000, true}, {RGBA, Int32, 0x001, true}, {RGBA, Uint32, 0x002, true},
	{RGBA, Unorm16, 0x080, true}, {RGBA, Snorm16, 0x081, true}, {RGBA, Int16, 0x082, true},
	{RGBA, Uint16, 0x083, true}, {RGBA, Half, 0x084, true},
	{RGBA, Unorm8, 0x0c7, true}, {RGBA, Snorm8, 0x0c9, true}, {RGBA, Int8, 0x0ca, true}, {RGBA, Uint8, 0x0cb, true},
	{BGRA, Unorm8, 0x0c0, true}, {SBGRA, Unorm8, 0x0c1, false}, {SRGBA, Unorm8, 0x0c8, false},

	{RG, Float, 0x085, true}, {RG, Int32, 0x086, true}, {RG, Uint32, 0x087, true},
	{RG, Unorm16, 0x0cc, true}, {RG, Snorm16, 0x0cd, true}, {RG, Int16, 0x0ce, true},
	{RG, Uint16, 0x0cf, true}, {RG, Half, 0x0d0, true},
	{RG, Unorm8, 0x106, true}, {RG, Snorm8, 0x107, true}, {RG, Int8, 0x108, true}, {RG, Uint8, 0x109, true},

	{R, Int32, 0x0d6, true}, {R, Uint32, 0x0d7, true}, {R, Float, 0x0d8, true},
	{R, Unorm16, 0x10a, true}, {R, Snorm16, 0x10b, true}, {R, Int16, 0x10c, true},
	{R, Uint16, 0x10d, true}, {R, Half, 0x10e, true},
	{R, Unorm8, 0x140, true}, {R, Snorm8, 0x141, true}, {R, Int8, 0x142, true}, {R, Uint8, 0x143, true},
	{Depth, Float, 0x0d8, true}, {Depth, Unorm16, 0x10a, true},

	{A, Float, 0x0e5, false}, {A, Unorm16, 0x113, false}, {A, Half, 0x117, false}, {A, Unorm8, 0x144, true},
	{Intensity, Float, 0x0e3, false}, {Intensity, Unorm16, 0x111, false},
	{Intensity, Half, 0x115, false}, {Intensity, Unorm8, 0x145, false},
	{Luminance, Float, 0x0e4, false}, {Luminance, Unorm16, 0x112, false},
	{Luminance, Half, 0x116, false}, {Luminance, Unorm8, 0x146, false},
}

// All yields Formats, and then VideoFormats.
func All() iter.Seq[*Format] {
	return func(yield func(*Format) bool) {
		for _, table := range [...][]Format{Formats[:], VideoFormats[:]} {
			for i := range table {
				if !yield(&table[i]) {
					return
				}
			}
		}
	}
}

// Lookup returns the format with an order and a type, or nil.
func Lookup(order Order, channel Type) *Format {
	for f := range All() {
		if f.Order == order && f.Type == channel {
			return f
		}
	}
	return nil
}

// ByCode returns the format with a SURFACE_FORMAT, or nil.
func ByCode(code uint16) *Format {
	for f := range All() {
		if f.Code == code {
			return f
		}
	}
	return nil
}

// Size returns the bytes of one pixel.
func (f *Format) Size() int { return len(f.Order.Stored()) * f.Type.Size() }
