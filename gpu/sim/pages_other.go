//go:build !linux

package sim

func allocatePages(size int, _ bool) ([]byte, error) { return make([]byte, size), nil }

func freePages([]byte) {}
