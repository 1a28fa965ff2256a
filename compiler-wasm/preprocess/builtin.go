package preprocess

import (
	"path"
	"strconv"
	"strings"

	"clhost/compiler-wasm/token"
)

// builtin is a macro whose value is computed.
type builtin uint8

const (
	lineMacro builtin = 1 + iota
	fileMacro
	fileNameMacro
	counterMacro
	includeLevelMacro
	dateMacro
	timeMacro
	// The rest take an argument.
	pragmaOperator
	hasInclude
	hasIncludeNext
	hasBuiltin
	hasAttribute
	hasFeature
	hasExtension
	hasWarning
	hasCAttribute
	hasDeclspecAttribute
	isIdentifier
)

var builtinNames = [...]string{
	lineMacro: "__LINE__", fileMacro: "__FILE__", fileNameMacro: "__FILE_NAME__", counterMacro: "__COUNTER__",
	includeLevelMacro: "__INCLUDE_LEVEL__", dateMacro: "__DATE__", timeMacro: "__TIME__",
	pragmaOperator: "_Pragma", hasInclude: "__has_include", hasIncludeNext: "__has_include_next",
	hasBuiltin: "__has_builtin", hasAttribute: "__has_attribute", hasFeature: "__has_feature",
	hasExtension: "__has_extension", hasWarning: "__has_warning", hasCAttribute: "__has_c_attribute",
	hasDeclspecAttribute: "__has_declspec_attribute", isIdentifier: "__is_identifier",
}

// knownNames are the identifiers that mean something without being macros.
type knownNames struct{ defined, vaArgs, vaOpt token.Name }

func (p *preprocessor) defineBuiltins() {
	p.known = knownNames{p.names.Intern("defined"), p.names.Intern("__VA_ARGS__"), p.names.Intern("__VA_OPT__")}
	for b := lineMacro; b <= isIdentifier; b++ {
		p.install(p.names.Intern(builtinNames[b]), macro{builtin: b, functionLike: b >= pragmaOperator, parameters: 1})
	}
}

// expandBuiltin appends the value of a built-in macro to out. Its operand, if any, is that argument.
func (p *preprocessor) expandBuiltin(name token.Token, b builtin, operand int) {
	var result token.Token
	switch b {
	case pragmaOperator:
		p.pragmaOperator(name, p.expanded(operand))
		return
	case lineMacro:
		result = p.number(name, int(p.log.Files.Position(name.Pos).Line))
	case fileMacro:
		result = p.quoted(name, p.log.Files.Position(name.Pos).File)
	case fileNameMacro:
		result = p.quoted(name, path.Base(p.log.Files.Position(name.Pos).File))
	case counterMacro:
		result = p.number(name, p.counter)
		p.counter++
	case includeLevelMacro:
		result = p.number(name, max(0, len(p.inputs)-1))
	// The sandbox has no clock, and equal inputs must give equal programs.
	case dateMacro:
		result = p.quoted(name, "Jan  1 1970")
	case timeMacro:
		result = p.quoted(name, "00:00:00")
	default:
		result = p.number(name, int(truth(p.query(name, b, operand)).bits))
	}
	p.out = append(p.out, result)
}

// query answers a __has_ macro.
func (p *preprocessor) query(name token.Token, b builtin, operand int) bool {
	tokens := p.written(operand)
	switch b {
	case hasInclude, hasIncludeNext:
		if len(tokens) > 0 && isName(tokens[0]) {
			tokens = p.expanded(operand)
		}
		header := p.headerName(tokens, name.Pos)
		if header == "" {
			return false
		}
		f, _ := p.search(header, b == hasIncludeNext, name.Pos)
		return f.err == nil
	case hasWarning, hasCAttribute, hasDeclspecAttribute:
		return false
	}
	if len(tokens) != 1 || !isName(tokens[0]) {
		p.log.Error(name.Pos, "builtin feature check macro requires a parenthesized identifier")
		return false
	}
	if b == isIdentifier {
		return tokens[0].Kind == token.Ident
	}
	subject := p.names.Text(tokens[0].Name)
	if len(subject) > 4 && strings.HasPrefix(subject, "__") && strings.HasSuffix(subject, "__") {
		subject = subject[2 : len(subject)-2]
	}
	return p.config.Has != nil && p.config.Has(builtinNames[b], subject)
}

// defined reads the operand of the operator in an #if, and returns the answer.
func (p *preprocessor) defined(operator token.Token) token.Token {
	parenthesised := p.accept(token.LParen)
	name := p.read()
	if !isName(name) {
		p.log.Error(operator.Pos, "macro name must be an identifier")
	} else if parenthesised && !p.accept(token.RParen) {
		p.log.Error(name.Pos, "missing ')' after 'defined'")
	}
	return p.number(operator, min(1, int(p.macroOf(name.Name))))
}

// number returns a Number that stands in t's place.
func (p *preprocessor) number(t token.Token, n int) token.Token {
	t.Kind, t.Name = token.Number, p.names.Intern(strconv.Itoa(n))
	return t
}

// quoted returns a StringLit that stands in t's place.
func (p *preprocessor) quoted(t token.Token, text string) token.Token {
	p.spend(len(text)/4, t.Pos)
	t.Kind, t.Name = token.StringLit, p.names.Intern(string(appendEscaped([]byte{'"'}, text))+`"`)
	return t
}
