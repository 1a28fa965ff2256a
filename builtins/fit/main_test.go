package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHeaderIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../real/coefficients_gen.h")
	require.NoError(t, err)
	require.Equal(t, header(), string(committed), "run go generate ./builtins/fit")
}
