package idkit_test

import (
	"bytes"
	"database/sql/driver"
	"encoding/gob"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/idkittest"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/typed"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

// The module interop has the tests against the frameworks themselves.

func TestGobReadsBackEveryFormat(t *testing.T) {
	specs := []string{"typeid:prefix=user", "nanoid:length=8", "nanoid:alphabet=αβγδ,length=90", "tsid:epoch=2024-01-01"}
	for _, spec := range idkit.Formats() {
		if !spec.Info().ReadOnly {
			specs = append(specs, spec.Name())
		}
	}
	for _, spec := range specs {
		id, err := idkittest.New[idkit.ID](t, spec, 1).Next()
		require.NoError(t, err)
		var stream bytes.Buffer
		require.NoError(t, gob.NewEncoder(&stream).Encode([]idkit.ID{id, {}}), spec)
		var back []idkit.ID
		require.NoError(t, gob.NewDecoder(&stream).Decode(&back), spec)
		if _, isNumber := id.Uint64(); isNumber {
			// The 8 bytes hold no layout.
			id, err = idkit.Spec{}.FromBytes(id.Bytes())
			require.NoError(t, err)
		}
		assert.Equal(t, []idkit.ID{id, {}}, back, spec)
	}
}

// forwarder is a program's own type that passes its binary form on to an ID.
type forwarder struct{ id idkit.ID }

func (f forwarder) MarshalBinary() ([]byte, error)     { return f.id.MarshalBinary() }
func (f *forwarder) UnmarshalBinary(data []byte) error { return f.id.UnmarshalBinary(data) }

func TestTheBinaryFormNamesItsFormatWhoeverAsks(t *testing.T) {
	id := parse(t, "ulid", aULID)
	var stream bytes.Buffer
	var back forwarder
	require.NoError(t, gob.NewEncoder(&stream).Encode(forwarder{id}))
	require.NoError(t, gob.NewDecoder(&stream).Decode(&back))
	assert.Equal(t, id, back.id)

	described, err := id.MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, "idkit.ID ulid\n"+aULID, string(described))
	pinned := idkit.Pinned{Spec: id.Spec()}
	require.NoError(t, pinned.UnmarshalBinary(described))
	assert.Equal(t, id, pinned.ID)
	require.Error(t, (&idkit.Pinned{Spec: idkit.MustParseSpec("xid")}).UnmarshalBinary(described))

	type embedding struct{ idkit.ID }
	raw, err := pinned.MarshalBinary()
	require.NoError(t, err)
	for _, got := range []driver.Value{raw, value(t, idkit.Binary[idkit.ID]{ID: id}), value(t, idkit.Binary[embedding]{ID: embedding{id}})} {
		assert.Equal(t, id.Bytes(), got)
	}
}

// An encoder that knows nothing of idkit copies the exported fields.
func TestTheFieldsHoldTheWholeID(t *testing.T) {
	check := func(t *testing.T, id idkit.ID) {
		copied := idkit.ID{Hi: id.Hi, Lo: id.Lo, Kind: strings.Clone(id.Kind)}
		require.True(t, copied == id)
		parsed, err := copied.Spec().Parse(copied.String())
		require.NoError(t, err)
		require.True(t, parsed == id)
		if id.Kind != "" {
			assert.Equal(t, idkit.MustParseSpec(id.Spec().String()), copied.Spec())
		}
	}
	eachVector(t, func(t *testing.T, _ idkit.Spec, id idkit.ID, _ vectors.Row) { check(t, id) })
	for _, pair := range lookAlikes {
		check(t, parse(t, pair[0], pair[1]))
	}
	for i := range 26 * 26 * 4 { // more kinds than are remembered
		prefix := string([]byte{'a' + byte(i%26), 'a' + byte(i/26%26), 'a' + byte(i/26/26)})
		id := parse(t, "typeid", prefix+"_01h455vb4pex5vsknk084sn02q")
		require.Equal(t, prefix, id.Spec().Info().Prefix)
	}
}

func TestAnIDWithADamagedKindIsNotWritten(t *testing.T) {
	for _, kind := range []string{"ulud", "ULID", "ulid:method=3", "ulid text", "ulid ", "nanoid:length=30 a b", "nanoid", "ksuid", "ksuid 0000000g"} {
		id := idkit.ID{Hi: 1, Kind: kind}
		for name, trip := range trips {
			require.ErrorIs(t, trip(id, new(idkit.ID)), encoding.ErrInvalid, "%s in %s", kind, name)
		}
		_, err := idkit.Binary[idkit.ID]{ID: id}.Value()
		require.ErrorIs(t, err, encoding.ErrInvalid, kind)
	}
}

