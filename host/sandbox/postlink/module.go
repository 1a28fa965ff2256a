package main

import (
	"bytes"
	"errors"
	"slices"

	"clhost/abi/bytestream"
	"clhost/host/sandbox/wasm"
)

// Kinds of import and export.
const (
	functionKind = 0
	memoryKind   = 2
	globalKind   = 3
)

type export struct {
	name  string
	kind  byte
	index uint64
}

type global struct {
	kind  byte
	value int64
}

// module is a Go program, with the sections that the pass changes taken apart.
type module struct {
	sections    [wasm.Data + 1][]byte
	nameSection []byte
	imports     []string
	globals     []global
	exports     []export
	// functions and names are indexed by function, the imports included.
	functions []wasm.Function
	names     []string
}

func parseModule(file []byte) (*module, error) {
	sections, err := wasm.Sections(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	m := &module{}
	for _, s := range sections {
		content := file[s.Offset:][:s.Size]
		if s.ID != wasm.Custom {
			m.sections[s.ID] = content
		} else if r := (bytestream.Reader{Rest: content}); r.Text() == "name" {
			m.nameSection = content
		}
	}
	r := &bytestream.Reader{Rest: m.sections[wasm.Imports]}
	m.imports = bytestream.List(r, func() string {
		_, name, _, _ := r.Text(), r.Text(), r.Byte(), r.Uint()
		return name
	})
	r.Rest = m.sections[wasm.Globals]
	m.globals = bytestream.List(r, func() global {
		kind, _, _, value, _ := r.Byte(), r.Byte(), r.Byte(), r.Int(), r.Byte()
		return global{kind, value}
	})
	r.Rest = m.sections[wasm.Exports]
	m.exports = bytestream.List(r, func() export { return export{r.Text(), r.Byte(), r.Uint()} })
	r.Rest = m.sections[wasm.Code]
	m.functions = make([]wasm.Function, len(m.imports))
	for _, body := range bytestream.List(r, r.Bytes) {
		f, err := wasm.DecodeFunction(body)
		if err != nil {
			return nil, err
		}
		m.functions = append(m.functions, f)
	}

	m.names = make([]string, len(m.functions))
	r.Rest = m.nameSection
	_, _, _ = r.Text(), r.Byte(), r.Uint() // "name", then the function names' id and size
	for range r.Uint() {
		index := r.Uint()
		m.names[index] = r.Text()
	}
	if r.Failed {
		return nil, errors.New("not a module of Go's linker with function names")
	}
	return m, nil
}

// typeOf returns the number of the type with these parameters and an i32 as its result, adding it if need be.
func (m *module) typeOf(parameters []byte) byte {
	const functionType = 0x60
	r := &bytestream.Reader{Rest: m.sections[wasm.Types]}
	types := bytestream.List(r, func() string {
		start := r.Rest
		_, _, _ = r.Byte(), r.Bytes(), r.Bytes() // functionType, parameters, results
		return string(start[:len(start)-len(r.Rest)])
	})
	wanted := bytestream.Writer{functionType}
	wanted.Bytes(parameters)
	wanted.Bytes([]byte{wasm.I32})
	if !slices.Contains(types, string(wanted)) {
		types = append(types, string(wanted))
		m.sections[wasm.Types] = vector(types, func(w *bytestream.Writer, t string) { *w = append(*w, t...) })
	}
	return byte(slices.Index(types, string(wanted)))
}

// addFunction appends a function that gives an i32, and returns its index.
func (m *module) addFunction(name string, parameters []byte, f wasm.Function) int64 {
	r := bytestream.Reader{Rest: m.sections[wasm.Functions]}
	var types bytestream.Writer
	types.Uint(r.Uint() + 1)
	m.sections[wasm.Functions] = append(append(types, r.Rest...), m.typeOf(parameters))
	m.functions, m.names = append(m.functions, f), append(m.names, name)
	return int64(len(m.functions) - 1)
}

func (m *module) defines(function string) bool { return slices.Contains(m.names, function) }

// indices returns the numbers of functions that the module must define.
func (m *module) indices(functions ...string) ([]int64, error) {
	var found []int64
	for _, name := range functions {
		i := slices.Index(m.names, name)
		if i < 0 {
			return nil, errors.New("the module lacks " + name)
		}
		found = append(found, int64(i))
	}
	return found, nil
}

func vector[T any](items []T, write func(w *bytestream.Writer, item T)) []byte {
	var w bytestream.Writer
	w.Uint(uint64(len(items)))
	for _, item := range items {
		write(&w, item)
	}
	return w
}

func (m *module) encode() []byte {
	sections := m.sections
	sections[wasm.Globals] = vector(m.globals, func(w *bytestream.Writer, g global) {
		const mutable = 1
		if g.kind == wasm.I32 {
			*w = append(*w, g.kind, mutable, byte(wasm.I32Const))
		} else {
			*w = append(*w, g.kind, mutable, byte(wasm.I64Const))
		}
		w.Int(g.value)
		*w = append(*w, byte(wasm.End))
	})
	sections[wasm.Exports] = vector(m.exports, func(w *bytestream.Writer, e export) {
		w.String(e.name)
		w.Uint(uint64(e.kind))
		w.Uint(e.index)
	})
	sections[wasm.Code] = vector(m.functions[len(m.imports):], func(w *bytestream.Writer, f wasm.Function) { w.Bytes(f.Encode()) })
	file := []byte(wasm.Header)
	for id, content := range sections {
		if content != nil {
			file = wasm.AppendSection(file, wasm.SectionID(id), content)
		}
	}
	if m.nameSection != nil {
		file = wasm.AppendSection(file, wasm.Custom, m.nameSection)
	}
	return file
}
