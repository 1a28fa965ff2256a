package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func newStore(t *testing.T, maxBytes int64) *Store {
	return Open(maxBytes, 1, filepath.Join(t.TempDir(), "store"))
}

func has(s *Store, key Key) bool {
	_, ok := s.Get(key)
	return ok
}

func TestDamageIsAMiss(t *testing.T) {
	s := newStore(t, 1<<20)
	s.Put(Key{1}, []byte("some blob"))
	path, _ := s.path(Key{1})
	intact, err := os.ReadFile(path)
	require.NoError(t, err)
	for i := range intact {
		flipped := bytes.Clone(intact)
		flipped[i] ^= 1
		for _, content := range [][]byte{intact[:i], flipped} {
			require.NoError(t, os.WriteFile(path, content, 0o600))
			assert.False(t, has(s, Key{1}) || s.OpenChecked(Key{1}) != nil || s.MapCode(Key{1}) != nil)
		}
	}
	s.Put(Key{1}, []byte("again"))
	blob, _ := s.Get(Key{1})
	assert.Equal(t, "again", string(blob))

	other, _ := s.path(Key{2})
	require.NoError(t, os.Rename(path, other))
	assert.False(t, has(s, Key{2}))
}

func TestMappedBlobsArePrivateAndChecked(t *testing.T) {
	s := newStore(t, 1<<20)
	blob := bytes.Repeat([]byte{7}, 2*os.Getpagesize())
	pages, err := unix.Mmap(-1, 0, len(blob), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(pages)) })
	mapped := func() bool {
		intact, err := s.MapOver(Key{1}, pages)
		require.NoError(t, err)
		assert.Equal(t, intact, bytes.Equal(blob, pages))
		clear(pages)
		return intact
	}
	assert.False(t, mapped())
	s.Put(Key{1}, blob[1:])
	assert.False(t, mapped(), "another size")
	s.Put(Key{1}, blob)
	assert.True(t, mapped())
	assert.True(t, mapped(), "a write does not reach the file")

	path, _ := s.path(Key{1})
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	content[100]++
	require.NoError(t, os.WriteFile(path, content, 0o600))
	assert.False(t, mapped())
}

func TestOldestGoFirst(t *testing.T) {
	s := newStore(t, 350)
	age := func(path string, hours time.Duration) {
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-hours*time.Hour)))
	}
	for i := range byte(3) {
		s.Put(Key{i}, make([]byte, 100))
		path, _ := s.path(Key{i})
		age(path, time.Duration(5-i))
	}
	abandoned := filepath.Join(s.dir(), "0", "partial-1")
	require.NoError(t, os.WriteFile(abandoned, make([]byte, 100), 0o600))
	age(abandoned, 9)

	assert.True(t, has(s, Key{0}))
	s.Put(Key{3}, make([]byte, 100))
	s.Put(Key{4}, make([]byte, 1000))
	assert.Equal(t, []bool{true, false, true, true, false}, []bool{has(s, Key{0}), has(s, Key{1}), has(s, Key{2}), has(s, Key{3}), has(s, Key{4})})
	assert.NoFileExists(t, abandoned)
}

func TestOnlyAPrivateFolderIsUsed(t *testing.T) {
	base := t.TempDir()
	shared, link, private := filepath.Join(base, "shared"), filepath.Join(base, "link"), filepath.Join(base, "private")
	require.NoError(t, os.Mkdir(shared, 0o700))
	require.NoError(t, os.Chmod(shared, 0o777))
	require.NoError(t, os.Symlink(t.TempDir(), link))
	assert.Equal(t, private, Open(100, 1, "/dev/null/cache", shared, link, private).dir())

	for _, s := range []*Store{Open(100, 1, shared), nil} {
		s.Put(Key{}, []byte("x"))
		assert.False(t, has(s, Key{}))
	}
}

func TestReadersSeeWholeBlobs(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	var writers sync.WaitGroup
	for fill := range byte(4) {
		writers.Go(func() {
			s := Open(1<<24, 1, dir)
			for range 50 {
				s.Put(Key{}, bytes.Repeat([]byte{fill}, 1<<16))
				if blob, ok := s.Get(Key{}); assert.True(t, ok) {
					assert.Equal(t, 1<<16, bytes.Count(blob, blob[:1]))
				}
			}
		})
	}
	writers.Wait()
}

func TestTheBoundHoldsBetweenTrims(t *testing.T) {
	const bound = 20000
	s := newStore(t, bound)
	shard := filepath.Join(s.dir(), "0")
	for i := range 250 {
		if i%100 == 99 {
			require.NoError(t, os.Remove(filepath.Join(shard, tallyName)))
		}
		s.Put(Key{byte(i)}, make([]byte, 3*i))
		held := trim(shard, 2*bound)
		require.LessOrEqual(t, held, int64(bound))
		require.True(t, i < 150 || held > bound*3/4, held)
	}
}
