package eu

import (
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

var randomPrograms = flag.Int("programs", 1000, "how many random programs to run on both tiers")

func TestNativeAgreesWithInterpreter(t *testing.T) {
	if thisHost().vectors == noVectors {
		t.Skip("this host has no native tier")
	}
	for seed := range uint64(*randomPrograms) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) { compareTiers(t, seed, randomProgram(seed)) })
	}
}

// Random programs too seldom meet a result that lies next to a tie.
func TestNativeAgreesOnRoundingHalves(t *testing.T) {
	const rows = 32
	g := &generator{Rand: rand.New(rand.NewPCG(3, 3))}
	for range *randomPrograms / 10 {
		var program []isa.Inst
		var payload []byte
		for row := range rows {
			in := inst(oneOf(g, isa.Mad, isa.Mad, isa.Add, isa.Mul), 8, isa.Reg(1+3*row, isa.HF))
			for i := range in.Src {
				in.Src[i] = isa.Reg(1+3*row+i, oneOf(g, halfTypes...))
				payload = append(payload, g.nearHalves(in.Src[i].Type)...)
			}
			program = append(program, in, inst(isa.Sel, 8, in.Dst, in.Dst, isa.Imm(isa.HF, 0xfc00)))
			program[len(program)-1].Cond = isa.CondGE // NaNs' bits are unspecified
		}
		code, control := assemble(t, device.Gen9, program...), g.control()
		var want []uint32
		for level := range thisHost().vectors + 1 {
			r := rigAt(level, Config{})
			r.Payloads[0], r.Control = payload, control
			_, err := r.runCode(code)
			require.NoError(t, err)
			if level == noVectors {
				want = r.register(1, len(payload)/4)
			}
			require.Equal(t, want, r.register(1, len(payload)/4), "%s, cr0 %#x", levelNames[level], control)
		}
	}
}

// nearHalves returns a register of halves, or of floats that are at most a step from one.
func (g *generator) nearHalves(t isa.Type) (b []byte) {
	for len(b) < isa.RegBytes {
		if t == isa.HF {
			b = le.AppendUint16(b, uint16(g.half()))
		} else {
			b = le.AppendUint32(b, uint32(f32(halfValues()[g.half()]))+uint32(g.IntN(3)-1))
		}
	}
	return b
}

// The tiers would also agree if the interpreter did all the work.
func TestNativeCodeKeepsWhatNetworksUse(t *testing.T) {
	half, float := func(reg int) isa.Operand { return isa.Reg(reg, isa.HF) }, func(reg int) isa.Operand { return isa.Reg(reg, isa.F) }
	exp, minimum := inst(isa.Math, 16, half(10), half(1)), inst(isa.Sel, 32, half(10), half(1), half(3))
	exp.Math, minimum.Cond = isa.MathExp, isa.CondLT
	program := []isa.Inst{
		exp, minimum, testing16(isa.CondLT, half(1), half(2)),
		inst(isa.Mad, 16, half(10), half(1), half(2), half(3).WithStride(0)),
		inst(isa.Mad, 8, half(10), float(1), half(2), float(3)),
		inst(isa.Mul, 8, float(10), half(1), float(2)),
		inst(isa.Mov, 16, ud(10), half(1)),
		inst(isa.Mov, 16, half(10), isa.At(0, 0, isa.HF, isa.Region{V: isa.PerRow, W: 1})),
	}
	for _, strict := range []bool{false, true} {
		for level := avx2; level <= thisHost().vectors; level++ {
			r := rigAt(level, Config{Strict: strict})
			_, err := r.run(t, program...)
			require.NoError(t, err)
			entries := r.machine.kernels[0].natives[variantOf(&r.Dispatch, &r.machine.config)].entries
			for i, in := range program {
				require.Zero(t, entries[i+1].offset, "%s leaves to the interpreter: %s", levelNames[level], in.Text(device.Gen9, 0))
			}
		}
	}
}

func TestRegistersAreAligned(t *testing.T) {
	r := newRig(Config{})
	_, err := r.run(t)
	require.NoError(t, err)
	for _, thread := range r.machine.idle[0].threads {
		require.Zero(t, reflect.ValueOf(thread).Pointer()%vectorBytes, "a thread has %d bytes", reflect.TypeOf(*thread).Size())
	}
}

// trial is a random program with what it runs on.
type trial struct {
	*generator
	seed        uint64
	code, given []byte
	listing     string
	mode, right uint32
	kept        cells
	threads     int
}

