//go:build integration && unix

package leasetest

import (
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

func sqlStore(t *testing.T, db *sql.DB, d worker.Dialect) *worker.SQLStore {
	store, err := worker.NewSQLStore(db, d, nil)
	require.NoError(t, err)
	return store
}

// startAll runs the documented start-up 16 times at once, each on a pool from open.
func startAll(t *testing.T, d worker.Dialect, open func() *sql.DB) {
	nodes, want := make([]int, 16), make([]int, 16)
	var wg sync.WaitGroup
	for i := range nodes {
		want[i] = i
		store := sqlStore(t, open(), d)
		wg.Go(func() {
			if !assert.NoError(t, store.CreateTable(t.Context())) {
				return
			}
			opts := &worker.Options{Host: fmt.Sprint("host-", i), NodeCount: len(nodes), Timeout: patience, Observer: func(monotonic.Event) {}}
			g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, opts), nil)
			if assert.NoError(t, err) {
				t.Cleanup(func() { assert.NoError(t, g.Close()) })
				nodes[i] = g.Status().Node
			}
		})
	}
	wg.Wait()
	assert.ElementsMatch(t, want, nodes)
}

// risks returns what a new lease says that it cannot protect against.
func risks(t *testing.T, store worker.Store) (details string) {
	require.NoError(t, claimOnce(store, func(e monotonic.Event) { details += e.Detail }))
	return details
}

func TestPostgresSetUps(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t)
	run := func(name string, test func(*testing.T)) {
		t.Run(name, test)
		server.Exec("DROP TABLE idkit_nodes")
	}

	for _, level := range []string{"repeatable%20read", "serializable"} {
		run(level, func(t *testing.T) {
			startAll(t, worker.Postgres, func() *sql.DB { return openSQL(t, "pgx", server.DSN()+"&default_transaction_isolation="+level) })
		})
	}
	run("PgBouncer", func(t *testing.T) {
		pooler := testserver.PgBouncer(t, server)
		startAll(t, worker.Postgres, func() *sql.DB { return pooler.Open(t) })
	})
	run("a schema named after the user", func(t *testing.T) {
		store := sqlStore(t, server.Open(t), worker.Postgres)
		require.NoError(t, store.CreateTable(t.Context()))
		observed(t, store, worker.Options{NodeCount: 1})
		server.Exec("CREATE SCHEMA postgres")
		defer server.Exec("DROP SCHEMA postgres")

		store = sqlStore(t, server.Open(t), worker.Postgres)
		require.NoError(t, store.CreateTable(t.Context()))
		nodes, err := worker.List(t.Context(), store, nil)
		require.NoError(t, err)
		assert.Len(t, nodes, 1, "the table in use is still the one found")
	})
	run("few privileges", func(t *testing.T) {
		server.Exec(sqlStore(t, server.Open(t), worker.Postgres).Schema(), "CREATE USER app", "GRANT SELECT, INSERT, UPDATE ON idkit_nodes TO app")
		open := func() *worker.SQLStore { return sqlStore(t, openAs(t, "app", server.DSN()), worker.Postgres) }
		require.NoError(t, open().CreateTable(t.Context()))

		server.Exec("ALTER TABLE idkit_nodes ENABLE ROW LEVEL SECURITY", "CREATE POLICY own ON idkit_nodes USING (namespace <> '_lineage')")
		require.ErrorContains(t, claimOnce(open(), nil), "the right to read and write the namespace _lineage")
		server.Exec("ALTER TABLE idkit_nodes DISABLE ROW LEVEL SECURITY")
		assert.Regexp(t, "^[^;]*fsync = off[^;]*$", risks(t, open()), "the test server's one risk")

		server.Exec("REVOKE SELECT ON idkit_nodes FROM app", "GRANT SELECT (namespace, name, format, version, held_until, record) ON idkit_nodes TO app")
		require.ErrorContains(t, claimOnce(open(), nil), "the account needs SELECT on all of it")
	})
}

