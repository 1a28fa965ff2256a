package gpu

import (
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/gpu/batch"
	"clhost/gpu/command"
	"clhost/gpu/device"
	"clhost/gpu/i915/uapi"
	"clhost/gpu/sim"
)

const visit = `kernel void visit(global uint *p) {
	p[get_global_linear_id()] += get_local_size(0) + 256 * get_local_size(1) + 65536 * get_local_size(2);
}`

func TestEachWorkItemRunsOnceInAGroupOfTheRightSize(t *testing.T) {
	onEach(t, device.Names(), sim.Options{Linux419: true}, func(t *testing.T, r *rig) {
		space := batch.NDRange{Dimensions: 3, Offset: [3]uint64{9, 8, 7}, Global: [3]uint64{13, 7, 5}, Local: [3]uint64{5, 3, 2}}
		out := r.buffer(4 * 13 * 7 * 5)
		r.run(&batch.Launch{Kernel: r.kernel(visit), Args: []batch.Arg{{Buffer: out}}, Range: space})
		for i, got := range words(out) {
			want, rest := uint64(0), uint64(i)
			for d, size := range space.Global {
				group := space.Local[d]
				want += min(group, size-rest%size/group*group) << (8 * d)
				rest /= size
			}
			require.EqualValues(t, want, got, "work-item %d", i)
		}
	})
}

func TestLongRangesAreSplit(t *testing.T) {
	for _, name := range []string{"hsw", "cfl"} {
		walkers, batches := 0, 0
		r := open(t, name, sim.Options{Trace: func(p command.Packet) {
			switch p.Layout {
			case command.Walker:
				walkers++
			case command.BatchBufferEnd:
				batches++
			}
		}})
		const width, height = 70001, 9
		out, times := r.buffer(4*width*height), new(batch.Times)
		r.run(&batch.Launch{
			Kernel: r.kernel(visit), Args: []batch.Arg{{Buffer: out}}, Times: times,
			Range: batch.NDRange{Dimensions: 2, Global: [3]uint64{width, height}, Local: [3]uint64{1, 1}},
		})
		assert.Equal(t, []uint32{0x010101}, slices.Compact(words(out)))
		assert.Equal(t, 3*height, walkers)
		assert.Equal(t, 2, batches)
		assert.Less(t, times.Start, times.End)
	}
}

func TestManyLaunchesRunInOrderAndAreTimed(t *testing.T) {
	onEach(t, generations, sim.Options{}, func(t *testing.T, r *rig) {
		k := r.kernel(`kernel void step(global uint *p, uint i) { *p = 3 * *p + i; }`)
		out, times, want := r.buffer(4), make([]batch.Times, 700), uint32(0)
		last, err := r.Now()
		require.NoError(t, err)
		var waiters sync.WaitGroup
		for i := range times {
			args := []batch.Arg{{Buffer: out}, {Value: []byte{byte(i), 0, 0, 0}}}
			require.NoError(t, r.queue.Launch(&batch.Launch{Kernel: k, Args: args, Range: line(1, 1), Times: &times[i]}))
			if want = 3*want + uint32(byte(i)); i >= 600 {
				fence := r.queue.Flush()
				waiters.Go(func() { assert.NoError(t, fence.Wait()) })
			}
		}
		waiters.Wait()
		assert.Equal(t, []uint32{want}, words(out))
		for _, span := range times {
			require.True(t, last <= span.Start && span.Start <= span.End)
			last = span.End
		}
	})
}

func TestBuffersMayMoveBeforeGen8(t *testing.T) {
	onEach(t, []string{"ivb", "hsw"}, sim.Options{Evict: true}, func(t *testing.T, r *rig) {
		k := r.kernel(`constant uint table[2] = {5, 7};
			constant uint *global cursor = &table[1];
			global uint total;
			kernel void add(global uint *p) { p[0] = total += *cursor + table[p[1]]; }`)
		out := r.buffer(8)
		var places []uint64
		for range 3 {
			r.run(&batch.Launch{Kernel: k, Args: []batch.Arg{{Buffer: out}}, Range: line(1, 1)})
			places = append(places, out.Address())
		}
		assert.EqualValues(t, 36, words(out)[0])
		assert.Len(t, slices.Compact(places), 3)
	})
}

