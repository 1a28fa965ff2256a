// Package spirv describes SPIR-V's binary form: its constants, named as in
// spirv.h without the Spv prefix, and the operands of each instruction.
package spirv

import "strconv"

//go:generate go run ./gentables

// Op is an opcode.
type Op uint16

type opInfo struct {
	op       Op
	minWords uint8
	result   uint8 // the word that holds the result id, or 0
	name     string
	// shape has a letter for each operand: t result type, r result, i id,
	// l literal word, s string, m memory access, c switch case. Those after *
	// repeat, and those past minWords may be absent.
	shape string
}

func (op Op) info() *opInfo {
	if int(op) < len(coreOps) {
		return &coreOps[op]
	}
	return op.extensionInfo()
}

var unknownOp opInfo

func (op Op) extensionInfo() *opInfo {
	for i := range extensionOps {
		if extensionOps[i].op == op {
			return &extensionOps[i]
		}
	}
	return &unknownOp
}

func (op Op) String() string {
	if name := op.info().name; name != "" {
		return "Op" + name
	}
	return "opcode " + strconv.Itoa(int(op))
}

// ResultWord is where an instruction keeps its result id: 0 if it has none, and
// 2 if it also has a result type.
func (op Op) ResultWord() int { return int(op.info().result) }

// ExtInfo describes an instruction of OpenCL.std.
type ExtInfo struct {
	Name string
	// IDs counts the required id operands, and Literals the words that follow them.
	IDs, Literals uint8
}

// OpenCLStd is the name under which modules import OpenCL's built-in functions.
const OpenCLStd = "OpenCL.std"

// OpenCL describes instruction n of OpenCL.std. The name is empty if there is none.
func OpenCL(n uint32) ExtInfo {
	if n < uint32(len(openCLOps)) {
		return openCLOps[n]
	}
	return ExtInfo{}
}
