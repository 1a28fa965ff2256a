//go:build linux

package eu

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// processor returns the one that the calling thread is on.
func processor() int {
	var cpu uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0) // it fails only for a bad pointer
	return int(cpu)
}

// leaveProcessor moves the calling thread if it is on a processor, and does not bind it.
// Unless another is idle, Linux wakes a thread beside its waker and leaves it there for milliseconds.
func leaveProcessor(cpu int) {
	if processor() != cpu {
		return
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	others := allowed
	others.Clear(cpu)
	if unix.SchedSetaffinity(0, &others) == nil {
		_ = unix.SchedSetaffinity(0, &allowed) // a larger set is allowed too
	}
}
