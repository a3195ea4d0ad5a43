package idkit_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/extra/scru128"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/extra/xid"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/typed"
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
		"text": func(p *idkit.Pinned) error { return p.UnmarshalText(text) },
		"JSON": func(p *idkit.Pinned) error { return json.Unmarshal(data, p) },
		"SQL":  func(p *idkit.Pinned) error { return p.Scan(value(t, out)) },
		"text column": func(p *idkit.Pinned) error {
			column := idkit.Text[idkit.Pinned]{ID: *p}
			err := column.Scan(text)
			*p = column.ID
			return err
		},
		"bytes column": func(p *idkit.Pinned) error {
			column := idkit.Binary[idkit.Pinned]{ID: *p}
			err := column.Scan(value(t, idkit.Binary[idkit.Pinned]{ID: out}))
			*p = column.ID
			return err
		},
	}
	if len(id.Bytes()) == 16 {
		reads["uuid column"] = func(p *idkit.Pinned) error {
			column := idkit.UUID[idkit.Pinned]{ID: *p}
			err := column.Scan(value(t, idkit.UUID[idkit.Pinned]{ID: out}))
			*p = column.ID
			return err
		}
	}
	if n, _ := id.Uint64(); id.IsZero() || id.Spec().Name() == "tsid" && n >= 1e12 && n < 1e13 {
		maps.DeleteFunc(reads, func(name string, _ func(*idkit.Pinned) error) bool { return name != "text" && name != "JSON" })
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
	for _, src := range []any{int64(n), n, fmt.Sprint(n), fmt.Append(nil, n)} {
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

func TestNoWrapperStoresAnIDThatIsNotSet(t *testing.T) {
	type writer interface {
		driver.Valuer
		MarshalBSONValue() (byte, []byte, error)
	}
	for _, unset := range []writer{
		idkit.ID{}, idkit.Pinned{Spec: idkit.MustParseSpec("ulid")}, idkit.Pinned{Spec: idkit.MustParseSpec("nanoid:length=3")},
		idkit.Text[snowflake.ID]{}, idkit.Text[objectid.ID]{}, idkit.Binary[idkit.ID]{}, idkit.UUID[idkit.ID]{},
		idkit.Text[typed.UUID[user]]{}, idkit.Binary[typed.UUID[user]]{}, idkit.UUID[typed.UUID[user]]{},
		idkit.GUID[typed.UUID[user]]{}, idkit.NativeBSON[typed.UUID[user]]{}, typed.UUID[user]{}, typed.Int64[user]{},
	} {
		_, err := unset.Value()
		require.ErrorContains(t, err, "not set", "%T", unset)
		_, _, err = unset.MarshalBSONValue()
		require.ErrorContains(t, err, "not set", "%T", unset)
	}
	assert.Equal(t, make([]byte, 16), value(t, idkit.Binary[uuid.ID]{}), "the Nil UUID is a value")

	stored := idkit.Binary[ulid.ID]{ID: ulid.New()}
	require.NoError(t, stored.Scan(make([]byte, 16)))
	assert.True(t, stored.IsZero())
}

func TestTheLowestBoundCanBeWritten(t *testing.T) {
	for _, spec := range idkit.Formats() {
		if spec.Info().Tick == 0 {
			continue
		}
		lowest, _, err := spec.Bounds(time.Time{}, time.Time{})
		require.NoError(t, err)
		back := idkit.Pinned{Spec: spec}
		require.NoError(t, back.Scan(value(t, idkit.Pinned{Spec: spec, ID: lowest})), spec)
		assert.Equal(t, lowest, back.ID)
	}
	var zero time.Time
	for _, lowest := range []driver.Valuer{
		ulid.MinAt(zero), ksuid.MinAt(zero), xid.MinAt(zero), objectid.MinAt(zero), pushid.MinAt(zero), scru128.MinAt(zero),
		snowflake.Twitter().MinAt(zero), tsid.DefaultLayout().MinAt(zero),
	} {
		assert.Equal(t, "1", new(big.Int).SetBytes(lowest.(interface{ Bytes() []byte }).Bytes()).String(), "%T", lowest)
		value(t, lowest)
	}
}

func TestEachColumnHasOneReader(t *testing.T) {
	id := ulid.MustParse(aULID)
	readers := map[string]sql.Scanner{
		"own type": new(ulid.ID), "idkit.Binary": new(idkit.Binary[ulid.ID]), "idkit.UUID": new(idkit.UUID[ulid.ID]),
	}
	for remedy, column := range map[string]driver.Value{"own type": aULID, "idkit.Binary": id.Bytes(), "idkit.UUID": aUUIDv7} {
		for name, reader := range readers {
			if name == remedy {
				require.NoError(t, reader.Scan(column))
			} else {
				require.ErrorContains(t, reader.Scan(column), remedy, name)
			}
		}
	}
	require.ErrorContains(t, new(idkit.Text[ulid.ID]).Scan(strings.ToLower(aULID)), "rewrite")
	require.ErrorContains(t, new(idkit.UUID[ulid.ID]).Scan(strings.ToUpper(aUUIDv7)), "lower case")
	require.ErrorContains(t, new(idkit.Text[tsid.ID]).Scan(int64(7)), "own type")
	require.ErrorContains(t, new(idkit.ID).Scan(aTSID), "idkit.Text")
	require.ErrorContains(t, (&idkit.Pinned{Spec: idkit.MustParseSpec("ulid")}).Scan(id.Bytes()), "idkit.Binary")

	var unsigned idkit.Text[snowflake.ID]
	require.NoError(t, unsigned.Scan(uint64(1<<63)))
	assert.Equal(t, "9223372036854775808", value(t, unsigned))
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
	for _, src := range []any{aUUIDv7, []byte(aUUIDv7)} {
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

	_, err := idkit.UUID[ksuid.ID]{ID: ksuid.MustParse(aKSUID)}.Value()
	assert.ErrorContains(t, err, "does not fit a uuid column")
	assert.Error(t, new(idkit.UUID[ksuid.ID]).Scan(aUUIDv7))
}
