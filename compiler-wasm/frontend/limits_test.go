package frontend_test

import (
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"clhost/compiler-wasm/spirv/spirvtest"
)

func TestLongFlatCodeNeedsLittleStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	for name, text := range map[string]string{
		"sum":          kernel("*out = x" + strings.Repeat(" + x", 20000) + ";"),
		"products":     kernel("*out = f" + strings.Repeat(" + f * f", 20000) + ";"),
		"comparisons":  kernel("*out = x" + strings.Repeat(" < f", 5000) + ";"),
		"commas":       kernel("x++" + strings.Repeat(", x++", 5000) + ";"),
		"conjunction":  kernel("if (x" + numbered(" && out[%d]", 2000) + ") *out = 1;"),
		"disjunction":  kernel("*out = x" + numbered(" || out[%d]", 2000) + ";"),
		"else if":      kernel(numbered("if (x == %d) f += %d; else ", 2000) + "f = 0; *out = f;"),
		"conditionals": kernel("*out = " + numbered("x == %d ? out[%d] : ", 2000) + "0;"),
		"cases":        kernel("switch (x) {" + numbered("case %d: ", 2000) + "*out = 1; }"),
		"labels":       kernel(numbered("l%d: ", 2000) + "if (out[x]--) goto l7;"),
		"variables":    kernel(numbered("int v%d = x; v%d++; ", 1000) + "if (x) {" + numbered("v%d *= x; ", 1000) + "} *out = v999;"),
		"calls":        "void f0(void) {}" + chain("void f%d(void) { f%p(); }", 3000) + kernel("f3000();"),
		"pointer list": "constant void *constant p0 = 0;" + chain("constant void *constant p%d = &p%p;", 3000) + kernel("*out = !p3000;"),
		"struct list":  "struct s0 { int x; };" + chain("struct s%d { struct s%p *next; };", 3000) + kernel("struct s3000 s = {0}; *out = !s.next;"),
		"table":        "constant int t[] = {" + numbered("%d, ", 70000) + "};" + kernel("*out = t[x];"),
	} {
		t.Run(name, func(t *testing.T) {
			words := mustCompile(t, text)
			// spirv-val is quadratic in these.
			if len(words) < 30000 && !strings.HasSuffix(name, "list") {
				spirvtest.Validate(t, words)
			}
		})
	}
}

// chain is numbered from 1, with the number before for %p.
func chain(format string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("%d", strconv.Itoa(i+1), "%p", strconv.Itoa(i)).Replace(format))
	}
	return text.String()
}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func TestLimitsAreNamed(t *testing.T) {
	const deep = 5000
	for name, test := range map[string]struct{ text, limit string }{
		"parentheses":  {kernel(nested("(", "x", ")", deep) + ";"), "nesting limit of 512"},
		"blocks":       {kernel(nested("{", "", "}", deep)), "nesting limit of 512"},
		"ifs":          {kernel(nested("if (x) ", ";", "", deep)), "nesting limit of 512"},
		"negations":    {kernel(nested("!", "x;", "", deep)), "nesting limit of 512"},
		"casts":        {kernel(nested("(int)", "x;", "", deep)), "nesting limit of 512"},
		"assignments":  {kernel(nested("x = ", "x;", "", deep)), "nesting limit of 512"},
		"subscripts":   {kernel(nested("out[", "x", "]", deep) + ";"), "nesting limit of 512"},
		"members":      {"struct s { struct s *p; };" + kernel("struct s *p; p"+strings.Repeat("->p", deep)+";"), "nesting limit of 512"},
		"groups":       {"struct s { struct s *p; };" + kernel("struct s *p; "+nested("(", "p", strings.Repeat("->p", 100)+")", 100)+";"), "nesting limit of 512"},
		"braces":       {kernel("int a[1] = " + nested("{", "1", "}", deep) + ";"), "nesting limit of 512"},
		"stars":        {kernel("int " + nested("*", "p;", "", deep)), "nesting limit of 512"},
		"structs":      {nested("struct {", "int x;", "};", deep), "nesting limit of 512"},
		"typeofs":      {nested("typeof(", "int", ")", deep) + " x;", "nesting limit of 512"},
		"typedefs":     {"typedef int t0;" + chain("typedef t%p t%d[1];", deep), "nesting limit of 256"},
		"array size":   {kernel("int a[1 << 20][1 << 20];"), "size limit of 4294967296 bytes"},
		"cases":        {kernel("switch (x) { case 0 ... 1 << 30:; }"), "limit of 16383 cases"},
		"ranges":       {"constant int a[1 << 30] = {[0 ... (1 << 30) - 1] = 1};", "limit of 8388608 repeated tokens"},
		"parameters":   {"void f(" + numbered("int p%d, ", 300) + "int last);", "limit of 254 parameters"},
		"many members": {"struct s {" + numbered("int m%d;", 9000) + "};", "limit of 8000 members"},
		"many types":   {numbered("struct s%d;", 70000), "limit of 65536 distinct types"},
	} {
		t.Run(name, func(t *testing.T) {
			words, log := compile(t, test.text)
			assert.Nil(t, words)
			assert.Equal(t, 1, log.Errors())
			assert.Contains(t, log.String(), test.limit)
		})
	}
}

func TestNestingBelowTheLimitCompiles(t *testing.T) {
	spirvtest.Validate(t, mustCompile(t, kernel("*out = "+nested("x * (", "x", ")", 500)+";"+nested("if (x) {", "x++;", "}", 500))))
}
