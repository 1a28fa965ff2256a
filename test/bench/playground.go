package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"clhost/test/corpus"
)

// browserDriver is built from playground/test/bench.ts by `make bench`.
const browserDriver = "playground/node_modules/.cache/bench.mjs"

var playgroundExamples = []string{"saxpy", "reduce", "matmul", "mandelbrot", "blur"}

func (b *bench) playground() error {
	browser := exec.Command("node", browserDriver)
	browser.Stderr = os.Stderr
	questions, err := browser.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := browser.StdoutPipe()
	if err != nil {
		return err
	}
	if err := browser.Start(); err != nil {
		return err
	}
	return errors.Join(b.comparePage(questions, answers), questions.Close(), browser.Wait())
}

func (b *bench) comparePage(questions io.Writer, answers io.Reader) error {
	var downloaded float64
	if _, err := fmt.Fscanln(answers, &downloaded); err != nil {
		return fmt.Errorf("loading the page: %w", err)
	}
	fmt.Printf("%.2f MB compressed before the first result\n", downloaded/1e6)
	fmt.Printf("%-12s %10s %10s %7s\n", "example", "page ms", "ocloc ms", "faster")
	for _, name := range playgroundExamples {
		if !b.match.MatchString(name) {
			continue
		}
		ours, theirs := make([]float64, b.rounds), make([]float64, b.rounds)
		for i := range b.rounds {
			if _, err := fmt.Fprintln(questions, name); err != nil {
				return err
			}
			if _, err := fmt.Fscanln(answers, &ours[i]); err != nil {
				return fmt.Errorf("recompiling %s: %w", name, err)
			}
			c, err := measure(b.ocloc(corpus.Program{Dir: "examples", File: name + ".cl"}))
			if err != nil {
				return err
			}
			theirs[i] = milliseconds(c.wall)
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		page, ocloc := ours[b.rounds/2], theirs[b.rounds/2]
		fmt.Printf("%-12s %10.1f %10.1f %6.1fx\n", name, page, ocloc, ocloc/page)
	}
	return nil
}
