package cache

import (
	"bytes"
	"hash/crc32"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Map is Get without a copy, for a large blob that the process keeps to its end.
func (s *Store) Map(key Key) ([]byte, bool) {
	file, mapping := s.mapChecked(key, unix.PROT_READ)
	if file == nil {
		return nil, false
	}
	_ = file.Close()
	return mapping[:len(mapping)-crc32.Size], true
}

// MapCode returns an executable mapping that starts with an intact blob, for unix.Munmap to end.
// It returns nil also where the file system forbids execution.
func (s *Store) MapCode(key Key) []byte {
	file, mapping := s.mapChecked(key, unix.PROT_READ|unix.PROT_EXEC)
	_ = file.Close() // which may be nil
	return mapping
}

// MapOver puts a private, writable mapping of a blob in the place of pages that the caller has mapped.
// It reports whether the blob was there, of their size and intact. If not, they are
// still there to be filled, unless there is an error.
func (s *Store) MapOver(key Key, pages []byte) (intact bool, err error) {
	file, size := s.openUnchecked(key)
	if file == nil {
		return false, nil
	}
	defer file.Close() //nolint:errcheck // only read
	var sum [crc32.Size]byte
	if n, _ := file.ReadAt(sum[:], size); n != len(sum) || size != int64(len(pages)) {
		return false, nil
	}
	mapOver := func(fd, flags int) error {
		_, err := unix.MmapPtr(fd, 0, unsafe.Pointer(unsafe.SliceData(pages)), uintptr(size),
			unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED|flags)
		return err
	}
	if mapOver(int(file.Fd()), 0) == nil {
		prefault(pages)
		if bytes.Equal(sum[:], checksum(key, pages)) {
			return true, nil
		}
	}
	return false, mapOver(-1, unix.MAP_ANONYMOUS)
}

// OpenChecked returns a file that starts with an intact blob, or nil.
func (s *Store) OpenChecked(key Key) *os.File {
	file, content := s.mapChecked(key, unix.PROT_READ)
	_ = unix.Munmap(content)
	return file
}

func (s *Store) mapChecked(key Key, protection int) (*os.File, []byte) {
	file, size := s.openUnchecked(key)
	if file == nil {
		return nil, nil
	}
	content, err := unix.Mmap(int(file.Fd()), 0, int(size)+crc32.Size, protection, unix.MAP_PRIVATE)
	if err == nil {
		prefault(content)
		if _, intact := verify(key, content); intact {
			return file, content
		}
	}
	_, _ = unix.Munmap(content), file.Close()
	return nil, nil
}

// prefault maps all of a file's pages at once. Asking for huge ones has the kernel read it in
// folios of that size, if it must read it. Both are hints, which older kernels refuse.
func prefault(mapping []byte) {
	_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE)
	_ = unix.Madvise(mapping, unix.MADV_POPULATE_READ)
}
