// Package load reads zebin program binaries, clhost's and Intel's. It trusts
// nothing in them: what it returns has every offset, index and size in range.
package load

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"clhost/abi/bytestream"
	"clhost/abi/zebin"
)

// Is reports whether data starts like a program binary.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Program reads a binary. The result keeps references into data.
func Program(data []byte) (*zebin.Program, error) {
	p, err := read(data)
	if err != nil {
		return nil, fmt.Errorf("invalid program binary: %w", err)
	}
	return p, nil
}

func read(data []byte) (*zebin.Program, error) {
	f, err := readELF(data)
	if err != nil {
		return nil, err
	}
	switch {
	case f.kind != elf.ET_REL:
		return nil, errors.New("not a zebin (ocloc writes one with --format zebin)")
	case f.hasZeroFill:
		return nil, errors.New("zero-filled sections are not supported")
	}
	p := &zebin.Program{
		SPIRV:   f.contents(zebin.SPIRVSection),
		Probes:  f.contents(zebin.ProbeSection),
		Options: strings.TrimRight(string(f.contents(zebin.OptionsSection)), "\x00"),
	}
	if err := readNotes(p, f.contents(zebin.NoteSection)); err != nil {
		return nil, err
	}
	if p.Kernels, err = readInfo(f.contents(zebin.InfoSection)); err != nil {
		return nil, err
	}
	for segment, name := range zebin.SegmentSections {
		p.Data[segment].Bytes = f.contents(name)
		if p.Data[segment].Relocations, err = f.relocations(name, true); err != nil {
			return nil, err
		}
	}
	for i := range p.Kernels {
		k := &p.Kernels[i]
		k.Code = f.contents(zebin.TextPrefix + k.Name)
		if k.Relocations, err = f.relocations(zebin.TextPrefix+k.Name, false); err != nil {
			return nil, err
		}
		if err := checkKernel(k); err != nil {
			return nil, fmt.Errorf("kernel %q: %w", k.Name, err)
		}
	}
	for _, s := range f.symbols {
		if segment, ok := f.segmentOf(s); ok && s.Size > 0 {
			p.Symbols = append(p.Symbols, zebin.Symbol{Name: f.name(s.Name), Segment: segment, Offset: s.Value, Size: s.Size})
		}
	}
	return p, readClhost(p, f.contents(zebin.ClhostSection))
}

func readNotes(p *zebin.Program, notes []byte) error {
	r := bytestream.Reader{Rest: notes}
	padded := func(size uint32) []byte { return r.Take((uint64(size) + 3) &^ 3) }
	for len(r.Rest) >= 12 {
		header := r.Take(12)
		owner := padded(binary.LittleEndian.Uint32(header))
		value := padded(binary.LittleEndian.Uint32(header[4:]))
		if string(owner) != zebin.NoteOwner+"\x00" || len(value) != 4 {
			continue
		}
		switch binary.LittleEndian.Uint32(header[8:]) {
		case zebin.NoteProductFamily:
			p.ProductFamily = binary.LittleEndian.Uint32(value)
		case zebin.NoteCoreFamily:
			p.CoreFamily = binary.LittleEndian.Uint32(value)
		}
	}
	if r.Failed || p.ProductFamily|p.CoreFamily == 0 {
		return errors.New("it names no device")
	}
	return nil
}
