//go:build integration && unix

package countertest

import (
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/monotonic"
)

func (b backend) ticketServers(t *testing.T) []counter.TicketServer {
	return []counter.TicketServer{{DB: b.db(t), Dialect: dialects[b.kind]}}
}

// pair returns b as the odd server, and a new SQLite as the even one.
func (b backend) pair(t *testing.T) []counter.TicketServer {
	return append(b.ticketServers(t), start(t, "sqlite").ticketServers(t)...)
}

func tickets(t *testing.T, servers []counter.TicketServer, tag string, opts counter.TicketOptions) *counter.Tickets {
	t.Helper()
	if opts.Timeout == 0 {
		opts.Timeout = patience
	}
	opts.Independent = true // The tests use one tag for both kinds.
	g, err := counter.NewTickets(t.Context(), servers, tag, &opts)
	require.NoError(t, err)
	return g
}

func testTicketSettings(t *testing.T, b backend) {
	servers, create := b.pair(t), counter.TicketOptions{Create: true, Timeout: patience}
	g := tickets(t, servers, "pair", create)
	assert.ElementsMatch(t, []int64{1, 2, 3, 4}, []int64{next(t, g), next(t, g), next(t, g), next(t, g)})
	ids := make([]int64, 3)
	_, err := g.Fill(ids)
	require.NoError(t, err)
	assert.Contains(t, [][]int64{{5, 7, 9}, {6, 8, 10}}, ids)
	assert.Less(t, next(t, tickets(t, servers, "PAIR", create)), int64(3))

	replaced := b.pair(t)
	for want, list := range map[string][]counter.TicketServer{
		"server 1: it was created with offset 2, not 1": {servers[1], servers[0]},
		"server 2: it was created with offset 1, not 2": {servers[0], servers[0]},
		"it was created with step 2, not 1":             servers[:1],
		"set First above every ID issued":               replaced,
	} {
		_, err := counter.NewTickets(t.Context(), list, "pair", &create)
		assert.ErrorContains(t, err, want)
	}
	_, err = counter.NewTickets(t.Context(), []counter.TicketServer{servers[0], servers[0]}, "same server twice", &create)
	assert.ErrorContains(t, err, "it was created with offset 1, not 2")
	_, err = counter.NewTickets(t.Context(), servers, "nosuch", nil)
	assert.ErrorIs(t, err, counter.ErrUnknownTag)

	create.First = 101
	again := tickets(t, replaced, "pair", create)
	assert.EqualValues(t, 102, max(next(t, again), next(t, again)))

	require.NoError(t, g.Close())
	_, err = g.Next()
	assert.ErrorIs(t, err, monotonic.ErrClosed)
}

func testTicketRange(t *testing.T, b backend) {
	g := tickets(t, b.pair(t), "end", counter.TicketOptions{Create: true, First: math.MaxInt64 - 2})
	_, err := g.Fill(make([]int64, 3))
	require.ErrorIs(t, err, counter.ErrExhausted)
	assert.ElementsMatch(t, []int64{math.MaxInt64 - 2, math.MaxInt64 - 1, math.MaxInt64}, []int64{next(t, g), next(t, g), next(t, g)})
	_, err = g.Next()
	require.ErrorIs(t, err, counter.ErrExhausted)

	servers := b.ticketServers(t)
	g = tickets(t, servers, "restored", counter.TicketOptions{Create: true, First: 50, OnLoss: counter.RefuseOnLoss})
	next(t, g)
	exec(t, servers[0].DB, "UPDATE idkit_tickets SET last_id = 7 WHERE tag = 'restored'")
	_, err = g.Next()
	assert.ErrorContains(t, err, "went back from 51 to 8")
	exec(t, servers[0].DB, "DELETE FROM idkit_tickets WHERE tag = 'restored'")
	_, err = g.Next()
	assert.ErrorIs(t, err, counter.ErrUnknownTag)
}

