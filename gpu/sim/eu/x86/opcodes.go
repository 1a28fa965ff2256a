package x86

// Mandatory prefixes and opcode maps, as VEX and EVEX number them.
const (
	p66, pF3, pF2     = 1, 2, 3
	m0F, m0F38, m0F3A = 1, 2, 3
)

// Pair is a vector instruction on dwords or floats, and on qwords or doubles.
type Pair [2]Op

// Of returns the instruction for lanes of 4 or 8 bytes.
func (p Pair) Of(size int) Op { return p[size/8] }

// Integer instructions: for Int, Unary, IntImm and Shift in turn.
var (
	Load            = Op{0, 0, 0, 0x8b, 0}
	Store           = Op{0, 0, 0, 0x89, 0}
	Store16         = Op{p66, 0, 0, 0x89, 0}
	Store8          = Op{0, 0, 0, 0x88, 0}
	LoadAddress     = Op{0, 0, 0, 0x8d, 0}
	LoadWord        = Op{0, m0F, 0, 0xb7, 0} // zero-extended
	Add             = Op{0, 0, 0, 0x03, 0}
	Sub             = Op{0, 0, 0, 0x2b, 0}
	Multiply        = Op{0, m0F, 0, 0xaf, 0}
	And             = Op{0, 0, 0, 0x23, 0}
	Or              = Op{0, 0, 0, 0x0b, 0}
	Xor             = Op{0, 0, 0, 0x33, 0}
	OrTo            = Op{0, 0, 0, 0x09, 0}
	Compare         = Op{0, 0, 0, 0x3b, 0}
	Test            = Op{0, 0, 0, 0x85, 0}
	TrailingZeros   = Op{pF3, m0F, 0, 0xbc, 0}
	CompareExchange = Op{0, m0F, 0, 0xb1, 0}

	Not    = Op{0, 0, 0, 0xf7, 2}
	Negate = Op{0, 0, 0, 0xf7, 3}
	Call   = Op{0, 0, 0, 0xff, 2}
	JumpTo = Op{0, 0, 0, 0xff, 4}

	StoreImm   = Op{0, 0, 0, 0xc7, 0}
	AddImm     = Op{0, 0, 0, 0x81, 0}
	OrImm      = Op{0, 0, 0, 0x81, 1}
	AndImm     = Op{0, 0, 0, 0x81, 4}
	SubImm     = Op{0, 0, 0, 0x81, 5}
	XorImm     = Op{0, 0, 0, 0x81, 6}
	CompareImm = Op{0, 0, 0, 0x81, 7}
	TestImm    = Op{0, 0, 0, 0xf7, 0}

	RotateRight = Op{0, 0, 0, 0xc1, 1}
	RotateLeft  = Op{0, 0, 0, 0xc1, 0}
	ShiftLeft   = Op{0, 0, 0, 0xc1, 4}
	ShiftRight  = Op{0, 0, 0, 0xc1, 5}
)

// Instructions for Mask, MaskLogic and Bits.
var (
	MaskFromInt    = Op{pF2, m0F, 1, 0x92, 0}
	MaskToInt      = Op{0, m0F, 0, 0x93, 0} // 16 bits
	MaskCopy       = Op{0, m0F, 0, 0x90, 0}
	MaskNot        = Op{0, m0F, 0, 0x44, 0}
	MaskAnd        = Op{0, m0F, 0, 0x41, 0}
	MaskAndNot     = Op{0, m0F, 0, 0x42, 0} // inverts its first source
	MaskOr         = Op{0, m0F, 0, 0x45, 0}
	MaskTest       = Op{0, m0F, 0, 0x98, 0} // kortestw
	maskShiftRight = Op{p66, m0F3A, 0, 0x31, 0}
	Deposit        = Op{pF2, m0F38, 1, 0xf5, 0} // pdep
	AndNot         = Op{0, m0F38, 0, 0xf2, 0}   // inverts v
	ClearLowest    = Op{0, m0F38, 0, 0xf3, 1}   // blsr: reg is 1, and v the destination
)

