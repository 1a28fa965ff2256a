package sim

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/surface"
)

// wordImage returns an image of 16-bit pixels, 8 dwords wide and 2 high. Byte x of row y is 100y + x.
func wordImage(tiling surface.Tiling) *image {
	im := &image{data: make([]byte, 4096), shape: shape{
		format: new(surface.Format), dimensions: 2, size: [3]int{8, 2, 1},
		pixel: 2, stride: 2, vY: 1, Layout: surface.Layout{Tiling: tiling, Pitch: 128},
	}}
	for i := range 64 {
		im.data[im.Offset(i%32, i/32)] = byte(i/32*100 + i%32)
	}
	return im
}

func moveBlock(gen device.Gen, im *image, b mediaBlock, data []byte) ([]byte, error) {
	r := &eu.ImageRequest{Message: isa.Message{Kind: isa.MsgMediaBlock, Header: true, Write: data != nil}, Reply: make([]byte, 512)}
	for _, v := range [8]int{b.left, b.top, (b.height-1)<<16 | (b.width - 1)} {
		r.Payload = binary.LittleEndian.AppendUint32(r.Payload, uint32(v))
	}
	r.Payload = append(r.Payload, data...)
	return r.Reply, (&surfaces{gen: gen, strict: true, hazards: new(hazards)}).mediaBlock(im, r)
}

func TestMediaBlocksClampReadsAndDropWrites(t *testing.T) {
	for _, tiling := range []surface.Tiling{surface.Linear, surface.TileY} {
		im := wordImage(tiling)
		read := func(b mediaBlock, want ...byte) {
			got, err := moveBlock(device.Gen9, im, b, nil)
			require.NoError(t, err)
			assert.Equal(t, want, got[:len(want)])
		}
		read(mediaBlock{left: 14, width: 6, height: 2}, 14, 15, 16, 17, 18, 19, 0, 0, 114, 115)
		read(mediaBlock{left: 16, width: 16, height: 2}, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 116, 117)
		read(mediaBlock{left: -4, top: -1, width: 8, height: 1}, 0, 1, 0, 1, 0, 1, 2, 3)
		read(mediaBlock{left: 28, top: 5, width: 8, height: 1}, 128, 129, 130, 131, 130, 131, 130, 131)
		_, err := moveBlock(device.Gen9, im, mediaBlock{left: 28, top: 1, width: 8, height: 2}, []byte{1, 2, 3, 4, 15: 0})
		require.NoError(t, err)
		read(mediaBlock{left: 26, top: 1, width: 6, height: 1}, 126, 127, 1, 2, 3, 4)
		_, err = moveBlock(device.Gen9, im, mediaBlock{width: 32, height: 1}, []byte{15: 7, 8, 31: 9})
		require.NoError(t, err)
		read(mediaBlock{left: 14, width: 4, height: 2}, 0, 7, 8, 0, 114)
	}
}

func TestStrictModeChecksMediaBlocks(t *testing.T) {
	dwordBlock := mediaBlock{width: 4, height: 1}
	for want, c := range map[string]struct {
		block  mediaBlock
		damage func(*image)
	}{
		"not an array":          {dwordBlock, func(im *image) { im.size[2] = 2 }},
		"a multiple of 32":      {dwordBlock, func(im *image) { im.base = 16 }},
		"one of 64":             {dwordBlock, func(im *image) { im.Pitch = 96 }},
		"end of its object":     {dwordBlock, func(im *image) { im.data = im.data[:2] }},
		"at most 256 bytes":     {block: mediaBlock{width: 20, height: 9}},
		"at most 32 bytes wide": {block: mediaBlock{width: 64, height: 1}},
		"multiples of 4 bytes":  {block: mediaBlock{left: 2, width: 4, height: 1}},
	} {
		im := wordImage(0)
		if c.damage != nil {
			c.damage(im)
		}
		_, err := moveBlock(device.Gen75, im, c.block, make([]byte, 512))
		assert.ErrorContains(t, err, want)
	}
}
