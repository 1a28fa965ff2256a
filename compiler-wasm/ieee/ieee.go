// Package ieee moves between float64 and the bits of a half, float or double, for folding constants.
package ieee

import (
	"math"

	"github.com/x448/float16"
)

// Decode returns the value of a floating-point number of 2, 4 or 8 bytes.
func Decode(size int, bits uint64) float64 {
	switch size {
	case 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Encode rounds x to the nearest number of 2, 4 or 8 bytes. Every NaN becomes
// one NaN, so that the result is the same whatever machine runs the compiler.
func Encode(size int, x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return 1<<(8*size-1) - 1
	case size == 8:
		return math.Float64bits(x)
	case size == 4:
		return uint64(math.Float32bits(float32(x)))
	}
	// Rounding to odd first keeps the two roundings from adding up.
	const dropped = 1<<29 - 1
	if bits := math.Float64bits(x); bits&dropped != 0 {
		x = math.Float64frombits(bits&^dropped | (dropped + 1))
	}
	return uint64(float16.Fromfloat32(float32(x)).Bits())
}
