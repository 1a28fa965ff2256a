package check

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"clhost/compiler-wasm/ast"
	"clhost/compiler-wasm/check/builtin"
	"clhost/compiler-wasm/source"
	"clhost/compiler-wasm/token"
	"clhost/compiler-wasm/types"
)

// Number checks an integer or floating constant. Each spelling is read once.
func (c *Checker) Number(pos source.Pos, spelling token.Name) ast.ID {
	b := &c.bindings[spelling]
	if b.cached == ast.None {
		if text := c.names.Text(spelling); token.IsFloat(text) {
			b.cached = c.floating(pos, text)
		} else {
			b.cached = c.integer(pos, text)
		}
		return b.cached
	}
	return c.copyOf(pos, b.cached)
}

func (c *Checker) integer(pos source.Pos, text string) ast.ID {
	n, err := token.ParseInteger(text)
	if err != nil {
		return c.fail(pos, err.Error())
	}
	t := types.ULongType
	switch {
	case n.Longs == 0 && !n.Unsigned && n.Value <= math.MaxInt32:
		t = types.IntType
	case n.Longs == 0 && (n.Unsigned || !n.Decimal) && n.Value <= math.MaxUint32:
		t = types.UIntType
	case !n.Unsigned && n.Value <= math.MaxInt64:
		t = types.LongType
	case !n.Unsigned && n.Decimal && n.Value != 1<<63:
		c.log.Warning(pos, "integer literal is too large to be represented in a signed integer type, interpreting as unsigned")
	}
	return c.constant(pos, t, n.Value)
}

func (c *Checker) floating(pos source.Pos, text string) ast.ID {
	t, digits, size := types.DoubleType, text[:len(text)-1], 64
	switch text[len(text)-1] | 0x20 {
	case 'f':
		t = types.FloatType
	case 'h':
		t = types.HalfType
	case 'l':
	default:
		digits = text
	}
	if t == types.DoubleType && (c.SinglePrecisionConstants || !c.has(builtin.Float64)) {
		t = types.FloatType
	}
	if t == types.FloatType {
		size = 32
	}
	x, err := strconv.ParseFloat(digits, size)
	if errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(digits, '_') >= 0 {
		return c.fail(pos, "invalid floating constant '"+text+"'")
	}
	bits := encode(t.Kind(), x)
	if math.IsInf(decode(t.Kind(), bits), 0) {
		c.log.Warning(pos, "magnitude of floating-point constant too large for type "+c.quote(t))
	}
	return c.constant(pos, t, bits)
}

// Character checks a character constant.
func (c *Checker) Character(pos source.Pos, spelling token.Name) ast.ID {
	value, err := token.ParseChar(c.names.Text(spelling))
	if err != nil {
		return c.fail(pos, err.Error())
	}
	return c.constant(pos, types.IntType, uint64(value))
}

// Boolean returns true or false.
func (c *Checker) Boolean(pos source.Pos, value bool) ast.ID {
	return c.constant(pos, types.BoolType, truth(value))
}

// Strings joins neighbouring string literals into one constant array.
func (c *Checker) Strings(literals []token.Token) ast.ID {
	start := len(c.Text)
	for _, literal := range literals {
		var err error
		if c.Text, err = token.Unquote(c.Text, c.names.Text(literal.Name)); err != nil {
			return c.fail(literal.Pos, err.Error())
		}
	}
	return c.stringFrom(literals[0].Pos, start)
}

// stringFrom makes a string literal of the end of Unit.Text.
func (c *Checker) stringFrom(pos source.Pos, start int) ast.ID {
	c.Text = append(c.Text, 0)
	size := len(c.Text) - start
	id, s := c.newSymbol(ast.Static, token.NoName, pos, c.Types.ArrayOf(types.CharType.In(types.Constant), int64(size)))
	s.Flags, s.Index, s.Count = ast.Defined|ast.Initialised|ast.String, uint32(len(c.Inits)), 1
	c.Inits = append(c.Inits, ast.Init{Text: uint32(start), Size: uint64(size)})
	return c.variable(pos, id)
}

// stringOf returns the piece that holds e's text, if e is a string literal.
func (c *Checker) stringOf(e ast.ID) (text ast.Init, ok bool) {
	if n := c.At(e); n.Kind == ast.Var && c.Symbol(n.A).Flags&ast.String != 0 {
		return c.Inits[c.Symbol(n.A).Index], true
	}
	return text, false
}

// TextOf returns the characters of a string literal, and nothing for any other expression.
func (c *Checker) TextOf(e ast.ID) string {
	if in, ok := c.stringOf(e); ok {
		return string(c.Text[in.Text : uint64(in.Text)+in.Size-1])
	}
	return ""
}

// VectorLiteral checks (t)(list), or with braced set {list}, which zeros complete.
func (c *Checker) VectorLiteral(pos source.Pos, t types.Type, mark int, braced bool) ast.ID {
	parts := c.take(mark)
	t = t.Plain()
	if len(parts) == 1 && !braced {
		return c.Cast(pos, t, parts[0])
	}
	var values lanes
	count, cost, constant := 0, 0, true
	for i := range parts {
		part := c.value(parts[i])
		if from := c.typeOf(part); !from.IsVector() {
			part = c.coerce(part, t.Scalar(), initialising)
		} else if from.Kind() != t.Kind() {
			return c.fail(c.At(part).Pos, "cannot use a "+c.quote(from)+" as part of a "+c.quote(t))
		}
		if part == ast.None {
			return ast.None
		}
		n := c.At(part)
		constant = constant && n.Kind == ast.Const
		for lane := range n.Type.Lanes() {
			if constant && count < len(values) {
				values[count] = c.Lane(n, lane)
			}
			count++
		}
		parts[i], cost = part, cost+int(n.Cost)
	}
	if count > t.Lanes() || count < t.Lanes() && !braced {
		problem := "too few"
		if count > t.Lanes() {
			problem = "too many"
		}
		return c.fail(pos, problem+" elements in vector literal (expected "+itoa(t.Lanes())+", have "+itoa(count)+")")
	}
	if constant {
		return c.constantOf(pos, t, &values)
	}
	for ; count < t.Lanes(); count++ {
		parts = append(parts, c.constant(pos, t.Scalar(), 0))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	id, n := c.node(ast.Vector, pos, t, ast.None)
	n.Cost = uint8(min(cost, ast.Unsafe))
	c.setList(n, parts)
	return id
}
