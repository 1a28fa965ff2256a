// Package cache keeps checksummed blobs in a private folder of bounded size.
// A cache only saves time, so nothing here fails: what cannot be read is a
// miss, and what cannot be written is dropped.
package cache

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Key names a blob, usually by a hash of what it was made from.
type Key = [32]byte

// Store is a folder of blobs, safe for any number of processes. A nil Store holds nothing.
type Store struct {
	dir        func() string
	shards     int
	shardBytes int64
}

// Open returns the store in the first of dirs that is, or can be made, private
// to this user. Trimming it reads one of its shards, each an equal part of maxBytes.
func Open(maxBytes int64, shards int, dirs ...string) *Store {
	return &Store{shards: shards, shardBytes: maxBytes / int64(shards), dir: sync.OnceValue(func() string {
		if i := slices.IndexFunc(dirs, makePrivate); i >= 0 {
			return dirs[i]
		}
		return ""
	})}
}

// UserDirs lists the places for this user's store of that name: the cache folder, or else a temporary one.
func UserDirs(name string) []string {
	temporary := filepath.Join(os.TempDir(), "clhost-"+strconv.Itoa(os.Geteuid())+"-"+name)
	if dir, err := os.UserCacheDir(); err == nil {
		return []string{filepath.Join(dir, "clhost", name), temporary}
	}
	return []string{temporary}
}

func makePrivate(dir string) bool {
	const writable = 2
	if os.MkdirAll(dir, 0o700) != nil || syscall.Access(dir, writable) != nil {
		return false
	}
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && isPrivate(info)
}

func isPrivate(info fs.FileInfo) bool {
	return info.Mode().Perm()&0o077 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func (s *Store) path(key Key) (string, bool) {
	if s == nil || s.dir() == "" {
		return "", false
	}
	return filepath.Join(s.dir(), strconv.Itoa(int(key[0])%s.shards), hex.EncodeToString(key[:])), true
}

// checksum follows a blob in its file. It covers the key, so that a file under another's name is a miss.
func checksum(key Key, blob []byte) []byte {
	// This polynomial is computed in one pass, which reads uncached memory twice as fast as Castagnoli's three.
	return binary.LittleEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, blob))
}

// Get returns a blob if it is there and intact.
func (s *Store) Get(key Key) ([]byte, bool) {
	file, size := s.openUnchecked(key)
	if file == nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // only read
	content := make([]byte, size+crc32.Size)
	if _, err := file.ReadAt(content, 0); err != nil {
		return nil, false
	}
	return verify(key, content)
}

// openUnchecked returns a file that starts with a blob, and the blob's size, or
// nil. Files are only ever replaced whole, so it may be mapped.
func (s *Store) openUnchecked(key Key) (*os.File, int64) {
	path, ok := s.path(key)
	if !ok {
		return nil, 0
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	info, err := file.Stat()
	if err != nil || !isPrivate(info) || info.Size() < crc32.Size || info.Size() > s.shardBytes {
		_ = file.Close()
		return nil, 0
	}
	if now := time.Now(); now.Sub(info.ModTime()) > time.Minute {
		_ = os.Chtimes(path, now, now) // trim goes by this
	}
	return file, info.Size() - crc32.Size
}

func verify(key Key, content []byte) ([]byte, bool) {
	blob := content[:len(content)-crc32.Size]
	if !slices.Equal(content[len(blob):], checksum(key, blob)) {
		return nil, false
	}
	return blob, true
}

// Put stores a blob. Readers see all of it or none.
func (s *Store) Put(key Key, blob []byte) {
	path, ok := s.path(key)
	size := int64(len(blob) + crc32.Size)
	if !ok || size > s.shardBytes {
		return
	}
	shard := filepath.Dir(path)
	_ = os.Mkdir(shard, 0o700) // CreateTemp reports the outcome
	s.makeRoom(shard, size)
	file, err := os.CreateTemp(shard, "partial-")
	if err != nil {
		return
	}
	sum := checksum(key, blob) // first, since a write that meets an untouched page goes on in smaller folios
	_, blobErr := file.Write(blob)
	_, sumErr := file.Write(sum)
	if cmp.Or(blobErr, sumErr, file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
}
