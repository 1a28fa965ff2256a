package frontend_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func sources(t testing.TB, patterns ...string) (texts []string) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts = append(texts, string(text))
		}
	}
	return texts
}

// FuzzCompile wants a module or an error for any text, and never a panic.
func FuzzCompile(f *testing.F) {
	for _, text := range sources(f, "testdata/*/*.cl", "../../test/kernels/language_*.cl") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words, log := compile(t, text)
		require.Equal(t, log.Failed(), words == nil)
	})
}

func BenchmarkCompile(b *testing.B) {
	texts := sources(b, "../../test/kernels/language_*.cl")
	b.ReportAllocs()
	for b.Loop() {
		for _, text := range texts {
			mustCompile(b, text)
		}
	}
}
