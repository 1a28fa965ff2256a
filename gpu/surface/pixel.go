package surface

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// Color is red, green, blue and alpha as a kernel's registers hold them: the
// bits of floats, or integers for an integer format.
type Color [4]uint32

// One returns the value 1 as a channel of a Color.
func (f *Format) One() uint32 {
	if f.Type.IsInteger() {
		return 1
	}
	return math.Float32bits(1)
}

func (f *Format) isGamma(channel uint8) bool {
	return (f.Order == SRGBA || f.Order == SBGRA) && channel != 3
}

// Decode returns the colour of the pixel that memory starts with.
func (f *Format) Decode(memory []byte) Color {
	var c Color
	size := f.Type.Size()
	for i, channel := range f.Order.stored() {
		c[channel] = f.Type.decode(memory[i*size:])
		if f.isGamma(channel) {
			c[channel] = math.Float32bits(fromGamma(float64(memory[i]) / 255))
		}
	}
	return f.Complete(c)
}

// Complete keeps the channels that the format stores, and gives the others
// the values that they read as.
func (f *Format) Complete(c Color) Color {
	switch f.Order {
	case R, Depth:
		return Color{c[0], 0, 0, f.One()}
	case RG:
		return Color{c[0], c[1], 0, f.One()}
	case A:
		return Color{3: c[3]}
	case Intensity:
		return Color{c[0], c[0], c[0], c[0]}
	case Luminance:
		return Color{c[0], c[0], c[0], f.One()}
	}
	return c
}

// Encode stores a colour as the pixel that memory starts with, saturating and
// rounding to nearest even as OpenCL's write_image does.
func (f *Format) Encode(memory []byte, c Color) {
	size := f.Type.Size()
	for i, channel := range f.Order.stored() {
		if f.isGamma(channel) {
			c[channel] = math.Float32bits(toGamma(float64(math.Float32frombits(c[channel]))))
		}
		var bytes [4]byte
		binary.LittleEndian.PutUint32(bytes[:], f.Type.encode(c[channel]))
		copy(memory[i*size:], bytes[:size])
	}
}

func (t Type) decode(memory []byte) uint32 {
	var unsigned uint32
	var signed int32
	switch t.Size() {
	case 1:
		unsigned, signed = uint32(memory[0]), int32(int8(memory[0]))
	case 2:
		unsigned = uint32(binary.LittleEndian.Uint16(memory))
		signed = int32(int16(unsigned))
	default:
		return binary.LittleEndian.Uint32(memory)
	}
	switch t {
	case Unorm8, Unorm16:
		return math.Float32bits(float32(unsigned) / float32(t.largest()))
	case Snorm8, Snorm16:
		return math.Float32bits(max(float32(signed)/float32(t.largest()), -1))
	case Half:
		return math.Float32bits(float16.Frombits(uint16(unsigned)).Float32())
	case Int8, Int16:
		return uint32(signed)
	}
	return unsigned
}

func (t Type) encode(value uint32) uint32 {
	switch t {
	case Unorm8, Unorm16:
		return t.normalize(value, 0)
	case Snorm8, Snorm16:
		return t.normalize(value, -1)
	case Half:
		return uint32(float16.Fromfloat32(math.Float32frombits(value)).Bits())
	case Int8, Int16:
		return uint32(min(max(int32(value), -t.largest()-1), t.largest()))
	case Uint8, Uint16:
		return min(value, uint32(t.largest()))
	}
	return value
}

func (t Type) normalize(value uint32, least float32) uint32 {
	x := math.Float32frombits(value)
	if math.IsNaN(float64(x)) {
		return 0
	}
	return uint32(int32(math.RoundToEven(float64(min(max(x, least), 1) * float32(t.largest())))))
}

// largest returns the largest integer that a channel of 8 or 16 bits stores.
func (t Type) largest() int32 {
	switch t {
	case Snorm8, Snorm16, Int8, Int16:
		return 1<<(8*t.Size()-1) - 1
	}
	return 1<<(8*t.Size()) - 1
}

// fromGamma and toGamma are the sRGB transfer functions of IEC 61966-2-1.
func fromGamma(x float64) float32 {
	if x <= 0.04045 {
		return float32(x / 12.92)
	}
	return float32(math.Pow((x+0.055)/1.055, 2.4))
}

func toGamma(x float64) float32 {
	if x < 0.0031308 {
		return float32(12.92 * x)
	}
	return float32(1.055*math.Pow(x, 1/2.4) - 0.055)
}
