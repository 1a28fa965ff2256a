//go:build wasmtime

package sandbox

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"clhost/host/sandbox/wasi"
)

func init() { engines["wasmtime"] = newWasmtime }

// wasmStackBytes fits on any thread that Go starts, and is deeper than the compiler's nesting limits.
const wasmStackBytes = 1 << 20

// wasmtimeEngine is the second engine. It needs cgo and adds a large library.
type wasmtimeEngine struct {
	engine      *wasmtime.Engine
	module      *wasmtime.Module
	linker      *wasmtime.Linker
	memoryBytes int64
}

func newWasmtime(guest *Guest, config Config) (engine, error) {
	settings := wasmtime.NewConfig()
	settings.SetMaxWasmStack(wasmStackBytes)
	settings.SetNativeUnwindInfo(false)
	e := &wasmtimeEngine{engine: wasmtime.NewEngineWithConfig(settings), memoryBytes: int64(config.MemoryBytes)}
	if err := e.load(guest, config); err != nil {
		return nil, err
	}
	e.linker = wasmtime.NewLinker(e.engine)
	e.linker.AllowShadowing(true) // the guest imports some functions twice
	for _, imported := range e.module.Imports() {
		if err := e.linker.FuncNew(wasi.Module, *imported.Name(), imported.Type().FuncType(), hostFunction(*imported.Name(), imported.Type().FuncType())); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *wasmtimeEngine) load(guest *Guest, config Config) (err error) {
	key := sha256.Sum256([]byte("wasmtime" + guest.ID))
	if file := config.Cache.OpenChecked(key); file != nil {
		defer file.Close() //nolint:errcheck // only read
		// wasmtime refuses the code of another version or CPU.
		if e.module, err = wasmtime.NewModuleDeserializeFile(e.engine, fmt.Sprint("/proc/self/fd/", file.Fd())); err == nil {
			return nil
		}
	}
	binary, err := guest.Wasm()
	if err != nil {
		return err
	}
	if e.module, err = wasmtime.NewModule(e.engine, binary); err != nil {
		return err
	}
	code, err := e.module.Serialize()
	if err == nil {
		config.Cache.Put(key, code)
	}
	return err
}

func hostFunction(name string, signature *wasmtime.FuncType) func(*wasmtime.Caller, []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
	results := len(signature.Results())
	return func(caller *wasmtime.Caller, values []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
		args := make([]uint64, len(values))
		for i, value := range values {
			if value.Kind() == wasmtime.KindI32 {
				args[i] = uint64(value.I32())
			} else {
				args[i] = uint64(value.I64())
			}
		}
		system := caller.Data().(*wasi.System)
		errno := system.Call(name, caller.GetExport("memory").Memory().UnsafeData(caller), args)
		if system.Stopped != nil {
			return nil, wasmtime.NewTrap(system.Stopped.Error())
		}
		return []wasmtime.Val{wasmtime.ValI32(int32(errno))}[:results], nil
	}
}

func (e *wasmtimeEngine) run(system *wasi.System) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	store := wasmtime.NewStoreWithData(e.engine, system)
	defer store.Close()
	const unlimited = -1
	store.Limiter(e.memoryBytes, unlimited, unlimited, unlimited, unlimited)
	instance, err := e.linker.Instantiate(store, e.module)
	if err != nil {
		return err
	}
	// wasmtime has reserved all the addresses that the memory can grow into.
	adviseHugePages(unsafe.Slice((*byte)(instance.GetExport(store, "memory").Memory().Data(store)), e.memoryBytes))
	_, err = instance.GetFunc(store, "_start").Call(store)
	return err
}
