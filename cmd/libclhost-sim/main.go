//go:build linux

// Command libclhost-sim builds the library that `clhost run --driver system`
// preloads. It presents the simulated GPU that CLHOST_SIM names as
// /dev/dri/renderD128, so that other drivers run on it unmodified.
package main

// #cgo LDFLAGS: -ldl
// #include <stdint.h>
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"runtime/cgo"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"clhost/gpu/device"
	"clhost/gpu/i915/uapi"
	"clhost/gpu/sim"
)

func main() {}

func gpuOf(handle C.uintptr_t) *sim.GPU { return cgo.Handle(handle).Value().(*sim.GPU) }

func errno(err error) C.int {
	number, _ := err.(syscall.Errno)
	return C.int(number)
}

func deviceName() string { return cmp.Or(os.Getenv("CLHOST_SIM"), device.Default) }

// clhostSimPCIID returns the simulated chip's PCI id, or 0 if its name is unknown.
//
//export clhostSimPCIID
func clhostSimPCIID() C.int {
	d, err := device.Lookup(deviceName())
	if err != nil {
		return 0
	}
	return C.int(d.Models[0].PCIIDs[0])
}

// clhostSimOpen returns a handle to a new GPU, or 0.
//
//export clhostSimOpen
func clhostSimOpen() C.uintptr_t {
	options, err := sim.FromEnvironment(deviceName())
	if err != nil {
		fmt.Fprintln(os.Stderr, "clhost: CLHOST_SIM:", err)
		return 0
	}
	options.SharedMemory = true
	return C.uintptr_t(cgo.NewHandle(sim.New(options)))
}

// clhostSimIoctl returns 0 or an errno.
//
//export clhostSimIoctl
func clhostSimIoctl(handle C.uintptr_t, request C.uint32_t, arg unsafe.Pointer) C.int {
	gpu := gpuOf(handle)
	err := gpu.Ioctl(uapi.Request(request), arg)
	if err == nil && uapi.Request(request).Command() == uapi.IoctlGemMmap.Command() {
		m := (*uapi.GemMmap)(arg)
		m.AddrPtr, err = handOver(gpu, unsafe.Slice(m.AddrPtr, m.Size))
	}
	return errno(err)
}

// clhostSimMmap returns 0 or an errno.
//
//export clhostSimMmap
func clhostSimMmap(handle C.uintptr_t, offset, size C.uint64_t, address *unsafe.Pointer) C.int {
	gpu := gpuOf(handle)
	mapping, err := gpu.Mmap(uint64(offset), int(size))
	if err != nil {
		return errno(err)
	}
	start, err := handOver(gpu, mapping)
	*address = unsafe.Pointer(start)
	return errno(err)
}

// handOver trades the simulator's mapping for a second one of the same pages,
// which belongs to the application and which its own munmap releases.
func handOver(gpu *sim.GPU, mapping []byte) (*byte, error) {
	alias, err := unix.MremapPtr(unsafe.Pointer(&mapping[0]), 0, nil, uintptr(len(mapping)), unix.MREMAP_MAYMOVE)
	return (*byte)(alias), cmp.Or(err, gpu.Munmap(mapping))
}
