package randomkernel

import "fmt"

// Expressions have no side effects. Each can stand as the operand of a cast.

func (g *generator) scalarType() integer {
	return integer{bits: pick(g, 8, 16, 32, 32, 32, 64), signed: g.chance(2), lanes: 1}
}

func (g *generator) anyType() integer {
	if g.vectors && g.chance(4) {
		return g.scalarType().withLanes(pick(g, 2, 2, 3, 4, 4, 8))
	}
	return g.scalarType()
}

func (g *generator) constant(t integer) *Tree {
	power := uint64(1) << g.IntN(t.bits)
	bits := pick(g, 0, 1, ^uint64(0), power, power-1, -power, g.Uint64N(40), g.Uint64N(300), g.Uint64(), 1<<(t.bits-1))
	return text("((%s)(%s)%s)", t, t.withLanes(1), fmt.Sprintf("%#xul", bits<<(64-t.bits)>>(64-t.bits)))
}

// index is a number below n.
func (g *generator) index(n, depth int) *Tree {
	switch {
	case len(g.counters) > 0 && g.chance(2):
		return text("(%s + %s) %% %s", pick(g, g.counters...), g.IntN(3), n)
	case depth > 0 && g.chance(g.indexing):
		return text("%s %% %su", g.value(uintType, depth-1), n)
	}
	return text("%s", g.IntN(n))
}

// place names an object or one of its elements.
func (g *generator) place(o object, depth int) *Tree {
	if o.length == 0 {
		return text("%s", o.name)
	}
	return text("%s[%s]", o.name, g.index(o.length, depth))
}

// read gives some object's value as type t.
func (g *generator) read(t integer, depth int) *Tree {
	o := pick(g, g.objects...)
	value := g.place(o, depth)
	if o.t.lanes > 1 {
		lanes := ""
		for range t.lanes {
			lanes += fmt.Sprint(g.IntN(o.t.lanes))
		}
		return convert(t, text("%s.s%s", value, lanes))
	}
	return text("((%s)(%s)%s)", t, t.withLanes(1), value)
}

func (g *generator) value(t integer, depth int) *Tree {
	if depth <= 0 || g.chance(8) {
		if g.chance(5) {
			return g.constant(t).as(t.String())
		}
		return g.read(t, depth).as(t.String())
	}
	operand := func() *Tree { return g.value(t, depth-1) }
	var v *Tree
	switch n := g.IntN(20); {
	case n < 5:
		w := t.wrapping()
		v = convert(t, text("(%s %s %s)", convert(w, operand()), pick(g, "+", "+", "-", "*"), convert(w, operand())))
	case n < 8:
		v = text("(%s)(%s%s %s %s)", t, pick(g, "", "", "~"), operand(), pick(g, "&", "|", "^", "^"), operand())
	case n < 10:
		v = g.shift(t, depth-1)
	case n == 10:
		v = g.quotient(t, depth-1)
	case n < 13:
		v = g.builtin(t, depth-1)
	case n < 15:
		v = convert(t, g.value(g.scalarType().withLanes(t.lanes), depth-1))
	case n == 15 && len(g.reals) > 0:
		v = text("((%s)convert_%s_sat%s(%s))", t, t.withLanes(1), pick(g, "", "", "_rte", "_rtn"), g.real(depth-1))
	case t.lanes > 1:
		v = g.vectorValue(t, depth-1)
	case n == 16:
		// Signed arithmetic that the compiler may assume not to overflow.
		small := func() *Tree { return g.value(integer{pick(g, 8, 16), true, 1}, depth-1) }
		v = text("(%s)(%s %s %s + %s)", t, small(), pick(g, "*", "-"), small(), g.IntN(9)-4)
	case n == 17:
		v = convert(t, g.condition(depth-1))
	default:
		v = text("(%s)(%s ? %s : %s)", t, g.condition(depth-1), operand(), operand())
	}
	return text("%s", v).as(t.String())
}

func (g *generator) shift(t integer, depth int) *Tree {
	count := pick(g, g.value(t, depth), text("(%s)%s", t, g.IntN(t.bits)))
	if g.chance(2) {
		return text("(%s)(%s >> %s)", t, g.value(t, depth), count)
	}
	return convert(t, text("(%s << %s)", convert(t.wrapping(), g.value(t, depth)), convert(t.wrapping(), count)))
}

