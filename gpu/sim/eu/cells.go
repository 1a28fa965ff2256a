package eu

// A cell is what liveness follows: a dword of a thread's state, or a bit of its flags.
const (
	firstFlagCell = stateBytes / 4
	flagBits      = 64
	cellCount     = firstFlagCell + flagBits
)

// cells is a set.
type cells [(cellCount + 63) / 64]uint64

func (s *cells) addAll(t *cells) {
	for i, word := range t {
		s[i] |= word
	}
}

// hasAny reports whether the set has one of up to 64 cells.
func (s *cells) hasAny(first, count int) bool {
	word := s[first/64] >> (first % 64)
	if first/64+1 < len(s) {
		word |= s[first/64+1] << (64 - first%64)
	}
	return word&(1<<count-1) != 0
}

// hasBytes reports whether the set has a cell that holds one of some bytes.
func (s *cells) hasBytes(at, bytes int) bool {
	return bytes > 0 && s.hasAny(at/4, (at+bytes-1)/4-at/4+1)
}

func (s *cells) hasFlags(first, count int) bool { return s.hasAny(firstFlagCell+first, count) }

var everyCell = func() (s cells) {
	for i := range rowCount {
		s.setRow(i, 0xff)
	}
	return s
}()

// isFollowed reports whether liveness follows a byte of the state. The others are always live.
func isFollowed(at int) bool { return at < grfBytes || at >= accAt }

// An owner says on whose behalf an op uses a cell.
type owner uint8

// anyone is for a use that does not depend on the execution mask. Zero is nobody.
const anyone owner = 255

// channelOwner is a channel. If its elements are less than a dword apart, it is those that follow it in the cell too.
func channelOwner(channel, step int) owner { return owner(1 + channel + maxChannels*min(step, 4)) }

// A row has a byte for each of eight cells, which make a register: an owner, or a mask of all ones.
type row uint64

const (
	rowCells     = 8
	rowCount     = cellCount / rowCells
	eachCell row = 0x0101010101010101
	allCells     = ^row(0)
)

// owned returns the mask of the cells that are not zero.
func (r row) owned() row {
	const low = 0x7f * eachCell
	return (r&low + low | r) >> 7 & eachCell * 0xff
}

// with joins two rows of owners. A cell with two owners is anyone's.
func (r row) with(s row) row { return r | s | r.owned()&s.owned()&(r^s).owned() }

// bits packs a mask.
func (r row) bits() uint8 { return uint8(r & eachCell * 0x0102040810204080 >> 56) }

func (s *cells) row(i int) uint8 { return uint8(s[i/8] >> (i % 8 * 8)) }

func (s *cells) setRow(i int, bits uint8) { s[i/8] ^= uint64(s.row(i)^bits) << (i % 8 * 8) }
