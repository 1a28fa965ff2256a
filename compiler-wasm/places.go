package compiler

import (
	"clhost/abi"
	"clhost/abi/zebin"
	"clhost/compiler-wasm/ir"
)

// placeWriter spells a Loc for a listing: FILE:LINE, and under WantCalls "\tin FILE:LINE" for each call around it.
func placeWriter(module *ir.Module) func(text []byte, loc ir.Loc) []byte {
	var lines []ir.Loc
	return func(text []byte, loc ir.Loc) []byte {
		lines = module.Calls.AppendLines(lines[:0], loc)
		for i, line := range lines {
			if i > 0 {
				text = append(text, "\tin "...)
			}
			text = abi.AppendPlace(text, module.Files[line.File()], line.Line())
		}
		return text
	}
}

func locOf(line zebin.Line) ir.Loc { return ir.NewLoc(int(line.File), line.Line) }

// forgetCalls makes the line tables what they would be without WantCalls.
func forgetCalls(calls *ir.Calls, program *zebin.Program) {
	for i := range program.Kernels {
		k := &program.Kernels[i]
		k.Lines = ownLines(calls, k.Lines)
		if k.Narrow != nil {
			k.Narrow.Lines = ownLines(calls, k.Narrow.Lines)
		}
	}
}

func ownLines(calls *ir.Calls, lines []zebin.Line) []zebin.Line {
	kept, previous := lines[:0], ir.Loc(0)
	for _, line := range lines {
		own := calls.Own(locOf(line))
		if own != previous {
			kept = append(kept, zebin.Line{Offset: line.Offset, File: uint32(own.File()), Line: own.Line()})
		}
		previous = own
	}
	return kept
}
