// Package builtins_test checks the built-in library on the strict simulator,
// whose math unit errs as far as the hardware's manual allows.
package builtins_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"clhost/abi"
	compiler "clhost/compiler-wasm"
	"clhost/test/kerneltest"
)

var (
	effort = flag.Int("effort", 1, "multiplies the number of random arguments")
	model  = flag.String("device", "cfl", "the simulated GPU, of Gen8 or later")
)

const groupSize = 43

// probe is a kernel body that turns the ulongs a, b and c into the ulong result.
type probe struct {
	name, code string
	inputs     [][3]uint64
	// check says what is wrong with a result, if anything.
	check func(in [3]uint64, out uint64) string
	// summary, if set, is logged at the end.
	summary func() string
}

func equals(want func(in [3]uint64) uint64) func([3]uint64, uint64) string {
	return func(in [3]uint64, out uint64) string {
		if want := want(in); out != want {
			return fmt.Sprintf("%#x: got %#x, want %#x", in, out, want)
		}
		return ""
	}
}

const probeKernel = `
kernel void probe%d(global const ulong *in, global ulong *out) {
	uint i = get_global_id(0);
	ulong a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2], result;
	%s
	out[i] = result;
}`

// runProbes builds the probes as one program, and checks each on its inputs.
func runProbes(t *testing.T, device, options string, probes []probe) {
	var source strings.Builder
	source.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n")
	for i, p := range probes {
		fmt.Fprintf(&source, probeKernel, i, p.code)
	}
	native := kerneltest.Native(func(r *abi.Request) *abi.Reply { return compiler.Compile(r, nil) })
	program := kerneltest.Open(t, native, device).Build(source.String(), fmt.Sprint(options, " -DGROUP_SIZE=", groupSize))
	for i, p := range probes {
		groups := (len(p.inputs) + groupSize - 1) / groupSize
		in, out := make([][3]uint64, groups*groupSize), make([]uint64, groups*groupSize)
		copy(in, p.inputs)
		if _, err := program.Launch(fmt.Sprint("probe", i), kerneltest.Groups(groups, groupSize), in, out); err != nil {
			t.Errorf("%s: %v", p.name, err)
			continue
		}
		failures := 0
		for j := 0; j < len(p.inputs) && failures < 3; j++ {
			if fault := p.check(in[j], out[j]); fault != "" {
				t.Errorf("%s: %s", p.name, fault)
				failures++
			}
		}
		if p.summary != nil {
			t.Logf("%s: %s", p.name, p.summary())
		}
	}
}
