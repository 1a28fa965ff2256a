package eu

import (
	"runtime"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

//go:noescape
func jumpToNative(code, target *byte, w *worker, t *thread, constants *byte)

func (n *native) enter(offset int32, w *worker, t *thread) {
	jumpToNative(&n.code[0], &n.code[offset], w, t, &n.constants[0])
}

func thisHost() host {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2:
		return host{}
	case x.HasAVX512F && x.HasAVX512CD && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return host{avx512, x.HasAVX512VPOPCNTDQ}
	}
	return host{vectors: avx2}
}

// install moves the code to executable memory. It returns nil where the system forbids that.
func (n *native) install() *native {
	if n == nil {
		return nil
	}
	constantsAt := (len(n.code) + vectorBytes - 1) &^ (vectorBytes - 1)
	mapping, err := unix.Mmap(-1, 0, constantsAt+len(n.constants)+1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil
	}
	runtime.AddCleanup(n, func(mapping []byte) { _ = unix.Munmap(mapping) }, mapping)
	copy(mapping, n.code)
	copy(mapping[constantsAt:], n.constants)
	n.code, n.constants = mapping[:constantsAt], mapping[constantsAt:]
	if unix.Mprotect(mapping, unix.PROT_READ|unix.PROT_EXEC) != nil {
		return nil
	}
	return n
}
