// Package drivers has other people's drivers and compilers bear witness to the
// simulator, and to clhost's own. It uses what make builds.
package drivers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var clhost, _ = filepath.Abs("../../bin/clhost")

// The two makers of a compiler and a driver.
const (
	ours  = "clhost"
	intel = "intel"
)

var makers = []string{ours, intel}

// try returns a command's output, with its errors.
func try(t *testing.T, environment []string, words ...string) (string, error) {
	_, err := os.Stat(clhost) // also ties go test's cache to the build
	require.NoError(t, err, "run make first")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = append(os.Environ(), environment...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func run(t *testing.T, environment []string, words ...string) string {
	t.Helper()
	output, err := try(t, environment, words...)
	require.NoError(t, err, "%q\n%s", words, output)
	return output
}

// under prefixes an application with what runs it on a maker's driver and the strict simulator.
func under(driver, device string, application ...string) []string {
	words := []string{"env", "CLHOST_STRICT=1", clhost, "run", "--sim", device, "--"}
	if driver != ours {
		words = []string{"env", "CLHOST_STRICT=1", "OCL_ICD_VENDORS=intel.icd", clhost, "run", "--sim", device, "--driver", "system", "--"}
	}
	return append(words, application...)
}

// compilation returns the command with which a maker's compiler builds a binary.
func compilation(compiler, device, source, options, binary string) []string {
	if compiler == ours {
		return []string{clhost, "compile", source, "--device", device, "--options", options, "-o", binary}
	}
	return []string{
		"ocloc", "compile", "-q", "-file", source, "-device", device, "--format", "zebin", "-options", options,
		"-out_dir", filepath.Dir(binary), "-output", filepath.Base(binary), "-output_no_suffix",
	}
}

func buildC(t *testing.T, name string, libraries ...string) string {
	program := filepath.Join(t.TempDir(), name)
	run(t, nil, append([]string{"cc", "-Wall", "-Werror", "-o", program, "testdata/" + name + ".c"}, libraries...)...)
	return program
}
