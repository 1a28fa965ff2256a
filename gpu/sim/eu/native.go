package eu

import (
	"math/bits"

	"clhost/gpu/isa"
)

// variant is what a translation takes for granted about a dispatch.
type variant struct {
	control uint32 // the first value of cr0.0
	// whole is the mask of a thread with all its channels, or 0 if the dispatch has partial threads.
	whole   uint32
	barrier bool
	// spoilsLocal is set if each group must find garbage in local memory.
	spoilsLocal bool
	// imageBytes is the size of each thread's entry in worker.images, or 0 if threads cannot chain.
	imageBytes int
}

func variantOf(d *Dispatch, config *Config) variant {
	v := variant{control: d.Control, barrier: d.Barrier, spoilsLocal: config.Strict && d.LocalBytes > 0}
	if whole := lowBits(d.SIMD); d.RightMask&whole == whole {
		v.whole = whole
	}
	if !config.Timing {
		for _, payload := range d.Payloads {
			v.imageBytes = max(v.imageBytes, (isa.RegBytes+len(payload)+vectorBytes-1)&^(vectorBytes-1))
		}
	}
	return v
}

// native is a kernel in the host's machine code. It shares all state with the
// interpreter, and hands it any instruction that it cannot finish itself.
type native struct {
	code      []byte
	constants []byte
	entries   []entry // by op
}

// entry is where the code of an op starts, if it can be entered there.
type entry struct {
	offset int32 // 0 if it cannot
	mode   mode  // that the code expects
}

// translated returns the kernel's machine code, or nil if the system allows none.
func (k *kernel) translated(l *launch, v variant) *native {
	k.mu.Lock()
	defer k.mu.Unlock()
	n, tried := k.natives[v]
	if !tried {
		if k.natives == nil {
			k.natives = map[variant]*native{}
		}
		n = translate(l, v).install()
		k.natives[v] = n
	}
	return n
}

// goNative moves the worker to the native tier.
func (w *worker) goNative() {
	v := variantOf(w.launch.Dispatch, w.config)
	w.native = w.kernel.translated(w.launch, v)
	if w.config.Timing {
		w.startRecording()
	}
	if v.imageBytes == 0 {
		return
	}
	w.images = resize(w.images, len(w.launch.Payloads)*v.imageBytes)
	for i, payload := range w.launch.Payloads {
		image := w.images[i*v.imageBytes:][:v.imageBytes]
		if w.config.Strict {
			fillWithGarbage(image)
		}
		le.PutUint32(image, w.launch.channelsOf(i))
		copy(image[isa.RegBytes:], payload)
	}
}

// runNative runs the current thread, and may leave another as the current one.
func (w *worker) runNative() {
	for t := w.current; w.status == running; {
		if e := w.native.entries[t.pc]; e.offset != 0 && (e.mode == unknownMode || e.mode == w.mode(t)) {
			entered, active := t.pc, t.active
			w.native.enter(e.offset, w, t)
			t = w.current
			if w.config.Timing {
				t.clock.setActive(active)
				w.replay(t, entered)
			}
			if w.status != running {
				break
			}
		}
		w.step(t)
		w.yieldIfDue(t)
	}
}

// window is the memory that a message last reached. Native code goes straight
// there for addresses inside it, and leaves all others to the interpreter, which
// moves the window.
type window struct {
	start uint64 // in the message's addresses
	host  *byte
	// A message may start at the first count units of the window, and
	// nearDwords may be read from the first near.
	count, near uint64
}

const (
	nearDwords = 32
	// An index that was not aligned, or was negative, comes out at least this large.
	maxWindowCount = 1 << 30
)

// unit returns the bytes that a window counts in for the message.
func (m *message) unit() int {
	if m.SIMD == 0 {
		return 1
	}
	return int(m.alignment())
}

// footprint returns the bytes after an address that the message's native code may touch.
func (m *message) footprint() int {
	switch {
	case m.SIMD == 0:
		return m.blockBytes()
	case m.Kind == isa.MsgBytes && !m.Write:
		return m.cell()
	}
	return int(m.Size) * bits.Len8(m.elements())
}

// openWindow records the extent that a message has just used.
func (w *worker) openWindow(o *op) {
	e, m := &w.access.extent, o.message
	if w.native == nil || m == nil || len(e.data) < m.footprint() || e.start%16 != 0 {
		return
	}
	readable := len(e.data)
	if m.isLocal() {
		readable += localSlack
	}
	w.windows[o.site] = window{
		start: e.start, host: &e.data[0],
		count: uint64(min((len(e.data)-m.footprint())/m.unit()+1, maxWindowCount)),
		near:  uint64(max(readable/4-nearDwords+1, 0)),
	}
}

// localSlack follows local memory, so that the dwords near its end can be read too.
const localSlack = 4 * nearDwords
