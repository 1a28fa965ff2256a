package eu

import (
	"sync"
	"sync/atomic"
	"time"
)

// Waking a thread of the host takes as long as many dispatches do. So a helper that has
// finished stays awake a moment for the next dispatch, and the first worker for the helpers.
const patience = 100 * time.Microsecond

// crew is the goroutines that help with a machine's dispatches.
type crew struct {
	hiring    atomic.Pointer[launch] // the latest that wants help
	lingering atomic.Int32
}

// team is the helpers of one dispatch.
type team struct {
	// places is how many more may join.
	places atomic.Int32
	// processor is the first worker's.
	processor int
	// working is held for reading by each that has.
	working sync.RWMutex
}

// recruit calls the other workers. The first does so once the dispatch has proved long enough to repay it.
func (l *launch) recruit() {
	c := &l.machine.crew
	l.team.places.Store(int32(l.workers - 1))
	l.team.processor = processor()
	c.hiring.Store(l)
	missing := l.workers - 1 - int(c.lingering.Load())
	for range missing {
		go c.help(l)
	}
	if missing > 0 {
		go func() {}() // Go keeps its newest goroutine from other processors for a while
	}
}

// help works for a dispatch, and for those that soon follow it.
func (c *crew) help(l *launch) {
	for ; l != nil; l = c.linger() {
		leaveProcessor(l.team.processor)
		if l.team.working.TryRLock() {
			if index := l.team.places.Add(-1) + 1; index > 0 {
				l.work(int(index))
			}
			l.team.working.RUnlock()
		}
	}
}

// linger returns a dispatch that wants help, or nil if none comes in time.
func (c *crew) linger() *launch {
	c.lingering.Add(1)
	awaitBriefly(func() bool { return c.hiring.Load().wantsHelp() })
	// A dispatch that counted on this helper has been announced by now.
	c.lingering.Add(-1)
	if l := c.hiring.Load(); l.wantsHelp() {
		return l
	}
	return nil
}

func (l *launch) wantsHelp() bool { return l != nil && l.team.places.Load() > 0 }

// dismiss waits for the helpers that have joined, and turns away the rest.
func (l *launch) dismiss() {
	l.team.places.Store(0)
	l.machine.crew.hiring.CompareAndSwap(l, nil)
	if !awaitBriefly(l.team.working.TryLock) {
		l.team.working.Lock()
	}
}

// awaitBriefly reports whether a condition comes to hold within the patience.
func awaitBriefly(holds func() bool) bool {
	for start := time.Now(); !holds(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}
