//go:build integration && unix

package countertest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
)

// A keptConn is a pool's only connection, and keeps its transaction between calls.
type keptConn struct{ *stdlib.Conn }

func (keptConn) ResetSession(context.Context) error             { return nil }
func (c keptConn) Connect(context.Context) (driver.Conn, error) { return c, nil }
func (keptConn) Driver() driver.Driver                          { return stdlib.GetDefaultDriver() }

// Users' tests often run in one transaction that is rolled back, as with go-txdb. Every row then
// has the same transaction ID, as after a restore.
func TestEverythingInOneTransaction(t *testing.T) {
	t.Parallel()
	opened, err := stdlib.GetDefaultDriver().Open(start(t, "pgx").address)
	require.NoError(t, err)
	conn, ok := opened.(*stdlib.Conn)
	require.True(t, ok)
	db := sql.OpenDB(keptConn{conn})
	defer db.Close()
	db.SetMaxOpenConns(1)
	servers := []counter.TicketServer{{DB: db, Dialect: counter.Postgres}}
	tickets(t, servers, "makes the table", counter.TicketOptions{Create: true})

	exec(t, db, "BEGIN")
	for want := range int64(3) {
		assert.Equal(t, want+1, next(t, tickets(t, servers, "t", counter.TicketOptions{Create: true})))
	}
}
