//go:build wasip1

// A guest that does what its input names, well or badly.
package main

import (
	"io"
	"os"
	"strings"

	"clhost/host/sandbox/testdata/guest/exercise"
)

func main() {}

//go:wasmimport wasi_snapshot_preview1 sched_yield
func schedYield() uint32

var (
	runs  byte
	hoard [][]byte
)

func fanOut(n int) int {
	if n == 0 {
		return 1
	}
	return fanOut(n-1) + fanOut(n-1)
}

func init() { growStack([3 << 20]byte{}) }

//go:noinline
func growStack([3 << 20]byte) {}

//go:wasmexport start
func start() {
	schedYield()
	input, _ := io.ReadAll(os.Stdin)
	switch command, _, _ := strings.Cut(string(input), " "); command {
	case "exercise":
		os.Stdout.WriteString(exercise.All())
	case "count":
		runs++
		os.Stdout.Write([]byte{runs})
	case "spin":
		for {
			fanOut(1)
		}
	case "fan":
		fanOut(100)
	case "recurse":
		fanOut(-1)
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 8<<20))
		}
	case "crash":
		hoard[0] = nil
	case "snoop":
		_, err := os.ReadFile("sandbox_test.go")
		os.Stdout.WriteString(err.Error() + os.Getenv("PATH"))
	}
}
