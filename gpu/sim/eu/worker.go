package eu

import (
	"math/bits"

	"clhost/abi/probe"
	"clhost/gpu/isa"
	"clhost/gpu/sim/timing"
)

// status says why a thread stopped running.
type status uint8

const (
	running status = iota
	yielded        // its turn is over
	blocked        // it waits for the barrier
	ended
	faulted
)

const (
	// A thread's turn is this many instructions: enough to hide the switch, and
	// few enough that a spinning thread soon lets the others, and Stop, be heard.
	turnLength = 1 << 16
	// firstTurn is short, so that a dispatch that outlasts it recruits workers early.
	firstTurn = 1 << 11
	// A claim takes a share of the groups that are left, to keep workers even.
	claimShare, maxClaim = 8, 256
)

// worker runs work-groups, one at a time, on one goroutine.
type worker struct {
	// The native tier uses these too.
	instructions, messages uint64
	turnEnd                uint64
	windows                []window
	shortcuts              []shortcut
	r0                     [isa.RegBytes]byte // of the current group, but for r0.5
	images                 []byte             // each thread's first registers, with its channels in place of r0
	started, threadCount   int32              // in the current group
	kernelStart            uint32
	groupsAhead            uint32 // claimed groups that follow it in its row
	current                *thread
	seats                  []seat // by a thread's index
	seated, arrived        int32  // in seats; at the barrier
	free                   []*thread
	unused                 int // how many at the start of free have not run in this dispatch
	status                 status
	framePointer           uintptr  // Go's, while native code has the register
	records                []record // in timed mode
	recordedBytes          uintptr

	config       *Config
	launch       *launch
	kernel       *kernel
	index        int
	isWarm       bool // it is past its first turn
	hasRecruited bool // or has no need to
	native       *native
	credited     uint64 // instructions already added to kernel.interpreted

	err error

	threads []*thread // all that this worker owns
	local   []byte
	buffers map[uint8]*buffer

	// Rows for the interpreter.
	ints    [3]intRow
	floats  [3]floatRow
	raw     intRow
	spare   [3]dwordRow
	places  places
	payload [2 * 15 * isa.RegBytes]byte
	request ImageRequest
	probed  probe.Message
	access  access

	observed     bool // an observer below wants every instruction
	watching     bool
	payloadMarks [2 * 15 * isa.RegBytes]byte
	watchedWhole bool // the marks of the message in hand are settled
	races        raceDetector

	// These are for timed mode.
	groupIndex uint64          // of the current group, in the walker's order
	traces     []*timing.Trace // of the claimed groups' threads
	sites      []site
	touched    Touched
	footprint  footprint // of a message that has no site
	profile    []InstructionCount

	_ [64]byte // keeps workers off each other's cache lines
}

