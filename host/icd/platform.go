package icd

// Adapters for platforms, devices and contexts.

import "C"

import (
	"clhost/host/cl"
)

// platformHandle is the front's.
var platformHandle uintptr

// clhost_open_device returns the device's handle, or 0.
//
//export clhost_open_device
func clhost_open_device(handle uintptr) (device uintptr) {
	defer contain(nil)
	platform := OpenPlatform()
	platformHandle = handle
	platform.Handle().Object = platform
	platform.Handle().Value.Store(handle)
	devices, err := platform.Devices(cl.DEVICE_TYPE_GPU)
	if err != nil {
		return 0
	}
	return handleOf(devices[0])
}

//export clhost_spread_dispatch_data
func clhost_spread_dispatch_data() { spreadDispatchData() }

// The device supports no kind of partition.
func clCreateSubDevices(*cl.Device, *uint64, uint32, *uintptr, *uint32) error {
	return cl.INVALID_VALUE
}

func clGetDeviceAndHostTimer(d *cl.Device, device, host *uint64) error { return d.Timers(device, host) }

func checkContextPlatform(properties []uint64) error {
	for i := 0; i+1 < len(properties); i += 2 {
		if properties[i] == cl.CONTEXT_PLATFORM && uintptr(properties[i+1]) != platformHandle {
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

func clSetContextDestructorCallback(c *cl.Context, f callback) error {
	return c.SetDestructorCallback(withObject[*cl.Context](f))
}
