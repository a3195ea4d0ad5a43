//go:build integration && unix

package countertest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/counter/storetest"
	"github.com/idkit/idkit/internal/testkit/testserver"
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

// The stamp is a stored format too. This one marks a restore.
func testFrozenStamp(t *testing.T, b backend) {
	const row = " idkit stamp ca2fe80680584cc13ea8288c0ca1db71"
	store, servers := b.store(t), b.ticketServers(t)
	require.NoError(t, store.Create(t.Context(), "stamped", counter.Record{Next: 1, Step: 10}))
	tickets(t, servers, "makes the table", counter.TicketOptions{Create: true})
	exec(t, servers[0].DB,
		"INSERT INTO leaf_alloc (biz_tag, max_id, step, description) VALUES ('"+row+`', 0, 1, 'idkit stamp: time -1 rate 2 history 3 evidence "4"')`,
		"INSERT INTO idkit_tickets VALUES ('stamped', 1, 1, 0), ('"+row+"', 4, 12884901890, -1)")
	state, err := store.Load(t.Context(), "stamped")
	require.NoError(t, err)
	assert.Equal(t, counter.Stamp{Time: -1, Rate: 2, History: 3, Evidence: "4"}, state.Stamp)
	_, err = tickets(t, servers, "stamped", counter.TicketOptions{}).Next()
	assert.ErrorContains(t, err, "restored from a backup")
}

// A site is a store whose clients stop after each call, and the highest IDs that they have had.
type site struct {
	t *testing.T
	b backend
	journal
	segment, ticket int64
}

// drawSegment and drawTickets take 5,000 IDs, and fail the test if one is not new.
func (s *site) drawSegment(limit time.Duration) error {
	g, err := counter.NewSegments(s.t.Context(), s.b.store(s.t), "segments", &counter.SegmentOptions{Create: true, Timeout: limit, Observer: s.observe})
	if err != nil {
		return err
	}
	return s.draw(g, &s.segment)
}

func (s *site) drawTickets() error {
	return s.draw(tickets(s.t, s.b.ticketServers(s.t), "tickets", counter.TicketOptions{Create: true, Observer: s.observe}), &s.ticket)
}

func (s *site) draw(g generator, highest *int64) error {
	defer g.Close()
	ids := make([]int64, 5000)
	if _, err := g.FillContext(s.t.Context(), ids); err != nil {
		return err
	}
	require.Greater(s.t, ids[0], *highest)
	*highest = ids[len(ids)-1]
	return nil
}

// serve draws of each kind, and checks the number of jumps so far.
func (s *site) serve(jumps int) {
	s.t.Helper()
	require.NoError(s.t, s.drawSegment(patience))
	if s.b.isSQL() {
		require.NoError(s.t, s.drawTickets())
	}
	require.Equal(s.t, jumps, s.count(monotonic.EventCounterRaised, ""), s.events)
}

const wasRestored = "restored from a backup"

// expectRefusal also raises the counters, which ends it.
func (s *site) expectRefusal(reason string) {
	s.t.Helper()
	require.ErrorContains(s.t, s.drawSegment(patience/15), reason)
	require.NoError(s.t, counter.Raise(s.t.Context(), s.b.store(s.t), "segments", s.segment+1))
	if s.b.isSQL() {
		require.ErrorIs(s.t, s.drawTickets(), counter.ErrLostWrites)
		require.NoError(s.t, counter.RaiseTickets(s.t.Context(), s.b.ticketServers(s.t)[0], "tickets", s.ticket+1, nil))
	}
}

func TestRestoreIntoTheSamePostgres(t *testing.T) {
	t.Parallel()
	s := &site{t: t, b: start(t, "pgx")}
	server := s.b.database
	s.serve(0)
	server.Exec("VACUUM", "ANALYZE", "REINDEX TABLE leaf_alloc", "ALTER TABLE idkit_tickets ADD note text")
	s.serve(0)

	// These two stay up, and have seen no value above the dump's.
	servers := s.b.ticketServers(t)
	idle, gapless := tickets(t, servers, "tickets", counter.TicketOptions{}), tickets(t, servers, "gapless", counter.TicketOptions{Create: true})
	s.ticket = next(t, idle)
	_, err := nextInTx(t, servers[0].DB, gapless)
	require.NoError(t, err)
	restore := server.Dump()
	s.serve(0)
	restore()
	_, err = idle.Next()
	require.ErrorIs(t, err, counter.ErrLostWrites)
	_, err = nextInTx(t, servers[0].DB, gapless)
	require.ErrorIs(t, err, counter.ErrLostWrites)
	s.expectRefusal(wasRestored)
	s.serve(0)

	// A restore of the data alone looks like VACUUM FULL.
	server.Exec("CREATE TABLE a AS TABLE leaf_alloc", "CREATE TABLE b AS TABLE idkit_tickets")
	s.serve(0)
	server.Exec("TRUNCATE leaf_alloc, idkit_tickets", "INSERT INTO leaf_alloc TABLE a", "INSERT INTO idkit_tickets TABLE b")
	s.serve(2)
	server.Exec("VACUUM FULL leaf_alloc, idkit_tickets")
	s.serve(4)
	s.serve(4)
}

