//go:build integration && unix

package frameworks

import (
	"database/sql"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	_ "github.com/glebarez/sqlite" // GORM's driver for SQLite without cgo, which the others share
	_ "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"
	mssql "github.com/microsoft/go-mssqldb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/idkittest"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/interop/frameworks/idtypes"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/uuidv7"
)

type database struct {
	*sql.DB
	name, dsn string
	dialect   sqlid.Dialect
}

// startDatabases returns PostgreSQL first.
func startDatabases(t *testing.T) []database {
	postgres, mysql, mariadb := testserver.Postgres(t), testserver.MySQL(t), testserver.MariaDB(t)
	lite, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "ids.db")+"?_pragma=foreign_keys(1)&_pragma=synchronous(0)")
	require.NoError(t, err)
	t.Cleanup(func() { lite.Close() })
	return []database{
		{postgres.Open(t), "PostgreSQL", postgres.DSN(), sqlid.Postgres},
		{mysql.Open(t), "MySQL", mysql.DSN(), sqlid.MySQL},
		{mariadb.Open(t), "MariaDB", mariadb.DSN(), sqlid.MySQL},
		{lite, "SQLite", "", sqlid.SQLite},
	}
}

func (d database) exec(t *testing.T, statement string) {
	t.Helper()
	_, err := d.ExecContext(t.Context(), statement)
	require.NoError(t, err, statement)
}

