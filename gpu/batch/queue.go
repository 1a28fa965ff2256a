package batch

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"clhost/gpu/command"
	"clhost/gpu/i915"
)

// Queue runs launches in order, each seeing the writes of those before it.
// One goroutine at a time may call Follow, Launch, Flush and Close; any may wait.
type Queue struct {
	device  *i915.Device
	context *i915.Context

	open             *batch // being filled, or nil
	fence            *Fence // of the launches since the last Flush, or nil
	scratch, private *i915.Buffer
	localIDs         localIDs
	footprint        footprint // of the launch in hand

	// retiring is held by the one goroutine that waits for the oldest batch.
	retiring sync.Mutex
	mu       sync.Mutex // guards the following, and each fence
	inFlight []*batch
	spare    []*batch
}

// Fence stands for the launches between two flushes.
type Fence struct {
	queue   *Queue
	pending int // batches in flight
	err     error
	after   *Fence // whose failure is its own too, until it is flushed
}

// NewQueue creates a queue with a GPU context of its own.
func NewQueue(d *i915.Device) (*Queue, error) {
	context, err := d.NewContext()
	if err != nil {
		return nil, err
	}
	return &Queue{device: d, context: context}, nil
}

// LowerPriority lets the work of other queues and programs go first.
func (q *Queue) LowerPriority() { q.context.LowerPriority() }

// Follow makes the launches up to the next Flush fail, and not run, if those of an earlier fence do.
// No launch may have been recorded since the last Flush.
func (q *Queue) Follow(earlier *Fence) { q.fence = &Fence{queue: q, after: earlier} }

// Launch records a launch, and reads nothing of l afterwards. The GPU may
// start on it at once, and does by Flush. Its program and buffers must stay
// open until its fence is done.
func (q *Queue) Launch(l *Launch) error {
	g, err := l.check()
	if err != nil {
		return err
	}
	d := &dispatch{Launch: *l, grid: g, footprint: &q.footprint, localMemory: l.Kernel.LocalBytes(l.Args) > 0}
	d.Kernel = l.chooseCode(&g)
	if err := q.room(d); err != nil {
		return err
	}
	if err := q.provideMemory(d); err != nil {
		return err
	}
	d.footprint.measure(d)
	if l.Times != nil {
		l.Times.Code = d.Kernel.Kernel
		q.open.endStretch(&l.Times.Start)
	} else if q.open.overruns(d.Kernel, d.allThreads()) {
		q.open.endStretch(nil)
	}
	for groups, size := range g.regions() {
		d.size = size
		if err := q.run(d, groups); err != nil {
			return err
		}
	}
	if l.Times != nil {
		q.open.endStretch(&l.Times.End)
	}
	return nil
}

// run records the walkers of one dispatch, over as many batches as it takes.
func (q *Queue) run(d *dispatch, groups box) error {
	simd := d.Kernel.Env.SIMD
	d.threads = int((d.items() + simd - 1) / simd)
	d.localIDs = q.localIDs.of(d)
	loaded := false
	for at, left := groups.start, groups.groups(); left > 0; {
		// A dispatch starts a new batch rather than be cut, if that may save it.
		wanted := uint64(d.threads)
		if !loaded {
			wanted *= min(left, threadsPerBatch)
		}
		if q.open.full() || !loaded && len(q.open.heap) > heapLimit || q.open.timeIsUp(d.Kernel, wanted) {
			if err := q.nextBatch(d); err != nil {
				return err
			}
			loaded = false
		}
		if !loaded {
			q.open.load(d)
			loaded = true
		}
		piece := groups.piece(at, q.device.Gen, q.open.groupsPerWalker(d))
		q.open.walk(d, piece)
		at, left = groups.after(piece), left-piece.groups()
	}
	return nil
}

// room leaves a batch open that can take another dispatch.
func (q *Queue) room(d *dispatch) error {
	if q.open != nil && !q.open.full() && len(q.open.heap) <= heapLimit {
		return nil
	}
	return q.nextBatch(d)
}

// nextBatch submits the open batch, if any, and opens another for a dispatch.
func (q *Queue) nextBatch(d *dispatch) (err error) {
	if err := q.submit(); err != nil {
		return err
	}
	q.retire(q.mayRunAhead)
	q.mu.Lock()
	// What follows a hang must not run on its partial results.
	if q.fence != nil && q.fence.err != nil {
		defer q.mu.Unlock()
		return q.fence.err
	}
	if last := len(q.spare) - 1; last >= 0 {
		q.open, q.spare = q.spare[last], q.spare[:last]
	}
	q.mu.Unlock()
	if q.open == nil {
		if q.open, err = newBatch(q.device); err != nil {
			return err
		}
	}
	if q.fence == nil {
		q.fence = &Fence{queue: q}
	}
	q.open.fence = q.fence
	q.open.begin(d)
	return nil
}

