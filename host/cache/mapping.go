package cache

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Mapping is a blob that stays in its file. Files are only ever replaced whole, so it cannot change.
type Mapping struct {
	// File starts with the blob.
	File    *os.File
	Bytes   []byte
	content []byte
}

// Map is Get without a copy, for large blobs.
func (s *Store) Map(key Key) (*Mapping, bool) {
	file, size := s.open(key)
	if file == nil {
		return nil, false
	}
	m := &Mapping{File: file}
	var err error
	var intact bool
	if m.content, err = unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_POPULATE); err == nil {
		m.Bytes, intact = verify(key, m.content)
	}
	if !intact {
		m.Close()
		return nil, false
	}
	return m, true
}

// Path names the very file that was checked.
func (m *Mapping) Path() string { return "/proc/self/fd/" + strconv.Itoa(int(m.File.Fd())) }

// Close ends the use of File and Bytes.
func (m *Mapping) Close() {
	_ = unix.Munmap(m.content)
	_ = m.File.Close()
}
