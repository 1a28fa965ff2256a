package ir

// SystemValue names something that the launch tells a work-item. All are I32
// but PrintfBuffer. The per-dimension ones are followed by their y and z.
//
// The host keeps offset plus size within 32 bits in each dimension, so a
// global id is GroupID*EnqueuedLocalSize + LocalID + GlobalOffset in I32.
type SystemValue int64

// The system values.
const (
	LocalID           SystemValue = 0
	GroupID           SystemValue = 3
	LocalSize         SystemValue = 6
	EnqueuedLocalSize SystemValue = 9
	GlobalOffset      SystemValue = 12
	GlobalSize        SystemValue = 15
	NumGroups         SystemValue = 18
	WorkDim           SystemValue = 21
	// Lane is the work-item's place in its sub-group, which is one hardware thread.
	Lane SystemValue = 22
	// Width is the kernel's SIMD width, 8 or 16. Work-items fill threads in linear order.
	Width SystemValue = 23
	// PrintfBuffer is a global pointer.
	PrintfBuffer SystemValue = 24
	// PrivateBase is where the lane's private memory starts. Only the code generator uses it.
	PrivateBase SystemValue = 25

	NumSystemValues = 26
)

// AtomicOp says what an Atomic does.
type AtomicOp int64

// The atomic operations.
const (
	AtomicAdd AtomicOp = iota
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMinS
	AtomicMinU
	AtomicMaxS
	AtomicMaxU
	AtomicExchange
	AtomicCompareExchange
	NumAtomicOps
)

// Combination says how a Scan or Reduce combines two values.
type Combination int64

// The combinations. CombineMin and CombineMax are for floats and signed integers.
const (
	CombineAdd Combination = iota
	CombineMin
	CombineMax
	CombineMinU
	CombineMaxU
)

// Fences is the set of memories that a Fence or Barrier orders.
type Fences int64

// These have the values of OpenCL C's CLK_*_MEM_FENCE.
const (
	FenceLocal Fences = 1 << iota
	FenceGlobal
	FenceImage
)

// ImageProperty says what an ImageInfo asks for.
type ImageProperty int64

// The channel order and type are the CLK_ constants of OpenCL C.
const (
	ImageWidth ImageProperty = iota
	ImageHeight
	ImageDepth
	ImageArraySize
	ImageChannelOrder
	ImageChannelType
	NumImageProperties
)

// ImageRow, as the Aux of an ImageLoad or ImageStore, makes the sub-group move raw bytes: a dword
// for each lane, as the first component, from byte x of row y. All lanes give the same x and y.
const ImageRow = 1

// ArgAux is the Aux of an Arg that reads argument index at a byte offset.
func ArgAux(index int, offset int64) int64 { return int64(index)<<32 | offset }

// SplitArgAux undoes ArgAux.
func SplitArgAux(aux int64) (index int, offset int64) { return int(aux >> 32), aux & 0xffffffff }
