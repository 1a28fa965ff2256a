// Package ast is the typed syntax tree that the checker builds and the SPIR-V
// writer walks. Conversions are explicit and constants are folded. Nodes refer
// to one another by index, so the collector has nothing to scan.
package ast

import (
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
	"clhost/compiler-wasm/types"
)

// ID names a node of a Unit.
type ID uint32

// None is a part left out. As an expression it is one already reported as wrong.
const None ID = 0

// Node is an expression or a statement; its Kind says what A, B and C hold.
type Node struct {
	Kind  Kind
	Op    token.Kind
	Flags Flags
	// Cost counts the operations of an expression that is safe to evaluate
	// even when the program would not. Any other has the cost Unsafe.
	Cost    uint8
	Pos     source.Pos
	Type    types.Type
	A, B, C ID
}

// Unsafe is the Cost of an expression that has effects, reads through a pointer or is very long.
const Unsafe = 255

// Flags qualify a node.
type Flags uint8

const (
	// Lvalue marks an expression that designates an object. Where a value is needed, it is read.
	Lvalue Flags = 1 << iota
	// Parenthesised marks an expression that was written in parentheses.
	Parenthesised
	// Explicit marks the result of a cast, about which no warning is due.
	Explicit
	// Postfix marks an Assign whose value is the old one.
	Postfix
	// NoWrap marks signed arithmetic, whose overflow is undefined.
	NoWrap
	// Contract marks a floating-point sum that may be fused with a product.
	Contract
	// TestLast marks the Loop of a do statement.
	TestLast
	// Terminates marks a statement whose end cannot be reached.
	Terminates
)

// Kind classifies a node.
type Kind uint8

// A list is a run of Unit.Lists that starts at B and has C entries. Truth
// values have the type bool, or a vector of bool, until converted.
const (
	Bad Kind = iota
	// Const is a number, pointer, sampler or event whose bits are B and C, or a
	// vector whose lanes start at Unit.Lanes[A]. Integers are extended to 64
	// bits by their sign; floats keep their own encoding.
	Const
	Var     // the symbol A
	Deref   // *A
	Member  // field B of record A
	Index   // element B of array or vector A
	Swizzle // of vector A; B and C hold four bits for each lane
	Literal // a compound literal: the Decl A

	// Kinds from Convert to Comma begin by computing the value of A.
	Convert     // A as Type; true becomes 1 in a scalar and -1 in a vector
	Reinterpret // the bits of A as Type
	Splat       // the scalar A in every lane
	Unary       // Op A
	Binary      // A Op B, of one type; or a pointer A plus the int or long B
	Compare     // A Op B, of one type
	Logical     // A && B or A || B
	Comma       // A, B

	Address     // &A, or the array A as a pointer
	Conditional // A ? B : C; if Op is set, both may be computed and one selected
	// Assign stores B in A. In a compound assignment B mentions Old for the value
	// of A, and Operand for that of any C, which is computed first.
	Assign
	Old
	Operand
	Vector   // the lanes of a list of scalars and vectors
	Call     // of the symbol A with a list
	Builtin  // a call of Unit.Builtins[A] with a list
	StmtExpr // the Block A, then the expression B
	Expect   // A, the condition of a statement, which is usually true if B is 1 and false if it is 0

	// An expression serves as a statement too.
	Block    // a list
	Decl     // of the symbol A
	If       // A, then B, else C
	Loop     // while A, do B; C is where its other parts start
	Switch   // on A; the list holds the body and then each Case
	Case     // label A, for the value in B and C
	Default  // label A
	Label    // label A
	Goto     // label A
	Break    //
	Continue //
	Return   // A, or None
)

// The parts of a Loop, which stand in Unit.Lists in this order.
const (
	LoopStep = iota
	LoopUnroll
	// LoopFirstAssigned and LoopEndAssigned bound the loop's run of Unit.Assignments.
	LoopFirstAssigned
	LoopEndAssigned
)

// Unroll hints, other than a count. Zero is no hint.
const (
	UnrollNever  = 1
	UnrollAlways = 1<<32 - 1
)

// Bits returns the 64 bits that a Const, Case or Swizzle holds.
func (n *Node) Bits() uint64 { return uint64(n.B) | uint64(n.C)<<32 }

// SetBits is the inverse of Bits.
func (n *Node) SetBits(bits uint64) { n.B, n.C = ID(bits), ID(bits>>32) }

// Component returns the lane of its operand that lane i of a Swizzle selects.
func (n *Node) Component(i int) uint32 { return uint32(n.Bits() >> (4 * i) & 15) }
