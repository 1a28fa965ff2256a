// Package spirvtest lets tests assemble and validate modules with Khronos's tools.
package spirvtest

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/compiler-wasm/spirv"
)

const header = `
OpCapability Addresses
OpCapability Linkage
OpCapability Kernel
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
OpCapability GenericPointer
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
`

const basics = `
%void = OpTypeVoid
%bool = OpTypeBool
%char = OpTypeInt 8 0
%short = OpTypeInt 16 0
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%half = OpTypeFloat 16
%float = OpTypeFloat 32
%double = OpTypeFloat 64
%intp = OpTypePointer CrossWorkgroup %int
%takes_intp = OpTypeFunction %void %intp
%0i = OpConstant %int 0
%1i = OpConstant %int 1
%2i = OpConstant %int 2
`

// Module assembles annotations, from entry points to decorations, and definitions, which can use
// the scalar types by their C names, %intp, %takes_intp, %0i to %2i and %std. A semicolon ends a line.
func Module(t testing.TB, annotations, definitions string) []uint32 {
	t.Helper()
	return Assemble(t, strings.ReplaceAll(header+annotations+basics+definitions, ";", "\n"))
}

// Assemble runs spirv-as.
func Assemble(t testing.TB, text string) []uint32 {
	t.Helper()
	words, err := spirv.Words(run(t, []byte(text), "spirv-as", "--target-env", "spv1.4", "-o", "-", "-"))
	require.NoError(t, err)
	return words
}

// Validate runs spirv-val.
func Validate(t testing.TB, words []uint32) {
	t.Helper()
	run(t, spirv.Bytes(words), "spirv-val", "-")
}

func run(t testing.TB, input []byte, name string, args ...string) []byte {
	t.Helper()
	var problems bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &problems
	output, err := cmd.Output()
	require.NoError(t, err, "%s: %s", name, &problems)
	return output
}
