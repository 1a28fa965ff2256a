package main

import (
	"errors"
	"slices"

	"clhost/abi/bytestream"
	"clhost/host/sandbox/wasm"
)

// Go puts all of its thousands of functions in a table, which an engine fills anew for each
// build. One function that branches to a direct call does the same work at no cost to the start.

// goType is the type of Go's functions, which take the block at which to resume, and give whether they have unwound.
const goType = 0

// replaceTable turns each call_indirect into a call of a dispatcher, and drops the table.
func (m *module) replaceTable() error {
	r := &bytestream.Reader{Rest: m.sections[wasm.Elements]}
	segments, _, first, _ := r.Uint(), r.Take(2), r.Int(), r.Byte() // table 0, i32.const first, end
	table := bytestream.List(r, r.Uint)
	if r.Failed || segments != 1 {
		return errors.New("the module's table is not as Go's linker writes it")
	}
	dispatcher := int64(len(m.functions))
	for i := len(m.imports); i < len(m.functions); i++ {
		f := &m.functions[i]
		for k, in := range f.Code {
			if in.Op == wasm.CallIndirect && in.Arg != goType {
				return errors.New(m.names[i] + " calls a function of another type through the table")
			} else if in.Op == wasm.CallIndirect {
				f.Code[k] = opWith(wasm.Call, dispatcher)
			}
		}
	}
	m.addFunction("dispatch", []byte{wasm.I32, wasm.I32}, m.dispatcher(first, table))
	m.sections[wasm.Tables], m.sections[wasm.Elements] = nil, nil
	return nil
}

// dispatcher traps where call_indirect would: outside the table, and at a function of another type.
func (m *module) dispatcher(first int64, table []uint64) wasm.Function {
	const pc, place = 0, 1
	r := &bytestream.Reader{Rest: m.sections[wasm.Functions]}
	types := bytestream.List(r, r.Uint)
	code := slices.Repeat([]instruction{opWith(wasm.Block, wasm.Void)}, len(table)+1)
	branch := op(wasm.BrTable)
	for depth := range int64(len(table) + 1) {
		branch.Depths = append(branch.Depths, depth)
	}
	code = append(code, opWith(wasm.LocalGet, place), opWith(wasm.I32Const, first), op(wasm.I32Sub), branch)
	for _, function := range table {
		code = append(code, op(wasm.End))
		if types[int(function)-len(m.imports)] == goType {
			code = append(code, opWith(wasm.LocalGet, pc), opWith(wasm.Call, int64(function)), op(wasm.Return))
		} else {
			code = append(code, op(wasm.Unreachable))
		}
	}
	return wasm.Function{Code: append(code, op(wasm.End), op(wasm.Unreachable))}
}
