// Package x86 assembles the amd64 instructions that the simulator's native tier
// needs: some integer ones, and AVX-512 (F, CD, BW, DQ and VL). For a host
// without AVX-512, it can lower most of the latter to AVX2.
package x86

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Reg is the number of a general, vector or mask register; the instruction says which.
type Reg uint8

// The general registers.
const (
	AX Reg = iota
	CX
	DX
	BX
	SP
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// Operand is a register or a place in memory.
type Operand struct {
	base, index Reg
	scale       uint8 // 0 without an index
	memory      bool
	broadcast   bool
	offset      int32
}

// R returns a register as an operand.
func R(r Reg) Operand { return Operand{base: r} }

// At returns the memory at base + offset.
func At(base Reg, offset int) Operand {
	return Operand{base: base, memory: true, offset: int32(offset)}
}

// Indexed adds index × scale to an address. In a gather or scatter, index is a vector.
func (o Operand) Indexed(index Reg, scale int) Operand {
	o.index, o.scale = index, uint8(scale)
	return o
}

// Plus adds bytes to an address.
func (o Operand) Plus(bytes int) Operand {
	o.offset += int32(bytes)
	return o
}

// From returns the same memory operand with another base.
func (o Operand) From(base Reg) Operand {
	o.base = base
	return o
}

// Broadcast makes one element in memory serve every lane.
func (o Operand) Broadcast() Operand {
	o.broadcast = true
	return o
}

// Label is a place in the code.
type Label int32

type fixup struct {
	end   int32 // of the jump
	label Label
}

// Assembler accumulates code. Its zero value is ready to use.
type Assembler struct {
	code   []byte
	labels []int32
	fixups []fixup
	// Lowering, if not nil, turns vector and mask instructions into AVX2.
	Lowering *Lowering
}

// Mark is a point that Rewind can return to.
type Mark struct {
	code, fixups int
	pairs        [pairCount]pairState
}

// Mark returns the current point.
func (a *Assembler) Mark() Mark {
	m := Mark{code: len(a.code), fixups: len(a.fixups)}
	if a.Lowering != nil {
		m.pairs = a.Lowering.pairs
	}
	return m
}

// Rewind drops the code after a mark.
func (a *Assembler) Rewind(m Mark) {
	a.code, a.fixups = a.code[:m.code], a.fixups[:m.fixups]
	if a.Lowering != nil {
		a.Lowering.pairs = m.pairs
	}
}

// Reserve makes room for some bytes of code.
func (a *Assembler) Reserve(bytes int) { a.code = slices.Grow(a.code, bytes) }

// Len returns the bytes so far.
func (a *Assembler) Len() int { return len(a.code) }

// NewLabel returns a label that is not yet placed.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, -1)
	return Label(len(a.labels) - 1)
}

// Place puts a label at the next instruction.
func (a *Assembler) Place(l Label) {
	a.saveVectors(allVectors)
	a.Lowering.Keep(0)
	a.labels[l] = int32(len(a.code))
}

// Finish resolves jumps, and returns the code.
func (a *Assembler) Finish() []byte {
	for _, f := range a.fixups {
		if a.labels[f.label] < 0 {
			panic("x86: a jump leads to a label that was never placed")
		}
		binary.LittleEndian.PutUint32(a.code[f.end-4:], uint32(a.labels[f.label]-f.end))
	}
	return a.code
}

func (a *Assembler) emit(b byte)    { a.code = append(a.code, b) }
func (a *Assembler) dword(v uint32) { a.code = binary.LittleEndian.AppendUint32(a.code, v) }

// modRM encodes the operands. A short offset counts in a unit, and cannot be used if that is 0.
func (a *Assembler) modRM(reg Reg, o Operand, unit int32) {
	const direct, offset8, offset32, withSIB, noIndex = 0xc0, 0x40, 0x80, 4, 4
	field, base := byte(reg&7)<<3, byte(o.base&7)
	if !o.memory {
		a.emit(direct | field | base)
		return
	}
	mod, short := byte(offset32), int8(o.offset>>bits.TrailingZeros32(uint32(unit)))
	if o.offset == 0 && o.base&7 != BP {
		mod = 0
	} else if unit != 0 && int32(short)*unit == o.offset {
		mod = offset8
	}
	switch {
	case o.scale != 0:
		a.code = append(a.code, mod|field|withSIB, [9]byte{2: 1, 4: 2, 8: 3}[o.scale]<<6|byte(o.index&7)<<3|base)
	case o.base&7 == SP:
		a.code = append(a.code, mod|field|withSIB, noIndex<<3|base)
	default:
		a.emit(mod | field | base)
	}
	switch mod {
	case offset8:
		a.emit(byte(short))
	case offset32:
		a.dword(uint32(o.offset))
	}
}

