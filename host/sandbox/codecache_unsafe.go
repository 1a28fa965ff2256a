package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

	"clhost/abi/bytestream"
	"clhost/host/cache"
)

// fileCache is wazero's interface to its cache of machine code.
type fileCache interface {
	Get(key cache.Key) (content io.ReadCloser, ok bool, err error)
	Add(key cache.Key, content io.Reader) error
	Delete(key cache.Key) error
}

// private returns a field that wazero does not export, of the struct that a pointer or an interface leads
// to. go.mod pins wazero's version, and every test of this package comes through here.
func private(holder reflect.Value, name string) reflect.Value {
	for holder.Kind() != reflect.Struct {
		holder = holder.Elem()
	}
	field := holder.FieldByName(name)
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// compilationCache puts files behind wazero's cache.
func compilationCache(files fileCache) wazero.CompilationCache {
	c := wazero.NewCompilationCache()
	private(reflect.ValueOf(c), "fileCache").Set(reflect.ValueOf(files))
	return c
}

// codeCache never misses: it compiles the real module if the store lacks its code.
//
// wazero would copy the code out of its entry, and check it slowly. So it gets a frame, which is
// the entry without the code. That is stored on its own, and then mapped, checked and installed.
type codeCache struct {
	guest *Guest
	store *cache.Store
	// start is outline.start.
	start int
	// refresh ignores what is stored.
	refresh bool
	// code goes with the frame that Get has given.
	code []byte
}

// compile gives wazero the outline of a module with the real one's machine code. It must be the runtime's first.
func (c *codeCache) compile(ctx context.Context, r wazero.Runtime, outline []byte) (wazero.CompiledModule, error) {
	compiled, err := r.CompileModule(ctx, outline)
	if err != nil {
		_ = unix.Munmap(c.code) // which may be nil
		c.code = nil
		return nil, err
	}
	// wazero unmaps the code when it has done with the module.
	for _, module := range private(private(reflect.ValueOf(compiled), "compiledEngine"), "compiledModules").Seq2() {
		private(module, "executable").SetBytes(c.code)
	}
	return compiled, nil
}

// Get takes the key of the outline, which covers the module's identity and the CPU's features.
func (c *codeCache) Get(frameKey cache.Key) (io.ReadCloser, bool, error) {
	// The frame names wazero's version and the place of _start.
	codeKey := func(frame []byte) cache.Key { return sha256.Sum256(slices.Concat(frameKey[:], frame)) }
	frame, ok := c.store.Get(frameKey)
	var code []byte
	if ok && !c.refresh {
		if c.code = c.store.MapCode(codeKey(frame)); c.code != nil {
			return io.NopCloser(bytes.NewReader(frame)), true, nil
		}
		code, _ = c.store.Get(codeKey(frame))
	}
	if code == nil {
		entry, err := compileToMachineCode(c.guest)
		if err != nil {
			return nil, false, err
		}
		frame, code = splitEntry(entry, c.start)
		c.store.Put(codeKey(frame), code)
		c.store.Put(frameKey, frame)
	}
	return io.NopCloser(bytes.NewReader(frame)), true, c.copyCode(code)
}

func (c *codeCache) copyCode(code []byte) (err error) {
	c.code, err = unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	copy(c.code, code)
	return unix.Mprotect(c.code, unix.PROT_READ|unix.PROT_EXEC)
}

// Add and Delete are called only after a miss and for another version's code.
func (c *codeCache) Add(cache.Key, io.Reader) error { return errors.ErrUnsupported }
func (c *codeCache) Delete(cache.Key) error         { return errors.ErrUnsupported }

// splitEntry takes the code out of one of wazero's entries. That has a magic word, wazero's version,
// the number of functions, each one's offset, the code's size, the code and its checksum, and a trailer.
// The frame lists only an outline's two functions: the first of all, and one more.
func splitEntry(entry []byte, function int) (frame, code []byte) {
	const wordBytes = 8
	r := bytestream.Reader{Rest: entry}
	r.Take(uint64(len("WAZEVO")))
	r.Take(uint64(r.Byte()))
	w := bytestream.Writer(bytes.Clone(entry[:len(entry)-len(r.Rest)]))
	offsets := r.Take(wordBytes * uint64(binary.LittleEndian.Uint32(r.Take(4))))
	code = r.Take(binary.LittleEndian.Uint64(r.Take(wordBytes)))
	r.Take(crc32.Size)

	w.Fixed(4, 2)
	w = slices.Concat(w, offsets[:wordBytes], offsets[wordBytes*function:][:wordBytes])
	w.Fixed(wordBytes, 0) // no code, and so no checksum
	return append(w, r.Rest...), code
}

// codeRecorder is an empty cache that keeps what wazero adds to it.
type codeRecorder struct{ code []byte }

func (r *codeRecorder) Get(cache.Key) (io.ReadCloser, bool, error) { return nil, false, nil }
func (r *codeRecorder) Delete(cache.Key) error                     { return nil }
func (r *codeRecorder) Add(_ cache.Key, content io.Reader) (err error) {
	r.code, err = io.ReadAll(content)
	return err
}

func compileToMachineCode(guest *Guest) ([]byte, error) {
	file, err := guest.Wasm()
	if err != nil {
		return nil, err
	}
	var recorder codeRecorder
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	r := newRuntime(&recorder, MaxMemoryBytes)
	if _, err := r.CompileModule(ctx, file); err != nil {
		return nil, err
	}
	return recorder.code, r.Close(ctx)
}
