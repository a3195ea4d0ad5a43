//go:build integration && unix

package countertest

import (
	"database/sql"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/counter"
)

var _, _ idkit.Generator[int64] = (*counter.Segments)(nil), (*counter.Tickets)(nil)

func segments(t *testing.T, store counter.Store, tag string, opts counter.SegmentOptions) *counter.Segments {
	t.Helper()
	if opts.Timeout == 0 {
		opts.Timeout = patience
	}
	opts.Independent = true // The tests use one tag for both kinds.
	g, err := counter.NewSegments(t.Context(), store, tag, &opts)
	require.NoError(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

func testFrozenSamples(t *testing.T, b backend) {
	db := b.db(t)
	load(t, db, "leaf_alloc.sql")
	load(t, db, "idkit_tickets.sql")
	defer exec(t, db, "DROP TABLE leaf_alloc", "DROP TABLE idkit_tickets")
	assert.Equal(t, int64(9007199254740993), next(t, segments(t, b.store(t), "orders", counter.SegmentOptions{})))
	even := []counter.TicketServer{{DB: db, Dialect: dialects[b.kind], Offset: 2}}
	assert.Equal(t, int64(72157623227190426), next(t, tickets(t, even, "photos", counter.TicketOptions{Step: 2})))
}

func testFrozenKey(t *testing.T, b backend) {
	const key, value = "/idkit/counters/v1/shop:eu%2Forders", `{"next":9007199254740993,"step":1000}`
	store := b.store(t)
	require.NoError(t, store.Create(t.Context(), "makes the parents", counter.Record{Next: 1, Step: 1}))
	if b.kind == "etcd" {
		client, err := clientv3.NewFromURL(b.address)
		require.NoError(t, err)
		defer client.Close()
		_, err = client.Put(t.Context(), key, value)
		require.NoError(t, err)
	} else {
		conn, _, err := zk.Connect([]string{b.address}, patience, zk.WithLogger(quiet))
		require.NoError(t, err)
		defer conn.Close()
		_, err = conn.Create(key, []byte(value), 0, zk.WorldACL(zk.PermAll))
		require.NoError(t, err)
	}
	assert.Equal(t, int64(9007199254740993), next(t, segments(t, store, "shop:eu/orders", counter.SegmentOptions{})))
}

func testSegmentRange(t *testing.T, b backend) {
	store := b.store(t)
	g := segments(t, store, "end", counter.SegmentOptions{Create: true, First: math.MaxInt64 - 3})
	ids := make([]int64, 5)
	n, err := g.Fill(ids)
	assert.ErrorIs(t, err, counter.ErrExhausted)
	assert.Equal(t, []int64{math.MaxInt64 - 3, math.MaxInt64 - 2, math.MaxInt64 - 1}, ids[:n])
}

func testSegmentOutage(t *testing.T, b backend) {
	b, proxy := b.proxied(t)
	g := segments(t, b.store(t), "outage", counter.SegmentOptions{Create: true, Step: 100, Timeout: 3 * time.Second})
	proxy.Stall()
	for want := range int64(100) {
		require.Equal(t, want+1, next(t, g))
	}
	_, err := g.Next()
	require.ErrorIs(t, err, counter.ErrUnavailable)
	proxy.Restore()
	require.Eventually(t, func() bool { return g.Status().Held > 0 }, patience, 10*time.Millisecond)
	assert.NoError(t, g.Status().Err)
	assert.Greater(t, next(t, g), int64(100))
}

// A ticket or a segment is one statement, so holding its reply loses just that.
func testLostAcknowledgement(t *testing.T, b backend) {
	direct := b.db(t)
	b, proxy := b.proxied(t)
	if b.kind == "mysql" {
		b.address += "?interpolateParams=true" // no round trip to prepare
	} else {
		b.address += "&default_query_exec_mode=simple_protocol"
	}
	// lose runs call, and cuts the line once the query shows that its write is in.
	lose := func(query string, want int64, call func()) {
		proxy.HoldReplies()
		var wg sync.WaitGroup
		wg.Go(call)
		assert.Eventually(t, func() bool {
			var got int64
			return direct.QueryRow(query).Scan(&got) == nil && got == want
		}, patience, 5*time.Millisecond)
		proxy.Cut()
		proxy.Restore()
		wg.Wait()
	}

	store := b.store(t)
	require.NoError(t, store.Create(t.Context(), "lost", counter.Record{Next: 1, Step: 10}))
	state, err := store.Load(t.Context(), "lost") // a connection in recent use is not pinged
	require.NoError(t, err)
	lose("SELECT max_id FROM leaf_alloc WHERE biz_tag = 'lost'", 11, func() {
		won, _ := store.Advance(t.Context(), state, 11)
		assert.False(t, won)
	})
	assert.EqualValues(t, 11, next(t, segments(t, b.store(t), "lost", counter.SegmentOptions{})))

	g := tickets(t, b.ticketServers(t), "lost", counter.TicketOptions{Create: true})
	require.EqualValues(t, 1, next(t, g))
	lose("SELECT last_id FROM idkit_tickets WHERE tag = 'lost'", 2, func() {
		id, err := g.Next()
		assert.NoError(t, err)
		assert.EqualValues(t, 3, id)
	})
}

// leafSegment takes a segment with the transaction that a Leaf server runs.
func leafSegment(db *sql.DB, table string) (first, end int64, err error) {
	tx, err := db.Begin()
	if err != nil {
		return 0, 0, err
	}
	defer tx.Rollback() //nolint:errcheck // it has committed or failed already
	if _, err := tx.Exec("UPDATE " + table + " SET max_id = max_id + step WHERE biz_tag = 'order'"); err != nil {
		return 0, 0, err
	}
	var step int64
	if err := tx.QueryRow("SELECT max_id, step FROM "+table+" WHERE biz_tag = 'order'").Scan(&end, &step); err != nil {
		return 0, 0, err
	}
	return end - step, end, tx.Commit()
}

func testBesideLeaf(t *testing.T, b backend) {
	db := b.db(t)
	exec(t, db, `CREATE TABLE old_leaf (biz_tag varchar(128) NOT NULL DEFAULT '' PRIMARY KEY,
		max_id bigint NOT NULL DEFAULT 1, step int NOT NULL, description varchar(256),
		update_time timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP)`,
		"INSERT INTO old_leaf (biz_tag, step) VALUES ('order', 10)")
	store, err := counter.NewSQLStore(b.db(t), counter.MySQL, &counter.SQLOptions{Table: "old_leaf"})
	require.NoError(t, err)
	_, err = counter.NewSegments(t.Context(), store, "ORDER", &counter.SegmentOptions{Create: true, Timeout: patience})
	require.ErrorIs(t, err, counter.ErrUnknownTag, "the table's collation takes it for order")

	var theirs []int64
	var wg sync.WaitGroup
	wg.Go(func() {
		for range 200 {
			first, end, err := leafSegment(db, "old_leaf")
			assert.NoError(t, err)
			for id := first; id < end; id++ {
				theirs = append(theirs, id)
			}
		}
	})
	ours := make([]int64, 4000)
	_, err = segments(t, store, "order", counter.SegmentOptions{MaxStep: 20}).Fill(ours)
	wg.Wait()
	require.NoError(t, err)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(append(ours, theirs...)))), 6000)
	state, err := store.Load(t.Context(), "order")
	require.NoError(t, err)
	assert.EqualValues(t, 10, state.Record.Step, "Leaf's step is never rewritten")
}

