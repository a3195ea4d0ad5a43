package idlist

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnwrap(t *testing.T) {
	for _, text := range []string{`ObjectId("ab")`, `ObjectId('ab')`, `ObjectId(ab)`, `new ObjectId("ab")`, `UUID('ab')`, `NumberLong("ab")`} {
		assert.Equal(t, "ab", Unwrap(text))
	}
	for _, text := range []string{"UUID()", `count(ab)`, `ObjectId("ab"`, `LUUID("ab")`, ""} {
		assert.Equal(t, text, Unwrap(text))
	}
}

var literals = []string{
	"0x01AB", `\x01ab`, `\\x01ab`, `'\x01ab'::bytea`, "X'01AB'", "UNHEX('01ab')", `BinData(0,"Aas=")`, "Binary.createFromBase64('Aas=', 4)",
}

func TestBytes(t *testing.T) {
	for _, text := range literals {
		b, _ := LiteralBytes(text)
		assert.Equal(t, "01ab", hex.EncodeToString(b), text)
	}
	for _, text := range []string{"01ab", "0x", "0x1ab", "0x01ag", "X'01ab", `BinData(3,"Aas=")`} {
		_, ok := LiteralBytes(text)
		assert.False(t, ok, text)
	}
}

func FuzzLiteral(f *testing.F) {
	for _, text := range literals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Contains(t, text, Unwrap(text))
		if b, ok := LiteralBytes(text); ok {
			require.NotEmpty(t, b)
		}
	})
}
