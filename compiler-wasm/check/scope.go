package check

import (
	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/check/builtin"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
	"clhost/compiler-wasm/types"
)

// The name spaces that have block scope.
const (
	ordinary = iota
	tags
)

// binding is all that a name means at the point reached.
type binding struct {
	symbol [2]ast.SymbolID
	depth  [2]uint16
	// linked is the function or variable of this name that has linkage.
	linked ast.SymbolID
	// cached is what the language predeclares, or for a number its Const.
	cached ast.ID
	// label is one more than the name's index in function.labels.
	label    uint32
	resolved bool
}

// shadow is a binding to restore when a scope ends.
type shadow struct {
	name         token.Name
	symbol       ast.SymbolID
	depth, space uint16
}

// Scope is what CloseScope needs to know.
type Scope struct {
	shadowed int
	contract bool
}

// OpenScope starts a block.
func (c *Checker) OpenScope() Scope {
	c.depth++
	return Scope{len(c.shadowed), c.Contract}
}

// CloseScope ends a block.
func (c *Checker) CloseScope(scope Scope) {
	for i := len(c.shadowed) - 1; i >= scope.shadowed; i-- {
		s := &c.shadowed[i]
		b := &c.bindings[s.name]
		b.symbol[s.space&1], b.depth[s.space&1] = s.symbol, s.depth
	}
	c.shadowed, c.Contract = c.shadowed[:scope.shadowed], scope.contract
	c.depth--
}

func (c *Checker) bind(space uint16, name token.Name, symbol ast.SymbolID) {
	b := &c.bindings[name]
	if c.depth > 0 {
		c.shadowed = append(c.shadowed, shadow{name, b.symbol[space], b.depth[space], space})
	}
	b.symbol[space], b.depth[space] = symbol, c.depth
}

// inThisScope returns what the innermost scope itself has declared as name.
func (c *Checker) inThisScope(space int, name token.Name) ast.SymbolID {
	if b := &c.bindings[name]; b.depth[space] == c.depth {
		return b.symbol[space]
	}
	return ast.None
}

func (c *Checker) newSymbol(kind ast.SymbolKind, name token.Name, pos source.Pos, t types.Type) (ast.SymbolID, *ast.Symbol) {
	id, s := c.NewSymbol()
	s.Kind, s.Name, s.Pos, s.Type = kind, name, pos, t
	return id, s
}

// declare binds a new ordinary identifier, which must be new to its scope.
func (c *Checker) declare(kind ast.SymbolKind, name token.Name, pos source.Pos, t types.Type) (ast.SymbolID, *ast.Symbol) {
	id, s := c.newSymbol(kind, name, pos, t)
	if name != token.NoName {
		if previous := c.inThisScope(ordinary, name); previous != ast.None && c.Symbol(previous).Type != 0 {
			c.conflict(pos, "redefinition of "+c.quoteName(name), c.Symbol(previous))
		}
		c.bind(ordinary, name, id)
	}
	return id, s
}

func (c *Checker) conflict(pos source.Pos, message string, previous *ast.Symbol) {
	c.log.Error(pos, message)
	c.log.Note(previous.Pos, "previous declaration is here")
}

func (c *Checker) lookup(name token.Name) ast.SymbolID {
	if symbol := c.bindings[name].symbol[ordinary]; symbol != ast.None {
		return symbol
	}
	return c.predeclared(name)
}

// TypeNamed returns the type that name stands for, if it is a typedef.
func (c *Checker) TypeNamed(name token.Name) (t types.Type, ok bool) {
	s := c.Symbol(c.lookup(name))
	return s.Type, s.Kind == ast.Typedef
}

// IsDeclared reports whether name is an ordinary identifier in scope.
func (c *Checker) IsDeclared(name token.Name) bool { return c.lookup(name) != ast.None }

// enumerators are the constants of memory_order and memory_scope, with clang's values.
var enumerators = [...]struct {
	name  string
	value uint64
}{
	{"memory_order_relaxed", 0}, {"memory_order_acquire", 2}, {"memory_order_release", 3},
	{"memory_order_acq_rel", 4}, {"memory_order_seq_cst", 5},
	{"memory_scope_work_item", 0}, {"memory_scope_work_group", 1}, {"memory_scope_device", 2},
	{"memory_scope_all_svm_devices", 3}, {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
}

// predeclared returns the type, function or constant that the language calls name.
func (c *Checker) predeclared(name token.Name) ast.SymbolID {
	b := &c.bindings[name]
	if !b.resolved {
		b.cached, b.resolved = c.resolve(name), true
	}
	return b.cached
}

func (c *Checker) resolve(name token.Name) ast.SymbolID {
	text := c.names.Text(name)
	if t := types.Predeclared(text); t != 0 && (t&types.Atomic == 0 || c.has(builtin.Version2)) {
		id, _ := c.newSymbol(ast.Typedef, name, source.NoPos, t)
		return id
	}
	if f, found := builtin.Lookup(text); found && c.has(f.Needs) {
		id, s := c.newSymbol(ast.BuiltinFunc, name, source.NoPos, c.Types.FunctionOf(types.VoidType, nil, true))
		s.Index = uint32(len(c.Builtins))
		start := uint32(len(c.signatures))
		c.Builtins, c.signatures = append(c.Builtins, f), builtin.Parse(c.signatures, f.Signatures)
		c.signaturesOf = append(c.signaturesOf, [2]uint32{start, uint32(len(c.signatures))})
		return id
	}
	for i := range enumerators {
		if enumerators[i].name == text {
			id, s := c.newSymbol(ast.Enumerator, name, source.NoPos, types.IntType)
			s.Index = uint32(c.constant(source.NoPos, types.IntType, enumerators[i].value))
			return id
		}
	}
	return ast.None
}