// resize returns n zero elements, in the storage of s if it has room.
func resize[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

func (w *worker) begin(l *launch, index int) {
	w.launch, w.kernel, w.index = l, l.kernel, index
	w.isWarm, w.hasRecruited = index > 0, index > 0 || l.workers == 1
	w.instructions, w.messages, w.credited, w.turnEnd, w.err = 0, 0, 0, firstTurn, nil
	w.windows, w.shortcuts = resize(w.windows, l.kernel.sites), resize(w.shortcuts, l.kernel.sites)
	w.local = resize(w.local, l.LocalBytes+localSlack)[:l.LocalBytes]
	if w.config.Timing {
		w.sites = resize(w.sites, l.kernel.sites)
	}
	if w.config.Profile {
		w.profile = make([]InstructionCount, len(l.stats.Profile))
	}
	for len(w.threads) < len(l.Payloads) {
		slab := new([threadsPerSlab]thread)
		for i := range slab {
			w.threads = append(w.threads, &slab[i])
		}
	}
	w.free, w.unused = w.free[:0], len(l.Payloads)
	w.seats, w.seated = resize(w.seats, len(l.Payloads)), 0
	for i := len(l.Payloads) - 1; i >= 0; i-- {
		t := w.threads[i]
		t.parked = resize(t.parked, l.kernel.slots)
		w.identify(t, index*len(l.Payloads)+i)
		w.free = append(w.free, t)
	}
	w.kernelStart = uint32(l.KernelStart)
	w.r0, w.threadCount = [isa.RegBytes]byte{}, int32(len(l.Payloads))
	le.PutUint32(w.r0[r0Barrier:], uint32(index%16)<<24)
	le.PutUint32(w.r0[r0SamplerState:], l.SamplerState&^31|uint32(bits.Len(uint(l.ScratchBytes>>11))))
	le.PutUint32(w.r0[r0BindingTable:], l.BindingTable&^31)
	w.watching = w.checksMachineCode() || w.config.Strict && !l.kernel.probed
	w.chooseTier()
}

// end lets go of the dispatch's memory.
func (w *worker) end() {
	w.credit()
	clear(w.windows)
	clear(w.shortcuts)
	clear(w.buffers)
	w.launch, w.kernel, w.native, w.profile, w.access = nil, nil, nil, nil, access{}
}

// Where a thread finds its place in r0.
const (
	r0GroupX       = 4
	r0Barrier      = 8
	r0SamplerState = 12
	r0BindingTable = 16
	r0Scratch      = 20
	r0GroupY       = 24
	r0GroupZ       = 28
	scratchPointer = ^uint32(maxThreadIDs - 1)
)

func (w *worker) credit() uint64 {
	total := w.kernel.interpreted.Add(w.instructions - w.credited)
	w.credited = w.instructions
	return total
}

// chooseTier moves from watching to interpreting to native code as a kernel ages.
func (w *worker) chooseTier() {
	const watchedAtLeast, watchedPerOp, interpretedPerOp, manyThreads = 1 << 14, 4, 16, 32
	if w.native != nil {
		return
	}
	age, size := w.credit(), uint64(len(w.kernel.ops))
	w.watching = w.watching && (w.checksMachineCode() || w.config.Interpret || age < watchedAtLeast+watchedPerOp*size)
	w.observed = w.watching || w.config.Timing
	repays := age >= interpretedPerOp*size || w.launch.groups*uint64(w.threadCount) >= manyThreads
	if repays && !w.watching && !w.config.Interpret && w.launch.machine.host.vectors != noVectors {
		w.goNative()
	}
}

func (w *worker) runGroups() error {
	l := w.launch
	for {
		claim := uint64(1)
		if w.isWarm {
			claim = min(max((l.groups-min(l.claimed.Load(), l.groups))/uint64(claimShare*l.workers), 1), l.largestClaim())
		}
		end := l.claimed.Add(claim)
		first := end - claim
		if first >= l.groups {
			return nil
		}
		end = min(end, l.groups)
		if w.config.Timing && !l.awaitWindow(end) {
			return nil
		}
		claimed := first
		for w.groupIndex, w.traces = first, w.traces[:0]; first < end; {
			x, row := first%l.size[0], first/l.size[0]
			count := min(end-first, l.size[0]-x)
			le.PutUint32(w.r0[r0GroupX:], l.GroupStart[0]+uint32(x))
			le.PutUint32(w.r0[r0GroupY:], l.GroupStart[1]+uint32(row%l.size[1]))
			le.PutUint32(w.r0[r0GroupZ:], l.GroupStart[2]+uint32(row/l.size[1]))
			first += count
			if !w.runRow(uint32(count)) {
				return w.err
			}
		}
		if w.config.Timing {
			l.pass(claimed, w.traces)
		}
	}
}

// runRow runs groups that follow each other in x.
func (w *worker) runRow(count uint32) bool {
	for w.groupsAhead = count - 1; w.runGroup(); w.groupsAhead-- {
		if w.groupsAhead == 0 {
			return true
		}
		le.PutUint32(w.r0[r0GroupX:], le.Uint32(w.r0[r0GroupX:])+1)
	}
	return false
}

func (w *worker) group() [3]uint32 {
	return [3]uint32{le.Uint32(w.r0[r0GroupX:]), le.Uint32(w.r0[r0GroupY:]), le.Uint32(w.r0[r0GroupZ:])}
}

// identify gives a thread its id, and the scratch space that goes with that.
func (w *worker) identify(t *thread, id int) {
	t.id = id
	t.scratchWord = uint32(w.scratchOffset(t))&scratchPointer | uint32(id)
}

func (w *worker) scratchOffset(t *thread) uint64 {
	return w.launch.ScratchStart + uint64(t.id*w.launch.ScratchBytes)
}

func (w *worker) nextTurn() bool {
	l := w.launch
	if l.Stop != nil && l.Stop.Load() {
		w.err = ErrStopped
	}
	w.isWarm = true
	if !w.hasRecruited && w.needsHelp() {
		w.hasRecruited = true
		l.recruit()
	}
	w.chooseTier()
	w.turnEnd = w.instructions + turnLength
	if w.native == nil {
		w.turnEnd = w.instructions + firstTurn
	}
	return w.err == nil && !l.failed.Load()
}

// needsHelp reports whether the groups that are left seem to outlast the waking of other workers.
func (w *worker) needsHelp() bool {
	claimed := min(w.launch.claimed.Load(), w.launch.groups)
	left := float64(w.instructions) / float64(claimed) * float64(w.launch.groups-claimed)
	return left > pick[float64](w.native == nil || w.config.Timing, 0, turnLength)
}

func (w *worker) interpret(t *thread) {
	for w.status == running {
		w.step(t)
		w.yieldIfDue(t)
	}
}

// yieldIfDue ends a thread's turn. One that has signalled the barrier has longer,
// so that it reaches its wait, and the modelled time does not depend on the turns.
func (w *worker) yieldIfDue(t *thread) {
	if w.status == running && w.instructions >= w.turnEnd+turnLength*uint64(bit(t.signalled != 0)) {
		w.status = yielded
	}
}

// step runs one instruction.
func (w *worker) step(t *thread) {
	o := &w.kernel.ops[t.pc]
	if o.slot != noSlot {
		t.active |= t.parked[o.slot]
		t.parked[o.slot] = 0
	}
	if o.Op == isa.Wait && t.notifications == 0 {
		w.status = blocked
		return
	}
	t.pc++
	w.instructions++
	if o.readsState {
		t.setDword(chanMaskAt, t.active>>o.ChanOffset)
		t.setDword(ipAt, w.ip(o))
		le.PutUint64(t.regs[timestampAt:], w.instructions)
	}
	if w.observed && o.err == nil {
		w.observe(t, o)
	} else {
		o.exec(w, t, o)
	}
	if o.writesIP && t.writing(o) != 0 {
		t.pc = w.opAtIP(t.dword(ipAt))
	}
}

// observe runs an instruction between the observers.
func (w *worker) observe(t *thread, o *op) {
	index, active := t.pc-1, t.active
	if w.watching {
		w.watch(t, o, t.writing(o))
	}
	w.access.count = 0
	o.exec(w, t, o)
	if w.config.Timing {
		t.clock.setActive(active)
		w.time(t, index)
	}
}

// item returns the work-item of an instruction's channel. What runs for the
// whole thread is put down to its first active one.
func (w *worker) item(t *thread, o *op, channel int) int {
	channel += int(o.ChanOffset)
	if o.Has(isa.NoMask) || t.active>>channel&1 == 0 {
		channel = bits.TrailingZeros32(t.active) % maxChannels
	}
	return t.index*w.launch.SIMD + channel
}

func (w *worker) place(t *thread, o *op, channel int) Place {
	return Place{Offset: int(o.offset), Instruction: o.Text(w.config.Target.Gen, int(o.offset)), Group: w.group(), Item: w.item(t, o, channel)}
}

// fail ends the dispatch.
func (w *worker) fail(t *thread, o *op, channel int, err error) {
	if w.status != faulted {
		w.status, w.err = faulted, &Fault{w.place(t, o, channel), err}
	}
}

func (w *worker) refuse(t *thread, o *op) { w.fail(t, o, 0, o.err) }
