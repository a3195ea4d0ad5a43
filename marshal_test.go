package idkit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/vectors"
)

// throughSQL stores id and scans it back from what a driver makes of the value.
func throughSQL(driver func(value any) any) func(id idkit.ID, back *idkit.ID) error {
	return func(id idkit.ID, back *idkit.ID) error {
		value, err := id.Value()
		if err != nil {
			return err
		}
		return back.Scan(driver(value))
	}
}

func through(marshal func(idkit.ID) ([]byte, error), unmarshal func(*idkit.ID, []byte) error) func(idkit.ID, *idkit.ID) error {
	return func(id idkit.ID, back *idkit.ID) error {
		data, err := marshal(id)
		if err != nil {
			return err
		}
		return unmarshal(back, data)
	}
}

// trips are all the ways out of an ID and back.
var trips = map[string]func(id idkit.ID, back *idkit.ID) error{
	"text":            through(idkit.ID.MarshalText, (*idkit.ID).UnmarshalText),
	"JSON":            through(idkit.ID.MarshalJSON, (*idkit.ID).UnmarshalJSON),
	"binary":          through(idkit.ID.MarshalBinary, (*idkit.ID).UnmarshalBinary),
	"SQL":             throughSQL(func(value any) any { return value }),
	"SQL text column": throughSQL(func(value any) any { return fmt.Sprint(value) }),
	"SQL as []byte":   throughSQL(func(value any) any { return fmt.Append(nil, value) }),
}

func requireNoMisread(t *testing.T, id idkit.ID) {
	t.Helper()
	for name, trip := range trips {
		var back idkit.ID
		if trip(id, &back) == nil {
			require.Equal(t, id.Bytes(), back.Bytes(), "the %s %s came back from %s as the %s %s", id.Spec(), id, name, back.Spec(), back)
		}
	}
}

func TestKnownShapesReadBack(t *testing.T) {
	eachVector(t, func(t *testing.T, spec idkit.Spec, id idkit.ID, row vectors.Row) {
		requireNoMisread(t, id)
		_, isNumber := id.Uint64()
		if !isNumber && !slices.Contains([]string{"uuidv7", "uuidv4", "uuid", "ulid", "ksuid", "objectid", "typeid"}, spec.Name()) {
			return // the list of shapes never grows
		}
		for _, name := range []string{"text", "JSON", "SQL"} {
			if bare := spec.Name() == "typeid" && !strings.Contains(row.Text, "_"); name == "SQL" && (id.IsZero() || bare) {
				require.ErrorIs(t, trips[name](id, new(idkit.ID)), encoding.ErrInvalid)
				continue
			}
			var back idkit.ID
			require.NoError(t, trips[name](id, &back), name)
			switch {
			case isNumber && (name == "SQL" || spec.Name() != "tsid"):
				assert.Zero(t, back.Spec(), "the layout is unknown")
				_, timed := back.Time()
				assert.False(t, timed)
			case spec.Name() == "typeid" && !strings.Contains(row.Text, "_"):
				assert.Equal(t, "ulid", back.Spec().Name())
			default:
				assert.True(t, back == id, "%s: %s", name, row.Text)
			}
		}
	})
}

// lookAlikes have the shape of another format.
var lookAlikes = [][2]string{
	{"twitter", "3487789242290"},
	{"tsid", "3487789242290"},
	{"tsid", "FZZZZZZZZZZZZ"},
	{"ulid", "01234567890123456789012345"},
	{"objectid", "012345678901234567890123"},
	{"ksuid", "012345678901234567890123456"},
	{"typeid", "01h455vb4pex5vsknk084sn02q"},
	{"typeid", "abcdefghi_01h455vb4pex5vsknk084sn02q"},
	{"xid", "12345678901234567890"},
	{"pushid", "00000000000000000000"},
	{"nanoid", "123456789012345678901"},
	{"nanoid:length=8", "12345678"},
	{"nanoid:length=13", aTSID},
	{"nanoid:length=24", "6b2e67233ad868e7da463356"},
	{"nanoid:length=26", aULID},
	{"nanoid:length=27", aKSUID},
	{"nanoid:length=31", "user_01h455vb4pex5vsknk084sn02q"},
	{"nanoid:length=36", aUUIDv7},
	{`nanoid:length=3,alphabet="\é`, `"\é`},
}

func TestNeverMisreadsWhatItWrote(t *testing.T) {
	for _, pair := range lookAlikes {
		requireNoMisread(t, parse(t, pair[0], pair[1]))
	}
}

func TestThirteenDigits(t *testing.T) {
	number := parse(t, "twitter", "3487789242290")
	assert.Equal(t, "3487789242290", number.String())
	text, err := number.AppendText([]byte("id="))
	require.NoError(t, err)
	assert.Equal(t, "id=03487789242290", string(text))

	var id idkit.ID
	require.NoError(t, json.Unmarshal([]byte(`"3487789242290"`), &id))
	assert.Equal(t, "tsid", id.Spec().Name())
	require.NoError(t, json.Unmarshal([]byte(`3487789242290`), &id))
	assert.Zero(t, id.Compare(number))

	require.NoError(t, id.Scan(value(t, number)))
	assert.Zero(t, id.Compare(number))
	assert.ErrorContains(t, id.Scan("0487789242290"), "idkit.Text", "no database pads an integer")
}

