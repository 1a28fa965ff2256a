package randomkernel

import "strconv"

// integer is a scalar or vector integer type.
type integer struct {
	bits   int
	signed bool
	lanes  int
}

var uintType = integer{bits: 32, lanes: 1}

func (t integer) String() string {
	name := map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}[t.bits]
	if !t.signed {
		name = "u" + name
	}
	if t.lanes > 1 {
		name += strconv.Itoa(t.lanes)
	}
	return name
}

func (t integer) withLanes(n int) integer { return integer{t.bits, t.signed, n} }

// wrapping is the type in which t's sums and products cannot overflow. Narrow scalars would be promoted to int.
func (t integer) wrapping() integer {
	if t.lanes == 1 {
		t.bits = max(t.bits, 32)
	}
	t.signed = false
	return t
}

// object is a variable or a member: one integer or, if length is not 0, an array of them.
type object struct {
	name     string
	t        integer
	length   int
	readOnly bool
}

func (o object) declaration() string {
	if o.length == 0 {
		return o.t.String() + " " + o.name
	}
	return o.t.String() + " " + o.name + "[" + strconv.Itoa(o.length) + "]"
}

// convert gives a value as type t, which has as many lanes.
func convert(t integer, value *Tree) *Tree {
	if t.lanes == 1 {
		return text("(%s)%s", t, value)
	}
	return text("convert_%s(%s)", t, value)
}
