//go:build integration && unix

package sqltest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/sqldb"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

func TestEveryStatementMustReachThePrimary(t *testing.T) {
	t.Parallel()
	pair := testserver.PostgresPair(t, "fsync=on")
	c := connect(t, sqldb.Postgres, testserver.Pgpool(t, pair).DSN())
	nodes := c.nodes()
	require.NoError(t, nodes.CreateTable(t.Context()))
	require.NoError(t, c.lease(nodes))
	c.drawInOrder(c.tickets(), 0, 3)
	assert.Empty(t, c.heard())

	pair.CatchUp()
	c = connect(t, sqldb.Postgres, pair.Replica.DSN())
	assert.ErrorContains(t, c.lease(c.nodes()), "must reach the primary")
	_, err := counter.NewTickets(t.Context(), []counter.TicketServer{{DB: c.db, Dialect: c.dialect}}, "orders", nil)
	assert.ErrorContains(t, err, "must reach the primary")
}