func TestPostgresFlushesUnderSynchronousCommitOff(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t, "synchronous_commit=off", "wal_writer_delay=10s")
	db := server.Open(t)
	db.SetMaxOpenConns(1)
	store := sqlStore(t, db, worker.Postgres)
	require.NoError(t, store.CreateTable(t.Context()))
	for version := range uint64(3) { // an insert, then updates
		var before, setting string
		var flushed bool
		require.NoError(t, db.QueryRow("SELECT pg_current_wal_insert_lsn()::text").Scan(&before))
		require.NoError(t, store.Write(t.Context(), worker.Change{Namespace: "n", Key: "0", Version: version, Data: "a"}))
		require.NoError(t, db.QueryRow("SELECT pg_current_wal_flush_lsn() > $1::pg_lsn, current_setting('synchronous_commit')", before).Scan(&flushed, &setting))
		assert.True(t, flushed, version)
		assert.Equal(t, "off", setting, "the user's own statements keep the setting")
	}
}

func TestMySQLSetUps(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, ...string) *testserver.Database{"mysql": testserver.MySQL, "mariadb": testserver.MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t, "--transaction-isolation=SERIALIZABLE")
			t.Run("serializable", func(t *testing.T) { startAll(t, worker.MySQL, func() *sql.DB { return server.Open(t) }) })

			server.Exec("CREATE USER app@'127.0.0.1'", "GRANT SELECT, INSERT, UPDATE ON idkit_nodes TO app@'127.0.0.1'")
			open := func() *worker.SQLStore {
				return sqlStore(t, openSQL(t, "mysql", strings.Replace(server.DSN(), "root@", "app@", 1)), worker.MySQL)
			}
			require.NoError(t, open().CreateTable(t.Context()))
			assert.Contains(t, risks(t, open()), "innodb_flush_log_at_trx_commit = 2")
			server.Exec("SET GLOBAL innodb_flush_log_at_trx_commit = 1")
			assert.Empty(t, risks(t, open()))

			// Under SERIALIZABLE, the read that finds autocommit off takes locks.
			refused := sqlStore(t, openSQL(t, "mysql", server.DSN()+"?autocommit=0"), worker.MySQL)
			require.ErrorContains(t, claimOnce(refused, nil), "autocommit is off")
			_, err := openSQL(t, "mysql", server.DSN()+"?innodb_lock_wait_timeout=1").Exec("UPDATE idkit_nodes SET held_until = 0")
			require.NoError(t, err, "the refused client has left a row locked")
		})
	}
}

func TestSQLiteSetUps(t *testing.T) {
	t.Parallel()
	t.Run("a shared cache locks tables", func(t *testing.T) {
		dsn := "file:" + t.TempDir() + "/nodes?cache=shared"
		db := openSQL(t, "sqlite", dsn)
		store := sqlStore(t, db, worker.SQLite)
		require.NoError(t, store.CreateTable(t.Context()))
		tx, err := db.Begin()
		require.NoError(t, err)
		_, err = tx.Exec("DELETE FROM idkit_nodes")
		require.NoError(t, err)
		time.AfterFunc(100*time.Millisecond, func() { assert.NoError(t, tx.Commit()) })
		require.NoError(t, claimOnce(store, nil))
	})
	t.Run("commits are synced", func(t *testing.T) {
		db := openSQL(t, "sqlite", t.TempDir()+"/nodes")
		db.SetMaxOpenConns(1)
		store := sqlStore(t, db, worker.SQLite)
		for _, statement := range []string{
			"PRAGMA synchronous = NORMAL", store.Schema(), "CREATE TABLE seen (level)",
			"CREATE TEMP TRIGGER watch AFTER INSERT ON idkit_nodes BEGIN INSERT INTO seen SELECT * FROM pragma_synchronous; END",
		} {
			_, err := db.Exec(statement)
			require.NoError(t, err)
		}
		require.NoError(t, claimOnce(store, nil))
		var during, after int
		require.NoError(t, db.QueryRow("SELECT min(level), (SELECT * FROM pragma_synchronous) FROM seen").Scan(&during, &after))
		const normal, extra = 1, 3
		assert.Equal(t, [2]int{extra, normal}, [2]int{during, after})
	})
}
