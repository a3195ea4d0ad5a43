package idkit_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/ulid"
)

func value(t *testing.T, v driver.Valuer) driver.Value {
	t.Helper()
	stored, err := v.Value()
	require.NoError(t, err)
	return stored
}

func requirePinnedReadsBack(t *testing.T, id idkit.ID) {
	t.Helper()
	blank := idkit.Pinned{Spec: id.Spec()}
	out := idkit.Pinned{Spec: id.Spec(), ID: id}
	text, err := out.MarshalText()
	require.NoError(t, err)
	require.Equal(t, id.String(), string(text))
	data, err := json.Marshal(out)
	require.NoError(t, err)

	reads := map[string]func(p *idkit.Pinned) error{
		"text":        func(p *idkit.Pinned) error { return p.UnmarshalText(text) },
		"JSON":        func(p *idkit.Pinned) error { return json.Unmarshal(data, p) },
		"SQL":         func(p *idkit.Pinned) error { return p.Scan(value(t, out)) },
		"text column": func(p *idkit.Pinned) error { return p.Scan(text) },
		"bytes column": func(p *idkit.Pinned) error {
			column := idkit.Binary[idkit.Pinned]{ID: *p}
			err := column.Scan(value(t, idkit.Binary[idkit.Pinned]{ID: out}))
			*p = column.ID
			return err
		},
	}
	if _, isNumber := id.Uint64(); !isNumber {
		reads["raw bytes"] = func(p *idkit.Pinned) error { return p.Scan(id.Bytes()) }
	}
	if len(id.Bytes()) == 16 {
		reads["uuid column"] = func(p *idkit.Pinned) error { return p.Scan(value(t, idkit.UUID[idkit.Pinned]{ID: out})) }
	}
	for name, read := range reads {
		back := blank
		require.NoError(t, read(&back), "%s %s", name, id)
		require.True(t, back.ID == id, "%s: %s, want %s", name, back.ID, id)
	}
}

func TestPinnedReadsBackEveryFormat(t *testing.T) {
	eachVector(t, func(t *testing.T, _ idkit.Spec, id idkit.ID, _ vectors.Row) { requirePinnedReadsBack(t, id) })
	for _, pair := range lookAlikes {
		requirePinnedReadsBack(t, parse(t, pair[0], pair[1]))
	}
}

func TestPinnedGivesANumberItsLayout(t *testing.T) {
	want := parse(t, "tsid:epoch=2010-01-01,nodebits=8", aTSID)
	n, _ := want.Uint64()
	for _, src := range []any{int64(n), n, fmt.Sprint(n), fmt.Append(nil, n), aTSID} {
		row := idkit.Pinned{Spec: want.Spec()}
		require.NoError(t, row.Scan(src))
		assert.True(t, row.ID == want, src)
	}
	var number idkit.ID
	require.NoError(t, number.Scan(int64(n)))
	assert.Equal(t, aTSID, idkit.Pinned{Spec: want.Spec(), ID: number}.String())
}

func TestPinnedRefuses(t *testing.T) {
	before := idkit.Pinned{Spec: idkit.MustParseSpec("twitter"), ID: parse(t, "twitter", aSnowflake)}
	p := before
	for _, err := range []error{
		p.Scan(aULID), p.Scan(int64(-1)), p.Scan("9223372036854775808"), p.Scan(p.ID.Bytes()),
		json.Unmarshal([]byte("9223372036854775808"), &p), p.UnmarshalBinary(make([]byte, 16)),
	} {
		assert.ErrorIs(t, err, encoding.ErrInvalid)
	}
	assert.Equal(t, before, p)

	users := idkit.Pinned{Spec: idkit.MustParseSpec("typeid:prefix=user")}
	assert.ErrorContains(t, users.Scan("order_01h455vb4pex5vsknk084sn02q"), `the prefix is "order", want "user"`)
	assert.ErrorContains(t, new(idkit.Pinned).Scan(aSnowflake), "no Spec")

	for spec, id := range map[string]idkit.ID{
		"ulid":               parse(t, "uuid", aUUIDv7),
		"uuidv7":             parse(t, "uuid", aUUIDv4),
		"pushid":             parse(t, "xid", "9m4e2mr0ui3e8a215n4g"),
		"tsid":               parse(t, "twitter", "3487789242290"),
		"typeid:prefix=user": parse(t, "typeid", "order_01h455vb4pex5vsknk084sn02q"),
	} {
		_, err := idkit.Pinned{Spec: idkit.MustParseSpec(spec), ID: id}.Value()
		assert.Error(t, err, spec)
	}
	_, err := idkit.Pinned{Spec: idkit.MustParseSpec("typeid"), ID: parse(t, "typeid", "user_01h455vb4pex5vsknk084sn02q")}.MarshalBinary()
	assert.ErrorContains(t, err, "would lose its prefix")
}

