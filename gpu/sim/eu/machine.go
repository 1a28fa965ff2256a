package eu

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"clhost/gpu/isa"
)

// The bounds of the cache of decoded kernels. An op takes about 600 bytes.
const keptKernels, keptOps = 1024, 1 << 20

// Machine is the execution units of one chip. It keeps the kernels that it has
// decoded, and its methods may be called concurrently.
type Machine struct {
	config Config
	host   host
	// kept is the cells that native code leaves right when a thread ends. Only tests look at them.
	kept cells
	crew crew

	mu      sync.Mutex
	kernels []*kernel // most recently used first
	idle    []*worker
}

// New returns a machine.
func New(config Config) *Machine {
	if config.Workers <= 0 {
		config.Workers = runtime.GOMAXPROCS(0)
	}
	if config.HardwareThreads <= 0 {
		config.HardwareThreads = maxThreadIDs
	}
	return &Machine{config: config, host: thisHost()}
}

// kernelAt returns the decoded form of the code at the start of heap.
func (m *Machine) kernelAt(heap []byte) *kernel {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.kernels, func(k *kernel) bool { return bytes.HasPrefix(heap, k.code) && (k.complete || len(heap) == len(k.code)) })
	if i < 0 {
		i = min(len(m.kernels), keptKernels-1)
		m.kernels = append(m.kernels[:i], decodeKernel(heap, &m.config))
		defer m.evict()
	}
	k := m.kernels[i]
	copy(m.kernels[1:i+1], m.kernels[:i])
	m.kernels[0] = k
	return k
}

// evict drops the kernels that were used longest ago, until their ops are within bounds.
func (m *Machine) evict() {
	for i, ops := 0, 0; i < len(m.kernels); i++ {
		ops += len(m.kernels[i].ops)
		if i > 0 && ops > keptOps {
			m.kernels = slices.Delete(m.kernels, i, len(m.kernels))
		}
	}
}

// launch is a dispatch while it runs.
type launch struct {
	*Dispatch
	machine *Machine
	kernel  *kernel
	size    [3]uint64 // in groups
	groups  uint64
	workers int

	claimed atomic.Uint64 // groups that workers have taken
	failed  atomic.Bool
	team    team
	relay   relay // in timed mode

	mu       sync.Mutex
	err      error
	stats    Stats
	reported map[reportKey]bool
}

// Run runs every work-group of a dispatch. A kernel that fails ends it with a
// *Fault or ErrStopped.
func (m *Machine) Run(d *Dispatch) (Stats, error) {
	if err := m.admit(d); err != nil {
		return Stats{}, err
	}
	heap := d.Memory.From(d.InstructionBase + d.KernelStart)
	if heap == nil {
		return Stats{}, fmt.Errorf("the kernel's address %#x is outside the submitted objects", d.InstructionBase+d.KernelStart)
	}
	l := &launch{Dispatch: d, machine: m, kernel: m.kernelAt(heap), groups: 1}
	for i := range l.size {
		l.size[i] = uint64(max(d.GroupEnd[i], d.GroupStart[i]) - d.GroupStart[i])
		l.groups *= l.size[i]
	}
	l.workers = int(min(uint64(m.config.Workers), uint64(min(m.config.HardwareThreads, maxThreadIDs)/len(d.Payloads)), l.groups))
	if l.kernel.probed {
		l.workers = min(l.workers, 1)
	}
	if m.config.Timing {
		l.openRelay()
	}
	if m.config.Profile {
		l.stats.Profile = make([]InstructionCount, len(l.kernel.ops)+1)
		d.Timed.CountWaits(len(l.kernel.ops))
	}
	l.work(0)
	l.dismiss()
	if m.config.Profile {
		l.completeProfile()
	}
	return l.stats, l.err
}

func (m *Machine) admit(d *Dispatch) error {
	if threads := len(d.Payloads); threads == 0 || threads > min(m.config.HardwareThreads, maxThreadIDs) {
		return fmt.Errorf("a work-group of %d threads does not fit the chip", threads)
	}
	if d.SIMD != 8 && d.SIMD != 16 && d.SIMD != 32 {
		return fmt.Errorf("threads cannot be %d channels wide", d.SIMD)
	}
	for _, payload := range d.Payloads {
		if len(payload) > grfBytes-isa.RegBytes {
			return errors.New("a thread's payload does not fit its registers")
		}
	}
	return nil
}

// work runs groups on this goroutine until none is left.
func (l *launch) work(index int) {
	m := l.machine
	m.mu.Lock()
	var w *worker
	if last := len(m.idle) - 1; last >= 0 {
		w, m.idle = m.idle[last], m.idle[:last]
	} else {
		w = &worker{config: &m.config}
	}
	m.mu.Unlock()

	w.begin(l, index)
	l.finish(w, w.runGroups())
	w.end()

	m.mu.Lock()
	m.idle = append(m.idle, w)
	m.mu.Unlock()
}

// finish adds a worker's results to the dispatch's.
func (l *launch) finish(w *worker, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && l.err == nil {
		l.err = err
		l.failed.Store(true)
		l.relay.wakeWorkers()
	}
	l.stats.Instructions += w.instructions
	l.stats.Messages += w.messages
	for i := range w.profile {
		l.stats.Profile[i].Add(&w.profile[i])
	}
}

type reportKey struct {
	kind FindingKind
	op   *op
}

// report passes on the first finding of each kind at an instruction.
func (w *worker) report(kind FindingKind, t *thread, o *op, channel int, format string, args ...any) {
	l := w.launch
	l.mu.Lock()
	defer l.mu.Unlock()
	if key := (reportKey{kind, o}); !l.reported[key] {
		if l.reported == nil {
			l.reported = map[reportKey]bool{}
		}
		l.reported[key] = true
		w.config.Report(Finding{kind, w.place(t, o, channel), fmt.Sprintf(format, args...)})
	}
}
