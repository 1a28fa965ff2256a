package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"clhost/abi"
	"clhost/compiler-wasm/source"
)

func logOf(text string) (*source.Log, source.Pos) {
	log := new(source.Log)
	return log, log.Files.Add(&source.File{Name: "k.cl", Text: text}, source.NoPos)
}

func TestDiagnostic(t *testing.T) {
	log, base := logOf("one\r\n/*é\xe9\x1b*/\tname;\r\n")
	log.Warning(base+14, "odd")
	log.Error(source.NoPos, "bad")
	assert.Equal(t, "k.cl:2:10: warning: odd\n/*é<E9><1B>*/   name;\n                ^\nerror: bad\n1 warning and 1 error generated.\n", log.String())
	assert.Equal(t, abi.Diagnostic{Severity: abi.Warning, File: "k.cl", Line: 2, Column: 10, Length: 4, Message: "odd"}, log.Diagnostics()[0])
}

func TestWarningOptions(t *testing.T) {
	log := source.Log{NoWarnings: true, WarningsAreErrors: true}
	log.Warning(source.NoPos, "odd")
	log.Note(source.NoPos, "because")
	assert.Empty(t, log.String())
	log.NoWarnings = false
	log.Warning(source.NoPos, "odd")
	assert.True(t, log.Failed())
}

func TestLogIsBounded(t *testing.T) {
	log, base := logOf(strings.Repeat("x ", 1<<20))
	for range 1000 {
		log.Error(base+1<<20, "bad")
	}
	assert.True(t, log.Stopped())
	assert.Len(t, log.Diagnostics(), source.MaxErrors+1)
	assert.Less(t, len(log.String()), 10000)
}

func TestDeepMacroTrace(t *testing.T) {
	log, base := logOf("M body\nuse")
	at := base + 7
	for range 10 {
		at = base + 2 + log.Files.Expand(base, 3, at)
	}
	log.Error(at, "bad")
	assert.Equal(t, source.Position{File: "k.cl", Line: 2, Column: 1}, log.Files.Position(at))
	assert.Equal(t, 6, strings.Count(log.String(), "k.cl:1:3: note: expanded from macro 'M'"))
	assert.Contains(t, log.String(), "skipping 4 expansions")
}
