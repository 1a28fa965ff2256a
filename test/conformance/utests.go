package main

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var utestsDir = flag.String("utests", "", "the `folder` of Beignet's built utest_run, beside its kernels folder; without it they are left out")

// The program lists its tests among its remarks on the device, which are all several words.
var utestName = regexp.MustCompile(`(?m)^\w+$`)

// hangingUtests block on a user event that they set only afterwards.
var hangingUtests = regexp.MustCompile(`^runtime_(event|barrier_list|marker_list)$`)

func utestJobs() (jobs []job) {
	if *utestsDir == "" {
		return nil
	}
	dir := must(filepath.Abs(*utestsDir))
	program := filepath.Join(dir, "utest_run")
	listing := must(exec.Command(*clhost, "run", "--", program, "-l").Output())
	for _, name := range utestName.FindAllString(string(listing), -1) {
		jobs = append(jobs, job{"utests", name, func(s *session) verdicts {
			words := []string{program, "-c", name}
			if hangingUtests.MatchString(name) {
				words = append([]string{"timeout", "5"}, words...)
			}
			s.environment = append(s.environment, "OCL_KERNEL_PATH="+filepath.Join(dir, "..", "kernels"))
			output, ok := s.run(words...) // it exits with 0 even if a test fails
			return whole(ok && strings.Contains(output, "[SUCCESS]") && !strings.Contains(output, "[FAILED]"))
		}})
	}
	return jobs
}
