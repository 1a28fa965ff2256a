package icd

// Adapters for platforms, devices and contexts.

import (
	"clhost/host/cl"
)

func clGetPlatformIDs(capacity uint32, platforms *uintptr, count *uint32) error {
	if platforms == nil && count == nil {
		return cl.INVALID_VALUE
	}
	return list([]uintptr{handleOf(Platform())}, capacity, platforms, count)
}

func clGetDeviceIDs(p *cl.Platform, types uint64, capacity uint32, out *uintptr, count *uint32) error {
	if out == nil && count == nil || out != nil && capacity == 0 {
		return cl.INVALID_VALUE
	}
	devices, err := p.Devices(types)
	if err != nil {
		put(count, 0)
		return err
	}
	return list(handlesOf(devices), capacity, out, count)
}

// The device supports no kind of partition.
func clCreateSubDevices(*cl.Device, *uint64, uint32, *uintptr, *uint32) error {
	return cl.INVALID_VALUE
}

func clGetDeviceAndHostTimer(d *cl.Device, device, host *uint64) error { return d.Timers(device, host) }

func clUnloadCompiler() error { return Platform().UnloadCompiler() }

func checkContextPlatform(properties []uint64) error {
	for i := 0; i+1 < len(properties); i += 2 {
		if properties[i] == cl.CONTEXT_PLATFORM && lookup[*cl.Platform](uintptr(properties[i+1])) == nil {
			return cl.INVALID_PLATFORM
		}
	}
	return nil
}

func clCreateContext(properties []uint64, devices []*cl.Device, notify callback) (*cl.Context, error) {
	if err := checkContextPlatform(properties); err != nil {
		return nil, err
	}
	return cl.CreateContext(properties, devices, notify.withMessage())
}

func clCreateContextFromType(properties []uint64, types uint64, notify callback) (*cl.Context, error) {
	devices, err := Platform().Devices(types)
	if err != nil {
		return nil, err
	}
	return clCreateContext(properties, devices, notify)
}

func clSetContextDestructorCallback(c *cl.Context, f callback) error {
	return c.SetDestructorCallback(withObject[*cl.Context](f))
}
