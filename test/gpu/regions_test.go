package gpu

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"clhost/gpu/batch"
	"clhost/gpu/sim"
)

var shufflingKernels = flag.Uint64("shuffling", 30, "how many random kernels to try that move values among arrays")

// ownWords is how many words of each buffer and array a work-item of a shuffling kernel has to itself.
const ownWords = 4

// shuffling writes a kernel that moves values among three buffers, two local arrays and a private one.
// Only the last two buffers may be one.
func shuffling(random *rand.Rand) string {
	place := func() string {
		array := []string{"a", "a", "b", "b", "c", "c", "l", "m", "own"}[random.IntN(9)]
		index := []string{"0", "1", "2", "3", "k & 3", "x & 3"}[random.IntN(6)]
		return fmt.Sprintf("%s[%s]", array, index)
	}
	var body strings.Builder
	for range 1 + random.IntN(3) {
		body.WriteString([]string{"{", "for (int k = 0; k < n; k++) {", "for (int k = 0; k < 2; k++) {", "if (x & 4) {"}[random.IntN(4)])
		for range 1 + random.IntN(6) {
			form := []string{"%s = %s * 3 + %s;", "%s += %s ^ %s;", "x += %s * %s + %s;", "{ uint t = %[1]s; %[2]s = %[3]s; %[1]s = t; }"}[random.IntN(4)]
			fmt.Fprintf(&body, form+"\n", place(), place(), place())
		}
		body.WriteString("}\n")
	}
	return fmt.Sprintf(`kernel void shuffling(global uint *restrict a, global uint *b, global uint *c, int n) {
		local uint first[64][%[1]d], second[64][%[1]d];
		local uint *l = first[get_local_id(0)], *m = second[get_local_id(0)];
		uint x = get_global_id(0), k = n, own[%[1]d];
		a += %[1]d * x, b += %[1]d * x, c += %[1]d * x;
		for (int i = 0; i < %[1]d; i++) l[i] = x + i, m[i] = x * i, own[i] = x - i;
		%s
		a[0] += x + l[x & 3] + m[x & 3] + own[x & 3];
	}`, ownWords, body.String())
}

// The sizes are on both sides of the driver's choice of width.
func TestReadsPassOnlyWritesToOtherMemory(t *testing.T) {
	var rigs []*rig
	for _, name := range generations {
		rigs = append(rigs, open(t, name, sim.Options{}))
	}
	for seed := range *shufflingKernels {
		r, source := rigs[seed%uint64(len(rigs))], shuffling(rand.New(rand.NewPCG(seed, 0)))
		items := []uint64{64, 1 << 14}[seed%2]
		result := func(k *batch.Kernel, last int) []byte {
			var memory [3]batch.Arg
			for i := range memory {
				memory[i].Buffer = r.buffer(4 * ownWords * items)
				_, err := rand.NewChaCha8([32]byte{byte(i)}).Read(memory[i].Buffer.Bytes())
				require.NoError(t, err)
			}
			args := []batch.Arg{memory[0], memory[1], memory[last], {Value: []byte{3, 0, 0, 0}}}
			r.run(&batch.Launch{Kernel: k, Args: args, Range: line(items, 64)})
			return slices.Concat(memory[0].Buffer.Bytes(), memory[1].Buffer.Bytes(), memory[2].Buffer.Bytes())
		}
		plain := r.kernel(strings.ReplaceAll(source, "uint *", "volatile uint *"), "-cl-opt-disable")
		for _, last := range []int{1, 2} {
			same := slices.Equal(result(plain, last), result(r.kernel(source), last))
			require.True(t, same, "seed %d on %s, with buffer %d as c:\n%s", seed, r.Name, last, source)
		}
	}
}