func TestTheZeroIDIsALowerBoundInEveryColumn(t *testing.T) {
	for spec, want := range map[string]driver.Value{
		"ulid": strings.Repeat("0", 26), "uuidv7": "00000000-0000-0000-0000-000000000000", "tsid": int64(0),
		"nanoid:length=3": "---", "typeid:prefix=a": "a_" + strings.Repeat("0", 26),
	} {
		assert.Equal(t, want, value(t, idkit.Pinned{Spec: idkit.MustParseSpec(spec)}))
	}
	assert.Equal(t, "00000000-0000-0000-0000-000000000000", value(t, idkit.UUID[idkit.ID]{}))
	assert.Equal(t, make([]byte, 8), value(t, idkit.Binary[idkit.ID]{}))
}

func testBinary[T idkit.Storable](t *testing.T, id T, raw []byte) {
	column := idkit.Binary[T]{ID: id}
	assert.Equal(t, raw, value(t, column))
	var back, null idkit.Binary[T]
	require.NoError(t, back.Scan(raw))
	assert.Equal(t, column, back)
	assert.Error(t, back.Scan(raw[1:]))
	assert.Equal(t, column, back)
	require.NoError(t, back.Scan(nil))
	assert.Equal(t, null, back)

	data, err := json.Marshal(column)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf(`"%v"`, id), string(data))
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, column, back)
}

func TestText(t *testing.T) {
	for _, test := range []struct{ spec, text, stored string }{
		{"snowflake", "1234567890123", "01234567890123"},
		{"tsid", "1234567890123", "1234567890123"},
		{"ulid", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "01ARZ3NDEKTSV4RRFFQ69G5FAV"},
	} {
		id, err := idkit.Parse(test.spec, test.text)
		require.NoError(t, err)
		value, err := idkit.Text[idkit.ID]{ID: id}.Value()
		require.NoError(t, err)
		assert.Equal(t, test.stored, value)

		var back idkit.Text[idkit.ID]
		require.NoError(t, back.Scan([]byte(test.stored)))
		assert.Equal(t, id.Bytes(), back.ID.Bytes())
		require.Error(t, back.Scan("sixteen raw byte"))
		require.NoError(t, back.Scan(nil))
		assert.True(t, back.ID.IsZero())
	}
}

func TestBinary(t *testing.T) {
	testBinary(t, ulid.MustParse(aULID), ulid.MustParse(aULID).Bytes())
	testBinary(t, ksuid.MustParse(aKSUID), ksuid.MustParse(aKSUID).Bytes())
	testBinary(t, snowflake.ID(0x3132333435363738), []byte("12345678")) // bytes, though they are digits

	var unnamed idkit.Binary[idkit.ID]
	assert.ErrorContains(t, unnamed.Scan(make([]byte, 16)), "idkit.Pinned")
	assert.Nil(t, value(t, sql.Null[idkit.Binary[ulid.ID]]{}))
}

type user struct{}

func (user) Prefix() string { return "user" }

func testUUID[T idkit.Storable](t *testing.T, id T) {
	column := idkit.UUID[T]{ID: id}
	assert.Equal(t, aUUIDv7, value(t, column))
	for _, src := range []any{aUUIDv7, []byte(aUUIDv7), ulid.MustParse(aULID).Bytes()} {
		var back, null idkit.UUID[T]
		require.NoError(t, back.Scan(src))
		assert.Equal(t, column, back)
		assert.Error(t, back.Scan("no UUID"))
		require.NoError(t, back.Scan(nil))
		assert.Equal(t, null, back)
	}
	data, err := json.Marshal(column)
	require.NoError(t, err)
	var back idkit.UUID[T]
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, column, back)
}

func TestUUID(t *testing.T) {
	testUUID(t, ulid.MustParse(aULID))
	testUUID(t, parse(t, "uuid", aUUIDv7))
	testUUID(t, typeid.TypedFromUUID[user](ulid.MustParse(aULID)))

	_, err := idkit.UUID[ksuid.ID]{}.Value()
	assert.ErrorContains(t, err, "does not fit a uuid column")
	assert.Error(t, new(idkit.UUID[ksuid.ID]).Scan(aUUIDv7))
}
