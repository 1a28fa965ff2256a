//go:build !linux

package i915

// Without Linux there is only the simulator, inside a 32-bit wasm memory.
const hasVirtualMemory = false

func systemMemory() uint64 { return 1 << 30 }
