//go:build wasip1

// Compiler is the guest: the one compiler.wasm. It needs nothing but WASI.
//
// Without arguments it reads an abi.Request from standard input and writes an
// abi.Reply to standard output. With arguments it is a filter for people:
//
//	compiler.wasm DEVICE [OPTION...] < kernel.cl > kernel.bin
//
// Either way, includes are opened relative to the first preopened directory.
//
// It is linked as a reactor. The post-link pass runs its initialisation once,
// keeps the resulting memory, and exports start as _start.
package main

import (
	"clhost/abi"
	compiler "clhost/compiler-wasm"
)

func main() {}

//go:wasmexport start
func start() {
	input, _ := readAll(stdin)
	if args := arguments(); len(args) > 1 {
		filter(args[1], args[2:], input)
		return
	}
	request, err := abi.DecodeRequest(input)
	if err != nil {
		write(stderr, []byte("compiler.wasm: "+err.Error()+"\nusage: compiler.wasm DEVICE [OPTION...] < FILE.cl > FILE.bin\n"))
		procExit(1)
	}
	write(stdout, compiler.Compile(request, readFile).Encode())
}

func filter(device string, options []string, input []byte) {
	request := abi.Request{Device: device, Inputs: []abi.File{{Name: "<stdin>", Data: input}}}
	for _, option := range options {
		request.Options += abi.QuoteOption(option) + " "
	}
	reply := compiler.Compile(&request, readFile)
	write(stderr, []byte(reply.Log))
	if !reply.OK {
		procExit(1)
	}
	write(stdout, reply.Binary)
}

// ballast is never touched, so it costs address space only. Counted as live,
// it postpones the first collection until a build has allocated as much, which
// few do. A large GOGC would instead multiply the heap of the largest builds.
var ballast []byte

func init() {
	growStack([3 << 20]byte{})
	ballast = make([]byte, 48<<20)
	schedYield() // keeps the import, which the post-link pass calls in loops
}

// growStack takes the stack to 4 MiB, at which the post-link pass fixes it. An
// argument does so in one step, where a variable of this size would go to the heap.
//
//go:noinline
func growStack([3 << 20]byte) {}