func TestScanTakesAnArray(t *testing.T) {
	want := uuidv7.New()
	var got struct {
		bare    uuidv7.ID
		wrapped idkit.UUID[ulid.ID]
		untyped idkit.ID
	}
	for _, scan := range []func(any) error{got.bare.Scan, got.wrapped.Scan, got.untyped.Scan} {
		require.NoError(t, scan([16]byte(want)))
	}
	for _, raw := range [][]byte{got.bare.Bytes(), got.wrapped.ID.Bytes(), got.untyped.Bytes()} {
		assert.Equal(t, want.Bytes(), raw)
	}
	require.ErrorIs(t, new(snowflake.ID).Scan([16]byte(want)), encoding.ErrInvalid)
}

func TestBSONThatCouldBeMisreadIsRefused(t *testing.T) {
	sixteen := "0123456789abcdef"
	for reason, value := range map[string]string{
		"byte order":  "\x05\x10\x00\x00\x00\x03" + sixteen,
		"subtype 6":   "\x05\x10\x00\x00\x00\x06" + sixteen,
		"type 0x05":   "\x05\x11\x00\x00\x00\x04" + sixteen,
		"below 2^53":  "\x01\x00\x00\x00\x00\x00\x00\x40\x43",
		"type 0x09":   "\x09\x01\x00\x00\x00\x00\x00\x00\x00",
		"uuidv7: par": "\x07" + sixteen[:12],
	} {
		require.ErrorContains(t, new(uuidv7.ID).UnmarshalBSONValue(value[0], []byte(value[1:])), reason)
		require.ErrorIs(t, new(snowflake.ID).UnmarshalBSONValue(value[0], []byte(value[1:])), encoding.ErrInvalid, reason)
	}
	for _, text := range []string{`{"$oid": "507f1f77bcf86cd7994390"}`, `{"$oid": "507f1f77bcf86cd799439011", "x": 1}`, `{"$numberLong": "1"}`} {
		require.ErrorIs(t, json.Unmarshal([]byte(text), new(objectid.ID)), encoding.ErrInvalid, text)
	}
}

type account struct{}

func (account) Prefix() string { return "account" }

// FuzzBSON checks that no value makes a decoder panic, or change its receiver and fail.
func FuzzBSON(f *testing.F) {
	f.Add(byte(0x05), []byte("\x10\x00\x00\x00\x040123456789abcdef"))
	f.Add(byte(0x03), []byte("\x11\x00\x00\x00\x12id\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00"))
	f.Add(byte(0x05), []byte("\x28\x00\x00\x00\x00idkit.ID ulid\n01FWHE4YDG00000000000000E5"))
	f.Add(byte(0), []byte(`{"$binary":{"base64":"AAAAAAAAAAE=","subType":"00"}}`))
	f.Fuzz(func(t *testing.T, kind byte, data []byte) {
		type decoder interface {
			json.Unmarshaler
			UnmarshalBSONValue(kind byte, data []byte) error
			IsZero() bool
		}
		for _, blank := range []func() decoder{
			func() decoder { return new(idkit.ID) },
			func() decoder { return new(objectid.ID) },
			func() decoder { return new(snowflake.ID) },
			func() decoder { return new(typed.UUID[account]) },
			func() decoder { return new(typed.Int64[account]) },
			func() decoder { return new(idkit.Binary[uuidv7.ID]) },
		} {
			if id := blank(); id.UnmarshalBSONValue(kind, data) != nil {
				assert.True(t, id.IsZero())
			}
			if id := blank(); id.UnmarshalJSON(data) != nil {
				assert.True(t, id.IsZero())
			}
		}
	})
}

// foreignID has the methods of another library's ID, and none for BSON.
type foreignID string

func (id foreignID) AppendText(b []byte) ([]byte, error)   { return append(b, id...), nil }
func (id foreignID) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }
func (id foreignID) Value() (driver.Value, error)          { return string(id), nil }

func TestBSONGivesNoOtherID(t *testing.T) {
	const document, binary, null, int32Kind = 0x03, 0x05, 0x0a, 0x10

	reused := idkit.Text[foreignID]{ID: "of the row before"}
	require.NoError(t, reused.UnmarshalBSONValue(null, nil))
	assert.Empty(t, reused.ID)

	// Subtype 2 repeats the length. Without that, 16 bytes must not be cut to 12.
	var id objectid.ID
	require.ErrorIs(t, id.UnmarshalBSONValue(binary, []byte("\x10\x00\x00\x00\x02abcdefghijklmnop")), encoding.ErrInvalid)

	var number snowflake.ID
	require.NoError(t, number.UnmarshalBSONValue(int32Kind, []byte{7, 0, 0, 0}), "MongoDB compares numbers by value")
	assert.EqualValues(t, 7, number)

	// 46b14f8 wrote every Pinned like this.
	lost := idkit.Pinned{Spec: idkit.MustParseSpec("xid")}
	require.NoError(t, lost.UnmarshalBSONValue(document, []byte("\x19\x00\x00\x00\x03spec\x00\x05\x00\x00\x00\x00\x03id\x00\x05\x00\x00\x00\x00\x00")))
	assert.True(t, lost.IsZero())
}
