//go:build integration && unix

package columns

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	googleuuid "github.com/google/uuid"
	oklog "github.com/oklog/ulid/v2"
	segmentio "github.com/segmentio/ksuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/extra/nanoid"
	"github.com/idkit/idkit/extra/objectid"
	"github.com/idkit/idkit/extra/pushid"
	"github.com/idkit/idkit/extra/typeid"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/extra/xid"
	"github.com/idkit/idkit/ksuid"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

// samples returns IDs from all over the spec's range, in order.
func samples(t *testing.T, spec idkit.Spec) []idkit.ID {
	const n = 40
	info, random := spec.Info(), rand.New(rand.NewPCG(6, 6))
	ids := make([]idkit.ID, n)
	if info.Tick == 0 {
		maker := spec.String()
		if info.ReadOnly {
			maker = "uuidv4"
		}
		g, err := idkit.New(maker)
		require.NoError(t, err)
		defer g.Close()
		_, err = g.Fill(ids)
		require.NoError(t, err)
		for i, id := range ids {
			ids[i], err = spec.Parse(id.String())
			require.NoError(t, err)
		}
	} else {
		span := info.End.Unix() - info.Epoch.Unix()
		if info.ReadOnly && info.Bits == 64 {
			span /= 2 // later IDs are negative in a bigint
		}
		for i := 0; i < n; i += 2 {
			// Shifting gives numbers of many lengths.
			at := time.Unix(info.Epoch.Unix()+2+random.Int64N(span-2)>>(i/2), 0)
			var err error
			ids[i], ids[i+1], err = spec.Bounds(at, at)
			require.NoError(t, err)
			if info.Nodes == 0 && !info.ReadOnly {
				ids[i], err = spec.NewAt(at)
				require.NoError(t, err)
			}
		}
	}
	slices.SortFunc(ids, idkit.ID.Compare)
	return slices.Compact(ids)
}

// keepsOrder writes want shuffled, and reads it back sorted and from a cursor.
func keepsOrder[T, Stored any](t *testing.T, c client, blank T, want []T, wrap func(T) Stored, unwrap func(Stored) T) {
	t.Helper()
	var args []any
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(want)) {
		args = append(args, wrap(want[i]))
	}
	c.exec(t, "INSERT INTO ids VALUES (?)"+strings.Repeat(", (?)", len(args)-1), args...)
	read := func(query string, args ...any) (got []T) {
		for _, stored := range column(t, c, wrap(blank), query, args...) {
			got = append(got, unwrap(stored))
		}
		return got
	}
	assert.Equal(t, want, read("SELECT id FROM ids ORDER BY id"))
	assert.Equal(t, want[11:], read("SELECT id FROM ids WHERE id > ? ORDER BY id", wrap(want[10])))
}

type storable interface {
	idkit.Storable
	fmt.Stringer
}

// inEveryColumn tries each storage that sqlid says suits the spec.
func inEveryColumn[T storable](t *testing.T, c client, spec idkit.Spec, blank T, convert func(idkit.ID) T) {
	var want []T
	for _, id := range samples(t, spec) {
		want = append(want, convert(id))
	}
	same, suited := func(id T) T { return id }, 0
	for storage := sqlid.Storage(0); storage <= sqlid.Text; storage++ {
		columnType, err := sqlid.ColumnType(spec, c.dialect, storage)
		if err != nil {
			continue
		}
		suited++
		t.Run(fmt.Sprint(spec, " as ", storage), func(t *testing.T) {
			c.newTable(t, columnType)
			switch {
			case storage == sqlid.Bytes:
				keepsOrder(t, c, blank, want, func(id T) idkit.Binary[T] { return idkit.Binary[T]{ID: id} }, func(b idkit.Binary[T]) T { return b.ID })
			case storage == sqlid.UUID:
				keepsOrder(t, c, blank, want, func(id T) idkit.UUID[T] { return idkit.UUID[T]{ID: id} }, func(u idkit.UUID[T]) T { return u.ID })
			case storage == sqlid.Text && spec.Name() == "tsid":
				keepsOrder(t, c, blank, want, func(id T) idkit.Text[T] { return idkit.Text[T]{ID: id} }, func(s idkit.Text[T]) T { return s.ID })
			default:
				keepsOrder(t, c, blank, want, same, same)
			}
		})
	}
	assert.GreaterOrEqual(t, suited, 3, spec)
}

func typed[T storable](t *testing.T, c client, spec string, parse func(string) T) {
	var blank T
	inEveryColumn(t, c, idkit.MustParseSpec(spec), blank, func(id idkit.ID) T { return parse(id.String()) })
}

type user struct{}

func (user) Prefix() string { return "user" }

