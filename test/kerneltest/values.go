package kerneltest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

type scalarType struct {
	size          int
	signed, float bool
}

var scalarTypes = map[string]scalarType{
	"char": {1, true, false}, "uchar": {1, false, false}, "short": {2, true, false}, "ushort": {2, false, false},
	"int": {4, true, false}, "uint": {4, false, false}, "long": {8, true, false}, "ulong": {8, false, false},
	"half": {2, true, true}, "float": {4, true, true}, "double": {8, true, true},
}

type value struct {
	scalarType
	bits uint64
	any  bool
}

// values is a list from a file test, with its tolerances.
type values struct {
	items        []value
	ulps, within float64
}

var valueToken = regexp.MustCompile(`\{[^}]*\}|[()*]|[^\s,()*]+`)

// parseValues reads a list whose type starts as t, and returns the type that it ends with.
func parseValues(text string, t scalarType) (values, scalarType, error) {
	var list values
	var open []int // where each unclosed group starts
	last := 0      // where the latest item or group starts
	words := valueToken.FindAllString(text, -1)
	for i := 0; i < len(words); i++ {
		word, operand := words[i], 0.0
		if word == "*" || word == "ulp" || word == "within" {
			var err error
			if operand, err = strconv.ParseFloat(strings.Join(words[i+1:min(i+2, len(words))], ""), 64); err != nil || operand < 0 {
				return list, t, fmt.Errorf("%s needs a number", word)
			}
			i++
		}
		switch named, isType := scalarTypes[word]; {
		case isType:
			t = named
		case word == "ulp":
			list.ulps = operand
		case word == "within":
			list.within = operand
		case word == "*":
			list.items = append(list.items[:last], slices.Repeat(list.items[last:], int(operand))...)
		case word == "(":
			open = append(open, len(list.items))
		case word == ")" && len(open) > 0:
			last, open = open[len(open)-1], open[:len(open)-1]
		case t.size == 0:
			return list, t, fmt.Errorf("%s comes before any scalar type", word)
		default:
			items, err := t.parseItem(word)
			if err != nil {
				return list, t, fmt.Errorf("%s: %w", word, err)
			}
			last, list.items = len(list.items), append(list.items, items...)
		}
	}
	return list, t, nil
}

func (t scalarType) parseItem(word string) ([]value, error) {
	one := func(bits uint64, err error) ([]value, error) { return []value{{scalarType: t, bits: bits}}, err }
	switch {
	case word == "_":
		return []value{{scalarType: t, any: true}}, nil
	case word[0] == '$':
		return one(strconv.ParseUint(word[1:], 16, 8*t.size))
	case word[0] == '{':
		count, formula, _ := strings.Cut(strings.Trim(word, "{}"), ":")
		n, err := strconv.Atoi(strings.TrimSpace(count))
		if err != nil {
			return nil, err
		}
		return t.tabulate(n, formula)
	case strings.Contains(word, ".."):
		first, rest, _ := strings.Cut(word, "..")
		last, step, stepped := strings.Cut(rest, ":")
		if !stepped {
			step = "1"
		}
		steps, err := evaluate(fmt.Sprintf("(%s - (%s)) * 1.0 / (%s)", last, first, step), 0)
		if err != nil {
			return nil, err
		}
		n, _ := constant.Float64Val(steps)
		if n < 0 {
			return nil, errors.New("the range is empty")
		}
		return t.tabulate(int(n)+1, fmt.Sprintf("%s + i*(%s)", first, step))
	}
	if x, err := strconv.ParseFloat(word, max(32, 8*t.size)); t.float && err == nil {
		return one(t.floatBits(x), nil)
	}
	return t.tabulate(1, word)
}

func (t scalarType) tabulate(n int, formula string) ([]value, error) {
	items := make([]value, n)
	for i := range items {
		c, err := evaluate(formula, i)
		if err != nil {
			return nil, err
		}
		items[i].scalarType = t
		if x, _ := constant.Float64Val(c); t.float {
			items[i].bits = t.floatBits(x)
		} else if c = constant.ToInt(c); c.Kind() == constant.Int {
			// Integers wrap, as a conversion in the kernel would.
			items[i].bits, _ = constant.Uint64Val(constant.BinaryOp(c, token.AND, constant.MakeUint64(math.MaxUint64>>(64-8*t.size))))
		} else {
			return nil, errors.New("not an integer")
		}
	}
	return items, nil
}

