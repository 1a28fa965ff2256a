package surface

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func floats(r, g, b, a float32) Color {
	return Color{math.Float32bits(r), math.Float32bits(g), math.Float32bits(b), math.Float32bits(a)}
}

func TestFormatCounts(t *testing.T) {
	writable := 0
	for i := range Formats {
		f := &Formats[i]
		assert.Same(t, f, Lookup(f.Order, f.Type))
		assert.Equal(t, f.Size(), ByCode(f.Code).Size())
		if f.Writable {
			writable++
		}
	}
	assert.Len(t, Formats, 53)
	assert.Equal(t, 40, writable)
}

func TestEncodeRoundsAndSaturates(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		order Order
		kind  Type
		color Color
		want  []byte
	}{
		{BGRA, Unorm8, floats(0.5, 2, -1, nan), []byte{0, 255, 128, 0}},
		{RG, Snorm8, floats(-3, 0.5, 0, 0), []byte{0x81, 64}},
		{RG, Int8, Color{300, 1<<32 - 300}, []byte{0x7f, 0x80}},
		{R, Uint16, Color{70000}, []byte{0xff, 0xff}},
		{R, Half, floats(1.5, 0, 0, 0), []byte{0, 0x3e}},
		{A, Unorm8, floats(1, 1, 1, 0.2), []byte{51}},
		{SRGBA, Unorm8, floats(0.5, 0.001, 1, 0.5), []byte{188, 3, 255, 128}},
	} {
		got := make([]byte, len(c.want))
		Lookup(c.order, c.kind).Encode(got, c.color)
		assert.Equal(t, c.want, got, "%#x %#x", c.order, c.kind)
	}
}

func TestMissingChannels(t *testing.T) {
	for order, want := range map[Order]Color{
		R: floats(1, 0, 0, 1), A: floats(0, 0, 0, 1), Intensity: floats(1, 1, 1, 1), Luminance: floats(1, 1, 1, 1),
	} {
		assert.Equal(t, want, Lookup(order, Unorm8).Decode([]byte{255}))
	}
	assert.Equal(t, floats(0, 0, 0, 0), Lookup(Intensity, Float).Complete(Color{}))
	assert.Equal(t, Color{1<<32 - 1, 0, 0, 1}, Lookup(R, Int8).Decode([]byte{255}))
}

func TestPixelsSurviveARoundTrip(t *testing.T) {
	for i := range Formats {
		f := &Formats[i]
		for seed := range 0x7c { // no half or float is a NaN, and no snorm is its least
			pixel, back := make([]byte, f.Size()), make([]byte, f.Size())
			for j := range pixel {
				pixel[j] = byte((seed+7*j)%0x7b+1) | byte(seed%2<<7)
			}
			f.Encode(back, f.Decode(pixel))
			require.Equal(t, pixel, back, "%+v", f)
		}
	}
}