// quotient divides by a constant, or by a value that is neither 0 nor -1.
func (g *generator) quotient(t integer, depth int) *Tree {
	divisor := pick(g, g.constant(t), g.value(t, depth))
	divisor = text("((%s | (%s)%s) & ~(%s)%s)", divisor, t, pick(g, 1, 2, 8), t, pick(g, 4, 16))
	if g.chance(2) {
		divisor = text("(%s)%s", t, pick(g, 2, 3, 4, 7, 10, 64, 100))
	}
	return text("(%s)(%s %s %s)", t, g.value(t, depth), pick(g, "/", "%"), divisor)
}

var builtins = [][]string{
	{"abs", "clz", "popcount"},
	{"min", "max", "min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd", "rhadd", "abs_diff"},
	{"bitselect", "select"},
}

func (g *generator) builtin(t integer, depth int) *Tree {
	args := make([]*Tree, pick(g, 1, 2, 2, 2, 2, 3))
	for i := range args {
		args[i] = g.value(t, depth)
	}
	name := pick(g, builtins[len(args)-1]...)
	if name == "abs" && t.signed {
		// Some implementations take the least value to be out of range.
		args[0] = text("(%s)(%s | (%s)1)", t, args[0], t)
	}
	if name == "abs_diff" && t.signed {
		// PoCL's overflows where the difference exceeds the signed range.
		args[0], args[1] = text("(%s)(%s >> (%s)1)", t, args[0], t), text("(%s)(%s >> (%s)1)", t, args[1], t)
	}
	return convert(t, text("%s(%s)", name, join(", ", args...)))
}

func (g *generator) comparison(t integer, depth int) *Tree {
	return text("(%s %s %s)", g.value(t, depth), pick(g, "<", "<=", ">", ">=", "<", "!=", "=="), g.value(t, depth))
}

func (g *generator) vectorValue(t integer, depth int) *Tree {
	switch g.IntN(4) {
	case 0:
		return convert(t, g.comparison(t, depth))
	case 1:
		return text("(%s ? %s : %s)", g.comparison(t, 0), g.value(t, depth), g.value(t, depth))
	case 2:
		if size := t.bits * t.lanes; t.lanes != 3 && size <= 64 {
			return text("as_%s(%s)", t, g.value(integer{size, false, 1}, depth))
		}
	}
	lanes := make([]*Tree, t.lanes)
	for i := range lanes {
		lanes[i] = g.value(t.withLanes(1), depth-1)
	}
	return text("((%s)(%s))", t, join(", ", lanes...))
}

func (g *generator) condition(depth int) *Tree {
	var c *Tree
	switch n := g.IntN(12); {
	case n < 3 && depth > 0:
		c = text("(%s%s %s %s)", pick(g, "", "", "!"), g.condition(depth-1), pick(g, "&&", "||"), g.condition(depth-1))
	case n == 3 && g.vectors:
		c = text("%s(%s)", pick(g, "any", "all"), g.comparison(g.scalarType().withLanes(pick(g, 2, 3, 4)), depth-1))
	case n == 4 && len(g.reals) > 0:
		c = text("(%s %s %s)", g.real(depth-1), pick(g, "<", ">=", "!="), g.real(depth-1))
	case n < 8:
		c = text("((%s & %s) != 0)", g.value(uintType, depth-1), 1<<g.IntN(5))
	default:
		c = g.comparison(g.scalarType(), depth-1)
	}
	return c.as("bool")
}

// real uses only correctly rounded operations. Variables hold multiples of 1/16
// up to 4096, so a few operations reach neither denormals nor infinity.
func (g *generator) real(depth int) *Tree {
	t, depth := pick(g, g.realTypes...), min(depth, 2)
	operand := func() *Tree { return text("(%s)%s", t, g.real(depth-1)) }
	switch n := g.IntN(8); {
	case depth <= 0 && n < 5:
		return text("%s", pick(g, g.reals...)).as("float")
	case depth <= 0 && n == 5:
		return text("(%sf)", fmt.Sprintf("%.4f", float64(g.IntN(200)-100)/16)).as("float")
	case depth <= 0:
		return text("(%s)%s", t, g.value(integer{pick(g, 8, 16), true, 1}, 0)).as("float")
	case n < 4:
		return text("(%s %s %s)", operand(), pick(g, "+", "-", "*"), operand()).as("float")
	case n == 4:
		return text("%s(%s, %s)", pick(g, "fmin", "fmax"), operand(), operand()).as("float")
	case n == 5:
		return text("fma(%s, %s, %s)", operand(), operand(), operand()).as("float")
	case n == 6:
		return text("((%s)%s * 0x1p-40f)", t, g.value(g.scalarType(), depth-1)).as("float")
	}
	return text("%s(%s)", pick(g, "floor", "ceil", "trunc", "rint", "fabs", "-"), operand()).as("float")
}
