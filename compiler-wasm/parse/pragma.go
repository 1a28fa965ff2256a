package parse

import (
	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/token"
)

// pragma reads one, if it is next and stands by itself.
func (p *parser) pragma() bool {
	kind := p.kind
	if kind != token.PragmaExtension && kind != token.PragmaFPContract && kind != token.PragmaPack {
		return false
	}
	pos := p.next()
	args := p.pragmaArguments()
	word := func(i int) string { return p.names.Spelling(args[i]) }
	switch {
	case kind == token.PragmaPack:
		p.pack(args)
	case kind == token.PragmaFPContract && len(args) == 1 && (word(0) == "ON" || word(0) == "OFF" || word(0) == "DEFAULT"):
		p.c.Contract = word(0) != "OFF"
	case kind == token.PragmaExtension && len(args) >= 3 && word(1) == ":":
		p.c.Extension(args[0].Pos, word(0), word(2) == "enable")
	default:
		p.log.Warning(pos, "malformed '"+kind.String()+"' ignored")
	}
	return true
}

// pragmaArguments moves past the end of a pragma and returns the tokens on the way.
func (p *parser) pragmaArguments() []token.Token {
	start := p.at
	for p.kind != token.PragmaEnd && p.kind != token.EOF {
		p.next()
	}
	args := p.tokens[start:p.at]
	p.accept(token.PragmaEnd)
	return args
}

// pack: "(" (("push" | "pop") ","?)? number? ")"
func (p *parser) pack(args []token.Token) {
	if len(args) == 2 {
		p.c.Pack = 0
	}
	for _, t := range args {
		switch text := p.names.Spelling(t); {
		case text == "push":
			p.packs = append(p.packs, p.c.Pack)
		case text == "pop" && len(p.packs) > 0:
			p.c.Pack, p.packs = p.packs[len(p.packs)-1], p.packs[:len(p.packs)-1]
		case t.Kind == token.Number:
			if n, err := token.ParseInteger(text); err != nil || n.Value > 16 || n.Value&(n.Value-1) != 0 {
				p.log.Warning(t.Pos, "expected #pragma pack parameter to be 1, 2, 4, 8 or 16")
			} else {
				p.c.Pack = uint32(n.Value)
			}
		}
	}
}

// unrollPragma: "#pragma unroll" constant-expression? | "#pragma nounroll"
func (p *parser) unrollPragma() uint32 {
	hint := uint32(ast.UnrollAlways)
	if p.kind == token.PragmaNoUnroll {
		hint = ast.UnrollNever
	}
	if p.next(); p.kind != token.PragmaEnd {
		pos := p.pos()
		count, ok := p.c.Integer(p.conditional(), "unroll count")
		if ok && count < 0 {
			p.log.Error(pos, "unroll count must be positive")
		}
		hint = uint32(min(max(count, ast.UnrollNever), ast.UnrollAlways))
	}
	p.pragmaArguments()
	return hint
}
