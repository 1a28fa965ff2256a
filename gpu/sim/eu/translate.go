package eu

import (
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu/x86"
)

// What native code keeps in registers. AX, BX, CX, DX and R14 are temporaries.
const (
	threadReg       = x86.DI
	workerReg       = x86.SI
	activeReg       = x86.R8
	flagsReg        = x86.R9 // f1:f0
	instructionsReg = x86.R10
	messagesReg     = x86.R11
	windowsReg      = x86.R12
	parkedReg       = x86.R13
	constantsReg    = x86.R15

	vectorBytes = 64
)

// translator turns a kernel into amd64 code, one instruction after another.
type translator struct {
	x86.Assembler
	kernel  *kernel
	config  *Config
	variant variant
	host    host
	kept    cells // as in Machine

	modes       []mode
	waiting     []parking
	liveness    *liveness
	patterns    []*pattern // by site
	targets     []target   // by op
	returnSites []int32
	entries     []entry
	leave       x86.Label
	start       x86.Label // of a thread
	cold        []func()  // code for rare cases, which goes after the rest

	constants  []byte
	constantAt map[string]int
	breaksTie  bool // a tied op may go to the interpreter
	maskClock  int32

	// The op in hand.
	situation
	laneSize int    // the widest that it computes in
	inUse    uint32 // vector registers
	touched  uint32 // vector registers whose copies it has used or made
	refused  bool   // it is the interpreter's
	bail     bail
}

// situation is what holds at a place in the code.
type situation struct {
	holdings
	index   int32
	live    cells // before or after the op
	pending counts
}

// bail is the way from the op in hand to the interpreter.
type bail struct {
	exists bool
	label  x86.Label
	from   holdings
	done   counts // before the op
}

// host is what the processor can do.
type host struct {
	vectors   vectorLevel
	onesCount bool // of vectors
}

type vectorLevel uint8

const (
	noVectors vectorLevel = iota
	avx2
	avx512
)

// counts is the work that native code has done but not yet added up.
type counts struct{ instructions, messages int }

// translate returns nil if the host cannot run the code.
func translate(l *launch, v variant) *native {
	k, m := l.kernel, l.machine
	modes, waiting, patterns := k.modes(v.control, m.config.Target.Gen), k.parkings(), k.guessPatterns(l.Dispatch, m.config)
	findLiveness := func(k *kernel) *liveness { return k.findLiveness(v.whole, waiting, &m.kept) }
	attempt := func(k *kernel) *native {
		c := &translator{
			kernel: k, config: &m.config, variant: v, host: m.host, kept: m.kept,
			modes: modes, waiting: waiting, patterns: patterns, liveness: findLiveness(k),
			constantAt: map[string]int{}, entries: make([]entry, len(k.ops)),
		}
		return c.translate()
	}
	if fused := k.fused(m.config.Target.Gen, findLiveness); fused != nil {
		if n := attempt(fused); n != nil {
			return n
		}
	}
	return attempt(k)
}

func (c *translator) translate() *native {
	const bytesPerOp = 96
	if c.host.vectors == avx2 {
		c.Lowering = &x86.Lowering{Registers: threadLowered, Constant: c.constant}
	}
	c.findTargets()
	c.Reserve(bytesPerOp * len(c.kernel.ops))
	c.frame()
	c.startThread()
	for ; int(c.index) < len(c.kernel.ops); c.index++ {
		if c.targets[c.index].loopEnd != 0 {
			c.rehearse()
		}
		c.instruction()
	}
	for i := 0; i < len(c.cold); i++ {
		c.cold[i]()
	}
	if c.Lowering.Failed() || c.breaksTie {
		return nil
	}
	return &native{code: c.Finish(), constants: c.constants, entries: c.entries}
}

// frame emits the way in, which goes on to the address in CX, and the way out,
// which takes the next op in AX and the thread's status in CX.
func (c *translator) frame() {
	kept := []struct {
		reg  x86.Reg
		home x86.Operand
	}{{flagsReg, x86.At(threadReg, flagAt)}, {instructionsReg, workerInstructions}, {messagesReg, workerMessages}}
	c.Int(x86.Store.Wide(), x86.Scratch, workerFramePointer)
	for _, k := range kept {
		c.Int(x86.Load.Wide(), k.reg, k.home)
	}
	c.Int(x86.Load.Wide(), windowsReg, workerWindows)
	c.Int(x86.Load.Wide(), parkedReg, threadParked)
	c.Int(x86.Load, activeReg, threadActive)
	c.Unary(x86.JumpTo, x86.R(x86.CX))

	c.leave = c.NewLabel()
	c.Place(c.leave)
	for _, k := range kept {
		c.Int(x86.Store.Wide(), k.reg, k.home)
	}
	c.Int(x86.Store.Wide(), threadReg, workerCurrent)
	c.Int(x86.Store, activeReg, threadActive)
	c.Int(x86.Store, x86.AX, threadPC)
	c.Int(x86.Store8, x86.CX, workerStatus)
	c.Int(x86.Load.Wide(), x86.Scratch, workerFramePointer)
	c.Return()
}

