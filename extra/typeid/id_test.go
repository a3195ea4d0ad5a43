package typeid_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/internal/vectors"
)

const (
	suffix   = "01fwhe4ydgfk1shh6w1g60eecf"
	uuidText = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
)

// decoders returns every way to read text into an ID. Each spoils its buffer
// afterwards, as a driver or a streaming decoder would.
func decoders[T comparable, P idtest.Pointer[T]](id P, text string) []func() error {
	borrow := func(b []byte, decode func([]byte) error) func() error {
		return func() error {
			defer clear(b)
			return decode(b)
		}
	}
	quoted, _ := json.Marshal(text)
	return []func() error{
		borrow([]byte(text), id.UnmarshalText),
		borrow(quoted, id.UnmarshalJSON),
		borrow([]byte(text), func(b []byte) error { return id.Scan(b) }),
		func() error { return id.Scan(text) },
	}
}

// checkMethods checks that id is written as text and raw, and read from them.
func checkMethods[T idtest.ID[T], P idtest.Pointer[T]](t *testing.T, id T, text string, raw []byte) {
	t.Helper()
	written := func(b []byte, err error) string {
		require.NoError(t, err)
		return string(b)
	}
	assert.Equal(t, text, id.String())
	assert.Equal(t, text, id.LogValue().String())
	assert.Equal(t, text, written(id.MarshalText()))
	assert.Equal(t, "x"+text, written(id.AppendText([]byte("x"))))
	assert.Equal(t, `"`+text+`"`, written(json.Marshal(id)))
	assert.Equal(t, raw, id.Bytes())
	assert.Equal(t, string(raw), written(id.MarshalBinary()))
	assert.Equal(t, "x"+string(raw), written(id.AppendBinary([]byte("x"))))
	if value, err := id.Value(); id.IsZero() {
		require.ErrorContains(t, err, "not set")
	} else {
		require.NoError(t, err)
		assert.Equal(t, text, value)
	}

	var got T
	for _, decode := range append(decoders(P(&got), text), func() error { return P(&got).UnmarshalBinary(raw) }) {
		require.NoError(t, P(&got).Scan(nil))
		assert.True(t, got.IsZero())
		require.NoError(t, decode())
		assert.Equal(t, id, got)
	}
	require.NoError(t, json.Unmarshal([]byte("null"), &got))
	require.ErrorIs(t, json.Unmarshal([]byte("[1]"), &got), encoding.ErrInvalid)
	require.ErrorIs(t, P(&got).Scan(int64(17)), encoding.ErrInvalid)
	require.ErrorIs(t, P(&got).UnmarshalBinary(raw[:15]), encoding.ErrInvalid)
	require.ErrorIs(t, P(&got).UnmarshalBinary(append([]byte("_"), raw...)), encoding.ErrInvalid)
	assert.Equal(t, id, got)
}

func checkRefuses[T idtest.ID[T], P idtest.Pointer[T]](t *testing.T, before T, text string) {
	t.Helper()
	id := before
	for _, decode := range decoders(P(&id), text) {
		require.ErrorIs(t, decode(), encoding.ErrInvalid, "%q", text)
		assert.Equal(t, before, id)
	}
}

func TestVectors(t *testing.T) {
	type row struct {
		vectors.Row
		Prefix, UUID string
	}
	var previous typeid.ID
	for _, row := range vectors.Load[row]("typeid") {
		id, err := typeid.FromUUID(row.Prefix, [16]byte(row.Bytes()))
		require.NoError(t, err)
		checkMethods(t, id, row.Text, append([]byte(row.Prefix), row.Bytes()...))
		assert.Equal(t, row.Prefix, id.Prefix())
		assert.Equal(t, row.UUID, id.UUID().String())
		assert.Equal(t, strings.Compare(row.Text, previous.String()), id.Compare(previous))
		if at, ok := id.Time(); row.UnixMs != nil {
			assert.Equal(t, row.Time(), at)
		} else {
			assert.Equal(t, id.UUID().Version() == 1 || id.UUID().Version() == 6, ok, row.Text)
		}
		previous = id
	}
	for _, row := range vectors.Invalid("typeid") {
		checkRefuses(t, previous, row.Text)
	}
}