// evaluate computes a Go expression in i exactly. Comparisons give 0 or 1.
func evaluate(formula string, i int) (result constant.Value, err error) {
	tree, err := parser.ParseExpr(formula)
	if err != nil {
		return nil, err
	}
	defer func() { // go/constant panics on a mismatch of kinds, or a division by zero
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	return evaluateNode(tree, i), nil
}

func evaluateNode(node ast.Expr, i int) constant.Value {
	switch n := node.(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(n.Value, n.Kind, 0)
	case *ast.Ident:
		if n.Name == "i" {
			return constant.MakeInt64(int64(i))
		}
	case *ast.ParenExpr:
		return evaluateNode(n.X, i)
	case *ast.UnaryExpr:
		return constant.UnaryOp(n.Op, evaluateNode(n.X, i), 0)
	case *ast.BinaryExpr:
		x, y := evaluateNode(n.X, i), evaluateNode(n.Y, i)
		switch {
		case n.Op == token.SHL || n.Op == token.SHR:
			count, _ := constant.Uint64Val(y)
			return constant.Shift(x, n.Op, uint(count))
		case n.Op.Precedence() == token.EQL.Precedence():
			if constant.Compare(x, n.Op, y) {
				return constant.MakeInt64(1)
			}
			return constant.MakeInt64(0)
		case n.Op == token.QUO && x.Kind() == constant.Int && y.Kind() == constant.Int:
			return constant.BinaryOp(x, token.QUO_ASSIGN, y) // go/constant's name for integer division
		}
		return constant.BinaryOp(x, n.Op, y)
	}
	panic("only numbers, operators and i are allowed")
}

func (t scalarType) floatBits(x float64) uint64 {
	switch t.size {
	case 2:
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case 4:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (v value) asFloat() float64 {
	switch v.size {
	case 2:
		return float64(float16.Frombits(uint16(v.bits)).Float32())
	case 4:
		return float64(math.Float32frombits(uint32(v.bits)))
	}
	return math.Float64frombits(v.bits)
}

// rank numbers floats in order, so that neighbours differ by one.
func (v value) rank() int64 {
	sign := uint64(1) << (8*v.size - 1)
	if v.bits&sign != 0 {
		return -int64(v.bits &^ sign)
	}
	return int64(v.bits)
}

func (v value) String() string {
	unused := 64 - 8*v.size
	switch {
	case v.float:
		return fmt.Sprintf("%s ($%x)", strconv.FormatFloat(v.asFloat(), 'g', -1, max(32, 8*v.size)), v.bits)
	case v.signed:
		return fmt.Sprintf("%d ($%x)", int64(v.bits)<<unused>>unused, v.bits)
	}
	return fmt.Sprintf("%d ($%[1]x)", v.bits)
}

func (l values) accepts(want, got value) bool {
	if want.any || want.bits == got.bits || !want.float {
		return want.any || want.bits == got.bits
	}
	w, g := want.asFloat(), got.asFloat()
	switch {
	case math.IsNaN(w) || math.IsNaN(g):
		return math.IsNaN(w) && math.IsNaN(g)
	case math.IsInf(w, 0) || math.IsInf(g, 0):
		return false
	}
	distance := uint64(max(want.rank(), got.rank()) - min(want.rank(), got.rank()))
	return l.ulps > 0 && float64(distance) <= l.ulps || l.within > 0 && math.Abs(w-g) <= l.within
}

// layOut returns each item's offset, and the size of them all as a struct.
func (l values) layOut() (offsets []int, size int) {
	widest := 1
	for _, v := range l.items {
		size += -size & (v.size - 1)
		offsets = append(offsets, size)
		size += v.size
		widest = max(widest, v.size)
	}
	return offsets, size + -size&(widest-1)
}

func (l values) bytes() []byte {
	offsets, size := l.layOut()
	data := make([]byte, size)
	for i, v := range l.items {
		copy(data[offsets[i]:], binary.LittleEndian.AppendUint64(nil, v.bits)[:v.size])
	}
	return data
}

// check describes the first few items that data does not match.
func (l values) check(data []byte) error {
	const shown = 8
	offsets, size := l.layOut()
	if size != len(data) {
		return fmt.Errorf("%d bytes are expected of a buffer of %d", size, len(data))
	}
	var wrong []string
	for i, want := range l.items {
		var word [8]byte
		copy(word[:want.size], data[offsets[i]:])
		if got := (value{scalarType: want.scalarType, bits: binary.LittleEndian.Uint64(word[:])}); !l.accepts(want, got) {
			wrong = append(wrong, fmt.Sprintf("[%d] is %v, want %v", i, got, want))
		}
	}
	if wrong == nil {
		return nil
	}
	return fmt.Errorf("%d of %d values are wrong:\n\t%s", len(wrong), len(l.items), strings.Join(wrong[:min(len(wrong), shown)], "\n\t"))
}
