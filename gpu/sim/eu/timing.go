package eu

import (
	"math/bits"
	"slices"

	"clhost/gpu/isa"
)

// The cycle model follows each thread through a scoreboard, as if it had an
// execution unit to itself, and adds up what it asks of the shared units. A
// dispatch takes as long as the tightest of these bounds allows. See
// docs/simulator.md for the source of each figure.
const (
	fpuBytesPerCycle = 16 // each of a unit's two FPUs has four dword channels
	minIssue         = 2  // a thread issues at most every other cycle
	aluLatency       = 14
	mathLatency      = 22
	longMathLatency  = 30
	takenBranch      = 14 // the pipeline refills

	lineBytes        = 64 // the port, and local memory's 16 banks, move this much a cycle
	localBanks       = 16
	globalLatency    = 400
	localLatency     = 60
	samplerLatency   = 300
	samplerPerCycle  = 4 // channels
	gatewayLatency   = 200
	dispatchPerCycle = 1 // payload registers that a subslice takes

	localPerSubslice    = 64 << 10
	barriersPerSubslice = 16
)

// load is what threads have asked of the chip, in cycles of each kind of unit.
type load struct {
	fpu      uint64 // either FPU
	fpu1     uint64 // the one with the math box and the doubles
	port     uint64
	sampler  uint64
	dispatch uint64

	threadTime uint64 // summed over threads
	groupTime  uint64 // of the current group's slowest thread
	longest    uint64 // of any group
}

func (l *load) endGroup() { l.longest, l.groupTime = max(l.longest, l.groupTime), 0 }

func (l *load) add(other *load) {
	l.fpu += other.fpu
	l.fpu1 += other.fpu1
	l.port += other.port
	l.sampler += other.sampler
	l.dispatch += other.dispatch
	l.threadTime += other.threadTime
	l.longest = max(l.longest, other.longest)
}

// cycles combines the bounds of a finished dispatch.
func (l *launch) cycles() uint64 {
	c, threads := &l.machine.config, len(l.Payloads)
	perSubslice := max(c.HardwareThreads/c.Subslices/threads, 1)
	if l.LocalBytes > 0 {
		perSubslice = min(perSubslice, max(localPerSubslice/l.LocalBytes, 1))
	}
	if l.Barrier {
		perSubslice = min(perSubslice, barriersPerSubslice)
	}
	resident := max(min(uint64(perSubslice*c.Subslices), l.groups), 1)
	units := min(uint64(c.ExecutionUnits), resident*uint64(threads))
	subslices := min(uint64(c.Subslices), resident*uint64(threads))
	if l.Barrier || l.LocalBytes > 0 {
		subslices = min(subslices, resident)
	}
	latency := max(l.load.threadTime/(resident*uint64(threads)), l.load.longest)
	throughput := max(l.load.fpu/(2*units), l.load.fpu1/units, max(l.load.port, l.load.sampler, l.load.dispatch)/subslices)
	// A unit's few threads overlap the lesser bound with the greater, all but one thread's share.
	return max(latency, throughput) + min(latency, throughput)/uint64(max(c.HardwareThreads/c.ExecutionUnits, 1))
}

// clock is a thread's scoreboard.
type clock struct {
	now   uint64
	ready [stateBytes / isa.RegBytes]uint64 // when each register's last write lands
	flags [4]uint64
}

func (w *worker) startClock(t *thread) {
	if t.clock == nil {
		t.clock = new(clock)
	}
	*t.clock = clock{}
	w.load.dispatch += uint64(1+len(w.launch.Payloads[t.index])/isa.RegBytes) / dispatchPerCycle
}

func (w *worker) synchroniseClocks() {
	var last uint64
	for _, t := range w.live {
		last = max(last, t.clock.now)
	}
	for _, t := range w.live {
		t.clock.ready[otherARFAt/isa.RegBytes] = last + gatewayLatency
	}
}

// entries returns the scoreboard of some bytes of a thread's state.
func (c *clock) entries(at, bytes int) []uint64 {
	switch {
	case bytes == 0 || at == nullAt:
		return nil
	case at >= flagAt && at < flagAt+8:
		return c.flags[(at-flagAt)/2 : min((at-flagAt+bytes+1)/2, len(c.flags))]
	}
	return c.ready[at/isa.RegBytes : (at+bytes-1)/isa.RegBytes+1]
}

func (c *clock) operand(p *operand) []uint64 {
	switch p.kind {
	case immediate:
		return nil
	case indirect:
		return c.entries(addressAt, 1)
	}
	return c.entries(p.at, p.bytes)
}

func (c *clock) flag(o *op) []uint64 {
	return c.entries(flagAt+int(min(o.flagShift()/8, 7)), (o.n+7)/8)
}

func (c *clock) await(entries []uint64) {
	for _, ready := range entries {
		c.now = max(c.now, ready)
	}
}

func (c *clock) deliver(entries []uint64, latency uint64) {
	for i := range entries {
		entries[i] = c.now + latency
	}
}

