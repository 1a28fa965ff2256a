package types

import (
	"slices"
	"strconv"
	"strings"
)

// Mangle returns the Itanium name that clang gives an overloadable function of type f.
func (t *Table) Mangle(name string, f Type) string {
	m := mangler{table: t}
	m.text.WriteString("_Z")
	m.name(name)
	params := t.Signature(f).Params
	if len(params) == 0 {
		m.text.WriteByte('v')
	}
	for _, p := range params {
		m.mangle(p)
	}
	return m.text.String()
}

type mangler struct {
	table *Table
	text  strings.Builder
	// seen lists the types that a substitution can stand for, in order.
	seen []Type
}

const builtinCodes = "?vbchstijlm?fd"

func (m *mangler) name(name string) {
	m.text.WriteString(strconv.Itoa(len(name)))
	m.text.WriteString(name)
}

func (m *mangler) mangle(x Type) {
	x = x.Aligned(0)
	if x.Space() == Private {
		x = x.In(NoSpace)
	}
	if i := slices.Index(m.seen, x); i >= 0 {
		m.text.WriteByte('S')
		if i > 0 {
			m.text.WriteString(strings.ToUpper(strconv.FormatInt(int64(i-1), 36)))
		}
		m.text.WriteByte('_')
		return
	}
	switch k := x.Kind(); {
	case x != x.Plain():
		m.qualifiers(x)
		m.mangle(x.Plain())
	case x&Atomic != 0:
		m.text.WriteString("U7_Atomic")
		m.mangle(x &^ Atomic)
	case x.IsVector():
		m.text.WriteString("Dv" + strconv.Itoa(x.Lanes()) + "_")
		m.mangle(x.Scalar())
	case k == Pointer:
		m.text.WriteByte('P')
		m.mangle(m.table.Target(x))
	case k == Array:
		m.text.WriteString("A" + strconv.FormatInt(max(0, m.table.Length(x)), 10) + "_")
		m.mangle(m.table.Element(x))
	case k == Record:
		m.name(m.table.Names.Text(m.table.Struct(x).Name))
	case k == Image:
		m.name("ocl_" + shapeNames[x.Shape()] + [...]string{"_ro", "_ro", "_wo", "_rw"}[x.Access()])
	case k == Sampler:
		m.name("ocl_sampler")
	case k == Event:
		m.name("ocl_event")
	case k == Half:
		m.text.WriteString("Dh")
		return
	case k <= Double:
		m.text.WriteByte(builtinCodes[k])
		return
	}
	m.seen = append(m.seen, x)
}

func (m *mangler) qualifiers(x Type) {
	if x.Space() != NoSpace {
		m.text.WriteString("U3AS" + strconv.Itoa(int(x.Space()-Private)))
	}
	for i := range 3 {
		if x&(Restrict>>i) != 0 {
			m.text.WriteByte("rVK"[i])
		}
	}
}
