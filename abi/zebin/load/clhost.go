package load

import (
	"errors"
	"slices"

	"clhost/abi/bytestream"
	"clhost/abi/zebin"
)

// readClhost reads clhost's own section. Every version starts with the compiler's
// id, which is all that a reader needs to decide on a rebuild from SPIR-V.
func readClhost(p *zebin.Program, section []byte) error {
	if section == nil {
		return nil
	}
	r := &bytestream.Reader{Rest: section}
	version := r.Uint()
	p.Compiler = r.Text()
	if version == zebin.FormatVersion {
		p.Device = r.Text()
		p.Files = bytestream.List(r, r.Text)
		for i := range p.Kernels {
			p.Kernels[i].Lines = readLines(r, p, p.Kernels[i].Code)
		}
		for i := 0; i < len(p.Kernels) && len(r.Rest) > 0; i++ {
			readNarrow(r, p, &p.Kernels[i])
		}
	}
	if r.Failed || p.Compiler == "" {
		return errors.New("section " + zebin.ClhostSection + " is damaged")
	}
	return nil
}

func readLines(r *bytestream.Reader, p *zebin.Program, code []byte) []zebin.Line {
	var offset uint64
	lines := bytestream.List(r, func() zebin.Line {
		offset += uint64(uint32(r.Uint()))
		return zebin.Line{Offset: uint32(offset), File: uint32(r.Uint()), Line: uint32(r.Uint())}
	})
	unknownFile := func(l zebin.Line) bool { return int(l.File) >= len(p.Files) }
	r.Failed = r.Failed || offset > uint64(len(code)) || slices.ContainsFunc(lines, unknownFile)
	return lines
}

func readNarrow(r *bytestream.Reader, p *zebin.Program, k *zebin.Kernel) {
	simd := r.Uint()
	if simd == 0 {
		return
	}
	n := &zebin.NarrowCode{SIMD: uint32(simd), ScratchBytes: uint32(r.Uint()), Code: r.Bytes()}
	n.Relocations = bytestream.List(r, func() zebin.Relocation {
		return zebin.Relocation{Offset: r.Uint(), Type: zebin.RelocationType(r.Uint()), Target: zebin.Segment(r.Uint()), Addend: r.Int()}
	})
	n.Lines = readLines(r, p, n.Code)
	k.Narrow = n
	isStray := func(r zebin.Relocation) bool { return r.Target >= zebin.SegmentCount || !patches(r, n.Code) }
	if n.SIMD >= k.Env.SIMD || k.PrivateBytes() != 0 || checkKernel(k.Narrowed()) != nil || slices.ContainsFunc(n.Relocations, isStray) {
		r.Failed = true
	}
}