func TestScratchGrowsWithinABatch(t *testing.T) {
	onEach(t, generations, sim.Options{}, func(t *testing.T, r *rig) {
		out := r.buffer(4 * 512)
		var launches []*batch.Launch
		for _, size := range []string{"100", "900"} {
			k := r.kernel(`#define N ` + size + `
				kernel void sum(global uint *p) {
					uint a[N], i = get_global_id(0);
					for (uint j = 0; j < N; j++) a[(j + i) % N] = i + j;
					barrier(CLK_LOCAL_MEM_FENCE);
					p[i] += a[(N - 1 + i) % N] - i;
				}`)
			launches = append(launches, &batch.Launch{Kernel: k, Args: []batch.Arg{{Buffer: out}}, Range: line(512, 256)})
		}
		r.run(launches...)
		assert.Equal(t, []uint32{99 + 899}, slices.Compact(words(out)))
	})
}

func TestPointersIntoImportedMemory(t *testing.T) {
	onEach(t, generations, sim.Options{}, func(t *testing.T, r *rig) {
		host := r.buffer(uapi.PageSize).Bytes()
		imported, err := r.Import(host[:100])
		require.NoError(t, err)
		k := r.kernel(`kernel void mark(global char *p, global char *null) { p[-2] = 1; p[0] = null ? 3 : 2; }`)
		r.run(&batch.Launch{Kernel: k, Args: []batch.Arg{{Buffer: imported, Offset: 7}, {}}, Range: line(1, 1)})
		assert.Equal(t, []byte{0, 1, 0, 2, 0}, host[4:9])
		assert.NoError(t, imported.Close())
	})
}

func TestLaunchesPastTheLimitsAreRefused(t *testing.T) {
	r := open(t, "cfl", sim.Options{})
	r.tap = func(request uapi.Request, _ unsafe.Pointer) error {
		assert.NotEqual(t, uapi.IoctlGemExecbuffer2, request)
		return nil
	}
	k := r.kernel(`kernel void k(local int *a, global int *b) { *a = 1; barrier(CLK_LOCAL_MEM_FENCE); *b = *a; }`)
	fine := []batch.Arg{{Local: 4}, {Buffer: r.buffer(4)}}
	for want, l := range map[string]batch.Launch{
		"1 to 256 work-items":   {Args: fine, Range: line(512, 512)},
		"global ids are 32":     {Args: fine, Range: line(1<<32, 1)},
		"bytes of local memory": {Args: []batch.Arg{{Local: 1<<64 - 1}, fine[1]}, Range: line(1, 1)},
		"is missing":            {Args: fine[:1], Range: line(1, 1)},
		"outside its buffer":    {Args: []batch.Arg{fine[0], {Buffer: fine[1].Buffer, Offset: 8}}, Range: line(1, 1)},
	} {
		l.Kernel = k
		assert.ErrorContains(t, r.try(&l), want)
	}
}

func TestStatsNameTheKernel(t *testing.T) {
	var all []sim.Stats
	r := open(t, "cfl", sim.Options{Stats: func(s sim.Stats) { all = append(all, s) }})
	l, _ := r.counting()
	r.run(l)
	require.Len(t, all, 1)
	assert.Equal(t, "count", all[0].Kernel)
	assert.Greater(t, all[0].Cycles, all[0].Instructions)

	l.Range = line(4, 3) // two walkers, of one thread each
	r.run(l)
	require.Len(t, all, 2)
	assert.Equal(t, 2*all[0].Instructions, all[1].Instructions)
}

func BenchmarkLaunch(b *testing.B) {
	for name, perWait := range map[string]int{"waited": 1, "queued": 1000} {
		b.Run(name, func(b *testing.B) {
			r := openWith(b, "cfl", sim.Options{})
			l, _ := r.counting()
			b.ReportAllocs()
			for i := 1; b.Loop(); i++ {
				if err := r.queue.Launch(l); err != nil {
					b.Fatal(err)
				}
				if i%perWait == 0 {
					r.run()
				}
			}
		})
	}
}
