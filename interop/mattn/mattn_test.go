//go:build integration && cgo

package mattn

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver "sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/counter/storetest"
	"github.com/idkit/idkit/sqlid"
)

func open(t *testing.T, parameters string, statements ...string) *sql.DB {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(t.TempDir(), "ids.db")+parameters)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	exec(t, db, statements...)
	return db
}

func exec(t *testing.T, db *sql.DB, statements ...string) {
	for _, statement := range statements {
		_, err := db.Exec(statement)
		require.NoError(t, err, statement)
	}
}

func newStore(t *testing.T, db *sql.DB) *counter.SQLStore {
	store, err := counter.NewSQLStore(db, counter.SQLite, nil)
	require.NoError(t, err)
	exec(t, db, store.Schema())
	return store
}

func TestUniqueViolations(t *testing.T) {
	db := open(t, "", "CREATE TABLE t (id INTEGER PRIMARY KEY, name text NOT NULL UNIQUE CHECK (name <> ''))",
		"CREATE TABLE k (id blob PRIMARY KEY) WITHOUT ROWID", "INSERT INTO t VALUES (1, 'a')", "INSERT INTO k VALUES (x'01')")
	for values, want := range map[string]bool{
		"t VALUES (1, 'b')": true, "t VALUES (2, 'a')": true, "k VALUES (x'01')": true,
		"t VALUES (2, NULL)": false, "t VALUES (2, '')": false,
	} {
		_, err := db.Exec("INSERT INTO " + values)
		require.Error(t, err)
		assert.Equal(t, want, sqlid.IsUniqueViolation(fmt.Errorf("saving: %w", err)), err)
	}
}

func TestCounterStore(t *testing.T) {
	store := newStore(t, open(t, "?_journal_mode=WAL"))
	storetest.Run(t, storetest.Subject{Open: func() (counter.Store, error) { return store, nil }})
}

// With a shared cache SQLite locks tables, and busy_timeout does not wait for those.
func TestLockedTableIsWaitedFor(t *testing.T) {
	db := open(t, "?cache=shared")
	store := newStore(t, db)
	require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 1, Step: 1}))
	holder, err := db.Begin()
	require.NoError(t, err)
	_, err = holder.Exec("UPDATE leaf_alloc SET max_id = 5")
	require.NoError(t, err)
	_, err = db.Exec("UPDATE leaf_alloc SET max_id = 6")
	require.ErrorContains(t, err, "table is locked")

	time.AfterFunc(100*time.Millisecond, func() { _ = holder.Commit() })
	won, err := store.Advance(t.Context(), counter.State{Tag: "t", Record: counter.Record{Next: 5}}, 10)
	require.NoError(t, err)
	assert.True(t, won)
}

// The driver's default is NORMAL, under which a power cut can undo a commit. A trigger
// sees the setting under which a write is made.
func TestWritesAreSynced(t *testing.T) {
	db := open(t, "?_journal_mode=WAL", "CREATE TABLE levels (level int)")
	db.SetMaxOpenConns(1)
	store := newStore(t, db)
	exec(t, db, "CREATE TRIGGER spy AFTER UPDATE ON leaf_alloc BEGIN INSERT INTO levels SELECT * FROM pragma_synchronous; END")
	g, err := counter.NewSegments(t.Context(), store, "t", &counter.SegmentOptions{Create: true, Timeout: time.Minute})
	require.NoError(t, err)
	defer g.Close()
	var during, after int
	require.NoError(t, db.QueryRow("SELECT min(level), (SELECT * FROM pragma_synchronous) FROM levels").Scan(&during, &after))
	const normal, extra = 1, 3
	assert.Equal(t, extra, during)
	assert.Equal(t, normal, after)
}
