package link_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/compiler-wasm/ir"
	"clhost/compiler-wasm/library"
	"clhost/compiler-wasm/spirv"
	"clhost/compiler-wasm/spirv/link"
	"clhost/compiler-wasm/spirv/read"
	"clhost/compiler-wasm/spirv/spirvtest"
)

const node = `OpTypeForwardPointer %nodep CrossWorkgroup; %node = OpTypeStruct %int %nodep
	%nodep = OpTypePointer CrossWorkgroup %node; %takes_node = OpTypeFunction %void %nodep;`

// caller has a kernel that imports two functions and two variables, and a pointer to one of those.
func caller(t testing.TB) []uint32 {
	return spirvtest.Module(t, `OpEntryPoint Kernel %k "k" %count %table %alias; OpName %k "k"; OpName %set "set"
		OpDecorate %set LinkageAttributes "set" Import; OpDecorate %visit LinkageAttributes "visit" Import
		OpDecorate %count LinkageAttributes "count" Import; OpDecorate %table LinkageAttributes "table" Import`,
		node+`%count = OpVariable %intp CrossWorkgroup; %table = OpVariable %intp CrossWorkgroup
		%intpp = OpTypePointer CrossWorkgroup %intp; %alias = OpVariable %intpp CrossWorkgroup %table
		%set = OpFunction %void None %takes_intp; %a = OpFunctionParameter %intp; OpFunctionEnd
		%visit = OpFunction %void None %takes_node; %b = OpFunctionParameter %nodep; OpFunctionEnd
		%k = OpFunction %void None %takes_node; %p = OpFunctionParameter %nodep; %entry = OpLabel
		%q = OpLoad %intp %alias; %c1 = OpFunctionCall %void %set %count; %c2 = OpFunctionCall %void %set %q
		%c3 = OpFunctionCall %void %visit %p; OpReturn; OpFunctionEnd`)
}

func functions(t testing.TB) []uint32 {
	return spirvtest.Module(t, `OpDecorate %set LinkageAttributes "set" Export; OpDecorate %visit LinkageAttributes "visit" Export`,
		node+`%big = OpConstant %long 5000000000
		%set = OpFunction %void None %takes_intp; %p = OpFunctionParameter %intp; %e1 = OpLabel
		OpSwitch %big %out 5000000000 %hit; %hit = OpLabel; OpStore %p %2i Aligned 4; OpBranch %out; %out = OpLabel; OpReturn; OpFunctionEnd
		%visit = OpFunction %void None %takes_node; %n = OpFunctionParameter %nodep; %e2 = OpLabel; OpReturn; OpFunctionEnd`)
}

func variables(t testing.TB) []uint32 {
	return spirvtest.Module(t, `OpDecorate %count LinkageAttributes "count" Export; OpDecorate %table LinkageAttributes "table" Export`,
		`%pair = OpTypeArray %int %2i; %pairp = OpTypePointer CrossWorkgroup %pair; %init = OpConstantComposite %pair %1i %2i
		%count = OpVariable %intp CrossWorkgroup %1i; %table = OpVariable %pairp CrossWorkgroup %init`)
}

func mustLink(t *testing.T, modules ...[]uint32) []uint32 {
	linked, err := link.Modules(modules)
	require.NoError(t, err)
	spirvtest.Validate(t, linked)
	return linked
}

func readModule(words []uint32) (*ir.Module, error) {
	return read.Module(words, library.Archive{0, 0, 0, 0}, &read.Options{})
}

func TestImportsMeetExportsInAnyOrder(t *testing.T) {
	k, f, v := caller(t), functions(t), variables(t)
	for _, linked := range [][]uint32{mustLink(t, k, f, v), mustLink(t, v, f, k), mustLink(t, mustLink(t, f, k), v)} {
		m, err := readModule(linked)
		require.NoError(t, err)
		byName := map[string]ir.Variable{}
		for _, v := range m.Variables {
			byName[v.Name] = v
		}
		require.Len(t, m.Variables, 3)
		require.Equal(t, []byte{1, 0, 0, 0}, byName["count"].Data)
		require.Equal(t, []byte{1, 0, 0, 0, 2, 0, 0, 0}, byName["table"].Data)
		require.Equal(t, "table", m.Variables[m.Variables[0].Pointers[0].Target].Name)
		for _, f := range m.Funcs {
			require.NotEmpty(t, f.Blocks)
			require.NoError(t, ir.Verify(f))
		}
	}
}

func TestOpenImportsAreNamed(t *testing.T) {
	_, err := readModule(mustLink(t, caller(t), variables(t)))
	require.EqualError(t, err, "undefined function 'set'")
	_, err = readModule(mustLink(t, caller(t), functions(t)))
	require.EqualError(t, err, "undefined variable 'count'")
}

func TestConflicts(t *testing.T) {
	k, f := caller(t), functions(t)
	other := spirvtest.Module(t, `OpDecorate %set LinkageAttributes "set" Export`, `%type = OpTypeFunction %void %float
		%set = OpFunction %void None %type; %x = OpFunctionParameter %float; %e = OpLabel; OpReturn; OpFunctionEnd`)
	for want, modules := range map[string][][]uint32{
		"'set' is defined in both objects 2 and 3":                    {k, f, f},
		"'set' has different types in objects 1 and 2":                {k, other},
		"kernel 'k' is defined in more than one object":               {k, k},
		"object 2: invalid SPIR-V: the module ends within a function": {k, f[:len(f)-1]},
	} {
		_, err := link.Modules(modules)
		require.EqualError(t, err, want)
	}
}

func FuzzLink(f *testing.F) {
	k, others := caller(f), [][]uint32{functions(f), variables(f)}
	f.Add(spirv.Bytes(k), spirv.Bytes(others[0]))
	f.Add(spirv.Bytes(others[1]), spirv.Bytes(k))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		first, _ := spirv.Words(a)
		second, _ := spirv.Words(b)
		if linked, err := link.Modules([][]uint32{first, second}); err == nil {
			_, _ = readModule(linked) // It may refuse, but must not panic.
		}
	})
}
