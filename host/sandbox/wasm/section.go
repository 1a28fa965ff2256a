// Package wasm reads and writes the parts of WebAssembly's binary format that
// the post-link pass and the loader need. It only ever sees our own module.
package wasm

import (
	"errors"
	"io"

	"clhost/abi/bytestream"
)

// Header starts every module.
const Header = "\x00asm\x01\x00\x00\x00"

// PageBytes is the unit in which memory grows.
const PageBytes = 64 << 10

// IDSection is the custom section in which the post-link pass names the compiler.
const IDSection = "clhost.id"

// SectionID says what a section holds.
type SectionID byte

// The sections, in file order.
const (
	Custom SectionID = iota
	Types
	Imports
	Functions
	Tables
	Memories
	Globals
	Exports
	Start
	Elements
	Code
	Data
)

// Deflated reports whether a packed module has the section compressed: the two large ones, which engines cache.
func (id SectionID) Deflated() bool { return id == Code || id == Data }

// Extent is a range of the module's file.
type Extent struct{ Offset, Size int64 }

// Read returns the extent's bytes.
func (e Extent) Read(file io.ReaderAt) ([]byte, error) {
	b := make([]byte, e.Size)
	_, err := io.ReadFull(io.NewSectionReader(file, e.Offset, e.Size), b)
	return b, err
}

// Section is where a section's content lies.
type Section struct {
	ID SectionID
	Extent
}

// Segment is a part of the initial memory.
type Segment struct {
	Address int64
	Bytes   []byte
}

var errMalformed = errors.New("malformed WebAssembly module")

// Sections lists a module's sections without reading their content.
func Sections(file io.ReaderAt, size int64) ([]Section, error) {
	var sections []Section
	for offset := int64(len(Header)); offset < size; {
		var header [6]byte
		n, _ := file.ReadAt(header[:], offset) // a short read shows as r.Failed
		r := bytestream.Reader{Rest: header[:n]}
		id, length := SectionID(r.Byte()), int64(r.Uint())
		if r.Failed {
			return nil, errMalformed
		}
		offset += int64(n - len(r.Rest))
		sections, offset = append(sections, Section{id, Extent{offset, length}}), offset+length
	}
	return sections, nil
}

// Segments takes the content of a data section apart.
func Segments(data []byte) []Segment {
	r := &bytestream.Reader{Rest: data}
	return bytestream.List(r, func() Segment {
		_, address, _ := r.Take(2), r.Int(), r.Byte() // memory 0, i32.const address, end
		return Segment{address, r.Bytes()}
	})
}

// DataSection is the reverse of Segments.
func DataSection(segments []Segment) []byte {
	var w bytestream.Writer
	w.Uint(uint64(len(segments)))
	for _, s := range segments {
		w = append(w, 0, byte(I32Const))
		w.Int(s.Address)
		w = append(w, byte(End))
		w.Bytes(s.Bytes)
	}
	return w
}

// AppendSection appends a section with the given content.
func AppendSection(module []byte, id SectionID, content []byte) []byte {
	w := bytestream.Writer(append(module, byte(id)))
	w.Bytes(content)
	return w
}

// AppendID appends the section that names the compiler.
func AppendID(module []byte, id string) []byte {
	var w bytestream.Writer
	w.String(IDSection)
	return AppendSection(module, Custom, append(w, id...))
}
