package main

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

// ctsPrograms are the programs that apply, without "test_", and their arguments.
var ctsPrograms = []string{
	"computeinfo", "api", "buffers", "events", "profiling", "mem_host_flags", "multiples",
	"non_uniform_work_group all", // it drops its first argument, and without one runs nothing
	"svm", "device_timer", "cl_khr_command_buffer", "cl_khr_external_memory_dma_buf",
	"thread_dimensions", "allocations single all", "allocations multiple all",

	"cl_get_info", "cl_read_write_images", "cl_copy_images", "cl_fill_images", "kernel_image_methods", "samplerless_reads",
	"image_streams",

	"basic", "compiler", "integer_ops", "commonfns", "geometrics", "relationals", "select",
	"vectors", "contractions", "printf", "atomics", "generic_address_space", "workgroups", "subgroups", ctsShuffles, "spirv_new",
	"bruteforce", "conversions", "half", "c11_atomics",
}

// These store values that OpenCL leaves undefined. Strict mode stops them, so they run again without it.
const ctsShuffles = "subgroups subgroup_functions_shuffle subgroup_functions_shuffle_relative subgroup_functions_rotate"

// The harness ends each test with its name and one of these, not always on a new line.
var harnessResult = regexp.MustCompile(`(?m)(\w+) (passed|FAILED|test not supported|test currently not implemented)$`)

func ctsJobs() (jobs []job) {
	if *ctsDir == "" {
		return nil
	}
	paths := map[string]string{}
	check(filepath.WalkDir(*ctsDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths[entry.Name()] = path
		}
		return err
	}))
	for _, line := range ctsPrograms {
		words := strings.Fields(line)
		program, name := words[0], "all"
		if len(words) > 1 {
			name = words[1]
		}
		jobs = append(jobs, job{"cts-" + program, name, func(s *session) verdicts {
			words[0] = paths["test_"+program]
			if words[0] == "" {
				s.logf("%s has no test_%s", *ctsDir, program)
				return whole(false)
			}
			s.dir, s.environment = filepath.Dir(words[0]), append(s.environment, "CL_WIMPY_MODE=1")
			if line == ctsShuffles {
				s.environment = append(s.environment, "CLHOST_STRICT=")
			}
			return harnessVerdicts(s.run(words...))
		}})
	}
	return jobs
}

func harnessVerdicts(output string, ok bool) verdicts {
	results, lines := verdicts{}, "\n"+output
	for _, m := range harnessResult.FindAllStringSubmatch(output, -1) {
		// Tests say such things of their own parts too; the harness announces a test first.
		if strings.Contains(lines, "\n"+m[1]+"...") {
			results[m[1]] = map[string]verdict{"passed": passed, "FAILED": failed, "test not supported": skipped,
				"test currently not implemented": skipped}[m[2]]
		}
	}
	ranNothing := len(results) == 0 && !strings.Contains(output, "\nSKIPPED ")
	return results.ofProcess(ok && !ranNothing, strings.Contains(output, "\nFAILED "))
}

// ofProcess adds a failure of the job itself if the process failed other than by
// reaching its summary of failed tests: by a crash or the time limit.
func (v verdicts) ofProcess(ok, summarised bool) verdicts {
	explained := false
	for _, result := range v {
		explained = explained || result == failed && summarised
	}
	switch {
	case !ok && !explained:
		v[""] = failed
	case len(v) == 0: // the program found nothing to test on this device
		v[""] = skipped
	}
	return v
}
