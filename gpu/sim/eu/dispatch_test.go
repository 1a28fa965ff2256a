package eu

import (
	"bytes"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/gpu/device"
	"clhost/gpu/isa"
)

func send(m isa.Message, dst, address, data int) isa.Inst {
	return m.Inst(device.Gen9, dst, address, data)
}

func barrier() []isa.Inst {
	return []isa.Inst{
		with(inst(isa.And, 8, ud(100), isa.Scalar(r0Barrier, isa.UD), isa.Imm(isa.UD, uint64(isa.BarrierIDMask(device.Gen9)))), isa.NoMask),
		send(isa.Barrier(), isa.NoReg, 100, isa.NoReg),
		scalar(isa.Wait, isa.Operand{}, isa.Arch(isa.RegNotify, 0, isa.UD)),
	}
}

// twoThreads gives each of 32 work-items four times its index in r1, and its mirror image's in r3.
func twoThreads(r *rig) {
	offsets := counting(32, 4)
	mirrored := slices.Clone(offsets)
	slices.Reverse(mirrored)
	r.Payloads = [][]byte{bytesOf(slices.Concat(offsets[:16], mirrored[:16])), bytesOf(slices.Concat(offsets[16:], mirrored[16:]))}
}

func TestDivergentControlFlow(t *testing.T) {
	increase := func(by int) isa.Inst { return inst(isa.Add, 16, ud(10), ud(10), constant(by)) }
	below := func(n int) isa.Inst { return testing16(isa.CondLT, ud(1), constant(n)) }
	for name, c := range map[string]struct {
		program []isa.Inst
		want    []uint32
		gen     device.Gen
	}{
		"if and else": {
			[]isa.Inst{below(2), when(branch(isa.If, 3, 4)), increase(1), branch(isa.Else, 2, 2), increase(2), branch(isa.Endif, 1, 0)},
			[]uint32{1, 1, 2, 2}, device.Gen9,
		},
		"goto sends the false channels away": {
			[]isa.Inst{below(2), when(branch(isa.Goto, 2, 2)), increase(1), branch(isa.Join, 1, 0), increase(10)},
			[]uint32{11, 11, 10, 10}, device.Gen9,
		},
		"goto on Gen11 sends the true ones": {
			[]isa.Inst{below(2), when(branch(isa.Goto, 2, 2)), increase(1), branch(isa.Join, 1, 0), increase(10)},
			[]uint32{10, 10, 11, 11}, device.Gen11,
		},
		"halt sends the true ones": {
			[]isa.Inst{below(2), when(branch(isa.Halt, 2, 2)), increase(1), increase(10)},
			[]uint32{10, 10, 11, 11}, device.Gen9,
		},
		"while": {
			[]isa.Inst{increase(1), testing16(isa.CondLT, ud(10), ud(1)), when(branch(isa.While, -2, 0))},
			[]uint32{1, 1, 2, 3}, device.Gen9,
		},
		"break leaves and cont repeats": {
			[]isa.Inst{
				increase(1), testing16(isa.CondGT, ud(10), constant(3)), when(branch(isa.Break, 4, 4)),
				below(2), when(branch(isa.Cont, 2, 2)), increase(10), branch(isa.While, -6, 0),
			},
			[]uint32{4, 4, 12, 12}, device.Gen9,
		},
		"call and early return": {
			[]isa.Inst{
				below(3), when(isa.Inst{Op: isa.Call, ExecSize: 16, Dst: ud(20), JIP: 3}), increase(100), with(isa.Inst{Op: isa.Jmpi, ExecSize: 1, JIP: 6}, isa.NoMask),
				increase(1), below(1), when(inst(isa.Ret, 16, isa.Operand{}, ud(20))), increase(10), inst(isa.Ret, 16, isa.Operand{}, ud(20)),
			},
			[]uint32{101, 111, 111, 100}, device.Gen9,
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachTier(t, Config{Target: isa.Target{Gen: c.gen}, Strict: true}, func(t *testing.T, r *rig) {
				give(r, counting(16, 1))
				_, err := r.run(t, append([]isa.Inst{inst(isa.Mov, 16, ud(10), constant(0))}, c.program...)...)
				require.NoError(t, err)
				assert.Equal(t, c.want, r.register(10, 4))
			})
		})
	}
}

func exchangeThroughLocalMemory(between ...isa.Inst) []isa.Inst {
	return slices.Concat(
		[]isa.Inst{send(isa.UntypedWrite(isa.SurfaceLocal, 16, 1), isa.NoReg, 1, 1+2)},
		between,
		[]isa.Inst{send(isa.UntypedRead(isa.SurfaceLocal, 16, 1), 10, 3, isa.NoReg), send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 1, 10)})
}

