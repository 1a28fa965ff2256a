package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"clhost/gpu/i915/uapi"
	"clhost/gpu/sim/eu"
)

// A job is a submitted batch. Jobs run one at a time, in order.
type job struct {
	context *context
	objects []*object
	memory  *eu.Memory
	patches []patch
	start   uint64

	finished bool
	done     chan struct{}
}

// A patch is a relocation, applied once earlier jobs have finished with the old value.
type patch struct {
	at      []byte
	address uint64
	entry   *uapi.GemRelocationEntry // the caller's, until the ioctl returns
}

const forever = time.Duration(-1)

func (g *GPU) enqueue(j *job) {
	for _, o := range j.objects {
		o.references++
		o.lastUse = j
	}
	if g.queue = append(g.queue, j); len(g.queue) == 1 {
		go g.drain()
	}
}

func (g *GPU) drain() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for !g.running && len(g.queue) > 0 {
		g.runNext()
	}
}

// runNext runs the first job, with g.mu released meanwhile.
func (g *GPU) runNext() {
	j := g.queue[0]
	g.running = true
	g.mu.Unlock()
	timedOut, err := g.run(j)
	g.mu.Lock()
	g.running = false

	switch c := j.context; {
	case timedOut:
		g.reset(c, fmt.Errorf("a batch ran for more than %v", g.options.Timeout))
	case errors.Is(err, eu.ErrStopped):
		c.dropped++
	case err != nil:
		g.reset(c, err)
	}
	for _, o := range j.objects {
		if o.lastUse == j {
			o.lastUse = nil
		}
		g.release(o)
	}
	g.queue[0], g.queue = nil, g.queue[1:]
	j.finished, j.objects, j.memory, j.patches = true, nil, nil, nil
	close(j.done)
}

func (g *GPU) run(j *job) (timedOut bool, err error) {
	for _, p := range j.patches {
		copy(p.at, binary.LittleEndian.AppendUint64(nil, p.address))
	}
	if g.options.Timeout > 0 {
		var expired atomic.Bool
		watchdog := time.AfterFunc(g.options.Timeout, func() {
			expired.Store(true)
			j.context.cancelled.Store(true)
		})
		defer func() { timedOut = !watchdog.Stop() && expired.Load() }()
	}
	s := streamer{GPU: g, state: &j.context.state, memory: j.memory, stop: &j.context.cancelled}
	return false, s.run(j.start)
}

// reset is what the kernel does about a hang: the context loses its state,
// and is banned unless it asked to go on.
func (g *GPU) reset(c *context, reason error) {
	g.log(reason)
	c.hangs++
	c.state = state{}
	if c.unrecoverable {
		c.cancelled.Store(true)
	}
}

// wait reports whether j, which may be nil, finishes in time. It releases
// g.mu meanwhile. With no time limit the caller runs jobs itself if nothing
// else has begun to, which saves waking a thread for a short one.
func (g *GPU) wait(j *job, timeout time.Duration) bool {
	if j == nil || j.finished || timeout == 0 {
		return j == nil || j.finished
	}
	if timeout < 0 && !g.running {
		for !j.finished {
			g.runNext()
		}
		if len(g.queue) > 0 {
			go g.drain()
		}
		return true
	}
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	g.mu.Unlock()
	select {
	case <-j.done:
	case <-expired:
	}
	g.mu.Lock()
	return j.finished
}

func (g *GPU) waitObject(w *uapi.GemWait) error {
	o := g.objects[w.BoHandle]
	if o == nil {
		return syscall.ENOENT
	}
	if !g.wait(o.lastUse, time.Duration(w.TimeoutNs)) {
		w.TimeoutNs = 0
		return uapi.ETIME
	}
	return nil
}

func (g *GPU) setDomain(d *uapi.GemSetDomain) error {
	return g.with(d.Handle, func(o *object) { g.wait(o.lastUse, forever) })
}

func (g *GPU) busy(b *uapi.GemBusy) error {
	return g.with(b.Handle, func(o *object) { b.Busy = choose[uint32](o.lastUse != nil, 1, 0) })
}

func (g *GPU) createSyncobj(c *uapi.SyncobjCreate) error {
	c.Handle = g.newID()
	g.syncobjs[c.Handle] = nil
	return nil
}

func (g *GPU) destroySyncobj(d *uapi.SyncobjDestroy) error {
	delete(g.syncobjs, d.Handle)
	return nil
}

// waitSyncobjs waits for all of them. Its deadline is on the system's
// monotonic clock, and only "now" and "never" are told apart.
func (g *GPU) waitSyncobjs(w *uapi.SyncobjWait) error {
	for _, handle := range unsafe.Slice(w.Handles, w.CountHandles) {
		j, ok := g.syncobjs[handle]
		if !ok {
			return syscall.ENOENT
		}
		if !g.wait(j, choose(w.TimeoutNsec == 0, 0, forever)) {
			return uapi.ETIME
		}
	}
	return nil
}
