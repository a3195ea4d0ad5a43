//go:build integration && unix

package sqltest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

// imitate returns clients for which the functions that define adds hide PostgreSQL's own.
func imitate(t *testing.T, server *testserver.Database, schema string) (c *clients, define func(signature, body string)) {
	server.Exec("CREATE SCHEMA " + schema)
	return connect(t, sqldb.Postgres, server.DSN()+"&search_path="+schema+",pg_catalog"), func(signature, body string) {
		server.Exec(fmt.Sprintf("CREATE OR REPLACE FUNCTION %s.%s LANGUAGE plpgsql AS $$ BEGIN %s; END $$", schema, signature, body))
	}
}

func TestServersThatSpeakPostgreSQL(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t, "fsync=on")

	t.Run("a writer that hides its timeline, whose reader answers first", func(t *testing.T) {
		c, define := imitate(t, server, "hidden")
		define("pg_current_wal_lsn() RETURNS pg_lsn", "RAISE feature_not_supported")
		c.tickets() // Only the writer can create a counter.

		define("pg_is_in_recovery() RETURNS boolean", "RETURN true")
		nodes := c.nodes()
		require.NoError(t, nodes.CreateTable(t.Context()))
		tickets := c.tickets()

		define("pg_is_in_recovery() RETURNS boolean", "RETURN false")
		require.NoError(t, c.lease(nodes))
		c.drawInOrder(tickets, 0, 3)
		assert.Contains(t, fmt.Sprint(c.heard()), "does not tell its timeline")
	})

	for schema, position := range map[string]string{"aurora": "RAISE object_not_in_prerequisite_state", "logical_aurora": "RETURN '0/1'"} {
		t.Run(schema+", which fails over to a region that lacks writes", func(t *testing.T) {
			c, define := imitate(t, server, schema)
			server.Exec("CREATE VIEW " + schema + ".pg_settings AS SELECT 'rds.extensions' AS name, 'apg_plan_mgmt, aurora_stat_utils' AS setting")
			define("pg_current_wal_lsn() RETURNS pg_lsn", position)
			nodes := c.nodes()
			require.ErrorContains(t, nodes.CreateTable(t.Context()), "upgrade Aurora")

			define("aurora_db_instance_identifier() RETURNS varchar", "RETURN 'east-1'")
			define("pg_postmaster_start_time() RETURNS timestamptz", "RETURN '2020-01-01'")
			require.NoError(t, nodes.CreateTable(t.Context()))
			require.NoError(t, c.lease(nodes))
			c.drawInOrder(c.tickets(), 0, 3)
			assert.Empty(t, c.heard())

			segments, err := counter.NewSQLStore(c.db, c.dialect, nil)
			require.NoError(t, err)
			require.NoError(t, segments.CreateTable(t.Context()))
			require.NoError(t, counter.Create(t.Context(), segments, "t", nil))
			before, err := segments.Load(t.Context(), "t")
			require.NoError(t, err)

			server.Exec("UPDATE " + schema + ".idkit_tickets SET last_id = 1 WHERE tag = 'orders'")
			define("aurora_db_instance_identifier() RETURNS varchar", "RETURN 'west-1'")
			define("pg_postmaster_start_time() RETURNS timestamptz", "RETURN '2020-01-02'")
			require.ErrorIs(t, c.lease(nodes), worker.ErrLostWrites)
			won, err := segments.Advance(t.Context(), before, 100)
			require.NoError(t, err)
			assert.False(t, won, "a write that follows a read of the old writer")
			id, err := c.tickets().Next()
			require.NoError(t, err)
			assert.Greater(t, id, int64(1_000_000))
		})
	}

	t.Run("a promoted server, on which a new counter starts at its first", func(t *testing.T) {
		c, define := imitate(t, server, "promoted")
		define("pg_walfile_name(pg_lsn) RETURNS text", "RETURN '000000020000000000000001'")
		c.drawInOrder(c.tickets(), 0, 3)
		assert.Contains(t, fmt.Sprint(c.heard()), "may have been promoted")
	})

	t.Run("yugabyte, whose nodes each have an identifier", func(t *testing.T) {
		c, define := imitate(t, server, "yugabyte")
		define("version() RETURNS text", "RETURN 'PostgreSQL 15.2-YB-2.25.1.0-b0 on x86_64-pc-linux-gnu'")
		define("pg_control_system(OUT system_identifier bigint)", "system_identifier := pg_backend_pid()")
		c.db.SetMaxIdleConns(0)
		nodes := c.nodes()
		require.NoError(t, nodes.CreateTable(t.Context()))
		for round := range int64(3) {
			require.NoError(t, c.lease(nodes))
			c.drawInOrder(c.tickets(), 2*round, 2)
		}
		assert.Empty(t, c.heard())
	})

	t.Run("a grant that is missing, and then given", func(t *testing.T) {
		server.Exec("CREATE USER app", "CREATE SCHEMA app AUTHORIZATION app")
		c := connect(t, sqldb.Postgres, server.DSN()+"&user=app")
		nodes := c.nodes()
		require.NoError(t, nodes.CreateTable(t.Context()))
		server.Exec("REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC")
		require.ErrorContains(t, c.lease(nodes), "GRANT EXECUTE ON FUNCTION pg_control_system")
		server.Exec("GRANT EXECUTE ON FUNCTION pg_control_system TO app")
		require.NoError(t, c.lease(nodes))
		assert.Empty(t, c.heard())
	})
}

// The writer's refusal aborts the transaction, so the client must learn of it outside one.
func TestAClientThatOnlyCallsNextTxAsksAgain(t *testing.T) {
	t.Parallel()
	c, define := imitate(t, testserver.Postgres(t), "hidden")
	c.db.SetMaxOpenConns(1)
	tickets := c.tickets()
	nextTx := func() (int64, error) {
		tx, err := c.db.BeginTx(t.Context(), nil)
		require.NoError(t, err)
		id, err := tickets.NextTx(t.Context(), tx)
		return id, cmp.Or(err, tx.Commit())
	}
	define("pg_postmaster_start_time() RETURNS timestamptz", "RAISE feature_not_supported")
	c.db.SetMaxIdleConns(0) // A prepared statement would go on calling the real function.
	_, err := nextTx()
	require.ErrorContains(t, err, "feature_not_supported")

	// The server then has no identity, which a gapless counter takes for a possible loss.
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		_, err := nextTx()
		assert.ErrorIs(t, err, counter.ErrLostWrites)
	}, sqldb.TraitsLifetime+patience, 100*time.Millisecond)
}

func TestNeonNeedsNoFsync(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t, "fsync=off", "neon.timeline_id=b93d7329d4488763dfd47b0faa75e33d")
	c := connect(t, sqldb.Postgres, server.DSN())
	nodes := c.nodes()
	require.NoError(t, nodes.CreateTable(t.Context()))
	require.NoError(t, c.lease(nodes))
	c.drawInOrder(c.tickets(), 0, 3)
	assert.Empty(t, c.heard())
}
