package randomkernel

import "math/rand/v2"

// arrayGenerator writes what other programs seldom have: private arrays that all work-items
// fill alike, or very nearly, and loads that only a test of their index keeps in bounds.
type arrayGenerator struct {
	generator
	// varying is one in how many values differ between work-items.
	varying int
	inLoop  bool
}

// GenerateArrays writes such a program for a seed.
func GenerateArrays(seed uint64) *Tree {
	g := &arrayGenerator{generator: generator{Rand: rand.New(rand.NewPCG(seed, 0))}}
	g.varying = pick(&g.generator, 4, 12, 40)
	return text(`kernel void random(global const uint *in, global ulong *out, uint n) {
uint id = get_global_id(0), own = id, same = n, a[8], b[64];
local uint shared[%s];
for (int i = 0; i < 64; i++) a[i & 7] = b[i] = in[i];
shared[get_local_id(0)] = in[id];
barrier(CLK_LOCAL_MEM_FENCE);
%s
out[id * %s] = own + same + a[n & 7] + b[id];
}
`, GroupSize, g.block(3), OutputsPerItem)
}

func (g *arrayGenerator) block(depth int) *Tree {
	list := make([]*Tree, 2+g.IntN(4))
	for i := range list {
		list[i] = g.step(depth)
	}
	return join("", list...)
}

func (g *arrayGenerator) step(depth int) *Tree {
	switch kind := g.IntN(10); {
	case kind < 2 && depth > 0:
		return statement("if (%s) {\n%s}", g.test(), g.block(depth-1))
	case kind < 3 && depth > 0:
		defer func(was bool) { g.inLoop = was }(g.inLoop)
		g.inLoop = true
		return text("for (uint i = %s & 3; i < 6; i++) {\nsame += i;\n%s}\n", g.number(1), g.block(depth-1)).as(wholeKind)
	case kind < 4 && g.inLoop:
		return statement("if (%s) %s;", g.test(), pick(&g.generator, "break", "continue", "return"))
	case kind < 7:
		return statement("%s = %s;", g.element(1), g.number(2))
	case kind < 8:
		return statement("own = own * 3 + %s;", g.element(1))
	}
	return g.guardedLoad()
}

func (g *arrayGenerator) guardedLoad() *Tree {
	array, length := "in", InputLength
	if g.chance(3) {
		array, length = "shared", GroupSize
	}
	index := text("(int)((%s + %s) & 127) - 40", pick(&g.generator, "id", "same"), g.number(1))
	return statement("{ int k = %s; if (k >= 1 && k < %s) own += %s[k - 1] ^ %s[k]; if (k >= 0) if (k < %s) own ^= %s[k]; }",
		index, length, array, array, length, array)
}

func (g *arrayGenerator) test() *Tree {
	if g.chance(3) {
		return text("(own + id & 7) < %s", 1+g.IntN(7))
	}
	return text("(%s & 7) < %s", g.number(1), 1+g.IntN(7))
}

func (g *arrayGenerator) element(depth int) *Tree {
	if g.chance(2) {
		return text("a[%s & 7]", g.number(depth))
	}
	return text("b[%s & 63]", g.number(depth))
}

func (g *arrayGenerator) number(depth int) *Tree {
	switch {
	case g.chance(g.varying):
		return text("%s", pick(&g.generator, "id", "own"))
	case depth > 0 && g.chance(2):
		return text("(%s + same)", g.element(depth-1))
	}
	return text("%s", pick(&g.generator, "n", "same", "in[3]", "5", "18"))
}
