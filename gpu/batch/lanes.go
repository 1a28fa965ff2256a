package batch

import (
	"encoding/binary"
	"slices"

	"clhost/gpu/surface"
)

// localIDs is the per-thread payloads of the last work-group shape, which most launches repeat.
type localIDs struct {
	shape groupShape
	bytes []byte
}

type groupShape struct {
	size             [3]uint32
	simd, dimensions uint32
	inPatches        bool
}

// PatchSide is the width and height of the patches that a message's sixteen lanes may cover.
// Intel's driver uses the same for kernels that have only images.
const PatchSide = 4

// wantsPatches reports whether a launch gains by them.
func (k *Kernel) wantsPatches(args []Arg) bool {
	return k.Env.PrefersPatches && slices.ContainsFunc(args, func(a Arg) bool { return a.Image != nil && a.Image.Tiling != surface.Linear })
}

// of deals a group's work-items to threads.
func (c *localIDs) of(d *dispatch) []byte {
	k := d.Kernel
	inPatches := d.size[0]%PatchSide == 0 && d.size[1]%PatchSide == 0 && k.wantsPatches(d.Args)
	shape := groupShape{d.size, k.Env.SIMD, k.LocalIDDimensions(), inPatches}
	if shape == c.shape {
		return c.bytes
	}
	c.shape, c.bytes = shape, append(c.bytes[:0], make([]byte, d.threads*k.perThread)...)
	for item := range d.items() {
		lane, id := c.bytes[int(item/shape.simd)*k.perThread+2*int(item%shape.simd):], shape.idOf(item)
		for i := range int(shape.dimensions) {
			binary.LittleEndian.PutUint16(lane[i*k.localIDStride():], uint16(id[i]))
		}
	}
	return c.bytes
}

// idOf numbers work-items along x first, within each patch if there are any.
func (s *groupShape) idOf(item uint32) [3]uint32 {
	width, height := s.size[0], s.size[1]
	z, inPlane := item/(width*height), item%(width*height)
	if !s.inPatches {
		return [3]uint32{inPlane % width, inPlane / width, z}
	}
	patch, inPatch, across := inPlane/(PatchSide*PatchSide), inPlane%(PatchSide*PatchSide), width/PatchSide
	return [3]uint32{patch%across*PatchSide + inPatch%PatchSide, patch/across*PatchSide + inPatch/PatchSide, z}
}
