package kerneltest

import (
	"reflect"
	"unsafe"
)

// sliceBytes views a slice of numbers, or of arrays or structs of them, as its memory.
func sliceBytes(slice any) []byte {
	v := reflect.ValueOf(slice)
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}
