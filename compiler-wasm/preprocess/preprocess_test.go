package preprocess_test

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/compiler-wasm/preprocess"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
)

var disk = map[string]string{
	"guarded.h":     "// comment\n#ifndef G\n#define G\nguarded\n#endif\n",
	"unguarded.h":   "#if !defined(U)\n#define U\n#endif\nafter\n",
	"else.h":        "#ifndef E\n#define E\nfirst\n#else\nagain\n#endif\n",
	"once.h":        "#pragma once\nonce",
	"self.h":        `#include "self.h"`,
	"twice.h":       "#if __INCLUDE_LEVEL__ < 40\n#include \"twice.h\"\n#include \"twice.h\"\n#endif",
	"open.h":        "#if 1\n",
	"sub/a.h":       "#include \"b.h\"\n__FILE__ __FILE_NAME__ __INCLUDE_LEVEL__",
	"sub/b.h":       "sub_b",
	"b.h":           "top_b",
	"one/next.h":    "one\n#include_next <next.h>",
	"two/next.h":    "two __has_include_next(<next.h>)",
	"one/my file.h": "spaced",
	"bad.h":         "#define BAD(x) x ## +\n\tBAD(-)",
}

func config() *preprocess.Config {
	return &preprocess.Config{
		Predefined:  "#define VERSION 300\n#define GONE 1\n",
		Macros:      []abi.Define{{Name: "TWICE(x)", Value: "x x"}, {Name: "SLASH", Value: `\`}, {Name: "TEXT", Value: `"a b"`}, {Name: "GONE", Undefine: true}},
		IncludeDirs: []string{"one", "two/"},
		Headers:     []abi.File{{Name: "given/h.h", Data: []byte("given")}},
		Has:         func(query, name string) bool { return query == "__has_attribute" && name == "packed" },
		ReadFile: func(name string) ([]byte, error) {
			if name == "/secret" {
				return nil, errors.New("refused")
			}
			if text, ok := disk[path.Clean(name)]; ok {
				return []byte(text), nil
			}
			return nil, preprocess.ErrNotFound
		},
	}
}

// run returns the tokens of text, joined by spaces.
func run(text string) (string, *source.Log) {
	names, log := token.NewNames(), new(source.Log)
	tokens := preprocess.Run(config(), abi.File{Name: "k.cl", Data: []byte(text)}, names, log)
	var words []string
	for _, t := range tokens[:len(tokens)-1] {
		words = append(words, names.Spelling(t))
	}
	return strings.Join(words, " "), log
}

const helpers = "#define S(...) #__VA_ARGS__\n#define XS(...) S(__VA_ARGS__)\n#define CAT(a, b) a ## b\n#define ID(x) x\n"

var outputs = []struct{ name, in, want string }{
	{"punctuators", "a+++b<<=c->d...e>>=f&&g<:%>..", "a ++ + b <<= c -> d ... e >>= f && g [ } . ."},
	{"numbers", "1e+3f .5 0x1p-2 1..2 0xe+1 1+2", "1e+3f .5 0x1p-2 1..2 0xe+1 1 + 2"},
	{"literals", `"a\"//b" '\'' L"w" x"y"`, `"a\"//b" '\'' L"w" x "y"`},
	{"comments", "a/**/b/*/ \n */c// d \\\n e\nf", "a b c f"},
	{"splices", "ab\\\ncd +\\\n= \"x\\\n y\" /\\\n* *\\\n/ 1\\  \n2\n__LINE__", `abcd += "x y" 12 8`},
	{"trigraphs", "??=define A ??< ??/\n ??>\nA ?? x", "{ } ? ? x"},
	{"foreign names", "größe\u00a0Δt", "größe Δt"},
	{"options", "VERSION TWICE(a) TEXT GONE", `300 a a "a b" GONE`},
	{"self reference", "#define a a b\n#define b a\na b", "a a a b"},
	{"painted argument", helpers + "#define z z[0]\nID(ID(z))", "z [ 0 ]"},
	{"call after expansion", "#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
	{"call over lines", helpers + "ID\n\n(\n1\n#ifdef ID\n2\n#else\n3\n#endif\n) ID\nx ID", "1 2 ID x ID"},
	{"empty arguments", "#define T(x,y,z) x ## y ## z\n#define N() n\nT(1,2,3) T(,4,5) T(6,,7) T(8,9,) T(,,) a T(,,b) N()", "123 45 67 89 a b n"},
	{"paste", helpers + "#define ab 7\nCAT(a,b) CAT(<,<=) CAT(1 x, y 2) CAT(1.,5f) CAT(ab,c)", "7 <<= 1 xy 2 1.5f abc"},
	{"pasted hashes", helpers + "#define HH # ## #\nXS(x HH y)", `"x ## y"`},
	{"stringize", helpers + "S( a  +\n\"b\\n\" '\"' ) S() XS(ID(.)/x.h) XS(a ID()b)", `"a + \"b\\n\" '\"'" "" "./x.h" "a b"`},
	{"variadic", "#define P(f, ...) p(f, ## __VA_ARGS__)\n#define N(a...) [a]\nP(1) P(1,2,3) N(4,5) N()", "p ( 1 ) p ( 1 , 2 , 3 ) [ 4 , 5 ] [ ]"},
	{"optional", "#define O(a, ...) a __VA_OPT__(+ (__VA_ARGS__)) ;\nO(1) O(1,2)", "1 ; 1 + ( 2 ) ;"},
	{"keyword as macro", "#define inline\n#define F(int) int\ninline F(3) int", "3 int"},
	{"counter", "TWICE(__COUNTER__) __COUNTER__", "0 0 1"},
	{"line", "#define L __LINE__\nL\n#line 40 \"x.cl\"\nL __FILE__\n# 7\n\nL", `2 40 "x.cl" 8`},
	{"chain", "#if 0\na\n#elif 0\n#elif 1\nb\n#elif 1/0\n#else\nc\n#endif", "b"},
	{"skipping", "#if 0\ndon't\n/*\n#endif */ \"/*\"\nx \\\n#endif\n #if (\n#else\n#endif\n#bad\n/**/ # else\ny\n#endif", "y"},
	{"arithmetic", "#if -1 < 0 && -1 > 0u && 7/-2 == -3 && 7%-2 == 1 && -8>>1 == -4 && (1?-1:0u) > 0 && ~0 == -1 && 'a' == 97 && '\\377' < 0 && 010+0x10+0b1 == 25 && true && !nothing\nok\n#endif", "ok"},
	{"short circuit", "#if 0 && 1/0 || 1 || 1%0 ? 1 : 1/0\nok\n#endif", "ok"},
	{"defined", "#define D defined(VERSION)\n#if D && defined TWICE && !defined(x) && defined __has_include\nok\n#endif", "ok"},
	{"queries", "#define H <next.h>\n__has_include(\"b.h\") __has_include(H) __has_include(<no.h>) __has_attribute(__packed__) __has_builtin(x)", "1 1 0 1 0"},
	{"guard", "#include \"guarded.h\"\n#include \"guarded.h\"\n#undef G\n#include \"guarded.h\"", "guarded guarded"},
	{"no guard", strings.Repeat("#include \"unguarded.h\"\n#include \"else.h\"\n", 2), "after first after again"},
	{"once", "#include \"once.h\"\n#include \"sub/../once.h\"", "once"},
	{"search", "#include \"sub/a.h\"\n#include <b.h>\n#include <next.h>\n#include \"given/h.h\"\n#include \"my file.h\"", `sub_b "sub/a.h" "a.h" 1 top_b one two 0 given spaced`},
	{"computed include", helpers + "#define DIR sub\n#include XS(DIR/b.h)\n#define H <b.h>\n#include H", "sub_b top_b"},
	{"pragmas", "#define e 1\n#pragma OPENCL EXTENSION e : enable\n#pragma unroll e\n#pragma other '\nx", "#pragma OPENCL EXTENSION e : enable end of pragma #pragma unroll 1 end of pragma x"},
	{"pragma operator", helpers + "#define U(n) _Pragma(S(unroll n))\nID(a U(4) b)", "a #pragma unroll 4 end of pragma b"},
	{"pushed macro", "#pragma push_macro(\"VERSION\")\n#undef VERSION\nVERSION\n#pragma pop_macro(\"VERSION\")\nVERSION", "VERSION 300"},
	{"same definition", "#define A(x) x + 1\n#define A(x)  x  +/**/1\n#\nA(2)", "2 + 1"},
}

func TestOutput(t *testing.T) {
	for _, c := range outputs {
		t.Run(c.name, func(t *testing.T) {
			got, log := run(c.in)
			assert.Empty(t, log.String())
			assert.Equal(t, c.want, got)
		})
	}
}

func TestFilesAsSaved(t *testing.T) {
	const clean = "#define A 1 \\\n + 2 // one\n#if A\nA lo\\\nng __LINE__\n#endif\nend\n"
	for name, text := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\xef\xbb\xbf" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"Latin-1":          strings.ReplaceAll(clean, "one", "caf\xe9"),
		"no final newline": strings.TrimSpace(clean),
		"final backslash":  strings.TrimSpace(clean) + "\\",
		"NULs":             strings.ReplaceAll(clean, "#if", "\x00#if") + "\x00",
	} {
		got, log := run(text)
		assert.Empty(t, log.String(), name)
		assert.Regexp(t, `^1 \+ 2 long [45] end$`, got, name)
	}
}

func doubling(body string, n int) string {
	text := "#define M0 " + body + "\n"
	for i := range n {
		text += "#define M" + strconv.Itoa(i+1) + strings.Repeat(" M"+strconv.Itoa(i), 2) + "\n"
	}
	return text + "M" + strconv.Itoa(n)
}

func nest(open, inner string, n int) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(")", n)
}

func TestMessages(t *testing.T) {
	for _, c := range []struct{ in, want string }{
		{"\xff\xfea\x00b\x00", "fatal error: 'k.cl' is encoded as UTF-16"},
		{"a\x00b\x00", "UTF-16"},
		{"a /* b", "k.cl:1:3: error: unterminated /* comment"},
		{"x = \"abc\n", "1:5: error: missing terminating \" character"},
		{"a \u201cb", "1:3: error: unexpected character '\u201c'"},
		{"caf\xe9", "unexpected character '<E9>'"},
		{"#error don't  do it", "1:2: error: don't  do it"},
		{"#warning careful", "1:2: warning: careful"},
		{"#pragma message(\"a\" TEXT)", "warning: aa b"},
		{"#frob", "invalid preprocessing directive"},
		{"#define", "macro name missing"},
		{"#define F(a,a)", "duplicate macro parameter name 'a'"},
		{"#define F(a", "missing ')'"},
		{"#define F(a) #b", "'#' is not followed"},
		{"#define F ## b", "'##' cannot appear"},
		{"#define VERSION 1", "'VERSION' macro redefined"},
		{"TWICE(1,2)", "too many arguments"},
		{"TWICE(1", "unterminated function-like macro"},
		{"#else", "#else without #if"},
		{"#if 1\n#else\n#elif 1\n#endif", "#elif after #else"},
		{"#include \"open.h\"\n#endif", "open.h:1:2: error: unterminated conditional"},
		{"#if 1/0\n#endif", "division by zero"},
		{"#if 1.0\n#endif", "floating point literal"},
		{"#if (1\n#endif", "expected ')'"},
		{"#if F(1)\n#endif", "function-like macro 'F' is not defined"},
		{"#if 09\n#endif", "invalid digit '9' in octal"},
		{"#include <no.h>", "1:10: fatal error: 'no.h' file not found"},
		{"#include \"/secret\"", "cannot include '/secret': refused"},
		{"#include 3", `expected "FILENAME"`},
		{`#include "self.h"`, "#include depth exceeds the limit"},
		{`#include "twice.h"`, "#include directives exceeds the limit"},
		{strings.Repeat(" ", preprocess.MaxSourceBytes+1), "source size exceeds the limit"},
		{doubling("", 60), "macro expansion exceeds the limit"},
		{helpers + "#define D(x) CAT(x,x)\n" + nest("D(", "a", 60), "macro expansion exceeds the limit"},
		{helpers + nest("ID(", "a", 600), "nesting of macro calls exceeds the limit"},
		{"#if " + nest("(", "1", 600), "#if expression nesting exceeds the limit"},
	} {
		_, log := run(c.in)
		assert.Contains(t, log.String(), c.want)
	}
}

func TestTraces(t *testing.T) {
	_, log := run("\n#include \"bad.h\"\n")
	assert.Equal(t, `In file included from k.cl:2:
bad.h:2:2: error: pasting formed '-+', an invalid preprocessing token
        BAD(-)
        ^
bad.h:1:18: note: expanded from macro 'BAD'
#define BAD(x) x ## +
                 ^
1 error generated.
`, log.String())
}

func TestLongFlatInput(t *testing.T) {
	got, log := run("#if 0" + strings.Repeat("+1", 20000) + " == 20000\nok\n" + strings.Repeat("#elif 1\n", 20000) + "#endif")
	require.Empty(t, log.String())
	assert.Equal(t, "ok", got)
}

func FuzzRun(f *testing.F) {
	for _, c := range outputs {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, text string) {
		names, log := token.NewNames(), new(source.Log)
		tokens := preprocess.Run(config(), abi.File{Name: "k.cl", Data: []byte(text)}, names, log)
		for i, tok := range tokens {
			require.Equal(t, i == len(tokens)-1, tok.Kind == token.EOF)
			require.True(t, tok.Kind < token.NumKinds && tok.Kind != token.Other)
			if i < 100 {
				log.Warning(tok.Pos, "every position can be shown")
			}
		}
	})
}

func BenchmarkRun(b *testing.B) {
	const function = "// Adds.\nuint add(global uint *w, const uint i)\n{\n  w[i] = ROT(w[i + 1], 7) + 0x5a827999;\n  return w[0] ^ w[i];\n}\n"
	functions := strings.Repeat(function, 5000)
	for name, text := range map[string]string{
		"plain":   functions,
		"macros":  "#define ROT(x, n) ((x) << (n) | (x) >> (32 - (n)))\n" + functions,
		"skipped": "#if 0\n" + functions + "#endif\n",
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for file := (abi.File{Data: []byte(text)}); b.Loop(); {
				preprocess.Run(&preprocess.Config{}, file, token.NewNames(), new(source.Log))
			}
		})
	}
}
