package eu

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

const (
	roundUp   = uint32(upward) << isa.ControlRoundShift
	roundDown = uint32(downward) << isa.ControlRoundShift
	roundZero = uint32(towardZero) << isa.ControlRoundShift
)

func f32(v float32) uint64 { return uint64(math.Float32bits(v)) }
func f64(v float64) uint64 { return math.Float64bits(v) }
func neg(v int64) uint64   { return uint64(v) }

// The expected values follow the manual's pseudocode and IEEE 754.
func TestSingleInstructions(t *testing.T) {
	const nan, minusZero = 0x7fc00000, 1 << 31
	for name, c := range map[string]struct {
		op       isa.Opcode
		dst, src isa.Type
		in       []uint64
		want     uint64
		cond     isa.Cond
		math     isa.MathFunc
		options  isa.Options
		control  uint32 // XORed with keepDenormals
		gen      device.Gen
	}{
		"add saturates":             {op: isa.Add, dst: isa.D, src: isa.D, in: []uint64{0x7fffffff, 1}, want: 0x7fffffff, options: isa.Saturate},
		"add saturates qwords":      {op: isa.Add, dst: isa.UQ, src: isa.UQ, in: []uint64{neg(-2), 5}, want: neg(-1), options: isa.Saturate},
		"avg keeps its carry":       {op: isa.Avg, dst: isa.UD, src: isa.UD, in: []uint64{0xffffffff, 0xfffffffe}, want: 0xffffffff},
		"mul widens":                {op: isa.Mul, dst: isa.Q, src: isa.D, in: []uint64{neg(-3), 1 << 30}, want: neg(-3 << 30)},
		"mul on Gen7 takes words":   {op: isa.Mul, dst: isa.UD, src: isa.UD, in: []uint64{3, 0x10002}, want: 6, gen: device.Gen75},
		"shl takes five bits":       {op: isa.Shl, dst: isa.UD, src: isa.UD, in: []uint64{1, 33}, want: 2},
		"shl takes six bits":        {op: isa.Shl, dst: isa.UQ, src: isa.UQ, in: []uint64{1, 33}, want: 1 << 33},
		"asr of unsigned":           {op: isa.Asr, dst: isa.UD, src: isa.UD, in: []uint64{1 << 31, 31}, want: 1},
		"rol":                       {op: isa.Rol, dst: isa.UD, src: isa.UD, in: []uint64{0x80000001, 4}, want: 0x18, gen: device.Gen11},
		"bfe extends":               {op: isa.Bfe, dst: isa.D, src: isa.D, in: []uint64{4, 8, 0xa00}, want: 0xfffffffa},
		"bfe past the top":          {op: isa.Bfe, dst: isa.UD, src: isa.UD, in: []uint64{8, 28, 0xa0000000}, want: 0xa},
		"bfi2":                      {op: isa.Bfi2, dst: isa.UD, src: isa.UD, in: []uint64{0xf0, 0x15, 0xfff}, want: 0xf5f},
		"fbh of negative":           {op: isa.Fbh, dst: isa.UD, src: isa.D, in: []uint64{neg(-5)}, want: 29},
		"fbl of zero":               {op: isa.Fbl, dst: isa.UD, src: isa.UD, in: []uint64{0}, want: 0xffffffff},
		"remainder's sign":          {op: isa.Math, math: isa.MathRemainder, dst: isa.D, src: isa.D, in: []uint64{neg(-7), 2}, want: 0xffffffff},
		"unsigned max":              {op: isa.Sel, cond: isa.CondGE, dst: isa.UQ, src: isa.UQ, in: []uint64{1 << 63, 5}, want: 1 << 63},
		"min skips NaN":             {op: isa.Sel, cond: isa.CondLT, dst: isa.F, src: isa.F, in: []uint64{nan, f32(2)}, want: f32(2)},
		"NaN is unequal":            {op: isa.Cmp, cond: isa.CondNE, dst: isa.F, src: isa.F, in: []uint64{nan, nan}, want: 0xffffffff},
		"NaN to integer":            {op: isa.Mov, dst: isa.D, src: isa.F, in: []uint64{nan}, want: 0},
		"float to byte clamps":      {op: isa.Mov, dst: isa.UB, src: isa.F, in: []uint64{f32(300)}, want: 255},
		"double to large qword":     {op: isa.Mov, dst: isa.UQ, src: isa.DF, in: []uint64{f64(0x1.8p63)}, want: 3 << 62},
		"qword rounds once":         {op: isa.Mov, dst: isa.F, src: isa.Q, in: []uint64{1<<60 + 1<<36 + 1}, want: f32(1<<60 + 1<<37)},
		"integer rounds up":         {op: isa.Mov, dst: isa.F, src: isa.D, in: []uint64{1<<24 + 1}, want: f32(1<<24 + 2), control: roundUp},
		"half overflow to zero":     {op: isa.Mov, dst: isa.HF, src: isa.F, in: []uint64{f32(1e9)}, want: 0x7bff, control: roundZero},
		"half denormal":             {op: isa.Mov, dst: isa.HF, src: isa.F, in: []uint64{f32(0x1.8p-24)}, want: 2, control: keepDenormals},
		"half mad":                  {op: isa.Mad, dst: isa.HF, src: isa.HF, in: []uint64{0x3c00, 0x4000, 0x4200}, want: 0x4700},
		"half mad just over a tie":  {op: isa.Mad, dst: isa.HF, src: isa.HF, in: []uint64{1, 0x4e00, 0x3c03}, want: 0x4e05},
		"half mad just under a tie": {op: isa.Mad, dst: isa.HF, src: isa.HF, in: []uint64{0x8001, 0x4e00, 0x3c01}, want: 0x4e01},
		"floats add to a half":      {op: isa.Add, dst: isa.HF, src: isa.F, in: []uint64{f32(1 + 0x1p-11), f32(0x1p-60)}, want: 0x3c01},
		"halves are flushed":        {op: isa.Mul, dst: isa.HF, src: isa.HF, in: []uint64{0x8400, 0x3800}, want: 0x8000, control: isa.ControlHalfDenorms},
		"mad rounds once":           {op: isa.Mad, dst: isa.F, src: isa.F, in: []uint64{f32(0x1p-80), f32(1 + 0x1p-12), f32(1 + 0x1p-12)}, want: f32(1 + 0x1p-11 + 0x1p-23)},
		"add rounds down":           {op: isa.Add, dst: isa.F, src: isa.F, in: []uint64{f32(1), f32(-0x1p-100)}, want: f32(1) - 1, control: roundDown},
		"cancelling rounds down":    {op: isa.Add, dst: isa.F, src: isa.F, in: []uint64{f32(1), f32(-1)}, want: minusZero, control: roundDown},
		"double mul rounds up":      {op: isa.Mul, dst: isa.DF, src: isa.DF, in: []uint64{f64(1) + 1, f64(1) + 1}, want: f64(1) + 3, control: roundUp},
		"denormals are kept":        {op: isa.Add, dst: isa.F, src: isa.F, in: []uint64{1, 1}, want: 2},
		"denormals are flushed":     {op: isa.Mul, dst: isa.F, src: isa.F, in: []uint64{f32(-0x1p-126), f32(0.5)}, want: minusZero, control: isa.ControlFloatDenorms},
		"Gen7 always flushes":       {op: isa.Add, dst: isa.F, src: isa.F, in: []uint64{1, 1}, want: 0, gen: device.Gen7},
		"mov never flushes":         {op: isa.Mov, dst: isa.F, src: isa.F, in: []uint64{1}, want: 1, gen: device.Gen7},
		"NaN saturates to zero":     {op: isa.Mov, dst: isa.F, src: isa.F, in: []uint64{nan}, want: 0, options: isa.Saturate},
		"rnde":                      {op: isa.Rnde, dst: isa.F, src: isa.F, in: []uint64{f32(2.5)}, want: f32(2)},
		"log of zero":               {op: isa.Math, math: isa.MathLog, dst: isa.F, src: isa.F, in: []uint64{0}, want: 0xff800000},
	} {
		t.Run(name, func(t *testing.T) {
			eachTier(t, Config{Target: isa.Target{Gen: c.gen}}, func(t *testing.T, r *rig) {
				in := isa.Inst{Op: c.op, ExecSize: 1, Cond: c.cond, Math: c.math, Options: c.options, Dst: isa.Reg(10, c.dst)}
				for i := range c.in {
					in.Src[i] = isa.Scalar(isa.RegBytes+8*i, c.src)
				}
				give(r, c.in)
				r.Control = keepDenormals ^ c.control
				_, err := r.run(t, in)
				require.NoError(t, err)
				assert.Equal(t, c.want, getBytes(r.thread().regs[10*isa.RegBytes:], c.dst.Size()))
			})
		})
	}
}

