package types

// golden spreads a key over the top bits of a word.
const golden = 0x9e3779b97f4a7c15

// Map is a hash table from 64-bit keys to nonzero 32-bit values. In wasm it is
// several times faster than Go's maps. The zero value is empty and ready.
type Map struct {
	entries []mapEntry
	used    int
}

type mapEntry struct {
	key   uint64
	value uint32
}

// Slot returns where the value of key is kept; it holds 0 for a new key. The
// pointer is good until the next call.
func (m *Map) Slot(key uint64) *uint32 {
	if 2*m.used >= len(m.entries) {
		m.grow()
	}
	mask := uint64(len(m.entries) - 1)
	for i := (key ^ key>>32) * golden >> 32; ; i++ {
		e := &m.entries[i&mask]
		if e.value == 0 {
			e.key = key
			m.used++
			return &e.value
		}
		if e.key == key {
			return &e.value
		}
	}
}

// grow rehashes. It counts the entries anew, since not every Slot is filled.
func (m *Map) grow() {
	old, filled := m.entries, 0
	for i := range old {
		if old[i].value != 0 {
			filled++
		}
	}
	size := 64
	for size < 6*filled {
		size *= 2
	}
	m.entries, m.used = make([]mapEntry, size), 0
	for i := range old {
		if old[i].value != 0 {
			*m.Slot(old[i].key) = old[i].value
		}
	}
}
