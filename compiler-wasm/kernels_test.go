package compiler_test

import (
	"testing"

	"clhost/abi"
	compiler "clhost/compiler-wasm"
	"clhost/test/kerneltest"
)

var native = kerneltest.Native(func(request *abi.Request) *abi.Reply { return compiler.Compile(request, nil) })

func TestKernels(t *testing.T) { kerneltest.Files(t, native, "../test/kernels/*.cl") }

func TestKernelsThatIntelRefuses(t *testing.T) { kerneltest.Files(t, native, "testdata/*.cl") }