// The tables keep their OIDs and their files.
func TestRowsLoadedBackIntoPostgres(t *testing.T) {
	t.Parallel()
	for name, x := range map[string]struct {
		partitions int
		dumpFlags  []string
	}{"all at once": {}, "one by one": {dumpFlags: []string{"--inserts"}}, "into partitions": {partitions: 8}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &site{t: t, b: start(t, "pgx")}
			server := s.b.database
			partition(server, "leaf_alloc", "biz_tag", "max_id bigint, step int, description text, update_time timestamp", x.partitions)
			partition(server, "idkit_tickets", "tag", "first_id bigint, step bigint, last_id bigint", x.partitions)
			servers := s.b.ticketServers(t)
			s.serve(0)
			gapless := tickets(t, servers, "gapless", counter.TicketOptions{Create: true})
			server.Exec("VACUUM FREEZE")
			restore := server.DumpRows([]string{"leaf_alloc", "idkit_tickets"}, x.dumpFlags...)
			s.serve(0)
			_, err := nextInTx(t, servers[0].DB, gapless)
			require.NoError(t, err)

			restore()
			for _, g := range []*counter.Tickets{gapless, tickets(t, servers, "gapless", counter.TicketOptions{})} {
				_, err = nextInTx(t, servers[0].DB, g)
				require.ErrorIs(t, err, counter.ErrLostWrites)
			}
			require.NoError(t, counter.RaiseTickets(t.Context(), servers[0], "gapless", 2, nil))
			id, err := nextInTx(t, servers[0].DB, gapless)
			require.NoError(t, err)
			assert.EqualValues(t, 2, id)
			s.serve(2)
			s.serve(2)
		})
	}
}

// partition creates a table that is split into n by a hash of its key, unless n is 0.
func partition(server *testserver.Database, table, key, columns string, n int) {
	if n > 0 {
		server.Exec(fmt.Sprintf("CREATE TABLE %s (%s text PRIMARY KEY, %s) PARTITION BY HASH (%[2]s)", table, key, columns))
	}
	for i := range n {
		server.Exec(fmt.Sprintf("CREATE TABLE %s_%d PARTITION OF %[1]s FOR VALUES WITH (MODULUS %[3]d, REMAINDER %[2]d)", table, i, n))
	}
}

// A program that keeps no stamps deals with the failover, so the stamps go on naming the old primary.
func TestRowsLoadedBackWithTheOldPrimarysStamps(t *testing.T) {
	t.Parallel()
	pair := testserver.PostgresPair(t)
	s := &site{t: t, b: frontOf(pair)}
	s.serve(0)
	pair.Primary.Exec("CREATE TABLE stamps AS SELECT * FROM idkit_tickets WHERE tag LIKE ' idkit stamp %'")
	pair.CatchUp()
	promoted := pair.Replica
	pair.FailOver()
	s.serve(2)
	promoted.Exec("UPDATE idkit_tickets t SET step = s.step FROM stamps s WHERE t.tag = s.tag")
	restore := promoted.DumpRows([]string{"leaf_alloc", "idkit_tickets", "stamps"})
	s.serve(2)
	restore()
	s.serve(4)
}

// The dump's stamps name the old primary, whose tables had the same OIDs as its replica's.
func TestRestoreAfterAFailover(t *testing.T) {
	t.Parallel()
	pair := testserver.PostgresPair(t)
	s := &site{t: t, b: frontOf(pair)}
	s.serve(0)
	pair.CatchUp()
	promoted := pair.Replica
	pair.FailOver()
	restore := promoted.Dump()
	s.serve(2)
	restore()
	s.expectRefusal(wasRestored)
	s.serve(2)
}

