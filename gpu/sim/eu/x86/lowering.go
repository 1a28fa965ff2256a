package x86

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Lowering is the state of code that imitates AVX-512 with AVX2, FMA and F16C.
// Its 32 vector and 8 mask registers live in memory, and the vectors that were
// used last are in pairs of 256-bit registers until a jump or a label. Lowered
// code may change the flags and Scratch.
type Lowering struct {
	// Registers is LoweredBytes of memory, aligned to a cache line.
	Registers Operand
	// Constant returns memory that holds some bytes.
	Constant func([]byte) Operand

	failed bool
	pairs  [pairCount]pairState
	clock  int // counts instructions; a pair that the current one uses is not free
}

type pairState struct {
	vector         Reg
	holds, unsaved bool
	lastUse        int
}

// LoweredBytes is the size of Lowering.Registers.
const LoweredBytes = 32*64 + 8*8

// Scratch is the general register that lowered code needs.
const Scratch = BP

// The registers after the pairs are temporaries.
const (
	pairCount  = 6
	t0, t1, t2 = Reg(12), Reg(13), Reg(14)
	constant   = Reg(15)
	halfBytes  = 32
)

// pair is the first of two registers that hold a vector's halves.
type pair Reg

func (p pair) half(h int) Reg { return Reg(p) + Reg(h) }

// Failed reports whether an instruction since the last call had no lowering. The code is then void.
func (l *Lowering) Failed() bool {
	if l == nil {
		return false
	}
	failed := l.failed
	l.failed = false
	return failed
}

// Keep says that only a set of the vector registers will be read again.
func (l *Lowering) Keep(vectors uint32) {
	if l == nil {
		return
	}
	for i, p := range l.pairs {
		if !p.holds || vectors>>p.vector&1 == 0 {
			l.pairs[i] = pairState{}
		}
	}
}

// saveVectors brings the memory of a set of vector registers up to date. It leaves the flags alone.
func (a *Assembler) saveVectors(vectors uint32) {
	if a.Lowering == nil {
		return
	}
	for i := range a.Lowering.pairs {
		if p := &a.Lowering.pairs[i]; p.unsaved && vectors>>p.vector&1 != 0 {
			p.unsaved = false
			for h := range 2 {
				a.vex(storeVector, 1, pair(2*i).half(h), 0, a.Lowering.vector(p.vector).Plus(h*halfBytes))
			}
		}
	}
}

const allVectors = 1<<32 - 1

func (l *Lowering) vector(r Reg) Operand { return l.Registers.Plus(64 * int(r)) }
func (l *Lowering) mask(k Reg) Operand   { return l.vector(32).Plus(8 * int(k)) }

// lowerer lowers one instruction.
type lowerer struct {
	*Assembler
	*Lowering
	size int // of a lane
}

func (l lowerer) x(op Op, reg, v Reg, o Operand) { l.vex(op, 0, reg, v, o) }
func (l lowerer) y(op Op, reg, v Reg, o Operand) { l.vex(op, 1, reg, v, o) }

func (l lowerer) yImm(op Op, reg, v Reg, o Operand, imm byte) {
	l.y(op, reg, v, o)
	l.emit(imm)
}

func (l lowerer) shift(op Op, dst, src Reg, count byte) { l.yImm(op, op.digit, dst, R(src), count) }

// choose takes each byte from b where the selector's top bit is set, and otherwise from a.
func (l lowerer) choose(dst, a Reg, b Operand, selector Reg) {
	l.yImm(blendBytes, dst, a, b, byte(selector<<4))
}

// each returns half a vector with v in every lane of a size.
func (l lowerer) each(v uint64, size int) Operand {
	return l.Constant(bytes.Repeat(binary.LittleEndian.AppendUint64(nil, v)[:size], halfBytes/size))
}

func (l lowerer) signs() Operand { return l.each(1<<(8*l.size-1), l.size) }

func (l lowerer) fresh() pair {
	oldest := 0
	for i := range l.pairs {
		if l.pairs[i].lastUse < l.pairs[oldest].lastUse {
			oldest = i
		}
	}
	if p := l.pairs[oldest]; p.unsaved {
		l.saveVectors(1 << p.vector)
	}
	l.pairs[oldest] = pairState{lastUse: l.clock}
	return pair(2 * oldest)
}

// get returns a pair with an operand's value.
func (l lowerer) get(o Operand) pair {
	if !o.memory {
		for i := range l.pairs {
			if p := &l.pairs[i]; p.holds && p.vector == o.base {
				p.lastUse = l.clock
				return pair(2 * i)
			}
		}
		p := l.get(l.vector(o.base))
		l.pairs[p/2].vector, l.pairs[p/2].holds = o.base, true
		return p
	}
	if o.broadcast {
		return l.repeat(o)
	}
	return l.halves(func(d Reg, h int) { l.y(loadVector, d, 0, o.Plus(h*halfBytes)) })
}

