package cl

import (
	"fmt"
	"slices"
	"sync"
)

// Context is a context. It has the platform's one device.
type Context struct {
	counted
	device             *Device
	propertyList       []uint64
	notify             func(string)
	destructors        destructors[*Context]
	shared             sharedHeap
	spares             spares
	slabs, sharedSlabs slabs
	movers             movers
	display            VideoDisplay // nil unless it shares video surfaces
	userSyncs          bool         // the application orders its work against VA-API's

	// mu guards the context's queues and events; progress wakes those who wait for one.
	mu       sync.Mutex
	progress sync.Cond
	calls    []func() // event callbacks that are due
	calling  bool
}

// CreateContext is clCreateContext. The binding checks the value of CONTEXT_PLATFORM,
// since that is a handle.
func CreateContext(list []uint64, devices []*Device, notify func(string)) (*Context, error) {
	values, ok := properties(list, CONTEXT_PLATFORM, CONTEXT_INTEROP_USER_SYNC, CONTEXT_VA_API_DISPLAY_INTEL)
	switch {
	case !ok || values[CONTEXT_INTEROP_USER_SYNC] > TRUE:
		return nil, INVALID_PROPERTY
	case len(devices) == 0:
		return nil, INVALID_VALUE
	}
	c := &Context{device: devices[0], propertyList: list, notify: notify}
	if !c.has(devices...) {
		return nil, INVALID_DEVICE
	}
	if err := c.openDisplay(values); err != nil {
		return nil, err
	}
	c.progress.L = &c.mu
	c.start(c, INVALID_CONTEXT)
	return c, nil
}

func (c *Context) has(devices ...*Device) bool {
	return !slices.ContainsFunc(devices, func(d *Device) bool { return d == nil || d != c.device })
}

func (c *Context) destroy() {
	c.destructors.run(c)
	c.movers.executable.unload()
	c.shared.close()
	c.slabs.close()
	c.sharedSlabs.close()
	c.spares.close()
}

// SetDestructorCallback is clSetContextDestructorCallback.
func (c *Context) SetDestructorCallback(f func(*Context)) error { return c.destructors.add(f) }

// Info is clGetContextInfo.
func (c *Context) Info(name uint32) (any, error) {
	switch name {
	case CONTEXT_REFERENCE_COUNT:
		return c.referenceCount(), nil
	case CONTEXT_NUM_DEVICES:
		return uint32(1), nil
	case CONTEXT_DEVICES:
		return []*Device{c.device}, nil
	case CONTEXT_PROPERTIES:
		return c.propertyList, nil
	}
	return nil, INVALID_VALUE
}

// report tells the application of a fault that no call can return.
func (c *Context) report(message string) {
	if c.notify != nil {
		c.notify(message)
	} else if w := c.device.platform.config.Stderr; w != nil {
		_, _ = fmt.Fprintln(w, platformName+":", message) // there is nowhere else to say it
	}
}

// callLater runs event callbacks in order, on a goroutine of their own, so that they
// hold up no queue and may call the API. The caller holds c.mu.
func (c *Context) callLater(call func()) {
	c.calls = append(c.calls, call)
	if c.calling {
		return
	}
	c.calling = true
	go func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for len(c.calls) > 0 {
			calls := c.calls
			c.calls = nil
			c.mu.Unlock()
			for _, call := range calls {
				call()
			}
			c.mu.Lock()
		}
		c.calling = false
	}()
}
