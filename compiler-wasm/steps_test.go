package compiler_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/abi/zebin/load"
	compiler "clhost/compiler-wasm"
	"clhost/test/kerneltest"
)

var everyStep = flag.Bool("steps", false, "run the test kernels without each step of the compiler in turn")

func TestKernelsWithoutEachStep(t *testing.T) {
	if !*everyStep {
		t.Skip("takes minutes; ask for it with -steps")
	}
	for _, step := range abi.StepNames() {
		without := kerneltest.Native(func(request *abi.Request) *abi.Reply {
			skipping := *request
			skipping.Options += " -clhost-skip=" + step
			return compiler.Compile(&skipping, nil)
		})
		t.Run(step, func(t *testing.T) { kerneltest.Files(t, without, "../test/kernels/*.cl") })
	}
}

// A switch that changes nothing would clear its step of blame.
func TestSkippingAStepChangesSomeCode(t *testing.T) {
	sources := []string{
		kernel(", int n", "p[i] = 1; p[i] = n; for (int k = 0; k < n; k++) {} if (n > 3) { p[i + 1] = 2; if (n > 3) p[2 * i] = 3; }"),
		kernel(", global int *restrict sum, int n", "for (int k = 0; k < n; k++) sum[i] += p[k];"),
		kernel(", local ushort *l", "p[i] = l[4 * i] + l[4 * i + 1];"),
		kernel(", global float *f", "f[i] = sin(f[i]) + cos(f[i]);"),
		kernel(", int n", "for (int k = 0; k < 3; k++) if (i < n) p[i * 9 + k] = p[i * 7 + k];"),
		kernel("", "const int a[12] = {1, 5, 2, 7}; int b[3] = {i, 2 * i, 7}; p[i] = a[p[i]] + b[p[i + 1]];"),
		kernel("", "p[i] = i == 2 ? p[i] : 0;"),
		"constant int t[] = {4, 5};" + kernel("", "int k = 1; p[i] = t[k];"),
		kernel("", "int x = p[i]; for (int k = 0; k < 1000; k++) x = x * x + k; p[i] = x;"),
		"__attribute__((noinline)) int f(int x) { return x * x; } int g(int x) { return x + 1; }" + kernel("", "p[i] = f(p[i]) + g(i);"),
		"__attribute__((reqd_work_group_size(8, 1, 1)))" + kernel("", "p[i] = get_local_id(1);"),
	}
	paths, err := filepath.Glob("../test/bench/kernels/*.cl")
	require.NoError(t, err)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		sources = append(sources, string(source))
	}
	code := func(source, options string) string {
		reply := compile("cfl", source, "-cl-std=CL3.0 "+options)
		require.True(t, reply.OK, reply.Log)
		program, err := load.Program(reply.Binary)
		require.NoError(t, err)
		return string(program.Kernels[0].Code) + fmt.Sprint(program.Kernels[0].Narrow)
	}
	for _, step := range abi.StepNames() {
		changes := func(source string) bool { return code(source, "") != code(source, "-clhost-skip="+step) }
		assert.True(t, slices.ContainsFunc(sources, changes), step)
	}
}
