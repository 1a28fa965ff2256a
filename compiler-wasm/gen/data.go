package gen

import (
	"clhost/abi/zebin"
	"clhost/compiler-wasm/gen/emit"
	"clhost/compiler-wasm/gen/lower"
	"clhost/compiler-wasm/ir"
)

// dataLayout places variables in the binary's segments as code and other variables come to name them.
type dataLayout struct {
	offsets []int64 // by variable, plus one
	placed  []int
	sizes   [zebin.SegmentCount]int64
}

// blockAlign lets a block read start at any variable.
const blockAlign = 4

func segmentOf(v *ir.Variable) zebin.Segment {
	switch {
	case v.Text:
		return zebin.StringSegment
	case v.Space == ir.Global:
		return zebin.GlobalSegment
	}
	return zebin.ConstSegment
}

// addressOf is a relocation to a variable, which it places if need be.
func (g *Generator) addressOf(index int) zebin.Relocation {
	d, variable := &g.data, &g.module.Variables[index]
	segment := segmentOf(variable)
	d.offsets = append(d.offsets, make([]int64, len(g.module.Variables)-len(d.offsets))...)
	if d.offsets[index] == 0 {
		align := max(variable.Align, blockAlign)
		at := (d.sizes[segment] + align - 1) &^ (align - 1)
		d.offsets[index], d.sizes[segment], d.placed = at+1, at+variable.Size, append(d.placed, index)
	}
	return zebin.Relocation{Type: zebin.Address64, Target: segment, Addend: d.offsets[index] - 1}
}

func (g *Generator) relocations(uses []emit.SymbolUse) []zebin.Relocation {
	var relocations []zebin.Relocation
	for _, use := range uses {
		r := g.addressOf(use.Half.Variable())
		r.Offset, r.Type, r.Addend = uint64(use.Offset), zebin.AddressLow32, r.Addend+use.Addend
		if use.Half.High() {
			r.Type = zebin.AddressHigh32
		}
		relocations = append(relocations, r)
	}
	return relocations
}

// writeData fills the segments. Global variables are kept even if no kernel names them.
func (g *Generator) writeData() {
	for index := range g.module.Variables {
		if g.module.Variables[index].Space == ir.Global {
			g.addressOf(index)
		}
	}
	// The list grows as pointers reach further variables.
	for k := 0; k < len(g.data.placed); k++ {
		variable, self := &g.module.Variables[g.data.placed[k]], g.addressOf(g.data.placed[k])
		data := &g.Program.Data[self.Target]
		data.Bytes = append(data.Bytes, make([]byte, self.Addend+variable.Size-int64(len(data.Bytes)))...)
		copy(data.Bytes[self.Addend:], variable.Data)
		for _, pointer := range variable.Pointers {
			r := g.addressOf(pointer.Target)
			r.Offset, r.Addend = uint64(self.Addend+pointer.Offset), r.Addend+pointer.Addend
			data.Relocations = append(data.Relocations, r)
		}
		if variable.Name != "" && !variable.Text {
			symbol := zebin.Symbol{Name: variable.Name, Segment: self.Target, Offset: uint64(self.Addend), Size: uint64(variable.Size)}
			g.Program.Symbols = append(g.Program.Symbols, symbol)
		}
	}
	if constants := &g.Program.Data[zebin.ConstSegment]; len(constants.Bytes) > 0 {
		constants.Bytes = append(constants.Bytes, make([]byte, lower.TableStep)...) // the last table is read in whole steps
	}
}
