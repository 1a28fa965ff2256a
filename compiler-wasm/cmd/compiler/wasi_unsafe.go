//go:build wasip1

package main

import (
	"slices"
	"strings"
	"unsafe"
)

// WASI is called directly: package os would add a fifth to the module.

const (
	stdin, stdout, stderr, preopenedDirectory = 0, 1, 2, 3

	followSymlinks = 1
	rightToRead    = 1 << 1
)

type iovec struct{ address, length uint32 }

func vector(b []byte) *iovec {
	return &iovec{uint32(uintptr(unsafe.Pointer(&b[0]))), uint32(len(b))}
}

//go:wasmimport wasi_snapshot_preview1 fd_read
//go:noescape
func fdRead(fd int32, vectors unsafe.Pointer, count uint32, done *uint32) uint32

//go:wasmimport wasi_snapshot_preview1 fd_write
//go:noescape
func fdWrite(fd int32, vectors unsafe.Pointer, count uint32, done *uint32) uint32

//go:wasmimport wasi_snapshot_preview1 fd_close
func fdClose(fd int32) uint32

//go:wasmimport wasi_snapshot_preview1 fd_filestat_get
//go:noescape
func fdFilestatGet(fd int32, stat *[8]uint64) uint32

//go:wasmimport wasi_snapshot_preview1 path_open
//go:noescape
func pathOpen(dir int32, lookup uint32, path string, openFlags uint32, rights, inherited uint64, flags uint32, fd *int32) uint32

//go:wasmimport wasi_snapshot_preview1 args_sizes_get
//go:noescape
func argsSizesGet(count, size *uint32) uint32

//go:wasmimport wasi_snapshot_preview1 args_get
//go:noescape
func argsGet(pointers *uint32, text *byte) uint32

//go:wasmimport wasi_snapshot_preview1 sched_yield
func schedYield() uint32

//go:wasmimport wasi_snapshot_preview1 proc_exit
func procExit(status uint32)

func arguments() []string {
	var count, size uint32
	if argsSizesGet(&count, &size) != 0 || count == 0 {
		return nil
	}
	pointers, text := make([]uint32, count), make([]byte, size)
	argsGet(&pointers[0], &text[0])
	return strings.Split(string(text[:size-1]), "\x00")
}

func readFile(path string) ([]byte, bool) {
	var fd int32
	if pathOpen(preopenedDirectory, followSymlinks, path, 0, rightToRead, 0, 0, &fd) != 0 {
		return nil, false
	}
	data, ok := readAll(fd)
	fdClose(fd)
	return data, ok
}

func readAll(fd int32) ([]byte, bool) {
	const sizeField = 4
	var stat [8]uint64
	fdFilestatGet(fd, &stat) // only a hint
	data := make([]byte, 0, stat[sizeField]+1)
	for {
		data = slices.Grow(data, 1)
		var n uint32
		if errno := fdRead(fd, unsafe.Pointer(vector(data[len(data):cap(data)])), 1, &n); errno != 0 || n == 0 {
			return data, errno == 0
		}
		data = data[:len(data)+int(n)]
	}
}

func write(fd int32, data []byte) {
	for len(data) > 0 {
		var n uint32
		if fdWrite(fd, unsafe.Pointer(vector(data)), 1, &n) != 0 {
			procExit(1)
		}
		data = data[n:]
	}
}
