// Package emit encodes an allocated program.
package emit

import (
	"slices"

	"clhost/abi/zebin"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
	"clhost/gpu/isa"
)

// Code is a kernel's machine code.
type Code struct {
	Bytes        []byte
	Lines        []zebin.Line
	Symbols      []SymbolUse
	Instructions int
}

// A SymbolUse is an immediate that must be given half of a variable's address.
type SymbolUse struct {
	Offset int
	Half   mach.SymbolHalf
	Addend int64
}

// immediateAt is where a 32-bit immediate lies in an instruction.
const immediateAt = 12

type branch struct {
	at int32
	in *mach.Inst
}

type emitter struct {
	Code
	p         *mach.Program
	gen       device.Gen
	labels    []int32
	branches  []branch
	loc       ir.Loc
	lacksCall bool
	current   isa.Inst // here, since a variable would go to the heap
	previous  isa.Inst // whole only if it is math
	err       error
}

// Encode gives p's code.
func Encode(p *mach.Program, d *device.Device) (Code, error) {
	e := emitter{p: p, gen: d.Gen, labels: make([]int32, p.Labels), lacksCall: d.Suffers(device.NoCall)}
	e.Bytes = make([]byte, 0, len(p.Insts)*isa.InstBytes)
	if d.Suffers(device.IdleAddresses) {
		e.clearAddresses()
	}
	if d.Suffers(device.LocalMemoryIndex) && slices.ContainsFunc(p.Insts, e.usesLocalMemory) {
		e.findLocalMemory()
	}
	for i := range p.Insts {
		switch in := &p.Insts[i]; in.Op {
		case mach.Mark:
			e.labels[in.JIP] = int32(len(e.Bytes))
		case mach.Define:
		default:
			e.instruction(in)
		}
	}
	for _, b := range e.branches {
		if err := e.patch(b); err != nil {
			return Code{}, err
		}
	}
	return e.Code, e.err
}

func (e *emitter) branch(in *mach.Inst) {
	e.current = in.Bare()
	e.branches = append(e.branches, branch{int32(len(e.Bytes)), in})
	e.encode(&e.current)
}

func (e *emitter) patch(b branch) error {
	code, distance := e.Bytes[b.at:], e.labels[b.in.JIP]-b.at
	err := isa.Patch(code, e.gen, distance, e.labels[b.in.UIP]-b.at)
	if err == nil || b.in.Op != isa.Jmpi {
		return err
	}
	// Ivy Bridge's jmpi has a short reach, but adding to the instruction pointer has not.
	_, err = isa.Encode(code[:0], e.gen, &isa.Inst{
		Op: isa.Add, ExecSize: 1, Pred: b.in.Pred, Flag: b.in.Flag, Options: b.in.Options | isa.Switch | isa.NoCompact,
		Dst: instructionPointer, Src: [3]isa.Operand{instructionPointer, isa.Imm(isa.D, uint64(distance))},
	})
	return err
}

func (e *emitter) instruction(in *mach.Inst) {
	if in.Loc != e.loc && in.Loc != 0 {
		e.loc = in.Loc
		e.Lines = append(e.Lines, zebin.Line{Offset: uint32(len(e.Bytes)), File: uint32(in.Loc.File()), Line: in.Loc.Line()})
	}
	switch {
	case in.IsBoundary():
		e.branch(in)
		return
	case in.Op == isa.Call:
		e.call(in)
		return
	case in.Op == isa.Ret:
		e.ret(in)
		return
	}
	out := &e.current
	*out = in.Bare()
	e.operand(&out.Dst, &in.Operands[0])
	for k := range out.Src {
		if o := &in.Operands[1+k]; *o != (mach.Operand{}) {
			e.operand(&out.Src[k], o)
		}
	}
	switch src := &in.Operands[1]; {
	case src.Kind == mach.Symbol:
		e.Symbols = append(e.Symbols, SymbolUse{len(e.Bytes) + immediateAt, mach.SymbolHalf(src.Bits), int64(src.Offset)})
		out.Options |= isa.NoCompact
	case src.Kind == mach.Indirect:
		e.aim(&out.Src[0], out)
	case in.Dst().Kind == mach.Indirect && in.Dst().Stride == 0:
		e.scatter(out)
		return
	case in.Dst().Kind == mach.Indirect:
		e.aim(&out.Dst, out)
	}
	e.encode(out)
}

