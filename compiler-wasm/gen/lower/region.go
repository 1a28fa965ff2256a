package lower

import (
	"slices"

	"clhost/compiler-wasm/ir"
)

// A Region is memory that no access to another region touches. Each variable of a work-group or a
// work-item has one, as does each local or restrict argument. The rest of a space is the region with its number.
type Region uint8

const (
	firstOwnRegion = Region(ir.Generic)
	// NumRegions is as many as a Message can name.
	NumRegions = 16
)

// findRegions lists the origins that have their own. A pointer of unknown origin leaves its space undivided.
func (l *Lowerer) findRegions() {
	var undivided [ir.NumSpaces]bool
	for _, v := range l.accesses {
		if in := &l.old.Insts[v]; l.originOf(in) == 0 {
			undivided[in.Access.Space()] = true
		}
	}
	l.regions = l.regions[:0]
	for _, v := range l.accesses {
		in := &l.old.Insts[v]
		origin, space := l.originOf(in), in.Access.Space()
		if !undivided[space] && l.regionCount() < NumRegions && l.isAlone(origin, space) && !slices.Contains(l.regions, origin) {
			l.regions = append(l.regions, origin)
		}
	}
}

func (l *Lowerer) regionCount() int { return int(firstOwnRegion) + len(l.regions) }

// isAlone leaves out constant memory, whose reads need no order.
func (l *Lowerer) isAlone(origin ir.Value, space ir.Space) bool {
	if space == ir.Global {
		return l.old.Insts[origin].Op == ir.OpArg && l.argument(origin).Restrict
	}
	return space != ir.Constant
}

func (l *Lowerer) regionOf(access *ir.Inst) Region {
	if at := slices.Index(l.regions, l.originOf(access)); at >= 0 {
		return firstOwnRegion + Region(at)
	}
	return Region(access.Access.Space())
}