func (c *translator) set(r x86.Reg, v uint32) { c.IntImm(x86.StoreImm, x86.R(r), v) }

// exit returns to Go. With the status running, the interpreter takes the op.
func (c *translator) exit(pc int32, s status) {
	c.live = c.liveness.before[pc]
	c.saveAll()
	c.set(x86.AX, uint32(pc))
	c.set(x86.CX, uint32(s))
	c.Jump(c.leave)
}

// later returns the label of cold code, which starts from the present situation.
func (c *translator) later(emit func()) x86.Label {
	label, now := c.NewLabel(), c.situation
	c.cold = append(c.cold, func() {
		c.situation, c.bail.exists = now, false
		c.Place(label)
		emit()
	})
	return label
}

func (c *translator) count(op x86.Op, n counts) {
	if n.instructions != 0 {
		c.IntImm(op.Wide(), x86.R(instructionsReg), uint32(n.instructions))
	}
	if n.messages != 0 {
		c.IntImm(op.Wide(), x86.R(messagesReg), uint32(n.messages))
	}
}

func (c *translator) settle() {
	c.count(x86.AddImm, c.pending)
	c.pending = counts{}
}

func (c *translator) parkedAt(o *op) x86.Operand { return x86.At(parkedReg, 4*int(o.slot)) }

// bailIf leaves the op in hand to the interpreter, this once. It must not have had any effect yet.
func (c *translator) bailIf(condition x86.Condition) { c.JumpIf(condition, c.bailLabel()) }

// bailLabel is good until the managed registers change.
func (c *translator) bailLabel() x86.Label {
	if b := &c.bail; !b.exists || b.from != c.holdings {
		done := b.done
		b.exists, b.from = true, c.holdings
		b.label = c.later(func() {
			c.count(x86.AddImm, done)
			c.exit(c.index, running)
		})
	}
	return c.bail.label
}

// refuseUnless leaves the op in hand to the interpreter always, unless ok.
func (c *translator) refuseUnless(ok bool) bool {
	c.refused = c.refused || !ok
	return ok
}

func (c *translator) instruction() {
	o, after := &c.kernel.ops[c.index], &c.liveness.before[c.index+1]
	if c.targets[c.index].isEntry {
		c.arrive(o)
	}
	c.live = c.liveness.before[c.index]
	c.live.addAll(after)
	mark, before, colds := c.Mark(), c.situation, len(c.cold)
	c.bail.exists, c.bail.done, c.refused = false, c.pending, false
	c.pending.instructions++
	c.inUse, c.touched = 0, 0
	switch {
	case !c.refuseUnless(o.err == nil):
	case o.writesIP || o.Op == isa.Ret:
		c.ret(o)
	case o.isCall():
		c.call(o)
	case o.Op == isa.Nop || c.liveness.isIdle[c.index]:
	case o.Op == isa.Wait:
		c.wait()
	case o.Op.IsBranch():
		c.branch(o)
		c.recordActive(c.index + 1)
	case o.Op.IsSend():
		c.send(o)
	default:
		c.arithmetic(o)
	}
	c.refuseUnless(!c.Lowering.Failed())
	c.breaksTie = c.breaksTie || o.isTied && (c.refused || c.bail.exists)
	if c.refused {
		c.Rewind(mark)
		c.situation, c.cold = before, c.cold[:colds]
		c.settle()
		c.exit(c.index, running)
		c.holdings, c.targets[c.index+1].isEntry = holdings{}, true
		return
	}
	c.dropDead(after, c.touched)
	c.Lowering.Keep(c.held)
	if c.bail.exists && !c.targets[c.index+1].isEntry {
		c.comeBack()
	}
}

// comeBack emits the way from the interpreter to after the op in hand.
func (c *translator) comeBack() {
	back := c.NewLabel()
	c.Place(back)
	c.later(func() {
		expected := c.holdings
		c.index, c.holdings = c.index+1, holdings{}
		c.enterHere(c.index)
		c.checkConverged()
		c.count(x86.SubImm, c.pending)
		c.holdings = expected
		c.reload()
		c.Jump(back)
	})
}
