package command

import (
	"bytes"
	"encoding/binary"
)

// A Label lies just before a kernel's first instruction. The GPU never reads
// it. It names the kernel in a kernel error dump and in the simulator's reports.
type Label struct {
	Name     string
	CodeSize int
	// Notes is the loader's own data about the kernel, such as source lines.
	Notes []byte
}

const (
	labelMagic   = "clhostK1"
	labelTrailer = 3*4 + len(labelMagic)
	// KernelAlignment is that of KernelStart.
	KernelAlignment = 64
)

// Append adds the label to code, so that it ends where a kernel can start.
func (l Label) Append(code []byte) []byte {
	size := len(code) + len(l.Notes) + len(l.Name) + labelTrailer
	code = append(code, make([]byte, -size&(KernelAlignment-1))...)
	code = append(append(code, l.Notes...), l.Name...)
	for _, n := range [...]int{len(l.Notes), len(l.Name), l.CodeSize} {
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
	notes := name - size(0)
	if notes < 0 {
		return Label{}, false
	}
	return Label{Name: string(before[name:end]), CodeSize: size(2), Notes: before[notes:name]}, true
}
