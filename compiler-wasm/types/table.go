package types

import (
	"math/bits"
	"slices"

	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
)

const (
	// MaxTypes is how many pointer, array, record or function types a Table holds, each.
	MaxTypes = 1 << (32 - payloadShift)
	// MaxDepth is how deeply types may be built upon one another.
	MaxDepth = 256
	// MaxSize is the most bytes that a type may have.
	MaxSize = 1 << 32
	// Unsized is the length of an array declared with [].
	Unsized = -1
)

// Table holds the derived types of one translation unit.
type Table struct {
	Names *token.Names
	// Overflowed is set once MaxTypes is passed, after which new types are Invalid.
	Overflowed bool

	pointers   []pointer
	arrays     []array
	records    []*Struct
	signatures []Signature
	// pointerTo, arrayOf and signatureOf find types again.
	pointerTo   Map
	arrayOf     Map
	signatureOf Map
}

type pointer struct {
	target Type
	depth  uint32
}

type array struct {
	element      Type
	depth, align uint32
	length       int64
	size         uint64
}

// Signature is a function's type. Its parameters and result are Plain.
type Signature struct {
	Result   Type
	Params   []Type
	Variadic bool
	depth    uint32
}

// Struct describes a struct or a union.
type Struct struct {
	// Name is the tag or, when Tagged is false, the first typedef's name.
	Name            token.Name
	Tagged          bool
	Union, Complete bool
	// Regular says that the members lie where SPIR-V's own rules would put them.
	Regular bool
	// HasConst says that a member at some depth is const, so the whole cannot be assigned.
	HasConst bool
	Fields   []Field
	Size     uint64
	Align    uint32
	depth    uint32
	// byName finds the fields of a wide record.
	byName Map
}

// Field is a member of a struct or union. An anonymous struct or union has no Name.
type Field struct {
	Name   token.Name
	Type   Type
	Pos    source.Pos
	Offset uint64
	// Align is the member's alignment once attributes and packing are applied.
	Align uint32
}

func (t *Table) newType(k Kind, index int) Type {
	if index >= MaxTypes {
		t.Overflowed = true
		return 0
	}
	return pack(k, index)
}

// PointerTo returns the pointer to target, which carries the address space.
func (t *Table) PointerTo(target Type) Type {
	slot := t.pointerTo.Slot(uint64(target))
	if *slot == 0 {
		*slot = uint32(t.newType(Pointer, len(t.pointers)))
		depth := uint32(1)
		if target.Kind() != Record {
			depth += t.Depth(target)
		}
		t.pointers = append(t.pointers, pointer{target, depth})
	}
	return Type(*slot)
}

// Target returns what pointer type p points to.
func (t *Table) Target(p Type) Type { return t.pointers[p.Index()].target }

// ArrayOf returns an array type, which takes over the element's qualifiers.
// The element must be complete, and the array no larger than MaxSize.
func (t *Table) ArrayOf(element Type, length int64) Type {
	inherited := element.Inherited()
	element &^= inherited
	for key := uint64(element)<<32 ^ uint64(length); ; key++ {
		slot := t.arrayOf.Slot(key)
		if *slot == 0 {
			*slot = uint32(t.newType(Array, len(t.arrays)))
			size := t.Size(element) * uint64(max(length, 0))
			t.arrays = append(t.arrays, array{element, t.Depth(element) + 1, t.Align(element), length, size})
			return Type(*slot) | inherited
		}
		if a := &t.arrays[Type(*slot).Index()]; a.element == element && a.length == length {
			return Type(*slot) | inherited
		}
	}
}

// Element returns the type of an element of array a, with a's qualifiers.
func (t *Table) Element(a Type) Type { return t.arrays[a.Index()].element | a.Inherited() }

// Length returns the number of elements of array a, or Unsized.
func (t *Table) Length(a Type) int64 { return t.arrays[a.Index()].length }

// Innermost returns x with all array dimensions removed.
func (t *Table) Innermost(x Type) Type {
	for x.Kind() == Array {
		x = t.Element(x)
	}
	return x
}

// FunctionOf returns a function type. It copies params.
func (t *Table) FunctionOf(result Type, params []Type, variadic bool) Type {
	key, depth := uint64(result), t.Depth(result)
	for _, p := range params {
		key, depth = bits.RotateLeft64(key*golden, 29)+uint64(p), max(depth, t.Depth(p))
	}
	for ; ; key++ {
		slot := t.signatureOf.Slot(key)
		if *slot == 0 {
			*slot = uint32(t.newType(Function, len(t.signatures)))
			t.signatures = append(t.signatures, Signature{result, slices.Clone(params), variadic, depth + 1})
			return Type(*slot)
		}
		if s := t.Signature(Type(*slot)); s.Result == result && s.Variadic == variadic && slices.Equal(s.Params, params) {
			return Type(*slot)
		}
	}
}

// Signature describes function type f.
func (t *Table) Signature(f Type) *Signature { return &t.signatures[f.Index()] }

// NewStruct returns a new, incomplete struct or union.
func (t *Table) NewStruct(tag token.Name, union bool) Type {
	t.records = append(t.records, &Struct{Name: tag, Tagged: tag != token.NoName, Union: union, Align: 1})
	return t.newType(Record, len(t.records)-1)
}

// Struct describes record type r.
func (t *Table) Struct(r Type) *Struct { return t.records[r.Index()] }

// Depth returns how many types x is built upon. A pointer to a record starts afresh.
func (t *Table) Depth(x Type) uint32 {
	switch x.Kind() {
	case Pointer:
		return t.pointers[x.Index()].depth
	case Array:
		return t.arrays[x.Index()].depth
	case Record:
		return t.Struct(x).depth
	case Function:
		return t.Signature(x).depth
	}
	return 0
}

// IsComplete reports whether x is the type of an object whose size is known.
func (t *Table) IsComplete(x Type) bool {
	switch x.Kind() {
	case Void, Function:
		return false
	case Array:
		return t.Length(x) != Unsized
	case Record:
		return t.Struct(x).Complete
	}
	return true
}
