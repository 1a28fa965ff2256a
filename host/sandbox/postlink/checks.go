package main

import (
	"maps"
	"slices"

	"clhost/host/sandbox/wasm"
)

// wazero checks an address with a branch around 40 bytes of code, unless the very same value has
// passed a check at as high an offset. So a base's first use is preceded by a probe of its highest
// offset. This file follows what wazero then knows, and keeps it from forgetting:
//
//   - At the head of a loop every value is a new one.
//   - After an if without an else, and after a br_table, it knows nothing.
//   - Where ways join, a local gives its old value only once, unless it is set again.

// checked maps each local that has passed a check to the probe that did it. It is nil in dead code.
type checked map[int64]int

// join is the end of a block or an if.
type join struct {
	checked checked
	ways    int
	// otherwise holds at an else that is yet to come.
	otherwise checked
	isLoop    bool
}

func (j *join) arrive(c checked) {
	switch {
	case c == nil || j.isLoop:
		return
	case j.ways == 0:
		j.checked = maps.Clone(c)
	default:
		keepCommon(j.checked, c)
	}
	j.ways++
}

type prober struct {
	reach map[int64]int64
	// lastUse is the place of each base's last use.
	lastUse map[int64]int
	checked checked
	open    []*join
	out     []instruction
}

// placeProbes replaces each getBase of structured code. reach is graph.reach.
func placeProbes(code []instruction, reach map[int64]int64) []instruction {
	p := prober{reach: reach, lastUse: map[int64]int{}, checked: checked{}}
	for place, in := range code {
		if in.Op == getBase {
			p.lastUse[in.Arg] = place
		}
	}
	for place, in := range code {
		p.step(place, in)
	}
	return p.out
}

func (p *prober) step(place int, in instruction) {
	switch in.Op {
	case getBase:
		p.probe(place, in.Arg)
		in.Op = wasm.LocalGet
	case wasm.LocalSet, wasm.LocalTee:
		delete(p.checked, in.Arg)
	case wasm.Block:
		p.open = append(p.open, &join{})
	case wasm.If:
		p.open = append(p.open, &join{otherwise: maps.Clone(p.checked)})
	case wasm.Loop:
		p.open = append(p.open, &join{isLoop: true})
		clear(p.checked)
	case wasm.Else:
		p.startElse()
	case wasm.End:
		p.end(place)
		return
	case wasm.BrIf:
		p.open[len(p.open)-1-int(in.Arg)].arrive(p.checked)
	case wasm.Br:
		p.open[len(p.open)-1-int(in.Arg)].arrive(p.checked)
		p.checked = nil
	case wasm.Return, wasm.Unreachable:
		p.checked = nil
	}
	p.out = append(p.out, in)
}

func (p *prober) probe(place int, local int64) {
	_, known := p.checked[local]
	if known || p.checked == nil || p.lastUse[local] == place {
		return
	}
	p.checked[local] = place
	p.out = append(p.out, opWith(wasm.LocalGet, local), opWith(wasm.LocalTee, local), opWith(wasm.I32Load8U, p.reach[local]-1), op(wasm.Drop))
}

func (p *prober) startElse() {
	j := p.open[len(p.open)-1]
	j.arrive(p.checked)
	p.checked, j.otherwise = j.otherwise, nil
}

func (p *prober) end(place int) {
	j := p.open[len(p.open)-1]
	if j.otherwise != nil {
		p.startElse()
		p.out = append(p.out, op(wasm.Else))
	}
	p.open, p.out = p.open[:len(p.open)-1], append(p.out, op(wasm.End))
	if j.isLoop {
		return
	}
	j.arrive(p.checked)
	p.checked = j.checked
	for _, local := range slices.Sorted(maps.Keys(p.checked)) {
		if p.lastUse[local] < place {
			delete(p.checked, local)
		} else if j.ways > 1 {
			p.out = append(p.out, opWith(wasm.LocalGet, local), opWith(wasm.LocalSet, local))
		}
	}
}
