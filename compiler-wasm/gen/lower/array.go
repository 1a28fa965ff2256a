package lower

import (
	"cmp"
	"slices"

	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
)

// An Array is memory that stays in registers, where a0 indexes it at a
// twentieth of a message's latency. Its messages are InRegisters, and their
// Surface is its place in Kernel.Arrays.
type Array struct {
	Bytes int64
	// Shared says that one copy serves all lanes. Otherwise it lies as a row of lanes for each dword.
	Shared bool
	// Table is the Symbol of a constant that fills it, or 0 for private memory.
	Table ir.Value
}

// What may stay in registers, for each lane and for the thread.
const (
	maxArrayBytes = 40 * dwordBytes
	maxTableBytes = 1024
	// TableStep is what one message fills of a table. Reading past the table's end is safe up to a multiple of it.
	TableStep = 32
)

// A candidate is a slot or constant that the kernel indexes.
type candidate struct {
	origin ir.Value
	// accesses are weighted by the loops around them.
	accesses int64
	unfit    bool
	// shared says of a slot that all lanes would keep the same in it.
	shared bool
}

// chooseArrays picks the arrays, most used first.
func (l *Lowerer) chooseArrays() {
	if !l.UseRegisters {
		return
	}
	candidates := l.findCandidates()
	l.findShared(candidates)
	// A shared slot comes first, since the others may count on it.
	slices.SortStableFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(ir.Truth(y.shared), ir.Truth(x.shared)), cmp.Compare(y.accesses, x.accesses))
	})
	room := [...]int64{maxArrayBytes, maxTableBytes}
	for _, c := range candidates {
		array := Array{Bytes: l.sizeOf(c.origin), Shared: c.shared}
		if in := &l.old.Insts[c.origin]; in.Op == ir.OpSymbol {
			array.Table, array.Shared = l.Func.Leaf(ir.OpSymbol, ir.F64, in.Aux), true
			// Filling a table must cost less than the messages it saves.
			c.unfit = c.unfit || c.accesses < 2+array.Bytes/(2*TableStep) || !l.Device.Gen.Has(device.SixteenAddresses)
		}
		if kind := ir.Truth(array.Shared); !c.unfit && array.Bytes <= room[kind] {
			room[kind] -= array.Bytes
			l.Arrays, l.arrayOrigins = append(l.Arrays, array), append(l.arrayOrigins, c.origin)
		}
	}
	if len(l.Arrays) > 0 {
		l.findNeeds()
	}
}

func (l *Lowerer) sizeOf(origin ir.Value) int64 {
	in := &l.old.Insts[origin]
	switch {
	case in.Op == ir.OpAlloca:
		return (l.old.Slots[in.Aux].Size + dwordBytes - 1) &^ (dwordBytes - 1)
	case in.Op == ir.OpSymbol && l.Module.Variables[in.Aux].Space == ir.Constant:
		return l.Module.Variables[in.Aux].Size
	}
	return 0
}

func (l *Lowerer) findCandidates() (candidates []candidate) {
	f, analysed := l.old, false
	for _, v := range l.accesses {
		in := &f.Insts[v]
		origin := l.originOf(in)
		if l.needs[v] == 0 || origin == 0 {
			continue
		}
		private, size := f.Insts[origin].Op == ir.OpAlloca, l.sizeOf(origin)
		if size == 0 || size > maxTableBytes {
			continue
		}
		at := slices.IndexFunc(candidates, func(c candidate) bool { return c.origin == origin })
		if at < 0 {
			// If anything needs the address itself, the slot may be reached some other way.
			at, candidates = len(candidates), append(candidates, candidate{origin: origin, unfit: private && l.needs[origin]&needWhole != 0, shared: private})
		}
		if !analysed {
			l.cfg.Analyze(f)
			analysed = true
		}
		c, moved := &candidates[at], accessedType(l.old, in).Size()
		c.accesses += 1 << (3 * min(l.cfg.Depth(in.Block), 3))
		c.unfit = c.unfit || in.Op == ir.OpAtomic || in.Op.IsBlock() || in.Op == ir.OpStore && !private || moved > size ||
			in.Access.Align() < min(moved, dwordBytes)
		c.shared = c.shared && moved >= dwordBytes && !c.unfit
	}
	return candidates
}

func accessedType(f *ir.Func, access *ir.Inst) ir.Type {
	if access.Op.IsStore() {
		return f.Insts[access.Args[1]].Type
	}
	return access.Type
}

// arrayOf is the place in Arrays of what an access reaches, or -1.
func (l *Lowerer) arrayOf(access *ir.Inst) int {
	return slices.Index(l.arrayOrigins, l.originOf(access))
}

// within keeps a stray offset from reaching the registers around an array.
func (l *Lowerer) within(offset ir.Value, last int64) ir.Value {
	if l.b.PossibleBits(offset) <= uint64(last) {
		return offset
	}
	return l.withConstant(ir.OpMinU, offset, last)
}
