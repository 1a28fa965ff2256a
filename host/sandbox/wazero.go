package sandbox

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sync/errgroup"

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
	snapshot *snapshot
	// leastBytes and mostBytes bound the guest's memory.
	leastBytes, mostBytes int
	// first is the first build's memory, until that takes it.
	first    atomic.Pointer[linearMemory]
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func newWazero(guest *Guest, config Config) (engine, error) {
	outline, err := outlineOf(guest)
	if err != nil {
		return nil, err
	}
	e := &wazeroEngine{guest: guest, leastBytes: outline.memoryBytes, mostBytes: int(config.MemoryBytes) &^ (wasm.PageBytes - 1)}
	// Checking the code and filling a memory each take longer than a small build, so they go side by side.
	var data errgroup.Group
	data.Go(func() error { return e.loadData(outline.data, config.Cache) })
	if err := cmp.Or(e.loadCode(outline, config), data.Wait()); err != nil {
		if memory := e.first.Load(); memory != nil {
			memory.release()
		}
		return nil, err
	}
	return e, nil
}

func (e *wazeroEngine) loadCode(outline *outline, config Config) (err error) {
	ctx := context.Background()
	code := &codeCache{guest: e.guest, store: config.Cache, start: outline.start}
	e.runtime = newRuntime(code, config.MemoryBytes)
	if e.compiled, err = code.compile(ctx, e.runtime, outline.module); err != nil {
		// Another version of wazero made what is stored.
		code.refresh = true
		e.compiled, err = code.compile(ctx, e.runtime, outline.module)
	}
	if err != nil {
		return err
	}
	return wasi.Provide(ctx, e.runtime, e.compiled)
}

func newRuntime(files fileCache, memoryBytes uint64) wazero.Runtime {
	config := wazero.NewRuntimeConfigCompiler().
		WithCompilationCache(compilationCache(files)).
		WithMemoryLimitPages(uint32(memoryBytes / wasm.PageBytes)).
		WithDebugInfoEnabled(false)
	return wazero.NewRuntimeWithConfig(context.Background(), config)
}

func (e *wazeroEngine) loadData(section wasm.Section, store *cache.Store) (err error) {
	if e.snapshot, err = loadSnapshot(e.guest, section, store); err != nil {
		return err
	}
	// Under a cap on address space, the code has yet to take its share.
	if !isAddressSpaceCapped() {
		memory, _ := e.newMemory() // without it, the build tries again
		e.first.Store(memory)
	}
	return nil
}

func (e *wazeroEngine) newMemory() (*linearMemory, error) {
	if memory := e.first.Swap(nil); memory != nil {
		return memory, nil
	}
	return e.snapshot.newMemory(e.leastBytes, e.mostBytes)
}

func (e *wazeroEngine) run(system *wasi.System) error {
	memory, err := e.newMemory()
	if err != nil {
		return err
	}
	defer memory.release()
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory })
	ctx := wasi.With(experimental.WithMemoryAllocator(context.Background(), allocator), system)
	// The guest has its own random numbers, and wazero would take a while to seed its default.
	instance, err := e.runtime.InstantiateModule(ctx, e.compiled, wazero.NewModuleConfig().WithName("").WithRandSource(io.MultiReader()))
	if err != nil && memory.exhausted {
		return &LimitError{"memory", mebibytes(uint64(len(memory.bytes))) + ", which is all the address space that is left"}
	} else if err != nil {
		return err
	}
	return instance.Close(ctx)
}
