package sandbox

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"

	"clhost/host/cache"
	"clhost/host/sandbox/wasm"
)

// snapshot is the content that a guest's memory starts with. Most of it is the constants at the
// bottom, which Go's tables make the longest segment. Those are mapped from the cache, so
// that they take no fresh memory. The variables above them are copied.
type snapshot struct {
	store        *cache.Store
	constantsKey cache.Key
	// variables start where the constants end.
	variables []wasm.Segment
	// unpack takes both from the module, which is slow.
	unpack func() (snapshotParts, error)
}

// snapshotParts are what the cache holds. Zeros before the constants make them whole huge pages.
type snapshotParts struct{ constants, variables []byte }

func loadSnapshot(guest *Guest, data wasm.Section, store *cache.Store) (*snapshot, error) {
	s := &snapshot{store: store, constantsKey: sha256.Sum256([]byte("constants" + guest.ID))}
	s.unpack = sync.OnceValues(func() (snapshotParts, error) {
		content, err := guest.read(data)
		if err != nil {
			return snapshotParts{}, err
		}
		return splitSnapshot(wasm.Segments(content)), nil
	})
	key := sha256.Sum256([]byte("variables" + guest.ID))
	variables, ok := store.Map(key)
	if !ok {
		parts, err := s.unpack()
		if err != nil {
			return nil, err
		}
		variables = parts.variables
		store.Put(key, variables)
	}
	s.variables = wasm.Segments(variables)
	return s, nil
}

func splitSnapshot(segments []wasm.Segment) snapshotParts {
	longest := slices.MaxFunc(segments, func(a, b wasm.Segment) int { return cmp.Compare(len(a.Bytes), len(b.Bytes)) })
	boundary := (longest.Address + int64(len(longest.Bytes))) &^ (wasm.PageBytes - 1)
	constants := make([]byte, wholeHugePages(int(boundary)))
	memory := constants[len(constants)-int(boundary):]
	variables := []wasm.Segment{{Address: boundary}}
	for _, s := range segments {
		copied := copy(memory[min(s.Address, boundary):], s.Bytes)
		if copied < len(s.Bytes) {
			variables = append(variables, wasm.Segment{Address: s.Address + int64(copied), Bytes: s.Bytes[copied:]})
		}
	}
	return snapshotParts{constants, wasm.DataSection(variables)}
}

// newMemory gives a memory in the state of the snapshot, that can grow from least bytes to limit.
func (s *snapshot) newMemory(least, limit int) (*linearMemory, error) {
	memory, err := reserve(int(s.variables[0].Address), least, limit)
	if err != nil {
		return nil, err
	}
	intact, err := s.store.MapOver(s.constantsKey, memory.constants)
	if err == nil && !intact {
		var parts snapshotParts
		if parts, err = s.unpack(); err == nil {
			s.store.Put(s.constantsKey, parts.constants)
			copy(memory.constants, parts.constants)
		}
	}
	if err != nil {
		memory.release()
		return nil, err
	}
	for _, segment := range s.variables {
		copy(memory.bytes[segment.Address:], segment.Bytes)
	}
	return memory, nil
}
