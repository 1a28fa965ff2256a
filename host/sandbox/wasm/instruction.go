package wasm

import (
	"encoding/binary"
	"fmt"
	"slices"

	"clhost/abi/bytestream"
)

// Op is an opcode.
type Op byte

// The opcodes that have immediates or that the post-link pass looks for.
const (
	Unreachable   Op = 0x00
	Nop           Op = 0x01
	Block         Op = 0x02
	Loop          Op = 0x03
	If            Op = 0x04
	Else          Op = 0x05
	End           Op = 0x0b
	Br            Op = 0x0c
	BrIf          Op = 0x0d
	BrTable       Op = 0x0e
	Return        Op = 0x0f
	Call          Op = 0x10
	CallIndirect  Op = 0x11
	Drop          Op = 0x1a
	Select        Op = 0x1b
	LocalGet      Op = 0x20
	LocalSet      Op = 0x21
	LocalTee      Op = 0x22
	GlobalGet     Op = 0x23
	GlobalSet     Op = 0x24
	I32Load       Op = 0x28
	I64Load       Op = 0x29
	I32Load8U     Op = 0x2d
	I32Load16U    Op = 0x2f
	I64Load32U    Op = 0x35
	I32Store      Op = 0x36
	I64Store      Op = 0x37
	I64Store32    Op = 0x3e
	MemorySize    Op = 0x3f
	MemoryGrow    Op = 0x40
	I32Const      Op = 0x41
	I64Const      Op = 0x42
	F32Const      Op = 0x43
	F64Const      Op = 0x44
	I32Eqz        Op = 0x45
	I32Ne         Op = 0x47
	I32LtS        Op = 0x48
	I32LeU        Op = 0x4d
	I64Eqz        Op = 0x50
	I64Ne         Op = 0x52
	I32Add        Op = 0x6a
	I32Sub        Op = 0x6b
	I32And        Op = 0x71
	I64Add        Op = 0x7c
	I64Sub        Op = 0x7d
	I64And        Op = 0x83
	I32WrapI64    Op = 0xa7
	I64ExtendI32U Op = 0xad
	lastPlainOp   Op = 0xc4
	// Prefixed carries the second opcode in Arg.
	Prefixed Op = 0xfc
)

// These stand for instructions of two opcodes, of which vectorPrefix is the first.
const (
	V128Load Op = 0xe0 + iota
	V128Store
	// V128Zero is v128.const 0.
	V128Zero

	vectorPrefix = 0xfd
)

var vectorOpcodes = []byte{0x00, 0x0b, 0x0c}

const vectorBytes = 16

// Second opcodes of Prefixed.
const (
	MemoryCopy = 10
	MemoryFill = 11
)

// Value types, and the type of a block without a result.
const (
	I32  = 0x7f
	I64  = 0x7e
	F32  = 0x7d
	F64  = 0x7c
	Void = 0x40
)

// AccessesMemory reports whether op is a load or a store.
func (op Op) AccessesMemory() bool { return op >= I32Load && op <= I64Store32 }

// Width is the number of bytes that a load or a store accesses.
func (op Op) Width() int64 {
	return [...]int64{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}[op-I32Load]
}

