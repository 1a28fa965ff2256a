package sandbox

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/host/cache"
	"clhost/host/sandbox/testdata/guest/exercise"
)

func buildTestGuest(t *testing.T) func() (*Guest, error) {
	linked, final := filepath.Join(t.TempDir(), "linked.wasm"), filepath.Join(t.TempDir(), "guest.wasm")
	build := exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-buildmode=c-shared", "-o", linked, "./testdata/guest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	for _, command := range []*exec.Cmd{build, exec.Command("go", "run", "./postlink", linked, final, final+".packed")} {
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	file, err := os.ReadFile(final + ".packed")
	require.NoError(t, err)
	guest, err := OpenGuest(bytes.NewReader(file))
	require.NoError(t, err)
	unpacked, err := guest.Wasm()
	require.NoError(t, err)
	plain, err := os.ReadFile(final)
	require.NoError(t, err)
	require.True(t, bytes.Equal(plain, unpacked))
	return func() (*Guest, error) { return guest, nil }
}

func TestEngines(t *testing.T) {
	guest := buildTestGuest(t)
	for name := range engines {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "engine")
			config := Config{Engine: name, Cache: cache.Open(1<<30, 1, dir), MemoryBytes: 256 << 20}
			require.NoError(t, NewFor(config, guest).Load())
			s := NewFor(config, guest) // from the cache
			run := func(s *Sandbox, command string) (string, error) {
				output, err := s.run(t.Context(), []byte(command), nil)
				return string(output), err
			}

			output, err := run(s, "exercise")
			require.NoError(t, err)
			assert.Equal(t, exercise.All(), output)

			for command, message := range map[string]string{
				"hoard":   "exceeded the memory limit of 256 MiB",
				"recurse": "nesting limit",
				"crash":   "internal compiler error: panic: runtime error: index out of range",
			} {
				_, err := run(s, command)
				assert.ErrorContains(t, err, message, command)
			}
			for range 2 {
				output, _ = run(s, "count")
				assert.Equal(t, "\x01", output, "memory is fresh")
			}
			output, _ = run(s, "snoop")
			assert.Equal(t, "open sandbox_test.go: Bad file number", output)

			config.Timeout = 20 * time.Millisecond
			for _, command := range []string{"spin", "fan"} {
				_, err := run(NewFor(config, guest), command)
				assert.EqualError(t, err, "the build exceeded the time limit of 20ms")
			}

			// The host can collect garbage while a guest spins, and then cancel it.
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(20*time.Millisecond, func() { runtime.GC(); cancel() })
			_, err = s.run(ctx, []byte("spin"), nil)
			assert.ErrorIs(t, err, context.Canceled)

			files, _ := filepath.Glob(dir + "/*/*")
			require.NotEmpty(t, files)
			config.Timeout = 0
			for _, path := range files {
				content, err := os.ReadFile(path)
				require.NoError(t, err)
				clear(content[len(content)/4 : len(content)/2])
				require.NoError(t, os.Remove(path))
				require.NoError(t, os.WriteFile(path, content, 0o600))
				output, _ = run(NewFor(config, guest), "count")
				assert.Equal(t, "\x01", output, "damaged code is not run")
			}
		})
	}
}

func TestUnknownEngine(t *testing.T) {
	_, err := New(Config{Engine: "v8"}).Compile(t.Context(), &abi.Request{}, nil)
	assert.ErrorContains(t, err, `unknown engine "v8"`)
}
