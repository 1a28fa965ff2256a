package eu

import (
	"errors"
	"fmt"
	"math/bits"

	"clhost/gpu/isa"
)

// extent is memory that a message can reach, at the addresses that it uses.
type extent struct {
	start uint64
	data  []byte
}

func (e *extent) at(address uint64, size int) []byte {
	if offset := address - e.start; offset < uint64(len(e.data)) && uint64(size) <= uint64(len(e.data))-offset {
		return e.data[offset : offset+uint64(size)]
	}
	return nil
}

// buffer is a buffer surface. Its size may exceed the object that backs it.
type buffer struct {
	address, size uint64
	data          []byte
	readOnly      bool
}

// access is the data port message in hand.
type access struct {
	*message
	extent extent // the last that it touched
	// addresses lists where it went, for the cycle model.
	addresses [maxChannels]uint64
	count     int
}

// Intel's compiler tags pointers to local memory in their top bits, which the port ignores.
const localAddressMask = 1<<28 - 1

// headerBase is where a header holds the base of 32-bit stateless addresses:
// with a copy of r0, the thread's scratch space.
const headerBase = r0Scratch

// headerOffset is where a header holds an offset for all of a message's addresses.
const headerOffset = 8

func (m *message) isStateless() bool {
	return m.A64 || m.Kind == isa.MsgScratch || m.Surface >= isa.SurfaceCount && m.Surface != isa.SurfaceLocal
}

// isScattered reports whether the message has an address for each channel.
func (m *message) isScattered() bool {
	return m.Kind == isa.MsgUntyped || m.Kind == isa.MsgBytes || m.Kind == isa.MsgScattered || m.Kind == isa.MsgAtomic
}

func (m *message) isLocal() bool { return m.Surface == isa.SurfaceLocal && !m.isStateless() }
func (m *message) writes() bool  { return m.Write || m.Kind == isa.MsgAtomic }

// takesAddresses reports whether a message can reach any object: it is stateless, or its surface starts at address 0.
func (w *worker) takesAddresses(m *message) bool {
	if m.isStateless() || m.isLocal() {
		return m.isStateless()
	}
	b, err := w.buffer(m.Surface)
	return err == nil && b.address == 0 && b.size >= 1<<31
}

func (w *worker) buffer(index uint8) (*buffer, error) {
	if b := w.buffers[index]; b != nil {
		return b, nil
	}
	address, size, err := w.launch.Surfaces.Buffer(int(index))
	if err != nil {
		return nil, err
	}
	b := &buffer{address: address, size: size}
	if object := w.launch.Memory.Find(address); object != nil {
		b.data, b.readOnly = w.launch.Memory.From(address), object.ReadOnly
		b.data = b.data[:min(uint64(len(b.data)), size)]
	}
	if w.buffers == nil {
		w.buffers = map[uint8]*buffer{}
	}
	w.buffers[index] = b
	return b, nil
}

// reach returns the bytes at an address of the message in hand. Where there
// are none it returns nil, and as on hardware reads give zero and writes are
// dropped; but strict mode faults unless a buffer surface's size caught the access.
func (w *worker) reach(t *thread, o *op, channel int, address uint64, size int) []byte {
	a := &w.access
	if b := a.extent.at(address, size); b != nil {
		return b
	}
	var found extent
	var readOnly, caught bool
	var where string
	switch {
	case a.isLocal():
		found, where = extent{address &^ localAddressMask, w.local}, "the group's local memory"
	case w.takesAddresses(a.message):
		var base uint64
		where = "the submitted objects"
		if !a.A64 && a.isStateless() {
			base = w.launch.GeneralBase
		}
		if object := w.launch.Memory.Find(base + address); object != nil {
			found, readOnly = extent{address - ((base+address)&addressMask - object.Address), object.Data}, object.ReadOnly
		}
	default:
		b, err := w.buffer(a.Surface)
		if err != nil {
			w.fail(t, o, channel, err)
			return nil
		}
		found, readOnly, where = extent{0, b.data}, b.readOnly, "its buffer"
		if a.writes() && w.launch.Wrote != nil {
			w.launch.Wrote(b.address, uint64(len(b.data)))
		}
		caught = address+uint64(size) > b.size && (!a.Write || !w.overrunsSurface())
	}
	if readOnly && a.writes() {
		found, where = extent{}, "writable memory"
	}
	if b := found.at(address, size); b != nil {
		a.extent = found
		return b
	}
	if w.checksMachineCode() || w.config.Strict && !caught {
		what := fmt.Sprintf("%s of %d bytes at %#x is outside %s", a.verb(), size, address-found.start, where)
		if w.checksMachineCode() {
			w.report(OutOfBounds, t, o, channel, "%s", what)
		} else {
			w.fail(t, o, channel, errors.New(what))
		}
	}
	return nil
}

func (m *message) verb() string {
	if m.writes() {
		return "a write"
	}
	return "a read"
}

// alignment returns what a channel's address must be a multiple of.
func (m *message) alignment() uint64 {
	switch {
	case m.Kind == isa.MsgBytes:
		return 1
	case m.Kind == isa.MsgScattered, m.Unaligned:
		return 4
	}
	return uint64(m.Size)
}