func testTypedColumns(t *testing.T, c client) {
	typed(t, c, "uuidv7", uuidv7.MustParse)
	typed(t, c, "ulid", ulid.MustParse)
	typed(t, c, "ksuid", ksuid.MustParse)
	typed(t, c, "tsid", tsid.MustParse)
	typed(t, c, "snowflake", snowflake.MustParse)
	typed(t, c, "uuid", uuid.MustParse)
	typed(t, c, "uuidv4", uuidv4.MustParse)
	typed(t, c, "objectid", objectid.MustParse)
	typed(t, c, "xid", xid.MustParse)
	typed(t, c, "pushid", pushid.MustParse)
	typed(t, c, "nanoid", nanoid.MustParse)
	typed(t, c, "typeid:prefix=user", typeid.MustParseTyped[user])
}

// Every row of the format table, so that a new one is covered too.
func testSpecColumns(t *testing.T, c client) {
	for _, spec := range append(idkit.Formats(), idkit.MustParseSpec("typeid:prefix=user"), idkit.MustParseSpec("nanoid:alphabet=aAé,length=16")) {
		if slices.Contains([]string{"shortcode", "flake", "upid"}, spec.Name()) {
			continue // their texts do not sort as their bytes do
		}
		inEveryColumn(t, c, spec, idkit.Pinned{Spec: spec}, func(id idkit.ID) idkit.Pinned { return idkit.Pinned{Spec: spec, ID: id} })
	}
}

func storedBy[T fmt.Stringer](t *testing.T, c client, spec string, storage sqlid.Storage, value any, want string) {
	t.Helper()
	columnType, err := sqlid.ColumnType(idkit.MustParseSpec(spec), c.dialect, storage)
	require.NoError(t, err)
	c.newTable(t, columnType)
	c.exec(t, "INSERT INTO ids VALUES (?)", value)
	var blank T
	assert.Equal(t, want, column(t, c, blank, "SELECT id FROM ids")[0].String())
}

func testPeerColumns(t *testing.T, c client) {
	v7, v4, u, k := googleuuid.Must(googleuuid.NewV7()), googleuuid.New(), oklog.Make(), segmentio.New()
	storedBy[uuidv7.ID](t, c, "uuidv7", 0, v7, v7.String())
	storedBy[uuidv7.ID](t, c, "uuidv7", sqlid.Text, v7, v7.String())
	storedBy[idkit.Binary[uuidv7.ID]](t, c, "uuidv7", sqlid.Bytes, v7[:], v7.String())
	storedBy[uuidv4.ID](t, c, "uuidv4", 0, v4, v4.String())
	storedBy[idkit.Binary[ulid.ID]](t, c, "ulid", sqlid.Bytes, u, u.String())
	storedBy[ulid.ID](t, c, "ulid", sqlid.Text, u.String(), u.String())
	storedBy[ksuid.ID](t, c, "ksuid", sqlid.Text, k, k.String())
	storedBy[idkit.Binary[ksuid.ID]](t, c, "ksuid", sqlid.Bytes, k.Bytes(), k.String())
	if c.dialect == sqlid.Postgres {
		storedBy[idkit.UUID[ulid.ID]](t, c, "ulid", sqlid.UUID, [16]byte(u), u.String())
	}
}

func testInsert(t *testing.T, c client) {
	c.exec(t, "DROP TABLE IF EXISTS people")
	c.exec(t, "CREATE TABLE people (id INTEGER PRIMARY KEY, email varchar(20) NOT NULL UNIQUE)")
	add := func(email any) (id, tried int64, err error) {
		id, err = sqlid.Insert(func() (int64, error) { tried++; return tried, nil }, func(id int64) error {
			return c.try(t, "INSERT INTO people VALUES (?, ?)", id, email)
		}, nil)
		return id, tried, err
	}
	_, tried, err := add(nil)
	require.Error(t, err)
	assert.EqualValues(t, 1, tried, "another constraint is not retried")
	for want, email := range []string{"a", "b"} {
		id, _, err := add(email)
		require.NoError(t, err)
		assert.EqualValues(t, want+1, id)
	}
	_, tried, err = add("a")
	assert.True(t, sqlid.IsUniqueViolation(err), err)
	assert.EqualValues(t, 3, tried)
}

func testMixedColumn(t *testing.T, c client) {
	columnType, err := sqlid.ColumnType(idkit.MustParseSpec("ulid"), c.dialect, sqlid.Text)
	require.NoError(t, err)
	c.newTable(t, strings.Replace(columnType, "char(", "varchar(", 1))
	var want, got []string
	for _, spec := range []string{"snowflake", "ulid"} {
		for _, id := range samples(t, idkit.MustParseSpec(spec)) {
			c.exec(t, "INSERT INTO ids VALUES (?)", idkit.Text[idkit.ID]{ID: id})
			want = append(want, id.String())
		}
	}
	for _, stored := range column(t, c, idkit.Text[idkit.ID]{}, "SELECT id FROM ids") {
		got = append(got, stored.ID.String())
	}
	assert.ElementsMatch(t, want, got)
}
