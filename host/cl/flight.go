package cl

// One thread submits a queue's launches while another waits for those before them, so that
// the GPU has its next batch when it ends one.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"clhost/gpu/batch"
	"clhost/gpu/i915"
)

// maxBatch is the most commands in a flight.
const maxBatch = 128

// A flight is launches that go to the GPU together, with the markers and barriers among them.
// Only the last launch may print.
type flight struct {
	commands []*Event
	lone     [1]*Event
	printing *launch
	departed bool // guarded by context.mu; the rest is then set
	// fence stands for the first commands, up to succeeded, and err says why that is not all.
	fence     *batch.Fence
	succeeded int
	err       error
}

// onlyOrders reports whether a command has no work of its own.
func (e *Event) onlyOrders() bool { return e.command == COMMAND_MARKER || e.command == COMMAND_BARRIER }

func (q *Queue) mayFly(e *Event) bool {
	return (e.launch != nil || e.onlyOrders()) && e.unmet == 0 && !e.doomed() && !q.faults.standing
}

// mayFollow reports whether a command can be submitted before the flight in front of it has
// landed. Launches share one buffer for printf, and profiling counts back from each landing.
func (q *Queue) mayFollow(e *Event) bool {
	front := q.flights[0]
	return len(q.flights) == 1 && q.mayFly(e) && front.err == nil && front.printing == nil && !q.profiling()
}

// flightLength counts the commands that can leave together. A flight ends where somebody wants to know of a command's end.
func (q *Queue) flightLength() int {
	for n, e := range q.line[:min(len(q.line), maxBatch)] {
		if !q.mayFly(e) {
			return n
		}
		if e.watched || len(e.dependents) > 0 || len(e.callbacks) > 0 || e.launch != nil && e.launch.entry.prints {
			return n + 1
		}
	}
	return min(len(q.line), maxBatch)
}

// depart submits the head of the line. The caller holds context.mu, as for land.
func (q *Queue) depart() {
	f := new(flight)
	f.commands = q.take(q.flightLength(), &f.lone)
	var front *batch.Fence
	if len(q.flights) > 0 {
		front = q.flights[0].fence
	} else {
		f.commands[0].advance(RUNNING)
	}
	for _, e := range f.commands {
		e.advance(min(e.status.Load(), SUBMITTED))
	}
	q.flights, q.working = append(q.flights, f), true
	q.kick()
	q.context.mu.Unlock()
	f.err = q.execute(COMMAND_NDRANGE_KERNEL, func() error { return q.record(f, front) })
	q.context.mu.Lock()
	f.departed, q.working = true, false
}

func (q *Queue) landable() bool { return !q.landing && len(q.flights) > 0 && q.flights[0].departed }

// land waits for the oldest flight, and ends its commands.
func (q *Queue) land() {
	f := q.flights[0]
	spoiled := q.faults.standing // by the flight before it
	q.landing = true
	q.kick()
	q.context.mu.Unlock()
	err := q.execute(COMMAND_NDRANGE_KERNEL, func() error { return q.await(f) })
	status := int32(OUT_OF_RESOURCES)
	if spoiled {
		f.succeeded = 0
	} else {
		status = q.status(err)
	}
	for _, e := range f.commands {
		e.letGo()
	}
	q.context.mu.Lock()
	if !spoiled && status != COMPLETE {
		q.faults.add()
	}
	q.flights, q.landing = slices.Delete(q.flights, 0, 1), false
	q.end(f.commands, f.succeeded, status, q.faults.latest)
}

// runLaunches runs launches as one flight, while the queue has no other.
func (q *Queue) runLaunches(commands []*Event) error {
	f := &flight{commands: commands}
	f.err = q.record(f, nil)
	return q.await(f)
}

// A runner is what a queue needs once it launches kernels.
type runner struct {
	stream *batch.Queue
	printf *i915.Buffer // nil until a kernel prints
}

