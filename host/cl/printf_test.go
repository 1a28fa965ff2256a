package cl

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// printed formats one record, whose format is at address 1 and whose string is at 2.
func printed(format string, words ...any) string {
	buffer := binary.LittleEndian.AppendUint64(make([]byte, printfHeaderSize), 1)
	for _, word := range words {
		buffer, _ = binary.Append(buffer, binary.LittleEndian, word)
	}
	binary.LittleEndian.PutUint32(buffer, uint32(len(buffer)))
	return string(drainPrintf(buffer, func(address uint64) (string, bool) {
		s, ok := map[uint64]string{1: format, 2: "text"}[address]
		return s, ok
	}))
}

// The expected texts are what C's printf gives.
func TestConversions(t *testing.T) {
	const intTag, floatTag, stringTag, longTag, doubleTag, charVectorTag = uint32(3), uint32(4), uint32(5), uint32(6), uint32(8), uint32(9)
	for _, c := range []struct {
		format string
		tag    uint32
		value  any
		want   string
	}{
		{"%+05d", intTag, int32(42), "+0042"}, {"%-5d|", intTag, int32(-7), "-7   |"}, {"%08.3d", intTag, int32(5), "     005"},
		{"%#X", intTag, int32(255), "0XFF"}, {"%#o", intTag, int32(8), "010"}, {"%.0d", intTag, int32(0), ""},
		{"%u", intTag, int32(-1), "4294967295"}, {"%hhd", intTag, int32(0x1ff), "-1"}, {"%3c", intTag, int32('a'), "  a"},
		{"%ld", longTag, int64(math.MinInt64), "-9223372036854775808"},
		{"%f", floatTag, float32(0.1), "0.100000"}, {"%#.0f", doubleTag, 2.5, "2."}, {"%E", doubleTag, 1234.5, "1.234500E+03"},
		{"%g", doubleTag, 100000.0, "100000"}, {"%g", doubleTag, 999999.5, "1e+06"}, {"%#.3g", doubleTag, 1.0, "1.00"},
		{"%g", doubleTag, 0.0001, "0.0001"}, {"%a", doubleTag, 0.375, "0x1.8p-2"}, {"%010.2a", doubleTag, 1.0, "0x01.00p+0"},
		{"%05F", doubleTag, math.Inf(-1), " -INF"}, {"% f", doubleTag, math.NaN(), " nan"},
		{"%6.3s%%", stringTag, uint64(2), "   tex%"},
		{"%v2hhx", charVectorTag, []byte{2, 0, 0, 0, 10, 255, 0, 0, 0, 0, 0, 0}, "a,ff"},
	} {
		assert.Equal(t, c.want, printed(c.format, c.tag, c.value), c.format)
	}
	assert.Empty(t, printed("cut short: %d", intTag))
}

func TestAnyRecordPrintsBoundedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.StringMatching(`(%[-#0]?\d{0,22}(\.\d{0,22})?(v4)?h?[dxfgasc%])*`).Draw(t, "format")
		words := rapid.SliceOfN(rapid.Uint32Range(0, 20), 0, 32).Draw(t, "words")
		assert.Less(t, len(printed(format, words)), 32*(2*maxPrintfWidth+len(format)))
	})
}
