package eu

import (
	"slices"

	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// A target is an op that control can reach from elsewhere. Values stay in vector
// registers across it: the first code to go there decides where, and the rest conforms.
type target struct {
	label     x86.Label
	isEntry   bool
	expected  *holdings // nil until decided
	decidedAt int32     // the op in hand then
	loopEnd   int32     // the last op that jumps back here, or 0
}

func (c *translator) findTargets() {
	c.targets = make([]target, len(c.kernel.ops)+1)
	c.targets[0].isEntry = true
	for i := range int32(len(c.kernel.ops)) {
		o, t := &c.kernel.ops[i], &c.targets[i]
		t.label = c.NewLabel()
		if o.Op.HasJIP() && o.err == nil {
			c.targets[o.jump].isEntry = true
			if o.jump <= i && !o.isCall() {
				c.targets[o.jump].loopEnd = i
			}
		}
		if site := c.kernel.returnSite(i); site != 0 {
			c.returnSites = append(c.returnSites, site)
			c.targets[site].isEntry, c.targets[site].expected = true, new(holdings)
		}
		// Where the channels come together again, the code must check that they have.
		if o.slot != noSlot || o.Op == isa.Wait || i > 0 && !c.kernel.regular && !c.waiting[i-1].isEmpty() && c.waiting[i].isEmpty() {
			t.isEntry = true
		}
	}
	slices.Sort(c.returnSites)
}

// expectedAt returns what the registers hold at an op.
func (c *translator) expectedAt(index int32) *holdings {
	t := &c.targets[index]
	if t.expected != nil {
		return t.expected
	}
	t.expected, t.decidedAt = new(holdings), c.index
	// Threads change at the start and at a wait.
	if index != 0 && c.kernel.ops[index].Op != isa.Wait && t.loopEnd == 0 {
		*t.expected = c.portable(index)
	}
	return t.expected
}

// portable returns the part of the holdings that is worth taking to an op.
func (c *translator) portable(to int32) holdings {
	h := c.holdings
	clear(h.masks[:])
	for r := range registersOf(h.held) {
		held := &h.copies[r]
		if !held.view.isPortable() || !isFollowed(int(held.at)) || !held.isIn(&c.liveness.before[to]) {
			h.drop(r)
			continue
		}
		held.flushed, held.nextUse = false, c.liveness.nextRead(to-1, int(held.at))
	}
	return h
}

// prepareFor readies the registers for going to an op.
func (c *translator) prepareFor(index int32) {
	c.live = c.liveness.before[index]
	c.conform(c.expectedAt(index))
}

// rehearse translates a short inner loop once, only to have its head expect what its end holds.
func (c *translator) rehearse() {
	const longest = 256
	head, end := c.index, c.targets[c.index].loopEnd
	if head == 0 || c.targets[head].expected != nil || end-head > longest || c.kernel.ops[head].Op == isa.Wait {
		return
	}
	for _, inner := range c.targets[head+1 : end+1] {
		if inner.loopEnd != 0 {
			return
		}
	}
	start, mark, colds := c.situation, c.Mark(), len(c.cold)
	c.targets[head].expected = new(holdings)
	for ; c.index < end; c.index++ {
		c.instruction()
	}
	c.targets[head].expected = new(c.portable(head))
	undecide := func(t *target) {
		if t.decidedAt >= head {
			t.expected = nil
		}
	}
	for i := head; i < end; i++ {
		undecide(&c.targets[i+1])
		c.entries[i+1] = entry{}
		if o := &c.kernel.ops[i]; o.Op.HasJIP() && o.err == nil && o.jump > end {
			undecide(&c.targets[o.jump])
		}
	}
	c.Rewind(mark)
	c.situation, c.cold = start, c.cold[:colds]
}

// arrive starts a target.
func (c *translator) arrive(o *op) {
	index, t := c.index, &c.targets[c.index]
	c.settle()
	c.prepareFor(index)
	c.Place(t.label)
	if c.held == 0 {
		c.enterHere(index)
	} else {
		c.later(func() {
			c.enterHere(index)
			c.reload()
			c.Jump(t.label)
		})
	}
	if o.slot != noSlot {
		c.Int(x86.Or, activeReg, c.parkedAt(o))
		c.IntImm(x86.StoreImm, c.parkedAt(o), 0)
	}
	c.recordActive(index)
	c.checkConverged()
}

// enterHere lets the worker enter the code, with nothing in the managed registers.
func (c *translator) enterHere(index int32) { c.entries[index] = entry{int32(c.Len()), c.modes[index]} }

// converged reports whether every channel is active at the op in hand.
func (c *translator) converged() bool { return c.variant.whole != 0 && c.waiting[c.index].isEmpty() }

// checkConverged guards against code whose calls or computed jumps belie the analysis.
func (c *translator) checkConverged() {
	if c.converged() && !c.kernel.regular {
		c.IntImm(x86.CompareImm, x86.R(activeReg), c.variant.whole)
		c.JumpIf(x86.NotZero, c.later(func() { c.exit(c.index, running) }))
	}
}

// jumpIf goes to an op.
func (c *translator) jumpIf(condition x86.Condition, to int32) {
	t := &c.targets[to]
	switch {
	case to <= c.index:
		stay := c.NewLabel()
		c.JumpIf(condition^1, stay)
		c.jump(to)
		c.Place(stay)
	case t.loopEnd == 0 && !c.config.Timing && c.conforms(to):
		c.JumpIf(condition, t.label)
	default:
		c.JumpIf(condition, c.later(func() { c.jump(to) }))
	}
}

// conforms reports whether the registers are ready for going to an op.
func (c *translator) conforms(to int32) bool {
	before, mark, length := c.situation, c.Mark(), c.Len()
	c.prepareFor(to)
	conforms := c.Len() == length
	c.Rewind(mark)
	c.situation = before
	return conforms
}

// jump goes to an op. Going backwards, it first sees whether the thread's turn is over.
func (c *translator) jump(to int32) {
	before := c.situation
	c.prepareFor(to)
	c.recordJump(to)
	if to > c.index {
		c.Jump(c.targets[to].label)
	} else {
		c.Int(x86.Compare.Wide(), instructionsReg, workerTurnEnd)
		c.JumpIf(x86.Below, c.targets[to].label)
		c.exit(to, yielded)
	}
	c.situation = before
}

// reload fills the registers with what they are believed to hold.
func (c *translator) reload() {
	for r := range registersOf(c.held) {
		c.fill(r, c.copies[r].form)
	}
	for k, held := range c.masks {
		if held.of != ofNothing {
			c.fillMask(x86.Reg(k), held)
		}
	}
}

// conform rearranges the registers so that they hold what a label expects, which has no masks.
func (c *translator) conform(want *holdings) {
	c.saveFlags()
	var from [vectorCount]x86.Reg // where each register's new contents are, or 0
	var carried uint32            // unsaved, and going to a register where they may stay so
	for r := range registersOf(want.held) {
		wanted := want.copies[r]
		from[r] = r
		if c.copies[r].form != wanted.form {
			from[r] = x86.Reg(max(slices.IndexFunc(c.copies[:], func(held copyOf) bool { return held.form == wanted.form }), 0))
		}
		if from[r] == 0 {
			c.saveUnder(wanted.form)
		} else if want.unsaved>>r&1 != 0 {
			carried |= 1 << from[r]
		}
	}
	for r := range registersOf(c.unsaved &^ carried) {
		c.save(r)
	}
	c.shuffle(from)
	for r := range registersOf(want.held) {
		if from[r] == 0 {
			c.fill(r, want.copies[r].form)
		}
	}
	c.holdings = *want
}

// shuffle moves registers all at once: each takes the one that from names, unless that is 0.
func (c *translator) shuffle(from [vectorCount]x86.Reg) {
	for r := range x86.Reg(vectorCount) {
		if from[r] == r {
			from[r] = 0
		}
	}
	for from != [vectorCount]x86.Reg{} {
		before := from
		var blocked x86.Reg
		for r := range x86.Reg(vectorCount) {
			switch {
			case from[r] == 0:
			case slices.Contains(from[:], r):
				blocked = r
			default:
				c.Vec(x86.VLoad.Of(4), 0, r, 0, x86.R(from[r]))
				from[r] = 0
			}
		}
		if from == before { // only cycles are left
			c.Vec(x86.VLoad.Of(4), 0, spareVec, 0, x86.R(blocked))
			from[slices.Index(from[:], blocked)] = spareVec
		}
	}
}