func (l lowerer) repeat(o Operand) pair {
	return l.halves(func(d Reg, _ int) { l.y(broadcast.Of(l.size), d, 0, o) })
}

// halves computes a fresh pair.
func (l lowerer) halves(compute func(d Reg, h int)) pair {
	p := l.fresh()
	compute(p.half(0), 0)
	compute(p.half(1), 1)
	return p
}

// put gives a vector register the value of a fresh pair, under the form's mask.
func (l lowerer) put(r Reg, p pair, f Form) {
	for h := range 2 {
		if k := Reg(f & 7); k != 0 && f&Zeroing != 0 {
			l.y(VAnd[0], p.half(h), p.half(h), R(l.expand(t0, k, h)))
		} else if k != 0 {
			l.choose(p.half(h), l.get(R(r)).half(h), R(p.half(h)), l.expand(t0, k, h))
		}
	}
	l.Keep(^(1 << r))
	l.pairs[p/2] = pairState{vector: r, holds: true, unsaved: true, lastUse: l.clock}
}

// expand sets all the bits of each lane, in one half, that a mask register enables.
func (l lowerer) expand(into, k Reg, h int) Reg {
	lanes := halfBytes / l.size
	var source, bit [halfBytes]byte
	for i := range halfBytes {
		lane := h*lanes + i/l.size
		source[i], bit[i] = byte(lane/8), 1<<(lane%8)
	}
	l.y(broadcast.Of(8), into, 0, l.mask(k))
	l.y(VShuffleBytes, into, into, l.Constant(source[:]))
	l.y(VAnd[0], into, into, l.Constant(bit[:]))
	l.y(equalBytes, into, into, l.Constant(bit[:]))
	return into
}

// condense sets a mask register from lanes of all ones or all zeros.
func (l lowerer) condense(k Reg, p pair, invert bool, f Form) {
	if l.size == 8 {
		l.lowDwords(t0, p)
		l.y(signsOfDwords, Scratch, 0, R(t0))
	} else {
		l.y(packDwords, t0, p.half(0), R(p.half(1)))
		l.yImm(permuteQwords, t0, 0, R(t0), afterPacking)
		l.yImm(extractHalf, t0, 0, R(t1), 1)
		l.x(packWords, t0, t0, R(t1))
		l.x(signsOfBytes, Scratch, 0, R(t0))
	}
	if invert {
		l.Unary(Not, R(Scratch))
	}
	if within := Reg(f & 7); within != 0 {
		l.Int(And, Scratch, l.mask(within))
	}
	l.lowerMask(MaskFromInt, k, Scratch)
}

// afterPacking orders the quarters that an instruction made within each 128 bits of two sources.
const afterPacking = 0b11_01_10_00

func (l lowerer) lowDwords(into Reg, p pair) {
	l.yImm(shuffleDwords, into, p.half(0), R(p.half(1)), 0b10_00_10_00)
	l.yImm(permuteQwords, into, 0, R(into), afterPacking)
}

func (a *Assembler) lowerMask(op Op, dst, src Reg) {
	switch l := a.Lowering; op {
	case MaskFromInt:
		a.Int(Store.Wide(), src, l.mask(dst))
	case MaskToInt:
		a.Int(LoadWord, dst, l.mask(src))
	case MaskCopy, MaskNot:
		a.Int(Load, Scratch, l.mask(src))
		if op == MaskNot {
			a.Unary(Not, R(Scratch))
		}
		a.lowerMask(MaskFromInt, dst, Scratch)
	case MaskTest:
		a.IntImm(TestImm, l.mask(src), 0xffff)
	}
}

func (a *Assembler) lower(op Op, f Form, reg, v Reg, o Operand, imm byte) {
	l := lowerer{a, a.Lowering, 4 << op.w}
	l.clock++
	l.Keep(allVectors)
	if f&directed != 0 {
		l.setRounding(f)
		defer l.setRounding(Nearest)
	}
	if l.store(op, f, reg, o) || l.compare(op, f, reg, v, o, imm) || l.narrow(op, reg, o, imm) {
		return
	}
	for _, unit := range [...]func(op Op, f Form, reg, v Reg, o Operand, imm byte) (pair, bool){l.move, l.rearrange, l.integer, l.float} {
		if result, ok := unit(op, f, reg, v, o, imm); ok {
			if slices.Contains(appliesOwnMask[:], op) || op == VLoad[0] && o.memory {
				f = 0
			}
			l.put(reg, result, f)
			return
		}
	}
	l.failed = true
}

// setRounding loads the control register. Every exception is masked, and
// already flagged, since raising a flag is slow.
func (l lowerer) setRounding(f Form) {
	const exceptions, roundingShift = 0x1fbf, 13
	l.Unary(loadControl, l.each(exceptions|uint64(f>>7&3)<<roundingShift, 4))
}

var appliesOwnMask = [...]Op{VBlend[0], VBlend[1], VBlendBytes, VBlendWords, VGather[0]}
