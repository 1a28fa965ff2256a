package ir

// Op is an instruction's operation. Unless its comment says otherwise, operands
// and result have one type, and the operation exists for every integer type or
// for every float type.
type Op uint8

// The operations. Their order means nothing: the table in traits.go says what each is.
const (
	OpInvalid Op = iota

	OpConst  // Aux holds the bits, zero-extended.
	OpUndef  // Any value. Until checked code is instrumented, Aux may be the site that says why.
	OpParam  // Parameter number Aux of a function.
	OpArg    // Part of a kernel argument: Aux is ArgAux(index, byte offset). Pointers, images and samplers are I64.
	OpSystem // The SystemValue in Aux.
	OpSymbol // The address of Module.Variables[Aux].
	OpAlloca // The address of Func.Slots[Aux].

	OpAdd
	OpSub
	OpMul
	OpMulHiS // I32 only.
	OpMulHiU // I32 only.
	OpDivS   // Division never traps. Up to I32; the library divides I64.
	OpDivU
	OpRemS
	OpRemU
	OpAnd // And, Or, Xor and Not also take Bool.
	OpOr
	OpXor
	OpNot
	OpShl // The count of a shift or rotate is I32, taken modulo the width.
	OpShrS
	OpShrU
	OpRotl
	OpMinS
	OpMinU
	OpMaxS
	OpMaxU
	OpAbs
	OpClz // 32 for 0.
	OpCtz // 32 for 0.
	OpPopcount
	OpPtrAdd // A pointer plus an I64 byte offset. Unlike Add, the result points into the same object.

	OpFAdd // Subtraction is FAdd of FNeg.
	OpFMul
	OpFma // a*b + c, rounded once.
	OpFNeg
	OpFAbs
	OpFMin // FMin and FMax prefer a number to NaN.
	OpFMax
	OpFloor
	OpCeil
	OpFTrunc
	OpRoundEven
	OpRecip
	OpSqrt
	OpRsqrt
	OpExp2
	OpLog2
	OpSin
	OpCos
	OpFDiv
	OpPow

	OpEq // Comparisons give Bool.
	OpNe
	OpLtS
	OpLeS
	OpLtU
	OpLeU
	OpFEq
	OpFNe // True when unordered; the other float comparisons are then false.
	OpFLt
	OpFLe

	OpTrunc
	OpSExt    // Also from Bool, giving 0 or -1.
	OpZExt    // Also from Bool, giving 0 or 1.
	OpBitcast // Between an integer and a float of one size.
	OpFToS    // F32 or F64 to I32, or to I64 where the chip can: toward zero, saturating, NaN to 0.
	OpFToU
	OpSToF // I32, or I64 where the chip can, to F32 or F64: to nearest even.
	OpUToF
	OpFConv // F16 to and from F32, F32 to and from F64, to nearest even.
	OpPack  // Two I32, low then high, to I64 or F64.
	OpLow   // The low I32 of an I64 or F64.
	OpHigh  // The high I32 of an I64 or F64.

	OpSelect   // Bool, value if true, value if false.
	OpCopy     // Its operand. Replace leaves these behind.
	OpPhi      // One operand for each of the block's Preds.
	OpCall     // Calls Module.Funcs[Aux], or once optimised Func.Subroutines[Aux]. Void, the one result's type, or Tuple.
	OpPureCall // A Call whose results depend on its operands alone, and that does nothing else.
	OpExtract  // Element Aux of a Tuple.

	OpInSpace // Whether a pointer is in the Space in Aux. Null counts as Global.
	OpLoad    // Address; Aux is a byte offset from it. Access gives the space, and the alignment of the sum.
	OpStore   // Address, value; otherwise like Load.
	// OpBlockLoad and OpBlockStore are like Load and Store, but only lane 0's address counts:
	// each lane has the element that many places after it. They move an element for idle lanes too.
	OpBlockLoad
	OpBlockStore
	OpAtomic  // Address, operand, comparand (Undef unless needed); Aux is the AtomicOp. I32, I64, or F32 for Exchange. Gives the old value.
	OpFence   // Orders the memory named by the Fences in Aux.
	OpBarrier // Fence, then wait for the work-group.

	// OpShuffle takes two values and an I32 place, and gives the first value as that lane of the sub-group has
	// it, running or not. The second value's lanes follow the first's, unless it is Undef. Aux is a ShuffleOrigin.
	OpShuffle
	OpBallot  // Bool to I32: a bit for each running lane in which it holds.
	OpCombine // An I32 or F32 value and its identity, combined over the running lanes as the Combination in Aux says.

	OpSample     // Image, sampler, F32 u, v, r (Undef where unused; an array index follows the last coordinate). Gives four I32 or F32. A literal sampler is a Const of CLK_ bits.
	OpFetch      // Image, I32 x, y, z: an unfiltered read through the sampler. Gives four I32 or F32.
	OpImageLoad  // Like Fetch, for a read_write image.
	OpImageStore // Image, I32 x, y, z, four I32 or F32.
	// OpTileLoad takes an image, then the I32 column in bytes and row of lane 0, and the constant width in
	// elements and height. Aux is an element's size. Rows are padded to a power of two and dealt out to the lanes.
	OpTileLoad
	OpTileStore   // Like TileLoad, followed by each lane's elements.
	OpImageInfo   // Image to I32: the ImageProperty in Aux.
	OpSamplerBits // Sampler to I32: its CLK_ addressing and normalisation bits; the filter bits are CLK_FILTER_LINEAR only where known.

	OpProbe // Tells the checker of the I32 operands, from the probe.Site numbered Aux. Void, or an I32 answer.

	OpJump   // To Succs[0].
	OpBranch // To Succs[0] if the Bool holds, else Succs[1]. The two differ.
	OpReturn // The results, if any.

	OpSpread    // Its operand, copied into each lane, so that lanes that leave a loop keep theirs.
	OpPermute   // A Shuffle whose places are known: Aux is a lower.Pattern.
	OpToQword   // An F32 or F64 as a 64-bit integer in one register, typed F64. Aux is 1 if that is signed.
	OpFromQword // The reverse.
	OpInsert    // An I32 with the low byte or word of another put in. Aux is size<<8 | byte offset.
	OpGather    // A data-port read of consecutive dwords.
	OpScatter   // A data-port write of consecutive dwords.
	OpExchange  // A data-port atomic.

	NumOps
)
