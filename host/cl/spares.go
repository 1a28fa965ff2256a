package cl

import (
	"slices"
	"sync"
	"sync/atomic"
)

// spares are a context's latest released allocations. Applications make temporaries of the
// same sizes over and over, and a new buffer costs system calls and a fault for each page.
type spares struct {
	// latest holds a small one, which comes and goes without the lock.
	latest atomic.Pointer[allocation]

	mu    sync.Mutex
	older []*allocation // oldest first
	bytes uint64        // of those
}

const (
	maxSpares     = 64
	maxSpareBytes = 64 << 20
)

func (s *spares) put(a *allocation) {
	if a.charge <= maxSlotBytes {
		a = s.latest.Swap(a)
	}
	if a != nil {
		s.shelve(a)
	}
}

func (s *spares) shelve(a *allocation) {
	if a.charge > maxSpareBytes {
		a.close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.older, s.bytes = append(s.older, a), s.bytes+a.charge
	for len(s.older) > maxSpares || s.bytes > maxSpareBytes {
		s.remove(0).close()
	}
}

// take returns an allocation of this size, or nil.
func (s *spares) take(size uint64) *allocation {
	if a := s.latest.Swap(nil); a != nil && a.charge == size {
		return a
	} else if a != nil {
		s.shelve(a)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, a := range slices.Backward(s.older) {
		if a.charge == size {
			return s.remove(i)
		}
	}
	return nil
}

func (s *spares) remove(i int) *allocation {
	a := s.older[i]
	s.older, s.bytes = slices.Delete(s.older, i, i+1), s.bytes-a.charge
	return a
}

// close is for a context that nothing uses any more.
func (s *spares) close() {
	if a := s.latest.Load(); a != nil {
		a.close()
	}
	for _, a := range s.older {
		a.close()
	}
}
