package token

import (
	"slices"
	"strings"
)

// Name is an interned spelling. Names are dense, so they can index slices of length Names.Len.
type Name uint32

// NoName is the empty spelling.
const NoName Name = 0

// Names interns spellings. It holds no pointer per name, so the collector has nothing to scan.
type Names struct {
	text    strings.Builder
	entries []entry
	// slots is an open-addressed hash table, at most half full, of a power-of-two size.
	slots []Name
}

type entry struct{ start, end, hash uint32 }

// NewNames returns a table that holds the keywords.
func NewNames() *Names {
	n := &Names{entries: make([]entry, 1, 1024), slots: make([]Name, 2048)}
	n.text.Grow(16 << 10)
	for i := range keywords {
		n.Intern(keywords[i].text)
	}
	return n
}

// Len returns one more than the largest Name.
func (n *Names) Len() int { return len(n.entries) }

// Text returns the spelling of name. It does not allocate.
func (n *Names) Text(name Name) string {
	e := &n.entries[name]
	return n.text.String()[e.start:e.end]
}

// Spelling returns t as it would be written.
func (n *Names) Spelling(t Token) string {
	if t.Name != NoName {
		return n.Text(t.Name)
	}
	return kindText[t.Kind]
}

// HashByte extends the hash of a spelling, which starts at 0, by its next byte.
func HashByte(hash uint32, c byte) uint32 { return (hash ^ uint32(c)) * 0x9e3779b1 }

// Intern returns the Name of text, adding it if it is new.
func (n *Names) Intern(text string) Name {
	if text == "" {
		return NoName
	}
	var hash uint32
	for i := range len(text) {
		hash = HashByte(hash, text[i])
	}
	return n.InternHashed(text, hash)
}

// InternHashed is Intern for a scanner, which applies HashByte as it reads. Text must not be empty.
func (n *Names) InternHashed(text string, hash uint32) Name {
	for i := n.home(hash); ; i = (i + 1) & uint(len(n.slots)-1) {
		name := n.slots[i]
		if name == NoName {
			return n.add(text, hash, i)
		}
		if e := &n.entries[name]; e.hash == hash && n.text.String()[e.start:e.end] == text {
			return name
		}
	}
}

// home returns the first slot to try. It uses the hash's top bits, which mix best.
func (n *Names) home(hash uint32) uint { return uint(uint64(hash) * uint64(len(n.slots)) >> 32) }

func (n *Names) add(text string, hash uint32, slot uint) Name {
	name, start := Name(len(n.entries)), n.text.Len()
	n.text.Grow(len(text))
	n.text.WriteString(text)
	n.entries = append(n.entries, entry{uint32(start), uint32(n.text.Len()), hash})
	n.slots[slot] = name
	if 2*len(n.entries) >= len(n.slots) {
		n.grow()
	}
	return name
}

func (n *Names) grow() {
	n.slots = make([]Name, 4*len(n.slots))
	n.entries = slices.Grow(n.entries, len(n.slots)/2-len(n.entries))
	for name := 1; name < len(n.entries); name++ {
		i := n.home(n.entries[name].hash)
		for n.slots[i] != NoName {
			i = (i + 1) & uint(len(n.slots)-1)
		}
		n.slots[i] = Name(name)
	}
}
