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

// translate returns nil on a processor without AVX-512, and where the system forbids new code.
func translate(k *kernel, config *Config, v variant) *native {
	if x := &cpu.X86; !x.HasAVX512F || !x.HasAVX512CD || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasBMI1 || !x.HasBMI2 {
		return nil
	}
	n := newTranslator(k, config, v, cpu.X86.HasAVX512VPOPCNTDQ).translate()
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
