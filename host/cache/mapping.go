package cache

import (
	"hash/crc32"
	"os"

	"golang.org/x/sys/unix"
)

// OpenChecked is Get for a large blob: it returns a file that starts with the blob, or nil.
func (s *Store) OpenChecked(key Key) *os.File {
	file, size := s.OpenUnchecked(key)
	if file == nil {
		return nil
	}
	content, err := unix.Mmap(int(file.Fd()), 0, int(size)+crc32.Size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_POPULATE)
	if err == nil {
		defer unix.Munmap(content) //nolint:errcheck // it was just mapped
		if _, intact := verify(key, content); intact {
			return file
		}
	}
	_ = file.Close()
	return nil
}
