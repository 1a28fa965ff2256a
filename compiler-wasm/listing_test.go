package compiler_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"clhost/abi"
	"clhost/compiler-wasm/ir/irtext"
	"clhost/compiler-wasm/spirv"
	"clhost/compiler-wasm/spirv/spirvtest"
)

func report(t *testing.T, action abi.Action, want abi.Output, source string) *abi.Reply {
	reply := native.Compile(&abi.Request{
		Action: action, Device: "cfl", Options: "-cl-std=CL3.0", Want: want, Inputs: []abi.File{{Name: "k.cl", Data: []byte(source)}},
	})
	require.True(t, reply.OK, reply.Log)
	return reply
}

func TestListingsNameSourceLines(t *testing.T) {
	reply := report(t, abi.Build, abi.WantAssembly|abi.WantDumps|abi.WantSPIRVText|abi.WantSignatures,
		"typedef float real; kernel void k(global const real *in, global float *out) {\nfloat x = in[get_global_id(0)];\nx = native_sin(x);\n*out = x; }")
	k := reply.Kernels[0]
	assert.Regexp(t, `// k.cl:3\n *math.sin`, k.Assembly)
	assert.Equal(t, abi.Parameter{Name: "in", Type: "float*", Space: "__global", Const: true, Size: 8}, k.Parameters[0])
	assert.Regexp(t, `OpLine .* ; k.cl:3\n(.*OpLoad.*\n)?.* OpExtInst %f32 %OpenCL_std native_sin `, string(reply.Dumps[0].Data))
	optimised := string(reply.Dumps[len(reply.Dumps)/2].Data)
	assert.Regexp(t, `; k.cl:3\n.*sin`, optimised)
	_, err := irtext.ParseFunc(optimised)
	assert.NoError(t, err)

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.asm"), []byte(k.Assembly), 0o600))
	output, err := exec.Command("iga64", "-a", "-p=9", filepath.Join(dir, "k.asm"), "-o", filepath.Join(dir, "k")).CombinedOutput()
	assert.NoError(t, err, "%s", output)
	assert.Equal(t, "a?mov:7", string(abi.AppendPlace(nil, "a\nmov", 7)))
}

// renumbered gives a module's instructions with ids in order of appearance, as an assembler numbers them.
func renumbered(t *testing.T, words []uint32) []uint32 {
	m, err := spirv.Index(slices.Clone(words))
	require.NoError(t, err)
	numbers := map[uint32]uint32{}
	for at := spirv.HeaderWords; at < len(words); at += len(m.At(at)) {
		in := m.At(at)
		const wordsInCase = 2 // the switches below are on a long
		for _, i := range in.IDOperands(nil, wordsInCase, true) {
			if numbers[in[i]] == 0 {
				numbers[in[i]] = uint32(len(numbers) + 1)
			}
			in[i] = numbers[in[i]]
		}
	}
	return m.Words[spirv.HeaderWords:]
}

func TestSPIRVTextAssembles(t *testing.T) {
	for _, source := range []string{
		`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		struct S { char a; double b[3]; };
		__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k(global half *h, global volatile float *f, struct S s, long n) {
			h[0] = 0.1h; f[0] = -1e-3f; f[1] = INFINITY; f[2] = s.b[n] * 0.3; f[3] = convert_int_sat_rtp(f[4]);
			vstore_half4_rtz(vload4(1, (global float *)f).wzyx, 0, h);
			switch (n) { case 1L << 40: printf("a \"%d\"\\\n", -1); }
			for (int f32 = 0; f32 < n; f32++) { int f32 = 2; barrier(CLK_LOCAL_MEM_FENCE); f[5] += f32; }
		}`,
		`kernel void k(read_only image2d_t in, write_only image3d_t out, global int *p) {
			const sampler_t s = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
			write_imagef(out, (int4)(atomic_inc(p)), read_imagef(in, s, (float2)(sub_group_reduce_add(*p))));
		}`,
	} {
		reply := report(t, abi.Compile, abi.WantSPIRVText, source)
		words, err := spirv.Words(reply.SPIRV)
		require.NoError(t, err)
		text := string(reply.Dumps[0].Data)
		assert.Equal(t, renumbered(t, words), renumbered(t, spirvtest.Assemble(t, text)), text)
		assert.LessOrEqual(t, strings.Count(text, "!0x"), 1, "only infinity has no name")

		rapid.Check(t, func(t *rapid.T) {
			damaged := slices.Clone(words)
			damaged[rapid.IntRange(spirv.HeaderWords, len(words)-1).Draw(t, "at")] = rapid.Uint32().Draw(t, "word")
			if m, err := spirv.Index(damaged); err == nil {
				assert.NotEmpty(t, m.Text())
			}
		})
	}
}

func TestSignaturesOfSPIRV(t *testing.T) {
	module := report(t, abi.Compile, 0, `struct S { int a; }; kernel void k(int n, global float4 *p, struct S s, read_only image2d_array_t i, sampler_t t) {
		p[n] = read_imagef(i, t, (int4)(s.a)); }`).SPIRV
	var types []string
	for _, p := range report(t, abi.Build, abi.WantSignatures, string(module)).Kernels[0].Parameters {
		types = append(types, p.Type)
	}
	assert.Equal(t, []string{"int", "float4*", "struct", "image2d_array_t", "sampler_t"}, types)
}
