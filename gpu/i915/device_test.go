package i915_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/gpu/device"
	"clhost/gpu/i915"
	"clhost/gpu/sim"
)

func TestEveryDeviceOpensOnOldAndNewKernels(t *testing.T) {
	for i := range device.All {
		for _, old := range []bool{false, true} {
			family := &device.All[i]
			d, err := i915.Open(sim.New(sim.Options{Device: family, Linux419: old}))
			require.NoError(t, err)
			assert.Same(t, family, d.Device)
			assert.Equal(t, family.Models[0].EUs(), d.EUs)
			assert.GreaterOrEqual(t, d.ThreadIDs, d.EUs*d.ThreadsPerEU)
			assert.GreaterOrEqual(t, d.MaxAlloc, max(d.MemorySize/4, 32<<20))

			_, err = d.NewBuffer(d.MemorySize + 1)
			assert.ErrorIs(t, err, i915.ErrNoMemory)
			shared, err := d.NewSharedBuffer(100)
			if family.Gen < device.Gen8 || family.Name == "chv" || family.Name == "ehl" {
				assert.ErrorIs(t, err, errors.ErrUnsupported)
			} else {
				require.NoError(t, err)
				assert.EqualValues(t, uintptr(unsafe.Pointer(&shared.Bytes()[0])), shared.Address())
				_, err = d.Import(shared.Bytes()[4:])
				assert.Error(t, err)
				assert.NoError(t, shared.Close())
			}
			assert.NoError(t, d.Close())
		}
	}
}
