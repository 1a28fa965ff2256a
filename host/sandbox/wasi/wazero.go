package wasi

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

type systemKey struct{}

// With returns a context under which a guest's calls reach s.
func With(ctx context.Context, s *System) context.Context {
	return context.WithValue(ctx, systemKey{}, s)
}

// Provide adds to a wazero runtime the functions that guest imports. The guest must be called With a System.
func Provide(ctx context.Context, runtime wazero.Runtime, guest wazero.CompiledModule) error {
	host := runtime.NewHostModuleBuilder(Module)
	for _, imported := range guest.ImportedFunctions() {
		_, name, _ := imported.Import()
		call := func(ctx context.Context, caller api.Module, stack []uint64) {
			s := ctx.Value(systemKey{}).(*System)
			memory, _ := caller.Memory().Read(0, caller.Memory().Size())
			errno := s.Call(name, memory, stack)
			if s.Stopped != nil {
				panic(s.Stopped) // wazero's way to trap
			}
			stack[0] = uint64(errno)
		}
		host.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(call), imported.ParamTypes(), imported.ResultTypes()).Export(name)
	}
	_, err := host.Instantiate(ctx)
	return err
}
