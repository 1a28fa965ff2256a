// Package compiler turns OpenCL C or SPIR-V into program binaries for Intel Gen graphics.
package compiler

import "clhost/abi"

// Include reads the file at a path, if the host is willing to serve it.
type Include = func(path string) ([]byte, bool)

// Compile answers one request.
func Compile(_ *abi.Request, _ Include) *abi.Reply {
	const message = "this compiler has no stages yet"
	return &abi.Reply{Log: "error: " + message + "\n", Diagnostics: []abi.Diagnostic{{Severity: abi.Error, Message: message}}}
}