// extension returns the R, X and B bits that widen the register fields.
func extension(reg Reg, o Operand) byte {
	x := o.index >> 3
	if !o.memory {
		x = o.base >> 4
	}
	return byte(reg>>3&1<<2 | x&1<<1 | o.base>>3&1)
}

// Op is an opcode with its mandatory prefix, opcode map and W bit.
type Op struct {
	prefix, opcodeMap, w, code byte
	// digit takes the place of the register field in some instructions.
	digit Reg
}

// Wide returns the form of an integer instruction that works on 64 bits.
func (op Op) Wide() Op {
	op.w = 1
	return op
}

// Int assembles an integer instruction with a register and a register or memory operand.
func (a *Assembler) Int(op Op, reg Reg, o Operand) {
	if op.prefix != 0 {
		a.emit([4]byte{p66: 0x66, pF3: 0xf3, pF2: 0xf2}[op.prefix])
	}
	if rex := op.w<<3 | extension(reg, o); rex != 0 {
		a.emit(0x40 | rex)
	}
	if op.opcodeMap == m0F {
		a.emit(0x0f)
	}
	a.emit(op.code)
	a.modRM(reg, o, 1)
}

// Unary assembles an integer instruction with one operand.
func (a *Assembler) Unary(op Op, o Operand) { a.Int(op, op.digit, o) }

// IntImm assembles an integer instruction with an immediate of up to 32 bits.
func (a *Assembler) IntImm(op Op, o Operand, imm uint32) {
	const arithmetic, shortArithmetic = 0x81, 0x83
	if op.code == arithmetic && uint32(int8(imm)) == imm {
		op.code = shortArithmetic
		a.Unary(op, o)
		a.emit(byte(imm))
		return
	}
	a.Unary(op, o)
	a.dword(imm)
}

// Shift shifts or rotates a register by a constant.
func (a *Assembler) Shift(op Op, r Reg, count int) {
	if count != 0 {
		a.Unary(op, R(r))
		a.emit(byte(count))
	}
}

// Lock makes the next instruction atomic.
func (a *Assembler) Lock() { a.emit(0xf0) }

// Return clears the upper halves of the vector registers, as Go's code expects, and returns.
func (a *Assembler) Return() { a.code = append(a.code, 0xc5, 0xf8, 0x77, 0xc3) }

// Condition is a state of the flags.
type Condition byte

// The conditions. Below and Above are unsigned.
const (
	Below Condition = iota + 2
	NotBelow
	Zero
	NotZero
	NotAbove
	Above
	Less    Condition = 0xc
	Greater Condition = 0xf
)

// Jump jumps to a label.
func (a *Assembler) Jump(to Label) {
	a.saveVectors(allVectors)
	a.code = append(a.code, 0xe9, 0, 0, 0, 0)
	a.fixups = append(a.fixups, fixup{int32(len(a.code)), to})
}

// JumpIf jumps to a label if a condition holds.
func (a *Assembler) JumpIf(c Condition, to Label) {
	a.saveVectors(allVectors)
	a.code = append(a.code, 0x0f, 0x80|byte(c), 0, 0, 0, 0)
	a.fixups = append(a.fixups, fixup{int32(len(a.code)), to})
}

// LoadLabel puts the address of a label in one of the first eight registers.
func (a *Assembler) LoadLabel(r Reg, l Label) {
	const relative = 5
	a.code = append(a.code, 0x48, LoadAddress.code, byte(r)<<3|relative, 0, 0, 0, 0)
	a.fixups = append(a.fixups, fixup{int32(len(a.code)), l})
}

// MoveIf returns the move that happens if a condition holds.
func MoveIf(c Condition) Op { return Op{opcodeMap: m0F, code: 0x40 | byte(c)} }

func (a *Assembler) vex(op Op, is256 byte, reg, v Reg, o Operand) {
	a.code = append(a.code, 0xc4, ^extension(reg, o)<<5|op.opcodeMap, op.w<<7|byte(^v&15)<<3|is256<<2|op.prefix, op.code)
	a.modRM(reg, o, 1)
}

