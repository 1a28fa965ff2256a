package icd

// #include "icd.h"
// static uintptr_t dispatch_table(void) { return (uintptr_t)&clhost_dispatch; }
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"clhost/host/cl"
)

// A handle is the address of a record in one array that is never unmapped. So any value
// can be checked without touching it, and the loader can follow a stale handle safely.
const (
	maxHandles = 1 << 22
	recordSize = C.sizeof_struct_handle
	chunkSize  = 1 << 12
	// quarantine is how many released handles wait before the oldest is used again, so
	// that a use after release is reported and does not reach another object.
	quarantine = 1 << 10
)

var handles struct {
	records []C.struct_handle
	base    atomic.Uintptr
	objects [maxHandles / chunkSize]atomic.Pointer[[chunkSize]atomic.Pointer[cl.Handle]]

	mu   sync.Mutex
	used uintptr
	made uint64
	free []uintptr
}

// lookup returns the live object of type T behind a handle, or nil.
func lookup[T cl.Object](handle uintptr) (object T) {
	offset := handle - handles.base.Load()
	index := offset / recordSize
	if offset%recordSize != 0 || index >= maxHandles {
		return object
	}
	if chunk := handles.objects[index/chunkSize].Load(); chunk != nil {
		if h := chunk[index%chunkSize].Load(); h != nil {
			object, _ = h.Object.(T)
		}
	}
	return object
}

// lookupAll leaves nil for each invalid handle.
func lookupAll[T cl.Object](list *uintptr, n uint32) []T {
	if list == nil {
		return nil
	}
	objects := make([]T, n)
	for i, handle := range unsafe.Slice(list, n) {
		objects[i] = lookup[T](handle)
	}
	return objects
}

// handleOf returns an object's handle, making one on first use.
func handleOf(object cl.Object) uintptr {
	if h := object.Handle().Load(); h != nil {
		return h.Value
	}
	handles.mu.Lock()
	defer handles.mu.Unlock()
	if h := object.Handle().Load(); h != nil {
		return h.Value
	}
	index := newIndex()
	handles.made++
	handles.records[index].serial = C.uint64_t(handles.made)
	h := &cl.Handle{Object: object, Value: handles.base.Load() + index*recordSize, Revoke: revoke}
	handles.objects[index/chunkSize].Load()[index%chunkSize].Store(h)
	object.Handle().Store(h)
	return h.Value
}

func handlesOf[T cl.Object](objects []T) []uintptr {
	list := make([]uintptr, len(objects))
	for i, object := range objects {
		list[i] = handleOf(object)
	}
	return list
}

func newIndex() uintptr {
	if len(handles.free) > quarantine {
		index := handles.free[0]
		handles.free = handles.free[1:]
		return index
	}
	if handles.records == nil {
		memory, err := unix.Mmap(-1, 0, maxHandles*recordSize, unix.PROT_READ|unix.PROT_WRITE,
			unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
		if err != nil {
			panic("no address space for handles: " + err.Error())
		}
		handles.records = unsafe.Slice((*C.struct_handle)(unsafe.Pointer(&memory[0])), maxHandles)
		C.clhost_handles = &handles.records[0]
		C.clhost_handle_bytes = C.size_t(len(memory))
		handles.base.Store(address(memory))
	}
	index := handles.used
	handles.records[index].dispatch = C.dispatch_table()
	handles.used++
	if index%chunkSize == 0 {
		handles.objects[index/chunkSize].Store(new([chunkSize]atomic.Pointer[cl.Handle]))
	}
	return index
}

func revoke(handle uintptr) {
	handles.mu.Lock()
	defer handles.mu.Unlock()
	index := (handle - handles.base.Load()) / recordSize
	handles.objects[index/chunkSize].Load()[index%chunkSize].Store(nil)
	handles.records[index] = C.struct_handle{dispatch: handles.records[index].dispatch}
	handles.free = append(handles.free, index)
}

// record returns what a valid handle points at.
func record(handle uintptr) *C.struct_handle {
	return &handles.records[(handle-handles.base.Load())/recordSize]
}
