//go:build integration && unix

package sqltest

import (
	"database/sql"
	"sync"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

const patience = 30 * time.Second // for a loaded machine

// clients starts generators on one pool, and collects their events about the store.
type clients struct {
	t       *testing.T
	db      *sql.DB
	dialect sqldb.Dialect

	mu     sync.Mutex
	events []string
}

func connect(t *testing.T, dialect sqldb.Dialect, dsn string) *clients {
	db, err := sql.Open(map[sqldb.Dialect]string{sqldb.Postgres: "pgx", sqldb.MySQL: "mysql"}[dialect], dsn)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return &clients{t: t, db: db, dialect: dialect}
}

func (c *clients) observe(e monotonic.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.Detail != "" {
		c.events = append(c.events, e.Kind.String()+": "+e.Detail)
	}
}

func (c *clients) heard() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.events
}

func (c *clients) nodes() *worker.SQLStore {
	store, err := worker.NewSQLStore(c.db, c.dialect, nil)
	require.NoError(c.t, err)
	return store
}

// lease takes a node and gives it back. It fails if it would have to wait.
func (c *clients) lease(store worker.Store) error {
	lease := worker.NewLease(store, &worker.Options{FailoverWait: -1, Timeout: patience, Observer: c.observe})
	g, err := snowflake.NewLeased(snowflake.Twitter(), lease, nil)
	if err != nil {
		return err
	}
	return g.Close()
}

func (c *clients) tickets() *counter.Tickets {
	g, err := counter.NewTickets(c.t.Context(), []counter.TicketServer{{DB: c.db, Dialect: c.dialect}}, "orders",
		&counter.TicketOptions{Create: true, Timeout: patience, Observer: c.observe})
	require.NoError(c.t, err)
	c.t.Cleanup(func() { g.Close() })
	return g
}

// drawInOrder takes n tickets, which must follow last with no gap, and returns the new last.
func (c *clients) drawInOrder(g *counter.Tickets, last int64, n int) int64 {
	for range n {
		id, err := g.Next()
		require.NoError(c.t, err)
		last++
		require.Equal(c.t, last, id, c.heard())
	}
	return last
}
