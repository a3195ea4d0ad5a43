package nanoid_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"math/bits"
	"regexp"
	"strings"
	"testing"

	gonanoid "github.com/matoous/go-nanoid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/internal/testkit/idtest"
)

const example = "V1StGXR8_Z5jdHi6B-myT"

// decoders returns every way to read text into an ID.
func decoders[P idtest.Pointer[nanoid.ID]](id P, text string) []func() error {
	quoted, _ := json.Marshal(text)
	return []func() error{
		func() error { return id.UnmarshalText([]byte(text)) },
		func() error { return id.UnmarshalBinary([]byte(text)) },
		func() error { return json.Unmarshal(quoted, id) },
		func() error { return id.Scan(text) },
		func() error { return id.Scan([]byte(text)) },
	}
}

func TestWrites(t *testing.T) {
	written := func(b []byte, err error) string {
		require.NoError(t, err)
		return string(b)
	}
	for text, id := range map[string]nanoid.ID{example: nanoid.MustParse(example), "---------------------": {}} {
		assert.Equal(t, text, id.String())
		assert.Equal(t, text, written(id.MarshalText()))
		assert.Equal(t, text, written(id.MarshalBinary()))
		assert.Equal(t, "x"+text, written(id.AppendText([]byte("x"))))
		assert.Equal(t, "x"+text, written(id.AppendBinary([]byte("x"))))
		assert.Equal(t, `"`+text+`"`, written(json.Marshal(id)))
		assert.Equal(t, slog.StringValue(text).String(), id.LogValue().String())
		assert.Equal(t, text != example, id.IsZero())
		assert.Equal(t, id, nanoid.MustParse(text))
	}
	value, err := nanoid.MustParse(example).Value()
	require.NoError(t, err)
	assert.Equal(t, example, value)

	_, err = nanoid.ID{}.Value()
	require.ErrorContains(t, err, "not set")
}

func TestAnArrayOfOtherBytesIsNotWritten(t *testing.T) {
	damaged := nanoid.MustParse(example)
	damaged[3] = '"'
	_, err := damaged.Value()
	require.ErrorIs(t, err, encoding.ErrInvalid)
	_, err = damaged.MarshalJSON()
	require.ErrorIs(t, err, encoding.ErrInvalid)
}

func TestNullAndOtherValues(t *testing.T) {
	id := nanoid.MustParse(example)
	require.ErrorIs(t, json.Unmarshal([]byte("[1,2]"), &id), encoding.ErrInvalid)
	require.ErrorIs(t, json.Unmarshal([]byte("123456789012345678901"), &id), encoding.ErrInvalid)
	require.ErrorIs(t, id.Scan(int64(17)), encoding.ErrInvalid)
	require.NoError(t, json.Unmarshal([]byte("null"), &id))
	assert.Equal(t, example, id.String())
	require.NoError(t, id.Scan(nil))
	assert.True(t, id.IsZero())
}

// If each of an ID's 126 bits is a different random bit, it has no bias.
func TestEachBitIsOneRandomBit(t *testing.T) {
	var covered [nanoid.Length]int
	for bit := range 128 {
		random := make([]byte, 16)
		random[bit/8] = 1 << (bit % 8)
		g, err := nanoid.NewGenerator(&nanoid.Options{Entropy: bytes.NewReader(random)})
		require.NoError(t, err)
		id, err := g.Next()
		require.NoError(t, err)
		set := 0
		for i, symbol := range id.String() {
			digit := strings.IndexRune(nanoid.Alphabet, symbol)
			set += bits.OnesCount(uint(digit))
			covered[i] += digit
		}
		require.LessOrEqual(t, set, 1, "bit %d", bit)
		require.Equal(t, id, nanoid.MustParse(id.String()))
	}
	for i, sum := range covered {
		assert.Equal(t, 63, sum, "place %d", i)
	}
}

func TestReadsThePeersIDs(t *testing.T) {
	for range 500 {
		text := gonanoid.Must()
		require.Equal(t, text, nanoid.MustParse(text).String())
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		example, "zzzzzzzzzzzzzzzzzzzzz", "---------------------", "", example[1:], example + "x", example + "\n",
		example[2:] + "é", example[1:] + "=", "ERROR: connection tim",
	} {
		f.Add(text)
	}
	valid := regexp.MustCompile(`^[A-Za-z0-9_-]{21}$`)
	f.Fuzz(func(t *testing.T, text string) {
		var id nanoid.ID
		before := nanoid.MustParse(example)
		for _, decode := range decoders(&id, text) {
			id = before
			if err := decode(); valid.MatchString(text) {
				require.NoError(t, err)
				require.Equal(t, text, id.String())
				require.Equal(t, strings.Compare(text, example), id.Compare(before))
			} else {
				require.ErrorIs(t, err, encoding.ErrInvalid)
				require.Equal(t, before, id)
			}
		}
	})
}
