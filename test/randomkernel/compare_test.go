package randomkernel

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/abi"
	compiler "clhost/compiler-wasm"
	"clhost/host/cl"
	"clhost/test/kerneltest"
)

var (
	first           = flag.Uint64("first", 0, "the first seed")
	kernels         = flag.Uint64("kernels", 40, "how many kernels to try")
	callingKernels  = flag.Uint64("calls", 10, "how many kernels to try with their calls left out of line")
	arrayKernels    = flag.Uint64("arrays", 30, "how many kernels of private arrays and guarded loads to try")
	subgroupKernels = flag.Uint64("subgroups", 10, "how many kernels of sub-group operations to try")
	variety         = flag.Int("targets", 3, "on how many targets, taken in turn, each kernel runs")
	pocl            = flag.Bool("pocl", false, "compare with PoCL instead of with unoptimised code")
	checked         = flag.Bool("checked", false, "run the targets under the checker, which must find no error")
	shrink          = flag.Bool("shrink", true, "shrink a kernel that fails")
	file            = flag.String("file", "", "try this kernel on every target instead")
)

type job struct {
	Source                    string
	In                        []uint32
	N                         uint32
	Items, GroupSize, Outputs int
}

type launch struct{ groupSize, inputs, outputsPerItem int }

var (
	plainLaunch    = launch{GroupSize, InputLength, OutputsPerItem}
	subgroupLaunch = launch{SubgroupItems, SubgroupInputs, SubgroupOutputs}
)

func (l launch) job(source string) job {
	r := rand.New(rand.NewPCG(1, 1))
	j := job{Source: source, N: 0x9e3779b5, Items: Groups * l.groupSize, GroupSize: l.groupSize, Outputs: Groups * l.groupSize * l.outputsPerItem}
	for range l.inputs {
		j.In = append(j.In, r.Uint32()>>(r.IntN(3)*12))
	}
	return j
}

type runner interface {
	run(t *testing.T, j job) ([]uint64, error)
}

type target struct{ device, options string }

var targets = []target{
	{"cfl", "-clhost-simd=16"}, {"ivb", "-clhost-simd=8"}, {"icllp", ""}, {"hsw", "-clhost-simd=16"},
	{"bdw", "-clhost-simd=8"}, {"cfl", ""}, {"ivb", "-clhost-simd=16"}, {"icllp", "-clhost-simd=8"},
	{"bdw", "-clhost-simd=16"}, {"hsw", "-clhost-simd=8"}, {"bxt", ""}, {"cfl", "-clhost-simd=8"},
	{"icllp", "-clhost-simd=16"}, {"hsw", "-cl-opt-disable"}, {"cfl", "-clhost-simd=32"}, {"hsw", "-clhost-simd=32"},
	{"ivb", "-clhost-simd=32"},
}

var (
	unoptimised = target{"cfl", "-cl-opt-disable -clhost-simd=8"}
	inlined     = target{"cfl", "-clhost-skip=calls"}
)

var native = kerneltest.Native(func(request *abi.Request) *abi.Reply { return compiler.Compile(request, nil) })

func (target target) run(t *testing.T, j job) ([]uint64, error) { return target.runWith(t, native, j) }

// intel is Intel's compiler.
type intel struct{}

func (intel) run(t *testing.T, j job) ([]uint64, error) {
	return target{"cfl", "-cl-std=CL3.0 -DREFERENCE"}.runWith(t, kerneltest.Ocloc(t), j)
}

func (target target) runWith(t *testing.T, compiler cl.Compiler, j job) (out []uint64, err error) {
	// A subtest releases the device as soon as it ends.
	t.Run(target.device, func(t *testing.T) {
		var program *kerneltest.Program
		d := target.open(t, compiler)
		if program, err = d.TryBuild(j.Source, "-w "+target.options); err == nil {
			out = make([]uint64, j.Outputs)
			_, err = program.Launch("random", kerneltest.Groups(Groups, j.GroupSize), j.In, out, j.N)
		}
		if d.Found != nil && d.Found.Errors > 0 {
			err = fmt.Errorf("%v", d.Found.Findings)
		}
	})
	return out, err
}

func (target target) open(t *testing.T, compiler cl.Compiler) *kerneltest.Device {
	if *checked && compiler.ID() == native.ID() && target != unoptimised && target != inlined {
		return kerneltest.OpenChecked(t, compiler, target.device)
	}
	return kerneltest.Open(t, compiler, target.device)
}

// poclProcess is PoCL in a process of its own, which is started again if a kernel crashes it.
type poclProcess struct {
	jobs    *json.Encoder
	replies *json.Decoder
	stop    func() error
}

