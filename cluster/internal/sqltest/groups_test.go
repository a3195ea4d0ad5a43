//go:build integration && unix

package sqltest

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

func TestAMemberThatLagsIsNoLoss(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]struct {
		start             func(testing.TB, int) []*testserver.Database
		setting, identity string
	}{
		"galera": {testserver.Galera, "wsrep_sync_wait", "galera:my_wsrep_cluster"},
		"group":  {testserver.MySQLGroup, "group_replication_consistency", "group:6f1c2a4e-0d3b-4c57-9a18-52e7b0c4d9f3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			members := kind.start(t, 2)
			balancer := testserver.NewProxy(t, members[0].Addr())
			c := connect(t, sqldb.MySQL, members[0].DSNAt(balancer.Addr()))
			c.db.SetMaxIdleConns(0) // so that each operation goes through the balancer
			balancer.Redirect(members[0].Addr(), members[1].Addr())
			nodes := c.nodes()
			require.NoError(t, nodes.CreateTable(t.Context()))
			tickets := c.tickets()
			last := c.drawInOrder(tickets, 0, 50)
			for range 5 {
				require.NoError(t, c.lease(nodes))
			}

			// The lock keeps the second member from applying what the first commits.
			lock, err := members[1].Open(t).Conn(t.Context())
			require.NoError(t, err)
			_, err = lock.ExecContext(t.Context(), "FLUSH TABLES WITH READ LOCK")
			require.NoError(t, err)
			balancer.Redirect(members[0].Addr())
			last = c.drawInOrder(tickets, last, 3)
			balancer.Redirect(members[1].Addr())
			time.AfterFunc(300*time.Millisecond, func() { _, _ = lock.ExecContext(t.Context(), "UNLOCK TABLES") })
			var stored int64
			require.NoError(t, sqldb.NewPool(c.db, sqldb.MySQL).Do(t.Context(), func(conn sqldb.Conn) error {
				return scan(t, conn, "SELECT last_id FROM idkit_tickets WHERE tag = 'orders'", &stored)
			}))
			assert.Equal(t, last, stored)
			c.drawInOrder(tickets, last, 3)
			require.NoError(t, c.lease(nodes))
			assert.Empty(t, c.heard())

			db := members[0].Open(t)
			db.SetMaxOpenConns(1)
			var before, after, identity string
			require.NoError(t, db.QueryRow("SELECT @@session."+kind.setting).Scan(&before))
			require.NoError(t, sqldb.NewPool(db, sqldb.MySQL).Do(t.Context(), func(conn sqldb.Conn) error {
				return scan(t, conn, "SELECT "+conn.Traits.Identity, &identity)
			}))
			require.NoError(t, db.QueryRow("SELECT @@session."+kind.setting).Scan(&after))
			assert.Equal(t, before, after, "the user's connection is left as it was")
			assert.Equal(t, kind.identity, identity, "running replicas would take other text for a failover")
		})
	}
}

func scan(t *testing.T, conn sqldb.Conn, query string, dst ...any) error {
	rows, err := conn.QueryContext(t.Context(), query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		require.NoError(t, rows.Scan(dst...))
	}
	return rows.Err()
}

func TestAMoveToAnotherGaleraClusterIsALoss(t *testing.T) {
	t.Parallel()
	old, other := testserver.Galera(t, 1)[0], testserver.Galera(t, 1)[0]
	// The other cluster's tables come first, so that their creation times show nothing.
	prepared := connect(t, sqldb.MySQL, other.DSN())
	require.NoError(t, prepared.nodes().CreateTable(t.Context()))
	prepared.tickets()

	front := testserver.NewProxy(t, old.Addr())
	c := connect(t, sqldb.MySQL, old.DSNAt(front.Addr()))
	c.db.SetMaxIdleConns(0)
	require.NoError(t, c.nodes().CreateTable(t.Context()))
	require.NoError(t, c.lease(c.nodes()))
	last := c.drawInOrder(c.tickets(), 0, 3)
	for _, table := range []string{"idkit_nodes", "idkit_tickets"} {
		copyRows(t, table, c.db, prepared.db)
	}
	last = c.drawInOrder(c.tickets(), last, 10)
	assert.Empty(t, c.heard())

	front.Redirect(other.Addr())
	id, err := c.tickets().Next()
	require.NoError(t, err)
	assert.Greater(t, id, last)
	assert.ErrorIs(t, c.lease(c.nodes()), worker.ErrLostWrites)
}

func copyRows(t *testing.T, table string, from, to *sql.DB) {
	_, err := to.Exec("DELETE FROM " + table)
	require.NoError(t, err)
	rows, err := from.Query("SELECT * FROM " + table)
	require.NoError(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(t, err)
	for rows.Next() {
		var values []any
		for range columns {
			values = append(values, new(sql.NullString))
		}
		require.NoError(t, rows.Scan(values...))
		_, err := to.Exec("INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(columns)-1)+")", values...)
		require.NoError(t, err)
	}
	require.NoError(t, rows.Err())
}
