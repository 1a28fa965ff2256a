// Simulator is the page's simulator.wasm. It reads a job from standard input, runs the kernel
// through the driver on a simulated GPU, and writes the outcome to standard output.
package main

import (
	"io"
	"os"
	"runtime/debug"
)

func main() {
	debug.SetGCPercent(400)
	if err := serve(); err != nil {
		_, _ = os.Stderr.WriteString(err.Error())
		os.Exit(1)
	}
}

func serve() error {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	j, err := decodeJob(input)
	if err != nil {
		return err
	}
	result, err := j.run()
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(result.encode())
	return err
}
