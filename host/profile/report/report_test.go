package report

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/abi/zebin"
	"clhost/gpu/batch"
	"clhost/gpu/device"
	"clhost/gpu/i915"
	"clhost/gpu/sim"
	"clhost/host/builder"
	"clhost/host/cl"
	"clhost/host/profile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRecorder(t *testing.T, dir string) *profile.Recorder {
	return profile.NewRecorder(dir, profile.GPU{Name: "hsw"}, func(err error) { t.Error(err) })
}

func text(t *testing.T, dir string, write func(io.Writer, *profile.Profile) error) string {
	var out strings.Builder
	require.NoError(t, write(&out, must(profile.Read(dir))))
	return out.String()
}

func writePage(w io.Writer, p *profile.Profile) error { return Page(w, p, "app <a>") }

// The driver cannot tell this simulator from a physical GPU: it sees only timestamps.
func TestAPhysicalGPUGivesTimesAndSaysWhatNeedsTheSimulator(t *testing.T) {
	dir := t.TempDir()
	gpu := must(i915.Open(sim.New(sim.Options{Device: device.MustLookup("hsw"), Strict: true})))
	platform := cl.NewPlatform(cl.Config{GPU: gpu, Compiler: builder.Driver{}, Ran: newRecorder(t, dir).Measured})
	devices := must(platform.Devices(cl.DEVICE_TYPE_GPU))
	context := must(cl.CreateContext(nil, devices, nil))
	queue := must(context.CreateCommandQueue(devices[0], 0))
	program := must(context.CreateProgramWithSource("kernel void idle() {}"))
	require.NoError(t, program.Build(nil, ""))
	kernel := must(program.CreateKernel("idle"))
	for range 3 {
		must(queue.EnqueueNDRangeKernel(kernel, 1, nil, []uint64{4096}, nil, nil))
	}
	require.NoError(t, queue.Finish())

	assert.Positive(t, must(profile.Read(dir)).Kernels[0].Time)
	table := text(t, dir, Table)
	assert.Regexp(t, `(?s)in 3 launches, measured on this machine's hsw.* 3 +\d+ +- +idle\n.*need the simulator: add --sim hsw`, table)
	assert.NotContains(t, table, "bound ")
	assert.Contains(t, text(t, dir, writePage), "need the simulator")
	assert.Equal(t, 3, strings.Count(text(t, dir, Timeline), `"name":"idle","ph":"X"`))
}

func TestNamesStayText(t *testing.T) {
	dir := t.TempDir()
	newRecorder(t, dir).Measured(batch.Times{Code: &zebin.Kernel{Name: "</title><img src=x>\"\x1b[2J\n"}, Start: 1, End: 2})
	assert.NotRegexp(t, "<img|<a>", text(t, dir, writePage))
	assert.Contains(t, text(t, dir, Table), `</title><img src=x>" [2J`+"\n")
}

func TestProcessesAddUpEvenIfKilled(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		r := newRecorder(t, dir)
		r.Measured(batch.Times{Code: &zebin.Kernel{Name: "k"}, Start: 1000, End: 3000})
		r.Measured(batch.Times{Code: &zebin.Kernel{Name: "k"}, Start: 4000, End: 9000})
	}
	log := must(filepath.Glob(filepath.Join(dir, "*.log")))[0]
	require.NoError(t, os.Truncate(log, must(os.Stat(log)).Size()-5))
	p := must(profile.Read(dir))
	require.Len(t, p.Kernels, 1)
	assert.Equal(t, 3, p.Kernels[0].Launches)
	assert.Equal(t, 9*time.Microsecond, p.Kernels[0].Time)
}

func TestLaunchesThatOverlapTakeTracksOfTheirOwn(t *testing.T) {
	k := &profile.Kernel{Name: "k"}
	p := &profile.Profile{Kernels: []*profile.Kernel{k}, Launches: []profile.Launch{
		{Kernel: k, Start: 0, End: 10}, {Kernel: k, Start: 5, End: 20}, {Kernel: k, Start: 10, End: 30},
	}}
	var tracks []int
	for _, s := range summarise(p).spans() {
		tracks = append(tracks, s.track)
	}
	assert.Equal(t, []int{0, 1, 0}, tracks)
}

func TestThePageDoesNotGrowWithLaunches(t *testing.T) {
	k := &profile.Kernel{Name: "k", Launches: 1}
	p := &profile.Profile{Kernels: []*profile.Kernel{k}}
	for i := range time.Duration(10_000) {
		p.Launches = append(p.Launches, profile.Launch{Kernel: k, Start: 10 * i, End: 10*i + 5})
	}
	var page strings.Builder
	require.NoError(t, writePage(&page, p))
	assert.InDelta(t, stripSteps, strings.Count(page.String(), "<rect"), 1)
}
