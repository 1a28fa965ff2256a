package ir

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomGraph(r *rand.Rand) *Func {
	f, n := NewFunc("f", nil, nil), 3+r.IntN(10)
	for range n {
		f.NewBlock()
	}
	for b := range BlockID(n) {
		yes, no := BlockID(1+r.IntN(n-1)), BlockID(1+r.IntN(n-1))
		if yes == no || r.IntN(3) == 0 {
			f.Jump(b, yes, 0)
		} else {
			f.Branch(b, f.Undef(Bool), yes, no, 0)
		}
	}
	return f
}

// reaches reports whether a path leads from one block to another without passing through avoid.
func reaches(f *Func, from, to, avoid BlockID, seen map[BlockID]bool) bool {
	if from == avoid || from == NoBlock || seen[from] {
		return false
	}
	seen[from] = true
	succs := f.Blocks[from].Succs
	return from == to || reaches(f, succs[0], to, avoid, seen) || reaches(f, succs[1], to, avoid, seen)
}

func TestAnalysesMatchTheirDefinitions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var c CFG
	for range 1500 {
		f := randomGraph(r)
		require.NoError(t, Verify(f))
		c.Analyze(f)
		for i, a := range c.Order {
			require.EqualValues(t, i, c.Index[a])
			for _, b := range c.Order {
				require.Equal(t, !reaches(f, 0, b, a, map[BlockID]bool{}), c.Dominates(a, b))
			}
			for _, succ := range f.Blocks[a].Successors() {
				require.True(t, c.Irreducible || c.Index[succ] > c.Index[a] || c.IsHeader(succ) && c.Contains(c.LoopOf[succ], a))
			}
		}
		for l, loop := range c.Loops {
			for _, b := range c.Order {
				want := b == loop.Header
				for _, latch := range f.Blocks[loop.Header].Preds {
					want = want || c.Dominates(loop.Header, latch) && reaches(f, b, latch, loop.Header, map[BlockID]bool{})
				}
				require.Equal(t, want, c.Contains(LoopID(l), b))
			}
		}
	}
}