func TestTheZeroID(t *testing.T) {
	assert.True(t, idkit.ID{}.IsZero())
	assert.Equal(t, "0", idkit.ID{}.String())
	for name, trip := range trips {
		back := parse(t, "ulid", aULID)
		if strings.HasPrefix(name, "SQL") {
			require.ErrorIs(t, trip(idkit.ID{}, &back), encoding.ErrInvalid, name)
			require.NoError(t, back.Scan("0"), "stored zeros")
		} else {
			require.NoError(t, trip(idkit.ID{}, &back), name)
		}
		assert.True(t, back == idkit.ID{}, name)
	}

	used := parse(t, "ulid", aULID)
	require.NoError(t, json.Unmarshal([]byte("null"), &used))
	assert.False(t, used.IsZero(), "JSON's null changes nothing")
	require.NoError(t, used.Scan(nil))
	assert.True(t, used == idkit.ID{}, "NULL does not keep the last row's ID")

	assert.True(t, parse(t, "nanoid", strings.Repeat("-", 21)).IsZero())
	assert.False(t, parse(t, "nanoid:length=30", strings.Repeat("a", 30)).IsZero())
}

func TestTheTopBitThroughABigint(t *testing.T) {
	id := parse(t, "tsid", "FZZZZZZZZZZZZ")
	value, err := id.Value()
	require.NoError(t, err)
	assert.Equal(t, "-1", value)
	var back idkit.ID
	require.NoError(t, back.Scan(value))
	assert.Equal(t, "18446744073709551615", back.String())
}

func TestBadValuesAreRefusedAndChangeNothing(t *testing.T) {
	before := parse(t, "ulid", aULID)
	for text, reason := range map[string]string{
		"":                                   "want a number",
		"ERROR: connection timed out":        `byte 5 (":")`,
		strings.Repeat("!", 26):              `byte 0 ("!")`,
		"a" + aUUIDv7 + "z":                  "want a number",
		"}" + aUUIDv7 + "{":                  "want a number",
		"{" + aUUIDv7 + "}":                  "other formats need a spec",
		strings.ReplaceAll(aUUIDv7, "-", ""): "other formats need a spec",
		"8" + aULID[1:]:                      "too large",
		"-05":                                "want a number",
		"+5":                                 "want a number",
		"18446744073709551616":               "too large",
		"9m4e2mr0ui3e8a215n4g":               "other formats need a spec", // an xid
		"V1StGXR8_Z5jdHi6B-myT":              "other formats need a spec", // a NanoID
		"User_01h455vb4pex5vsknk084sn02q":    `byte 0 ("U")`,
	} {
		id := before
		quoted, _ := json.Marshal(text)
		for _, err := range []error{id.UnmarshalText([]byte(text)), json.Unmarshal(quoted, &id), id.Scan(text), id.Scan([]byte(text))} {
			assert.ErrorIs(t, err, encoding.ErrInvalid, text)
			assert.ErrorContains(t, err, reason, text)
		}
		assert.True(t, id == before, text)
	}
	id := before
	for _, data := range []string{`[1]`, `{}`, `1.5e18`, `1.0`, `-5`, `true`} {
		assert.ErrorIs(t, json.Unmarshal([]byte(data), &id), encoding.ErrInvalid, data)
	}
	assert.ErrorIs(t, id.Scan(1.5e18), encoding.ErrInvalid)
	assert.ErrorIs(t, id.Scan(before.Bytes()), encoding.ErrInvalid)
	assert.ErrorContains(t, id.UnmarshalBinary(before.Bytes()), "idkit.Pinned")
	assert.True(t, id == before)
}

func TestDecodingKeepsNoBuffer(t *testing.T) {
	for spec, text := range map[string]string{"typeid": "buffer_01h455vb4pex5vsknk084sn02q", "nanoid:length=30": strings.Repeat("ab", 15)} {
		buffer := []byte(text)
		pinned := idkit.Pinned{Spec: idkit.MustParseSpec(spec)}
		require.NoError(t, pinned.Scan(buffer))
		clear(buffer)
		assert.Equal(t, text, pinned.ID.String())
	}
}

// FuzzShape checks that what is read by shape is read as its own parser reads it.
func FuzzShape(f *testing.F) {
	for _, pair := range lookAlikes {
		f.Add(pair[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		var id idkit.ID
		if err := id.UnmarshalText([]byte(text)); err != nil {
			require.ErrorIs(t, err, encoding.ErrInvalid)
			return
		}
		own, err := id.Spec().Parse(text)
		require.NoError(t, err)
		require.True(t, own == id)
		var back idkit.ID
		require.NoError(t, trips["JSON"](id, &back))
		require.True(t, back == id)
	})
}

func FuzzNeverMisreads(f *testing.F) {
	for _, pair := range lookAlikes {
		f.Add(pair[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		ids := idkit.Detect(text)
		if id, err := idkit.Parse(fmt.Sprint("nanoid:length=", len(text)), text); err == nil {
			ids = append(ids, id)
		}
		for _, id := range ids {
			requireNoMisread(t, id)
		}
	})
}
