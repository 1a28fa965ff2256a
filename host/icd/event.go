package icd

// Adapters for events and queues.

import (
	"unsafe"

	"clhost/host/cl"
)

func clWaitForEvents(events []*cl.Event) error { return cl.WaitForEvents(events...) }

func clSetEventCallback(e *cl.Event, status int32, f callback) error {
	return e.SetCallback(status, f.withStatus())
}

func clEnqueueMarker(q *cl.Queue, event *uintptr) error {
	if event == nil {
		return cl.INVALID_VALUE
	}
	marker, err := q.EnqueueMarkerWithWaitList(nil)
	if err == nil {
		*event = handleOf(marker)
	}
	return err
}

// The device does not run the application's own functions.
func clEnqueueNativeKernel(*cl.Queue, unsafe.Pointer, []byte, uint64, []*cl.Mem, *unsafe.Pointer, []*cl.Event) (*cl.Event, error) {
	return nil, cl.INVALID_OPERATION
}
