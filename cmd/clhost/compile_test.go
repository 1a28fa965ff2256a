package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOverwriteLeavesNothingOfTheOldFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "out")
	for _, content := range []string{"first", "a longer one", "short", ""} {
		require.NoError(t, overwrite(name, []byte(content)))
		got, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, content, string(got))
	}
	assert.NoError(t, overwrite(os.DevNull, []byte("a device cannot be cut")))
}
