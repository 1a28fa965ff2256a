package drivers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// differences gives the reason for each field in which our batch may differ from Intel's.
var differences = map[string]string{
	`(Address|Pointer)$`:             "each driver lays memory out in its own way",
	`^STATE_BASE_ADDRESS: .* Limit$`: "our heaps span the low 4 GiB; Intel ends one with its allocation",
	`^STATE_BASE_ADDRESS: Bindless`:  "our kernels use binding tables only",
	`MOCS$`:                          "we use the one cached setting that the kernel's ABI defines, everywhere; Intel has a table of its own",
	`^PIPE_CONTROL: (Constant Cache Invalidation|Instruction Cache Invalidate|State Cache Invalidation) Enable$`: "" +
		"the manuals ask for these around PIPELINE_SELECT and STATE_BASE_ADDRESS; Intel relies on the kernel's between batches",
	`^PIPE_CONTROL: (Render Target|Depth) Cache Flush Enable$`:              "Intel flushes these before MEDIA_VFE_STATE on some chips; we do on all, and before PIPELINE_SELECT",
	`^PIPE_CONTROL: Stall At Pixel Scoreboard$`:                             "before Gen9 the manuals want it beside a stall that flushes nothing",
	`^PIPE_CONTROL: Notify Enable$`:                                         "Intel asks for an interrupt; we sleep on the kernel's own",
	`^3DSTATE_CC_STATE_POINTERS$`:                                           "the Broadwell manual wants it cleared before compute is selected, and Mesa does so on Gen9 too",
	`^MI_BATCH_BUFFER_START`:                                                "Intel chains from a buffer of state to one of launches; we have one buffer",
	`^register 0x2580$`:                                                     "we allow preemption between work-groups on Gen9; Intel's driver allows none finer than commands under a kernel that reports no scheduler",
	`^register 0x2248$`:                                                     "Intel sets preemption between commands, which the kernel already has",
	`^register 0xe5f4$`:                                                     "Intel turns off coherence with the CPU while a kernel runs, as the kernel already has",
	`^MEDIA_VFE_STATE: Stack Size$`:                                         "Intel repeats the scratch size here; Mesa leaves it 0, and no message of ours uses a stack",
	`^PIPELINE_SELECT: Mask Bits$`:                                          "on Gen11 Intel also writes the media sampler's power gate, with its default",
	`^RENDER_SURFACE_STATE \d: Coherency Type$`:                             "coherence while a kernel runs serves fine-grained sharing; we flush after each launch",
	`^RENDER_SURFACE_STATE \d: Shader Channel Select`:                       "we leave channels in place, and the format supplies the missing ones",
	`^RENDER_SURFACE_STATE 0: Surface QPitch$`:                              "only arrays use QPitch",
	`^SAMPLER_STATE 0: (Max LOD|Mip Mode Filter|Trilinear Filter Quality)$`: "our images have one level",
}

// lastDispatch reduces a trace to what held for its last walker: each field's
// last value, except that PIPE_CONTROL has every bit that any of them set.
func lastDispatch(t *testing.T, path string) map[string]uint64 {
	trace, err := os.ReadFile(path)
	require.NoError(t, err)
	packets, counts := map[string]map[string]uint64{"PIPE_CONTROL": {}}, map[string]int{}
	values := map[string]uint64{}
	for line := range bytes.Lines(trace) {
		var p struct {
			Name   string
			Fields map[string]uint64
		}
		require.NoError(t, json.Unmarshal(line, &p))
		switch p.Name {
		case "PIPE_CONTROL":
			maps.Copy(packets[p.Name], p.Fields)
		case "MI_LOAD_REGISTER_IMM":
			values[fmt.Sprintf("register %#x", p.Fields["Register Offset"])] = p.Fields["Data DWord"]
		case "RENDER_SURFACE_STATE", "SAMPLER_STATE":
			packets[fmt.Sprint(p.Name, " ", counts[p.Name])] = p.Fields
			counts[p.Name]++
		case "MI_NOOP":
		case "GPGPU_WALKER":
			clear(counts)
			fallthrough
		default:
			packets[p.Name] = p.Fields
		}
	}
	for name, fields := range packets {
		values[name] = 1
		for field, value := range fields {
			values[name+": "+field] = value
		}
	}
	return values
}

// TestOurBatchAgainstIntels launches each compiler's binary under each driver.
// The application checks the results, and the test compares the two batches.
func TestOurBatchAgainstIntels(t *testing.T) {
	launch, needed := buildC(t, "launch", "-lOpenCL"), map[string]bool{}
	// Both drivers must run the same code, and only ours knows of narrow code.
	builds := []struct {
		compiler string
		options  map[string]string // by driver
	}{
		{intel, nil},
		{ours, map[string]string{ours: "-clhost-skip=narrow"}},
		{ours, map[string]string{intel: "-clhost-simd=16"}},
	}
	for _, device := range []string{"bdw", "cfl", "icllp"} {
		for _, build := range builds {
			batches, fields := map[string]map[string]uint64{}, map[string]uint64{}
			for _, driver := range makers {
				binary := filepath.Join(t.TempDir(), "launch.bin")
				run(t, nil, compilation(build.compiler, device, "testdata/launch.cl", build.options[driver], binary)...)
				trace := binary + ".trace"
				assert.Empty(t, run(t, []string{"CLHOST_TRACE=" + trace}, under(driver, device, launch, binary)...))
				batches[driver] = lastDispatch(t, trace)
				maps.Copy(fields, batches[driver])
			}
			require.Greater(t, len(fields), 80)
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				a, b := batches[ours][field], batches[intel][field]
				explained := a == b
				for pattern := range differences {
					if a != b && regexp.MustCompile(pattern).MatchString(field) {
						explained, needed[pattern] = true, true
					}
				}
				if !explained {
					t.Errorf("%s, %v: %s is %#x for us and %#x for Intel", device, build, field, a, b)
				}
			}
		}
	}
	for pattern := range differences {
		assert.True(t, needed[pattern], "nothing differs in %s", pattern)
	}
}
