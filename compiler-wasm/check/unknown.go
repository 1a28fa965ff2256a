package check

import (
	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/check/builtin"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
	"clhost/compiler-wasm/types"
)

// Unknown reports a name that means nothing, suggesting one in scope that is
// spelled nearly so, and declares it so that it is reported once per scope.
func (c *Checker) Unknown(pos source.Pos, name token.Name, isType bool) {
	message, kind := "use of undeclared identifier ", ast.Automatic
	if isType {
		message, kind = "unknown type name ", ast.Typedef
	}
	message += c.quoteName(name)
	text := c.names.Text(name)
	f, isFunction := builtin.Lookup(text)
	switch {
	case (isFunction && !c.has(f.Needs) || types.Predeclared(text)&types.Atomic != 0) && c.Version < 200:
		message += "; it needs -cl-std=CL2.0 or CL3.0"
	case isFunction && !c.has(f.Needs):
		message += "; this device lacks it"
	case text == "pipe" || text == "queue_t" || text == "ndrange_t" || text == "clk_event_t" || text == "enqueue_kernel":
		message += "; pipes and device-side enqueue are not supported"
	default:
		if near := c.nearestName(text, isType); near != "" && near != text {
			message += "; did you mean '" + near + "'?"
		}
	}
	c.log.Error(pos, message)
	id, _ := c.newSymbol(kind, name, pos, 0)
	c.bind(ordinary, name, id)
}

// nearestName returns the type, or the other identifier, that text is most likely a slip for; or "".
func (c *Checker) nearestName(text string, isType bool) (nearest string) {
	if len(text) > maxSuggestion {
		return ""
	}
	best := len(text)/3 + 1
	consider := func(other string) {
		if max(len(other)-len(text), len(text)-len(other)) < best {
			if d := editDistance(text, other); d < best {
				best, nearest = d, other
			}
		}
	}
	for i := range c.bindings {
		b := &c.bindings[i]
		s := c.Symbol(b.symbol[ordinary])
		if s.Kind == ast.Undeclared && b.resolved {
			s = c.Symbol(b.cached)
		}
		if s.Type != 0 && isType == (s.Kind == ast.Typedef) {
			consider(c.names.Text(s.Name))
		}
	}
	if !isType {
		builtin.EachName(consider)
	}
	return nearest
}

// maxSuggestion is the longest name for which another is suggested.
const maxSuggestion = 63

// editDistance returns how many insertions, deletions and replacements turn a into b.
func editDistance(a, b string) int {
	var row [maxSuggestion + 1]int
	for i := range row {
		row[i] = i
	}
	for j := range len(b) {
		diagonal := row[0]
		row[0]++
		for i := range len(a) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[i+1] = row[i+1], min(diagonal, row[i]+1, row[i+1]+1)
		}
	}
	return row[len(a)]
}
