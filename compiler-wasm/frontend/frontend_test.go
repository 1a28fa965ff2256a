package frontend_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/compiler-wasm/frontend"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/spirv"
	"clhost/compiler-wasm/spirv/spirvtest"
	"clhost/gpu/device"
)

var optionsLine = regexp.MustCompile(`(?m)^(?:// )?options (.*)$`)

// compile builds text with the options that it names itself. Of these, -c asks for an object.
func compile(t testing.TB, text string) ([]uint32, *source.Log) {
	job := frontend.Job{Source: abi.File{Name: "test.cl", Data: []byte(text)}, Device: device.MustLookup("cfl")}
	var words string
	if line := optionsLine.FindStringSubmatch(text); line != nil {
		words, _, _ = strings.Cut(line[1], "#")
		words, job.Separate = strings.CutPrefix(words, "-c ")
	}
	options, err := abi.ParseOptions(words, abi.Build)
	if err != nil {
		t.Skip(err)
	}
	job.Options = &options
	log := &source.Log{}
	return frontend.Compile(&job, log), log
}

func mustCompile(t testing.TB, text string) []uint32 {
	words, log := compile(t, text)
	require.NotNil(t, words, log.String())
	return words
}

func eachFile(t *testing.T, pattern string, test func(t *testing.T, text string)) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			test(t, string(text))
		})
	}
}

// A line that earns diagnostics ends in "// error: TEXT" or "// warning: TEXT" for each.
func TestDiagnostics(t *testing.T) {
	eachFile(t, "testdata/diagnostics/*.cl", func(t *testing.T, text string) {
		_, log := compile(t, text)
		got := map[uint32][]string{}
		for _, d := range log.Diagnostics() {
			if d.Severity != abi.Note {
				got[d.Line] = append(got[d.Line], map[abi.Severity]string{abi.Error: "error: ", abi.Warning: "warning: "}[d.Severity]+d.Message)
			}
		}
		assert.Empty(t, got[0])
		for i, line := range strings.Split(text, "\n") {
			var want []string
			for _, remark := range strings.Split(line, " // ")[1:] {
				want = append(want, strings.TrimSpace(remark))
			}
			if found := got[uint32(i+1)]; assert.Len(t, found, len(want), "line %d: %s", i+1, line) {
				for j := range want {
					severity, part, _ := strings.Cut(want[j], " ")
					assert.Regexp(t, "^"+severity+".*"+regexp.QuoteMeta(part), found[j], "line %d", i+1)
				}
			}
		}
	})
}

// A module must be valid, match each "// has PATTERN" and no "// lacks PATTERN".
func TestModules(t *testing.T) {
	eachFile(t, "testdata/spirv/*.cl", func(t *testing.T, text string) {
		words := mustCompile(t, text)
		spirvtest.Validate(t, words)
		disassembler := exec.Command("spirv-dis", "--no-indent", "-")
		disassembler.Stdin = strings.NewReader(string(spirv.Bytes(words)))
		listing, err := disassembler.Output()
		require.NoError(t, err)
		for _, check := range regexp.MustCompile(`// (has|lacks) (.*)`).FindAllStringSubmatch(text, -1) {
			assert.Equal(t, check[1] == "has", regexp.MustCompile("(?m)"+check[2]).Match(listing), check[0])
		}
	})
}

func TestLanguageKernelsAreValid(t *testing.T) {
	eachFile(t, "../../test/kernels/language_*.cl", func(t *testing.T, text string) {
		spirvtest.Validate(t, mustCompile(t, text))
	})
}

func TestLogShowsLineAndMacro(t *testing.T) {
	_, log := compile(t, "#define TWICE(x) (x + y)\nkernel void k(global int *out) {\n  *out = TWICE(1);\n}\n")
	assert.Equal(t, `test.cl:3:10: error: use of undeclared identifier 'y'
  *out = TWICE(1);
         ^
test.cl:1:23: note: expanded from macro 'TWICE'
#define TWICE(x) (x + y)
                      ^
1 error generated.
`, log.String())
}

// numbered joins count copies of format, each with its number for %d.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(format, "%d", fmt.Sprint(i)))
	}
	return text.String()
}

func kernel(body string) string {
	return "kernel void k(global int *out, int x, float f) {" + body + "}"
}