func TestCopyOfAPostgresDatabase(t *testing.T) {
	t.Parallel()
	s := &site{t: t, b: start(t, "pgx")}
	server, address := s.b.database, s.b.address
	server.Exec("CREATE DATABASE live")
	s.b.address = strings.Replace(address, "/postgres?", "/live?", 1)
	s.serve(0)
	server.Exec("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = 'live'", "CREATE DATABASE copy TEMPLATE live")
	s.serve(0)
	s.b.address = strings.Replace(address, "/postgres?", "/copy?", 1)
	s.expectRefusal(wasRestored)
}

// A table's creation time is in whole seconds.
func awaitLaterSecond(t *testing.T, server *testserver.Database) {
	exec(t, server.Open(t), "DO SLEEP(2.1)")
}

func TestDumpLoadedIntoTheSameMariaDB(t *testing.T) {
	t.Parallel()
	for name, startServer := range map[string]func(testing.TB) *testserver.Database{
		"alone":  func(t testing.TB) *testserver.Database { return testserver.MariaDB(t) },
		"Galera": func(t testing.TB) *testserver.Database { return testserver.Galera(t, 1)[0] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startServer(t)
			s := &site{t: t, b: backend{kind: "mysql", address: server.DSN()}}
			s.serve(0)
			servers := s.b.ticketServers(t)
			gapless := tickets(t, servers, "gapless", counter.TicketOptions{Create: true})
			restore := server.Dump()
			awaitLaterSecond(t, server)
			s.b.address += "?time_zone=%27-09:00%27"
			s.serve(0)
			_, err := nextInTx(t, servers[0].DB, gapless)
			require.NoError(t, err)
			restore()
			_, err = nextInTx(t, servers[0].DB, gapless)
			require.ErrorIs(t, err, counter.ErrLostWrites)
			s.serve(2)
			s.b.address = server.DSN()
			s.serve(2)
		})
	}
}

// restoredEtcd returns a site that has issued IDs and then gone back to a snapshot. The restored
// cluster has the old one's ID, and here even its term.
func restoredEtcd(t *testing.T) *site {
	s := &site{t: t, b: start(t, "etcd")}
	s.serve(0)
	restore := s.b.server.SnapshotEtcd("--initial-cluster-token", "etcd-cluster")
	s.serve(0)
	restore()
	return s
}

func TestEtcdSnapshotRestoredUnderTheSameID(t *testing.T) {
	t.Parallel()
	s := restoredEtcd(t)
	s.expectRefusal(wasRestored)
	s.serve(0)
	s.b.server.Stop()
	s.b.server.Start()
	s.serve(0)
}

// The member that survives was cut off from the others, and keeps the cluster's ID and its log.
func TestEtcdForcedToANewCluster(t *testing.T) {
	t.Parallel()
	network := testserver.NewEtcdNetwork(t, 3)
	survivor := network.Follower()
	s := &site{t: t, b: backend{kind: "etcd", address: network.Members[survivor].Addr()}}
	s.serve(0)
	network.Isolate(survivor)
	s.b.address = network.Members[(survivor+1)%3].Addr()
	s.serve(0)
	s.b.address = network.ForceNewCluster(survivor).Addr()
	s.serve(1)
	s.serve(1)
}

// One replica is promoted and then lost, and the other has had nothing since before the first failover.
func TestSecondFailoverLosesTheFirstJump(t *testing.T) {
	t.Parallel()
	s := &site{t: t, b: start(t, "pgx")}
	server := s.b.database
	nextTimeline := func() {
		server.Exec("DO $$ BEGIN EXECUTE format('COPY (SELECT) TO %L', current_setting('data_directory') || '/standby.signal'); END $$")
		server.Stop()
		server.Start()
		server.Exec("SELECT pg_promote()")
	}
	s.serve(0)
	server.Exec("CREATE TABLE a AS TABLE leaf_alloc", "CREATE TABLE b AS TABLE idkit_tickets")
	nextTimeline()
	s.serve(2)
	server.Exec("DELETE FROM leaf_alloc", "DELETE FROM idkit_tickets", "INSERT INTO leaf_alloc TABLE a", "INSERT INTO idkit_tickets TABLE b")
	server.Exec("SELECT pg_sleep(1)")
	nextTimeline()
	s.serve(4)
}