func connect(t *testing.T, d database, mode pgx.QueryExecMode) *pgx.Conn {
	config, err := pgx.ParseConfig(d.dsn)
	require.NoError(t, err)
	config.DefaultQueryExecMode = mode
	conn, err := pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func pgxStacks(t *testing.T, d database) []stack {
	ctx := t.Context()
	binary, simple := connect(t, d, pgx.QueryExecModeCacheStatement), connect(t, d, pgx.QueryExecModeSimpleProtocol)
	registered := connect(t, d, pgx.QueryExecModeSimpleProtocol)
	for _, s := range subjects {
		d.exec(t, "CREATE TABLE pgx_"+s.name+" (id "+s.column(d.dialect)+")")
	}
	insert := func(conn *pgx.Conn, s subject) error {
		d.exec(t, "DELETE FROM pgx_"+s.name)
		_, err := conn.Exec(ctx, "INSERT INTO pgx_"+s.name+" VALUES ($1), ($2)", s.a, s.b)
		return err
	}
	find := func(conn *pgx.Conn, s subject) error {
		got := s.blank()
		return same(s.a, got, conn.QueryRow(ctx, "SELECT id FROM pgx_"+s.name+" WHERE id = $1", s.a).Scan(got))
	}
	roundTrip := func(conn *pgx.Conn) func(subject) error {
		return func(s subject) error {
			return steps(func() error { return insert(conn, s) }, func() error { return find(conn, s) })
		}
	}
	anyOf := func(conn *pgx.Conn) func(subject) error {
		return func(s subject) error {
			require.NoError(t, insert(binary, s))
			var n int
			err := conn.QueryRow(ctx, "SELECT count(*) FROM pgx_"+s.name+" WHERE id = ANY($1)", s.both()).Scan(&n)
			return counted("ANY", 2, n, err)
		}
	}
	null := func(s subject) error {
		pointer, used := reflect.New(reflect.PointerTo(s.typ())), reflect.New(s.typ())
		nothing := pointer.Elem().Interface()
		used.Elem().Set(reflect.ValueOf(s.a))
		pointer.Elem().Set(reflect.New(s.typ()))
		d.exec(t, "DELETE FROM pgx_"+s.name)
		err := binary.QueryRow(ctx, "INSERT INTO pgx_"+s.name+" VALUES ($1) RETURNING id, id", nothing).Scan(pointer.Interface(), used.Interface())
		if err == nil && (!pointer.Elem().IsNil() || !used.Interface().(id).IsZero()) {
			return silent("NULL gave %v and %v", pointer.Elem(), used.Elem())
		}
		return err
	}
	return []stack{
		{name: "pgx", try: roundTrip(binary)},
		{name: "pgx NULL", try: null},
		{name: "pgx `CopyFrom`", try: func(s subject) error {
			d.exec(t, "DELETE FROM pgx_"+s.name)
			if _, err := binary.CopyFrom(ctx, pgx.Identifier{"pgx_" + s.name}, []string{"id"}, pgx.CopyFromRows([][]any{{s.a}, {s.b}})); err != nil {
				return err
			}
			var n int
			err := binary.QueryRow(ctx, "SELECT count(*) FROM pgx_"+s.name+" WHERE id IN ($1, $2)", s.a, s.b).Scan(&n)
			return counted("copied", 2, n, err)
		}},
		{name: "pgx `ANY`", try: anyOf(binary)},
		{name: "pgx simple protocol", try: roundTrip(simple)},
		{name: "pgx simple `ANY`", try: anyOf(simple), recipe: "pgx", retry: func(s subject) error {
			element := strings.Replace(s.columnType(d.dialect), "bigint", "int8", 1)
			registered.TypeMap().RegisterDefaultPgType(s.both(), "_"+element)
			return anyOf(registered)(s)
		}},
	}
}

func testPrefixFunctions(t *testing.T, d database) {
	for spec, prefix := range map[string]string{"uuidv7": "user", "snowflake": "order"} {
		script, err := sqlid.Schema(idkit.MustParseSpec(spec), sqlid.Postgres, &sqlid.SchemaOptions{Prefix: prefix, Table: prefix + "_keys"})
		require.NoError(t, err)
		d.exec(t, script)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		var user idtypes.UserID
		for at := range user {
			user[at] = []byte{byte(random.Uint32()), math.MaxUint8, 1}[min(i, 3)%3]
		}
		order := idtypes.OrderID(user[:8])
		var got struct {
			user                idtypes.UserID
			order               idtypes.OrderID
			userText, orderText string
		}
		require.NoError(t, d.QueryRow("SELECT parse_user_id($1), parse_order_id($2), format_user_id($3), format_order_id($4)",
			user.String(), order.String(), user, order).Scan(&got.user, &got.order, &got.userText, &got.orderText))
		require.Equal(t, []any{user, order, user.String(), order.String()}, []any{got.user, got.order, got.userText, got.orderText})
	}

	for function, texts := range map[string][]string{
		"parse_user_id": {
			"", uuids[0], teams[0], "user_81fwhe4ydgfk1shh6w1g60eecf", "user_01FWHE4YDGFK1SHH6W1G60EECF",
			"user_01fwhe4ydgfk1shh6w1g60eecu", "user_01fwhe4ydgfk1shh6w1g60eecf\n", "user_01fwhe4ydgfk1shh6w1g60eec",
		},
		"parse_order_id": {"order_g7w8ywhp00kzy", "order_07w8ywhp00kzy0", "xorder_07w8ywhp00kzy", "17"},
	} {
		for _, text := range texts {
			var refusal *pgconn.PgError
			_, err := d.Exec("SELECT "+function+"($1)", text)
			require.ErrorAs(t, err, &refusal, text)
			assert.Equal(t, "22P02", refusal.Code, text)
		}
	}

	var plan string
	require.NoError(t, d.QueryRow("EXPLAIN SELECT * FROM user_keys WHERE id = parse_user_id('user_01fwhe4ydgfk1shh6w1g60eecf')").Scan(&plan))
	assert.Contains(t, plan, "Index")
}

// No SQL Server runs here. The driver's own type gives the bytes that it scans.
func TestSQLServerBytes(t *testing.T) {
	var want uuidv7.ID
	var got idkit.GUID[uuidv7.ID]
	ids := idkittest.New[uuidv7.ID](t, "uuidv7", 1)
	for range 1000 {
		want, _ = ids.Next()
		wire, err := mssql.UniqueIdentifier(want).Value()
		require.NoError(t, err)
		require.NoError(t, got.Scan(wire))
		require.Equal(t, want, got.ID)
		for _, other := range []sql.Scanner{new(uuidv7.ID), new(idtypes.UserID), new(idkit.UUID[uuidv7.ID])} {
			require.ErrorContains(t, other.Scan(wire), "idkit.GUID")
		}
	}

	written, err := got.Value()
	require.NoError(t, err)
	var theirs mssql.UniqueIdentifier
	require.NoError(t, theirs.Scan(written))
	assert.Equal(t, want, uuidv7.ID(theirs))
}
