package ieee

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHalfIsRoundedOnce(t *testing.T) {
	const tie = 1 + 0x1p-11
	assert.Equal(t, 1.0, Decode(2, Encode(2, tie)))
	assert.Equal(t, 1+0x1p-10, Decode(2, Encode(2, tie+0x1p-40)))
	assert.Equal(t, 0x1p-24, Decode(2, Encode(2, 0x1p-25+0x1p-70)))
}

func TestNaNsAreOne(t *testing.T) {
	assert.EqualValues(t, 0x7fffffff, Encode(4, math.Copysign(math.NaN(), -1)))
}