func TestBarrierOrdersLocalMemory(t *testing.T) {
	eachTier(t, Config{Strict: true}, func(t *testing.T, r *rig) {
		twoThreads(r)
		r.GroupEnd[0] = 3
		stats, err := r.run(t, exchangeThroughLocalMemory(barrier()...)...)
		require.NoError(t, err)
		assert.Equal(t, counting(32, 4), dwords(r.data, 32))
		assert.Equal(t, Stats{Instructions: 3 * 2 * 8, Messages: 3 * 2 * 5}, stats)
	})
}

func TestEveryGroupRunsOnce(t *testing.T) {
	group := func(at int) isa.Operand { return isa.Scalar(at, isa.UD) }
	eachTier(t, Config{Workers: 3}, func(t *testing.T, r *rig) {
		r.Payloads = [][]byte{nil, nil, nil}
		r.GroupStart, r.GroupEnd = [3]uint32{1, 2, 0}, [3]uint32{16, 8, 8}
		_, err := r.run(t,
			scalar(isa.Mul, ud(2), group(r0GroupZ), constant(8)), scalar(isa.Add, ud(2), ud(2), group(r0GroupY)),
			scalar(isa.Mul, ud(2), ud(2), constant(16)), scalar(isa.Add, ud(2), ud(2), group(r0GroupX)),
			inst(isa.Shl, 16, ud(4), isa.Scalar(2*isa.RegBytes, isa.UD), constant(2)),
			send(isa.UntypedAtomic(0, 16, isa.AtomicInc, false), isa.NoReg, 4, isa.NoReg))
		require.NoError(t, err)
		for i, count := range dwords(r.data, 1024) {
			require.Equal(t, 48*bit(i%16 >= 1 && i/16%8 >= 2), count, "group %d", i)
		}
	})
}

// Helpers pass from one dispatch to the next, and may come late or not at all.
func TestDispatchesThatShareHelpersRunWhole(t *testing.T) {
	const groups, dispatches = 500, 50
	code := assemble(t, device.Gen9, inst(isa.Mov, 16, ud(4), constant(0)), send(isa.UntypedAtomic(0, 16, isa.AtomicInc, false), isa.NoReg, 4, isa.NoReg),
		inst(isa.Nop, 1, isa.Operand{}))
	machine := New(Config{Target: gen9, HardwareThreads: 16, Workers: 4, Interpret: true})
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			r := newRig(Config{Interpret: true})
			r.machine, r.GroupEnd[0] = machine, groups
			for done := range uint32(dispatches) {
				stats, err := r.runCode(code)
				assert.NoError(t, err)
				assert.Equal(t, Stats{Instructions: 5 * groups, Messages: 2 * groups}, stats)
				assert.Equal(t, 16*groups*(done+1), le.Uint32(r.data))
			}
		})
	}
	callers.Wait()
}

func TestBufferBoundsGiveZerosAndDropWrites(t *testing.T) {
	eachTier(t, Config{Strict: true}, func(t *testing.T, r *rig) {
		le.PutUint32(r.data[dataBytes-4:], 7)
		give(r, []uint32{dataBytes - 4, dataBytes, 0xfffffffc, 1 << 31})
		r.RightMask, r.GroupEnd[0] = 0xf, 2
		_, err := r.run(t, send(isa.UntypedRead(0, 8, 2), 10, 1, isa.NoReg), send(isa.UntypedWrite(0, 8, 2), isa.NoReg, 1, 10))
		require.NoError(t, err)
		assert.Equal(t, []uint32{7, 0, 0, 0}, r.register(10, 4))
		assert.Equal(t, []uint32{0, 0, 0, 0}, r.register(11, 4))
	})
}

func TestByteReadAcrossABuffersEnd(t *testing.T) {
	for strict, want := range map[bool][]uint32{false: {0x04030201, 0x040302, 0x04, 0}, true: {0x04030201, 0, 0, 0}} {
		eachTier(t, Config{Strict: strict}, func(t *testing.T, r *rig) {
			le.PutUint32(r.data[dataBytes-4:], 0x04030201)
			give(r, []uint32{dataBytes - 4, dataBytes - 3, dataBytes - 1, dataBytes})
			r.RightMask, r.GroupEnd[0] = 0xf, 2
			_, err := r.run(t, send(isa.ByteRead(0, 8, 4), 10, 1, isa.NoReg))
			require.NoError(t, err)
			assert.Equal(t, want, r.register(10, 4))
		})
	}
}

