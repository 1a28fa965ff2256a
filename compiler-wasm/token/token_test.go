package token_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"clhost/compiler-wasm/token"
)

func TestNames(t *testing.T) {
	names := token.NewNames()
	first := names.Len()
	for range 2 {
		for i := range 10000 {
			name := names.Intern(strconv.Itoa(i))
			require.EqualValues(t, first+i, name)
			require.Equal(t, strconv.Itoa(i), names.Text(name))
		}
	}
	assert.Equal(t, token.KwGlobal, names.Intern("global").Kind())
	assert.Equal(t, token.KwGlobal, names.Intern("__global").Kind())
	assert.Equal(t, token.Ident, names.Intern("globals").Kind())
}

func TestParseInteger(t *testing.T) {
	for text, want := range map[string]token.Integer{
		"0": {}, "017": {Value: 15}, "0b11u": {Value: 3, Unsigned: true}, "12LLu": {Value: 12, Decimal: true, Unsigned: true, Longs: 2},
		"0xFFFFFFFFffffffffL": {Value: 1<<64 - 1, Longs: 1},
	} {
		got, err := token.ParseInteger(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"08", "0x", "1uu", "1lL", "1f", "18446744073709551616"} {
		_, err := token.ParseInteger(text)
		assert.Error(t, err, text)
	}
}

func TestUnquote(t *testing.T) {
	got, err := token.Unquote(nil, `"a\n\1012\x41\"\u00e9"`)
	require.NoError(t, err)
	assert.Equal(t, "a\nA2A\"é", string(got))
	for _, text := range []string{`"\x"`, `"\x100"`, `"\u12"`} {
		_, err := token.Unquote(nil, text)
		assert.Error(t, err, text)
	}
}
