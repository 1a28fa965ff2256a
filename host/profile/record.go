package profile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/maphash"
	"os"
	"sync"
	"time"

	"clhost/gpu/batch"
	"clhost/gpu/sim"
)

// An application can end at any moment, so each process keeps two files up to date. Its log has
// a line of JSON for the GPU, for each kernel and for each launch. Its ledger has each kernel's
// Totals and its lines' Counts, in the log's order, and is overwritten in place.
const logSuffix, ledgerSuffix = ".log", ".ledger"

type entry struct {
	GPU    *GPU    `json:",omitempty"`
	Kernel *Kernel `json:",omitempty"`
	Launch *Launch `json:",omitempty"`
	// Index numbers a launch's kernel among the log's.
	Index   int `json:",omitempty"`
	Process int `json:",omitempty"`
}

// A Recorder records a process's launches in a folder. Its methods may be called concurrently.
type Recorder struct {
	dir    string
	gpu    GPU
	failed func(error)

	mu          sync.Mutex
	err         error
	log, ledger *os.File
	ledgerBytes int64
	seed        maphash.Seed
	kernels     map[kernelKey]*recorded
	lastEnd     time.Duration
}

type kernelKey struct {
	name         string
	hash         uint64
	instructions int
}

type recorded struct {
	*Account
	index int
	at    int64 // in the ledger
}

// NewRecorder returns a recorder that stops at its first error, and tells failed of it.
func NewRecorder(dir string, gpu GPU, failed func(error)) *Recorder {
	return &Recorder{dir: dir, gpu: gpu, failed: failed, seed: maphash.MakeSeed(), kernels: map[kernelKey]*recorded{}}
}

// Simulated records a launch that the simulator has profiled.
func (r *Recorder) Simulated(s sim.Stats) {
	r.mu.Lock()
	defer r.mu.Unlock()
	k := r.kernel(kernelKey{s.Kernel, s.Label.Hash(r.seed), len(s.Profile)}, func() *Account { return NewAccount(&s) })
	k.Charge(&s)
	if r.err == nil {
		_, err := r.ledger.WriteAt(k.figures(), k.at)
		r.check(err)
	}
	l, in := s.Launch, r.gpu.Time
	r.append(entry{Index: k.index, Launch: &Launch{
		Start: in(l.Start), End: in(l.End), Own: in(l.Cycles), Between: in(s.Overhead), Continues: s.Continues,
	}})
}

// Measured records a launch by a physical GPU's timestamps.
func (r *Recorder) Measured(times batch.Times) {
	k := times.Code
	kernel := Kernel{Name: k.Name, SIMD: int(k.Env.SIMD), ScratchBytes: int(k.ScratchBytes())}
	start, end := time.Duration(times.Start), time.Duration(times.End)
	r.mu.Lock()
	defer r.mu.Unlock()
	key := kernelKey{name: k.Name, hash: maphash.Comparable(r.seed, [...]int{len(k.Code), kernel.SIMD, kernel.ScratchBytes})}
	known := r.kernel(key, func() *Account { return &Account{Kernel: kernel} })
	l := &Launch{Start: start, End: end, Own: end - start}
	if r.lastEnd != 0 {
		l.Between = max(start-r.lastEnd, 0)
	}
	r.lastEnd = max(r.lastEnd, end)
	r.append(entry{Index: known.index, Launch: l})
}

func (r *Recorder) kernel(key kernelKey, open func() *Account) *recorded {
	if k := r.kernels[key]; k != nil {
		return k
	}
	if len(r.kernels) == 0 {
		r.start()
	}
	k := &recorded{Account: open(), index: len(r.kernels), at: r.ledgerBytes}
	r.kernels[key] = k
	r.ledgerBytes += int64(len(k.figures()))
	r.append(entry{Kernel: &k.Kernel})
	return k
}

// start makes the files, once the process has something to say.
func (r *Recorder) start() {
	var err error
	if r.log, err = os.CreateTemp(r.dir, "*"+logSuffix); err == nil {
		r.ledger, err = os.Create(r.log.Name() + ledgerSuffix)
	}
	r.check(err)
	r.append(entry{GPU: &r.gpu, Process: os.Getpid()})
}

func (r *Recorder) append(e entry) {
	if r.err == nil {
		r.check(json.NewEncoder(r.log).Encode(e))
	}
}

func (r *Recorder) check(err error) {
	if r.err = err; err != nil {
		r.failed(errors.Join(errors.New("the profile stops here"), err))
	}
}

// parts returns what a kernel has in the ledger.
func (k *Kernel) parts() []any {
	parts := []any{&k.Totals}
	for i := range k.Lines {
		parts = append(parts, &k.Lines[i].Counts)
	}
	return parts
}

func (k *Kernel) figures() (ledger []byte) {
	for _, part := range k.parts() {
		ledger, _ = binary.Append(ledger, binary.LittleEndian, part) // their sizes are fixed
	}
	return ledger
}
