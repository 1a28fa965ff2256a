package cache

import (
	"hash/crc32"
	"os"

	"golang.org/x/sys/unix"
)

// Map is Get without a copy, for a large blob that the process keeps to its end.
func (s *Store) Map(key Key) ([]byte, bool) {
	file, content := s.mapChecked(key)
	if file == nil {
		return nil, false
	}
	_ = file.Close()
	return content[:len(content)-crc32.Size], true
}

// OpenChecked returns a file that starts with an intact blob, or nil.
func (s *Store) OpenChecked(key Key) *os.File {
	file, content := s.mapChecked(key)
	_ = unix.Munmap(content)
	return file
}

func (s *Store) mapChecked(key Key) (*os.File, []byte) {
	file, size := s.OpenUnchecked(key)
	if file == nil {
		return nil, nil
	}
	content, err := unix.Mmap(int(file.Fd()), 0, int(size)+crc32.Size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_POPULATE)
	if err == nil {
		if _, intact := verify(key, content); intact {
			return file, content
		}
	}
	_, _ = unix.Munmap(content), file.Close()
	return nil, nil
}
