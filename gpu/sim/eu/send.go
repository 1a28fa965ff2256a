package eu

import (
	"errors"
	"math/bits"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// message is a decoded descriptor, with the places of its parts.
type message struct {
	isa.Message
	// Byte offsets and lengths in the general registers.
	firstAt, firstBytes   int
	secondAt, secondBytes int
	replyAt, replyBytes   int
	// Byte offsets in the payload.
	addresses, data int
}

// payloadAt returns where a byte of the payload is in the general registers.
func (m *message) payloadAt(offset int) int {
	if offset < m.firstBytes {
		return m.firstAt + offset
	}
	return m.secondAt + offset - m.firstBytes
}

func (o *op) prepareSend(g device.Gen) (err error) {
	o.exec = (*worker).send
	if !o.Has(isa.IndirectDesc | isa.IndirectExDesc) {
		o.message, err = o.decodeMessage(g, o.SFID, o.Desc, o.ExDesc)
	}
	return err
}

func (o *op) decodeMessage(g device.Gen, sfid isa.SFID, desc, exDesc uint32) (*message, error) {
	first, second, reply := isa.MessageLengths(desc, exDesc)
	m := &message{
		Message: isa.DecodeMessage(g, sfid, desc, exDesc),
		firstAt: o.Src[0].Byte(), firstBytes: first * isa.RegBytes,
		secondAt: o.Src[1].Byte(), secondBytes: second * isa.RegBytes,
		replyAt: o.Dst.Byte(), replyBytes: reply * isa.RegBytes,
	}
	address, data, wantReply := m.Lengths()
	m.addresses, m.data = isa.RegBytes*int(bit(m.Header)), isa.RegBytes*address
	switch {
	case m.Kind == isa.MsgUnknown || m.Kind == isa.MsgUntyped && m.Channels == 0:
		return nil, errors.New("the simulator does not know this message")
	case max(m.firstAt+m.firstBytes, m.secondAt+m.secondBytes, m.replyAt+m.replyBytes) > grfBytes:
		return nil, errOutsideFile
	case first+second < address+data || reply < wantReply || !m.Header && (m.Kind == isa.MsgBlock || m.Kind == isa.MsgScratch):
		return nil, errors.New("the message is too short for what it asks")
	}
	if o.Dst.IsNull() {
		m.replyBytes = 0
	}
	return m, nil
}

// messageOf returns what a send says, reading a0 if need be; or nil after a fault.
func (w *worker) messageOf(t *thread, o *op) *message {
	if o.message != nil {
		return o.message
	}
	sfid, desc, exDesc := o.SFID, o.Desc, o.ExDesc
	if o.Has(isa.IndirectDesc) {
		desc = t.dword(addressAt)
	}
	if o.Has(isa.IndirectExDesc) {
		exDesc = t.dword(addressAt + 4*int(exDesc))
		sfid = isa.SFID(exDesc & 15)
	}
	m, err := o.decodeMessage(w.config.Target.Gen, sfid, desc, exDesc)
	if err == nil && w.config.Strict {
		err = isa.ValidateMessage(w.config.Target, &o.Inst, sfid, desc, exDesc)
	}
	if err != nil {
		w.fail(t, o, 0, err)
		return nil
	}
	return m
}

func (w *worker) send(t *thread, o *op) {
	m := w.messageOf(t, o)
	if m == nil {
		return
	}
	w.messages++
	w.access.message = m
	if mask := t.writing(o); mask != 0 && m.Kind == isa.MsgProbe {
		w.probe(t, o, m, mask)
	} else if mask != 0 {
		// The reply may overwrite the payload, so work from a copy.
		payload := append(append(w.payload[:0], t.regs[m.firstAt:][:m.firstBytes]...), t.regs[m.secondAt:][:m.secondBytes]...)
		reply := t.regs[m.replyAt:][:m.replyBytes]
		switch m.Kind {
		case isa.MsgEndThread, isa.MsgSamplerFlush: // the simulator has no caches
		case isa.MsgFence:
			fence()
		case isa.MsgBarrier:
			w.signalBarrier(t, o, le.Uint32(payload[r0Barrier:]))
		case isa.MsgSample, isa.MsgTyped, isa.MsgTypedAtomic, isa.MsgMediaBlock:
			w.image(t, o, m, mask, payload, reply)
		case isa.MsgBlock, isa.MsgScratch:
			w.block(t, o, m, mask, payload, reply)
		default:
			w.scattered(t, o, m, mask, payload, reply)
		}
	}
	if o.Has(isa.EOT) && w.status == running {
		w.status = ended
	}
}

// headerPixelMask is where the header of a typed or untyped message can disable channels.
const headerPixelMask = 28

func (w *worker) image(t *thread, o *op, m *message, mask uint32, payload, reply []byte) {
	if m.Kind == isa.MsgTyped || m.Kind == isa.MsgTypedAtomic {
		// The slot group picks a half of each mask that has two.
		half := 8 * bit(m.HighSlots)
		if o.n > 8 {
			mask >>= half
		}
		mask &= 0xff
		if m.Header {
			mask &= le.Uint32(payload[headerPixelMask:]) >> half
		}
	}
	if _, _, replyLength := m.Lengths(); len(reply) < replyLength*isa.RegBytes {
		reply = make([]byte, replyLength*isa.RegBytes) // the destination is null
	}
	w.request = ImageRequest{Message: m.Message, Mask: mask, Payload: payload, Reply: reply}
	if w.config.Timing {
		w.request.Touched = &w.touched
	}
	w.askForRoutine(o)
	if err := w.launch.Surfaces.Image(&w.request); err != nil {
		w.fail(t, o, bits.TrailingZeros32(mask)%maxChannels, err)
	}
	w.keepRoutine(o)
}

func (w *worker) signalBarrier(t *thread, o *op, id uint32) {
	switch {
	case w.config.Strict && !w.launch.Barrier:
		w.fail(t, o, 0, errors.New("the interface descriptor does not enable the barrier"))
	case w.config.Strict && (id^le.Uint32(w.r0[r0Barrier:]))&isa.BarrierIDMask(w.config.Target.Gen) != 0:
		w.fail(t, o, 0, errors.New("the barrier message does not carry the identifier from r0.2"))
	case t.signalled != 0:
		w.fail(t, o, 0, errors.New("the thread signals the barrier twice"))
	default:
		t.signalled = t.pc
		w.arrived++
	}
	if absent := t.enabled &^ t.active; absent != 0 && t.active != 0 && w.checksMachineCode() {
		w.report(DivergentBarrier, t, o, 0, "work-item %d does not reach it", t.index*w.launch.SIMD+bits.TrailingZeros32(absent))
	}
}

// completeBarrier notifies the group, all of whose remaining threads have signalled.
func (w *worker) completeBarrier() bool {
	first := w.firstSeated()
	at := &w.kernel.ops[first.signalled-1]
	if w.seated < w.threadCount {
		if w.checksMachineCode() {
			w.report(DivergentBarrier, first, at, 0, "other work-items have returned")
		} else if w.config.Strict {
			w.fail(first, at, 0, errors.New("threads wait at a barrier that others ended without reaching"))
			return false
		}
	}
	for t := range w.seatedThreads() {
		if t.signalled != first.signalled && w.checksMachineCode() {
			w.report(DivergentBarrier, t, &w.kernel.ops[t.signalled-1], 0, "other work-items wait at the barrier at offset %#x", at.offset)
		}
	}
	for t := range w.seatedThreads() {
		t.signalled = 0
		t.notifications++
	}
	w.arrived = 0
	w.races.epoch++
	return true
}

func (w *worker) wait(t *thread, _ *op) { t.notifications-- }