func TestStrictModeFaults(t *testing.T) {
	stateless := isa.UntypedRead(isa.SurfaceCoherent, 16, 1)
	leaveSecondThread := []isa.Inst{testing16(isa.CondGE, ud(1), constant(64)), with(when(isa.Inst{Op: isa.Jmpi, ExecSize: 1, JIP: 4}), isa.NoMask)}
	for want, program := range map[string][]isa.Inst{
		"outside the submitted objects":            {send(stateless, 10, 1, isa.NoReg)},
		"outside the group's local memory":         {inst(isa.Add, 16, ud(5), ud(1), constant(rigLocal)), send(isa.UntypedRead(isa.SurfaceLocal, 16, 1), 10, 5, isa.NoReg)},
		"is not a multiple of 4":                   {inst(isa.Add, 16, ud(5), ud(1), constant(2)), send(isa.UntypedRead(0, 16, 1), 10, 5, isa.NoReg)},
		"bytes of scratch space":                   {send(isa.ScratchRead(rigScratch/isa.RegBytes, 1), 10, 0, isa.NoReg)},
		"an uninitialised register reaches memory": {inst(isa.Add, 16, ud(10), ud(1), ud(50)), send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 1, 10)},
		"is used as an address":                    {inst(isa.And, 16, ud(10), ud(50), constant(4)), send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 10, 1)},
		"only a plain mov can write packed bytes":  {inst(isa.Add, 16, isa.Reg(10, isa.UB), isa.Reg(1, isa.UB), isa.Reg(1, isa.UB))},
		"a forward goto must lead to a join":       {when(branch(isa.Goto, 1, 1))},
		"others ended without reaching":            append(leaveSecondThread, barrier()...),
		"a notification that cannot come":          barrier()[2:],
	} {
		r := newRig(Config{Strict: true, Interpret: true})
		twoThreads(r)
		_, err := r.run(t, program...)
		var fault *Fault
		assert.ErrorAs(t, err, &fault, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestNarrowValuesMayHaveUndefinedUpperBytes(t *testing.T) {
	r := newRig(Config{Strict: true, Interpret: true})
	twoThreads(r)
	_, err := r.run(t,
		send(isa.ByteRead(0, 16, 1), 10, 1, isa.NoReg),
		inst(isa.Shl, 16, ud(12), ud(1), ud(10)), send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 1, 12),
		inst(isa.Mul, 16, ud(12), ud(10), ud(10).Neg()), send(isa.ByteWrite(0, 16, 1), isa.NoReg, 1, 12),
		inst(isa.And, 16, ud(12), ud(10), constant(0xff)), send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 1, 12))
	require.NoError(t, err)
	_, err = r.run(t, send(isa.ByteRead(0, 16, 1), 10, 1, isa.NoReg), send(isa.ByteWrite(0, 16, 2), isa.NoReg, 1, 10))
	assert.ErrorContains(t, err, "uninitialised")
}

func TestAnyIntegerEqualsItself(t *testing.T) {
	r := newRig(Config{Strict: true, Interpret: true})
	twoThreads(r)
	chooseBy := func(x, y isa.Operand) error {
		_, err := r.run(t, testing16(isa.CondEQ, x, y), when(inst(isa.Sel, 16, ud(10), ud(1), constant(0))), send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 1, 10))
		return err
	}
	require.NoError(t, chooseBy(ud(50), ud(50)))
	assert.ErrorContains(t, chooseBy(ud(50), ud(52)), "uninitialised")
}

