// Package builtins holds the source of the built-in library, in OpenCL C.
// Package library compiles it, and package read says how its functions are named.
package builtins

import "embed"

// Sources has each .cl file, which is compiled alone, and the headers that they include.
//
//go:embed *.cl *.h real
var Sources embed.FS
