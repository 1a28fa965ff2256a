package icd

// #include "icd.h"
// static uintptr_t dispatch_table(void) { return (uintptr_t)&clhost_dispatch; }
// static uintptr_t dispatch_data(uintptr_t platform) { return (uintptr_t)((struct clhost_platform *)platform)->dispatch_data; }
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"clhost/host/cl"
)

// A handle is the address of a record on a shelf: an array that is never unmapped. So any value
// can be checked without touching it, and the loader can follow a stale handle safely. Each
// shelf is twice the size of the last.
const (
	firstShelfSize = 1 << 12
	recordSize     = C.sizeof_struct_handle
	// quarantine is how many released handles wait before the oldest is used again, so
	// that a use after release is reported and does not reach another object.
	quarantine = 1 << 10
)

type shelf struct {
	start   uintptr
	records []C.struct_handle
	objects []atomic.Pointer[cl.Handle]
}

var handles struct {
	shelves [C.CLHOST_SHELVES]shelf
	count   atomic.Int32 // of the shelves that are ready

	mu   sync.Mutex
	used int // records of the last shelf
	made uint64
	// dispatchData is the loader's, for every record that has been used.
	dispatchData C.uintptr_t
	free         []uintptr
}

// locate returns the place of a handle's record, or a nil shelf.
func locate(handle uintptr) (*shelf, uintptr) {
	for i := range handles.count.Load() {
		s := &handles.shelves[i]
		if offset := handle - s.start; offset/recordSize < uintptr(len(s.records)) && offset%recordSize == 0 {
			return s, offset / recordSize
		}
	}
	return nil, 0
}

// resolve returns the live object behind a handle and its record, or nil.
func resolve(handle uintptr) (cl.Object, *C.struct_handle) {
	if s, index := locate(handle); s != nil {
		if h := s.objects[index].Load(); h != nil {
			return h.Object, &s.records[index]
		}
	}
	return nil, nil
}

// lookup returns the live object of type T behind a handle, or nil.
func lookup[T cl.Object](handle uintptr) T {
	found, _ := resolve(handle)
	object, _ := found.(T)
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
	h := object.Handle()
	if value := h.Value.Load(); value != 0 {
		return value
	}
	handles.mu.Lock()
	defer handles.mu.Unlock()
	if value := h.Value.Load(); value != 0 {
		return value
	}
	value := newHandle()
	h.Object, h.Revoke = object, revoke
	s, index := locate(value)
	handles.made++
	s.records[index].serial = C.uint64_t(handles.made)
	s.objects[index].Store(h)
	h.Value.Store(value)
	return value
}

func handlesOf[T cl.Object](objects []T) []uintptr {
	list := make([]uintptr, len(objects))
	for i, object := range objects {
		list[i] = handleOf(object)
	}
	return list
}

func newHandle() uintptr {
	if len(handles.free) > quarantine {
		handle := handles.free[0]
		handles.free = handles.free[1:]
		return handle
	}
	if n := handles.count.Load(); n == 0 || handles.used == len(handles.shelves[n-1].records) {
		addShelf(n)
	}
	s, index := &handles.shelves[handles.count.Load()-1], handles.used
	handles.used++
	s.records[index].dispatch = C.dispatch_table()
	s.records[index].dispatch_data = handles.dispatchData
	return s.start + uintptr(index)*recordSize
}

func addShelf(n int32) {
	size := firstShelfSize << n
	memory, err := unix.Mmap(-1, 0, size*recordSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		panic(cl.OUT_OF_HOST_MEMORY)
	}
	records := unsafe.Slice((*C.struct_handle)(unsafe.Pointer(&memory[0])), size)
	handles.shelves[n] = shelf{address(memory), records, make([]atomic.Pointer[cl.Handle], size)}
	C.clhost_shelves[n].start = C.uintptr_t(address(memory))
	C.clhost_shelves[n].bytes = C.size_t(len(memory))
	handles.used = 0
	handles.count.Store(n + 1)
}

// spreadDispatchData gives all handles, past and future, the platform's dispatch data.
func spreadDispatchData() {
	handles.mu.Lock()
	defer handles.mu.Unlock()
	handles.dispatchData = C.dispatch_data(C.uintptr_t(platformHandle))
	for _, s := range handles.shelves[:handles.count.Load()] {
		for i := 0; i < len(s.records) && s.records[i].dispatch != 0; i++ {
			s.records[i].dispatch_data = handles.dispatchData
		}
	}
}

func revoke(handle uintptr) {
	handles.mu.Lock()
	defer handles.mu.Unlock()
	s, index := locate(handle)
	s.objects[index].Store(nil)
	s.records[index] = C.struct_handle{dispatch: s.records[index].dispatch, dispatch_data: handles.dispatchData}
	handles.free = append(handles.free, handle)
}