func testFailover(t *testing.T, b backend) {
	b, proxy := b.proxied(t)
	servers, opts := b.pair(t), counter.TicketOptions{Create: true, Timeout: 4 * time.Second}
	g := tickets(t, servers, "failover", opts)
	proxy.Stall()
	for want := int64(2); want < 40; want += 2 {
		require.Equal(t, want, next(t, g))
	}
	proxy.Cut()
	late := tickets(t, servers, "failover", opts)
	require.EqualValues(t, 40, next(t, late), "start-up needs only one server")
	opts.Timeout = time.Second
	_, err := counter.NewTickets(t.Context(), servers, "new", &opts)
	require.ErrorIs(t, err, counter.ErrUnavailable, "but creating a tag needs all")

	proxy.Restore()
	for _, g := range []*counter.Tickets{g, late} {
		assert.Eventually(t, func() bool {
			id, _ := g.Next()
			return id%2 == 1
		}, patience, 10*time.Millisecond)
	}
}

// SQLite gives the row of an UPDATE ... RETURNING and only then finds that a reader
// keeps it from committing.
func testCommitRefused(t *testing.T, b backend) {
	g := tickets(t, b.ticketServers(t), "locked", counter.TicketOptions{Create: true, Timeout: 2 * time.Second})
	reader, err := b.db(t).Begin()
	require.NoError(t, err)
	require.NoError(t, reader.QueryRow("SELECT count(*) FROM idkit_tickets").Scan(new(int)))
	_, err = g.Next()
	require.ErrorIs(t, err, counter.ErrUnavailable)
	require.NoError(t, reader.Rollback())
	assert.EqualValues(t, 1, next(t, g))
}

func testGapless(t *testing.T, b backend) {
	if b.kind == "sqlite" {
		b.address += "&_txlock=immediate&_pragma=busy_timeout(60000)"
	}
	servers := b.ticketServers(t)
	db := servers[0].DB
	db.SetMaxOpenConns(4)
	exec(t, db, "CREATE TABLE invoices (number bigint PRIMARY KEY)")
	g := tickets(t, servers, "invoices", counter.TicketOptions{Create: true})
	write := func(keep bool) error {
		tx, err := db.BeginTx(t.Context(), nil)
		if err != nil {
			return err
		}
		number, err := g.NextTx(t.Context(), tx)
		if err == nil {
			_, err = tx.Exec(fmt.Sprintf("INSERT INTO invoices VALUES (%d)", number))
		}
		if err == nil && keep {
			return tx.Commit()
		}
		assert.NoError(t, tx.Rollback())
		return err
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for i := range 30 {
				assert.NoError(t, write(i%3 != 0))
			}
		})
	}
	wg.Wait()
	var got [3]int
	require.NoError(t, db.QueryRow("SELECT count(*), min(number), max(number) FROM invoices").Scan(&got[0], &got[1], &got[2]))
	assert.Equal(t, [3]int{160, 1, 160}, got)
}

func testTakeOver(t *testing.T, b backend) {
	servers := b.pair(t)
	key := map[counter.Dialect]string{
		counter.Postgres: "bigserial PRIMARY KEY",
		counter.MySQL:    "bigint unsigned AUTO_INCREMENT PRIMARY KEY",
		counter.SQLite:   "INTEGER PRIMARY KEY AUTOINCREMENT",
	}
	for _, s := range servers {
		exec(t, s.DB, "CREATE TABLE tickets64 (id "+key[s.Dialect]+", stub char(1) UNIQUE)", "INSERT INTO tickets64 (stub) VALUES ('a')")
	}
	// The first server issues 2 to 4, but its rows no longer show that.
	exec(t, servers[0].DB, "INSERT INTO tickets64 (stub) VALUES ('b'), ('c'), ('d')", "DELETE FROM tickets64 WHERE id > 1")
	opts := counter.TicketOptions{Create: true, TakeOver: "tickets64", Timeout: patience}
	g := tickets(t, servers, "photos", opts)
	assert.ElementsMatch(t, []int64{5, 6}, []int64{next(t, g), next(t, g)})
	assert.Greater(t, next(t, tickets(t, servers, "photos", opts)), int64(6))

	exec(t, servers[0].DB, "INSERT INTO tickets64 (stub) VALUES ('e')")
	_, err := counter.NewTickets(t.Context(), servers, "photos", &opts)
	assert.ErrorContains(t, err, "may have issued the same IDs")

	if b.kind == "pgx" { // a sequence that the table does not own, moved on by RESTART; and none
		exec(t, servers[0].DB, "CREATE SEQUENCE loose", "ALTER SEQUENCE loose RESTART 501",
			"CREATE TABLE unowned (id bigint DEFAULT nextval('loose'))", "CREATE TABLE plain (id bigint)")
		opts.TakeOver = "unowned"
		assert.EqualValues(t, 501, next(t, tickets(t, servers[:1], "unowned", opts)))
		opts.TakeOver = "plain"
		_, err = counter.NewTickets(t.Context(), servers[:1], "plain", &opts)
		assert.ErrorContains(t, err, "has no sequence")
	}
}

