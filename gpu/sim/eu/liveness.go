package eu

import (
	"slices"

	"clhost/gpu/isa"
)

// Liveness tells native code which results it need not store, and which it may
// write without regard to the execution mask.
//
// A masked write leaves the other channels' part of a register, so by itself it
// would never end a value's life. But a masked read needs only the part of the
// active channels. So each live cell has an owner: it is needed only if that
// channel is active. A parked channel needs what it will where it resumes.

// liveness is the result of the analysis.
type liveness struct {
	// before holds the cells that are needed before each op.
	before []cells
	// ignoresMask says of each op that nothing needs what its inactive channels would overwrite.
	ignoresMask []bool
	// isIdle says of each op that it moves what nothing needs.
	isIdle []bool
	// readers lists, for each general register, the ops that read it, in order.
	readers [isa.RegCount][]int32
}

// demand is the cells that are needed at some point, and by whom.
type demand struct {
	cells
	owners [rowCount]row
}

func (d *demand) set(i int, owners row) {
	d.owners[i] = owners
	d.setRow(i, owners.owned().bits())
}

// needAll adds another demand, and reports whether that changed anything.
func (d *demand) needAll(other *demand) (changed bool) {
	for i, owners := range &other.owners {
		if old := d.owners[i]; owners != old && owners != 0 {
			d.owners[i] = old.with(owners)
			changed = changed || d.owners[i] != old
		}
	}
	d.addAll(&other.cells)
	return changed
}

// lifeFinder works backwards through a kernel's basic blocks.
type lifeFinder struct {
	*kernel
	liveness
	whole   uint32 // as in variant
	waiting []parking
	atEnd   demand
	starts  []*demand // at the first op of each block
	effects effects
	now     demand
}

// findLiveness takes where channels may wait, and the cells that outlive a thread.
func (k *kernel) findLiveness(whole uint32, waiting []parking, kept *cells) *liveness {
	f := &lifeFinder{kernel: k, whole: whole, waiting: waiting, starts: make([]*demand, len(k.ops))}
	f.before, f.ignoresMask, f.isIdle = make([]cells, len(k.ops)+1), make([]bool, len(k.ops)), make([]bool, len(k.ops))
	if !k.regular {
		f.before = slices.Repeat([]cells{everyCell}, len(f.before))
		return &f.liveness
	}
	for i := range rowCount {
		f.atEnd.set(i, pick(kept.row(i) != 0, allCells, 0))
	}
	f.findBlocks()
	for f.sweep() {
	}
	for _, readers := range f.readers {
		slices.Reverse(readers)
	}
	return &f.liveness
}

func (f *lifeFinder) findBlocks() {
	start := func(i int32) {
		if f.starts[i] == nil {
			f.starts[i] = new(demand)
		}
	}
	start(0)
	for i := range int32(len(f.ops) - 1) {
		if o := &f.ops[i]; o.Op.HasJIP() && o.err == nil {
			start(i + 1)
			start(o.jump)
		} else if o.err != nil || o.Has(isa.EOT) {
			start(i + 1)
		}
		if f.ops[i+1].slot != noSlot {
			start(i + 1)
		}
	}
}

// sweep goes once through all blocks, and reports whether it must again.
func (f *lifeFinder) sweep() (again bool) {
	for r := range f.readers {
		f.readers[r] = f.readers[r][:0]
	}
	used := make([]bool, len(f.ops)) // the block's demand, in this sweep
	var parked cells
	for i := int32(len(f.ops) - 1); i >= 0; i-- {
		if int(i) == len(f.ops)-1 || f.starts[i+1] != nil {
			f.now, parked = demand{}, cells{}
			f.eachSequel(i, func(next int32) { f.now.needAll(f.starts[next]); used[next] = true })
			if f.ops[i].Has(isa.EOT) {
				f.now.needAll(&f.atEnd)
			}
			for _, at := range f.waiting[i].at {
				parked.addAll(&f.starts[at].cells)
				used[at] = true
			}
		}
		f.stepBack(i, pick(f.waiting[i].anywhere, &everyCell, &parked))
		if f.starts[i] != nil && f.starts[i].needAll(&f.now) && used[i] {
			again = true
		}
	}
	return again
}

// eachSequel visits the ops where the thread, or some of its channels, can go on from an op.
func (f *lifeFinder) eachSequel(i int32, visit func(next int32)) {
	f.successors(i, func(next int32, _ bool) { visit(next) })
	if o := &f.ops[i]; o.parks() {
		visit(o.park)
	}
}

// stepBack takes the demand from after an op to before it.
func (f *lifeFinder) stepBack(i int32, parked *cells) {
	o, e := &f.ops[i], &f.effects
	e.list(o)
	runsAll := o.Has(isa.NoMask) || f.waiting[i].isEmpty() && f.whole>>o.ChanOffset&o.lanes == o.lanes
	certain := !o.isPredicated() && o.writeMask == o.lanes
	exposed, needed := e.opaque, e.opaque
	for _, w := range e.writes {
		owners, written := f.now.owners[w.row], w.owners.owned()
		foreign := (owners ^ w.owners).owned() | ^(^owners).owned() // another's, or anyone's
		isParked := parked.row(w.row)&written.bits() != 0
		exposed = exposed || isParked || written&owners&foreign != 0
		needed = needed || isParked || written&owners != 0
		if certain {
			f.now.set(w.row, owners&^(w.whole&pick(runsAll, allCells, ^foreign)))
		}
	}
	f.ignoresMask[i], f.isIdle[i] = !exposed, !needed && o.Op == isa.Mov
	if !f.isIdle[i] {
		f.read(i, e)
	}
	f.before[i] = f.now.cells
	f.before[i].addAll(parked)
}

func (f *lifeFinder) read(i int32, e *effects) {
	for _, r := range e.reads {
		f.now.set(r.row, f.now.owners[r.row].with(r.owners))
		if r.row < isa.RegCount && !e.isVague {
			f.readers[r.row] = append(f.readers[r.row], i)
		}
	}
}

// nextRead returns the first op after one that reads a byte's register, in the order of the code.
func (l *liveness) nextRead(after int32, at int) int32 {
	if at >= grfBytes {
		return after + 1
	}
	readers := l.readers[at/isa.RegBytes]
	if i, _ := slices.BinarySearch(readers, after+1); i < len(readers) {
		return readers[i]
	}
	return int32(len(l.before))
}
