package bytestream

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		signed, unsigned := rapid.Int64().Draw(t, "signed"), rapid.Uint64().Draw(t, "unsigned")
		var w Writer
		w.Uint(unsigned)
		assert.Equal(t, binary.AppendUvarint(nil, unsigned), []byte(w))
		w.Int(signed)
		r := Reader{Rest: w}
		assert.Equal(t, unsigned, r.Uint())
		assert.Equal(t, signed, r.Int())
		assert.Empty(t, r.Rest)
		assert.False(t, r.Failed)
	})
}

func TestListStopsAtTheEnd(t *testing.T) {
	var w Writer
	w.Uint(1 << 60)
	r := &Reader{Rest: w}
	assert.LessOrEqual(t, len(List(r, r.Byte)), 1)
	assert.True(t, r.Failed)
}
