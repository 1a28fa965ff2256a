package parse

import (
	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/check"
	"clhost/compiler-wasm/token"
	"clhost/compiler-wasm/types"
)

// startsDeclaration reports whether a declaration is next, though perhaps of a misspelled type.
func (p *parser) startsDeclaration() bool {
	switch t := &p.tokens[p.at]; t.Kind {
	case token.KwTypedef, token.KwExtern, token.KwStatic, token.KwAuto, token.KwRegister, token.KwInline,
		token.KwKernel, token.KwNoreturn, token.KwAlignas, token.KwStaticAssert:
		return true
	case token.KwExtension:
		return p.startsType(p.peek()) || p.peek().Kind == token.KwTypedef
	default:
		return p.startsType(t) || t.Kind == token.Ident && p.peek().Kind == token.Ident && !p.c.IsDeclared(t.Name)
	}
}

func (p *parser) declaration() { p.declarationAfter(&check.Attributes{}) }

// declaration: static-assertion | specifiers (declarator compound | (init-declarator ("," init-declarator)*)? ";")
// init-declarator: declarator ("=" initialiser)?
func (p *parser) declarationAfter(attributes *check.Attributes) {
	if p.kind == token.KwStaticAssert {
		p.staticAssertion()
		return
	}
	common := check.Declaration{Attributes: *attributes}
	if p.specifiers(&common); p.accept(token.Semicolon) {
		return
	}
	for more := true; more; more = p.accept(token.Comma) {
		d := common
		isFunction := p.declarator(&d)
		switch {
		case d.Name == token.NoName:
			p.syntaxError(d.Pos, "expected identifier or '('")
			return
		case d.Storage == token.KwTypedef:
			p.c.Typedef(&d)
		case isFunction && p.kind == token.LBrace:
			p.definition(&d)
			return
		case isFunction || d.Type.Kind() == types.Function:
			p.c.Function(&d, false)
		default:
			variable := p.c.Variable(&d, p.kind == token.Assign)
			if p.accept(token.Assign) {
				p.initialise(variable)
			}
			p.c.Declared(variable)
		}
	}
	p.semicolon("declaration")
}

func (p *parser) definition(d *check.Declaration) {
	if p.c.InFunction() {
		p.syntaxError(p.pos(), "function definition is not allowed here")
		return
	}
	errors := p.log.Errors()
	function := p.c.Function(d, true)
	scope := p.c.OpenScope()
	p.c.BeginBody(function, d)
	body := p.compound()
	p.c.EndBody(body, p.tokens[p.at-1].Pos, errors)
	p.c.CloseScope(scope)
}

// static-assertion: "_Static_assert" "(" conditional ("," string)? ")" ";"
func (p *parser) staticAssertion() {
	pos, message := p.next(), ast.None
	open := p.pos()
	p.expect(token.LParen)
	condition := p.conditional()
	if p.accept(token.Comma) {
		message = p.strings()
	}
	p.close(token.RParen, open)
	p.c.StaticAssert(pos, condition, message)
	p.semicolon("static assertion")
}

func (p *parser) initialise(object ast.SymbolID) {
	p.c.BeginInit(object)
	p.initialiser()
	p.c.EndInit()
}

// initialiser: assignment | "{" (designation? initialiser ("," designation? initialiser)* ","?)? "}"
func (p *parser) initialiser() {
	pos := p.pos()
	if !p.accept(token.LBrace) {
		p.c.Element(pos, p.assignment())
		return
	}
	p.enter()
	if t := p.c.NextPart(); t.IsVector() && p.kind != token.LBrace {
		p.c.Element(pos, p.c.VectorLiteral(pos, t, p.arguments(pos, token.RBrace), true))
	} else {
		p.c.OpenBrace(pos)
		for more := true; more && p.kind != token.RBrace; more = p.accept(token.Comma) {
			p.designation()
			p.initialiser()
		}
		p.close(token.RBrace, pos)
		p.c.CloseBrace()
	}
	p.leave()
}

// designation: ("." identifier | "[" conditional "]")+ "="
func (p *parser) designation() {
	if p.kind != token.Dot && p.kind != token.LBracket {
		return
	}
	p.c.BeginDesignation()
	for {
		pos := p.pos()
		if p.accept(token.LBracket) {
			p.c.DesignateIndex(pos, p.conditional())
			p.close(token.RBracket, pos)
		} else {
			p.next()
			if name := p.name(); name != token.NoName {
				p.c.DesignateField(pos, name)
			}
		}
		if p.kind != token.Dot && p.kind != token.LBracket {
			break
		}
		p.c.Descend(pos)
	}
	p.expect(token.Assign)
}
