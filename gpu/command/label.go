package command

import (
	"bytes"
	"encoding/binary"
	"slices"

	"clhost/abi/zebin"
)

// A Label lies just before a kernel's first instruction. The GPU never reads
// it. It names the kernel in a kernel error dump and in the simulator's reports.
type Label struct {
	Name     string
	CodeSize int
	// lines is the number of entries, the entries, then file names, each ending in NUL.
	lines []byte
}

const (
	labelMagic   = "clhostK1"
	labelTrailer = 3*4 + len(labelMagic)
	// KernelAlignment is that of KernelStart.
	KernelAlignment = 64
)

// Append adds the label to code, so that it ends where a kernel can start.
func (l Label) Append(code []byte) []byte {
	size := len(code) + len(l.lines) + len(l.Name) + labelTrailer
	code = append(code, make([]byte, -size&(KernelAlignment-1))...)
	code = append(append(code, l.lines...), l.Name...)
	for _, n := range [...]int{len(l.lines), len(l.Name), l.CodeSize} {
		code = binary.LittleEndian.AppendUint32(code, uint32(n))
	}
	return append(code, labelMagic...)
}

// ReadLabel reads the label that ends where before does.
func ReadLabel(before []byte) (Label, bool) {
	if len(before) < labelTrailer || !bytes.HasSuffix(before, []byte(labelMagic)) {
		return Label{}, false
	}
	end := len(before) - labelTrailer
	size := func(i int) int { return int(binary.LittleEndian.Uint32(before[end+4*i:])) }
	name := end - size(1)
	lines := name - size(0)
	if lines < 0 {
		return Label{}, false
	}
	return Label{Name: string(before[name:end]), CodeSize: size(2), lines: before[lines:name]}, true
}

// SetLines stores the kernel's line table.
func (l *Label) SetLines(files []string, lines []zebin.Line) {
	if len(lines) == 0 {
		return
	}
	l.lines = binary.LittleEndian.AppendUint32(nil, uint32(len(lines)))
	for _, line := range lines {
		for _, word := range [...]uint32{line.Offset, line.File, line.Line} {
			l.lines = binary.LittleEndian.AppendUint32(l.lines, word)
		}
	}
	for _, file := range files {
		l.lines = append(append(l.lines, file...), 0)
	}
}

// Source returns the file and line of the instruction at offset, or "" and 0.
func (l Label) Source(offset int) (file string, line int) {
	const entrySize = 12
	if len(l.lines) < 4 {
		return "", 0
	}
	table := l.lines[4:]
	size := min(entrySize*int(binary.LittleEndian.Uint32(l.lines)), len(table)/entrySize*entrySize)
	files := bytes.Split(table[size:], []byte{0})
	for entry := range slices.Chunk(table[:size], entrySize) {
		word := func(i int) int { return int(binary.LittleEndian.Uint32(entry[4*i:])) }
		if word(0) <= offset && word(1) < len(files) {
			file, line = string(files[word(1)]), word(2)
		}
	}
	return file, line
}
