package cl_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/host/builder"
	"clhost/host/cl"
	"clhost/test/kerneltest"
)

// A rig is a simulated device, with shorthands that fail the test on an error and
// release what they make.
type rig struct {
	*kerneltest.Device
	t *testing.T
}

func newRig(t *testing.T) rig { return rig{kerneltest.Open(t, builder.Driver{}, "cfl"), t} }

// keep is called as keep(create(…))(t).
func keep[T interface{ Release() error }](object T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, object.Release()) })
		return object
	}
}

// failure is the error of a call that returns one other value.
func failure[T any](_ T, err error) error { return err }

// answer is the value of a query, or its error.
func answer(value any, err error) any {
	if err != nil {
		return err
	}
	return value
}

func (r rig) event(e *cl.Event, err error) *cl.Event {
	r.t.Helper()
	return keep(e, err)(r.t)
}

func (r rig) queue(flags uint64) *cl.Queue {
	return keep(r.Context.CreateCommandQueue(r.CL, flags))(r.t)
}

func (r rig) buffer(content []byte) *cl.Mem {
	return keep(r.Context.CreateBuffer(cl.MEM_COPY_HOST_PTR, uint64(len(content)), content))(r.t)
}

func (r rig) content(m *cl.Mem) []byte {
	data := make([]byte, answer(m.Info(cl.MEM_SIZE)).(uint64))
	r.event(r.Queue.EnqueueReadBuffer(m, true, 0, uint64(len(data)), data, nil))
	return data
}

func status(e *cl.Event) int32 { return answer(e.Info(cl.EVENT_COMMAND_EXECUTION_STATUS)).(int32) }

func counting(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i)
	}
	return data
}