func TestAccumulatorGivesWideProductsAndCarries(t *testing.T) {
	for _, g := range []device.Gen{device.Gen7, device.Gen9} {
		eachTier(t, Config{Target: isa.Target{Gen: g}, Strict: true}, func(t *testing.T, r *rig) {
			give(r, []uint32{0xfffffffe, 0x12345678}, []uint32{0xfffffffd, 0x9abcdef0})
			_, err := r.run(t,
				inst(isa.Mul, 8, isa.Acc(isa.UD), ud(1), isa.Vector(3*isa.RegBytes, isa.UW, 2)),
				with(inst(isa.Mach, 8, ud(10), ud(1), ud(3)), isa.AccWrite),
				inst(isa.Mov, 8, ud(11), isa.Acc(isa.UD)),
				with(inst(isa.Addc, 8, ud(12), ud(1), ud(3)), isa.AccWrite),
				inst(isa.Mov, 8, ud(13), isa.Acc(isa.UD)))
			require.NoError(t, err)
			assert.Equal(t, []uint32{0xfffffffb, 0x0b00ea4e}, r.register(10, 2))
			assert.Equal(t, []uint32{6, 0x242d2080}, r.register(11, 2))
			assert.Equal(t, []uint32{1, 0}, r.register(13, 2))
		})
	}
}

