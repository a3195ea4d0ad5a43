package catalog

import (
	"context"

	"github.com/idkit/idkit/internal/sqldb"
)

// startHeartbeats has the replica write the time beside the counters before any request has opened
// one. Otherwise a failover after a few quiet hours would look like an old backup, and the counters
// would refuse. It creates no table and takes no ID, and leaves any failure for a request to meet.
func (c *Catalog) startHeartbeats(ctx context.Context) {
	if c.config.Store == "" || c.config.NoCounters() != nil || !c.stores.mayHaveTable(ctx, "leaf_alloc") {
		return
	}
	_, _ = c.leaf.open.get(ctx) // It shares the segment generators' heartbeat, and unlike them fetches nothing.
	if !c.stores.mayHaveTable(ctx, "idkit_tickets") {
		return
	}
	for _, g := range c.generators {
		if g.Counter != nil && g.Counter.Tickets {
			_, _ = g.source.get(ctx)
		}
	}
}

// mayHaveTable reports whether a SQL store has the table. For any other store it reports true.
func (s *stores) mayHaveTable(ctx context.Context, name string) bool {
	client := s.clients[len(s.clients)-1]
	if client.DB == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, setUpTimeout)
	defer cancel()
	found, _ := sqldb.NewPool(client.DB, client.Dialect).Exists(ctx, name)
	return found
}
