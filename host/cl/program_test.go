package cl_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi/zebin"
	"clhost/abi/zebin/load"
	"clhost/host/cl"
	"clhost/test/kerneltest"
)

func (r rig) source(text string) *cl.Program {
	return keep(r.Context.CreateProgramWithSource(text))(r.t)
}

func binaryOf(p *cl.Program) []byte { return answer(p.Info(cl.PROGRAM_BINARIES)).([][]byte)[0] }

// addsThree checks a built program's kernel "add".
func (r rig) addsThree(p *cl.Program) {
	k, m := keep(p.CreateKernel("add"))(r.t), r.buffer([]byte{4, 0, 0, 0})
	require.NoError(r.t, k.SetObjectArg(0, m))
	require.NoError(r.t, k.SetArg(1, 4, []byte{3, 0, 0, 0}, nil))
	clone := keep(k.Clone())(r.t)
	require.NoError(r.t, k.SetArg(1, 4, []byte{9, 0, 0, 0}, nil))
	r.event(r.Queue.EnqueueTask(clone, nil))
	assert.Equal(r.t, []byte{7, 0, 0, 0}, r.content(m))
}

func TestBuildStates(t *testing.T) {
	r := newRig(t)
	p := r.source("#ifndef GOOD\n#error not good\n#endif\n" + addSource)
	assert.Equal(t, cl.INVALID_BUILD_OPTIONS, p.Build(nil, "-bogus"))
	assert.Equal(t, cl.BUILD_PROGRAM_FAILURE, p.Build(nil, ""))
	assert.Contains(t, answer(p.BuildInfo(r.CL, cl.PROGRAM_BUILD_LOG)), "not good")
	assert.Equal(t, cl.INVALID_PROGRAM_EXECUTABLE, failure(p.CreateKernel("add")))
	require.NoError(t, p.Build(nil, "-DGOOD"))
	r.addsThree(p)
	assert.Equal(t, cl.INVALID_OPERATION, p.Build(nil, "-DGOOD"), "it has kernels")
}

func TestBinaries(t *testing.T) {
	r := newRig(t)
	own := binaryOf(r.Build(addSource, "").Program)
	image, err := load.Program(own)
	require.NoError(t, err)
	other := binaryOf(kerneltest.Open(t, kerneltest.Ocloc(t), "bdw").Build(addSource, "").Program)
	for _, binary := range [][]byte{own, other} {
		p := keep(r.Context.CreateProgramWithBinary(r.CL, binary))(t)
		require.NoError(t, p.Build(nil, ""))
		r.addsThree(p)
	}
	r.addsThree(r.Build(string(image.SPIRV), "").Program)

	image.Device, image.SPIRV = "ivb", nil
	for _, binary := range [][]byte{[]byte("text"), own[:len(own)/2], zebin.Write(image)} {
		assert.ErrorIs(t, failure(r.Context.CreateProgramWithBinary(r.CL, binary)), cl.INVALID_BINARY)
	}
}

func TestLaunchMisuse(t *testing.T) {
	r := newRig(t)
	k := keep(r.Build("kernel void k(global int *p, local int *l, int n) { l[n] = n; *p = l[1]; }", "").CreateKernel("k"))(t)
	launch := func(offset, global, local []uint64) error {
		return failure(r.Queue.EnqueueNDRangeKernel(k, uint32(len(global)), offset, global, local, nil))
	}
	word := make([]byte, 4)
	for i, step := range []struct{ want, got error }{
		{cl.INVALID_KERNEL_ARGS, launch(nil, []uint64{1}, nil)},
		{cl.INVALID_ARG_INDEX, k.SetArg(3, 4, word, nil)},
		{cl.INVALID_ARG_SIZE, k.SetArg(2, 2, word, nil)},
		{cl.INVALID_ARG_VALUE, k.SetArg(2, 4, nil, nil)},
		{cl.INVALID_ARG_VALUE, k.SetArg(1, 4, word, nil)},
		{cl.INVALID_MEM_OBJECT, k.SetArg(0, 8, counting(8), nil)},
		{nil, k.SetObjectArg(0, r.buffer(word))},
		{nil, k.SetArg(2, 4, word, nil)},
		{nil, k.SetArg(1, math.MaxUint64, nil, nil)},
		{cl.OUT_OF_RESOURCES, launch(nil, []uint64{1}, nil)},
		{cl.INVALID_WORK_DIMENSION, launch(nil, nil, nil)},
		{cl.INVALID_WORK_GROUP_SIZE, launch(nil, []uint64{10}, []uint64{4})},
		{cl.INVALID_WORK_GROUP_SIZE, launch(nil, []uint64{64, 64}, []uint64{64, 64})},
		{cl.INVALID_GLOBAL_WORK_SIZE, launch(nil, []uint64{1 << 32}, nil)},
		{cl.INVALID_GLOBAL_OFFSET, launch([]uint64{1<<32 - 1}, []uint64{2}, nil)},
		{cl.KERNEL_ARG_INFO_NOT_AVAILABLE, failure(k.ArgInfo(0, cl.KERNEL_ARG_NAME))},
	} {
		assert.Equal(t, step.want, step.got, "step %d", i)
	}
}

func TestBuiltInKernels(t *testing.T) {
	r := newRig(t)
	all := answer(r.CL.Info(cl.DEVICE_BUILT_IN_KERNELS)).(string)
	p := r.Adopt(keep(r.Context.CreateProgramWithBuiltInKernels([]*cl.Device{r.CL}, all))(t))
	data := make([]byte, 8)
	p.Run("clhost_fill_buffer", kerneltest.Items(5), data, uint64(1), []byte{7, 8}, uint32(2))
	p.Run("clhost_copy_buffer", kerneltest.Items(2), counting(8), data, uint64(3), uint64(6))
	assert.Equal(t, []byte{0, 7, 8, 7, 8, 7, 3, 4}, data)
	p.Run("clhost_copy_buffer_rect", kerneltest.Range{Global: []uint64{2, 2, 2}}, counting(32), data,
		uint64(1), uint64(0), [2]uint64{4, 16}, [2]uint64{2, 4})
	assert.Equal(t, []byte{1, 2, 5, 6, 17, 18, 21, 22}, data)
	assert.Equal(t, cl.INVALID_VALUE, failure(r.Context.CreateProgramWithBuiltInKernels([]*cl.Device{r.CL}, "other")))
}
