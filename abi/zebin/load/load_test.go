package load

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi/zebin"
)

func sample() *zebin.Program {
	return &zebin.Program{
		ProductFamily: 20, Device: "cfl", Compiler: zebin.CompilerID, Options: "-w", SPIRV: []byte{1, 2, 3, 4}, Files: []string{"a.cl"},
		Data: [zebin.SegmentCount]zebin.Data{
			{Bytes: make([]byte, 16), Relocations: []zebin.Relocation{{Offset: 8, Type: zebin.Address64, Target: zebin.GlobalSegment, Addend: 2}}},
			{Bytes: []byte{1, 2, 3, 4}},
		},
		Symbols: []zebin.Symbol{{Name: "counter", Segment: zebin.GlobalSegment, Size: 4}},
		Kernels: []zebin.Kernel{{
			Name: "null", Code: make([]byte, 32), Env: zebin.ExecutionEnv{SIMD: 8, Registers: 128},
			Relocations: []zebin.Relocation{{Offset: 12, Type: zebin.AddressHigh32, Addend: -4}},
			Payload:     []zebin.PayloadArg{{Type: zebin.ByPointer, Size: 8, Mode: zebin.Stateless, Space: zebin.Global, Access: zebin.ReadOnly}},
			PerThread:   []zebin.PerThreadArg{{Type: zebin.LocalID, Size: 64}},
			Memory:      []zebin.MemoryBuffer{zebin.Scratch(1024), zebin.Private(100)},
			Args:        []zebin.ArgInfo{{Name: "naïve\"\n- x: #", AddressQualifier: "__global", TypeName: "struct s*", TypeQualifiers: "const restrict", Size: 8}},
			Lines:       []zebin.Line{{Offset: 0, Line: 7}, {Offset: 16, Line: 3}},
		}},
	}
}

func TestRoundTrip(t *testing.T) {
	got, err := Program(zebin.Write(sample()))
	require.NoError(t, err)
	assert.Equal(t, sample(), got)

	k := &got.Kernels[0]
	assert.Equal(t, []uint32{32, 2, 1024, 800}, []uint32{k.CrossThreadBytes(), k.LocalIDDimensions(), k.ScratchBytes(), k.PrivateBytes()})
	for offset, want := range map[uint32]uint32{0: 7, 8: 7, 16: 3, 24: 3} {
		line, _ := k.LineAt(offset)
		assert.Equal(t, want, line.Line)
	}
	zebin.Relocate(k.Code, k.Relocations, [zebin.SegmentCount]uint64{7 << 32})
	assert.Equal(t, uint32(6), binary.LittleEndian.Uint32(k.Code[12:]))
}

func narrowSample() *zebin.Program {
	p := sample()
	k := &p.Kernels[0]
	k.Env.SIMD, k.PerThread[0].Size, k.Memory = 32, 128, nil
	k.Narrow = &zebin.NarrowCode{
		SIMD: 16, ScratchBytes: 2048, Code: make([]byte, 16), Lines: []zebin.Line{{Offset: 8, Line: 5}},
		Relocations: []zebin.Relocation{{Offset: 4, Type: zebin.AddressHigh32, Target: zebin.GlobalSegment, Addend: -8}},
	}
	return p
}

func TestNarrowCodeRoundTrip(t *testing.T) {
	got, err := Program(zebin.Write(narrowSample()))
	require.NoError(t, err)
	assert.Equal(t, narrowSample(), got)

	k := got.Kernels[0].Narrowed()
	assert.Equal(t, []uint32{16, 2, 2048}, []uint32{k.Env.SIMD, k.LocalIDDimensions(), k.ScratchBytes()})
}

func TestDamagedNarrowCodeIsRefused(t *testing.T) {
	for what, damage := range map[string]func(k *zebin.Kernel){
		"odd width":      func(k *zebin.Kernel) { k.Narrow.SIMD = 3 },
		"no narrower":    func(k *zebin.Kernel) { k.Narrow.SIMD = 32 },
		"no code":        func(k *zebin.Kernel) { k.Narrow = &zebin.NarrowCode{SIMD: 16} },
		"scratch space":  func(k *zebin.Kernel) { k.Narrow.ScratchBytes = 1 << 31 },
		"patch's place":  func(k *zebin.Kernel) { k.Narrow.Relocations[0].Offset = 13 },
		"patch's target": func(k *zebin.Kernel) { k.Narrow.Relocations[0].Target = zebin.SegmentCount },
		"line":           func(k *zebin.Kernel) { k.Narrow.Lines[0].File = 1 },
		"private memory": func(k *zebin.Kernel) { k.Memory = []zebin.MemoryBuffer{zebin.Private(100)} },
	} {
		p := narrowSample()
		damage(&p.Kernels[0])
		_, err := Program(zebin.Write(p))
		assert.ErrorContains(t, err, "damaged", what)
	}
}

