// Package sim stands in for Linux's i915 driver and an Intel GPU, at the ioctl
// boundary. It keeps buffer objects and contexts, parses batch buffers and
// their state, and has package eu run the threads.
//
// What hardware would fault or hang on fails the batch as a GPU reset does,
// and the reason goes to Options.Log as it would to the kernel's log.
package sim

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"clhost/abi/probe"
	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/i915/uapi"
	"clhost/gpu/isa"
	"clhost/gpu/sim/eu"
	"clhost/gpu/sim/timing"
	"clhost/gpu/vma"
)

// Options choose the machine, and what to hear of its work. The functions are
// called one at a time.
type Options struct {
	Device *device.Device
	// Strict refuses what the manuals forbid, and is as unkind as they allow.
	Strict bool
	// Linux419 offers only the ioctls and parameters of Linux 4.19.
	Linux419 bool
	// Evict moves every object that is not pinned before each batch.
	Evict bool
	// Timeout resets the GPU when a batch runs longer; 0 means never.
	Timeout time.Duration

	// Log hears why a batch failed or was refused.
	Log func(error)
	// Stats hears of each dispatch, and turns the cycle model on.
	Stats func(Stats)
	// Profile adds counts for each instruction to Stats.
	Profile bool
	// Probe answers the messages of checked code.
	Probe func(*probe.Message)
	// Check hears of mistakes in other code, and turns its checking on.
	Check func(Finding)
	// Trace sees each command, and the state that each walker uses.
	Trace func(command.Packet)
}

// GPU is one open render node of a simulated machine. It implements i915.File.
type GPU struct {
	*chip
	// application is set where mappings belong to C code, which unmaps them itself.
	application bool

	// These are guarded by mu.
	objects       map[uint32]*object
	sharedHandles map[*object]uint32 // of the objects that are dma-bufs
	contexts      map[uint32]*context
	syncobjs      map[uint32]*job // the job that signals each, or nil
	bans          int             // of contexts, for hangs
}

// A chip is what the open render nodes of one GPU share.
type chip struct {
	options Options
	device  *device.Device
	model   *device.Model
	booted  time.Time
	clock   *timing.Clock // nil unless the run is timed

	routines routines

	mu          sync.Mutex
	lastID      uint32 // of handles, contexts, address spaces and sync objects alike
	mappings    map[*byte]*object
	shared      map[uint64]*object // dma-bufs, by inode
	placed      map[*object]bool   // the objects that have an address in space
	space       vma.Zone           // addresses for objects that are not pinned
	queue       []*job             // those not finished, oldest first
	running     int
	idle        []*engine
	lastContext *context    // of the last job, if the run is timed
	alarm       *time.Timer // for the end of a timeslice
}

// New returns a simulated GPU.
func New(options Options) *GPU {
	d, telling := options.Device, new(sync.Mutex)
	options.Log, options.Stats = oneAtATime(telling, options.Log), oneAtATime(telling, options.Stats)
	options.Check, options.Trace = oneAtATime(telling, options.Check), oneAtATime(telling, options.Trace)
	c := &chip{
		options: options, device: d, model: &d.Models[0], booted: time.Now(),
		mappings: map[*byte]*object{}, shared: map[uint64]*object{}, placed: map[*object]bool{},
	}
	if options.Stats != nil {
		c.clock = timing.NewClock(d)
	}
	g := c.Reopen()
	g.space.Release(firstAddress, min(g.addressSpaceSize(), 1<<32)-2*firstAddress)
	return g
}

// Reopen opens the same GPU once more, with handles and contexts of its own.
func (c *chip) Reopen() *GPU {
	return &GPU{
		chip: c, objects: map[uint32]*object{}, sharedHandles: map[*object]uint32{},
		contexts: map[uint32]*context{0: {}}, syncobjs: map[uint32]*job{},
	}
}

// OpenForApplication is Reopen for a driver in C. Each mapping
// that it returns is the caller's own, to release with the system's munmap.
func (g *GPU) OpenForApplication() *GPU {
	other := g.Reopen()
	other.application = true
	return other
}

// oneAtATime returns f, which may be nil, under a lock.
func oneAtATime[T any](lock *sync.Mutex, f func(T)) func(T) {
	if f == nil {
		return nil
	}
	return func(value T) {
		lock.Lock()
		defer lock.Unlock()
		f(value)
	}
}

// An engine belongs to one running job at a time. Its walkers are used again and again.
type engine struct {
	machine *eu.Machine
	walkers []*walker
	current *walker

	timing     *timing.Model // nil unless the run is timed
	unreported []*timedLaunch
}