func TestPrefixes(t *testing.T) {
	// In the order of their IDs' texts.
	var previous typeid.ID
	for _, prefix := range []string{"a", "a__b", "a_b", "aa", "line_item_tax", strings.Repeat("z", 63)} {
		id := typeid.MustParse(prefix + "_" + suffix)
		assert.Equal(t, prefix, id.Prefix())
		assert.Positive(t, id.Compare(previous))
		assert.Greater(t, id.String(), previous.String())
		previous = id
	}
	for _, prefix := range []string{"_", "_a", "a_", "A", "a1", "a.b", "a b", "`", "{", "ü", strings.Repeat("z", 64)} {
		checkRefuses(t, previous, prefix+"_"+suffix)
		_, newErr := typeid.New(prefix)
		_, atErr := typeid.NewAt(prefix, idtest.Start())
		_, minErr := typeid.MinAt(prefix, idtest.Start())
		_, maxErr := typeid.MaxAt(prefix, idtest.Start())
		_, generatorErr := typeid.NewGenerator(prefix, nil)
		for _, err := range []error{newErr, atErr, minErr, maxErr, generatorErr} {
			require.ErrorIs(t, err, encoding.ErrInvalid, prefix)
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "the suffix's length is 0, want 26",
		"user_" + suffix[1:]:                   "the suffix's length is 25, want 26",
		"_" + suffix:                           `"_" has no prefix before it`,
		"usEr_" + suffix:                       `byte 2 ("E") is not one of a-z and "_"`,
		"user__" + suffix:                      `byte 4 ("_") is not a letter`,
		"user_" + suffix[:25] + "F":            `byte 30 ("F") is not a lower-case base32 digit`,
		"user_8" + suffix[1:]:                  "value is too large: byte 5 is above 7",
		strings.Repeat("a", 64) + "_" + suffix: "the prefix's length is 64, want at most 63",
	} {
		_, err := typeid.Parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestUntypedRefusesAColumnThatLostThePrefix(t *testing.T) {
	id := typeid.MustParse("user_" + suffix)
	require.ErrorIs(t, id.Scan(uuidText), encoding.ErrInvalid)
	require.ErrorIs(t, id.Scan(id.UUID().Bytes()), encoding.ErrInvalid)
}

func FuzzParse(f *testing.F) {
	for _, row := range vectors.Load[vectors.Row]("typeid") {
		f.Add(row.Text)
	}
	for _, row := range vectors.Invalid("typeid") {
		f.Add(row.Text)
	}
	grammar := regexp.MustCompile(`^(?:([a-z](?:[a-z_]{0,61}[a-z])?)_)?([0-7][0-9a-hjkmnp-tv-z]{25})$`)
	f.Fuzz(func(t *testing.T, text string) {
		match := grammar.FindStringSubmatch(text)
		id, err := typeid.Parse(text)
		_, typedErr := typeid.ParseTyped[Order](text)
		require.Equal(t, match != nil && match[1] == "order", typedErr == nil)
		if match == nil {
			require.ErrorIs(t, err, encoding.ErrInvalid)
			require.True(t, id.IsZero())
			return
		}
		require.NoError(t, err)
		require.Equal(t, match[1], id.Prefix())
		require.Equal(t, idtest.Digits(strings.ToUpper(match[2]), idtest.Crockford, 16), id.UUID().Bytes())
		require.Equal(t, text, id.String())
	})
}

func TestAnArrayOfOtherBytesIsNotWritten(t *testing.T) {
	damaged := typeid.MustParse("user_" + suffix)
	damaged[1] = '"'
	_, err := damaged.Value()
	require.ErrorIs(t, err, encoding.ErrInvalid)
	_, err = damaged.MarshalJSON()
	require.ErrorIs(t, err, encoding.ErrInvalid)
}
