//go:build !wasm

package library

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"clhost/abi"
	"clhost/builtins"
	"clhost/compiler-wasm/frontend"
	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/opt"
	"clhost/compiler-wasm/preprocess"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/spirv/link"
	"clhost/compiler-wasm/spirv/read"
	"clhost/gpu/device"
)

// Builtin is the built-in library. Outside wasm it is compiled on first use, so that tests
// and tools need no build step; it panics if its own source does not compile.
func Builtin() Archive { return builtin() }

var builtin = sync.OnceValue(func() Archive {
	archive, err := Build(builtins.Sources)
	if err != nil {
		panic(err)
	}
	return archive
})

// Build makes an archive of the functions that the .cl files of a folder export.
func Build(sources fs.FS) (Archive, error) {
	names, err := fs.Glob(sources, "*.cl")
	if err != nil {
		return nil, err
	}
	objects := make([][]uint32, len(names))
	for i, name := range names {
		if objects[i], err = compile(sources, name); err != nil {
			return nil, err
		}
	}
	return fromObjects(objects)
}

func compile(sources fs.FS, name string) ([]uint32, error) {
	text, err := fs.ReadFile(sources, name)
	if err != nil {
		return nil, err
	}
	include := func(name string) ([]byte, error) {
		text, err := fs.ReadFile(sources, path.Clean(name))
		if errors.Is(err, fs.ErrNotExist) {
			err = preprocess.ErrNotFound
		}
		return text, err
	}
	var log source.Log
	words := frontend.Compile(&frontend.Job{
		Source: abi.File{Name: name, Data: text}, ReadFile: include, Separate: true,
		Options: &abi.Options{Standard: 300},
		Device:  device.MustLookup("cfl"), // It has every feature of the language; the IR suits all devices.
	}, &log)
	if words == nil {
		return nil, errors.New(log.String())
	}
	return words, nil
}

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
