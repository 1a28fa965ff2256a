package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHarnessVerdicts(t *testing.T) {
	for output, want := range map[string]verdicts{
		"add...\nadd passed\ndft...\ndft FAILED\n":         {"add": passed, "dft": failed},
		"resnet... on a GPU\nresnet passed\n":              {"resnet": passed},
		"start\nsum...\nvector passed\nsum passed\n":       {"sum": passed},
		"start\npipes...\npipes test not supported\n":      {"pipes": skipped},
		"a program that announces nothing\nwhole passed\n": {"": failed},
	} {
		assert.Equal(t, want, harnessVerdicts(output, true), output)
	}
}
