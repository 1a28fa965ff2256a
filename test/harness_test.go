// Package test holds the end-to-end tests. They use what make builds, as a user would.
package test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	checkout, _ = filepath.Abs("..")
	clhost      = filepath.Join(checkout, "bin/clhost")
	saxpy       = filepath.Join(checkout, "examples/saxpy.cl")
)

type outcome struct {
	stdout, stderr string
	status         int
}

// try runs a command line whose first words may set variables, as in a shell.
func try(t *testing.T, words ...string) outcome {
	t.Helper()
	_, err := os.Stat(clhost) // also ties go test's cache to the build
	require.NoError(t, err, "run make first")
	environment := os.Environ()
	for ; strings.Contains(words[0], "="); words = words[1:] {
		environment = append(environment, words[0])
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = environment, &stdout, &stderr
	err = cmd.Run()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// run returns the output of a command that must succeed.
func run(t *testing.T, words ...string) string {
	t.Helper()
	o := try(t, words...)
	require.Zero(t, o.status, "%q\n%s%s", words, o.stdout, o.stderr)
	return o.stdout
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func buildDemo(t *testing.T) string {
	demo := filepath.Join(t.TempDir(), "demo")
	run(t, "cc", "-O2", "-Wall", "-Werror", "-o", demo, filepath.Join(checkout, "examples/demo.c"), "-lOpenCL", "-lm")
	return demo
}
