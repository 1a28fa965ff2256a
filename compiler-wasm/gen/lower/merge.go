package lower

import (
	"cmp"
	"slices"

	"clhost/compiler-wasm/ir"
	"clhost/gpu/device"
)

const (
	dwordBytes = 4
	// maxRunBytes is what one untyped message moves for each lane.
	maxRunBytes = 16
)

// A piece is a load or store that may share a message with its neighbours.
type piece struct {
	v ir.Value
	source
	// Pieces of one group have nothing between them that could tell if they moved.
	group        int32
	offset, size int64
}

// A source is a pointer, and whether it is that of blocks.
type source struct {
	pointer ir.Value
	block   bool
}

func (s source) order() int {
	if s.block {
		return -int(s.pointer)
	}
	return int(s.pointer)
}

// A form is how a run's lanes find their addresses.
type form uint8

const (
	asWritten form = iota
	asBlock        // one message moves it all from lane 0's address
	asLanes        // a block that no such message suits: each lane adds its number to that address
)

// A run is pieces, next to each other in memory, that one message moves. Loads
// happen at the first of them, and stores at the last.
type run struct {
	pieces       []piece
	offset, size int64
	aligned      bool
	form         form
	message      ir.Value // of a block
	waiting      int      // pieces that lowering has yet to reach
	dwords       [maxRunBytes / dwordBytes]ir.Value
}

type merger struct {
	pieces []piece
	runs   []run
	runOf  []int32
	open   []openGroups // by Region
}

// findRuns partitions a block's loads and stores.
func (l *Lowerer) findRuns(insts []ir.Value) {
	l.collectPieces(insts)
	slices.SortFunc(l.pieces, func(x, y piece) int {
		if x.group != y.group || x.source != y.source {
			return cmp.Or(int(x.group-y.group), x.order()-y.order())
		}
		if x.block && l.old.Insts[x.v].Op == ir.OpBlockLoad {
			// Rows that overlap belong to different runs.
			return cmp.Or(int(y.size-x.size), int(x.offset&(x.size-1)-y.offset&(y.size-1)), cmp.Compare(x.offset, y.offset), int(x.v-y.v))
		}
		return cmp.Or(cmp.Compare(x.offset, y.offset), int(y.size-x.size), int(x.v-y.v))
	})
	l.runs = l.runs[:0]
	for rest := l.pieces; len(rest) > 0; {
		n, overlap := 1, false
		for ; n < len(rest) && rest[n].group == rest[0].group && rest[n].source == rest[0].source; n++ {
			overlap = overlap || rest[n].offset < rest[n-1].offset+rest[n-1].size
		}
		group := rest[:n]
		for rest = rest[n:]; len(group) > 0; {
			candidates := group
			// Stores that overlap must keep their order, and registers gain nothing from merging.
			if in := &l.old.Insts[group[0].v]; overlap && in.Op.IsStore() || l.arrayOf(in) >= 0 {
				candidates = group[:1]
			}
			r := l.longestRun(candidates)
			l.addRun(r)
			group = group[len(r.pieces):]
		}
	}
}

// openGroups are the groups of one region that further pieces may join; 0 is none.
type openGroups struct {
	loads, stores int32
	// storing is what the group of stores writes, and passed is what stores wrote since the group of loads began.
	storing, passed written
}

// written is the offsets that some stores cover, from one source unless they are mixed.
type written struct {
	source
	start, end int64
	mixed      bool
}

func (w *written) add(p *piece) {
	if w.start == w.end {
		*w = written{source: p.source, start: p.offset, end: p.offset}
	}
	w.start, w.end, w.mixed = min(w.start, p.offset), max(w.end, p.offset+p.size), w.mixed || w.source != p.source
}

// misses reports whether a load reads nothing that the stores write, in its own lane or another.
// That is so for other fields of one element, as in `p[i].x += a; p[i].y += b`.
func (l *Lowerer) misses(load *piece, w *written) bool {
	if w.start == w.end {
		return true
	}
	apart := load.offset >= w.end || load.offset+load.size <= w.start
	extent := max(w.end, load.offset+load.size) - min(w.start, load.offset)
	return apart && !w.mixed && !load.block && w.source == load.source && extent <= l.elementBytes(load.pointer)
}