// macroSteps are Intel's sequences: a destination and three sources, each a
// register and an extension accumulator. r1 and r3 are the operands, r5 is 0, r7 is 1 and r9 is 1/2.
var macroSteps = map[isa.MathFunc][][4][2]int{
	isa.MathInvM: {
		{{21, 2}, {5}, {1}, {20, 1}}, {{22, 3}, {7}, {-3}, {20, 1}}, {{23, 4}, {20, 1}, {22, 3}, {20, 1}}, {{24, 5}, {1}, {-3}, {21, 2}},
		{{21, 6}, {21, 2}, {24, 5}, {23, 4}}, {{25, 7}, {1}, {-3}, {21, 6}}, {{20}, {21, 6}, {25, 7}, {23, 4}},
	},
	isa.MathRsqrtM: {
		{{21, 2}, {5}, {9}, {20, 1}}, {{22, 3}, {5}, {1}, {20, 1}}, {{23, 4}, {9}, {-22, 3}, {21, 2}}, {{21, 5}, {21, 2}, {23, 4}, {21, 2}},
		{{20, 6}, {22, 3}, {23, 4}, {22, 3}}, {{23, 7}, {1}, {-20, 6}, {20, 6}}, {{20}, {20, 6}, {21, 5}, {23, 7}},
	},
}

func macroProgram(f isa.MathFunc) []isa.Inst {
	operand := func(spec [2]int) isa.Operand {
		o := isa.Reg(max(spec[0], -spec[0]), isa.F)
		o.Macro, o.Mod = uint8(spec[1]), pick(spec[0] < 0, isa.Negate, 0)
		return o
	}
	first := inst(isa.Math, 8, operand([2]int{20, 1}), operand([2]int{1}), operand([2]int{3}))
	first.Math = f
	end := int32(len(macroSteps[f]) + 1)
	program := []isa.Inst{first, with(when(branch(isa.If, end, end)), isa.PredInv)}
	for _, s := range macroSteps[f] {
		program = append(program, inst(isa.Madm, 8, operand(s[0]), operand(s[1]), operand(s[2]), operand(s[3])))
	}
	return append(program, branch(isa.Endif, 1, 0))
}

