package abi

import "strconv"

// Severity ranks a diagnostic.
type Severity uint8

// A Note elaborates on the warning or error before it.
const (
	Note Severity = iota
	Warning
	Error
)

// Diagnostic is one message about the input. Line and Column count from 1; 0 means unknown.
type Diagnostic struct {
	Severity Severity
	File     string
	Line     uint32
	Column   uint32
	// Length is how many bytes from Column the message is about.
	Length  uint32
	Message string
}

// AppendPlace appends FILE:LINE for a comment in a listing, which no file name can break out of.
func AppendPlace(text []byte, file string, line uint32) []byte {
	for _, c := range []byte(file) {
		if c < ' ' || c == 0x7f {
			c = '?'
		}
		text = append(text, c)
	}
	return strconv.AppendUint(append(text, ':'), uint64(line), 10)
}
