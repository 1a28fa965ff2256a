package surface

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/x448/float16"
)

// Color is red, green, blue and alpha as a kernel's registers hold them: the
// bits of floats, or integers for an integer format.
type Color [4]uint32

// Lanes is the most pixels that one message moves.
const Lanes = 16

// Rows is the colours of several pixels, channel by channel. Converting a row
// at a time keeps the choice of format out of the inner loops.
type Rows [4][Lanes]uint32

var le = binary.LittleEndian

// One returns the value 1 as a channel of a Color.
func (f *Format) One() uint32 {
	if f.Type.IsInteger() {
		return 1
	}
	return math.Float32bits(1)
}

func (f *Format) isGamma(channel uint8) bool {
	return f.Order.IsGamma() && channel != 3
}

// Decode returns the colour of the pixel that memory starts with.
func (f *Format) Decode(memory []byte) Color {
	var rows Rows
	f.Gather(memory, []int{0}, &rows)
	return Color{rows[0][0], rows[1][0], rows[2][0], rows[3][0]}
}

// Encode stores a colour as the pixel that memory starts with.
func (f *Format) Encode(memory []byte, c Color) {
	f.Scatter(memory, []int{0}, &Rows{{c[0]}, {c[1]}, {c[2]}, {c[3]}})
}

// Complete keeps the channels that the format stores, and gives the others
// the values that they read as.
func (f *Format) Complete(c Color) Color {
	rows := Rows{{c[0]}, {c[1]}, {c[2]}, {c[3]}}
	f.complete(&rows)
	return Color{rows[0][0], rows[1][0], rows[2][0], rows[3][0]}
}

func (f *Format) complete(rows *Rows) {
	var zero [Lanes]uint32
	switch f.Order {
	case R, Depth:
		rows[1], rows[2] = zero, zero
	case RG:
		rows[2] = zero
	case Luminance:
		rows[1], rows[2] = rows[0], rows[0]
	case Intensity:
		rows[1], rows[2], rows[3] = rows[0], rows[0], rows[0]
		return
	case A:
		rows[0], rows[1], rows[2] = zero, zero, zero
		return
	default:
		return
	}
	for i, one := 0, f.One(); i < Lanes; i++ {
		rows[3][i] = one
	}
}

// Gather reads the pixels at up to Lanes offsets into memory.
func (f *Format) Gather(memory []byte, offsets []int, to *Rows) {
	if f.Order.IsVideo() {
		f.gatherVideo(memory, offsets, to)
		return
	}
	size := f.Type.Size()
	if f.Order == RGBA && size == 4 {
		gatherQuads(memory, offsets, to)
		return
	}
	for i, channel := range f.Order.Stored() {
		row, from := to[channel][:len(offsets)], memory[i*size:]
		switch size {
		case 1:
			values := f.byteValues(channel)
			for lane, at := range offsets {
				row[lane] = values[from[at]]
			}
		case 2:
			values := wordValues[f.Type-Snorm8]()
			for lane, at := range offsets {
				row[lane] = values[le.Uint16(from[at:at+2])]
			}
		default:
			for lane, at := range offsets {
				row[lane] = le.Uint32(from[at : at+4])
			}
		}
	}
	f.complete(to)
}

// gatherQuads reads pixels of four dwords, which need no conversion.
func gatherQuads(memory []byte, offsets []int, to *Rows) {
	for lane := range min(len(offsets), Lanes) {
		pixel := (*[16]byte)(memory[offsets[lane] : offsets[lane]+16])
		to[0][lane], to[1][lane] = le.Uint32(pixel[0:]), le.Uint32(pixel[4:])
		to[2][lane], to[3][lane] = le.Uint32(pixel[8:]), le.Uint32(pixel[12:])
	}
}

