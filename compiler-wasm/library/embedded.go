//go:build wasm

package library

import _ "embed" // for the archive

// mklibrary writes the file.
//
//go:embed data/builtins.bin
var embedded []byte

// Builtin is the built-in library.
func Builtin() Archive { return embedded }
