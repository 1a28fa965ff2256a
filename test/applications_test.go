package test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// debianPython is the one that has Debian's pyopencl.
const debianPython = "/usr/bin/python3"

func TestDemo(t *testing.T) {
	picture := filepath.Join(t.TempDir(), "set.ppm")
	output := run(t, clhost, "run", "--sim", "cfl", "--", buildDemo(t), "../examples", picture)
	assert.Contains(t, output, "(simulated)")
	assert.Contains(t, output, "matches the CPU's")

	const width, height = 960, 720
	pixels, ok := strings.CutPrefix(read(t, picture), "P6\n960 720\n255\n")
	require.True(t, ok)
	require.Len(t, pixels, 3*width*height)
	black := 0
	for i := 0; i < len(pixels); i += 3 {
		if pixels[i:i+3] == "\x00\x00\x00" {
			black++
		}
	}
	// The set's area is 1.507, and some points near it outlast 200 steps.
	assert.InDelta(t, 1.52, float64(black)*(3.2/width)*(3.2/width), 0.02)
}

func TestClinfo(t *testing.T) {
	o := try(t, clhost, "run", "--sim", "cfl", "--", "clinfo")
	assert.Equal(t, outcome{stdout: o.stdout}, o)
	assert.Regexp(t, `Number of platforms +1\n +Platform Name +clhost\n`, o.stdout)
	assert.NotRegexp(t, `<[^>\n]*error[^>\n]*>|size mismatch`, o.stdout)
}

func TestPyOpenCL(t *testing.T) {
	output := run(t, "PYOPENCL_NO_CACHE=1", clhost, "run", "--sim", "cfl", "--", debianPython, "-B", "testdata/pyopencl_kernels.py")
	assert.Equal(t, "saxpy\nmatmul\nreduction\nhistogram\nnbody\ncollatz\n", output)
}

func TestIntelsBinariesRunOnTheSimulator(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"saxpy", "matmul"} {
		run(t, "ocloc", "compile", "-q", "-file", "../examples/"+name+".cl", "-device", "cfl", "--format", "zebin", "-out_dir", dir, "-output", name, "-output_no_suffix")
	}
	// An engine that does not exist makes sure that nothing is rebuilt.
	output := run(t, "CLHOST_ENGINE=none", "CLHOST_CACHE=off", clhost, "run", "--sim", "cfl", "--", debianPython, "-B", "testdata/pyopencl_kernels.py", dir)
	assert.Equal(t, "saxpy\nmatmul\n", output)
}
