package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"clhost/test/corpus"
)

func (b *bench) programs() ([]corpus.Program, error) {
	programs, err := corpus.Fetch()
	programs = slices.DeleteFunc(programs, func(p corpus.Program) bool { return !b.match.MatchString(p.Name()) })
	if err == nil && len(programs) == 0 {
		err = errors.New("no program matches")
	}
	return programs, err
}

func (b *bench) ours(p corpus.Program, more ...string) *exec.Cmd {
	return b.command(p.Dir, append([]string{"compile", p.File, "--device", "cfl", "--options", p.Options, "-o", filepath.Join(b.scratch, "ours.bin")}, more...)...)
}

func (b *bench) ocloc(p corpus.Program) *exec.Cmd {
	cmd := exec.Command("ocloc", "compile", "-q", "-file", p.File, "-device", "cfl", "--format", "zebin", "-options", p.Options, "-out_dir", b.scratch)
	cmd.Dir = p.Dir
	return cmd
}

func (b *bench) compile() error {
	programs, err := b.programs()
	if err != nil {
		return err
	}
	var speed, cpu, memory []float64
	var failures []error
	fmt.Printf("%-40s %10s %10s %7s %11s %10s\n", "program", "clhost ms", "ocloc ms", "faster", "clhost MiB", "ocloc MiB")
	for _, p := range programs {
		costs, err := interleave(b.rounds, func() *exec.Cmd { return b.ours(p) }, func() *exec.Cmd { return b.ocloc(p) })
		if err != nil {
			failures = append(failures, err)
			continue
		}
		ours, theirs := costs[0], costs[1]
		speed, memory = append(speed, theirs.wall.Seconds()/ours.wall.Seconds()), append(memory, ours.peakMiB/theirs.peakMiB)
		cpu = append(cpu, theirs.cpu.Seconds()/ours.cpu.Seconds())
		fmt.Printf("%-40s %10.1f %10.1f %6.1fx %11.0f %10.0f\n", p.Name(), milliseconds(ours.wall), milliseconds(theirs.wall), speed[len(speed)-1], ours.peakMiB, theirs.peakMiB)
	}
	if len(speed) > 0 {
		fmt.Printf("%d of %d programs: %.1fx faster by geometric mean and %.1fx at worst; %.2f of the peak memory and %.2f at worst\n",
			len(speed), len(programs), geometricMean(speed), slices.Min(speed), geometricMean(memory), slices.Max(memory))
		fmt.Printf("in CPU time: %.1fx less by geometric mean and %.1fx at worst\n", geometricMean(cpu), slices.Min(cpu))
	}
	return errors.Join(failures...)
}

// shapes are ways in which a source can grow: a part repeated between a start and an end.
var shapes = []struct {
	name, start, part, end string
	small                  int
}{
	{"kernels", "", "kernel void k#(global float *p) { int i = get_global_id(0); p[i] = sqrt(p[i]) * # + p[i + 1]; }\n", "", 100},
	{"statements", "kernel void k(global uint *p) { uint a = p[get_global_id(0)], b = 1;\n", "a = a * b + #; b ^= a >> 3;\n", "*p = a + b; }", 1000},
	{"branches", "kernel void k(global int *p) { int a = p[get_global_id(0)];\n", "if (a & #) a += p[a + #];\n", "*p = a; }", 200},
	{"loops", "kernel void k(global int *p) { int a = get_global_id(0);\n", "for (int i = 0; i < p[#]; i++) a += p[a + i];\n", "*p = a; }", 100},
}

func (b *bench) scale() error {
	fmt.Printf("%-12s %10s %10s %7s %7s\n", "source", "1x ms", "10x ms", "time", "memory")
	for _, shape := range shapes {
		var commands []func() *exec.Cmd
		for _, parts := range []int{shape.small, 10 * shape.small} {
			var source strings.Builder
			for i := range parts {
				source.WriteString(strings.ReplaceAll(shape.part, "#", fmt.Sprint(i+1)))
			}
			p := corpus.Program{Dir: b.scratch, File: fmt.Sprint(shape.name, parts, ".cl")}
			if err := os.WriteFile(filepath.Join(p.Dir, p.File), []byte(shape.start+source.String()+shape.end), 0o600); err != nil {
				return err
			}
			commands = append(commands, func() *exec.Cmd { return b.ours(p) })
		}
		costs, err := interleave(b.rounds, commands...)
		if err != nil {
			return err
		}
		small, large := costs[0], costs[1]
		fmt.Printf("%-12s %10.1f %10.1f %6.1fx %6.1fx\n", shape.name, milliseconds(small.wall), milliseconds(large.wall), large.wall.Seconds()/small.wall.Seconds(), large.peakMiB/small.peakMiB)
	}
	return nil
}