// run returns the rig, and all that the program leaves behind.
func (p *trial) run(t testing.TB, level vectorLevel) (*rig, Stats, []byte) {
	// Later threads find the windows open.
	r := rigAt(level, Config{Target: p.target, Workers: 1, Timing: p.seed%2 == 1, Profile: p.seed%4 == 1, Strict: p.strict})
	r.SIMD, r.Payloads, r.Control, r.RightMask = p.simd, slices.Repeat([][]byte{p.given}, p.threads), p.mode, p.right
	r.GroupEnd[0], r.machine.kept = 3, p.kept
	for at := range r.data {
		r.data[at] = byte(at*7 + at>>8)
	}
	r.Stop = new(atomic.Bool)
	r.Stop.Store(p.isTangled)
	stats, err := r.runCode(p.code)
	if level == noVectors && (p.strict || p.isTangled) && err != nil {
		t.Skip("the program is too long, or breaks a rule: ", err)
	}
	require.NoError(t, err, p.listing)
	regs := r.thread().regs
	clear(regs[nullAt:addressAt])
	clear(regs[chanMaskAt:stackAt]) // these are computed on demand
	if p.strict {
		requireGarbageKept(t, r, regs[:], p.listing)
	}
	for at := 0; at < stateBytes; at += 4 {
		isFlag := at == flagAt || at == flagAt+4
		if isFollowed(at) && !p.kept.hasBytes(at, 4) || isFlag && !p.kept.hasFlags(8*(at-flagAt), 32) {
			clear(regs[at : at+4])
		}
	}
	return r, stats, slices.Concat(regs[:], r.data, r.machine.idle[0].local, r.scratch[:rigScratch])
}

func compareTiers(t testing.TB, seed uint64, g *generator) {
	p := &trial{
		generator: g, seed: seed, code: assemble(t, g.target.Gen, g.program...), given: g.payload(), mode: g.control(),
		right: oneOf(g, 0xffffffff, 0xffffffff, g.Uint32()), kept: g.keptCells(), threads: 2 + g.IntN(2),
	}
	p.listing, _ = isa.Disassemble(g.target.Gen, p.code)
	interpreted, wantStats, want := p.run(t, noVectors)
	if wantStats.Instructions >= firstTurn { // the tiers' turns end at different places
		p.threads = 1
		interpreted, wantStats, want = p.run(t, noVectors)
	}
	for level := avx2; level <= thisHost().vectors; level++ {
		r, stats, got := p.run(t, level)
		require.NotNil(t, r.machine.kernels[0].natives[variantOf(&r.Dispatch, &r.machine.config)], p.listing)
		for at := 0; at < len(want); at += 4 {
			if a, b := le.Uint32(want[at:]), le.Uint32(got[at:]); a != b {
				t.Fatalf("level %d, Gen %d, SIMD%d, cr0 %#x: r%d.%d is %#x, not %#x\n%s", level, g.target.Gen, g.simd, p.mode, at/32, at%32/4, b, a, p.listing)
			}
		}
		require.Equal(t, wantStats, stats, p.listing)
		if r.Timed != nil {
			require.EqualExportedValues(t, interpreted.Timed, r.Timed, p.listing)
		}
	}
}

// requireGarbageKept checks that a thread's registers, with those that the kernel overwrites filled again, are a fresh thread's.
func requireGarbageKept(t testing.TB, r *rig, regs []byte, listing string) {
	got := slices.Clone(regs)
	given := []stretch{{0, isa.RegBytes + len(r.Payloads[0])}, {nullAt, addressAt}, {controlAt, accAt}}
	for _, s := range slices.Concat(given, r.machine.kernels[0].overwritten) {
		copy(got[s.start:s.end], garbage()[s.start:])
	}
	require.Equal(t, garbage(), got, listing)
}

// Random programs too seldom meet the integers at which a conversion or a count of bits changes.
func TestNativeAgreesNearPowersOfTwo(t *testing.T) {
	g, qwords := &generator{Rand: rand.New(rand.NewPCG(4, 4))}, func(t isa.Type) isa.Operand { return isa.Reg(1, t) }
	code := assemble(t, device.Gen9, inst(isa.Lzd, 16, ud(3), ud(1)),
		inst(isa.Mov, 8, isa.Reg(5, isa.F).WithStride(2), qwords(isa.Q)), inst(isa.Mov, 8, isa.Reg(7, isa.F).WithStride(2), qwords(isa.UQ)))
	rigs := []*rig{rigAt(noVectors, Config{}), rigAt(min(avx2, thisHost().vectors), Config{}), rigAt(thisHost().vectors, Config{})}
	for range *randomPrograms {
		values := make([]uint64, 8)
		for i := range values {
			top := uint64(1) << g.IntN(64)
			values[i] = (top + top>>24*uint64(g.IntN(4)) + uint64(g.IntN(3)-1)) * oneOf[uint64](g, 1, 1<<64-1)
		}
		for _, r := range rigs {
			give(r, values)
			_, err := r.runCode(code)
			require.NoError(t, err)
			require.Equal(t, rigs[0].register(3, 48), r.register(3, 48), "%#x", values)
		}
	}
}
