package eu

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/gpu/device"
	"clhost/gpu/isa"
	"clhost/gpu/sim/timing"
)

// Where the test rig puts things. Surface 0 is the data; surface 1 is null.
const (
	codeAddress    = 0x10000
	dataAddress    = 0x200000
	scratchAddress = 0x400000
	dataBytes      = 4096
	rigScratch     = 1024
	rigLocal       = 1024
	oddSurface     = 2 // the data, from its second dword
)

var gen9 = isa.Target{Gen: device.Gen9}

// rig runs hand-assembled code on one machine.
type rig struct {
	Dispatch
	machine *Machine
	data    []byte
	scratch []byte
	native  bool
	model   *timing.Model // in timed mode
}

func newRig(config Config) *rig {
	if config.Target.Gen == 0 {
		config.Target = gen9
	}
	config.HardwareThreads = max(config.HardwareThreads, 16)
	r := &rig{machine: New(config), data: make([]byte, dataBytes), scratch: make([]byte, config.HardwareThreads*rigScratch), native: !config.Interpret}
	r.machine.kept = everyCell
	if config.Timing {
		d := device.MustLookup("cfl")
		r.model = timing.New(d, timing.NewClock(d))
		r.model.Partition(timing.Partitions{Shared: 48})
	}
	r.Dispatch = Dispatch{
		KernelStart: codeAddress, Surfaces: r, SIMD: 16, Payloads: [][]byte{nil}, RightMask: 0xffffffff, GroupEnd: [3]uint32{1, 1, 1},
		LocalBytes: rigLocal, Barrier: true, ScratchStart: scratchAddress, ScratchBytes: rigScratch,
	}
	return r
}

func (r *rig) Buffer(index int) (address, size uint64, err error) {
	if index == oddSurface {
		return dataAddress + 4, dataBytes - 4, nil
	}
	return dataAddress, pick[uint64](index == 0, dataBytes, 0), nil
}

func (r *rig) Caching(int) timing.Caching { return 0 }

func (r *rig) Image(*ImageRequest) error { return errors.ErrUnsupported }

// assemble encodes a program and ends its thread. Branch targets count instructions.
func assemble(t testing.TB, g device.Gen, program ...isa.Inst) []byte {
	t.Helper()
	program = append(program[:len(program):len(program)], scalar(isa.Mov, isa.Reg(127, isa.UD), isa.Reg(0, isa.UD)), isa.EndThread().Inst(g, isa.NoReg, 127, isa.NoReg))
	program[len(program)-2].ExecSize = 8
	var code []byte
	starts := make([]int, len(program))
	for i, in := range program {
		starts[i], in.JIP, in.UIP = len(code), 0, 0
		var err error
		code, err = isa.Encode(code, g, &in)
		require.NoError(t, err, in.Text(g, 0))
	}
	for i, in := range program {
		if in.Op.HasJIP() && in.Src[0].File != isa.GRF {
			require.NoError(t, isa.Patch(code[starts[i]:], g, int32(starts[i+int(in.JIP)]-starts[i]), int32(starts[i+int(in.UIP)]-starts[i])))
		}
	}
	return code
}

func (r *rig) runCode(code []byte) (Stats, error) {
	r.Memory = NewMemory([]Object{{Address: codeAddress, Data: code}, {Address: dataAddress, Data: r.data}, {Address: scratchAddress, Data: r.scratch}})
	if r.native {
		r.machine.kernelAt(code).interpreted.Store(1 << 40)
	}
	if r.model != nil {
		r.Timed = r.model.Begin()
		defer r.model.Stall()
	}
	return r.machine.Run(&r.Dispatch)
}

func (r *rig) run(t testing.TB, program ...isa.Inst) (Stats, error) {
	t.Helper()
	return r.runCode(assemble(t, r.machine.config.Target.Gen, program...))
}

// thread returns the state that the first thread ended with.
func (r *rig) thread() *thread { return r.machine.idle[0].threads[0] }

// give fills the first thread's registers, a pair for each row, from r1 on.
func give[T uint32 | uint64](r *rig, rows ...[]T) {
	size := len(bytesOf([]T{0}))
	r.Payloads[0] = nil
	for _, row := range rows {
		padded := make([]T, 2*isa.RegBytes/size)
		copy(padded, row)
		r.Payloads[0] = append(r.Payloads[0], bytesOf(padded)...)
	}
}

func bytesOf[T uint32 | uint64](values []T) (b []byte) {
	for _, v := range values {
		if b = le.AppendUint64(b, uint64(v)); uint64(^T(0)) < 1<<32 {
			b = b[:len(b)-4]
		}
	}
	return b
}

func dwords(b []byte, n int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = le.Uint32(b[4*i:])
	}
	return values
}

func (r *rig) register(reg, n int) []uint32 { return dwords(r.thread().regs[reg*isa.RegBytes:], n) }

func inst(op isa.Opcode, n int, dst isa.Operand, src ...isa.Operand) isa.Inst {
	in := isa.Inst{Op: op, ExecSize: uint8(n), Dst: dst}
	copy(in.Src[:], src)
	return in
}

func scalar(op isa.Opcode, dst isa.Operand, src ...isa.Operand) isa.Inst {
	return with(inst(op, 1, dst, src...), isa.NoMask)
}

func with(in isa.Inst, options isa.Options) isa.Inst {
	in.Options |= options
	return in
}

func when(in isa.Inst) isa.Inst {
	in.Pred = isa.PredNormal
	return in
}

func testing16(cond isa.Cond, a, b isa.Operand) isa.Inst {
	in := with(inst(isa.Cmp, 16, isa.Null(a.Type), a, b), isa.Switch)
	in.Cond = cond
	return in
}

func branch(op isa.Opcode, jip, uip int32) isa.Inst {
	return isa.Inst{Op: op, ExecSize: 16, JIP: jip, UIP: uip}
}

func setControl(bits uint32) isa.Inst {
	return with(scalar(isa.Mov, isa.Arch(isa.RegControl, 0, isa.UD), isa.Imm(isa.UD, uint64(bits))), isa.Switch)
}

const keepDenormals = isa.ControlDoubleDenorms | isa.ControlFloatDenorms | isa.ControlHalfDenorms

func ud(reg int) isa.Operand     { return isa.Reg(reg, isa.UD) }
func constant(v int) isa.Operand { return isa.Imm(isa.D, uint64(v)) }

func counting(n, step int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = uint32(i * step)
	}
	return values
}

var levelNames = [...]string{noVectors: "interpreted", avx2: "AVX2", avx512: "AVX-512"}

// rigAt returns a rig that interprets, or runs native code of a level.
func rigAt(level vectorLevel, config Config) *rig {
	config.Interpret = level == noVectors
	r := newRig(config)
	r.machine.host.vectors = level
	return r
}

// eachTier runs a test on the interpreter and on native code of each level.
func eachTier(t *testing.T, config Config, test func(*testing.T, *rig)) {
	t.Helper()
	for level := range thisHost().vectors + 1 {
		t.Run(levelNames[level], func(t *testing.T) { test(t, rigAt(level, config)) })
	}
}
