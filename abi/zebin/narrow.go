package zebin

import "clhost/abi/bytestream"

// NarrowCode is a kernel at a lesser SIMD width, for launches that would leave hardware threads idle.
// It takes the kernel's own payload, surfaces and samplers.
type NarrowCode struct {
	SIMD         uint32
	ScratchBytes uint32
	Code         []byte
	Relocations  []Relocation
	Lines        []Line
}

// LocalIDBytes is the room that one dimension's local ids take in the per-thread payload.
func LocalIDBytes(simd uint32) uint32 { return max(2*simd, RegisterBytes) }

// Narrowed returns the kernel with its narrow code in place of its own.
func (k *Kernel) Narrowed() *Kernel {
	narrowed, n := *k, k.Narrow
	narrowed.Env.SIMD, narrowed.Code, narrowed.Relocations, narrowed.Lines = n.SIMD, n.Code, n.Relocations, n.Lines
	narrowed.PerThread = []PerThreadArg{{Type: LocalID, Size: k.LocalIDDimensions() * LocalIDBytes(n.SIMD)}}
	narrowed.Memory, narrowed.Narrow = nil, nil
	if n.ScratchBytes > 0 {
		narrowed.Memory = []MemoryBuffer{Scratch(n.ScratchBytes)}
	}
	return &narrowed
}

// writeNarrow gives a width of 0 for none.
func writeNarrow(w *bytestream.Writer, n *NarrowCode) {
	if n == nil {
		w.Uint(0)
		return
	}
	w.Uint(uint64(n.SIMD))
	w.Uint(uint64(n.ScratchBytes))
	w.Bytes(n.Code)
	w.Uint(uint64(len(n.Relocations)))
	for _, r := range n.Relocations {
		w.Uint(r.Offset)
		w.Uint(uint64(r.Type))
		w.Uint(uint64(r.Target))
		w.Int(r.Addend)
	}
	writeLines(w, n.Lines)
}
