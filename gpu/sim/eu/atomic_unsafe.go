package eu

import (
	"math"
	"sync/atomic"
	"unsafe"

	"clhost/gpu/isa"
)

// fence orders this goroutine's earlier writes before its later reads.
func fence() {
	var word atomic.Uint32
	word.Add(1)
}

// update applies an atomic operation to a dword or qword, and returns its reply.
// Other workers, and the application, may be using the same bytes.
func update(memory []byte, op isa.AtomicOp, operands [2]uint64) uint64 {
	p := unsafe.Pointer(&memory[0])
	for {
		var old, next uint64
		var swapped bool
		if len(memory) == 8 {
			old = atomic.LoadUint64((*uint64)(p))
			next = combine(op, old, operands, isa.Q)
			swapped = atomic.CompareAndSwapUint64((*uint64)(p), old, next)
		} else {
			old = uint64(atomic.LoadUint32((*uint32)(p)))
			next = combine(op, old, operands, isa.D)
			swapped = atomic.CompareAndSwapUint32((*uint32)(p), uint32(old), uint32(next))
		}
		if swapped && op == isa.AtomicPreDec {
			return next
		} else if swapped {
			return old
		}
	}
}

func combine(op isa.AtomicOp, old uint64, operands [2]uint64, signed isa.Type) uint64 {
	x := operands[0]
	oldFloat, xFloat := math.Float32frombits(uint32(old)), math.Float32frombits(uint32(x))
	var replace bool
	switch op {
	case isa.AtomicAnd:
		return old & x
	case isa.AtomicOr:
		return old | x
	case isa.AtomicXor:
		return old ^ x
	case isa.AtomicInc:
		return old + 1
	case isa.AtomicDec, isa.AtomicPreDec:
		return old - 1
	case isa.AtomicAdd:
		return old + x
	case isa.AtomicSub:
		return old - x
	case isa.AtomicRevSub:
		return x - old
	case isa.AtomicMov:
		replace = true
	case isa.AtomicIMax:
		replace = int64(extend(x, signed)) > int64(extend(old, signed))
	case isa.AtomicIMin:
		replace = int64(extend(x, signed)) < int64(extend(old, signed))
	case isa.AtomicUMax:
		replace = x > old
	case isa.AtomicUMin:
		replace = x < old
	case isa.AtomicFMax:
		replace = xFloat > oldFloat || math.IsNaN(float64(oldFloat))
	case isa.AtomicFMin:
		replace = xFloat < oldFloat || math.IsNaN(float64(oldFloat))
	case isa.AtomicFCompareWrite:
		replace, x = xFloat == oldFloat, operands[1]
	default:
		replace, x = x == old, operands[1]
	}
	if replace {
		return x
	}
	return old
}
