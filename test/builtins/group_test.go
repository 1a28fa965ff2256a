package builtins_test

import (
	"fmt"
	"slices"
	"testing"
)

// Work-groups here are groupSize items, whose last sub-group is partial at either SIMD width.
func TestWorkGroupCollectives(t *testing.T) {
	var probes []probe
	for _, s := range []scalar{i32, u32, u64, f32, f64} {
		// Small integers keep floating-point sums exact in any order.
		values := make([]int64, 3*groupSize)
		in := make([][3]uint64, len(values))
		for i := range values {
			values[i] = int64(i*i*7919%1000) + 1
			in[i] = [3]uint64{uint64(values[i]), uint64(i)}
		}
		add := func(call string, want func(group []int64, i int) int64) {
			probes = append(probes, probe{
				name:   s.name + " " + call,
				code:   fmt.Sprintf("%s x = a; result = %s;", s.name, call),
				inputs: in,
				check: equals(func(in [3]uint64) uint64 {
					i := int(in[1])
					return uint64(want(values[i-i%groupSize:][:groupSize], i%groupSize))
				}),
			})
		}
		add("work_group_reduce_add(x)", func(g []int64, _ int) int64 { return total(g) })
		add("work_group_reduce_min(x) + work_group_reduce_max(x)", func(g []int64, _ int) int64 { return slices.Min(g) + slices.Max(g) })
		add("work_group_scan_exclusive_add(x)", func(g []int64, i int) int64 { return total(g[:i]) })
		add("work_group_scan_inclusive_max(x)", func(g []int64, i int) int64 { return slices.Max(g[:i+1]) })
		add("work_group_scan_inclusive_min(x)", func(g []int64, i int) int64 { return slices.Min(g[:i+1]) })
		add("work_group_broadcast(x, 37)", func(g []int64, _ int) int64 { return g[37] })
	}
	for _, width := range []string{"8", "16"} {
		runProbes(t, *model, "-cl-std=CL3.0 -clhost-simd="+width, probes)
	}
}

func total(values []int64) (sum int64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func TestAsyncCopy(t *testing.T) {
	in := make([][3]uint64, groupSize)
	for i := range in {
		in[i] = [3]uint64{uint64(i), uint64(1000 + i)}
	}
	runProbes(t, *model, "", []probe{{
		name: "strided",
		code: `local ulong column[GROUP_SIZE];
			event_t e = async_work_group_strided_copy(column, in + 1, GROUP_SIZE, 3, 0);
			wait_group_events(1, &e);
			result = column[GROUP_SIZE - 1 - a];`,
		inputs: in,
		check:  equals(func(in [3]uint64) uint64 { return 1000 + groupSize - 1 - in[0] }),
	}})
}
