package i915

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTimeRunsOnWhenTheCounterWraps(t *testing.T) {
	const hz, period = 12_500_000, 1 << timestampBits // 80 ns a tick
	d := Device{clock: clock{hz: hz, start: time.Now().Add(-5 * time.Hour), startTicks: period - 7}}
	now := uint64(period - 7 + 5*3600*hz)
	for _, ticks := range []uint64{now, now - 600*hz, now + hz} {
		assert.Equal(t, 80*ticks, d.Nanoseconds(ticks%period))
	}
}
