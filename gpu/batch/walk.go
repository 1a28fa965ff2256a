package batch

import (
	"iter"

	"clhost/gpu/device"
)

// The kernel resets a GPU that it cannot preempt for some hundreds of
// milliseconds, or whose current batch runs for seconds. It can always preempt
// between walkers, and it sees progress between batches. These bound both.
const (
	threadsPerWalker = 1 << 15
	threadsPerBatch  = 1 << 19
)

// A box is the work-groups from start up to, but without, end.
type box struct{ start, end [3]uint32 }

func (b box) groups() uint64 {
	return uint64(b.end[0]-b.start[0]) * uint64(b.end[1]-b.start[1]) * uint64(b.end[2]-b.start[2])
}

// regions yields the boxes whose groups all have one size, and that size: the
// full groups, then up to seven faces, edges and a corner of smaller ones.
func (g *grid) regions() iter.Seq2[box, [3]uint32] {
	return func(yield func(box, [3]uint32) bool) {
		var uneven int
		for i := range 3 {
			if g.groups[i]*g.local[i] != g.global[i] {
				uneven |= 1 << i
			}
		}
		for partial := range uneven + 1 {
			var b box
			size, empty := g.local, false
			for i := range 3 {
				full := g.global[i] / g.local[i]
				b.end[i] = full
				if partial>>i&1 != 0 {
					b.start[i], b.end[i], size[i] = full, g.groups[i], g.global[i]%g.local[i]
				}
				empty = empty || b.start[i] == b.end[i]
			}
			if !empty && !yield(b, size) {
				return
			}
		}
	}
}

// walkers cuts a box into pieces of at most limit groups that one walker can cover.
func (b box) walkers(gen device.Gen, limit uint64) iter.Seq[box] {
	var step [3]uint64
	for i := range 3 {
		extent := uint64(b.end[i] - b.start[i])
		step[i] = min(extent, limit)
		// Before Gen8 a walker's counters roll over to 0 and not to their start.
		if limit /= step[i]; step[i] < extent || gen < device.Gen8 && b.start[i] != 0 {
			limit = 1
		}
	}
	return func(yield func(box) bool) {
		for piece := (box{start: b.start}); piece.start[2] < b.end[2]; {
			for i := range 3 {
				piece.end[i] = uint32(min(uint64(piece.start[i])+step[i], uint64(b.end[i])))
			}
			if !yield(piece) {
				return
			}
			for i := range 3 {
				if piece.start[i] = piece.end[i]; piece.start[i] < b.end[i] || i == 2 {
					break
				}
				piece.start[i] = b.start[i]
			}
		}
	}
}
