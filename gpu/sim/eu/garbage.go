package eu

import (
	"math/rand/v2"
	"sync"

	"clhost/gpu/isa"
)

// In strict mode a thread starts with garbage in its registers. Most kernels
// leave most registers alone, so only the others are filled again for the next thread.

var garbage = sync.OnceValue(func() []byte {
	b := make([]byte, stateBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it cannot fail
	return b
})

func fillWithGarbage(b []byte) {
	for len(b) > 0 {
		b = b[copy(b, garbage()):]
	}
}

// A stretch is some whole registers of a thread's state, as byte offsets.
type stretch struct{ start, end int }

// overwritten returns the registers that any of the ops may write, but for the control and state registers.
func overwritten(ops []op) (stretches []stretch) {
	var written [stateBytes / isa.RegBytes]bool
	note := func(at, bytes int) {
		for r := at / isa.RegBytes; r < len(written) && r*isa.RegBytes < at+bytes; r++ {
			written[r] = true
		}
	}
	note(flagAt, 1)
	for i := range ops {
		ops[i].destinations(note)
	}
	clear(written[controlAt/isa.RegBytes : accAt/isa.RegBytes])
	for r, isWritten := range written {
		at, last := r*isa.RegBytes, len(stretches)-1
		switch {
		case !isWritten:
		case last >= 0 && stretches[last].end == at:
			stretches[last].end += isa.RegBytes
		default:
			stretches = append(stretches, stretch{at, at + isa.RegBytes})
		}
	}
	return stretches
}

// destinations notes the bytes that an op may write, other than flags.
func (o *op) destinations(note func(at, bytes int)) {
	if o.usesAcc || o.dst.kind == inAccumulator || o.IsMacro() {
		note(accAt, stateBytes-accAt)
	}
	switch {
	case o.message != nil:
		note(o.message.replyAt, o.message.replyBytes)
	case o.Op.IsSend():
		note(0, grfBytes)
	case o.dst.kind == indirect:
		note(o.dst.reach.start, o.dst.reach.bytes())
	case o.Op == isa.Call, o.Op == isa.Calla:
		note(o.Dst.Byte(), 8)
	case o.Op == isa.Math && o.Math == isa.MathDivMod:
		note(o.dst.at, isa.RegBytes+o.dst.bytes)
	default:
		note(o.dst.at, o.dst.bytes)
	}
}

// spoil fills the registers of a thread that has just left the free list.
func (w *worker) spoil(t *thread, isNew bool) {
	source := garbage()
	if isNew {
		copy(t.regs[:], source)
		return
	}
	for _, s := range w.kernel.overwritten {
		copy(t.regs[s.start:s.end], source[s.start:])
	}
}