// takeEngine returns an idle engine, or else a new one.
func (g *GPU) takeEngine() *engine {
	if last := len(g.idle) - 1; last >= 0 {
		e := g.idle[last]
		g.idle = g.idle[:last]
		return e
	}
	e, d, options := &engine{}, g.device, &g.options
	config := eu.Config{
		Target:          isa.TargetOf(d),
		HardwareThreads: g.threadIDs(), Probe: options.Probe,
		Strict: options.Strict, Timing: g.clock != nil, Profile: g.clock != nil && options.Profile,
	}
	if g.clock != nil {
		e.timing = timing.New(d, g.clock)
	}
	if options.Check != nil {
		config.Report = func(found eu.Finding) { options.Check(e.locate(found)) }
	}
	e.machine = eu.New(config)
	return e
}

// threadIDs bounds the ids of the simulated chip's threads. Haswell's are sparse.
func (g *GPU) threadIDs() int {
	if g.device.Gen.Has(device.SparseThreadIDs) {
		return g.device.ThreadIDs(g.model.Topology)
	}
	return g.device.ThreadSlots(g.model.EUs())
}

type handler struct {
	size uintptr
	call func(*GPU, unsafe.Pointer) error
}

// handlers are indexed by command number, and run with g.mu held.
var handlers [256]handler

func handle[T any](request uapi.Request, f func(*GPU, *T) error) {
	handlers[request.Command()] = handler{request.Size(), func(g *GPU, arg unsafe.Pointer) error { return f(g, (*T)(arg)) }}
}

func init() {
	handle(uapi.IoctlVersion, (*GPU).version)
	handle(uapi.IoctlGetCap, (*GPU).getCap)
	handle(uapi.IoctlGetparam, (*GPU).getParam)
	handle(uapi.IoctlQuery, (*GPU).query)
	handle(uapi.IoctlGemGetAperture, (*GPU).getAperture)
	handle(uapi.IoctlRegRead, (*GPU).readRegister)

	handle(uapi.IoctlGemCreate, (*GPU).create)
	handle(uapi.IoctlGemUserptr, (*GPU).userptr)
	handle(uapi.IoctlGemClose, (*GPU).closeObject)
	handle(uapi.IoctlGemPread, (*GPU).readObject)
	handle(uapi.IoctlGemPwrite, (*GPU).writeObject)
	handle(uapi.IoctlGemMmap, (*GPU).mmapDirect)
	handle(uapi.IoctlGemMmapOffset, (*GPU).mmapOffset)
	handle(uapi.IoctlGemSetCaching, (*GPU).setCaching)
	handle(uapi.IoctlGemSetTiling, (*GPU).setTiling)
	handle(uapi.IoctlGemGetTiling, (*GPU).getTiling)
	handle(uapi.IoctlGemMadvise, (*GPU).madvise)

	handle(uapi.IoctlGemContextCreate, (*GPU).createContext)
	handle(uapi.IoctlGemContextDestroy, (*GPU).destroyContext)
	handle(uapi.IoctlGemContextGetparam, (*GPU).getContextParam)
	handle(uapi.IoctlGemContextSetparam, (*GPU).setContextParam)
	handle(uapi.IoctlGetResetStats, (*GPU).resetStats)
	handle(uapi.IoctlGemVMCreate, (*GPU).createVM)
	handle(uapi.IoctlGemVMDestroy, (*GPU).destroyVM)

	handle(uapi.IoctlGemExecbuffer2, (*GPU).execbuffer)
	handle(uapi.IoctlGemWait, (*GPU).waitObject)
	handle(uapi.IoctlGemBusy, (*GPU).busy)
	handle(uapi.IoctlGemSetDomain, (*GPU).setDomain)
	handle(uapi.IoctlSyncobjCreate, (*GPU).createSyncobj)
	handle(uapi.IoctlSyncobjDestroy, (*GPU).destroySyncobj)
	handle(uapi.IoctlSyncobjWait, (*GPU).waitSyncobjs)
}

// Ioctl serves a request as the kernel would.
func (g *GPU) Ioctl(request uapi.Request, arg unsafe.Pointer) error {
	h := &handlers[request.Command()]
	if !request.IsDRM() || h.call == nil {
		return syscall.EINVAL
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if size := request.Size(); size < h.size {
		// As in the kernel, an older and shorter struct is extended with zeros.
		extended := unsafe.Pointer(new([16]uint64))
		copy(unsafe.Slice((*byte)(extended), size), unsafe.Slice((*byte)(arg), size))
		defer copy(unsafe.Slice((*byte)(arg), size), unsafe.Slice((*byte)(extended), size))
		arg = extended
	}
	return h.call(g, arg)
}

// Close cancels unfinished work and frees the objects that are not mapped.
func (g *GPU) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, c := range g.contexts {
		c.cancelled.Store(true)
	}
	for len(g.queue) > 0 {
		g.wait(g.queue[len(g.queue)-1], forever)
	}
	for _, o := range g.objects {
		g.release(o)
	}
	clear(g.objects)
	clear(g.sharedHandles)
	return nil
}

func (g *GPU) newID() uint32 {
	g.lastID++
	return g.lastID
}

func (g *GPU) log(err error) {
	if g.options.Log != nil {
		g.options.Log(err)
	}
}