// mayRunAhead reports whether another batch can be planned. None waits behind one of unknown length.
func (q *Queue) mayRunAhead() bool {
	return len(q.inFlight) < maxInFlight && !slices.ContainsFunc(q.inFlight, func(b *batch) bool { return len(b.trials) > 0 })
}

// provideMemory gives the dispatch scratch space and private memory for every
// hardware thread. Launches share both: those that overlap space their threads' scratch alike,
// and none overlaps another that has private memory.
func (q *Queue) provideMemory(d *dispatch) (err error) {
	if size := uint64(d.Kernel.ScratchBytes()); size > 0 {
		// Past Gen7's largest size, kernels space their threads out themselves.
		size = max(alignUp(size, 1024), command.ScratchBytes(q.device.Gen, command.ScratchCode(q.device.Gen, size)))
		if d.scratch, err = q.grow(&q.scratch, size, q.device.NewLowBuffer); err != nil {
			return err
		}
	}
	if size := uint64(d.Kernel.PrivateBytes()); size > 0 {
		d.private, err = q.grow(&q.private, size, q.device.NewBuffer)
	}
	return err
}

func (q *Queue) grow(current **i915.Buffer, perThread uint64, allocate func(uint64) (*i915.Buffer, error)) (*i915.Buffer, error) {
	if size := perThread * uint64(q.device.ThreadIDs); *current == nil || (*current).Size() < size {
		larger, err := allocate(size)
		if err != nil {
			return nil, err
		}
		q.open.outgrown, *current = append(q.open.outgrown, *current), larger
	}
	return *current, nil
}

// submit hands the open batch, if any, to the kernel. A failure also fails its fence.
func (q *Queue) submit() error {
	b := q.open
	if b == nil {
		return nil
	}
	q.open = nil
	b.end()
	q.mu.Lock()
	continues, err := q.fence.predecessors()
	q.mu.Unlock()
	if err == nil {
		submit := q.context.Submit
		if continues {
			submit = q.context.Continue
		}
		err = submit(b.buffer, commandStart, uint32(len(b.commands)), b.uses)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.fence.pending++
	if err != nil {
		q.recycle(b, err)
	} else {
		q.inFlight = append(q.inFlight, b)
	}
	return q.fence.err
}

// predecessors reports whether batches that f's next one relies on are still in flight, and
// the failure of any. The caller holds q.mu.
func (f *Fence) predecessors() (pending bool, err error) {
	for ; f != nil; f = f.after {
		pending, err = pending || f.pending > 0, cmp.Or(err, f.err)
	}
	return pending, err
}

func (q *Queue) recycle(b *batch, outcome error) {
	b.fence.pending--
	b.fence.err = cmp.Or(b.fence.err, outcome, closeAll(b.outgrown...))
	b.reset()
	q.spare = append(q.spare, b)
}

// retire waits for batches, oldest first, until done, which runs under q.mu.
func (q *Queue) retire(done func() bool) {
	oldest := func() *batch {
		q.mu.Lock()
		defer q.mu.Unlock()
		if done() {
			return nil
		}
		return q.inFlight[0]
	}
	for oldest() != nil {
		q.retiring.Lock()
		if b := oldest(); b != nil {
			err := b.buffer.Wait()
			if err == nil {
				err = b.collect()
			}
			q.mu.Lock()
			q.inFlight = append(q.inFlight[:0], q.inFlight[1:]...)
			q.recycle(b, err)
			q.mu.Unlock()
		}
		q.retiring.Unlock()
	}
}

// Flush submits what is recorded, and returns the fence of the launches since
// the last Flush. A failure to submit comes back from the fence's Wait.
func (q *Queue) Flush() *Fence {
	_ = q.submit()
	fence := q.fence
	q.fence = nil
	if fence == nil {
		return &Fence{queue: q}
	}
	fence.after = nil
	return fence
}

// Wait sleeps until the fence's launches are over. If a GPU reset dropped any
// of them, the error wraps i915.ErrHang; the queue stays usable.
func (f *Fence) Wait() error {
	f.queue.retire(func() bool { return f.pending == 0 })
	return f.err
}

// Close waits for what has been flushed, drops the rest and frees the queue.
func (q *Queue) Close() (err error) {
	q.retire(func() bool { return len(q.inFlight) == 0 })
	if q.open != nil {
		err = q.open.close()
	}
	for _, b := range q.spare {
		err = errors.Join(err, b.close())
	}
	return errors.Join(err, closeAll(q.scratch, q.private), q.context.Close())
}
