package icd

// Entering Go costs ten times what setting a kernel argument does, and applications set
// the same ones before each launch. So once host/cl has accepted an argument, C may
// repeat the call by itself: with another value of that size, with the same object, or with
// another buffer that has been an argument in the same context.

// #include "icd.h"
import "C"

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"clhost/host/cl"
)

// Only the kernel knows whether a value is a handle, so any that could be is looked up.
func clSetKernelArg(k *cl.Kernel, index uint32, size uint64, value []byte) error {
	var handle uintptr
	if size == uint64(unsafe.Sizeof(handle)) && value != nil {
		handle = uintptr(binary.NativeEndian.Uint64(value))
	}
	object, record := resolve(handle)
	if err := k.SetArg(index, size, value, object); err != nil {
		return err
	}
	shortcut := C.struct_shortcut{size: C.size_t(size)}
	switch storage := k.ArgStorage(index); {
	case storage == nil && object != nil:
		shortcut.object, shortcut.serial = record, record.serial
		if context := k.TakesBuffer(index); context != nil {
			record.context = C.uintptr_t(handleOf(context))
			shortcut.context = record.context
		}
	case len(storage) > 0 && uint64(len(storage)) == size:
		shortcut.value = unsafe.Pointer(&storage[0])
	default:
		shortcut.size = 0
	}
	setShortcut(k, index, shortcut)
	return nil
}

func clSetKernelArgSVMPointer(k *cl.Kernel, index uint32, memory []byte) error {
	err := k.SetArgSVMPointer(index, memory)
	if err == nil {
		setShortcut(k, index, C.struct_shortcut{})
	}
	return err
}

// setShortcut takes no lock: OpenCL lets only one thread set a kernel's arguments.
func setShortcut(k *cl.Kernel, index uint32, shortcut C.struct_shortcut) {
	h := k.Handle()
	_, r := resolve(h.Value.Load())
	if r.shortcuts == nil {
		count, pinner := k.ArgCount(), new(runtime.Pinner)
		table := make([]C.struct_shortcut, count) // not malloc, whose blocks LeakSanitizer would find no way to
		pinner.Pin(&table[0])
		for i := range count {
			if storage := k.ArgStorage(i); len(storage) > 0 {
				pinner.Pin(&storage[0])
			}
		}
		r.shortcuts, r.shortcut_count = &table[0], C.cl_uint(count)
		k.LetSwap(func() (uint32, *cl.Mem, bool) { return nextSwap(r, table) })
		h.Revoke = func(handle uintptr) {
			revoke(handle)
			pinner.Unpin()
		}
	}
	unsafe.Slice(r.shortcuts, r.shortcut_count)[index] = shortcut
}

// nextSwap returns a buffer argument that C has changed, if any is left.
func nextSwap(kernel *C.struct_handle, table []C.struct_shortcut) (index uint32, buffer *cl.Mem, ok bool) {
	for ; int(kernel.first_swapped) < len(table); kernel.first_swapped++ {
		s := &table[kernel.first_swapped]
		if !s.swapped {
			continue
		}
		s.swapped = false
		if s.object.serial == s.serial {
			buffer = lookup[*cl.Mem](uintptr(unsafe.Pointer(s.object)))
		}
		return uint32(kernel.first_swapped), buffer, true
	}
	return 0, nil, false
}
