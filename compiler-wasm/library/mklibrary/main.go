// Command mklibrary compiles the built-in library into the archive that the wasm build embeds.
package main

import (
	"flag"
	"log"
	"os"

	"clhost/builtins"
	"clhost/compiler-wasm/library"
)

func main() {
	log.SetFlags(0)
	output := flag.String("o", "compiler-wasm/library/data/builtins.bin", "the archive to write")
	flag.Parse()
	archive, err := library.Build(builtins.Sources)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*output, archive, 0o644); err != nil {
		log.Fatal(err)
	}
}