// clearAddresses sets all of a0 that gathers use. Once is enough, since only addresses are written to it.
func (e *emitter) clearAddresses() {
	var widest uint8
	for i := range e.p.Insts {
		if in := &e.p.Insts[i]; in.Operands[1].Kind == mach.Indirect && in.Operands[2].Stride != 0 {
			widest = max(widest, in.Size)
		}
	}
	if widest > 0 {
		e.fillAddresses(widest, 0)
	}
}

func (e *emitter) usesLocalMemory(in mach.Inst) bool {
	return in.IsSend() && isa.DecodeMessage(e.gen, in.SFID, in.JIP, in.UIP).Surface == isa.SurfaceLocal
}

// findLocalMemory moves the index of the group's local memory from bits 27:24 of r0.0 to bits 11:8 of sr0.1.
func (e *emitter) findLocalMemory() {
	move := isa.Inst{Op: isa.Mov, ExecSize: 1, Options: isa.NoMask, Dst: isa.Arch(isa.RegState, 4, isa.UW)}
	move.Src[0] = isa.Scalar(2, isa.UW)
	e.encode(&move)
}

// fillAddresses points the first addresses of a0 at one byte of the registers, whatever the execution mask.
func (e *emitter) fillAddresses(count uint8, at uint64) {
	fill := isa.Inst{Op: isa.Mov, ExecSize: count, Options: isa.NoMask, Dst: isa.Address(0, isa.UW).WithStride(1)}
	fill.Src[0] = isa.Imm(isa.UW, at)
	e.encode(&fill)
}

// aim loads a0 from a move's offsets, and makes one of its sides go by it.
func (e *emitter) aim(side *isa.Operand, move *isa.Inst) {
	offsets, region := move.Src[1], isa.Region{V: isa.PerRow, W: 1}
	load := isa.Inst{Op: isa.Add, ExecSize: move.ExecSize, ChanOffset: move.ChanOffset, Dst: isa.Address(0, isa.UW).WithStride(1)}
	if offsets.V == 0 {
		load.ExecSize, load.ChanOffset, load.Options, region = 1, 0, isa.NoMask, side.Region
	}
	load.Src[0], load.Src[1] = offsets, isa.Imm(isa.UW, uint64(side.Byte()))
	e.encode(&load)
	*side, move.Src[1] = isa.At(0, 0, side.Type, region), isa.Operand{}
}

// scatter writes each channel at its own address. A destination has only one, so each
// channel takes an unmasked instruction, and those that do not run write to a spare register.
func (e *emitter) scatter(move *isa.Inst) {
	e.fillAddresses(move.ExecSize, mach.LastRegister*isa.RegBytes)
	e.aim(&move.Dst, move)
	src, one := move.Src[0], isa.Inst{Op: isa.Mov, ExecSize: 1, Options: isa.NoMask}
	for channel := range int(move.ExecSize) {
		one.Dst = isa.At(channel, 0, move.Dst.Type, isa.Region{H: 1})
		one.Src[0] = src.Plus(channel * int(src.V) * src.Type.Size()).WithStride(0)
		e.encode(&one)
	}
}

func (e *emitter) operand(out *isa.Operand, o *mach.Operand) {
	switch o.Kind {
	case mach.Arch:
		*out = isa.Arch(int(o.Bits), int(o.Offset), o.Type).WithStride(int(o.Stride))
	case mach.Immediate:
		*out = isa.Imm(o.Type, uint64(o.Offset)<<32|uint64(o.Bits))
	case mach.SpillSize:
		*out = isa.Imm(o.Type, uint64(e.p.SpillBytes))
	case mach.Symbol, mach.Second:
		*out = isa.Imm(o.Type, 0)
	case mach.Header:
		*out = isa.Vector(int(o.Offset), o.Type, int(o.Stride))
	default:
		*out = isa.Vector(int(e.p.Regs[o.Bits].At+o.Offset), o.Type, int(o.Stride))
	}
	out.Mod = o.Mod
}

func (e *emitter) encode(in *isa.Inst) {
	if e.previous.Op == isa.Math && isa.NeedsNop(e.gen, &e.previous, in) {
		e.encode(&isa.Inst{Op: isa.Nop})
	}
	e.previous.Op = in.Op
	if in.Op == isa.Math {
		e.previous = *in
	}
	var err error
	if e.Bytes, err = isa.Encode(e.Bytes, e.gen, in); err != nil {
		e.err = isa.Error(err.Error() + ": " + string(isa.Format(nil, e.gen, in, len(e.Bytes))))
	}
	e.Instructions++
}