// Instructions for Vec; those that end in By are for VecShift.
var (
	VLoad          = Pair{{pF3, m0F, 0, 0x6f, 0}, {pF3, m0F, 1, 0x6f, 0}}
	VStore         = Pair{{pF3, m0F, 0, 0x7f, 0}, {pF3, m0F, 1, 0x7f, 0}}
	VLoadOne       = Pair{{p66, m0F, 0, 0x6e, 0}, {p66, m0F, 1, 0x6e, 0}} // also from a general register
	VStoreOne      = Pair{{p66, m0F, 0, 0x7e, 0}, {p66, m0F, 1, 0x7e, 0}} // also to a general register
	VBroadcast     = Pair{{p66, m0F38, 0, 0x58, 0}, {p66, m0F38, 1, 0x59, 0}}
	VBroadcastWord = Op{p66, m0F38, 0, 0x79, 0}
	VBroadcastInt  = Op{p66, m0F38, 0, 0x7c, 0}
	VGather        = Pair{{p66, m0F38, 0, 0x90, 0}, {p66, m0F38, 1, 0x90, 0}} // by dword indices
	VInsertDword   = Op{p66, m0F3A, 0, 0x22, 0}
	VInsert128     = Op{p66, m0F3A, 0, 0x38, 0}
	VInsert256     = Op{p66, m0F3A, 0, 0x3a, 0}
	VExtract256    = Op{p66, m0F3A, 0, 0x3b, 0} // takes its source in reg
	VBlend         = Pair{{p66, m0F38, 0, 0x64, 0}, {p66, m0F38, 1, 0x64, 0}}
	VBlendBytes    = Op{p66, m0F38, 0, 0x66, 0}
	VBlendWords    = Op{p66, m0F38, 1, 0x66, 0}
	VPermute       = Pair{{p66, m0F38, 0, 0x36, 0}, {p66, m0F38, 1, 0x36, 0}}
	VShuffleBytes  = Op{p66, m0F38, 0, 0x00, 0} // within each 16
	VPermuteWords  = Op{p66, m0F38, 1, 0x8d, 0}
	VPermute2      = Op{p66, m0F38, 0, 0x76, 0} // from two vectors, by the indices in the destination
	VFromMask      = Pair{{pF3, m0F38, 0, 0x38, 0}, {pF3, m0F38, 1, 0x38, 0}}

	VExtendUB       = Op{p66, m0F38, 0, 0x31, 0}
	VExtendB        = Op{p66, m0F38, 0, 0x21, 0}
	VExtendUW       = Op{p66, m0F38, 0, 0x33, 0}
	VExtendW        = Op{p66, m0F38, 0, 0x23, 0}
	VExtendUD       = Op{p66, m0F38, 0, 0x35, 0}
	VExtendD        = Op{p66, m0F38, 0, 0x25, 0}
	VNarrowToBytes  = Op{pF3, m0F38, 0, 0x31, 0} // these three take their source in reg
	VNarrowToWords  = Op{pF3, m0F38, 0, 0x33, 0}
	VNarrowToDwords = Op{pF3, m0F38, 0, 0x35, 0}

	VAdd             = Pair{{p66, m0F, 0, 0xfe, 0}, {p66, m0F, 1, 0xd4, 0}}
	VSub             = Pair{{p66, m0F, 0, 0xfa, 0}, {p66, m0F, 1, 0xfb, 0}}
	VMul             = Pair{{p66, m0F38, 0, 0x40, 0}, {p66, m0F38, 1, 0x40, 0}}
	VMulEven         = Op{p66, m0F38, 1, 0x28, 0} // these two make qwords from the even dwords
	VMulEvenUnsigned = Op{p66, m0F, 1, 0xf4, 0}
	VAnd             = Pair{{p66, m0F, 0, 0xdb, 0}, {p66, m0F, 1, 0xdb, 0}}
	VAndNot          = Pair{{p66, m0F, 0, 0xdf, 0}, {p66, m0F, 1, 0xdf, 0}}
	VOr              = Pair{{p66, m0F, 0, 0xeb, 0}, {p66, m0F, 1, 0xeb, 0}}
	VXor             = Pair{{p66, m0F, 0, 0xef, 0}, {p66, m0F, 1, 0xef, 0}}
	VAbs             = Pair{{p66, m0F38, 0, 0x1e, 0}, {p66, m0F38, 1, 0x1f, 0}}
	VMin             = Pair{{p66, m0F38, 0, 0x39, 0}, {p66, m0F38, 1, 0x39, 0}}
	VMax             = Pair{{p66, m0F38, 0, 0x3d, 0}, {p66, m0F38, 1, 0x3d, 0}}
	VMinUnsigned     = Pair{{p66, m0F38, 0, 0x3b, 0}, {p66, m0F38, 1, 0x3b, 0}}
	VMaxUnsigned     = Pair{{p66, m0F38, 0, 0x3f, 0}, {p66, m0F38, 1, 0x3f, 0}}
	VShiftLeft       = Pair{{p66, m0F38, 0, 0x47, 0}, {p66, m0F38, 1, 0x47, 0}}
	VShiftRight      = Pair{{p66, m0F38, 0, 0x45, 0}, {p66, m0F38, 1, 0x45, 0}}
	VShiftSigned     = Pair{{p66, m0F38, 0, 0x46, 0}, {p66, m0F38, 1, 0x46, 0}}
	VRotateLeft      = Op{p66, m0F38, 0, 0x15, 0}
	VRotateRight     = Op{p66, m0F38, 0, 0x14, 0}
	VShiftLeftBy     = Pair{{p66, m0F, 0, 0x72, 6}, {p66, m0F, 1, 0x73, 6}}
	VShiftRightBy    = Pair{{p66, m0F, 0, 0x72, 2}, {p66, m0F, 1, 0x73, 2}}
	VShiftSignedBy   = Pair{{p66, m0F, 0, 0x72, 4}, {p66, m0F, 1, 0x72, 4}}
	VRotateRightBy   = Op{p66, m0F, 0, 0x72, 0}
	VLeadingZeros    = Op{p66, m0F38, 0, 0x44, 0}
	VOnesCount       = Op{p66, m0F38, 0, 0x55, 0} // needs VPOPCNTDQ
	VCompare         = Pair{{p66, m0F3A, 0, 0x1f, 0}, {p66, m0F3A, 1, 0x1f, 0}}
	VCompareUnsigned = Pair{{p66, m0F3A, 0, 0x1e, 0}, {p66, m0F3A, 1, 0x1e, 0}}
	VTest            = Pair{{p66, m0F38, 0, 0x27, 0}, {p66, m0F38, 1, 0x27, 0}}

	FAdd      = Pair{{0, m0F, 0, 0x58, 0}, {p66, m0F, 1, 0x58, 0}}
	FMul      = Pair{{0, m0F, 0, 0x59, 0}, {p66, m0F, 1, 0x59, 0}}
	FSub      = Pair{{0, m0F, 0, 0x5c, 0}, {p66, m0F, 1, 0x5c, 0}}
	FMin      = Pair{{0, m0F, 0, 0x5d, 0}, {p66, m0F, 1, 0x5d, 0}} // these two give the second operand if either is NaN
	FMax      = Pair{{0, m0F, 0, 0x5f, 0}, {p66, m0F, 1, 0x5f, 0}}
	FDiv      = Pair{{0, m0F, 0, 0x5e, 0}, {p66, m0F, 1, 0x5e, 0}}
	FSqrt     = Pair{{0, m0F, 0, 0x51, 0}, {p66, m0F, 1, 0x51, 0}}
	FMulAdd   = Pair{{p66, m0F38, 0, 0xb8, 0}, {p66, m0F38, 1, 0xb8, 0}} // reg += v × operand
	FHorner   = Pair{{p66, m0F38, 0, 0xa8, 0}, {p66, m0F38, 1, 0xa8, 0}} // reg = reg × v + operand
	FCompare  = Pair{{0, m0F, 0, 0xc2, 0}, {p66, m0F, 1, 0xc2, 0}}
	FClass    = Pair{{p66, m0F3A, 0, 0x66, 0}, {p66, m0F3A, 1, 0x66, 0}}
	FRange    = Pair{{p66, m0F3A, 0, 0x50, 0}, {p66, m0F3A, 1, 0x50, 0}}
	FRound    = Pair{{p66, m0F3A, 0, 0x08, 0}, {p66, m0F3A, 1, 0x09, 0}}
	FScale    = Op{p66, m0F38, 0, 0x2c, 0}
	FExponent = Op{p66, m0F38, 0, 0x42, 0}
	FMantissa = Op{p66, m0F3A, 0, 0x26, 0}

	FFromInt           = Pair{{0, m0F, 0, 0x5b, 0}, {pF3, m0F, 1, 0xe6, 0}}
	FFromUnsigned      = Pair{{pF2, m0F, 0, 0x7a, 0}, {pF3, m0F, 1, 0x7a, 0}}
	FFromQword         = Op{0, m0F, 1, 0x5b, 0} // to floats
	FFromUnsignedQword = Op{pF2, m0F, 1, 0x7a, 0}
	FToInt             = Pair{{pF3, m0F, 0, 0x5b, 0}, {p66, m0F, 1, 0x7a, 0}} // truncating
	FToUnsigned        = Pair{{0, m0F, 0, 0x78, 0}, {p66, m0F, 1, 0x78, 0}}
	FWiden             = Op{0, m0F, 0, 0x5a, 0}
	FNarrow            = Op{p66, m0F, 1, 0x5a, 0}
	FFromHalf          = Op{p66, m0F38, 0, 0x13, 0}
	FToHalf            = Op{p66, m0F3A, 0, 0x1d, 0} // takes its source in reg

	// FMulAddHalves is FMulAdd on floats that hold halves, rounded to odd. Only lowered code has it.
	FMulAddHalves = Op{code: 1}
)

// Immediates of VCompare and VCompareUnsigned.
const (
	IsEqual, IsLess, IsLessOrEqual          = 0, 1, 2
	IsNotEqual, IsGreaterOrEqual, IsGreater = 4, 5, 6
)

// Immediates of FCompare. All but the last three are false for NaN.
const (
	FEqual, FLess, FLessOrEqual = 0, 1, 2
	FGreaterOrEqual, FGreater   = 13, 14
	FOrdered, FDiffers          = 7, 12
	FUnordered, FNotEqual       = 3, 4
	FLessOrUnordered            = 9
)

// Immediates of FClass, FRange, FRound and FMantissa.
const (
	ClassZero      = 0x06
	ClassTiny      = ClassZero | 0x20 // or denormal
	RangeMin       = 4
	RangeMax       = 5
	RoundNearest   = 8
	RoundDown      = 9
	RoundUp        = 10
	RoundToZero    = 11
	MantissaAround = 3 | 8 // in [3/4, 3/2), and NaN if negative
)
