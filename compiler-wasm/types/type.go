// Package types represents the types of OpenCL C as 32-bit values. Equal types
// are equal values, and arithmetic types need no table at all.
package types

import "math/bits"

// Type packs qualifiers (bits 0 to 10), a Kind (11 to 15) and a payload: the
// lanes of an arithmetic type, the shape of an image, or an index into a Table.
// The zero Type is the type of whatever has already been reported as wrong.
type Type uint32

// Kind classifies a type. A vector has the Kind of its elements.
type Kind uint8

// Integer kinds stand in order of rank, each signed one before its unsigned twin.
const (
	Invalid Kind = iota
	Void
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Pointer
	Array
	Record
	Function
	Image
	Sampler
	Event
)

// Space is an address space. That of a pointer is a qualifier of its target.
type Space uint8

// Spaces are numbered one above SPIR's numbers; NoSpace is one left unsaid.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

// Qualifiers, to be or-ed into a Type.
const (
	Const Type = 1 << iota
	Volatile
	Restrict
	// Atomic makes atomic_int of int. Unlike the others it is part of the Plain type.
	Atomic
)

const (
	spaceShift   = 4
	alignShift   = 7
	kindShift    = 11
	payloadShift = 16

	spaceMask Type = 7 << spaceShift
	alignMask Type = 15 << alignShift
	// qualifierMask covers all that an rvalue sheds.
	qualifierMask = Const | Volatile | Restrict | spaceMask | alignMask

	// MaxAlign is the largest alignment that an attribute may ask for.
	MaxAlign = 1 << 14
)

// Common types.
const (
	VoidType    = Type(Void) << kindShift
	SamplerType = Type(Sampler) << kindShift
	EventType   = Type(Event) << kindShift

	BoolType   = Type(Bool)<<kindShift | 1<<payloadShift
	CharType   = Type(Char)<<kindShift | 1<<payloadShift
	UCharType  = Type(UChar)<<kindShift | 1<<payloadShift
	IntType    = Type(Int)<<kindShift | 1<<payloadShift
	UIntType   = Type(UInt)<<kindShift | 1<<payloadShift
	LongType   = Type(Long)<<kindShift | 1<<payloadShift
	ULongType  = Type(ULong)<<kindShift | 1<<payloadShift
	HalfType   = Type(Half)<<kindShift | 1<<payloadShift
	FloatType  = Type(Float)<<kindShift | 1<<payloadShift
	DoubleType = Type(Double)<<kindShift | 1<<payloadShift
	SizeType   = ULongType
)

func pack(k Kind, payload int) Type { return Type(k)<<kindShift | Type(payload)<<payloadShift }

// Arithmetic returns the scalar (one lane) or vector of kind k.
func Arithmetic(k Kind, lanes int) Type { return pack(k, lanes) }

// Kind returns what t is, or for a vector what its elements are.
func (t Type) Kind() Kind { return Kind(t >> kindShift & 31) }

// Index tells apart the types of one Kind. Indices are dense, so they can index slices.
func (t Type) Index() int { return int(t >> payloadShift) }

// Lanes returns the number of elements of an arithmetic type.
func (t Type) Lanes() int { return int(t >> payloadShift) }

// Plain returns t without qualifiers, address space and alignment.
func (t Type) Plain() Type { return t &^ qualifierMask }

// Qualifiers returns what Plain removes.
func (t Type) Qualifiers() Type { return t & qualifierMask }

// Inherited returns the qualifiers that a part of an object of type t shares with it.
func (t Type) Inherited() Type { return t & (Const | Volatile | spaceMask) }

// Space returns the address space that an object of type t is in.
func (t Type) Space() Space { return Space(t & spaceMask >> spaceShift) }

// In returns t moved to address space s.
func (t Type) In(s Space) Type { return t&^spaceMask | Type(s)<<spaceShift }

// StatedAlign returns the alignment that overrides the natural one, or 0.
func (t Type) StatedAlign() uint32 { return 1 << (t & alignMask >> alignShift) >> 1 }

// Aligned returns t with its natural alignment overridden by a power of two, or restored by 0.
func (t Type) Aligned(align uint32) Type { return t&^alignMask | Type(bits.Len32(align))<<alignShift }

// IsArithmetic reports whether t is a number or a vector of numbers.
func (t Type) IsArithmetic() bool { return t.Kind()-Bool <= Double-Bool }

