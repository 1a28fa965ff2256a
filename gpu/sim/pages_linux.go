package sim

import "golang.org/x/sys/unix"

// allocatePages returns zeroed memory outside Go's heap, since C programs keep
// pointers to it and untouched pages should cost nothing.
func allocatePages(size int, shared bool) ([]byte, error) {
	flags := unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | choose(shared, unix.MAP_SHARED, unix.MAP_PRIVATE)
	pages, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err == nil && size >= 4<<20 {
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only a hint
	}
	return pages, err
}

func freePages(pages []byte) {
	_ = unix.Munmap(pages) // fails only for memory that is not from Mmap
}
