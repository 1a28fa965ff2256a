package mach

import (
	"slices"

	"clhost/gpu/isa"
)

// ScratchPointer has the address of the thread's scratch space above bit 10, and its id below.
var ScratchPointer = R0.Plus(5 * 4).WithStride(0)

// SpreadScratch lets an allocated Ivy Bridge program have more scratch than the
// 12 KiB by which the dispatcher spaces threads: each moves its own pointer further.
func (p *Program) SpreadScratch(bytes int) {
	const spacing, unitShift, idMask = 12, 10, 0xff
	excess := (bytes+1<<unitShift-1)>>unitShift - spacing
	if excess <= 0 {
		return
	}
	step := p.Farewell().WithStride(0)
	p.Insts = slices.Insert(p.Insts, 0,
		Scalar(isa.And, step, ScratchPointer, Imm(isa.UD, idMask)),
		Scalar(isa.Mul, step, step, Imm(isa.UW, uint32(excess))),
		Scalar(isa.Shl, step, step, Imm(isa.UD, unitShift)),
		Scalar(isa.Add, ScratchPointer, ScratchPointer, step))
}
