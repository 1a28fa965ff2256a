package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// cost is what one process took.
type cost struct {
	wall, cpu time.Duration
	peakMiB   float64
}

func measure(cmd *exec.Cmd) (cost, error) {
	start := time.Now()
	output, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%.2000s", cmd, err, output)
	}
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
}

// interleave runs the commands in turn, round after round, and returns the median cost of each.
func interleave(rounds int, commands ...func() *exec.Cmd) ([]cost, error) {
	samples := make([][]cost, len(commands))
	for range rounds {
		for i, command := range commands {
			c, err := measure(command())
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], c)
		}
	}
	medians := make([]cost, len(commands))
	for i, s := range samples {
		slices.SortFunc(s, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = s[len(s)/2]
	}
	return medians, nil
}

// command runs clhost in dir, with no cached programs.
func (b *bench) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(b.clhost, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CLHOST_CACHE=off")
	return cmd
}
