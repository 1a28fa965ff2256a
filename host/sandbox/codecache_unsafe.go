package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"reflect"
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"clhost/host/cache"
)

// fileCache is wazero's interface to its cache of machine code.
type fileCache interface {
	Get(key cache.Key) (content io.ReadCloser, ok bool, err error)
	Add(key cache.Key, content io.Reader) error
	Delete(key cache.Key) error
}

// compilationCache puts files behind wazero's cache. wazero exports no way to
// do so; go.mod pins its version, and every test of this package comes through here.
func compilationCache(files fileCache) wazero.CompilationCache {
	c := wazero.NewCompilationCache()
	field := reflect.ValueOf(c).Elem().FieldByName("fileCache")
	reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem().Set(reflect.ValueOf(files))
	return c
}

// codeCache never misses: it compiles the real module if the store lacks its code.
type codeCache struct {
	guest *module
	store *cache.Store
}

// Get takes the key of the outline, which covers the module's identity and the CPU's features.
func (c *codeCache) Get(key cache.Key) (io.ReadCloser, bool, error) {
	key = sha256.Sum256(append(key[:], dependencyVersion("github.com/tetratelabs/wazero")...))
	code, ok := c.store.Get(key)
	if !ok {
		var err error
		if code, err = compileToMachineCode(c.guest); err != nil {
			return nil, false, err
		}
		c.store.Put(key, code)
	}
	return io.NopCloser(bytes.NewReader(code)), true, nil
}

// Add and Delete are called only after a miss and for another version's code.
func (c *codeCache) Add(cache.Key, io.Reader) error { return io.ErrUnexpectedEOF }
func (c *codeCache) Delete(cache.Key) error         { return io.ErrUnexpectedEOF }

// codeRecorder is an empty cache that keeps what wazero adds to it.
type codeRecorder struct{ code []byte }

func (r *codeRecorder) Get(cache.Key) (io.ReadCloser, bool, error) { return nil, false, nil }
func (r *codeRecorder) Delete(cache.Key) error                     { return nil }
func (r *codeRecorder) Add(_ cache.Key, content io.Reader) (err error) {
	r.code, err = io.ReadAll(content)
	return err
}

func compileToMachineCode(guest *module) ([]byte, error) {
	binary, err := guest.bytes()
	if err != nil {
		return nil, err
	}
	var recorder codeRecorder
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	r := newRuntime(&recorder, maxMemoryBytes)
	if _, err := r.CompileModule(ctx, binary); err != nil {
		return nil, err
	}
	return recorder.code, r.Close(ctx)
}

// dependencyVersion returns the version of a Go module that this program links, if it recorded one.
func dependencyVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == path {
				return dependency.Version
			}
		}
	}
	return ""
}
