//go:build integration && unix

package columns

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/sqlid"
)

type rows interface {
	Next() bool
	Scan(dst ...any) error
	Err() error
}

// A client is one way to reach a database. Its statements use ? for parameters.
type client struct {
	dialect sqlid.Dialect
	db      *sql.DB
	native  *pgx.Conn // used if set
}

func (c client) try(t *testing.T, statement string, args ...any) (err error) {
	if len(args) > 0 {
		statement = sqldb.Statement(c.dialect, statement)
	}
	if c.native != nil {
		_, err = c.native.Exec(t.Context(), statement, args...)
	} else {
		_, err = c.db.ExecContext(t.Context(), statement, args...)
	}
	return err
}

func (c client) exec(t *testing.T, statement string, args ...any) {
	t.Helper()
	require.NoError(t, c.try(t, statement, args...), statement)
}

// column returns a query's only column, with each row scanned into a copy of blank.
func column[T any](t *testing.T, c client, blank T, query string, args ...any) (values []T) {
	t.Helper()
	if len(args) > 0 {
		query = sqldb.Statement(c.dialect, query)
	}
	var result rows
	if c.native != nil {
		native, err := c.native.Query(t.Context(), query, args...)
		require.NoError(t, err)
		defer native.Close()
		result = native
	} else {
		standard, err := c.db.QueryContext(t.Context(), query, args...) //nolint:rowserrcheck // checked below
		require.NoError(t, err)
		defer standard.Close()
		result = standard
	}
	for result.Next() {
		value := blank
		require.NoError(t, result.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, result.Err())
	return values
}

func (c client) newTable(t *testing.T, columnType string) {
	t.Helper()
	c.exec(t, "DROP TABLE IF EXISTS ids")
	c.exec(t, "CREATE TABLE ids (id "+columnType+" PRIMARY KEY)")
	if c.native != nil {
		require.NoError(t, c.native.DeallocateAll(t.Context())) // its statements are for the old type
	}
}

func open(t *testing.T, driver, dsn string) *sql.DB {
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestClients(t *testing.T) {
	postgres, mariadb := testserver.Postgres(t), testserver.MariaDB(t)
	// Most servers have such a collation, under which base 62 loses its order.
	client{db: postgres.Open(t)}.exec(t, "CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
	english := "postgres://postgres@" + postgres.Addr() + "/english?sslmode=disable"
	native, err := pgx.Connect(t.Context(), english)
	require.NoError(t, err)
	defer native.Close(t.Context())

	for name, c := range map[string]client{
		"pgx":                {dialect: sqlid.Postgres, native: native},
		"pgx stdlib":         {dialect: sqlid.Postgres, db: open(t, "pgx", english+"&default_query_exec_mode=describe_exec")},
		"mysql":              {dialect: sqlid.MySQL, db: mariadb.Open(t)},
		"mysql interpolated": {dialect: sqlid.MySQL, db: open(t, "mysql", mariadb.DSN()+"?interpolateParams=true")},
		"sqlite":             {dialect: sqlid.SQLite, db: open(t, "sqlite", filepath.Join(t.TempDir(), "ids.db")+"?_pragma=synchronous(off)")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Run("typed", func(t *testing.T) { testTypedColumns(t, c) })
			t.Run("specs", func(t *testing.T) { testSpecColumns(t, c) })
			t.Run("mixed", func(t *testing.T) { testMixedColumn(t, c) })
			t.Run("peers", func(t *testing.T) { testPeerColumns(t, c) })
			t.Run("insert", func(t *testing.T) { testInsert(t, c) })
		})
	}
}
