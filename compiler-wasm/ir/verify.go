package ir

import (
	"errors"
	"slices"
)

// Verify checks f's blocks and edges, its operands' types, and that definitions
// dominate their uses. Unreachable blocks may be empty. The error quotes the
// first instruction at fault.
func Verify(f *Func) error {
	if len(f.Blocks) == 0 {
		return nil
	}
	v := verifier{f: f, place: make([]int32, len(f.Insts))}
	for b := range f.Blocks {
		if problem := v.checkBlock(BlockID(b)); problem != "" {
			return v.blockError(BlockID(b), problem)
		}
	}
	v.cfg.Analyze(f)
	for _, b := range v.cfg.Order {
		if len(f.Blocks[b].Insts) == 0 {
			return v.blockError(b, "is empty")
		}
		for _, value := range f.Blocks[b].Insts {
			problem := v.checkOperands(value)
			if problem == "" && !f.wellTyped(value) {
				problem = "wrong types"
			}
			if problem != "" {
				return v.blockError(b, problem+": "+string(f.AppendInst(nil, value)))
			}
		}
	}
	return nil
}

type verifier struct {
	f     *Func
	cfg   CFG
	place []int32 // by value: its position in its block, from 1
}

func (v *verifier) blockError(b BlockID, problem string) error {
	return errors.New(v.f.Name + string(appendNumber(nil, ": b", int64(b))) + ": " + problem)
}

func (v *verifier) checkBlock(id BlockID) string {
	f, b := v.f, &v.f.Blocks[id]
	if id == 0 && len(b.Preds) > 0 {
		return "the entry has predecessors"
	}
	for _, pred := range b.Preds {
		if !slices.Contains(f.Blocks[pred].Successors(), id) {
			return "a predecessor does not lead here"
		}
	}
	for _, succ := range b.Successors() {
		preds := f.Blocks[succ].Preds
		if i := slices.Index(preds, id); i < 0 || slices.Contains(preds[i+1:], id) || b.Succs[0] == b.Succs[1] {
			return "is not exactly once among its successor's predecessors"
		}
	}
	phis := len(f.Phis(id))
	for i, value := range b.Insts {
		in := &f.Insts[value]
		problem := ""
		switch {
		case in.Op == OpInvalid || in.Op.IsLeaf():
			problem = "not an instruction"
		case in.Block != id || v.place[value] != 0:
			problem = "belongs elsewhere"
		case in.Op.Is(Terminator) != (i == len(b.Insts)-1):
			problem = "exactly the last instruction must be a terminator"
		case in.Op == OpPhi && (i >= phis || len(f.Args(value)) != len(b.Preds)):
			problem = "a phi comes first and has an operand for each predecessor"
		case in.Op.Is(Terminator) && len(b.Successors()) != successorCount(in.Op):
			problem = "wrong number of successors"
		}
		if problem != "" {
			return problem + string(appendNumber(nil, ": v", int64(value))) + " = " + in.Op.String()
		}
		v.place[value] = int32(i + 1)
	}
	return ""
}

func successorCount(op Op) int {
	switch op {
	case OpJump:
		return 1
	case OpBranch:
		return 2
	}
	return 0
}

func (v *verifier) checkOperands(value Value) string {
	f, in := v.f, &v.f.Insts[value]
	for i, arg := range f.Args(value) {
		if arg <= 0 || int(arg) >= len(f.Insts) {
			return "missing operand"
		}
		def := &f.Insts[arg]
		switch {
		case def.Op.IsLeaf():
			if def.Op == OpAlloca && def.Aux >= int64(len(f.Slots)) ||
				def.Op == OpParam && (def.Aux >= int64(len(f.Params)) || f.Params[def.Aux] != def.Type) {
				return "no such slot or parameter"
			}
		case v.place[arg] == 0:
			return "an operand is in no block"
		case in.Op == OpPhi:
			if pred := f.Blocks[in.Block].Preds[i]; v.cfg.Reachable(pred) && !v.cfg.Dominates(def.Block, pred) {
				return "an operand does not dominate its edge"
			}
		case in.Op == OpExtract && def.Block != in.Block:
			return "an extract must be in its tuple's block"
		case !v.cfg.Dominates(def.Block, in.Block), def.Block == in.Block && v.place[arg] >= v.place[value]:
			return "an operand does not dominate its use"
		}
	}
	return ""
}
