//go:build integration && unix

package countertest

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

// The cluster aborts many of these transactions, and each abort must reach its caller.
func TestGaplessOnTwoGaleraWriters(t *testing.T) {
	t.Parallel()
	const tag, clients, each = "factures d'été?", 4, 300
	members, ids := testserver.Galera(t, 2), make([]int64, clients*each)
	var wg sync.WaitGroup
	for i := range clients {
		servers := backend{kind: "mysql", address: members[i%2].DSN() + "?wsrep_sync_wait=7"}.ticketServers(t)
		g := tickets(t, servers, tag, counter.TicketOptions{Create: true, Table: "which?"})
		wg.Go(func() {
			for got, tries := 0, 0; got < each && tries < 1000*each; tries++ {
				if id, err := nextInTx(t, servers[0].DB, g); err == nil {
					ids[i*each+got] = id
					got++
				}
			}
		})
	}
	wg.Wait()
	require.NotContains(t, ids, int64(0))
	assert.Zero(t, duplicates(ids))
}
