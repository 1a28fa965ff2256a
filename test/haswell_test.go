package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/host/builder"
	"clhost/host/cl"
	"clhost/test/kerneltest"
)

// These check, within the specification, what Beignet's wrong API tests mean to.
// test/conformance/wrong.tsv says what is wrong with each.

func haswell(t *testing.T) *kerneltest.Device { return kerneltest.Open(t, builder.Driver{}, "hsw") }

// held gives an object that lasts until the test ends.
func held[T interface{ Release() error }](object T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, object.Release()) })
		return object
	}
}

func info(value any, err error) any {
	if err != nil {
		return err
	}
	return value
}

func TestCommandsWaitForUserEvents(t *testing.T) {
	for name, hold := range map[string]func(*cl.Queue, []*cl.Event) (*cl.Event, error){
		"wait list":    func(_ *cl.Queue, gates []*cl.Event) (*cl.Event, error) { return gates[1], gates[1].Retain() },
		"marker list":  (*cl.Queue).EnqueueMarkerWithWaitList,
		"barrier list": (*cl.Queue).EnqueueBarrierWithWaitList,
	} {
		t.Run(name, func(t *testing.T) {
			d := haswell(t)
			gates := []*cl.Event{held(d.Context.CreateUserEvent())(t), held(d.Context.CreateUserEvent())(t)}
			buffer, got := held(d.Context.CreateBuffer(0, 4, nil))(t), make([]byte, 4)
			both := held(hold(d.Queue, gates))(t)
			write := held(d.Queue.EnqueueWriteBuffer(buffer, false, 0, 4, []byte("gen7"), []*cl.Event{both}))(t)
			require.NoError(t, d.Queue.Flush())
			for _, gate := range gates {
				assert.Greater(t, info(write.Info(cl.EVENT_COMMAND_EXECUTION_STATUS)), int32(cl.RUNNING))
				require.NoError(t, gate.SetUserStatus(cl.COMPLETE))
			}
			held(d.Queue.EnqueueReadBuffer(buffer, true, 0, 4, got, nil))(t)
			assert.Equal(t, "gen7", string(got))
			assert.EqualValues(t, cl.COMPLETE, info(both.Info(cl.EVENT_COMMAND_EXECUTION_STATUS)))
		})
	}
}

func TestProgramQueriesAndStoredBinary(t *testing.T) {
	const options = "-cl-kernel-arg-info -DSTEP=2"
	d := haswell(t)
	built := d.Build("kernel void up(global float *restrict data, constant int *table) { data[0] = ceil(data[0]) + STEP; }", options)
	assert.EqualValues(t, cl.BUILD_SUCCESS, info(built.BuildInfo(d.CL, cl.PROGRAM_BUILD_STATUS)))
	assert.Equal(t, options, info(built.BuildInfo(d.CL, cl.PROGRAM_BUILD_OPTIONS)))

	kernel := held(built.CreateKernel("up"))(t)
	assert.Equal(t, "data", info(kernel.ArgInfo(0, cl.KERNEL_ARG_NAME)))
	assert.Equal(t, "float*", info(kernel.ArgInfo(0, cl.KERNEL_ARG_TYPE_NAME)))
	assert.EqualValues(t, cl.KERNEL_ARG_TYPE_RESTRICT, info(kernel.ArgInfo(0, cl.KERNEL_ARG_TYPE_QUALIFIER)))
	assert.EqualValues(t, cl.KERNEL_ARG_ADDRESS_CONSTANT, info(kernel.ArgInfo(1, cl.KERNEL_ARG_ADDRESS_QUALIFIER)))

	path := filepath.Join(t.TempDir(), "up.bin")
	binaries, ok := info(built.Info(cl.PROGRAM_BINARIES)).([][]byte)
	require.True(t, ok)
	require.NoError(t, os.WriteFile(path, binaries[0], 0o600))
	loaded := held(d.Context.CreateProgramWithBinary(d.CL, []byte(read(t, path))))(t)
	require.NoError(t, loaded.Build(nil, ""))
	data := []float32{1.25}
	d.Adopt(loaded).Run("up", kerneltest.Items(1), data, nil)
	assert.Equal(t, []float32{4}, data)
}

func TestSubBufferQueries(t *testing.T) {
	d := haswell(t)
	parent := held(d.Context.CreateBuffer(cl.MEM_READ_WRITE, 4096, nil))(t)
	part := held(parent.CreateSubBuffer(cl.MEM_READ_ONLY, 1024, 2048))(t)
	assert.EqualValues(t, cl.MEM_READ_ONLY, info(part.Info(cl.MEM_FLAGS)))
	assert.EqualValues(t, 1024, info(part.Info(cl.MEM_OFFSET)))
	assert.EqualValues(t, 2048, info(part.Info(cl.MEM_SIZE)))
	assert.Same(t, parent, info(part.Info(cl.MEM_ASSOCIATED_MEMOBJECT)))
}

func TestBuiltInKernelsStateTheirLargestRange(t *testing.T) {
	d := haswell(t)
	names, ok := info(d.CL.Info(cl.DEVICE_BUILT_IN_KERNELS)).(string)
	require.True(t, ok)
	program := held(d.Context.CreateProgramWithBuiltInKernels([]*cl.Device{d.CL}, names))(t)
	first, _, _ := strings.Cut(names, ";")
	sizes, err := held(program.CreateKernel(first))(t).WorkGroupInfo(d.CL, cl.KERNEL_GLOBAL_WORK_SIZE)
	require.NoError(t, err)
	assert.Len(t, sizes, 3)
	assert.NotContains(t, sizes, uint64(0))
}
