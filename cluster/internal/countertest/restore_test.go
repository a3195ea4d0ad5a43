//go:build integration && unix

package countertest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/counter/storetest"
	"github.com/idkit/idkit/monotonic"
)

func testSuite(t *testing.T, b backend) {
	storetest.Run(t, storetest.Subject{Open: func() (counter.Store, error) { return b.store(t), nil }})
}

// requireJump checks that id is the first after one jump by the default margin, which grows with time.
func requireJump(t *testing.T, from, id int64) int64 {
	t.Helper()
	require.GreaterOrEqual(t, id, from+1_000_000)
	require.Less(t, id, from+10_000_000)
	return id
}

// backUp returns a function that puts a tag's counter, checkpoint and stamp, as they are now,
// into a server.
func (b backend) backUp(t *testing.T, tag string) (restore func(into backend)) {
	state, err := b.store(t).Load(t.Context(), tag)
	require.NoError(t, err)
	return func(into backend) {
		store := into.store(t)
		require.NoError(t, store.Create(t.Context(), tag, state.Record))
		_, err := store.SwapCheckpoint(t.Context(), counter.State{Tag: tag}, state.Checkpoint)
		require.NoError(t, err)
		_, err = store.SwapStamp(t.Context(), counter.State{Tag: tag}, state.Stamp)
		require.NoError(t, err)
	}
}

// A dump that is loaded into a new server, or exported keys into a new cluster, brings
// the old one's history with it.
func testRestoreElsewhere(t *testing.T, b backend) {
	var j journal
	opts := counter.SegmentOptions{Create: true, Observer: j.observe}
	segments(t, b.store(t), "moved", opts)
	restore := b.backUp(t, "moved")
	require.EqualValues(t, 1001, next(t, segments(t, b.store(t), "moved", opts)))

	fresh := start(t, b.kind)
	restore(fresh)
	first := requireJump(t, 1001, next(t, segments(t, fresh.store(t), "moved", opts)))
	assert.Equal(t, first+1000, next(t, segments(t, fresh.store(t), "moved", opts)))
	assert.Equal(t, 1, j.count(monotonic.EventCounterRaised, ""))
}

func testCounterSetBack(t *testing.T, b backend) {
	var j journal
	servers := b.ticketServers(t)
	g := tickets(t, servers, "set back", counter.TicketOptions{Create: true, First: 50, Margin: 1000, Observer: j.observe})
	require.EqualValues(t, 50, next(t, g))
	exec(t, servers[0].DB, "UPDATE idkit_tickets SET last_id = 7 WHERE tag = 'set back'")
	first := next(t, g)
	assert.True(t, 1051 <= first && first < 5000, first)
	assert.Equal(t, 1, j.count(monotonic.EventLostWrites, "went back from 51 to 8"))
	assert.Equal(t, 1, j.count(monotonic.EventCounterRaised, fmt.Sprint("to ", first)))
}

func testListAndRaise(t *testing.T, b backend) {
	store, ctx := b.store(t), t.Context()
	g, err := counter.NewStoreTickets(ctx, store, "raised", &counter.SegmentOptions{Create: true, Step: 1, Timeout: patience})
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 2}, []int64{next(t, g), next(t, g)})
	require.NoError(t, counter.Raise(ctx, store, "raised", 500))
	assert.EqualValues(t, 500, next(t, g))
	infos, err := counter.List(ctx, store)
	require.NoError(t, err)
	assert.Contains(t, infos, counter.Info{Tag: "raised", Next: 501, Step: 1})
	if !b.isSQL() {
		return
	}

	servers := b.pair(t)
	pair := tickets(t, servers, "raised", counter.TicketOptions{Create: true})
	for _, server := range servers {
		require.NoError(t, counter.RaiseTickets(ctx, server, "raised", 500, nil))
		require.NoError(t, counter.RaiseTickets(ctx, server, "raised", 20, nil))
	}
	infos, err = counter.ListTickets(ctx, servers[1], nil)
	require.NoError(t, err)
	assert.Equal(t, []counter.Info{{Tag: "raised", Next: 500, Step: 2}}, infos)
	assert.ElementsMatch(t, []int64{500, 501}, []int64{next(t, pair), next(t, pair)})
}

// The checkpoint is a stored format too. This one is from another history.
func testFrozenCheckpoint(t *testing.T, b backend) {
	const row = " idkit checkpoint ffb304816a1090313e833215c08dae3d"
	store, servers := b.store(t), b.ticketServers(t)
	require.NoError(t, store.Create(t.Context(), "frozen", counter.Record{Next: 1, Step: 10}))
	exec(t, servers[0].DB,
		"INSERT INTO leaf_alloc (biz_tag, max_id, step, description) VALUES ('"+row+"', 0, 1, 'idkit checkpoint: history 7 floor 500 margin 2000000')",
		"INSERT INTO idkit_tickets VALUES ('frozen', 1, 1, 0), ('"+row+"', 7, 2000000, 500)")
	requireJump(t, 1_000_500, next(t, segments(t, store, "frozen", counter.SegmentOptions{})))
	requireJump(t, 1_000_500, next(t, tickets(t, servers, "frozen", counter.TicketOptions{})))

	exec(t, servers[0].DB, "UPDATE leaf_alloc SET description = 'edited' WHERE biz_tag = '"+row+"'")
	_, err := counter.NewSegments(t.Context(), store, "frozen", nil)
	assert.ErrorContains(t, err, "is damaged; delete that row")
}