// Negated returns the opposite of an integer comparison, and 0 for any other opcode.
func (op Op) Negated() Op {
	// Both widths have, after eqz: eq, ne, then lt, gt, le and ge, each signed and unsigned.
	opposite := [...]Op{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	for _, first := range [...]Op{I32Eqz + 1, I64Eqz + 1} {
		if op >= first && int(op-first) < len(opposite) {
			return first + opposite[op-first]
		}
	}
	return 0
}

// Opens reports whether op starts a construct that End closes.
func (op Op) Opens() bool { return op >= Block && op <= If }

// Instruction is an opcode with its immediates.
type Instruction struct {
	Op    Op
	Align byte
	// Arg is the index, depth, offset, block type or constant's bits.
	Arg int64
	// Depths are the targets of BrTable, the default last.
	Depths []int64
}

// binaryOps are the ranges of numeric opcodes with two operands: comparisons, then arithmetic by type.
var binaryOps = [...][2]Op{{0x46, 0x4f}, {0x51, 0x66}, {0x6a, 0x78}, {0x7c, 0x8a}, {0x92, 0x98}, {0xa0, 0xa6}}

// StackEffect describes an instruction other than control, calls, locals, loads and stores.
func (in Instruction) StackEffect() (pops int, pushes bool) {
	switch op := in.Op; {
	case op == Drop, op == GlobalSet:
		return 1, false
	case op == Select:
		return 3, true
	case op == GlobalGet, op == MemorySize, op >= I32Const && op <= F64Const:
		return 0, true
	case op == Prefixed && memoryOperands(in.Arg) > 0:
		return 3, false
	case slices.ContainsFunc(binaryOps[:], func(r [2]Op) bool { return op >= r[0] && op <= r[1] }):
		return 2, true
	}
	return 1, true
}

// Function is a function's body.
type Function struct {
	// Locals are the types of the locals that follow the parameters.
	Locals []byte
	// Code lacks the final End.
	Code []Instruction
}

// DecodeFunction reads one entry of the code section.
func DecodeFunction(body []byte) (Function, error) {
	var f Function
	r := bytestream.Reader{Rest: body}
	for range r.Uint() {
		count, kind := r.Uint(), r.Byte()
		for range count {
			f.Locals = append(f.Locals, kind)
		}
	}
	f.Code = make([]Instruction, 0, len(r.Rest)/2)
	for len(r.Rest) > 1 {
		in := Instruction{Op: Op(r.Byte())}
		switch op := in.Op; {
		case op.Opens(), op == MemorySize, op == MemoryGrow:
			in.Arg = int64(r.Byte())
		case op == Br, op == BrIf, op == Call, op >= LocalGet && op <= GlobalSet:
			in.Arg = int64(r.Uint())
		case op == BrTable:
			for range r.Uint() + 1 {
				in.Depths = append(in.Depths, int64(r.Uint()))
			}
		case op == CallIndirect:
			in.Arg = int64(r.Uint())
			r.Byte() // table 0
		case op.AccessesMemory():
			in.Align, in.Arg = r.Byte(), int64(r.Uint())
		case op == I32Const, op == I64Const:
			in.Arg = r.Int()
		case op == F32Const:
			in.Arg = int64(binary.LittleEndian.Uint32(r.Take(4)))
		case op == F64Const:
			in.Arg = int64(binary.LittleEndian.Uint64(r.Take(8)))
		case op == Prefixed:
			in.Arg = int64(r.Uint())
			r.Take(uint64(memoryOperands(in.Arg)))
		case op > lastPlainOp:
			return f, fmt.Errorf("unknown opcode %#x", byte(op))
		}
		f.Code = append(f.Code, in)
	}
	if r.Failed {
		return f, errMalformed
	}
	return f, nil
}

// memoryOperands counts the memory indices, all zero, after a second opcode.
func memoryOperands(second int64) int {
	switch second {
	case MemoryCopy:
		return 2
	case MemoryFill:
		return 1
	}
	return 0
}

// Encode returns the function as an entry of the code section.
func (f *Function) Encode() []byte {
	w := make(bytestream.Writer, 0, 3*len(f.Code))
	w.Uint(uint64(len(f.Locals)))
	for _, kind := range f.Locals {
		w = append(w, 1, kind)
	}
	for _, in := range f.Code {
		if in.Op >= V128Load && in.Op <= V128Zero {
			w = append(w, vectorPrefix, vectorOpcodes[in.Op-V128Load])
		} else {
			w = append(w, byte(in.Op))
		}
		switch op := in.Op; {
		case op.Opens(), op == MemorySize, op == MemoryGrow, op == Br, op == BrIf, op == Call, op >= LocalGet && op <= GlobalSet:
			w.Uint(uint64(in.Arg))
		case op == BrTable:
			w.Uint(uint64(len(in.Depths) - 1))
			for _, depth := range in.Depths {
				w.Uint(uint64(depth))
			}
		case op == CallIndirect:
			w.Uint(uint64(in.Arg))
			w.Uint(0)
		case op == V128Zero:
			w.Fixed(vectorBytes, 0)
		case op.AccessesMemory(), op == V128Load, op == V128Store:
			w.Uint(uint64(in.Align))
			w.Uint(uint64(in.Arg))
		case op == I32Const, op == I64Const:
			w.Int(in.Arg)
		case op == F32Const:
			w.Fixed(4, uint64(in.Arg))
		case op == F64Const:
			w.Fixed(8, uint64(in.Arg))
		case op == Prefixed:
			w.Uint(uint64(in.Arg))
			w.Fixed(memoryOperands(in.Arg), 0)
		}
	}
	return append(w, byte(End))
}
