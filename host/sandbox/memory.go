package sandbox

import (
	"fmt"
	"reflect"

	"golang.org/x/sys/unix"
)

// linearMemory is a guest's memory: one mapping of the largest size that it
// may reach, so that growth copies nothing and untouched pages cost nothing.
type linearMemory struct {
	mapping, bytes []byte
	// constants are the huge pages that end with the guest's constants. They start before bytes.
	constants []byte
	// exhausted is set once the guest has asked for more than was reserved.
	exhausted bool
}

// hostHeadroom is the address space that a reservation leaves free, for Go cannot survive running out.
const hostHeadroom = 192 << 20

const (
	reservationStep = 64 << 20
	hugePageBytes   = 2 << 20
	// alignmentBytes lets layOut align the mapping, and then the end of the constants.
	alignmentBytes = 2 * hugePageBytes
)

func wholeHugePages(bytes int) int { return (bytes + hugePageBytes - 1) &^ (hugePageBytes - 1) }

// reserve maps limit bytes or, under a cap on address space, as much above least as it can.
func reserve(constantBytes, least, limit int) (*linearMemory, error) {
	anonymous := func(size, protection int) ([]byte, error) {
		return unix.Mmap(-1, 0, size, protection, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	}
	headroom, _ := anonymous(hostHeadroom, unix.PROT_NONE) // without it, the next mapping fails or is small
	defer unix.Munmap(headroom)                            //nolint:errcheck // see above
	for size := limit; ; size -= reservationStep {
		b, err := anonymous(max(size, least)+alignmentBytes, unix.PROT_READ|unix.PROT_WRITE)
		if err == nil {
			return layOut(b, constantBytes, least), nil
		}
		if size <= least {
			return nil, fmt.Errorf("reserving memory for the compiler: %w", err)
		}
	}
}

// layOut gives one huge page to the variables that follow the constants, and others to the heap,
// which goes on from near the memory's first end. Between lie the stack and the ballast, barely touched.
func layOut(mapping []byte, constantBytes, firstBytes int) *linearMemory {
	start := int(reflect.ValueOf(mapping).Pointer())
	aligned := mapping[wholeHugePages(start)-start:]
	constants, above := aligned[:wholeHugePages(constantBytes)], aligned[wholeHugePages(constantBytes):]
	adviseHugePages(above)
	const arenaBytes = 512 << 10 // what Go's heap grows by
	if heap := (firstBytes - constantBytes - arenaBytes) &^ (hugePageBytes - 1); heap > hugePageBytes {
		_ = unix.Madvise(above[hugePageBytes:heap], unix.MADV_NOHUGEPAGE) // only a hint
	}
	return &linearMemory{mapping: mapping, constants: constants, bytes: aligned[len(constants)-constantBytes:][:len(mapping)-alignmentBytes]}
}

func isAddressSpaceCapped() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
}

// Reallocate implements experimental.LinearMemory.
func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.bytes)) {
		m.exhausted = true
		return nil
	}
	return m.bytes[:size]
}

// Free implements experimental.LinearMemory. The owner calls release instead, on every path.
func (m *linearMemory) Free() {}

func (m *linearMemory) release() { _ = unix.Munmap(m.mapping) }

// adviseHugePages saves most page faults, where the kernel allows it.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