// elementBytes is the constant that a pointer's index is multiplied by, or 0.
func (l *Lowerer) elementBytes(pointer ir.Value) int64 {
	in := &l.old.Insts[pointer]
	if in.Op != ir.OpPtrAdd {
		return 0
	}
	in = &l.old.Insts[in.Args[1]]
	if in.Op == ir.OpSExt || in.Op == ir.OpZExt {
		in = &l.old.Insts[in.Args[0]]
	}
	if in.Op != ir.OpMul && in.Op != ir.OpShl {
		return 0
	}
	switch factor, constant := l.old.ConstBits(in.Args[1]); {
	case constant && in.Op == ir.OpMul && factor < 1<<16:
		return int64(factor)
	case constant && in.Op == ir.OpShl && factor < 16:
		return 1 << factor
	}
	return 0
}

func (l *Lowerer) collectPieces(insts []ir.Value) {
	l.pieces = l.pieces[:0]
	var groups int32
	l.open = ir.Table(l.open, l.regionCount())
	previous := &l.old.Insts[0]
	for _, v := range insts {
		in := &l.old.Insts[v]
		if !in.Op.Is(ir.Reads|ir.Effect) || l.needs[v] == 0 {
			continue
		}
		moves := in.Op.IsLoad() || in.Op.IsStore()
		p := piece{v: v, source: source{in.Args[0], in.Op.IsBlock()}, offset: in.Aux}
		if moves {
			p.size = accessedType(l.old, in).Size()
		}
		if p.block {
			p.size *= l.width
		}
		group := new(int32)
		switch {
		case l.continuesVolatile(previous, in):
			*group = groups
		case in.Flags&ir.Volatile != 0 || !moves:
			clear(l.open)
		case in.Op.IsLoad():
			o := &l.open[l.regionOf(in)]
			if !l.misses(&p, &o.storing) {
				o.stores, o.storing = 0, written{}
			}
			if o.loads == 0 || !l.misses(&p, &o.passed) {
				o.loads, o.passed = 0, o.storing // those may yet sink past this load
			}
			group = &o.loads
		default:
			o := &l.open[l.regionOf(in)]
			if o.storing.source != p.source {
				o.stores, o.storing = 0, written{}
			}
			o.storing.add(&p)
			o.passed.add(&p)
			group = &o.stores
		}
		previous = in
		if *group == 0 {
			groups++
			*group = groups
		}
		p.group = *group
		if moves {
			l.pieces = append(l.pieces, p)
		}
	}
}

// continuesVolatile recognises the next component of a volatile vector, which is one access in the source.
func (l *Lowerer) continuesVolatile(previous, in *ir.Inst) bool {
	return previous.Flags&in.Flags&ir.Volatile != 0 && (in.Op == ir.OpLoad || in.Op == ir.OpStore) && in.Op == previous.Op &&
		in.Args[0] == previous.Args[0] && in.Aux == previous.Aux+accessedType(l.old, previous).Size() &&
		l.Module.Calls.Own(in.Loc) == l.Module.Calls.Own(previous.Loc)
}

// longestRun is the longest that starts the pieces.
func (l *Lowerer) longestRun(pieces []piece) run {
	first := pieces[0]
	if first.block {
		return l.longestBlock(pieces)
	}
	in := &l.old.Insts[first.v]
	r := run{pieces: pieces[:1], offset: first.offset, size: first.size, aligned: in.Access.Align() >= dwordBytes}
	limit, end := int64(dwordBytes), first.size
	switch scattered := l.Interleaved && in.Access.Space() == ir.Private; {
	case scattered && !r.aligned:
		limit = 0
	case r.aligned && !scattered:
		limit = maxRunBytes
	}
	for n, p := range pieces[1:] {
		at := p.offset - r.offset
		// A load may read the bytes between two that the program reads.
		if at+p.size > limit || at%min(p.size, dwordBytes) != 0 || at > end && in.Op == ir.OpStore {
			break
		}
		end = max(end, at+p.size)
		switch {
		case end <= 2 || end%dwordBytes == 0:
			r.pieces, r.size = pieces[:n+2], end
		case r.aligned && in.Op == ir.OpLoad:
			// It may also read the rest of its last dword.
			r.pieces, r.size = pieces[:n+2], (end+dwordBytes-1)&^(dwordBytes-1)
		}
	}
	return r
}