// Scatter is the reverse of Gather, and overwrites from. It saturates, and
// rounds to nearest even, as OpenCL's write_image does.
func (f *Format) Scatter(memory []byte, offsets []int, from *Rows) {
	size := f.Type.Size()
	for i, channel := range f.Order.Stored() {
		row, to := from[channel][:len(offsets)], memory[i*size:]
		if f.isGamma(channel) {
			for lane, value := range row {
				row[lane] = math.Float32bits(toGamma(float64(math.Float32frombits(value))))
			}
		}
		f.Type.encode(row)
		for lane, at := range offsets {
			switch size {
			case 1:
				to[at] = byte(row[lane])
			case 2:
				le.PutUint16(to[at:], uint16(row[lane]))
			default:
				le.PutUint32(to[at:at+4], row[lane])
			}
		}
	}
}

// byteValues returns what each byte of a channel reads as.
func (f *Format) byteValues(channel uint8) *[256]uint32 {
	if f.isGamma(channel) {
		return gammaValues()
	}
	return &byteTypeValues()[f.Type-Snorm8]
}

var gammaValues = sync.OnceValue(func() (values *[256]uint32) {
	values = new([256]uint32)
	for i := range values {
		values[i] = math.Float32bits(fromGamma(float64(i) / 255))
	}
	return values
})

var byteTypeValues = sync.OnceValue(func() (values *[Uint8 - Snorm8 + 1][256]uint32) {
	values = new([Uint8 - Snorm8 + 1][256]uint32)
	for _, t := range [...]Type{Snorm8, Unorm8, Int8, Uint8} {
		for i := range uint32(256) {
			values[t-Snorm8][i] = t.decode(i)
		}
	}
	return values
})

// wordValues has, for each type of 16 bits, what each word of a channel reads as.
var wordValues = func() (byType [Half - Snorm8 + 1]func() *[1 << 16]uint32) {
	for _, t := range [...]Type{Snorm16, Unorm16, Int16, Uint16, Half} {
		byType[t-Snorm8] = sync.OnceValue(func() *[1 << 16]uint32 {
			values := new([1 << 16]uint32)
			for i := range values {
				values[i] = t.decode(uint32(i))
			}
			return values
		})
	}
	return byType
}()

// decode converts a channel of 8 or 16 bits.
func (t Type) decode(stored uint32) uint32 {
	switch t {
	case Unorm8:
		return math.Float32bits(float32(stored) / math.MaxUint8)
	case Unorm16:
		return math.Float32bits(float32(stored) / math.MaxUint16)
	case Snorm8:
		return math.Float32bits(float32(max(int8(stored), -math.MaxInt8)) / math.MaxInt8)
	case Snorm16:
		return math.Float32bits(float32(max(int16(stored), -math.MaxInt16)) / math.MaxInt16)
	case Half:
		return math.Float32bits(float16.Frombits(uint16(stored)).Float32())
	case Int8:
		return uint32(int8(stored))
	case Int16:
		return uint32(int16(stored))
	}
	return stored
}

// encode converts values, in place, to what a channel stores.
func (t Type) encode(row []uint32) {
	least, most := t.Range()
	switch t {
	case Unorm8, Unorm16, Snorm8, Snorm16:
		normalize(row, float32(max(least, -1)), float32(most))
	case Half:
		for i, value := range row {
			row[i] = uint32(float16.Fromfloat32(math.Float32frombits(value)).Bits())
		}
	case Int8, Int16:
		for i, value := range row {
			row[i] = uint32(min(max(int32(value), int32(least)), int32(most)))
		}
	case Uint8, Uint16:
		for i, value := range row {
			row[i] = min(value, uint32(most))
		}
	}
}

func normalize(row []uint32, least, scale float32) {
	for i, value := range row {
		x := math.Float32frombits(value)
		switch {
		case x > 1:
			x = 1
		case x < least:
			x = least
		case math.IsNaN(float64(x)):
			x = 0
		}
		row[i] = uint32(int32(math.RoundToEven(float64(x * scale))))
	}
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