func TestCheckingNamesTheWorkItem(t *testing.T) {
	type found struct {
		kind FindingKind
		item int
	}
	divergently := func(body ...isa.Inst) []isa.Inst {
		end := int32(len(body) + 1)
		return slices.Concat([]isa.Inst{testing16(isa.CondNE, ud(1), constant(4*18)), when(branch(isa.If, end, end))}, body, []isa.Inst{branch(isa.Endif, 1, 0)})
	}
	for name, c := range map[string]struct {
		program []isa.Inst
		want    []found
	}{
		"nothing": {exchangeThroughLocalMemory(barrier()...), nil},
		"race":    {exchangeThroughLocalMemory(), []found{{UninitialisedRead, 0}, {LocalRace, 16}, {LocalRace, 16}}},
		"bounds":  {[]isa.Inst{inst(isa.Add, 16, ud(5), ud(1), constant(dataBytes-4*20)), send(isa.UntypedRead(0, 16, 1), 10, 5, isa.NoReg)}, []found{{OutOfBounds, 20}}},
		"barrier": {divergently(barrier()...), []found{{DivergentBarrier, 16}}},
		"private variable": {
			[]isa.Inst{send(isa.ScratchRead(0, 2), 10, 0, isa.NoReg), testing16(isa.CondEQ, ud(10), ud(1)), when(branch(isa.If, 1, 1)), branch(isa.Endif, 1, 0)},
			[]found{{UninitialisedRead, 0}},
		},
	} {
		var got []found
		r := newRig(Config{Report: func(f Finding) { got = append(got, found{f.Kind, f.Item}) }})
		twoThreads(r)
		_, err := r.run(t, c.program...)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestChangedCodeIsDecodedAgain(t *testing.T) {
	eachTier(t, Config{}, func(t *testing.T, r *rig) {
		for i := range 2 * keptKernels {
			_, err := r.run(t, inst(isa.Mov, 16, ud(10), constant(i%(keptKernels+9))))
			require.NoError(t, err)
			require.EqualValues(t, i%(keptKernels+9), r.register(10, 1)[0])
		}
		assert.Len(t, r.machine.kernels, keptKernels)
	})
}

func TestStopEndsAnEndlessKernel(t *testing.T) {
	eachTier(t, Config{}, func(t *testing.T, r *rig) {
		r.Stop, r.GroupEnd[0] = new(atomic.Bool), 4
		defer time.AfterFunc(5*time.Millisecond, func() { r.Stop.Store(true) }).Stop()
		_, err := r.run(t, inst(isa.Mov, 16, ud(10), ud(10)), branch(isa.While, -1, 0))
		assert.ErrorIs(t, err, ErrStopped)
	})
}

func TestSpinningThreadLetsTheOtherRun(t *testing.T) {
	eachTier(t, Config{}, func(t *testing.T, r *rig) {
		twoThreads(r)
		_, err := r.run(t,
			send(isa.UntypedWrite(0, 16, 1), isa.NoReg, 1, 3),
			send(isa.UntypedRead(0, 16, 1), 10, 3, isa.NoReg), testing16(isa.CondNE, ud(10), ud(1)), when(branch(isa.While, -2, 0)))
		assert.NoError(t, err)
	})
}

// No bytes may crash the simulator, hang it beyond Stop, or reach outside their objects.
func FuzzRun(f *testing.F) {
	for seed := range uint64(20) {
		g := randomProgram(seed)
		f.Add(assemble(f, g.target.Gen, g.program...), uint8(slices.Index(targets, g.target)), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, code []byte, target, options uint8) {
		config := Config{Target: targets[int(target)%len(targets)], Strict: options&1 != 0, Interpret: options&2 != 0, Timing: options&12 == 4, Workers: 1}
		if options&12 == 8 {
			config.Report = func(Finding) {}
		}
		r := newRig(config)
		guarded := make([]byte, 3*dataBytes)
		r.data, r.Stop, r.GroupEnd[0] = guarded[dataBytes:][:dataBytes:dataBytes], new(atomic.Bool), 2
		r.Payloads[0] = randomProgram(1).payload()
		r.Stop.Store(true)
		_, _ = r.runCode(append(code[:len(code):len(code)], 0)) // most code faults
		require.True(t, isClear(guarded[:dataBytes]) && isClear(guarded[2*dataBytes:]))
	})
}

// BenchmarkMultiplyAdd runs the inner loop of a sub-group's matrix product.
func BenchmarkMultiplyAdd(b *testing.B) {
	const sums, steps = 8, 8
	for _, typ := range []isa.Type{isa.F, isa.HF} {
		counter := isa.Scalar(100*isa.RegBytes, isa.D)
		program := []isa.Inst{scalar(isa.Mov, counter, constant(1000))}
		for i := range sums * steps {
			sum, weight, input := isa.Reg(2+2*(i%sums), typ), isa.Reg(20+2*(i/sums), typ), isa.Scalar(40*isa.RegBytes+i*typ.Size(), typ)
			program = append(program, inst(isa.Mad, 16, sum, sum, input, weight))
		}
		program = append(program, scalar(isa.Add, counter, counter, constant(-1)), testing16(isa.CondGT, counter, constant(0)), when(branch(isa.While, -sums*steps-2, 0)))
		for level := range thisHost().vectors + 1 {
			b.Run(typ.String()+"/"+levelNames[level], func(b *testing.B) {
				r, code := rigAt(level, Config{}), assemble(b, device.Gen9, program...)
				r.Control = keepDenormals
				r.Payloads[0] = bytes.Repeat([]byte{0x55, 0x2d}, 64*isa.RegBytes/2)
				quickest := math.Inf(1)
				for b.Loop() {
					start := time.Now()
					stats, err := r.runCode(code)
					require.NoError(b, err)
					quickest = min(quickest, float64(time.Since(start))/float64(stats.Instructions))
				}
				b.ReportMetric(quickest, "ns/instruction")
			})
		}
	}
}
