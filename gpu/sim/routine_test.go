package sim

import (
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/surface"
)

var randomMessages = flag.Int("messages", 600, "how many random image messages to send with and without routines")

// A trial's threads each send one random message, and then show the registers of its reply in a media block.
type trial struct {
	*rand.Rand
	*surfaces
	image   *image
	sampler *samplerState
	message isa.Message

	served  int // by Go
	replies []byte
}

const trialThreads, trialPayload, trialReply = 40, 1, 12

func pickOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (t *trial) Image(r *eu.ImageRequest) error {
	if r.Kind == isa.MsgMediaBlock {
		t.replies = append(t.replies, r.Payload[isa.RegBytes:]...)
		return nil
	}
	t.served++
	return t.surfaces.Image(r)
}

func (t *trial) bytes(n int) (b []byte) {
	for len(b) < n {
		b = binary.LittleEndian.AppendUint64(b, t.Uint64())
	}
	return b[:n:n]
}

func (t *trial) drawImage() {
	format := &surface.Formats[t.IntN(len(surface.Formats))]
	s := shape{format: format, black: format.Complete(surface.Color{}), selects: unselected, dimensions: 1 + t.IntN(3), vY: 1}
	s.pixel, s.stride = format.Size(), format.Size()
	for i := range min(s.dimensions+t.IntN(2), 3) {
		s.size[i] = t.IntN(pickOf(t.Rand, 2, 9, 40))
	}
	s.size = [3]int{s.size[0] + 1, s.size[1] + 1, s.size[2] + 1}
	s.originX, s.originY, s.rY = t.IntN(2)*4*s.pixel, t.IntN(2)*4, s.size[1]+t.IntN(3)
	s.Tiling, s.Swizzle = pickOf(t.Rand, surface.Linear, surface.TileY), t.IntN(2)*surface.SwizzleBit
	s.Pitch = (s.originX + s.size[0]*s.pixel + s.Tiling.Width() - 1) &^ (s.Tiling.Width() - 1)
	if t.IntN(4) == 0 {
		s.selects[t.IntN(4)] = pickOf[uint8](t.Rand, command.SelectZero, command.SelectOne, command.SelectRed, command.SelectRed+3)
	}
	t.image = &image{shape: s}
	last := t.image.offset(int32(s.size[0]-1), int32(s.size[1]-1), int32(s.size[2]-1))
	t.image.bytes = uint64(last + s.pixel)
	t.image.data = t.bytes((last + s.pixel + surface.TileBytes) &^ (surface.TileBytes - 1))
}

func (t *trial) drawSampler() {
	t.sampler = &samplerState{border: t.bytes(128)}
	t.sampler.linear, t.sampler.normalized, t.sampler.rounds = t.IntN(2) == 0, t.IntN(2) == 0, t.IntN(2) == 0
	modes := []uint64{command.WrapEdge, command.WrapBorder, command.WrapRepeat, command.WrapMirror}
	for i := range t.sampler.wrap {
		t.sampler.wrap[i] = modes[t.IntN(choose(t.sampler.normalized, 4, 2))]
	}
}

func (t *trial) drawMessage() {
	switch t.IntN(4) {
	case 0:
		t.message = pickOf(t.Rand, isa.TypedRead, isa.TypedWrite, isa.TypedWrite)(0, 1+t.IntN(3), 4)
		t.message.HighSlots = t.IntN(2) == 0
	default:
		op := pickOf(t.Rand, isa.SampleLoad, isa.SampleLoadLZ, isa.SampleLZ, isa.SampleLZ, isa.SampleLOD)
		t.message = isa.SamplerMessage(op, 0, 0, pickOf(t.Rand, 8, 16), 1+t.IntN(4))
		t.message.Header = t.IntN(2) == 0
	}
	if t.message.Header {
		t.message.Channels = uint8(1 + t.IntN(15))
	}
}

