package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// A Routine is AVX-512 code that serves one sampler or typed message as Surfaces.Image
// would, for as long as the dispatch lasts. Native code calls it in place of returning to Go.
// It may change AX, CX, DX, x86.Scratch, every vector register, and k1 to k5.
type Routine struct{ native *native }

// What a routine finds in the general registers.
const (
	RoutineMask      = x86.AX // ImageRequest.Mask
	RoutinePixels    = x86.BX // ImageRequest.Pixels
	RoutineConstants = x86.R14
)

// NewRoutine makes code executable. It returns nil where the system forbids that.
func NewRoutine(code, constants []byte) *Routine {
	if n := (&native{code: code, constants: constants}).install(); n != nil {
		return &Routine{n}
	}
	return nil
}

// A Site says where a message has its payload and its reply in the thread's registers.
type Site struct{ firstAt, firstBytes, secondAt, replyAt int }

// Payload returns the memory of some bytes of the payload, unless they straddle its two parts.
func (s Site) Payload(offset, bytes int) (memory x86.Operand, ok bool) {
	if offset >= s.firstBytes {
		return state(s.secondAt + offset - s.firstBytes), true
	}
	return state(s.firstAt + offset), offset+bytes <= s.firstBytes
}

// Reply returns the memory of the reply.
func (s Site) Reply() x86.Operand { return state(s.replyAt) }

// Spare returns memory for eight registers, which the routine may use.
func (Site) Spare() x86.Operand { return state(nullAt) }

// A shortcut is the routine of one message, as native code finds it.
type shortcut struct {
	code, constants, pixels *byte
	// control is what the sampler's header must hold from headerControl on.
	control uint64
	routine *Routine // keeps the code mapped
	served  int      // messages that went to Go
}

const (
	// headerControl is where a sampler message's header has its offsets, channels and sampler table.
	headerControl = 8
	// A message that has been sent this often in a dispatch repays finding or making a routine.
	hotMessage = 16
)

// takesRoutine reports whether a routine can serve the message.
func (m *message) takesRoutine(config *Config, h host) bool {
	_, _, reply := m.Lengths()
	return (m.Kind == isa.MsgSample || m.Kind == isa.MsgTyped) && m.replyBytes >= reply*isa.RegBytes &&
		(!m.Header || m.firstBytes > 0) && h.vectors == avx512 && !config.Timing
}

// askForRoutine counts the request in hand, and names its site when it proves hot.
func (w *worker) askForRoutine(o *op) {
	if w.native == nil || o.message == nil {
		return
	}
	s, m := &w.shortcuts[o.site], o.message
	s.served++
	if s.served == hotMessage && m.takesRoutine(w.config, w.launch.machine.host) {
		w.request.Site = &Site{m.firstAt, m.firstBytes, m.secondAt, m.replyAt}
	}
}

// keepRoutine notes the routine that came back with the request in hand.
func (w *worker) keepRoutine(o *op) {
	r := &w.request
	if r.Routine == nil {
		return
	}
	s := &w.shortcuts[o.site]
	s.routine, s.code, s.constants, s.pixels = r.Routine, &r.Routine.native.code[0], &r.Routine.native.constants[0], r.Pixels
	s.control = le.Uint64(w.payload[headerControl:])
}

// image calls the message's routine, if it has one by then. It finds the mask as worker.image does.
func (c *translator) image(o *op, m *message) {
	if !c.refuseUnless(m.takesRoutine(c.config, c.host)) {
		return
	}
	const shortcuts = x86.DX
	s, done := shortcutOf(o, shortcuts), c.NewLabel()
	c.saveAll()
	c.writingTo(RoutineMask, o)
	c.Int(x86.Test, RoutineMask, x86.R(RoutineMask))
	c.JumpIf(x86.Zero, done)
	c.Int(x86.Load.Wide(), shortcuts, workerShortcuts)
	c.IntImm(x86.CompareImm.Wide(), s.code, 0)
	c.bailIf(x86.Zero)
	if m.Kind == isa.MsgSample && m.Header {
		c.Int(x86.Load.Wide(), x86.CX, state(m.firstAt+headerControl))
		c.Int(x86.Compare.Wide(), x86.CX, s.control)
		c.bailIf(x86.NotZero)
	}
	if m.Kind == isa.MsgTyped {
		half := 8 * int(bit(m.HighSlots))
		c.Shift(x86.ShiftRight, RoutineMask, pick(o.n > 8, half, 0))
		if m.Header {
			c.Int(x86.Load, x86.CX, state(m.firstAt+headerPixelMask))
			c.Shift(x86.ShiftRight, x86.CX, half)
			c.Int(x86.And, RoutineMask, x86.R(x86.CX))
		}
	}
	c.Int(x86.Load.Wide(), RoutinePixels, s.pixels)
	c.Int(x86.Load.Wide(), RoutineConstants, s.constants)
	c.Unary(x86.Call, s.code)
	c.Place(done)
	c.holdings = holdings{}
}
