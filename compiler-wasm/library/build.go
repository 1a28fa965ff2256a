//go:build !wasm

package library

import (
	"fmt"

	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/opt"
	"clhost/compiler-wasm/spirv/link"
	"clhost/compiler-wasm/spirv/read"
)

// fromObjects makes an archive of the functions that SPIR-V objects export.
func fromObjects(objects [][]uint32) (Archive, error) {
	words, err := link.Modules(objects)
	if err != nil {
		return nil, err
	}
	m, exports, err := read.Builtins(words)
	if err != nil {
		return nil, err
	}
	for _, f := range m.Funcs {
		if err := ir.Verify(f); err != nil {
			return nil, err
		}
	}
	optimizer, funcs := opt.New(m, opt.Options{}), make([]*ir.Func, exports)
	for i := range funcs {
		if funcs[i], err = optimizer.Library(i); err == nil {
			err = ir.Verify(funcs[i])
		}
		if err != nil {
			return nil, fmt.Errorf("optimising %s: %w", m.Funcs[i].Name, err)
		}
	}
	return encode(m, funcs)
}
