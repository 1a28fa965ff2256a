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
	Extent
}

var errMalformed = errors.New("malformed WebAssembly module")

// peek parses a few bytes at offset and returns the offset after them.
func peek(file io.ReaderAt, offset int64, parse func(r *bytestream.Reader)) (int64, error) {
	var buffer [32]byte
	n, _ := file.ReadAt(buffer[:], offset) // a short read shows as r.Failed
	r := bytestream.Reader{Rest: buffer[:n]}
	if parse(&r); r.Failed {
		return 0, errMalformed
	}
	return offset + int64(n-len(r.Rest)), nil
}

// Sections lists a module's sections without reading their content.
func Sections(file io.ReaderAt, size int64) (sections []Section, err error) {
	for offset := int64(len(Header)); offset < size; {
		var s Section
		s.Offset, err = peek(file, offset, func(r *bytestream.Reader) { s.ID, s.Size = SectionID(r.Byte()), int64(r.Uint()) })
		if err != nil {
			return nil, err
		}
		sections, offset = append(sections, s), s.Offset+s.Size
	}
	return sections, nil
}

// Segments lists the segments of a data section without reading their content.
func Segments(file io.ReaderAt, data Section) ([]Segment, error) {
	var segments []Segment
	offset, err := peek(file, data.Offset, func(r *bytestream.Reader) { r.Uint() })
	for err == nil && offset < data.Offset+data.Size {
		var s Segment
		s.Offset, err = peek(file, offset, func(r *bytestream.Reader) {
			r.Take(2) // memory 0, i32.const
			s.Address = r.Int()
			r.Byte() // end
			s.Size = int64(r.Uint())
		})
		segments, offset = append(segments, s), s.Offset+s.Size
	}
	return segments, err
}

// AppendSection appends a section with the given content.
func AppendSection(module []byte, id SectionID, content []byte) []byte {
	w := bytestream.Writer(append(module, byte(id)))
	w.Bytes(content)
	return w
}