// time advances a thread's clock over an instruction that has just run, and returns by how much.
func (w *worker) time(t *thread, o *op, jumped bool) uint64 {
	c := t.clock
	before := c.now
	if o.Pred != isa.PredNone {
		c.await(c.flag(o))
	}
	switch {
	case o.Op.IsSend():
		if w.status != faulted {
			w.timeMessage(t, o)
		}
	case o.Op == isa.Wait:
		c.await(c.entries(otherARFAt, 1))
	case o.Op.IsBranch() || o.Op == isa.Nop:
		w.load.fpu += minIssue
		c.now += minIssue + takenBranch*uint64(bit(jumped))
	default:
		w.timeArithmetic(c, o)
	}
	if w.status == ended {
		w.load.threadTime += c.now
		w.load.groupTime = max(w.load.groupTime, c.now)
	}
	return c.now - before
}

func (w *worker) timeArithmetic(c *clock, o *op) {
	for i := range o.sources {
		c.await(c.operand(&o.src[i]))
	}
	dst := c.operand(&o.dst)
	if !o.Has(isa.NoDDCheck) {
		c.await(dst)
	}
	if o.Op == isa.Mac || o.Op == isa.Mach {
		c.await(c.operand(&o.acc))
	}
	size := max(o.execType.Size(), o.dst.size)
	busy, latency := uint64(max(o.n*size/fpuBytesPerCycle, minIssue)), uint64(aluLatency)
	switch {
	case o.Op == isa.Math:
		busy, latency = 2*busy, mathLatency
		if o.Math >= isa.MathFDiv && o.Math <= isa.MathRemainder {
			busy, latency = 2*busy, longMathLatency
		}
		w.load.fpu1 += busy
	case size == 8 && (o.execType.IsFloat() || o.Op == isa.Mul):
		w.load.fpu1 += busy
	case o.isHalfRate():
		busy *= 2
	}
	w.load.fpu += busy
	c.deliver(dst, latency+busy-minIssue)
	if o.Has(isa.AccWrite) {
		c.deliver(c.operand(&o.acc), latency)
	}
	if o.setsFlag() || o.Op == isa.Math && o.IsMacro() {
		c.deliver(c.flag(o), latency+busy-minIssue)
	}
	c.now += busy
}

func (o *op) isHalfRate() bool {
	switch o.Op {
	case isa.Bfe, isa.Bfi1, isa.Bfi2, isa.Bfrev, isa.Cbit, isa.Fbh, isa.Fbl, isa.Lrp, isa.Mac, isa.Mach:
		return true
	}
	return o.Op == isa.Mul && !o.execType.IsFloat() && o.src[1].size == 4 || o.src[0].rowWidth != 0
}

func (w *worker) timeMessage(t *thread, o *op) {
	c, m := t.clock, w.access.message
	reply := c.entries(m.replyAt, m.replyBytes)
	c.await(c.entries(m.firstAt, m.firstBytes))
	c.await(c.entries(m.secondAt, m.secondBytes))
	c.await(reply)
	transfer := uint64(max(m.firstBytes+m.secondBytes, m.replyBytes)+lineBytes-1) / lineBytes
	busy, latency := transfer, uint64(globalLatency)
	switch m.Kind {
	case isa.MsgSample:
		busy, latency = max(busy, uint64(m.SIMD/samplerPerCycle)), samplerLatency
		w.load.sampler += busy
	case isa.MsgBarrier, isa.MsgEndThread:
	case isa.MsgTyped, isa.MsgTypedAtomic:
		busy = max(busy, uint64(m.SIMD/2))
		w.load.port += busy
	default:
		busy = max(busy, w.access.portCycles())
		if w.load.port += busy; m.isLocal() {
			latency = localLatency
		}
	}
	w.load.fpu += minIssue
	c.now += max(uint64(m.firstBytes+m.secondBytes)/isa.RegBytes, minIssue)
	c.deliver(reply, latency+busy)
}

// portCycles counts the cache lines that a message touched or, in local
// memory, the most dwords in one bank. Atomics take their channels one by one.
func (a *access) portCycles() uint64 {
	if a.Kind == isa.MsgAtomic {
		return uint64(a.count)
	}
	reach, unit := uint64(a.Size)*uint64(bits.Len8(a.elements())), uint64(lineBytes)
	if a.SIMD == 0 {
		reach = uint64(a.blockBytes())
	}
	if a.isLocal() {
		unit = 4
	}
	touched := make([]uint64, 0, 4*maxChannels)
	for _, address := range a.addresses[:a.count] {
		for u := address / unit; u <= (address+reach-1)/unit; u++ {
			touched = append(touched, u)
		}
	}
	slices.Sort(touched)
	touched = slices.Compact(touched)
	if !a.isLocal() {
		return uint64(len(touched))
	}
	var banks [localBanks]uint64
	for _, dword := range touched {
		banks[dword%localBanks]++
	}
	return slices.Max(banks[:])
}