func (p *poclProcess) run(t *testing.T, j job) ([]uint64, error) {
	if p.stop == nil {
		command := exec.Command("/usr/bin/python3", "testdata/pocl.py")
		command.Env = append(os.Environ(), "POCL_KERNEL_CACHE=0")
		stdin, err := command.StdinPipe()
		require.NoError(t, err)
		stdout, err := command.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, command.Start())
		*p = poclProcess{json.NewEncoder(stdin), json.NewDecoder(stdout), func() error { return errors.Join(stdin.Close(), command.Wait()) }}
	}
	var reply struct {
		Out   []uint64
		Error string
	}
	if err := errors.Join(p.jobs.Encode(j), p.replies.Decode(&reply)); err != nil {
		err, p.stop = errors.Join(err, p.stop()), nil
		return nil, fmt.Errorf("PoCL ended: %w", err)
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply.Out, nil
}

// disagreement says how a target differs from the expected output, or is empty.
func disagreement(t *testing.T, target target, j job, want []uint64) string {
	got, err := target.run(t, j)
	if err != nil {
		return err.Error()
	}
	for i := range want {
		if got[i] != want[i] {
			return fmt.Sprintf("wrong result: work-items leave %#x in out[%d], not %#x", got[i], i, want[i])
		}
	}
	return ""
}

// kindOf is a problem without its particulars, so that shrinking keeps to one fault.
func kindOf(problem string) string {
	kind, _, _ := strings.Cut(problem, "work-item")
	kind = kind[max(0, strings.Index(kind, "kernel")):]
	kind = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, kind)
	return kind[:min(len(kind), 70)]
}

func check(t *testing.T, reference runner, l launch, program *Tree, chosen []target) {
	j := l.job(program.String())
	want, err := reference.run(t, j)
	if err != nil && *pocl {
		t.Skipf("PoCL failed: %v", err)
	} else if err != nil && reference == (intel{}) {
		t.Skipf("Intel's compiler failed: %v", err)
	} else if err != nil {
		chosen = []target{unoptimised}
	}
	for _, target := range chosen {
		problem := disagreement(t, target, j, want)
		if problem == "" {
			continue
		}
		if !*shrink {
			t.Fatalf("%v: %s", target, problem)
		}
		program.Shrink(func(source string) bool {
			j, want := l.job(source), []uint64(nil)
			if strings.HasPrefix(problem, "wrong result") {
				if want, err = reference.run(t, j); err != nil {
					return false
				}
			}
			now := disagreement(t, target, j, want)
			if kindOf(now) == kindOf(problem) {
				problem = now
			}
			return now == problem
		})
		t.Fatalf("%v: %s\n%s", target, problem, program)
	}
}

func TestRandomKernelsAgree(t *testing.T) {
	var reference runner = unoptimised
	if *pocl {
		process := new(poclProcess)
		defer func() {
			if process.stop != nil {
				require.NoError(t, process.stop())
			}
		}()
		reference = process
	}
	if *file != "" {
		source, err := os.ReadFile(*file)
		require.NoError(t, err)
		check(t, reference, plainLaunch, text("%s", string(source)), targets)
		return
	}
	for seed := *first; seed < *first+*kernels; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, reference, plainLaunch, Generate(seed), inTurn(targets, seed)) })
	}
}

func TestCallsAgreeWithInlining(t *testing.T) {
	var all []target
	for _, options := range []string{"", "-clhost-simd=16", "-cl-opt-disable -clhost-simd=8"} {
		for _, device := range []string{"ivb", "hsw", "bdw", "cfl", "icllp"} {
			all = append(all, target{device, "-clhost-skip=inline " + options})
		}
	}
	for seed := *first; seed < *first+*callingKernels; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, inlined, plainLaunch, GenerateCalls(seed), inTurn(all, seed)) })
	}
}

// TestArraysAgree compares with Haswell, on which each lane has its own copy of every array.
func TestArraysAgree(t *testing.T) {
	reference := target{"hsw", "-cl-opt-disable -clhost-simd=8"}
	for seed := *first; seed < *first+*arrayKernels; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, reference, plainLaunch, GenerateArrays(seed), inTurn(targets, seed)) })
	}
}

func inTurn(all []target, seed uint64) []target {
	start := int(seed) * *variety % len(all)
	return slices.Concat(all, all)[start:][:min(*variety, len(all))]
}

func TestSubgroupsAgreeWithIntel(t *testing.T) {
	all := []target{{"cfl", ""}, {"hsw", ""}, {"icllp", ""}, {"bdw", ""}, {"ivb", ""}, {"cfl", "-cl-opt-disable"}, {"bxt", ""}}
	for seed := *first; seed < *first+*subgroupKernels; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, intel{}, subgroupLaunch, GenerateSubgroups(seed), inTurn(all, seed)) })
	}
}

func TestShrinkKeepsTheFault(t *testing.T) {
	program := Generate(3)
	before := program.String()
	require.Equal(t, before, Generate(3).String())
	program.Shrink(func(source string) bool { return strings.Contains(source, "if (") })
	require.Equal(t, 1, strings.Count(program.String(), "if ("))
	require.Less(t, len(program.String()), len(before)/4)
}
