package eu

import "clhost/gpu/sim/eu/x86"

// recordReg holds the record in hand, until a message's code needs the register.
const recordReg = x86.R14

// openRecord starts a record of the op in hand, and reports whether the mode needs one.
func (c *translator) openRecord() bool {
	if c.config.Timing {
		c.Int(x86.Load.Wide(), recordReg, workerRecordedBytes)
		c.Int(x86.Add.Wide(), recordReg, workerRecords)
		c.IntImm(x86.StoreImm, recordOp, uint32(c.index))
	}
	return c.config.Timing
}

// closeRecord keeps the record, once the op can no longer go to the interpreter.
func (c *translator) closeRecord() {
	if c.config.Timing {
		c.IntImm(x86.AddImm.Wide(), workerRecordedBytes, uint32(recordBytes))
	}
}

// record notes only that the op in hand has run.
func (c *translator) record() {
	c.openRecord()
	c.closeRecord()
}

// recordActive marks, for a profile, the channels that reach an op.
func (c *translator) recordActive(op int32) {
	if c.config.Profile {
		c.openRecord()
		c.IntImm(x86.StoreImm, recordOp, uint32(^op))
		c.Int(x86.Store, activeReg, recordMask)
		c.closeRecord()
	}
}

// recordJump notes a jump. After one backwards, it has the records replayed if there are enough.
func (c *translator) recordJump(target int32) {
	c.record()
	if c.config.Timing && target <= c.index {
		c.IntImm(x86.CompareImm, workerRecordedBytes, uint32(recordsPerReplay*recordBytes))
		c.JumpIf(x86.NotBelow, c.later(func() { c.exit(target, running) }))
	}
}

// recordBlock opens the record of a block whose place in its window is in firstReg.
func (c *translator) recordBlock(o *op) {
	if c.openRecord() {
		c.Int(x86.Store, firstReg, recordFirst)
		c.writingTo(x86.AX, o)
		c.Int(x86.Store, x86.AX, recordMask)
	}
}

// recordChannels opens the record of a scattered message.
func (p *port) recordChannels() {
	if p.openRecord() {
		p.channelsTo(x86.DX)
		p.Int(x86.Store, x86.DX, recordMask)
		p.indices()
		p.storeFrom(indexVec, recordFirst, 4)
		p.subtractFirst(x86.Under(p.mask) | x86.Zeroing)
		p.storeFrom(deltaVec, recordDeltas, vectorBytes)
	}
}
