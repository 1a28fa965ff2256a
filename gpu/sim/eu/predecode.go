package eu

import (
	"errors"
	"math"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// op is an instruction with all that can be worked out before it runs.
type op struct {
	exec      func(*worker, *thread, *op)
	slot      int32 // index into thread.parked, if channels can wait here
	n         int   // channels
	lanes     uint32
	writeMask uint32 // lanes, less those that the instruction itself disables
	sources   int
	dst       operand
	src       [3]operand
	execType  isa.Type

	repeatsMask    bool // Gen7's SIMD32 applies 16 mask bits to both halves
	readsState     bool // a source is a register that is computed on demand
	writesIP       bool
	comparesSigned bool // as dwords
	usesAcc        bool
	acc            operand // the implicit accumulator

	isTied, isHighProduct bool // in a fused kernel

	jump, park int32 // a branch's target for the thread, and for the channels that leave

	message *message
	site    int32

	offset int32
	err    error
	isa.Inst
}

type operandKind uint8

const (
	inRegister operandKind = iota
	inAccumulator
	immediate
	indirect
	discarded
)

// operand says where each channel of a source or destination is.
type operand struct {
	kind operandKind
	typ  isa.Type
	mod  isa.Modifier
	size int
	// Channel c is at byte at + c*step of the thread's state, or at + offsets[c].
	// An indirect operand counts from the address in a0.
	at, step int
	bytes    int // from its start to its end
	offsets  *[maxChannels]uint8
	rowWidth int   // of an indirect source with an address for each row
	address  int   // where an indirect operand's address is
	reach    reach // of an indirect operand
	// An immediate is value, or vector[c%8].
	value  uint64
	vector *[8]uint64
}

func (p *operand) offset(channel int) int {
	if p.offsets != nil {
		return p.at + int(p.offsets[channel])
	}
	return p.at + channel*p.step
}

// span returns the bytes from the operand's start to its end.
func (p *operand) span(n int) (bytes int) {
	if p.offsets == nil {
		return (n-1)*p.step + p.size
	}
	for c := range n {
		bytes = max(bytes, int(p.offsets[c])+p.size)
	}
	return bytes
}

var (
	errUnmodelled    = errors.New("the simulator does not model this instruction")
	errOutsideFile   = errors.New("an operand lies outside its register file")
	errIllegalOpcode = errors.New("the instruction is illegal")
)

// prepare chooses how an instruction runs.
func (o *op) prepare(target isa.Target) error {
	o.n, o.sources = int(o.ExecSize), o.Sources()
	o.lanes = lowBits(o.n)
	o.writeMask = o.lanes
	switch {
	case o.Op == isa.Illegal:
		return errIllegalOpcode
	case int(o.ChanOffset)+o.n > maxChannels:
		return errors.New("the channel offset leaves no room for the channels")
	case o.Op == isa.Nop:
		o.exec = func(*worker, *thread, *op) {}
		return nil
	case o.Op == isa.Wait:
		o.exec = (*worker).wait
		return nil
	case o.Op.IsBranch():
		return o.prepareBranch()
	case o.Op.IsSend():
		return o.prepareSend(target.Gen)
	}
	o.execType, o.repeatsMask = o.ExecType(), !target.Gen.Has(device.SIMD32) && o.n == maxChannels
	if target.Gen.Has(device.PairedDoubles) && (o.execType == isa.DF || o.Dst.Type == isa.DF) {
		return errors.New("the simulator does not model Ivy Bridge's doubles")
	}
	if err := o.placeOperands(); err != nil {
		return err
	}
	return o.chooseUnit(target.Gen)
}

func (o *op) placeOperands() (err error) {
	if o.dst, err = o.place(&o.Dst, isa.Region{V: uint8(o.Dst.DstStride())}, 0); err != nil {
		return err
	}
	for i := range o.sources {
		if o.src[i], err = o.place(&o.Src[i], o.Src[i].Region, o.Src[i].Swizzle); err != nil {
			return err
		}
		o.readsState = o.readsState || o.src[i].kind == inRegister && o.src[i].at >= chanMaskAt && o.src[i].at < stackAt
	}
	for c := range o.n {
		if o.Dst.Swizzle>>component(c, o.dst.size)&1 != 0 {
			o.writeMask &^= 1 << c
		}
	}
	o.writesIP = o.Dst.IsArch(isa.RegIP)
	o.usesAcc = o.Has(isa.AccWrite) || o.Op == isa.Mac || o.Op == isa.Mach
	if o.usesAcc {
		// The implicit accumulator lines up with the destination. Floats on the
		// upper channels use acc1.
		acc := isa.Acc(o.execType)
		if o.execType.IsFloat() && int(o.ChanOffset)*o.execType.Size()/isa.RegBytes%2 == 1 {
			acc.Reg++
		}
		if o.Dst.File != isa.Indirect {
			acc.Sub = o.Dst.Sub &^ uint8(o.execType.Size()-1)
		}
		o.acc, err = o.place(&acc, acc.Region, 0)
	}
	return err
}

// component returns which of x, y, z and w a channel is. A double takes two.
func component(channel, size int) int { return channel * max(size/4, 1) % 4 }

var architectureAt = [16]struct{ at, stride, bytes int }{
	isa.RegAddress >> 4:   {addressAt, 0, 32},
	isa.RegFlag >> 4:      {flagAt, 4, 8},
	isa.RegChanMask >> 4:  {chanMaskAt, 0, 32},
	isa.RegStack >> 4:     {stackAt, 0, 32},
	isa.RegState >> 4:     {stateAt, 0, 32},
	isa.RegControl >> 4:   {controlAt, 0, 32},
	isa.RegIP >> 4:        {ipAt, 0, 32},
	isa.RegTimestamp >> 4: {timestampAt, 0, 32},
	isa.RegMsgCtrl >> 4:   {otherARFAt, 0, 32},
	isa.RegNotify >> 4:    {otherARFAt, 0, 32},
	isa.RegThreadDep >> 4: {otherARFAt, 0, 32},
	isa.RegFlowCtrl >> 4:  {otherARFAt, 0, 32},
	isa.RegDebug >> 4:     {otherARFAt, 0, 32},
}

func (o *op) place(from *isa.Operand, region isa.Region, swizzle uint8) (operand, error) {
	p := operand{typ: from.Type, mod: from.Mod}
	if p.typ == isa.NF {
		p.typ = isa.F
	}
	p.size = p.typ.Size()
	pitch, limit := p.size, grfBytes
	switch {
	case from.File == isa.Immediate:
		return placeImmediate(from, o.dst.step), nil
	case from.File == isa.GRF:
		p.at = from.Byte()
	case from.File == isa.Indirect:
		p.kind, p.at, p.address = indirect, int(from.Offset), addressAt+2*int(from.Sub)
		if region.V == isa.PerRow {
			p.rowWidth, region.V = int(region.W), 0
		}
	case from.IsNull():
		p.kind, p.at, p.step = discarded, nullAt, p.size
		return p, nil
	case from.IsArch(isa.RegAcc):
		if from.Reg&15 > 1 {
			return p, errUnmodelled
		}
		pitch, limit = max(p.size, 4), accAt+4*maxChannels
		p.kind, p.at = inAccumulator, accAt+(int(from.Reg&1)*isa.RegBytes+int(from.Sub))/p.size*pitch
	default:
		file := architectureAt[from.Reg>>4]
		p.at, limit = file.at+int(from.Reg&15)*file.stride+int(from.Sub), file.at+file.bytes
	}
	if stride, even := region.Stride(o.n); even && swizzle == 0 {
		p.step = stride * pitch
	} else {
		p.offsets = new([maxChannels]uint8)
		for c := range o.n {
			own := component(c, p.size)
			chosen := int(swizzle^isa.IdentitySwizzle) >> (2 * own) & 3
			perElement := max(p.size/4, 1)
			offset := region.Element(c-own/perElement+chosen/perElement) * pitch
			if offset > math.MaxUint8 {
				return p, errOutsideFile
			}
			p.offsets[c] = uint8(offset)
		}
	}
	p.bytes = p.span(o.n)
	if p.kind != indirect && p.at+p.bytes > limit {
		return p, errOutsideFile
	}
	return p, nil
}

// placeImmediate unpacks a constant. A vector of nibbles becomes words that line
// up with the destination's, so dword channels take every other one.
func placeImmediate(from *isa.Operand, dstStep int) operand {
	p := operand{kind: immediate, typ: from.Type, size: from.Type.Size(), value: extend(from.Imm, from.Type)}
	if p.typ < isa.UV {
		return p
	}
	p.vector = new([8]uint64)
	for c := range p.vector {
		switch nibble := from.Imm >> (4 * (c * max(dstStep/2, 1) % 8)) & 15; from.Type {
		case isa.UV:
			p.typ, p.vector[c] = isa.UW, nibble
		case isa.V:
			p.typ, p.vector[c] = isa.W, uint64(int64(nibble<<60)>>60)
		default:
			// A sign, three bits of exponent with bias 3, and four of fraction.
			small := from.Imm >> (8 * (c % 4)) & 0xff
			p.typ, p.vector[c] = isa.F, small&0x80<<24
			if small&0x7f != 0 {
				p.vector[c] |= (small&0x7f + (127-3)<<4) << 19
			}
		}
	}
	return p
}

// extend widens the bits of an integer by its sign.
func extend(bits uint64, t isa.Type) uint64 {
	unused := 64 - 8*t.Size()
	if t.IsSigned() {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

var unsignedOfSize = [9]isa.Type{1: isa.UB, 2: isa.UW, 4: isa.UD, 8: isa.UQ}

// copiesBits reports whether a mov or sel passes floats through untouched.
func (o *op) copiesBits() bool {
	if o.Op != isa.Mov && o.Op != isa.Sel || o.Cond != isa.CondNone || o.Has(isa.Saturate|isa.AccWrite) {
		return false
	}
	for _, p := range o.src[:o.sources] {
		if p.typ != o.dst.typ || p.mod != 0 {
			return false
		}
	}
	return true
}

// chooseUnit picks the part of the interpreter that runs an arithmetic instruction.
func (o *op) chooseUnit(g device.Gen) error {
	switch o.Op {
	case isa.Smov:
		o.writeMask &= uint32(o.Src[1].Imm)
		o.rewrite(isa.Mov, 1)
	case isa.Movi, isa.Dim:
		o.rewrite(isa.Mov, 1)
	case isa.F32to16:
		o.dst.typ, o.dst.size = isa.HF, 2
		o.rewrite(isa.Mov, 1)
	case isa.F16to32:
		o.src[0].typ, o.src[0].size, o.execType = isa.HF, 2, isa.F
		o.rewrite(isa.Mov, 1)
	case isa.Mul:
		if b := &o.src[1]; g.Has(device.WordMultiplier) && !o.execType.IsFloat() && b.size == 4 {
			b.typ, b.size, b.value = isa.UW, 2, b.value&0xffff // Gen7's multiplier is 32 by 16 bits
		}
	case isa.Sad2, isa.Sada2, isa.Dp2, isa.Dp3, isa.Dp4, isa.Dph, isa.Line, isa.Pln:
		return errUnmodelled
	}
	if o.execType.IsFloat() && o.copiesBits() {
		o.execType = unsignedOfSize[o.dst.size]
		o.dst.typ, o.src[0].typ, o.src[1].typ = o.execType, o.execType, o.execType
	}
	for i := range o.sources {
		p := &o.src[i]
		if p.typ.IsFloat() != o.execType.IsFloat() {
			return errors.New("sources cannot mix floats and integers")
		}
		if o.Op.IsLogic() && g.Has(device.InvertedSources) && p.mod&isa.Negate != 0 {
			p.mod = complement
		}
	}
	switch {
	case o.IsMacro():
		o.exec = (*worker).macro
		if o.n > len(thread{}.macroScale[0]) || o.execType != isa.F && o.execType != isa.DF {
			return errUnmodelled
		}
	case o.isPlain():
		o.exec, o.comparesSigned = (*worker).dwords, o.compared().within(isa.D)
	case o.execType.IsFloat():
		o.exec = (*worker).float
	default:
		o.exec = (*worker).integer
		if o.Op == isa.Math && o.Math == isa.MathDivMod && o.dst.at+isa.RegBytes+o.dst.span(o.n) > grfBytes {
			return errOutsideFile
		}
	}
	return nil
}

// complement is what Negate means to a logic operation from Gen8.
const complement isa.Modifier = 4

func (o *op) rewrite(to isa.Opcode, sources int) { o.Op, o.sources = to, sources }
