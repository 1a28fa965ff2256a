package compiler_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/abi"
	compiler "clhost/compiler-wasm"
	"clhost/compiler-wasm/spirv"
)

// Changed bytes seldom leave a program that reaches the back end. So these
// targets also take edits, which put one part of the input in the place of a
// like one, and a number that picks the device and options.

func build(input []byte, setting uint8, want abi.Output) *abi.Reply {
	devices := []string{"cfl", "hsw", "icllp", "bdw", "ivb"}
	options := []string{"", "-cl-opt-disable", "-cl-fast-relaxed-math", "-g"}
	return compiler.Compile(&abi.Request{
		Device: devices[int(setting)%len(devices)], Options: "-cl-std=CL3.0 " + options[int(setting)%len(options)],
		Inputs: []abi.File{{Name: "k.cl", Data: input}}, Want: want,
	}, nil)
}

func seedKernels(f *testing.F) (sources [][]byte) {
	const quickToBuild = 4 << 10
	paths, err := filepath.Glob("../test/kernels/*.cl")
	require.NoError(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		if len(text) < quickToBuild {
			sources = append(sources, text)
		}
	}
	return sources
}

// substitute applies edits to the parts that have a kind.
func substitute[Part any](parts []Part, kinds []int, edits []byte) {
	var places []int
	byKind := map[int][]Part{}
	for i, kind := range kinds {
		if kind != 0 {
			places, byKind[kind] = append(places, i), append(byKind[kind], parts[i])
		}
	}
	for ; len(edits) >= 4 && len(places) > 0; edits = edits[4:] {
		at := places[int(binary.LittleEndian.Uint16(edits))%len(places)]
		like := byKind[kinds[at]]
		parts[at] = like[int(binary.LittleEndian.Uint16(edits[2:]))%len(like)]
	}
}

// sourceParts has a group for each kind: types, called names, other names, numbers and operators.
var sourceParts = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|((?:u?(?:char|short|int|long)|half|float|double|bool)\d*\b)|` +
	`(\w+\()|([A-Za-z_]\w*)|(\d[\w.]*)|([-+*/%&|^<>=!~]+)|\s+|.`)

func editSource(text string, edits []byte) string {
	var parts []string
	var kinds []int
	for _, groups := range sourceParts.FindAllStringSubmatch(text, -1) {
		parts, kinds = append(parts, groups[0]), append(kinds, 1+slices.Index(groups[1:], groups[0]))
	}
	substitute(parts, kinds, edits)
	return strings.Join(parts, "")
}

// FuzzSource wants a binary that passes every verifier, or an error that is the source's fault.
func FuzzSource(f *testing.F) {
	for i, text := range seedKernels(f) {
		f.Add(string(text), []byte{byte(i), 1, 2, 3}, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, edits []byte, setting uint8) {
		text = editSource(text, edits)
		for _, d := range build([]byte(text), setting, abi.WantVerify).Diagnostics {
			require.NotRegexp(t, "^(internal compiler error|invalid SPIR-V)", d.Message, text)
		}
	})
}

// FuzzSPIRV wants the same of any module. Words are alike if they have the same place after the same opcode.
func FuzzSPIRV(f *testing.F) {
	for i, text := range seedKernels(f) {
		f.Add(build(text, 0, 0).SPIRV, []byte{byte(i), 1, 2, 3}, uint8(i))
	}
	f.Fuzz(func(t *testing.T, module, edits []byte, setting uint8) {
		words, err := spirv.Words(module)
		if err != nil {
			return
		}
		kinds := make([]int, len(words))
		for at, head := spirv.HeaderWords, spirv.HeaderWords; at < len(words); at++ {
			if length := int(words[head] >> 16); at >= head+length {
				head = at
			}
			if kinds[at] = int(words[head]>>16) << 16; at > head {
				kinds[at] = (at-head)<<32 | int(uint16(words[head]))
			}
		}
		substitute(words, kinds, edits)
		require.NotContains(t, build(spirv.Bytes(words), setting, abi.WantVerify|abi.WantSPIRVText).Log, "internal compiler error")
	})
}
