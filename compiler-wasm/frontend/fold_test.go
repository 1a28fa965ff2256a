package frontend_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"clhost/abi"
	compiler "clhost/compiler-wasm"
	"clhost/test/kerneltest"
)

// A constant expression must have the value that the device computes for the same operands.
func TestFoldingAgreesWithTheDevice(t *testing.T) {
	const count = 600
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		list := strings.Fields(words)
		return list[random.IntN(len(list))]
	}
	const integers = "bool char uchar short ushort int uint long ulong"
	integer := func() string {
		return fmt.Sprintf("V(%s, %s)", pick(integers), pick("1 3 -3 31 33 127 255 -129 65535 0x7fffffff 0x80000001 -0x123456789 0xfedcba9876543211"))
	}
	float := func() string {
		return fmt.Sprintf("V(%s, %s)", pick("half float double"), pick("0.1 -2.5 1e-3 77.7 -0.0 3"))
	}

	var body strings.Builder
	var expressions []string
	for i := range count {
		var e string
		switch i % 4 {
		case 0:
			// Only unsigned sums and products may overflow.
			e = fmt.Sprintf("(%s)%s %s (%s)%s", pick("uint ulong"), integer(), pick("+ - *"), pick("char ushort int uint"), integer())
		case 1:
			e = fmt.Sprintf("%s%s %s %s", pick("+ ~ !"), integer(), pick("/ % << >> & | ^ < >= == && ||"), integer())
		case 2:
			e = fmt.Sprintf("as_ulong((double)(%s %s %s))", float(), pick("+ - * < >= != &&"), float())
		case 3:
			e = fmt.Sprintf("as_ulong((double)(%s)%s) + (%s)%s", pick("float double"), integer(), pick("bool char int long"), float())
		}
		expressions = append(expressions, e)
		fmt.Fprintf(&body, "*out++ = %s;\n", e)
	}
	native := kerneltest.Native(func(request *abi.Request) *abi.Reply { return compiler.Compile(request, nil) })
	device := kerneltest.Open(t, native, "cfl")
	run := func(value string) []uint64 {
		out := make([]uint64, count)
		text := "#define V(T, x) " + value + "\nkernel void k(global ulong *out, int one) {\n" + body.String() + "}"
		device.Build(text, "-w").Run("k", kerneltest.Items(1), out, int32(1))
		return out
	}
	folded, computed := run("(T)(x)"), run("(T)((x) * one)")
	for i, e := range expressions {
		assert.Equal(t, computed[i], folded[i], e)
	}
}
