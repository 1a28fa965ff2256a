package opt

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// shareTables turns a private array that is only ever given constants, and is
// read at computed indices, into one constant variable for all work-items.
func (o *Optimizer) shareTables() {
	f, plan := o.f, &o.slots
	if len(f.Slots) == 0 {
		return
	}
	o.shape.analyze(f, o.callees)
	plan.findAccesses(f, &o.shape)
	tables := make([]table, len(f.Slots))
	for _, a := range plan.accesses {
		if slot, t := &plan.slots[a.slot-1], &tables[a.slot-1]; a.store && !t.varies {
			bits, constant := f.ConstBits(f.Insts[a.value].Args[1])
			t.varies = !constant || a.stride != 0 || slot.escapes || slot.size > maxPromotedSize ||
				!slot.holds(int64(a.offset), a.t) || !t.set(slot.size, a.offset, a.t.Size(), bits)
		}
	}
	for i := range tables {
		if t := &tables[i]; !t.varies && t.data != nil && plan.slots[i].elementSize != 0 {
			t.symbol = f.Leaf(ir.OpSymbol, ir.I64, o.constantVariable(t.data, f.Slots[i].Align))
			o.unfolded = true
		}
	}
	for _, a := range plan.accesses {
		switch t := &tables[a.slot-1]; {
		case t.symbol == 0:
		case a.store:
			undefined := f.Undef(a.t)
			f.Insts[a.value].Args[1] = undefined
		default:
			f.Insts[a.value].Access = ir.NewAccess(ir.Constant, f.Insts[a.value].Access.Align())
		}
	}
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			// The address does not escape, so it is only ever a first operand.
			if args := f.Args(v); len(args) > 0 && f.Insts[args[0]].Op == ir.OpAlloca && tables[f.Insts[args[0]].Aux].symbol != 0 {
				args[0] = tables[f.Insts[args[0]].Aux].symbol
			}
		}
	}
}

// table is what is stored in a slot.
type table struct {
	data    []byte
	written []bool
	varies  bool
	symbol  ir.Value
}

// set reports whether the bytes agree with what other stores put there.
func (t *table) set(slotSize, offset int32, size int64, bits uint64) bool {
	if t.data == nil {
		t.data, t.written = make([]byte, slotSize), make([]bool, slotSize)
	}
	for at := offset; at < offset+int32(size); at, bits = at+1, bits>>8 {
		if t.written[at] && t.data[at] != byte(bits) {
			return false
		}
		t.data[at], t.written[at] = byte(bits), true
	}
	return true
}

// constantVariable finds or adds a variable with these contents.
func (o *Optimizer) constantVariable(data []byte, align int64) int64 {
	for i := range o.module.Variables {
		v := &o.module.Variables[i]
		if v.Space == ir.Constant && !v.Text && v.Align >= align && len(v.Pointers) == 0 && slices.Equal(v.Data, data) {
			return int64(i)
		}
	}
	o.module.Variables = append(o.module.Variables, ir.Variable{Name: "table", Space: ir.Constant, Size: int64(len(data)), Align: align, Data: data})
	return int64(len(o.module.Variables) - 1)
}