func testAutocommitOff(t *testing.T, b backend) {
	segments(t, b.store(t), "manual", counter.SegmentOptions{Create: true})
	tickets(t, b.ticketServers(t), "manual", counter.TicketOptions{Create: true})
	direct := b.db(t)
	direct.SetMaxOpenConns(1)
	b.address += "?autocommit=0"
	_, err := counter.NewSegments(t.Context(), b.store(t), "manual", nil)
	assert.ErrorContains(t, err, "autocommit off")
	won, _ := b.store(t).Advance(t.Context(), counter.State{Tag: "manual", Record: counter.Record{Next: 1001}}, 2000)
	assert.False(t, won, "Load may have had another connection")
	_, err = counter.NewTickets(t.Context(), b.ticketServers(t), "manual", nil)
	assert.ErrorContains(t, err, "autocommit off")
	_, err = counter.NewTickets(t.Context(), b.ticketServers(t), "manual too", &counter.TicketOptions{Create: true})
	assert.ErrorContains(t, err, "autocommit off")

	// The refused clients' pools are still open. Any lock of theirs would stop this.
	exec(t, direct, "SET SESSION lock_wait_timeout = 10", "LOCK TABLES leaf_alloc WRITE, idkit_tickets WRITE", "UNLOCK TABLES")
}

func testQuotedNames(t *testing.T, b backend) {
	const name = "x\"`'?$1%s; DROP TABLE leaf_alloc; --"
	schema := map[string]string{"pgx": "public.", "mysql": "idkit.", "sqlite": "main."}[b.kind]
	store, err := counter.NewSQLStore(b.db(t), dialects[b.kind], &counter.SQLOptions{Table: schema + name})
	require.NoError(t, err)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { assert.NoError(t, store.CreateTable(t.Context())) })
	}
	wg.Wait()
	assert.EqualValues(t, 1, next(t, segments(t, store, name, counter.SegmentOptions{Create: true})))
	assert.EqualValues(t, 1, next(t, tickets(t, b.ticketServers(t), name, counter.TicketOptions{Create: true, Table: schema + name + "2"})))
}