// Bits assembles a bit-manipulation instruction.
func (a *Assembler) Bits(op Op, reg, v Reg, o Operand) { a.vex(op, 0, reg, v, o) }

// Mask assembles an instruction on mask registers.
func (a *Assembler) Mask(op Op, dst, src Reg) {
	if a.Lowering != nil {
		a.lowerMask(op, dst, src)
		return
	}
	a.vex(op, 0, dst, 0, R(src))
}

// MaskLogic combines the low 16 bits of two mask registers.
func (a *Assembler) MaskLogic(op Op, dst, first, second Reg) {
	if a.Lowering == nil {
		a.vex(op, 1, dst, first, R(second))
		return
	}
	a.Int(Load, Scratch, a.Lowering.mask(first))
	if op == MaskAndNot {
		a.Unary(Not, R(Scratch))
	}
	combine := And
	if op == MaskOr {
		combine = Or
	}
	a.Int(combine, Scratch, a.Lowering.mask(second))
	a.Mask(MaskFromInt, dst, Scratch)
}

// ShiftMask shifts the low 32 bits of a mask register right.
func (a *Assembler) ShiftMask(dst, src Reg, count int) {
	if a.Lowering != nil {
		a.Int(Load, Scratch, a.Lowering.mask(src))
		a.Shift(ShiftRight, Scratch, count)
		a.Mask(MaskFromInt, dst, Scratch)
		return
	}
	a.Mask(maskShiftRight, dst, src)
	a.emit(byte(count))
}

// Form holds the options of a vector instruction. Zero means 512 bits, unmasked.
type Form uint16

// The options. Those from Nearest on need register operands.
const (
	Zeroing Form = 8 << iota // lanes outside the mask become zero
	Bits128
	Bits256
	Nearest    = directed
	Down       = directed | 1<<7
	Up         = directed | 2<<7
	TowardZero = directed | 3<<7

	directed Form = 1 << 6
)

// Under returns the option of a mask register; k0 means no mask.
func Under(k Reg) Form { return Form(k) }

// Bytes returns the option of the narrowest vector that holds n bytes.
func Bytes(n int) Form {
	switch {
	case n <= 16:
		return Bits128
	case n <= 32:
		return Bits256
	}
	return 0
}

// Vec assembles an AVX-512 instruction. Pass 0 for an unused v.
func (a *Assembler) Vec(op Op, f Form, reg, v Reg, o Operand) {
	if a.Lowering != nil {
		a.lower(op, f, reg, v, o, 0)
		return
	}
	length, special := byte(2), byte(0)
	switch {
	case f&directed != 0:
		length, special = byte(f>>7&3), 1
	case f&Bits128 != 0:
		length = 0
	case f&Bits256 != 0:
		length = 1
	}
	if o.broadcast {
		special = 1
	}
	if f&7 == 0 {
		f &^= Zeroing
	}
	top := byte(^(v|o.index)>>4) & 1
	a.code = append(a.code, 0x62, ^extension(reg, o)<<5|byte(^reg&16)|op.opcodeMap, op.w<<7|byte(^v&15)<<3|4|op.prefix,
		byte(f&Zeroing)<<4|length<<5|special<<4|top<<3|byte(f&7), op.code)
	a.modRM(reg, o, op.offsetUnit(o, 16<<length))
}

// offsetUnit returns the bytes that an AVX-512 instruction reads or writes, for the common ones; or 0.
func (op Op) offsetUnit(o Operand, vectorBytes int32) int32 {
	switch {
	case !o.memory:
		return 0
	case o.broadcast || op == VBroadcast[op.w] || op == VLoadOne[op.w] || op == VStoreOne[op.w]:
		return 4 << op.w
	case op == VLoad[0] || op == VStore[0] || op == VAdd[0]:
		return vectorBytes
	}
	return 0
}

// VecImm is Vec for an instruction with an immediate.
func (a *Assembler) VecImm(op Op, f Form, reg, v Reg, o Operand, imm int) {
	if a.Lowering != nil {
		a.lower(op, f, reg, v, o, byte(imm))
		return
	}
	a.Vec(op, f, reg, v, o)
	a.emit(byte(imm))
}

// VecShift shifts or rotates the lanes of a vector by a constant.
func (a *Assembler) VecShift(op Op, dst Reg, src Operand, count int) {
	if a.Lowering != nil {
		a.lower(op, 0, dst, 0, src, byte(count))
		return
	}
	a.VecImm(op, 0, op.digit, dst, src, count)
}
