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
	// readers lists, for each general register, the ops that read it, last first.
	readers [isa.RegCount][]int32
	cursors [isa.RegCount]int // where nextRead last stopped in each list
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

// A block is a straight run of ops.
type block struct {
	demand           // at its start
	first, last      int32
	changed, visited int // by the finder's clock
}

// lifeFinder works backwards through a kernel's blocks.
type lifeFinder struct {
	*kernel
	*liveness
	whole   uint32 // as in variant
	waiting []parking
	atEnd   demand
	blocks  []*block // by first op
	clock   int
	effects effects
	now     demand
}

// findLiveness takes where channels may wait, and the cells that outlive a thread.
func (k *kernel) findLiveness(whole uint32, waiting []parking, kept *cells) *liveness {
	l := &liveness{ignoresMask: make([]bool, len(k.ops)), isIdle: make([]bool, len(k.ops))}
	if !k.regular {
		l.before = slices.Repeat([]cells{everyCell}, len(k.ops)+1)
		return l
	}
	l.before = make([]cells, len(k.ops)+1)
	f := &lifeFinder{kernel: k, liveness: l, whole: whole, waiting: waiting}
	for i := range rowCount {
		f.atEnd.set(i, pick(kept.row(i) != 0, allCells, 0))
	}
	f.findBlocks()
	for before := -1; before != f.clock; {
		before = f.clock
		for _, b := range slices.Backward(f.blocks) {
			if b != nil && f.isStale(b) {
				f.visit(b)
			}
		}
	}
	return l
}

func (f *lifeFinder) findBlocks() {
	f.blocks = make([]*block, len(f.ops))
	var open *block
	for i, isTarget := range f.targets() {
		if open == nil || isTarget {
			open = &block{first: int32(i)}
			f.blocks[i] = open
		}
		open.last = int32(i)
		if o := &f.ops[i]; o.Op.HasJIP() || o.err != nil || o.Has(isa.EOT) {
			open = nil
		}
	}
}

// isStale reports whether what follows a block has changed since it was visited.
func (f *lifeFinder) isStale(b *block) bool {
	stale := b.visited == 0
	check := func(next int32) { stale = stale || f.blocks[next].changed >= b.visited }
	f.eachSequel(b.last, check)
	for _, at := range f.waiting[b.last].at {
		check(at)
	}
	return stale
}

func (f *lifeFinder) visit(b *block) {
	f.now = demand{}
	f.eachSequel(b.last, func(next int32) { f.now.needAll(&f.blocks[next].demand) })
	if f.ops[b.last].Has(isa.EOT) {
		f.now.needAll(&f.atEnd)
	}
	parked := pick(f.waiting[b.last].anywhere, everyCell, cells{})
	for _, at := range f.waiting[b.last].at {
		parked.addAll(&f.blocks[at].cells)
	}
	for i := b.last; i >= b.first; i-- {
		f.effects.list(&f.ops[i])
		f.stepBack(i, &parked)
		if b.visited == 0 {
			f.noteReads(i)
		}
	}
	f.clock++
	b.visited = f.clock
	if b.needAll(&f.now) {
		b.changed = f.clock
	}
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
		for _, r := range e.reads {
			f.now.set(r.row, f.now.owners[r.row].with(r.owners))
		}
	}
	f.before[i] = f.now.cells
	f.before[i].addAll(parked)
}

func (f *lifeFinder) noteReads(i int32) {
	for _, r := range f.effects.reads {
		if r.row < isa.RegCount && !f.effects.isVague {
			f.readers[r.row] = append(f.readers[r.row], i)
		}
	}
}

// nextRead returns the first op after one that reads a byte's register, in the order of the code.
func (l *liveness) nextRead(after int32, at int) int32 {
	if at >= grfBytes {
		return after + 1
	}
	readers, later := l.readers[at/isa.RegBytes], &l.cursors[at/isa.RegBytes]
	for *later < len(readers) && readers[*later] > after {
		*later++
	}
	for *later > 0 && readers[*later-1] <= after {
		*later--
	}
	if *later == 0 {
		return int32(len(l.before))
	}
	return readers[*later-1]
}
