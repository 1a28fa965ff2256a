// Package gpu tests gpu/batch, gpu/i915 and gpu/sim together, below the OpenCL API.
package gpu

import (
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"clhost/abi"
	"clhost/abi/zebin"
	"clhost/abi/zebin/load"
	compiler "clhost/compiler-wasm"
	"clhost/gpu/batch"
	"clhost/gpu/device"
	"clhost/gpu/i915"
	"clhost/gpu/i915/uapi"
	"clhost/gpu/sim"
)

// generations has a device of each.
var generations = []string{"ivb", "hsw", "bdw", "cfl", "icllp"}

// A rig is a queue on a strict simulator, with a tap on the ioctl boundary.
type rig struct {
	*i915.Device
	t     testing.TB
	gpu   *sim.GPU
	queue *batch.Queue
	// tap sees each ioctl first, and fails it by returning an error.
	tap func(uapi.Request, unsafe.Pointer) error
	log error
}

type tapped struct {
	*sim.GPU
	rig *rig
}

func (f tapped) Ioctl(request uapi.Request, arg unsafe.Pointer) error {
	if f.rig.tap != nil {
		if err := f.rig.tap(request, arg); err != nil {
			return err
		}
	}
	return f.GPU.Ioctl(request, arg)
}

func open(t testing.TB, name string, options sim.Options) *rig {
	options.Strict = true
	return openWith(t, name, options)
}

func openWith(t testing.TB, name string, options sim.Options) *rig {
	r := &rig{t: t}
	options.Device = device.MustLookup(name)
	options.Log = func(err error) { r.log = errors.Join(r.log, err) }
	r.gpu = sim.New(options)
	var err error
	r.Device, err = i915.Open(tapped{r.gpu, r})
	require.NoError(t, err)
	r.queue, err = batch.NewQueue(r.Device)
	require.NoError(t, err)
	t.Cleanup(func() {
		r.tap = nil
		require.NoError(t, errors.Join(r.queue.Close(), r.Close()))
	})
	return r
}

func onEach(t *testing.T, names []string, options sim.Options, test func(*testing.T, *rig)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(t, open(t, name, options)) })
	}
}

var binaries sync.Map

// kernel loads the first kernel of a source.
func (r *rig) kernel(source string, options ...string) *batch.Kernel {
	key := r.Name + strings.Join(options, " ") + source
	program, ok := binaries.Load(key)
	if !ok {
		reply := compiler.Compile(&abi.Request{
			Action: abi.Build, Device: r.Name, Options: "-cl-std=CL3.0 " + strings.Join(options, " "),
			Inputs: []abi.File{{Name: "test.cl", Data: []byte(source)}},
		}, nil)
		require.True(r.t, reply.OK, reply.Log)
		loaded, err := load.Program(reply.Binary)
		require.NoError(r.t, err)
		program, _ = binaries.LoadOrStore(key, loaded)
	}
	p, err := batch.Load(r.Device, program.(*zebin.Program))
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, p.Close()) })
	return p.Kernels[0]
}

func (r *rig) buffer(size uint64) *i915.Buffer {
	b, err := r.NewBuffer(size)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, b.Close()) })
	return b
}

// try runs launches to their end.
func (r *rig) try(launches ...*batch.Launch) (err error) {
	for _, l := range launches {
		err = errors.Join(err, r.queue.Launch(l))
	}
	return errors.Join(err, r.queue.Flush().Wait())
}

func (r *rig) run(launches ...*batch.Launch) {
	if err := r.try(launches...); err != nil || r.log != nil {
		r.t.Helper()
		r.t.Fatal(errors.Join(err, r.log))
	}
}

func line(items, group uint64) batch.NDRange {
	return batch.NDRange{Dimensions: 1, Global: [3]uint64{items}, Local: [3]uint64{group}}
}

func words(b *i915.Buffer) []uint32 {
	w := make([]uint32, b.Size()/4)
	for i := range w {
		w[i] = binary.LittleEndian.Uint32(b.Bytes()[4*i:])
	}
	return w
}

// counting returns a launch that adds 1 to each of the returned buffer's 4 words.
func (r *rig) counting() (*batch.Launch, *i915.Buffer) {
	b := r.buffer(16)
	k := r.kernel(`kernel void count(global uint *p) { p[get_global_id(0)]++; }`)
	return &batch.Launch{Kernel: k, Args: []batch.Arg{{Buffer: b}}, Range: line(4, 4)}, b
}
