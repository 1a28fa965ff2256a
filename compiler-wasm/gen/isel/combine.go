package isel

import (
	"math"

	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/gen/mach"
	"clhost/compiler-wasm/ir"
	"clhost/gpu/isa"
)

// combinations say how the operands of two atomics make one, and what operand changes nothing.
var combinations = [ir.NumAtomicOps]struct {
	op       ir.Op
	identity int32
}{
	ir.AtomicAdd: {ir.OpAdd, 0}, ir.AtomicSub: {ir.OpAdd, 0},
	ir.AtomicAnd: {ir.OpAnd, -1}, ir.AtomicOr: {ir.OpOr, 0}, ir.AtomicXor: {ir.OpXor, 0},
	ir.AtomicMinS: {ir.OpMinS, math.MaxInt32}, ir.AtomicMinU: {ir.OpMinU, -1},
	ir.AtomicMaxS: {ir.OpMaxS, math.MinInt32}, ir.AtomicMaxU: {ir.OpMaxU, 0},
}

// combine makes one atomic of those that all lanes aim at one dword, which
// the data port would otherwise do one by one. Nothing may need their results.
func (s *Selector) combine(v ir.Value, m lower.Message, args []ir.Value) bool {
	c := combinations[m.Atomic]
	if c.op == ir.OpInvalid || m.Bytes != 4 || m.Wide || s.flow.Divergent[args[lower.Offset]] || s.flow.Uses[v].Count > 0 {
		return false
	}
	address, operand := s.source(args[lower.Offset]), s.source(args[lower.FirstData])
	// The registers count as per-lane, so that each half of a doubled thread has its own.
	rows := s.p.Width / halfWidth
	payload, f := s.registers(1+rows, false).As(isa.D), forms[c.op]
	if f.unsigned {
		payload.Type = isa.UD
	}
	terms := payload.Plus(isa.RegBytes)
	s.emit(isa.Mov, terms.As(isa.D), dword(c.identity), none).Options = isa.NoMask
	s.put(s.copyOf(terms, operand))
	for lanes := s.p.Width / 2; lanes > 0; lanes /= 2 {
		step := s.emit(f.op, terms, terms, terms.From(lanes))
		step.Size, step.Cond, step.Options = uint8(lanes), f.cond, isa.NoMask
	}
	s.put(s.copyOf(payload.WithStride(0), address))
	send := s.put(mach.Send(s.gen, isa.UntypedAtomic(int(m.Surface), halfWidth, atomics[m.Atomic], false), none, payload, none))
	send.Size, send.Options = 1, isa.NoMask
	return true
}
