package eu

import (
	"slices"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// A path moves a message's data if its addresses have one pattern.
type path struct {
	pattern pattern
	// The memory that it touches starts low bytes from the first channel's address. In its
	// last place, a channel's footprint starts reach bytes after that.
	low, reach int
	move       func()
}

const vectorDwords = vectorBytes / 4

// consecutive returns the pattern in which each channel follows the last.
func (p *port) consecutive() pattern {
	return steps(pick(p.Size < 4, int(p.Size), 4*p.dwords)).upTo(p.o.n)
}

// pathFor returns nil if knowing a pattern is no help.
func (p *port) pathFor(expected pattern) *path {
	places := expected[:p.o.n]
	low, high := int(slices.Min(places)), int(slices.Max(places))
	to := &path{pattern: expected, low: low, reach: high - low}
	const farthest = 1 << 28
	switch isConsecutive := expected == p.consecutive(); {
	case low < -farthest || high > farthest:
		return nil
	case isConsecutive && p.dwords == 1 && (p.Size >= 4 || p.Lowering == nil): // AVX2 cannot mask bytes or words in memory
		to.move = p.consecutiveElements
	case isConsecutive && p.dwords%2 == 0 && p.o.n >= 8:
		to.move = p.consecutiveVectors
	case p.Write || slices.ContainsFunc(places, func(place int32) bool { return place%4 != 0 }):
		return nil
	case low == high:
		to.move = p.sameAddress
	default:
		return p.readPath(to)
	}
	return to
}

// readPath reads whole vectors and picks from them if they are few, and otherwise each channel apart.
func (p *port) readPath(to *path) *path {
	const mostVectors = 4
	var places pattern // in dwords
	for c := range places {
		places[c] = (to.pattern[min(c, p.o.n-1)] - int32(to.low)) / 4
	}
	var starts []int32
	for _, place := range slices.Sorted(slices.Values(places[:])) {
		if len(starts) == 0 || place >= starts[len(starts)-1]+vectorDwords {
			starts = append(starts, place)
		}
	}
	switch {
	case len(starts) <= 2 || len(starts) <= mostVectors && p.dwords < 4:
		to.reach = 4 * int(starts[len(starts)-1]+vectorDwords-1)
		to.move = func() {
			for d := range p.dwords {
				p.pickFromVectors(p.rows[d], p.first().Plus(4*d), starts, places)
			}
		}
	case p.dwords == 4:
		to.move = func() { p.gatherQuads(func(c int) x86.Operand { return p.first().Plus(4 * int(places[c])) }) }
	case p.Lowering == nil:
		to.move = func() {
			for d := range p.dwords {
				p.gatherDwords(p.rows[d], p.first().Plus(4*d), places)
			}
		}
	default:
		return nil
	}
	return to
}

// follow takes a path, or jumps unless the channels have its pattern and all that it touches is in the window.
func (p *port) follow(to *path, otherwise x86.Label) {
	p.storeFrom(p.places, x86.R(firstReg), 4)
	p.Vec(x86.VBroadcast.Of(4), 0, spareVec, 0, x86.R(p.places))
	if to.pattern != (pattern{}) {
		p.Vec(x86.VAdd.Of(4), 0, spareVec, spareVec, p.table(4, func(lane int) int { return int(to.pattern[lane]) }))
	}
	p.anyOf(x86.VCompare, spareVec, x86.R(p.places), x86.IsNotEqual)
	p.JumpIf(x86.NotZero, otherwise)
	if p.isAbsolute() {
		p.Int(x86.Sub, firstReg, p.window.start)
	}
	if to.low != 0 {
		p.IntImm(x86.AddImm, x86.R(firstReg), uint32(to.low))
	}
	p.Shift(x86.RotateRight, firstReg, p.unitShift())
	last := firstReg
	if to.reach != 0 {
		last = x86.AX
		p.Int(x86.LoadAddress.Wide(), last, x86.At(firstReg, to.reach/p.unit()))
	}
	p.Int(x86.Compare.Wide(), last, p.window.count)
	p.JumpIf(x86.NotBelow, otherwise)
	if p.Write && p.dwords > 1 && !p.writesAll(p.o) {
		p.channelsTo(x86.AX)
		p.IntImm(x86.CompareImm, x86.R(x86.AX), p.o.lanes)
		p.JumpIf(x86.NotZero, otherwise)
	}
	p.Int(x86.Load.Wide(), hostReg, p.window.host)
	to.move()
}

func (p *port) consecutiveElements() {
	if mask := x86.Under(p.mask); p.Write {
		p.Vec([...]x86.Op{1: x86.VNarrowToBytes, 2: x86.VNarrowToWords, 4: x86.VStore.Of(4)}[p.Size], mask, p.rows[0], 0, p.first())
	} else {
		p.Vec([...]x86.Op{1: x86.VExtendUB, 2: x86.VExtendUW, 4: x86.VLoad.Of(4)}[p.Size], mask|x86.Zeroing, p.rows[0], 0, p.first())
	}
}

// consecutiveVectors moves two or four dwords for every channel.
func (p *port) consecutiveVectors() {
	packed := pick(p.dwords == 2, []x86.Reg{halfVec, halfVec + 1}, p.quads[:])
	if p.Write && p.dwords == 2 {
		p.zip(halfVec, halfVec+1, p.rows[0], p.rows[1])
	} else if p.Write {
		p.rowsToQuads()
	}
	for i := range p.o.n * p.dwords / vectorDwords {
		p.Vec(pick(p.Write, x86.VStore, x86.VLoad).Of(4), 0, packed[i], 0, p.first().Plus(i*vectorBytes))
	}
	if !p.Write && p.dwords == 2 {
		p.unzip(p.rows[0], p.rows[1], halfVec, halfVec+1)
	} else if !p.Write {
		p.quadsToRows()
	}
}

func (p *port) sameAddress() {
	for d := range p.dwords {
		p.Vec(x86.VBroadcast.Of(4), 0, p.rows[d], 0, p.first().Plus(4*d))
	}
}

// pickFromVectors reads the dwords at some places, which lie in the vectors that start at others.
func (p *port) pickFromVectors(into x86.Reg, from x86.Operand, starts []int32, places pattern) {
	if places == steps(1) {
		p.loadInto(into, from, vectorBytes)
		return
	}
	// Each vector is merged with what those before it gave.
	gathered := halfVec
	p.loadInto(gathered, from, vectorBytes)
	if len(starts) == 1 {
		p.permute2(into, gathered, x86.R(gathered), func(lane int) int { return int(places[lane]) })
	}
	for i := 1; i < len(starts); i++ {
		merged := pick(i == len(starts)-1, into, gathered+1)
		p.permute2(merged, gathered, from.Plus(4*int(starts[i])), func(lane int) int {
			if places[lane] >= starts[i] {
				return vectorDwords + int(places[lane]-starts[i])%vectorDwords
			}
			return pick(i == 1, int(places[lane]), lane)
		})
		gathered = merged
	}
}

// gatherDwords reads the dwords at some places, one at a time.
func (p *port) gatherDwords(into x86.Reg, from x86.Operand, places pattern) {
	for first := 0; first < p.o.n; first += 4 {
		quad := pick(first == 0, into, spareVec)
		p.loadInto(quad, from.Plus(4*int(places[first])), 4)
		for c := 1; c < 4; c++ {
			p.VecImm(x86.VInsertDword, x86.Bits128, quad, quad, from.Plus(4*int(places[first+c])), c)
		}
		if first != 0 {
			p.VecImm(x86.VInsert128, 0, into, into, x86.R(quad), first/4)
		}
	}
}

// transfer tries the pattern that is expected, then the likeliest other, and then takes any addresses.
func (p *port) transfer() {
	var paths []*path
	try := func(expected pattern) {
		if to := p.pathFor(expected); to != nil && p.Kind != isa.MsgAtomic {
			paths = append(paths, to)
		}
	}
	switch guess := p.patterns[p.o.site]; {
	case guess == nil:
	case *guess == p.consecutive():
		try(*guess)
		try(pattern{})
	default:
		try(*guess)
		try(p.consecutive())
	}
	p.followFirst(paths)
}

func (p *port) followFirst(paths []*path) {
	if len(paths) == 0 {
		p.anywhere()
		return
	}
	p.follow(paths[0], p.later(func() {
		p.followFirst(paths[1:])
		p.Jump(p.finished)
	}))
}
