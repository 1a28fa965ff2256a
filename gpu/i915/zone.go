package i915

import (
	"cmp"
	"slices"
	"sync"
)

// A zone hands out ranges of GPU addresses, first fit.
type zone struct {
	mu   sync.Mutex
	free []span // in order, and never adjacent
}

type span struct{ start, end uint64 }

func (z *zone) reserve(size uint64) (address uint64, ok bool) {
	z.mu.Lock()
	defer z.mu.Unlock()
	i := slices.IndexFunc(z.free, func(s span) bool { return s.end-s.start >= size })
	if i < 0 {
		return 0, false
	}
	address = z.free[i].start
	if z.free[i].start += size; z.free[i].start == z.free[i].end {
		z.free = slices.Delete(z.free, i, i+1)
	}
	return address, true
}

func (z *zone) release(address, size uint64) {
	z.mu.Lock()
	defer z.mu.Unlock()
	merged := span{address, address + size}
	first, _ := slices.BinarySearchFunc(z.free, address, func(s span, a uint64) int { return cmp.Compare(s.start, a) })
	last := first
	if last < len(z.free) && z.free[last].start == merged.end {
		merged.end = z.free[last].end
		last++
	}
	if first > 0 && z.free[first-1].end == merged.start {
		first--
		merged.start = z.free[first].start
	}
	z.free = slices.Replace(z.free, first, last, merged)
}
