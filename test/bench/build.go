package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"clhost/test/corpus"
)

// application is a running build.py.
type application struct {
	requests io.WriteCloser
	answers  io.Reader
	wait     func() error
}

func (b *bench) startApplication(driver string, environment ...string) (*application, error) {
	cmd := b.command("", "run", "--sim", "cfl", "--driver", driver, "--", "/usr/bin/python3", "-B", "test/bench/build.py")
	cmd.Env, cmd.Stderr = append(cmd.Env, environment...), os.Stderr
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	return &application{requests, answers, cmd.Wait}, cmp.Or(inErr, outErr, cmd.Start())
}

func (a *application) build(p corpus.Program) (seconds float64, err error) {
	if _, err = fmt.Fprintf(a.requests, "%s\t%s\t%s\n", p.Dir, p.File, p.Options); err == nil {
		_, err = fmt.Fscanln(a.answers, &seconds)
	}
	return seconds, err
}

func (a *application) stop() { _, _ = a.requests.Close(), a.wait() }

// build times each program once per driver, after one build that warms the process. Only the cached column builds it twice.
func (b *bench) build() error {
	programs, err := b.programs()
	if err != nil {
		return err
	}
	var applications []*application
	for _, setup := range [][]string{{"clhost"}, {"clhost", "CLHOST_CACHE=on", "XDG_CACHE_HOME=" + b.scratch}, {"system", "OCL_ICD_VENDORS=intel.icd"}} {
		a, err := b.startApplication(setup[0], setup[1:]...)
		if err != nil {
			return err
		}
		defer a.stop()
		if _, err := a.build(corpus.Program{Dir: "examples", File: "saxpy.cl"}); err != nil {
			return err
		}
		applications = append(applications, a)
	}
	var fresh, cached []float64
	fmt.Printf("%-40s %10s %10s %10s\n", "program", "clhost ms", "cached ms", "Intel ms")
	for _, p := range programs {
		ours, oursErr := applications[0].build(p)
		_, fillErr := applications[1].build(p)
		hit, hitErr := applications[1].build(p)
		theirs, theirsErr := applications[2].build(p)
		if err := cmp.Or(oursErr, fillErr, hitErr, theirsErr); err != nil {
			return fmt.Errorf("%s: %w", p.Name(), err)
		}
		fresh, cached = append(fresh, theirs/ours), append(cached, theirs/hit)
		fmt.Printf("%-40s %10.1f %10.1f %10.1f\n", p.Name(), 1000*ours, 1000*hit, 1000*theirs)
	}
	fmt.Printf("%.1fx faster by geometric mean and %.1fx at worst; from the cache, %.0fx\n", geometricMean(fresh), slices.Min(fresh), geometricMean(cached))
	return nil
}
