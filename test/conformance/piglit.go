package main

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

const piglitDir = "/usr/lib/x86_64-linux-gnu/piglit"

var piglitResult = regexp.MustCompile(`PIGLIT: \{"result": "(\w+)"`)

func piglitJobs() (jobs []job) {
	tester := filepath.Join(piglitDir, "bin/cl-program-tester")
	for _, group := range []string{"api", "custom", "program"} {
		prefix := filepath.Join(piglitDir, "bin/cl-"+group+"-")
		for _, program := range must(filepath.Glob(prefix + "*")) {
			if program != tester {
				jobs = append(jobs, piglitJob(group, strings.TrimPrefix(program, prefix), program))
			}
		}
	}
	for _, group := range [][2]string{
		{"build", "tests/cl/program/build"}, {"execute", "tests/cl/program/execute"}, {"generated", "generated_tests/cl"},
	} {
		root := filepath.Join(piglitDir, group[1])
		check(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if extension := filepath.Ext(path); extension == ".cl" || extension == ".program_test" {
				jobs = append(jobs, piglitJob(group[0], strings.TrimSuffix(path[len(root)+1:], extension), tester, path))
			}
			return err
		}))
	}
	return jobs
}

func piglitJob(group, name string, words ...string) job {
	return job{"piglit-" + group, name, func(s *session) verdicts {
		switch name {
		case "include-directories": // Debian leaves out the header, which the test seeks with a relative -I
			s.write("tests/cl/program/build/include_test.h", []byte("#define BUILD_OPT 1\n"))
		case "get-extension-function-address-for-platform": // the loader replaces a NULL platform by its default
			words = append([]string{"env", "LD_PRELOAD=" + filepath.Join(filepath.Dir(*clhost), "libclhost.so")}, words...)
		}
		output, _ := s.run(words...)
		m := piglitResult.FindStringSubmatch(output)
		if m != nil && m[1] == "skip" {
			return verdicts{"": skipped}
		}
		return whole(m != nil && m[1] == "pass")
	}}
}
