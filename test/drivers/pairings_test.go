package drivers

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	pairings = flag.String("pairings", "", "run piglit and the benchmark kernels, with each compiler under each driver, on this device")
	piglit   = flag.String("piglit", "/usr/lib/x86_64-linux-gnu/piglit", "where piglit is installed")
)

// exceptions gives the cause of each failure that is expected, by test name: FILE/COMPILER/DRIVER.
var exceptions = map[string]string{
	`/amdgcn-f16-inline-immediates.cl/intel/`: "Intel's code flushes half denormals under -cl-denorms-are-zero, which covers only float and double",
	`/calls-struct.cl/intel/`:                 "Intel's code passes a struct by value without copying it, so the callee changes the caller's",
	`/global-offset.cl/intel/`:                "Intel's code indexes registers with get_global_offset's argument, which must give 0 past the last dimension",
	`/program-scope-arrays.cl/intel/intel`:    "Intel's compiler puts a string literal in .data.const.string, which Intel's driver does not give the GPU",
}

// eachPairing builds a source with each compiler, and calls check with each driver.
func eachPairing(t *testing.T, source, options string, check func(t *testing.T, driver, binary string) error) {
	for _, compiler := range makers {
		binary := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".cl")+".bin")
		log, buildErr := try(t, nil, compilation(compiler, *pairings, source, options, binary)...)
		for _, driver := range makers {
			t.Run(compiler+"/"+driver, func(t *testing.T) {
				err := fmt.Errorf("%w\n%s", buildErr, log)
				if buildErr == nil {
					err = check(t, driver, binary)
				}
				for pattern, cause := range exceptions {
					if regexp.MustCompile(pattern).MatchString(t.Name()) {
						require.Error(t, err, "it passes, and is listed as an exception")
						t.Skip(cause)
					}
				}
				require.NoError(t, err)
			})
		}
	}
}

func skipUnlessAsked(t *testing.T) {
	if *pairings == "" {
		t.Skip("make conformance runs this")
	}
}

var (
	piglitConfig   = regexp.MustCompile(`(?s)/\*!(.*?)!\*/`)
	piglitOptions  = regexp.MustCompile(`(?m)^\s*build_options\s*:([^#\n]*)`)
	piglitVersion2 = regexp.MustCompile(`(?m)^\s*clc_version_min\s*:\s*20`)
	piglitDevice   = regexp.MustCompile(`(?m)^\s*device_regex\s*:`)
)

func TestPiglitPairings(t *testing.T) {
	skipUnlessAsked(t)
	root := filepath.Join(*piglit, "tests/cl/program/execute")
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".cl" {
			t.Run(filepath.Base(path), func(t *testing.T) { piglitPairings(t, path) })
		}
		return err
	}))
}

func piglitPairings(t *testing.T, source string) {
	text, err := os.ReadFile(source)
	require.NoError(t, err)
	config, options := piglitConfig.FindSubmatch(text), ""
	if config == nil || piglitDevice.Match(config[1]) {
		t.Skip("it is no test, or one for another vendor's device")
	}
	t.Parallel()
	if found := piglitOptions.FindSubmatch(config[1]); found != nil {
		options = strings.TrimSpace(string(found[1]))
	}
	if piglitVersion2.Match(config[1]) {
		options += " -cl-std=CL2.0"
	}
	configFile := filepath.Join(t.TempDir(), "config.program_test")
	require.NoError(t, os.WriteFile(configFile, config[1], 0o600))
	eachPairing(t, source, options, func(t *testing.T, driver, binary string) error {
		output, _ := try(t, nil, under(driver, *pairings, filepath.Join(*piglit, "bin/cl-program-tester"), "-config", configFile, binary)...)
		if strings.Contains(output, `{"result": "skip" }`) {
			t.Skip("piglit skips it")
		}
		if !strings.Contains(output, `{"result": "pass" }`) {
			return fmt.Errorf("%s", strings.Join(regexp.MustCompile(`(?m)^(clhost|Expecting|Error|Could not).*`).FindAllString(output, 6), "\n"))
		}
		return nil
	})
}

// TestBenchmarkPairings compares each pairing's result with PoCL's.
func TestBenchmarkPairings(t *testing.T) {
	skipUnlessAsked(t)
	launch := filepath.Join(t.TempDir(), "launch")
	run(t, nil, "go", "build", "-o", launch, "../bench/launch")
	sum := func(output string, err error) (float64, error) {
		var result struct{ Sum float64 }
		if err != nil || json.Unmarshal([]byte(output), &result) != nil {
			return 0, fmt.Errorf("%v\n%s", err, output)
		}
		return result.Sum, nil
	}
	sources, err := filepath.Glob("../bench/kernels/*.cl")
	require.NoError(t, err)
	assert.NotEmpty(t, sources)
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			want, err := sum(try(t, []string{"OCL_ICD_VENDORS=pocl.icd"}, launch, source))
			require.NoError(t, err)
			eachPairing(t, source, "", func(t *testing.T, driver, binary string) error {
				got, err := sum(try(t, nil, under(driver, *pairings, launch, "-binaries", filepath.Dir(binary), source)...))
				// This allows for rounding, and for the sampler's coarse weights.
				if err == nil && !(math.Abs(got-want) <= 1e-4*math.Abs(want)) {
					err = fmt.Errorf("the results add up to %g, and to %g with PoCL", got, want)
				}
				return err
			})
		})
	}
}
