package sim

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"clhost/gpu/command"
	"clhost/gpu/surface"
)

// A UHD 630 filters (13.3, -0.3) with weights of 205/256 and 52/256.
func TestWeightsAreThoseOfHardware(t *testing.T) {
	at := []int32{int32(math.Float32bits(13.3)), int32(math.Float32bits(-0.3))}
	(&filtering{rounds: true}).toFixedPoint(at, 100, command.WrapBorder)
	assert.EqualValues(t, 205, (at[0]-steps/2)&(steps-1))
	assert.EqualValues(t, 52, (at[1]-steps/2)&(steps-1))
}

func TestTiledOffsets(t *testing.T) {
	im := image{shape: shape{stride: 4, vY: 1, Layout: surface.Layout{Tiling: surface.TileY, Pitch: 1024}}}
	assert.Equal(t, 8*4096+4096+512+16+4, im.offset(32+4+1, 33, 0))
	im.Tiling = surface.TileX
	assert.Equal(t, 2*4096+4096+512+4, im.offset(128+1, 9, 0))
}