// IsInteger reports whether t is bool, an integer or a vector of integers.
func (t Type) IsInteger() bool { return t.Kind()-Bool <= ULong-Bool }

// IsFloat reports whether t is a floating type or a vector of one.
func (t Type) IsFloat() bool { return t.Kind()-Half <= Double-Half }

// IsSigned reports whether t is a signed integer or a vector of them.
func (t Type) IsSigned() bool { return t.Kind().IsSigned() }

// IsVector reports whether t has several lanes.
func (t Type) IsVector() bool { return t.IsArithmetic() && t.Lanes() > 1 }

// IsNumber reports whether t is an arithmetic type of one lane.
func (t Type) IsNumber() bool { return t.IsArithmetic() && t.Lanes() == 1 }

// IsScalarInteger reports whether t is an integer type of one lane.
func (t Type) IsScalarInteger() bool { return t.IsInteger() && t.Lanes() == 1 }

// IsScalar reports whether t is a number or a pointer.
func (t Type) IsScalar() bool { return t.IsNumber() || t.Kind() == Pointer }

// IsAggregate reports whether t is an array, a struct or a union.
func (t Type) IsAggregate() bool { return t.Kind()-Array <= Record-Array }

// IsOpaque reports whether t is an image, a sampler or an event.
func (t Type) IsOpaque() bool { return t.Kind() >= Image }

// Scalar returns the type of one lane of an arithmetic type.
func (t Type) Scalar() Type { return pack(t.Kind(), 1) }

// WithKind returns the arithmetic type with t's lanes and elements of kind k.
func (t Type) WithKind(k Kind) Type { return pack(k, t.Lanes()) }

// Mask returns the signed integer type with t's lanes and element size.
func (t Type) Mask() Type { return t.WithKind(SignedOfSize(t.Kind().Size())) }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool {
	return uint32(1<<Char|1<<Short|1<<Int|1<<Long)>>k&1 != 0
}

var kindSize = [32]uint8{
	Void: 1, Bool: 1, Char: 1, UChar: 1, Short: 2, UShort: 2, Int: 4, UInt: 4, Long: 8, ULong: 8,
	Half: 2, Float: 4, Double: 8, Pointer: 8, Function: 1, Image: 8, Sampler: 8, Event: 8, Invalid: 1,
}

// Size returns the bytes in one lane of any kind but Array and Record.
func (k Kind) Size() uint32 { return uint32(kindSize[k&31]) }

// Unsigned returns the unsigned twin of a signed integer, and any other kind as it is.
func (k Kind) Unsigned() Kind {
	if k.IsSigned() {
		return k + 1
	}
	return k
}

// SignedOfSize returns the signed integer of 1, 2, 4 or 8 bytes.
func SignedOfSize(size uint32) Kind { return Char + 2*Kind(bits.TrailingZeros32(size)) }

// Shape is the geometry of an image.
type Shape uint8

// The shapes of image.
const (
	Image1D Shape = iota
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image2DDepth
	Image2DArrayDepth
	Image3D
	NumShapes
)

// Access is an image's access qualifier.
type Access uint8

// NoAccess is one left unsaid, which a declaration turns into ReadOnly.
const (
	NoAccess Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// ImageType returns the type of an image.
func ImageType(s Shape, a Access) Type { return pack(Image, int(s)<<2|int(a)) }

// Shape returns the geometry of an image type.
func (t Type) Shape() Shape { return Shape(t.Index() >> 2) }

// Access returns the access qualifier of an image type.
func (t Type) Access() Access { return Access(t.Index() & 3) }

// Dimensions returns 1, 2 or 3, not counting an array's layers.
func (s Shape) Dimensions() int {
	switch {
	case s < Image2D:
		return 1
	case s < Image3D:
		return 2
	}
	return 3
}

// IsArray reports whether the image has layers.
func (s Shape) IsArray() bool {
	return s == Image1DArray || s == Image2DArray || s == Image2DArrayDepth
}

// IsDepth reports whether a texel is one depth value.
func (s Shape) IsDepth() bool { return s == Image2DDepth || s == Image2DArrayDepth }

// Extents returns how many sizes describe the image: its dimensions and any layers.
func (s Shape) Extents() int {
	if s.IsArray() {
		return s.Dimensions() + 1
	}
	return s.Dimensions()
}
