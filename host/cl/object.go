// Package cl holds OpenCL's objects and rules, in plain Go. Each API call is a method
// of its first argument, keeps the specification's order of parameters, and returns an
// Error where C returns a code. A call that fails changes nothing.
//
// Objects are counted as in C: whoever gets one from a Create or Enqueue method
// releases it. Everything may be used from many goroutines at once, except that, as in
// OpenCL, only one may set a given kernel's arguments.
package cl

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Error is an OpenCL error code.
type Error int32

// Object is anything that C knows by a handle.
type Object interface {
	// Handle is where a language binding keeps the object's handle.
	Handle() *Handle
}

// Handle is an object's name in a language binding.
type Handle struct {
	Object Object
	// Value is zero until the binding has set the other fields.
	Value atomic.Uintptr
	// Revoke is called with Value once the object is destroyed.
	Revoke func(uintptr)
}

type named struct{ handle Handle }

// Handle implements Object.
func (n *named) Handle() *Handle { return &n.handle }

// counted is the life of an object. It outlives the application's references for as
// long as other objects and unfinished commands hold it.
type counted struct {
	named
	// The counts are atomic after start. Their type lets that set them cheaply.
	references int32 // the application's; together they are one hold
	holds      int32
	invalid    Error // the error for using it after its end
	self       interface{ destroy() }
}

func (c *counted) start(self interface{ destroy() }, invalid Error) {
	c.self, c.invalid = self, invalid
	c.references, c.holds = 1, 1
}

// Retain adds a reference. A query may hand out an object that the application had
// let go of, so the count may rise from zero.
func (c *counted) Retain() error {
	if !c.tryHold() {
		return c.invalid
	}
	if atomic.AddInt32(&c.references, 1) > 1 {
		c.drop()
	}
	return nil
}

// Release takes a reference away.
func (c *counted) Release() error {
	for {
		n := atomic.LoadInt32(&c.references)
		if n == 0 {
			return c.invalid
		}
		if atomic.CompareAndSwapInt32(&c.references, n, n-1) {
			if n == 1 {
				c.drop()
			}
			return nil
		}
	}
}

func (c *counted) referenceCount() uint32 { return uint32(atomic.LoadInt32(&c.references)) }

// hold keeps alive an object that is known to be so.
func (c *counted) hold() { atomic.AddInt32(&c.holds, 1) }

// tryHold is hold for an object that may have been destroyed.
func (c *counted) tryHold() bool {
	for {
		n := atomic.LoadInt32(&c.holds)
		if n == 0 {
			return false
		}
		if atomic.CompareAndSwapInt32(&c.holds, n, n+1) {
			return true
		}
	}
}

// drop undoes hold. It may run the application's callbacks, so no lock may be held.
func (c *counted) drop() {
	if atomic.AddInt32(&c.holds, -1) > 0 {
		return
	}
	c.self.destroy()
	if value := c.handle.Value.Load(); value != 0 {
		c.handle.Revoke(value)
	}
}

// destructors are the application's callbacks for the end of an object.
type destructors[T any] struct {
	mu   sync.Mutex
	list []func(T)
}

func (d *destructors[T]) add(f func(T)) error {
	if f == nil {
		return INVALID_VALUE
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(d.list, f)
	return nil
}

func (d *destructors[T]) run(object T) {
	for _, f := range slices.Backward(d.list) {
		f(object)
	}
}

// properties reads a list of name and value pairs, closed by a zero. It fails on a
// name that comes twice or is not among the known.
func properties(list []uint64, known ...uint64) (values map[uint64]uint64, ok bool) {
	if len(list) == 0 {
		return nil, true
	}
	values = map[uint64]uint64{}
	for i := 0; i+1 < len(list) && list[i] != 0; i += 2 {
		if _, twice := values[list[i]]; twice || !slices.Contains(known, list[i]) {
			return nil, false
		}
		values[list[i]] = list[i+1]
	}
	return values, true
}

// optional is the answer to a query for an object that may be absent.
func optional[T any](object *T) any {
	if object == nil {
		return nil
	}
	return object
}
