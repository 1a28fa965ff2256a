package sandbox

import (
	"context"
	"crypto/sha256"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"clhost/abi/bytestream"
	"clhost/host/cache"
	"clhost/host/sandbox/wasi"
	"clhost/host/sandbox/wasm"
)

// wazeroEngine is the default engine, in pure Go.
//
// wazero decodes, validates and hashes a whole module before it looks in its
// cache, which takes longer than most builds. So it is given the module's
// outline, without code or data. The cache answers with the machine code of
// the real module, and the allocator fills in the data.
type wazeroEngine struct {
	guest    *Guest
	segments []wasm.Segment
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func newWazero(guest *Guest, config Config) (engine, error) {
	e := &wazeroEngine{guest: guest}
	outline, err := e.outline(config.Cache)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	code := &codeCache{guest: guest, store: config.Cache}
	e.runtime = newRuntime(code, config.MemoryBytes)
	if e.compiled, err = e.runtime.CompileModule(ctx, outline); err != nil {
		// The stored code is damaged, or another version of wazero made it.
		code.refresh = true
		e.compiled, err = e.runtime.CompileModule(ctx, outline)
	}
	if err != nil {
		return nil, err
	}
	return e, wasi.Provide(ctx, e.runtime, e.compiled)
}

func newRuntime(files fileCache, memoryBytes uint64) wazero.Runtime {
	config := wazero.NewRuntimeConfigCompiler().
		WithCompilationCache(compilationCache(files)).
		WithMemoryLimitPages(uint32(memoryBytes / wasm.PageBytes)).
		WithDebugInfoEnabled(false)
	return wazero.NewRuntimeWithConfig(context.Background(), config)
}

// outline returns the module with bodies that trap, and sets its data aside.
func (e *wazeroEngine) outline(store *cache.Store) ([]byte, error) {
	outline := []byte(wasm.Header)
	var bodies bytestream.Writer
	for _, section := range e.guest.sections {
		var content []byte
		var err error
		switch section.ID {
		case wasm.Code:
			content = bodies
		case wasm.Data:
			content = []byte{0}
			err = e.loadData(section, store)
		default:
			content, err = section.Read(e.guest.Packed)
		}
		if err != nil {
			return nil, err
		}
		if section.ID == wasm.Functions {
			count := (&bytestream.Reader{Rest: content}).Uint()
			bodies.Uint(count)
			for range count {
				bodies.Bytes([]byte{0, byte(wasm.Unreachable), byte(wasm.End)})
			}
		}
		outline = wasm.AppendSection(outline, section.ID, content)
	}
	return outline, nil
}

func (e *wazeroEngine) loadData(section wasm.Section, store *cache.Store) (err error) {
	key := sha256.Sum256([]byte("data" + e.guest.ID))
	data, ok := store.Map(key)
	if !ok {
		if data, err = e.guest.read(section); err != nil {
			return err
		}
		store.Put(key, data)
	}
	e.segments = wasm.Segments(data)
	return nil
}

func (e *wazeroEngine) run(system *wasi.System) error {
	limits := e.compiled.ExportedMemories()["memory"]
	maxPages, _ := limits.Max()
	memory, err := reserve(int(limits.Min())*wasm.PageBytes, int(maxPages)*wasm.PageBytes)
	if err != nil {
		return err
	}
	defer memory.release()
	for _, s := range e.segments {
		copy(memory.bytes[s.Address:], s.Bytes)
	}
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory })
	ctx := wasi.With(experimental.WithMemoryAllocator(context.Background(), allocator), system)
	instance, err := e.runtime.InstantiateModule(ctx, e.compiled, wazero.NewModuleConfig().WithName(""))
	if err != nil && memory.exhausted {
		return &LimitError{"memory", mebibytes(uint64(len(memory.bytes))) + ", which is all the address space that is left"}
	} else if err != nil {
		return err
	}
	return instance.Close(ctx)
}
