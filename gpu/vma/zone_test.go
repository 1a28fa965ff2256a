package vma

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRangesNeverOverlapAndMergeBack(t *testing.T) {
	var z Zone
	z.Release(100, 1000)
	random := rand.New(rand.NewPCG(1, 2))
	var held []span
	for range 2000 {
		size := 1 + random.Uint64N(60)
		if start, ok := z.Reserve(size); ok {
			require.False(t, slices.ContainsFunc(held, func(s span) bool { return s.start < start+size && start < s.end }))
			held = append(held, span{start, start + size})
			continue
		}
		i := random.IntN(len(held))
		z.Release(held[i].start, held[i].end-held[i].start)
		held = slices.Delete(held, i, i+1)
	}
	for _, s := range held {
		z.Release(s.start, s.end-s.start)
	}
	require.Equal(t, []span{{100, 1100}}, z.free)
}
