package types

import "clhost/compiler-wasm/token"

// wideRecord is the number of fields above which they are found by hashing.
const wideRecord = 16

// Size returns sizeof(x). As in GNU C, void has one byte.
func (t *Table) Size(x Type) uint64 {
	switch k := x.Kind(); {
	case k == Array:
		return t.arrays[x.Index()].size
	case k == Record:
		return t.Struct(x).Size
	case x.IsVector():
		return uint64(k.Size()) * uint64(x.Lanes()+x.Lanes()&1)
	default:
		return uint64(k.Size())
	}
}

// Align returns the alignment that an object of type x is known to have.
func (t *Table) Align(x Type) uint32 {
	if stated := x.StatedAlign(); stated != 0 {
		return stated
	}
	switch x.Kind() {
	case Array:
		return t.arrays[x.Index()].align
	case Record:
		return t.Struct(x).Align
	}
	return uint32(t.Size(x))
}

// NaturalAlign returns the alignment that SPIR-V, which knows no attributes, assumes for x.
func (t *Table) NaturalAlign(x Type) uint32 {
	x = t.Innermost(x).Plain()
	if x.Kind() == Record && !t.Struct(x).Regular {
		return 1
	}
	return t.Align(x)
}

// Complete lays out record r. Each field's Align must be set; align is the least for the whole.
func (t *Table) Complete(r Type, fields []Field, align uint32) {
	s := t.Struct(r)
	s.Fields, s.Complete, s.Regular = fields, true, !s.Union && len(fields) > 0
	var end uint64
	for i := range fields {
		f := &fields[i]
		if !s.Union {
			f.Offset = roundUp(end, f.Align)
		}
		size := t.Size(f.Type)
		end = max(end, f.Offset+size)
		s.Align, s.depth = max(s.Align, f.Align), max(s.depth, t.Depth(f.Type)+1)
		s.Regular = s.Regular && size > 0 && f.Align == t.NaturalAlign(f.Type)
		inner := t.Innermost(f.Type)
		s.HasConst = s.HasConst || inner&Const != 0 || inner.Kind() == Record && t.Struct(inner).HasConst
		if len(fields) > wideRecord {
			if slot := s.byName.Slot(uint64(f.Name)); *slot == 0 {
				*slot = uint32(i + 1)
			}
		}
	}
	if align > s.Align {
		s.Align, s.Regular = align, false
	}
	s.Size = roundUp(end, s.Align)
}

func roundUp(n uint64, align uint32) uint64 { return (n + uint64(align) - 1) &^ uint64(align-1) }

// FieldIndex returns the index of s's first own field called name, or -1.
func (s *Struct) FieldIndex(name token.Name) int {
	if len(s.Fields) > wideRecord {
		return int(*s.byName.Slot(uint64(name))) - 1
	}
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

// FieldToward returns the index of r's field that is called name, or that is
// an anonymous record with such a field inside; or -1.
func (t *Table) FieldToward(r Type, name token.Name) int {
	s := t.Struct(r)
	if i := s.FieldIndex(name); i >= 0 {
		return i
	}
	for i := range s.Fields {
		if f := &s.Fields[i]; f.Name == token.NoName && t.FieldToward(f.Type, name) >= 0 {
			return i
		}
	}
	return -1
}