func TestMacrosRoundCorrectly(t *testing.T) {
	each := func(v float32) []uint32 { return slices.Repeat([]uint32{math.Float32bits(v)}, 8) }
	for f := range macroSteps {
		code := assemble(t, device.Gen9, macroProgram(f)...)
		eachTier(t, Config{Strict: true}, func(t *testing.T, r *rig) {
			g := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
			r.Control, r.SIMD = keepDenormals, 8
			for range 800 {
				// Native code takes a step only if no channel is extreme.
				a, b := each(g.Float32()), each(float32(g.NormFloat64()))
				for c := range oneOf(g, 0, 1, 8, 8) {
					a[c], b[c] = uint32(g.bits()), uint32(g.bits())
				}
				give(r, a, b, each(0), each(1), each(0.5))
				_, err := r.runCode(code)
				require.NoError(t, err)
				for c, got := range asFloats(r.register(20, 8)) {
					x, y := asFloats(a)[c], asFloats(b)[c]
					want := pick(f == isa.MathInvM, x/y, float32(math.Sqrt(float64(x))))
					require.True(t, f32(got) == f32(want) || math.IsNaN(float64(got)) && math.IsNaN(float64(want)), "%v of %g and %g is %g, not %g", f, x, y, got, want)
				}
			}
		})
	}
}

var libraryMath = map[isa.MathFunc]func(x, y float64) float64{
	isa.MathInv:   func(x, _ float64) float64 { return 1 / x },
	isa.MathFDiv:  func(x, y float64) float64 { return x / y },
	isa.MathSqrt:  func(x, _ float64) float64 { return math.Sqrt(x) },
	isa.MathRsqrt: func(x, _ float64) float64 { return 1 / math.Sqrt(x) },
	isa.MathExp:   func(x, _ float64) float64 { return math.Exp2(x) },
	isa.MathLog:   func(x, _ float64) float64 { return math.Log2(x) },
	isa.MathSin:   func(x, _ float64) float64 { return math.Sin(x) },
	isa.MathCos:   func(x, _ float64) float64 { return math.Cos(x) },
	isa.MathPow:   math.Pow,
}

// Intel's conformant driver uses the bare instructions for relaxed math, and the CTS measures them so.
func TestStrictSinesAreNearTheRoundedResult(t *testing.T) {
	for _, f := range []isa.MathFunc{isa.MathSin, isa.MathCos} {
		for x := float32(-math.Pi); x < math.Pi; x += 0x1p-14 {
			erred := erring(f, boundOf(f, device.Gen9), float64(x), 0)
			if rounded := float32(libraryMath[f](float64(x), 0)); math.Abs(erred-float64(rounded)) > 0x1p-11 {
				t.Fatalf("%v of %g is %g, not %g", f, x, erred, rounded)
			}
		}
	}
}

func TestMathUnitKeepsItsBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for f, bound := range errorBounds {
		if bound == (errorBound{}) {
			continue
		}
		f, worst := isa.MathFunc(f), 0.0
		for range 20000 {
			x, y := float32(random.Float64()*8), float32(random.Float64()*8)
			if f == isa.MathExp || f == isa.MathSin || f == isa.MathCos {
				x = (x - 4) * 25
			}
			exact := libraryMath[f](float64(x), float64(y))
			require.InDelta(t, exact, precise(f, float64(x), float64(y)), 0x1p-44*max(math.Abs(exact), 1), "precise %v of %g", f, x)
			_, exponent := math.Frexp(exact)
			allowed := math.Ldexp(bound.units, exponent-24) + bound.relative*max(math.Abs(exact), float64(bit(f == isa.MathLog))) + bound.absolute
			require.InDelta(t, exact, approximate(f, x, y), allowed, "%v of %g", f, x)
			erred := erring(f, bound, float64(x), float64(y))
			require.InDelta(t, exact, erred, allowed, "strict %v of %g", f, x)
			worst = max(worst, math.Abs(erred-exact)/allowed)
		}
		assert.Greater(t, worst, 0.9, "strict %v should use its whole bound", f)
	}
}

func TestRoundingAgreesWithBigFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	modes := []big.RoundingMode{toNearest: big.ToNearestEven, upward: big.ToPositiveInf, downward: big.ToNegativeInf, towardZero: big.ToZero}
	number := func() float64 { return float64(float32(math.Ldexp(random.NormFloat64(), random.IntN(80)-40))) }
	for range 5000 {
		a, b, c, r := number(), number(), number(), rounding(random.IntN(4))
		want, _ := exactFMA(big.NewFloat(a), big.NewFloat(b), big.NewFloat(c)).SetMode(modes[r]).SetPrec(24).Float64()
		require.Equal(t, want, formatOf(isa.F).round(narrowSum(a*b, c, r), r), "%g×%g+%g in mode %d", a, b, c, r)
	}
}