func (r *runner) close() {
	if r.stream != nil {
		discard(r.stream)
	}
	if r.printf != nil {
		discard(r.printf)
	}
}

// record hands a flight to the GPU, behind the one whose fence is front, if that is not nil.
func (q *Queue) record(f *flight, front *batch.Fence) (err error) {
	r := &q.runner
	if err := q.prepareRunner(f); err != nil {
		return err
	}
	// A panic leaves half a batch, which must never run.
	defer func() {
		if f.fence == nil {
			discard(r.stream)
			r.stream = nil
		}
	}()
	r.stream.Follow(front)
	recorded := 0
	for _, e := range f.commands {
		if err = e.recordOn(r.stream, q.device.platform.config.Ran != nil); err != nil {
			break
		}
		recorded++
	}
	f.fence, f.succeeded = r.stream.Flush(), recorded
	return err
}

func (e *Event) recordOn(stream *batch.Queue, timed bool) error {
	if e.times != nil {
		e.times.submitted = now()
	}
	l := e.launch
	if l == nil {
		return nil
	}
	if e.times != nil || timed {
		l.Times = &l.times
	}
	if err := stream.Launch(&l.Launch); err != nil {
		return fmt.Errorf("kernel %s: %w", l.entry.Name, err)
	}
	return nil
}

// prepareRunner makes what a flight needs.
func (q *Queue) prepareRunner(f *flight) (err error) {
	r := &q.runner
	if r.stream == nil {
		if r.stream, err = batch.NewQueue(q.device.gpu); err != nil {
			return err
		}
		if q.lowPriority {
			r.stream.LowerPriority()
		}
	}
	last := f.commands[len(f.commands)-1].launch
	if last == nil || !last.entry.prints {
		return nil
	}
	if r.printf == nil {
		if r.printf, err = q.device.gpu.NewBuffer(printfBufferSize); err != nil {
			return err
		}
	}
	f.printing, last.Printf = last, r.printf
	binary.LittleEndian.PutUint32(r.printf.Bytes(), printfHeaderSize)
	return nil
}

// await waits for a flight that has been recorded, and returns why any of its commands failed.
func (q *Queue) await(f *flight) error {
	if f.fence == nil {
		return f.err
	}
	succeeded := f.succeeded
	f.succeeded = 0 // in case of a panic
	fault := f.fence.Wait()
	if fault == nil && succeeded > 0 && f.commands[0].times != nil {
		convertTimes(f.commands[:succeeded])
	}
	if l, config := f.printing, &q.device.platform.config; l != nil {
		if config.PrintfFull != nil && isPrintfFull(l.Printf.Bytes()) {
			config.PrintfFull()
		}
		// A closed standard output is no fault of the kernel's.
		_, _ = config.Stdout.Write(drainPrintf(l.Printf.Bytes(), l.entry.executable.loaded.StringAt))
	}
	if fault == nil {
		f.succeeded = succeeded
		q.tellTimes(f.commands[:succeeded])
	}
	return cmp.Or(f.err, fault)
}

func (q *Queue) tellTimes(commands []*Event) {
	ran := q.device.platform.config.Ran
	if ran == nil {
		return
	}
	for _, e := range commands {
		if l := e.launch; l != nil {
			ran(l.times)
		}
	}
}

// convertTimes puts the GPU's timestamps on the host's clock, between the submission and now.
// The first command is a launch.
func convertTimes(commands []*Event) {
	submitted, end := commands[0].times.submitted, now()
	first, last := commands[0].launch.times.Start, uint64(0)
	for _, e := range commands {
		if e.launch != nil {
			last = e.launch.times.End
		}
	}
	// The time that they do not account for was spent before the first launch.
	start := end - min(last-first, end-submitted)
	var ran batch.Times
	for _, e := range commands {
		if ran.Start = ran.End; e.launch != nil {
			ran = e.launch.times
		}
		e.times.submitted = submitted
		e.times.started = min(start+(ran.Start-first), end)
		e.times.ended = min(start+(ran.End-first), end)
	}
}
