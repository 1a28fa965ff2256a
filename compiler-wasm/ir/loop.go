package ir

// LoopID indexes CFG.Loops.
type LoopID int32

// NoLoop is the loop of blocks that are in none.
const NoLoop LoopID = -1

// Loop is a natural loop: all the cycles through one header.
type Loop struct {
	Header BlockID
	Parent LoopID
	// Depth is 1 for an outermost loop.
	Depth int32
	// CFG.Order[Start:End] are its blocks, those of inner loops included.
	Start, End int32
}

// Contains reports whether b is in loop l or in a loop within it.
func (c *CFG) Contains(l LoopID, b BlockID) bool {
	return c.Index[b] >= c.Loops[l].Start && c.Index[b] < c.Loops[l].End
}

// IsOutside is the opposite of Contains, and also holds for NoBlock, where leaves are.
func (c *CFG) IsOutside(l LoopID, b BlockID) bool { return b == NoBlock || !c.Contains(l, b) }

// Blocks lists l's blocks, header first.
func (c *CFG) Blocks(l LoopID) []BlockID { return c.Order[c.Loops[l].Start:c.Loops[l].End] }

// IsHeader reports whether b is a loop's header.
func (c *CFG) IsHeader(b BlockID) bool {
	return c.LoopOf[b] != NoLoop && c.Loops[c.LoopOf[b]].Header == b
}

// Depth is the number of loops around b.
func (c *CFG) Depth(b BlockID) int32 {
	if c.LoopOf[b] == NoLoop {
		return 0
	}
	return c.Loops[c.LoopOf[b]].Depth
}

func (c *CFG) findLoops(f *Func) {
	c.Loops, c.Irreducible = c.Loops[:0], false
	c.LoopOf = filled(c.LoopOf, len(f.Blocks), NoLoop)
	for i, b := range c.Order {
		for _, pred := range f.Blocks[b].Preds {
			switch {
			case c.Index[pred] < int32(i):
			case !c.Dominates(b, pred):
				c.Irreducible = true
			case c.LoopOf[b] == NoLoop:
				c.LoopOf[b] = LoopID(len(c.Loops))
				c.Loops = append(c.Loops, Loop{Header: b, Parent: NoLoop})
			}
		}
	}
	if len(c.Loops) == 0 {
		return
	}
	for l := len(c.Loops) - 1; l >= 0; l-- {
		c.claimBlocks(f, LoopID(l))
	}
	c.gatherLoops()
}

// claimBlocks walks back from l's latches, over inner loops, and leaves l's size in End.
func (c *CFG) claimBlocks(f *Func, l LoopID) {
	loop := &c.Loops[l]
	loop.End = 1
	work := append(c.stack[:0], int32(loop.Header))
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, pred := range f.Blocks[b].Preds {
			if !c.Dominates(loop.Header, pred) {
				continue
			}
			inner := c.LoopOf[pred]
			if inner == NoLoop {
				c.LoopOf[pred] = l
				loop.End++
				work = append(work, int32(pred))
				continue
			}
			for c.Loops[inner].Parent != NoLoop {
				inner = c.Loops[inner].Parent
			}
			if inner != l {
				c.Loops[inner].Parent = l
				loop.End += c.Loops[inner].End
				work = append(work, int32(c.Loops[inner].Header))
			}
		}
	}
	c.stack = work
}

// gatherLoops reorders the blocks so that each loop's are together. A loop
// reserves its whole size at its header; End then counts up as blocks arrive.
func (c *CFG) gatherLoops() {
	c.sorted = Table(c.sorted, len(c.Order))
	var outside Loop
	for _, b := range c.Order {
		loop := &outside
		if l := c.LoopOf[b]; l != NoLoop {
			loop = &c.Loops[l]
			if loop.Header == b {
				parent := &outside
				if loop.Parent != NoLoop {
					parent = &c.Loops[loop.Parent]
				}
				size := loop.End
				loop.Start, loop.End, loop.Depth = parent.End, parent.End, parent.Depth+1
				parent.End += size
			}
		}
		c.sorted[loop.End], c.Index[b] = b, loop.End
		loop.End++
	}
	c.Order, c.sorted = c.sorted, c.Order
}
