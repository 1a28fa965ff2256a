package read_test

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/abi/zebin/load"
	"clhost/test/kerneltest"
)

// through builds source with another front end and our back end.
func through(produce func(*abi.Request) (words []byte, log string)) kerneltest.Native {
	return func(request *abi.Request) *abi.Reply {
		module, log := produce(request)
		if module == nil {
			return abi.Failure(log)
		}
		request.Inputs = []abi.File{{Name: "module.spv", Data: module}}
		return native(request)
	}
}

func pipe(input []byte, name string, args ...string) (output []byte, log string) {
	var problems bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &problems
	output, err := cmd.Output()
	if err != nil {
		return nil, err.Error() + ": " + problems.String()
	}
	return output, ""
}

// portableKernels are file tests that the other front ends can translate.
var portableKernels = []string{"arguments", "atomics", "copies", "image_arguments", "language_control", "printf_records", "program_variables", "packed_arguments"}

func runPortableKernels(t *testing.T, c kerneltest.Native) {
	for _, name := range portableKernels {
		kerneltest.Files(t, c, "../../../test/kernels/"+name+".cl", kerneltest.Targets[0])
	}
}

func TestModulesFromClang(t *testing.T) {
	for _, tool := range []string{"clang-15", "llvm-spirv-15"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(tool + " is not installed")
		}
	}
	for _, flags := range []string{"-O0 -g", "-O2"} {
		t.Run(flags, func(t *testing.T) {
			runPortableKernels(t, through(func(request *abi.Request) ([]byte, string) {
				args := slices.Concat(strings.Fields("-c -x cl -target spir64 -emit-llvm -Xclang -no-opaque-pointers -cl-std=CL1.2 -o - - "+flags),
					strings.Fields(strings.ReplaceAll(request.Options, "CL3.0", "CL2.0")))
				bitcode, log := pipe(request.Inputs[0].Data, "clang-15", args...)
				if bitcode == nil {
					return nil, log
				}
				return pipe(bitcode, "llvm-spirv-15", "--spirv-ext=+SPV_INTEL_subgroups", "-o", "-", "-")
			}))
		})
	}
}

func TestModulesFromOcloc(t *testing.T) {
	ocloc := kerneltest.Ocloc(t)
	runPortableKernels(t, through(func(request *abi.Request) ([]byte, string) {
		reply := ocloc.Compile(request)
		if !reply.OK {
			return nil, reply.Log
		}
		program, err := load.Program(reply.Binary)
		require.NoError(t, err)
		return program.SPIRV, ""
	}))
}
