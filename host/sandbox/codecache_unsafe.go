package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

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
//
// wazero's entry is machine code between a header and a trailer that holds the
// code's checksum. The code is stored on its own, so that it can be mapped.
type codeCache struct {
	guest *Guest
	store *cache.Store
	// start is outline.start.
	start int
	// refresh ignores what is stored.
	refresh bool
}

// Get takes the key of the outline, which covers the module's identity and the CPU's features.
func (c *codeCache) Get(frameKey cache.Key) (io.ReadCloser, bool, error) {
	codeKey := sha256.Sum256(frameKey[:])
	if frame, ok := c.store.Get(frameKey); ok && !c.refresh {
		if file, size := c.store.OpenUnchecked(codeKey); file != nil {
			start, end := codeExtent(frame)
			if size != int64(end-start) {
				return nil, false, errors.Join(io.ErrUnexpectedEOF, file.Close())
			}
			entry := io.MultiReader(bytes.NewReader(frame[:start]), io.LimitReader(codeFile{file}, size), bytes.NewReader(frame[start:]))
			return struct {
				io.Reader
				io.Closer
			}{entry, file}, true, nil
		}
	}
	entry, err := compileToMachineCode(c.guest)
	if err != nil {
		return nil, false, err
	}
	entry = padded(outlineEntry(entry, c.start))
	start, end := codeExtent(entry)
	c.store.Put(codeKey, entry[start:end])
	c.store.Put(frameKey, slices.Concat(entry[:start], entry[end:]))
	return io.NopCloser(bytes.NewReader(entry)), true, nil
}

// Add and Delete are called only after a miss and for another version's code.
func (c *codeCache) Add(cache.Key, io.Reader) error { return errors.ErrUnsupported }
func (c *codeCache) Delete(cache.Key) error         { return errors.ErrUnsupported }

// An entry's header is a magic word, wazero's version, the number of functions, each one's offset, and the code's size.
const countBytes, offsetBytes = 4, 8

// functionList is where an entry counts and lists its functions.
func functionList(entry []byte) (start, end int) {
	start = len("WAZEVO")
	start += 1 + int(entry[start])
	return start, start + countBytes + offsetBytes*int(binary.LittleEndian.Uint32(entry[start:]))
}

func codeExtent(entry []byte) (start, end int) {
	_, size := functionList(entry)
	start = size + offsetBytes
	return start, start + int(binary.LittleEndian.Uint64(entry[size:]))
}

// outlineEntry lists only an outline's two functions: the first of all, and one more.
func outlineEntry(entry []byte, function int) []byte {
	start, end := functionList(entry)
	offset := func(function int) []byte { return entry[start+countBytes+offsetBytes*function:][:offsetBytes] }
	return slices.Concat(entry[:start], binary.LittleEndian.AppendUint32(nil, 2), offset(0), offset(function), entry[end:])
}

// padded makes the code a whole number of huge pages. The kernel then aligns its
// mapping, and where the file system allows, maps the file with huge pages too.
func padded(entry []byte) []byte {
	start, end := codeExtent(entry)
	code := slices.Concat(entry[start:end], make([]byte, wholeHugePages(end-start)-(end-start)))
	size := binary.LittleEndian.AppendUint64(nil, uint64(len(code)))
	checksum := binary.LittleEndian.AppendUint32(nil, crc32.Checksum(code, crc32.MakeTable(crc32.Castagnoli)))
	return slices.Concat(entry[:start-len(size)], size, code, checksum, entry[end+len(checksum):])
}

// codeFile fills wazero's fresh mapping for the code by mapping the file over
// it. That spares a copy, and processes share the pages.
type codeFile struct{ *os.File }

func (f codeFile) Read(mapping []byte) (int, error) {
	// Asking for execution now shows whether the file system allows it.
	_, err := unix.MmapPtr(int(f.Fd()), 0, unsafe.Pointer(&mapping[0]), uintptr(len(mapping)),
		unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_FIXED|unix.MAP_POPULATE)
	if err != nil {
		return f.ReadAt(mapping, 0)
	}
	return len(mapping), nil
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
