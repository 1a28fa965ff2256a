package eu

import (
	"errors"
	"fmt"
)

// ErrStopped is the result of a dispatch whose Stop flag was set.
var ErrStopped = errors.New("the kernel was interrupted")

// Place is a channel of a thread at an instruction.
type Place struct {
	Offset      int    // bytes from the kernel's start
	Instruction string // its assembly
	Group       [3]uint32
	// Item is the work-item's linear index in its group: thread times SIMD
	// width, plus channel.
	Item int
}

func (p Place) String() string {
	return fmt.Sprintf("work-item %d of group (%d,%d,%d), at offset %#x: %s", p.Item, p.Group[0], p.Group[1], p.Group[2], p.Offset, p.Instruction)
}

// Fault is what hardware would not run, or would hang on. It ends the dispatch.
type Fault struct {
	Place
	Err error
}

func (f *Fault) Error() string { return fmt.Sprintf("%v (%v)", f.Err, f.Place) }
func (f *Fault) Unwrap() error { return f.Err }

// FindingKind is a kind of mistake that checking finds.
type FindingKind string

// The kinds of finding.
const (
	OutOfBounds       FindingKind = "out-of-bounds access"
	LocalRace         FindingKind = "data race on local memory"
	DivergentBarrier  FindingKind = "divergent barrier"
	UninitialisedRead FindingKind = "uninitialised read"
)

// Finding is a mistake in a kernel. The dispatch goes on, and reports each
// kind once for an instruction.
type Finding struct {
	Kind FindingKind
	Place
	Detail string
}