// align drops the bits of an address that the port ignores.
func (w *worker) align(t *thread, o *op, channel int, address uint64) uint64 {
	alignment := w.access.alignment()
	if address%alignment != 0 && w.config.Strict {
		w.fail(t, o, channel, fmt.Errorf("the address %#x is not a multiple of %d", address, alignment))
	}
	return address &^ (alignment - 1)
}

// undefinedBytes fills, in strict mode, what a read leaves undefined.
const undefinedBytes = 0xa5c3e7db

// cell returns the bytes that a channel has in each row of data.
func (m *message) cell() int { return max(int(m.Size), 4) }

func (m *message) rowBytes() int { return m.cell() * int(m.SIMD) }

// elements returns a bit for each element after a channel's address that moves.
func (m *message) elements() uint8 {
	if m.Kind == isa.MsgUntyped {
		return m.Channels
	}
	return uint8(lowBits(m.Rows()))
}

// hasPixelMask reports whether a scattered message has a header that can disable channels. Other headers hold an offset.
func (m *message) hasPixelMask() bool {
	return m.Header && (m.Kind == isa.MsgUntyped || m.Kind == isa.MsgAtomic)
}

// channelAddress returns the byte address of a channel of a scattered message.
func (m *message) channelAddress(payload []byte, c int) uint64 {
	if m.A64 {
		return le.Uint64(payload[m.addresses+8*c:])
	}
	address := le.Uint32(payload[m.addresses+4*c:])
	if m.Header && !m.hasPixelMask() {
		address += le.Uint32(payload[headerOffset:])
	}
	if m.Kind == isa.MsgScattered {
		address *= 4
	}
	if m.Header && m.isStateless() {
		address += le.Uint32(payload[headerBase:]) & scratchPointer
	}
	return uint64(address)
}

// scattered serves the messages with an address for each channel.
func (w *worker) scattered(t *thread, o *op, m *message, mask uint32, payload, reply []byte) {
	a := &w.access
	a.extent, a.count = extent{}, 0
	mask &= lowBits(int(m.SIMD))
	if m.hasPixelMask() {
		mask &= le.Uint32(payload[headerPixelMask:])
	}
	size, cell, elements := int(m.Size), m.cell(), m.elements()
	rowBytes := cell * int(m.SIMD)
	var padding uint64
	if w.config.Strict && size < 4 {
		padding = undefinedBytes << (8 * size)
	}
	misaligned, plain := m.alignment()-1, size == 4 && elements == 1 && m.Kind != isa.MsgAtomic && (m.Write || len(reply) > 0) && (!w.watching || w.watchedWhole)
	for ; mask != 0; mask &= mask - 1 {
		c := bits.TrailingZeros32(mask)
		address := m.channelAddress(payload, c)
		if address&misaligned != 0 {
			address = w.align(t, o, c, address)
		}
		a.addresses[a.count] = address
		a.count++
		if memory := a.extent.at(address, 4); plain && memory != nil {
			if m.Write {
				le.PutUint32(memory, le.Uint32(payload[m.data+4*c:]))
			} else {
				le.PutUint32(reply[4*c:], le.Uint32(memory))
			}
			continue
		}
		for left, at := elements, c*cell; left != 0; left, at = left&(left-1), at+rowBytes {
			element := address + uint64(size*bits.TrailingZeros8(left))
			memory := w.reach(t, o, c, element, size)
			if w.watching && !w.watchedWhole {
				w.watchElement(t, o, c, element, memory, at)
			}
			var old uint64
			switch {
			case memory == nil && m.Kind == isa.MsgBytes && !m.Write && !w.config.Strict:
				old = w.bytesBeforeEnd(t, o, c, element, size)
			case memory == nil:
			case m.Kind == isa.MsgAtomic:
				var operands [2]uint64
				for i := range m.Atomic.Operands() {
					operands[i] = getBytes(payload[m.data+at+i*rowBytes:], size)
				}
				old = update(memory, m.Atomic, operands)
			case m.Write:
				putBytes(memory, size, getBytes(payload[m.data+at:], size))
			default:
				old = getBytes(memory, size)
			}
			if at < len(reply) {
				putBytes(reply[at:], cell, old|padding)
			}
		}
	}
	w.openWindow(o)
}

// bytesBeforeEnd serves a byte read that crosses the end of its memory. OpenCV's kernels for
// Intel's GPUs read an image's last three bytes as four, and count on those three.
func (w *worker) bytesBeforeEnd(t *thread, o *op, channel int, address uint64, size int) (value uint64) {
	for i := range uint64(size) {
		if b := w.reach(t, o, channel, address+i, 1); b != nil {
			value |= uint64(b[0]) << (8 * i)
		}
	}
	return value
}

func getBytes(from []byte, size int) uint64 {
	switch size {
	case 4:
		return uint64(le.Uint32(from))
	case 8:
		return le.Uint64(from)
	case 2:
		return uint64(le.Uint16(from))
	}
	return uint64(from[0])
}
