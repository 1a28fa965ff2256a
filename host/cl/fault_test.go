package cl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi/zebin"
	"clhost/host/cl"
	"clhost/test/kerneltest"
)

const faultSource = `kernel void wild(void) { *(volatile global int *)(1ul << 40) = 1; }
	kernel void spoil(global int *p) { *(volatile global int *)(1ul << 40) = 1; *p = 0; }
	kernel void count(global int *p) { ++*p; }
	kernel void idle(void) {}`

func (r rig) counter(p *kerneltest.Program) (*cl.Kernel, *cl.Mem) {
	k, m := keep(p.CreateKernel("count"))(r.t), r.buffer(make([]byte, 4))
	require.NoError(r.t, k.SetObjectArg(0, m))
	return k, m
}

func TestAFaultFailsWhateverWaitsForIt(t *testing.T) {
	r := newRig(t)
	p := r.Build(faultSource, "")
	spoil := keep(p.CreateKernel("spoil"))(t)
	count, m := r.counter(p)
	require.NoError(t, spoil.SetObjectArg(0, m))
	for _, flags := range []uint64{0, cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE} {
		q := r.queue(flags)
		waits := map[string]func() error{
			"finish": q.Finish,
			"read":   func() error { return failure(q.EnqueueReadBuffer(m, true, 0, 4, make([]byte, 4), nil)) },
			"map": func() error {
				_, _, err := q.EnqueueMapBuffer(m, true, cl.MAP_READ, 0, 4, nil)
				return err
			},
			"event": func() error {
				return cl.WaitForEvents(r.event(q.EnqueueReadBuffer(m, false, 0, 4, make([]byte, 4), nil)))
			},
		}
		for first, wait := range waits {
			before := r.content(m)[0]
			// The callback tells of the fault, so the gate holds that back until the next launch is queued.
			gate := []*cl.Event{r.event(r.Context.CreateUserEvent())}
			spoiling := r.event(q.EnqueueTask(spoil, gate))
			require.NoError(t, spoiling.SetCallback(cl.COMPLETE, func(*cl.Event, int32) {})) // ends the batch
			r.event(q.EnqueueTask(count, gate))
			require.NoError(t, gate[0].SetUserStatus(cl.COMPLETE))
			assert.Error(t, wait(), first)
			for then, wait := range waits {
				assert.Error(t, wait(), "%s after %s", then, first)
			}

			r.event(q.EnqueueTask(count, nil))
			assert.NoError(t, q.Finish(), "the application was told, so a launch starts afresh")
			assert.Equal(t, before+1, r.content(m)[0])
		}
	}
}

func TestKnowingOfOneFaultHidesNoOther(t *testing.T) {
	r := newRig(t)
	p := r.Build(faultSource, "")
	wild := keep(p.CreateKernel("wild"))(t)
	count, _ := r.counter(p)
	_, err := p.Launch("wild", kerneltest.Items(1))
	assert.ErrorIs(t, err, cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
	assert.ErrorContains(t, err, "hung or faulted")
	gate := r.event(r.Context.CreateUserEvent())
	r.event(r.Queue.EnqueueTask(wild, []*cl.Event{gate}))
	r.event(r.Queue.EnqueueMarkerWithWaitList(nil))
	r.event(r.Queue.EnqueueTask(count, nil))
	require.NoError(t, gate.SetUserStatus(cl.COMPLETE))
	assert.Equal(t, cl.OUT_OF_RESOURCES, r.Queue.Finish())
}

func TestALaunchRunsOnlyIfItReportsSuccess(t *testing.T) {
	for name, spoiler := range map[string]zebin.PayloadArg{
		"panic": {Type: zebin.LocalSize, Size: 4, Mode: zebin.Stateless, Index: 9},
		"error": {Type: zebin.ByValue, Size: 4, Index: 9},
	} {
		r := newRig(t)
		p := r.Build(faultSource, "")
		count, m := r.counter(p)
		broken := keep(p.CreateKernel("idle"))(t)
		broken.Payload = append(broken.Payload, spoiler) // past the loader, which refuses it
		gate := r.event(r.Context.CreateUserEvent())
		good := r.event(r.Queue.EnqueueTask(count, []*cl.Event{gate}))
		r.event(r.Queue.EnqueueTask(broken, nil))
		require.NoError(t, gate.SetUserStatus(cl.COMPLETE))
		assert.Error(t, r.Queue.Finish(), name)
		assert.Equal(t, name == "error", status(good) == cl.COMPLETE, name)

		r.event(r.Queue.EnqueueTask(count, nil))
		assert.Equal(t, map[string]byte{"panic": 1, "error": 2}[name], r.content(m)[0], name)
	}
}