// value returns a coordinate or a colour that is likely to matter.
func (t *trial) value(floats bool) uint32 {
	switch kind := t.IntN(10); {
	case kind == 0:
		return pickOf(t.Rand, t.Uint32(), 0x7f800000, 0xff800000, 0x7fc00000, 0x80000000, 0xaf000000)
	case !floats:
		return uint32(t.IntN(pickOf(t.Rand, 2, 10, 45)) - t.IntN(8)/7)
	case kind < 4:
		return math.Float32bits(float32(t.IntN(4096)-1024) / 512)
	}
	return math.Float32bits(float32(t.NormFloat64() * pickOf(t.Rand, 1.0, 10)))
}

func (t *trial) payload() (b []byte) {
	m := &t.message
	_, floats, _ := coordinateRows(t.gen, m.SamplerOp)
	if m.Header {
		for _, v := range [8]uint32{2: uint32(^m.Channels&0xf) << 12, 7: t.Uint32() | t.Uint32()} {
			b = binary.LittleEndian.AppendUint32(b, v)
		}
	}
	for len(b) < (trialReply+8)*isa.RegBytes {
		if m.Kind == isa.MsgTyped {
			floats = len(b)/isa.RegBytes > int(m.Params) && !t.image.format.Type.IsInteger()
		}
		b = binary.LittleEndian.AppendUint32(b, t.value(floats))
	}
	return b
}

func runTrial(t *testing.T, seed uint64, interpret bool) *trial {
	gen := device.Gen9
	tr := &trial{Rand: rand.New(rand.NewPCG(seed, 1)), surfaces: &surfaces{gen: gen, routines: new(routines)}}
	tr.drawImage()
	tr.drawSampler()
	tr.drawMessage()
	tr.images.head.Store(&cacheEntry[image]{value: tr.image})
	tr.samplers.head.Store(&cacheEntry[samplerState]{value: tr.sampler})

	address, _, _ := tr.message.Lengths()
	data := choose(tr.message.Kind == isa.MsgTyped, trialPayload+address+tr.IntN(2), trialPayload+1)
	show := isa.Message{Kind: isa.MsgMediaBlock, Header: true, Write: true, Size: isa.RegBytes, Count: 8}
	var code []byte
	for _, in := range []isa.Inst{
		tr.message.Inst(gen, trialReply, trialPayload, data),
		show.Inst(gen, isa.NoReg, 0, trialReply),
		isa.EndThread().Inst(gen, isa.NoReg, 127, isa.NoReg),
	} {
		var err error
		code, err = isa.Encode(code, gen, &in)
		require.NoError(t, err)
	}
	const codeAddress = 0x10000
	d := eu.Dispatch{
		Memory: eu.NewMemory([]eu.Object{{Address: codeAddress, Data: code}}), KernelStart: codeAddress, Surfaces: tr,
		SIMD: 16, RightMask: tr.Uint32(), GroupEnd: [3]uint32{1, 1, 1},
	}
	for range trialThreads {
		d.Payloads = append(d.Payloads, tr.payload())
	}
	_, err := eu.New(eu.Config{Target: isa.Target{Gen: gen}, Workers: 1, Interpret: interpret}).Run(&d)
	require.NoError(t, err)
	return tr
}

func TestRoutinesAgreeWithGo(t *testing.T) {
	isNaN := func(bits uint32) bool { return bits<<1 > 0xff000000 }
	shortened := 0
	for seed := range uint64(*randomMessages) {
		want, got := runTrial(t, seed, true), runTrial(t, seed, false)
		require.True(t, slices.Equal(want.image.data, got.image.data), "seed %d: %+v", seed, *got.image.format)
		require.Len(t, got.replies, trialThreads*8*isa.RegBytes)
		// The bits of a computed NaN are unspecified.
		blends := got.sampler.linear && !got.image.format.Type.IsInteger()
		for i := range len(want.replies) / 4 {
			if a, b := dword(want.replies, i), dword(got.replies, i); a != b && (!blends || !isNaN(a) || !isNaN(b)) {
				t.Fatalf("seed %d: dword %d is %#x, not %#x, for %+v\n%+v", seed, i, b, a, *got.image.format, got.message)
			}
		}
		if got.served < want.served {
			shortened++
		}
	}
	if shortened == 0 {
		t.Skip("this host has no routines")
	}
	require.Greater(t, shortened, *randomMessages*3/4)
}