func (l *Lowerer) addRun(r run) {
	r.waiting = len(r.pieces)
	for _, p := range r.pieces {
		l.runOf[p.v] = int32(len(l.runs))
	}
	l.runs = append(l.runs, r)
}

// transfer emits the messages of a run: one, unless eight bytes are unaligned or interleaved.
func (l *Lowerer) transfer(op ir.Op, r *run) {
	in := &l.old.Insts[r.pieces[0].v]
	whole := r.aligned && r.size >= dwordBytes
	for at := int64(0); at < r.size; {
		m, address := l.address(in, r.form, r.offset+at)
		size := r.size
		if !whole || l.Interleaved && l.route(in) == toPrivate {
			size = min(size, dwordBytes)
		}
		if whole {
			m.Dwords = uint8(size / dwordBytes)
		} else {
			m.Bytes = uint8(size)
		}
		if !whole && m.IsNarrowStateless() && l.Device.Suffers(device.NoStatelessBytes) {
			l.widen(&m, &address)
		}
		if m.InRegisters {
			address[Offset] = l.within(address[Offset], l.Arrays[m.Surface].Bytes-size)
		}
		dwords := r.dwords[at/dwordBytes:][:max(m.Dwords, 1)]
		args := append(l.work[:0], address[:]...)
		if op == ir.OpScatter {
			args = append(args, dwords...)
		}
		message := l.message(op, in, m, args)
		for k := 0; op == ir.OpGather && k < len(dwords); k++ {
			dwords[k] = l.row(message, int64(k))
		}
		at += size
	}
}

func (l *Lowerer) load(v ir.Value, in *ir.Inst) {
	r := &l.runs[l.runOf[v]]
	if r.dwords[0] == 0 {
		l.transfer(ir.OpGather, r)
	}
	at := in.Aux - r.offset
	first, second := r.dwords[at/dwordBytes], ir.Value(0)
	if in.Type.Size() > dwordBytes {
		second = r.dwords[at/dwordBytes+1]
	} else if at%dwordBytes != 0 {
		first = l.withConstant(ir.OpShrU, first, 8*(at%dwordBytes))
	}
	l.define(v, first, second)
}

func (l *Lowerer) store(v ir.Value) {
	r := &l.runs[l.runOf[v]]
	r.waiting--
	if r.waiting > 0 {
		return
	}
	for _, p := range r.pieces {
		at := p.offset - r.offset
		first, second := l.dwords(l.old.Insts[p.v].Args[1])
		dword := &r.dwords[at/dwordBytes]
		if at%dwordBytes != 0 {
			first = l.insert(*dword, first, at%dwordBytes, p.size)
		}
		*dword = first
		if p.size > dwordBytes {
			r.dwords[at/dwordBytes+1] = second
		}
	}
	l.transfer(ir.OpScatter, r)
}

// insert puts the low bytes of x into a dword, unless they were taken from that very place.
func (l *Lowerer) insert(dword, x ir.Value, at, size int64) ir.Value {
	if x == l.withConstant(ir.OpShrU, dword, 8*at) {
		return dword
	}
	if bits, constant := l.Func.ConstBits(x); constant && l.Func.Insts[dword].Op == ir.OpConst {
		below := l.Func.Insts[dword].Aux & (1<<(8*at) - 1)
		return l.constant(below | int64(bits)<<(8*at))
	}
	return l.b.Emit(ir.Inst{Op: ir.OpInsert, Type: ir.I32, Args: [3]ir.Value{dword, x}, Aux: size<<8 | at})
}
