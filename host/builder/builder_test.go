package builder

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/host/cache"
	"clhost/host/sandbox"
)

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestIncludeRule(t *testing.T) {
	base := t.TempDir()
	t.Chdir(base)
	for _, name := range []string{"work/a.h", "work/sub/b.cl", "work/notes.txt", "inc/table.dat", "inc-private/c.h", "secret/d.h", "secret/deep/e.h", "src/f.h", "src/g.txt"} {
		write(t, name, name)
	}
	for link, target := range map[string]string{
		"work/out.h": "../secret/d.h", "work/disguised.h": "notes.txt", "work/in.h": "sub/b.cl", "work/deep": "../secret/deep",
		"inc/out": "../secret", "inc-link": "inc", "work/loop.h": "loop.h",
	} {
		require.NoError(t, os.Symlink(target, link))
	}
	write(t, "work/d.h", "work/d.h")
	require.NoError(t, syscall.Mkfifo("inc/pipe.h", 0o600))
	t.Chdir("work")

	rule := newIncludeRule([]string{"../inc-link", "missing"}, []string{"../src"})
	for path, want := range map[string]string{
		"a.h": "work/a.h", "./sub/../sub/b.cl": "work/sub/b.cl", "in.h": "work/sub/b.cl", base + "/work/a.h": "work/a.h",
		"../inc/table.dat": "inc/table.dat", "../inc-link/table.dat": "inc/table.dat", "../src/f.h": "src/f.h",
		"notes.txt": "", "disguised.h": "", "out.h": "", "../secret/d.h": "", "deep/e.h": "", "deep/../d.h": "", "loop.h": "",
		"../inc/out/d.h": "", "../inc/../secret/d.h": "", "../inc-private/c.h": "", "../src/g.txt": "",
		"../inc/pipe.h": "", "../inc": "", "": "", "a.h\x00": "",
	} {
		content, served := rule.read(path)
		assert.Equal(t, want, string(content), path)
		assert.Equal(t, want != "", served, path)
	}
	_, served := rule.read("/usr/include/CL/cl.h")
	assert.True(t, served)
}

// headerCopier's binary is the first of two headers that it finds.
type headerCopier struct {
	calls int
	err   error
}

func (c *headerCopier) Compile(_ context.Context, _ *abi.Request, include sandbox.Include) (*abi.Reply, error) {
	c.calls++
	content, ok := include("first.h")
	if !ok {
		content, ok = include("second.h")
	}
	return &abi.Reply{OK: ok, Binary: content, Dumps: []abi.File{{Name: "../escape", Data: content}}}, c.err
}

func TestProgramCacheFollowsEveryInput(t *testing.T) {
	t.Chdir(t.TempDir())
	compiler := &headerCopier{}
	b := &Builder{Compiler: compiler, Programs: cache.Open(1<<20, 1, filepath.Join(t.TempDir(), "programs"))}
	request := &abi.Request{Device: "cfl"}
	expect := func(binary string, calls int) {
		t.Helper()
		for range 2 {
			assert.Equal(t, binary, string(b.Build(t.Context(), request).Binary))
		}
		assert.Equal(t, calls, compiler.calls)
	}
	write(t, "second.h", "old")
	expect("old", 1)
	write(t, "second.h", "new")
	expect("new", 2)
	write(t, "first.h", "shadow")
	expect("shadow", 3)
	request.Device = "skl"
	expect("shadow", 4)
	request.Options = "-DX"
	expect("shadow", 5)
	t.Chdir(t.TempDir())
	expect("", 7)
}

func TestDumpStaysInItsFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "first.h", "code")
	b := &Builder{Compiler: &headerCopier{}, DumpDir: "dump"}
	require.True(t, b.Build(t.Context(), &abi.Request{Device: "cfl", Inputs: []abi.File{{Data: []byte("source")}}}).OK)
	files, _ := filepath.Glob("dump/*/*")
	for i := range files {
		files[i] = filepath.Base(files[i])
	}
	assert.Equal(t, []string{".._escape", "input0.cl", "options.txt", "program.bin"}, files)
}

func TestUnreachableFarmIsANote(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "first.h", "code")
	b := &Builder{Compiler: farmFirst{&headerCopier{err: errors.New("farm: no route")}, &headerCopier{}}}
	reply := b.Build(t.Context(), &abi.Request{})
	assert.True(t, reply.OK)
	assert.Equal(t, "note: compiled locally; farm: no route\n", reply.Log)
}
