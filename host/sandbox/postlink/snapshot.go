package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tetratelabs/wazero"

	"clhost/abi/bytestream"
	"clhost/host/sandbox/wasi"
	"clhost/host/sandbox/wasm"
)

// runtimeSettings are read by Go's runtime while it initialises, so they last for every build.
// Near the default memory limit, the collector no longer lets the heap double.
var runtimeSettings = []string{"GOGC=100", "GOMEMLIMIT=640MiB", "GODEBUG=gcshrinkstackoff=1,gcstoptheworld=1"}

// snapshot is the guest's state after its initialisation.
type snapshot struct {
	memory  []byte
	globals []int64
}

// initialise runs the guest's runtime start and package initialisers.
func initialise(m *module) (*snapshot, error) {
	exposed := *m
	exposed.exports = slices.Clone(m.exports)
	for i := range m.globals {
		exposed.exports = append(exposed.exports, export{strconv.Itoa(i), globalKind, uint64(i)})
	}
	system := &wasi.System{Environment: runtimeSettings, Yield: func() error { return nil }}
	ctx := wasi.With(context.Background(), system)
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	compiled, err := runtime.CompileModule(ctx, exposed.encode())
	if err != nil {
		return nil, err
	}
	if err := wasi.Provide(ctx, runtime, compiled); err != nil {
		return nil, err
	}
	guest, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithStartFunctions("_initialize"))
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, system.Stderr)
	}
	s := &snapshot{}
	s.memory, _ = guest.Memory().Read(0, guest.Memory().Size())
	for i := range m.globals {
		s.globals = append(s.globals, int64(guest.ExportedGlobal(strconv.Itoa(i)).Get()))
	}
	return s, nil
}

// startFrom makes the module a WASI command that starts in the snapshot's state.
func (m *module) startFrom(s *snapshot) error {
	for i, value := range s.globals {
		m.globals[i].value = value
	}
	m.exports = slices.DeleteFunc(m.exports, func(e export) bool { return e.name != "start" && e.kind != memoryKind })
	start := slices.IndexFunc(m.exports, func(e export) bool { return e.kind == functionKind })
	if start < 0 {
		return errors.New("the module does not export start")
	}
	m.exports[start].name = "_start"

	memories := bytestream.Writer{1, 0} // one memory, without a maximum
	memories.Uint(uint64((len(s.memory) + probeSlack) / wasm.PageBytes))
	m.sections[wasm.Memories] = memories
	var segments []wasm.Segment
	for _, e := range usedRanges(s.memory) {
		segments = append(segments, wasm.Segment{Address: e.Offset, Bytes: s.memory[e.Offset:][:e.Size]})
	}
	m.sections[wasm.Data] = wasm.DataSection(segments)
	return nil
}

// usedRanges covers the memory's nonzero bytes with few ranges.
func usedRanges(memory []byte) []wasm.Extent {
	var zeros [1024]byte
	var ranges []wasm.Extent
	for offset := int64(0); offset < int64(len(memory)); offset += int64(len(zeros)) {
		if bytes.HasPrefix(memory[offset:], zeros[:]) {
			continue
		}
		if n := len(ranges); n == 0 || ranges[n-1].Offset+ranges[n-1].Size < offset {
			ranges = append(ranges, wasm.Extent{Offset: offset})
		}
		ranges[len(ranges)-1].Size += int64(len(zeros))
	}
	return ranges
}
