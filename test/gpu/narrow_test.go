package gpu

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"clhost/gpu/batch"
	"clhost/gpu/sim"
)

func TestIdleThreadsTakeNarrowerCode(t *testing.T) {
	r := open(t, "cfl", sim.Options{})
	const body = `kernel void k(global uint *p, local uint *l) {
		uint x = l[get_local_id(0)] = p[get_global_id(0)];
		for (int i = 0; i < p[0]; i++) x = x * x + i;
		%s;
		p[get_global_id(0) + 1] = x + l[get_local_id(0)];
	}`
	p := batch.Arg{Buffer: r.buffer(1 << 20)}
	for what, c := range map[string]struct {
		attribute, statement string
		items, group, local  uint64
		want                 uint32
	}{
		"a full chip":           {"", "", 1 << 14, 64, 256, 32},
		"little work":           {"", "", 256, 64, 256, 16},
		"small groups":          {"", "", 1 << 14, 16, 256, 16},
		"much local memory":     {"", "", 1 << 14, 64, 32 << 10, 16},
		"too few barriers":      {"", "barrier(CLK_LOCAL_MEM_FENCE)", 1 << 14, 64, 256, 16},
		"a required width":      {"__attribute__((intel_reqd_sub_group_size(32)))", "", 256, 64, 256, 32},
		"it asks for its width": {"", "x += get_max_sub_group_size()", 256, 64, 256, 32},
		"it counts on lockstep": {"", "x += ((volatile local uint *)l)[0]", 256, 64, 256, 32},
		"it fences instead":     {"", "mem_fence(CLK_LOCAL_MEM_FENCE)", 256, 64, 256, 32},
	} {
		k := r.kernel(c.attribute + fmt.Sprintf(body, c.statement))
		l := &batch.Launch{Kernel: k, Args: []batch.Arg{p, {Local: c.local}}, Range: line(c.items, c.group), Times: new(batch.Times)}
		r.run(l)
		assert.Equal(t, c.want, l.Times.Code.Env.SIMD, what)
	}
}