func testChangedKind(t *testing.T, b backend) {
	ctx, store, servers := t.Context(), b.store(t), b.ticketServers(t)
	asSegments := func(tag string, first int64) (int64, error) {
		g, err := counter.NewSegments(ctx, store, tag, &counter.SegmentOptions{Create: true, First: first, Timeout: patience})
		if err != nil {
			return 0, err
		}
		defer g.Close()
		return g.Next()
	}
	asTickets := func(tag string, first int64) (int64, error) {
		g, err := counter.NewTickets(ctx, servers, tag, &counter.TicketOptions{Create: true, First: first, Timeout: patience})
		if err != nil {
			return 0, err
		}
		return g.Next()
	}
	expect := func(as func(string, int64) (int64, error), tag string, first, want int64, refusal string) {
		t.Helper()
		id, err := as(tag, first)
		if refusal != "" {
			require.ErrorContains(t, err, refusal)
			return
		}
		require.NoError(t, err)
		require.Equal(t, want, id)
	}
	expect(asSegments, "kind", 0, 1, "")
	expect(asTickets, "kind", 1000, 0, "has reached 1001 as segments")
	expect(asTickets, "kind", 1001, 1001, "")
	expect(asSegments, "kind", 0, 0, "has reached 1002 as tickets")
	require.NoError(t, counter.Raise(ctx, store, "kind", 1002))
	expect(asSegments, "kind", 0, 1002, "")
	expect(asTickets, "kind", 5000, 0, "raise this counter")
	require.NoError(t, counter.RaiseTickets(ctx, servers[0], "kind", 2002, nil))
	expect(asTickets, "kind", 0, 2002, "")

	expect(asTickets, "other kind", 0, 1, "")
	expect(asSegments, "other kind", 0, 0, "set First")
	expect(asSegments, "other kind", 2, 2, "")
}

// The tickets wait for a lock, and would otherwise take every connection of the pool.
func testTicketsStarveNothing(t *testing.T, b backend) {
	servers, admin := b.ticketServers(t), b.db(t)
	db := servers[0].DB
	db.SetMaxOpenConns(4)
	store, err := counter.NewSQLStore(db, counter.Postgres, nil)
	require.NoError(t, err)
	require.NoError(t, createTable(t.Context(), store))
	g := tickets(t, servers, "flood", counter.TicketOptions{Create: true, Timeout: 4 * patience})
	next(t, g)
	holder, err := admin.Begin()
	require.NoError(t, err)
	_, err = holder.Exec("UPDATE idkit_tickets SET step = step WHERE tag = 'flood'")
	require.NoError(t, err)

	var wg sync.WaitGroup
	defer wg.Wait()
	defer holder.Rollback() //nolint:errcheck // it only frees the lock
	for range 320 {
		wg.Go(func() {
			_, err := g.Next()
			assert.NoError(t, err)
		})
	}
	require.Eventually(t, func() bool { return db.Stats().InUse >= 3 }, patience, 10*time.Millisecond)
	ids := make([]int64, 40)
	_, err = segments(t, store, "beside the flood", counter.SegmentOptions{Create: true, Step: 1, MaxStep: 1, Timeout: patience / 4}).Fill(ids)
	assert.NoError(t, err)
}