func TestRefusals(t *testing.T) {
	for message, damage := range map[string]func(p *zebin.Program, k *zebin.Kernel){
		"names no device":       func(p *zebin.Program, _ *zebin.Kernel) { p.ProductFamily = 0 },
		"two kernels":           func(p *zebin.Program, k *zebin.Kernel) { p.Kernels = append(p.Kernels, *k) },
		"code is missing":       func(_ *zebin.Program, k *zebin.Kernel) { k.Code, k.Relocations = nil, nil },
		"SIMD width":            func(_ *zebin.Program, k *zebin.Kernel) { k.Env.SIMD = 3 },
		"bad relocation":        func(_ *zebin.Program, k *zebin.Kernel) { k.Relocations[0].Offset = 1<<64 - 2 },
		"not program data":      func(_ *zebin.Program, k *zebin.Kernel) { k.Relocations[0].Target = zebin.StringSegment },
		"outside the registers": func(_ *zebin.Program, k *zebin.Kernel) { k.Payload[0].Offset = 1<<32 - 4 },
		"arguments":             func(_ *zebin.Program, k *zebin.Kernel) { k.Payload[0].Index = 1 << 30 },
		"not a valid":           func(_ *zebin.Program, k *zebin.Kernel) { k.Payload[0].Size = 2 },
		"binding":               func(_ *zebin.Program, k *zebin.Kernel) { k.BindingTable = []zebin.Binding{{Index: 1}} },
		"not available":         func(_ *zebin.Program, k *zebin.Kernel) { k.Memory[1].Size = 1 << 31 },
		"is no pointer": func(_ *zebin.Program, k *zebin.Kernel) {
			k.Payload = append(k.Payload, zebin.PayloadArg{Type: zebin.LocalSize, Size: 12, Mode: zebin.Stateless})
		},
		"arguments exceed": func(_ *zebin.Program, k *zebin.Kernel) { k.Args[0].Size = 1<<32 - 1 },
		"damaged":          func(_ *zebin.Program, k *zebin.Kernel) { k.Lines[0].File = 1 },
	} {
		p := sample()
		damage(p, &p.Kernels[0])
		_, err := Program(zebin.Write(p))
		assert.ErrorContains(t, err, message)
	}
}

func TestCostlyMetadataIsRefused(t *testing.T) {
	const lastArgument = "payload_arguments: [{arg_type: arg_byvalue, arg_index: 2047}]"
	for text, message := range map[string]string{
		strings.Repeat("a: 1\n", 50_000): "too many keys",
		"a: 1\na: 2":                     "repeated key",
		"a: &x [1]\nkernels: *x":         "alias",
		"kernels: [" + strings.Repeat("1,", maxEntries) + "]": "limit",
		"kernels: [" + strings.Repeat("{},", 100_000) + "]":   "limit",
		"kernels: [1, 2]": "cannot unmarshal",
		`{version: "1.15", kernels: [{name: a, ` + lastArgument + `}, {name: b, ` + lastArgument + `}]}`: "more arguments than it describes",
	} {
		_, err := readInfo([]byte(text))
		assert.ErrorContains(t, err, message)
	}
}

func TestIntelsBinary(t *testing.T) {
	dir := t.TempDir()
	run := func(name string, args ...string) string {
		output, err := exec.Command(name, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run("ocloc", "compile", "-file", "testdata/everything.cl", "-device", "cfl", "--format", "zebin",
		"-options", "-cl-std=CL2.0 -cl-kernel-arg-info", "-out_dir", dir, "-output", "intel", "-output_no_suffix")
	data, err := os.ReadFile(filepath.Join(dir, "intel"))
	require.NoError(t, err)
	p, err := Program(data)
	require.NoError(t, err)

	require.Len(t, p.Kernels, 2)
	k := &p.Kernels[0]
	assert.Empty(t, p.Compiler)
	assert.Equal(t, zebin.Attributes{ReqdWorkGroupSize: [3]uint32{32, 4, 1}, VecTypeHint: "float4"}, k.Attributes)
	assert.Equal(t, zebin.ArgInfo{Name: "out", AddressQualifier: "__global", TypeName: "float*", TypeQualifiers: "restrict", Size: 8}, k.Args[0])
	assert.Equal(t, []zebin.InlineSampler{{Index: 1, Addressing: zebin.AddressRepeat, Filter: zebin.FilterLinear, Normalized: true}}, k.InlineSamplers)
	assert.Equal(t, []zebin.Relocation{{Offset: 16, Type: zebin.Address64, Target: zebin.ConstSegment, Addend: 4}}, p.Data[zebin.ConstSegment].Relocations)
	assert.Contains(t, string(p.Data[zebin.StringSegment].Bytes), "item %d\n\x00")

	// Written again by us, it means the same to us and to Intel.
	for _, segment := range p.Data {
		for _, r := range segment.Relocations {
			clear(segment.Bytes[r.Offset:][:r.Type.Size()])
		}
	}
	ours := filepath.Join(dir, "ours")
	require.NoError(t, os.WriteFile(ours, zebin.Write(p), 0o600))
	again, err := Program(zebin.Write(p))
	require.NoError(t, err)
	p.Compiler = zebin.CompilerID
	assert.Equal(t, p, again)
	verdict := run("ocloc", "validate", "-file", ours)
	assert.Contains(t, verdict, "Binary is VALID")
	assert.Contains(t, verdict, "Kernel #0 named everything:")
	assert.NotContains(t, verdict, "Unknown entry")
	assert.NotRegexp(t, "Warning|Error", run("readelf", "--all", ours))
}

func FuzzProgram(f *testing.F) {
	f.Add(zebin.Write(sample()))
	f.Add(zebin.Write(narrowSample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Program(data)
		if err != nil {
			return
		}
		for _, segment := range p.Data {
			zebin.Relocate(append([]byte{}, segment.Bytes...), segment.Relocations, [zebin.SegmentCount]uint64{})
		}
		for _, k := range p.Kernels {
			zebin.Relocate(append([]byte{}, k.Code...), k.Relocations, [zebin.SegmentCount]uint64{})
			if n := k.Narrow; n != nil {
				zebin.Relocate(append([]byte{}, n.Code...), n.Relocations, [zebin.SegmentCount]uint64{})
			}
			for _, a := range k.Payload {
				require.LessOrEqual(t, a.Offset+a.Size, k.CrossThreadBytes())
				require.True(t, !a.Type.OfArgument() || int(a.Index) < len(k.Args))
			}
		}
	})
}
