package load

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"clhost/abi/zebin"
)

// maxNameBytes bounds a name, since any number of entries can share its bytes.
const maxNameBytes = 4096

// elfFile is a view of a file's sections. elf.File is not used: its
// documentation disclaims hostile input, and it inflates compressed sections.
type elfFile struct {
	data     []byte
	kind     elf.Type
	sections []elf.Section64
	byName   map[string]int
	// relocationsOf lists the relocation sections by the section that they patch.
	relocationsOf map[int][]int
	strings       []byte
	symbols       []elf.Sym64
	// hasZeroFill says that a section such as .bss has a size and no bytes.
	hasZeroFill bool
}

// table decodes as many whole entries as data holds.
func table[T any](data []byte) []T {
	entries := make([]T, len(data)/binary.Size(new(T)))
	_, _ = binary.Decode(data, binary.LittleEndian, entries) // data is long enough by construction
	return entries
}

func readELF(data []byte) (*elfFile, error) {
	var h elf.Header64
	if _, err := binary.Decode(data, binary.LittleEndian, &h); err != nil || !Is(data) {
		return nil, errors.New("not an ELF file")
	}
	if elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 {
		return nil, errors.New("not a 64-bit ELF file")
	}
	inside := func(offset, size uint64) bool {
		return offset <= uint64(len(data)) && size <= uint64(len(data))-offset
	}
	tableBytes := uint64(h.Shnum) * uint64(binary.Size(elf.Section64{}))
	if !inside(h.Shoff, tableBytes) || h.Shstrndx >= h.Shnum {
		return nil, errors.New("the file is cut short")
	}
	f := &elfFile{
		data:          data,
		kind:          elf.Type(h.Type),
		sections:      table[elf.Section64](data[h.Shoff:][:tableBytes]),
		byName:        map[string]int{},
		relocationsOf: map[int][]int{},
	}
	var total uint64
	for i := range f.sections {
		s := &f.sections[i]
		if elf.SectionType(s.Type) == elf.SHT_NOBITS {
			f.hasZeroFill, s.Off, s.Size = true, 0, 0
		}
		// Overlapping sections would let a small file ask for much work.
		total += s.Size
		if !inside(s.Off, s.Size) || total > uint64(len(data)) {
			return nil, errors.New("a section lies outside the file")
		}
	}
	f.strings = f.bytes(int(h.Shstrndx))
	for i, s := range f.sections {
		f.byName[f.name(s.Name)] = i
		switch elf.SectionType(s.Type) {
		case elf.SHT_SYMTAB:
			f.symbols = table[elf.Sym64](f.bytes(i))
		case elf.SHT_REL, elf.SHT_RELA:
			f.relocationsOf[int(s.Info)] = append(f.relocationsOf[int(s.Info)], i)
		}
	}
	return f, nil
}

func (f *elfFile) bytes(section int) []byte {
	s := &f.sections[section]
	return slices.Clip(f.data[s.Off:][:s.Size])
}

func (f *elfFile) name(offset uint32) string {
	rest := f.strings[min(int(offset), len(f.strings)):]
	name, _, _ := bytes.Cut(rest[:min(len(rest), maxNameBytes)], []byte{0})
	return string(name)
}

// contents returns a section's bytes, or nil if there is no such section.
func (f *elfFile) contents(name string) []byte {
	if i, ok := f.byName[name]; ok {
		return f.bytes(i)
	}
	return nil
}

func (f *elfFile) segmentOf(s elf.Sym64) (zebin.Segment, bool) {
	for segment, name := range zebin.SegmentSections {
		if i, ok := f.byName[name]; ok && i == int(s.Shndx) {
			return zebin.Segment(segment), true
		}
	}
	return 0, false
}

// relocations resolves a section's relocations to segments. Intel's driver
// overwrites code but adds to data, so there the old content is an addend.
func (f *elfFile) relocations(name string, addsToContent bool) ([]zebin.Relocation, error) {
	target, ok := f.byName[name]
	if !ok {
		return nil, nil
	}
	var entries []elf.Rela64
	for _, i := range f.relocationsOf[target] {
		if elf.SectionType(f.sections[i].Type) == elf.SHT_RELA {
			entries = append(entries, table[elf.Rela64](f.bytes(i))...)
			continue
		}
		for _, e := range table[elf.Rel64](f.bytes(i)) {
			entries = append(entries, elf.Rela64{Off: e.Off, Info: e.Info})
		}
	}
	content := f.bytes(target)
	var relocations []zebin.Relocation
	for _, e := range entries {
		r := zebin.Relocation{Offset: e.Off, Type: zebin.RelocationType(elf.R_TYPE64(e.Info)), Addend: e.Addend}
		symbol := int(elf.R_SYM64(e.Info))
		if !patches(r, content) || symbol >= len(f.symbols) {
			return nil, fmt.Errorf("section %q has a bad relocation", name)
		}
		r.Target, ok = f.segmentOf(f.symbols[symbol])
		if !ok {
			return nil, fmt.Errorf("section %q refers to %q, which is not program data", name, f.name(f.symbols[symbol].Name))
		}
		r.Addend += int64(f.symbols[symbol].Value)
		if addsToContent && r.Type == zebin.Address64 {
			r.Addend += int64(binary.LittleEndian.Uint64(content[r.Offset:]))
		} else if addsToContent && r.Type == zebin.AddressLow32 {
			r.Addend += int64(binary.LittleEndian.Uint32(content[r.Offset:]))
		}
		relocations = append(relocations, r)
	}
	return relocations, nil
}

// patches reports whether a relocation is of a known type and lies within some content.
func patches(r zebin.Relocation, content []byte) bool {
	size := uint64(len(content))
	return r.Type >= zebin.Address64 && r.Type <= zebin.AddressHigh32 && r.Offset <= size && r.Type.Size() <= size-r.Offset
}
