package eu

import (
	"errors"
	"iter"
	"math"

	"clhost/gpu/isa"
)

// A seat is where a thread of the group waits for its next turn.
type seat struct {
	thread *thread
	// resume is the address of the wait that blocked it in native code, or 0.
	resume uintptr
}

// runGroup gives turns to the threads of one group, in order, until all have ended.
// Threads start one after another, so those that never wait reuse one warm state.
// Native code can itself go on to the next thread, and to the next group.
func (w *worker) runGroup() bool {
	w.started, w.arrived = 0, 0
	if w.config.Strict {
		fillWithGarbage(w.local)
	}
	if w.checksMachineCode() {
		w.races.reset(len(w.local))
	}
	next, lastRound := 0, uint64(math.MaxUint64)
	for w.seated > 0 || w.started < w.threadCount {
		if next == len(w.seats) {
			if !w.endRound(lastRound) {
				return false
			}
			next, lastRound = 0, w.instructions
		}
		if t := w.take(next); t == nil {
			next++
		} else if w.turn(t) {
			next = w.current.index + 1
		} else {
			return false
		}
	}
	w.groupIndex++
	return true
}

// endRound takes the count of instructions when the round began, and reports whether the dispatch goes on.
func (w *worker) endRound(before uint64) bool {
	if w.instructions == before {
		t := w.firstSeated()
		w.fail(t, &w.kernel.ops[t.pc], 0, errors.New("every thread of the group waits for a notification that cannot come"))
		return false
	}
	return w.arrived != w.seated || w.completeBarrier()
}

// seatedThreads yields those that wait for a turn.
func (w *worker) seatedThreads() iter.Seq[*thread] {
	return func(yield func(*thread) bool) {
		for _, s := range w.seats {
			if s.thread != nil && !yield(s.thread) {
				return
			}
		}
	}
}

func (w *worker) firstSeated() *thread {
	for t := range w.seatedThreads() {
		return t
	}
	return nil
}

// take returns a thread of the group, or nil if it has ended.
func (w *worker) take(index int) *thread {
	if index == int(w.started) {
		return w.start()
	}
	t := w.seats[index].thread
	w.seats[index] = seat{}
	w.seated -= int32(bit(t != nil))
	return t
}

// start readies a thread as the dispatcher does.
func (w *worker) start() *thread {
	l, t, index := w.launch, w.free[len(w.free)-1], int(w.started)
	w.started++
	w.free = w.free[:len(w.free)-1]
	t.index = index
	isNew := len(w.free) < w.unused
	w.unused = min(w.unused, len(w.free))
	if w.config.Timing {
		w.startClock(t)
	}
	if w.config.Strict {
		w.spoil(t, isNew)
	}
	*(*[isa.RegBytes]byte)(t.regs[:]) = w.r0
	t.setDword(r0Scratch, t.scratchWord)
	copy(t.regs[isa.RegBytes:], l.Payloads[index])
	t.enabled = l.channelsOf(index)
	t.pc, t.active, t.signalled, t.notifications = 0, t.enabled, 0, 0
	t.setDword(controlAt, l.Control)
	le.PutUint64(t.regs[stateAt:], uint64(t.id%8|t.id/8<<8))
	le.PutUint64(t.regs[stateAt+8:], uint64(t.enabled)<<32|uint64(t.enabled)) // the dispatch and vector masks
	if w.watching {
		w.startShadow(t)
	}
	return t
}

// turn runs a thread, and those that native code goes on to, until one stops. It reports whether the dispatch goes on.
func (w *worker) turn(t *thread) bool {
	w.status, w.current = running, t
	if w.native != nil {
		w.runNative()
	} else {
		w.interpret(t)
	}
	if t = w.current; w.status == ended {
		w.retire(t)
	} else {
		w.seats[t.index].thread = t
		w.seated++
	}
	return w.status != faulted && (w.instructions < w.turnEnd || w.nextTurn())
}

func (w *worker) retire(t *thread) {
	if t.active != t.enabled {
		clear(t.parked)
	}
	if t.signalled != 0 {
		w.arrived--
	}
	w.free = append(w.free, t)
}
