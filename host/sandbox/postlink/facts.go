package main

import "maps"

// value is the identity of something computed: equal pointers are equal at run time.
type value struct {
	kind valueKind
	// number is a constant, or a stack address's distance from the stack pointer at entry.
	number int64
	// local holds an address for reuse; 0 until something needs it.
	local int64
	// reach is how many bytes from this address the function accesses.
	reach int64
}

type valueKind uint8

const (
	unknown valueKind = iota
	constant
	stackAddress
	// narrowed is the low half of another value, as an address is.
	narrowed
)

// facts are what holds at one point of a function.
type facts struct {
	// sp is the stack pointer's distance from where it was at entry.
	sp int64
	// held holds the values of locals.
	held map[int64]*value
	// slots holds the 64-bit words of the stack, by their distance.
	slots    map[int64]*value
	narrowed map[*value]*value
}

func newFacts(sp int64) *facts {
	return &facts{sp, map[int64]*value{}, map[int64]*value{}, map[*value]*value{}}
}

func (f *facts) clone() *facts {
	return &facts{f.sp, maps.Clone(f.held), maps.Clone(f.slots), maps.Clone(f.narrowed)}
}

// meet keeps what also holds in other.
func (f *facts) meet(other *facts) {
	keepCommon(f.held, other.held)
	keepCommon(f.slots, other.slots)
	keepCommon(f.narrowed, other.narrowed)
}

func keepCommon[K, V comparable](m, other map[K]V) {
	maps.DeleteFunc(m, func(key K, v V) bool { return other[key] != v })
}
