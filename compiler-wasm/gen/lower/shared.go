package lower

import (
	"slices"

	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/ir/diverge"
	"clhost/gpu/device"
)

// A private array that all lanes fill alike, such as a table of parameters, needs one copy
// for the thread. What is read from it at a uniform index is then uniform too.

// findShared starts from the hope that all slots are shared, since what is loaded from one may be stored again.
func (l *Lowerer) findShared(candidates []candidate) {
	l.lanes.IsShared = func(access *ir.Inst) bool {
		return slices.ContainsFunc(candidates, func(c candidate) bool { return c.shared && c.origin == l.originOf(access) })
	}
	room := int64(maxTableBytes)
	for i := range candidates {
		c := &candidates[i]
		c.shared = c.shared && l.sizeOf(c.origin) <= room && l.Device.Gen.Has(device.SixteenAddresses)
		if c.shared {
			room -= l.sizeOf(c.origin)
		}
	}
	for changed := true; changed && slices.ContainsFunc(candidates, func(c candidate) bool { return c.shared }); {
		changed = false
		l.lanes.Run(l.old, &l.cfg)
		for i := range candidates {
			if c := &candidates[i]; c.shared && !l.lanes.CanShare(l.accessesTo(c.origin)) {
				c.shared, changed = false, true
			}
		}
	}
}

func (l *Lowerer) accessesTo(origin ir.Value) []ir.Value {
	return slices.DeleteFunc(slices.Clone(l.accesses), func(v ir.Value) bool { return l.originOf(&l.old.Insts[v]) != origin })
}

// IsShared reports whether a lowered access is to an Array that all lanes share.
func (k *Function) IsShared(access *ir.Inst) bool {
	m := MessageOf(access)
	return m.InRegisters && k.Arrays[m.Surface].Shared
}

// SharesSoundly checks the shared slots again, by the analysis that the code will be made from.
func (k *Function) SharesSoundly(lanes *diverge.Analysis, order []ir.BlockID) bool {
	for index, array := range k.Arrays {
		if !array.Shared || array.Table != 0 {
			continue
		}
		var accesses []ir.Value
		for _, b := range order {
			for _, v := range k.Func.Blocks[b].Insts {
				if in := &k.Func.Insts[v]; in.Op.HasAccess() && k.IsShared(in) && int(MessageOf(in).Surface) == index {
					accesses = append(accesses, v)
				}
			}
		}
		if !lanes.CanShare(accesses) {
			return false
		}
	}
	return true
}
