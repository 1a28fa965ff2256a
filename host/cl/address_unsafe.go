package cl

import "unsafe"

// addressOf is the pointer that C has for memory; 0 for nil.
func addressOf(memory []byte) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

// extendBack returns memory with the n bytes before it, which must be on its first page.
//
//go:nocheckptr
func extendBack(memory []byte, n uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(&memory[0]), -int(n))), uint64(len(memory))+n)
}
