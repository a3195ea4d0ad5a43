//go:build integration && unix

package countertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
)

// firstOfEach starts a generator of segments and one of tickets, and returns their first IDs.
func firstOfEach(t *testing.T, b backend, tag string, j *journal) []int64 {
	return []int64{
		next(t, segments(t, b.store(t), tag, counter.SegmentOptions{Create: true, Observer: j.observe})),
		next(t, tickets(t, b.ticketServers(t), tag, counter.TicketOptions{Create: true, Observer: j.observe})),
	}
}

// startAtOnce has 16 processes start as the documentation shows, and draw IDs.
func startAtOnce(t *testing.T, b backend, table string) {
	var wg sync.WaitGroup
	var fromSegments, fromTickets [16 * 5]int64
	for i := range 16 {
		servers := b.ticketServers(t)
		wg.Go(func() {
			defer servers[0].DB.Close()
			ctx := t.Context()
			store, err := counter.NewSQLStore(servers[0].DB, servers[0].Dialect, &counter.SQLOptions{Table: table + "_segments"})
			if !assert.NoError(t, err) || !assert.NoError(t, createTable(ctx, store)) {
				return
			}
			g, err := counter.NewSegments(ctx, store, "t", &counter.SegmentOptions{Create: true, Step: 2, Timeout: patience})
			if assert.NoError(t, err) {
				defer g.Close()
				_, err = g.Fill(fromSegments[5*i:][:5])
				assert.NoError(t, err)
			}
			tickets, err := counter.NewTickets(ctx, servers, "t", &counter.TicketOptions{Table: table + "_tickets", Create: true, Timeout: patience})
			for call := 0; assert.NoError(t, err) && call < 5; call++ {
				fromTickets[5*i+call], err = tickets.Next()
			}
		})
	}
	wg.Wait()
	assert.Zero(t, duplicates(fromSegments[:]))
	assert.Zero(t, duplicates(fromTickets[:]))
}

func testIsolationLevels(t *testing.T, b backend) {
	for i, level := range []string{"repeatable%20read", "serializable"} {
		strict := b
		if b.kind == "pgx" {
			strict.address += "&default_transaction_isolation=" + level
		} else {
			variable := map[bool]string{false: "transaction_isolation", true: "tx_isolation"}[b.isMariaDB]
			strict.address += "?" + variable + "=%27" + strings.ReplaceAll(level, "%20", "-") + "%27"
		}
		startAtOnce(t, strict, fmt.Sprint("isolated", i))
	}
}

func testPgBouncer(t *testing.T, b backend) {
	b.address = testserver.PgBouncer(t, b.database).DSN()
	startAtOnce(t, b, "pooled")
}

// as returns b for a new role that has only the grants.
func (b backend) as(t *testing.T, role string, grants ...string) backend {
	db := b.db(t)
	if b.kind == "pgx" {
		exec(t, db, "CREATE USER "+role)
		b.address = strings.Replace(b.address, "postgres@", role+"@", 1)
	} else {
		b.address = strings.Replace(b.address, "root@", role+"@", 1)
		role += "@'127.0.0.1'"
		exec(t, db, "CREATE USER "+role)
	}
	for _, grant := range grants {
		exec(t, db, "GRANT "+grant+" TO "+role)
	}
	return b
}

// No role here may create a table, and each calls CreateTable.
func testGrants(t *testing.T, b backend) {
	admin := b.store(t)
	const remedy = "the account needs SELECT, INSERT and UPDATE"
	for role, grant := range map[string]string{
		"writer": "SELECT, INSERT, UPDATE", "updater": "SELECT, UPDATE", "narrow": "SELECT (biz_tag, max_id, step), UPDATE (max_id, update_time)",
	} {
		require.NoError(t, admin.Create(t.Context(), role, counter.Record{Next: 1, Step: 1}))
		g, err := counter.NewSegments(t.Context(), b.as(t, role, grant+" ON leaf_alloc").store(t), role, &counter.SegmentOptions{Timeout: patience})
		if role != "writer" {
			assert.ErrorContains(t, err, remedy, role)
			continue
		}
		require.NoError(t, err)
		assert.EqualValues(t, 1, next(t, g))
		g.Close()
	}

	// Raising a counter writes its checkpoint and stamp, which a role can then keep with UPDATE alone.
	require.NoError(t, counter.Raise(t.Context(), admin, "updater", 1))
	assert.EqualValues(t, 1, next(t, segments(t, b.as(t, "later", "SELECT, UPDATE ON leaf_alloc").store(t), "updater", counter.SegmentOptions{})))

	servers, opts := b.pair(t), counter.TicketOptions{Create: true, Timeout: patience}
	tickets(t, servers, "granted", opts)
	adminDB := servers[0].DB
	servers[0].DB = b.as(t, "ticketer", "SELECT, UPDATE ON idkit_tickets").db(t)
	for _, rows := range []string{" idkit offset %", " idkit %"} {
		exec(t, adminDB, "DELETE FROM idkit_tickets WHERE tag LIKE '"+rows+"'")
		_, err := counter.NewTickets(t.Context(), servers, "granted", &opts)
		assert.ErrorContains(t, err, remedy, rows)
	}
}

func testNoDescription(t *testing.T, b backend) {
	db := b.db(t)
	exec(t, db, "CREATE TABLE bare (biz_tag varchar(128) PRIMARY KEY, max_id bigint NOT NULL, step int NOT NULL, update_time timestamp NULL)")
	store, err := counter.NewSQLStore(db, dialects[b.kind], &counter.SQLOptions{Table: "bare"})
	require.NoError(t, err)
	assert.ErrorContains(t, counter.Create(t.Context(), store, "t", nil), "add the missing column")
}

// PostgreSQL's default search_path starts with a schema of the user's name, once there is one.
func testNewSchemaHidesNothing(t *testing.T, b backend) {
	var j journal
	draw := func() []int64 { return firstOfEach(t, b, "hidden", &j) }
	require.Equal(t, []int64{1, 1}, draw())
	db := b.db(t)
	exec(t, db, "CREATE SCHEMA postgres")
	defer exec(t, db, "DROP SCHEMA postgres CASCADE")
	assert.Equal(t, []int64{1001, 2}, draw())
	assert.Zero(t, j.count(monotonic.EventUnprotected, "search_path"))

	exec(t, db, "CREATE TABLE postgres.leaf_alloc (LIKE public.leaf_alloc INCLUDING ALL)")
	draw()
	assert.Equal(t, 1, j.count(monotonic.EventUnprotected, `table "leaf_alloc", and the first hides`))
}

// MySQL caches AUTO_INCREMENT in information_schema from the first time that it is read.
func testTakeOverReadsNoCache(t *testing.T, b backend) {
	exec(t, b.db(t), "CREATE TABLESPACE shared_space")
	for name, c := range map[string]struct{ parameters, tableOptions string }{
		"ansi": {parameters: "?sql_mode=ANSI"}, "spaced": {tableOptions: "TABLESPACE shared_space"},
	} {
		b := b
		b.address += c.parameters
		servers := b.ticketServers(t)
		exec(t, servers[0].DB, "CREATE TABLE "+name+" (id bigint AUTO_INCREMENT PRIMARY KEY) "+c.tableOptions,
			"INSERT INTO "+name+" VALUES (5)", "SELECT auto_increment FROM information_schema.tables WHERE table_name = '"+name+"'",
			"INSERT INTO "+name+" VALUES (100)", "DELETE FROM "+name+" WHERE id = 100")
		assert.EqualValues(t, 101, next(t, tickets(t, servers, name, counter.TicketOptions{Create: true, TakeOver: name})), name)
	}
}

func testNarrowCharacterSet(t *testing.T, b backend) {
	for i, parameters := range []string{"", "?sql_mode=%27%27&interpolateParams=true"} {
		for _, set := range []string{"latin1", "utf8mb3"} {
			b, table := b, fmt.Sprint(set, "_leaf", i)
			b.address += parameters
			db := b.db(t)
			store, err := counter.NewSQLStore(db, counter.MySQL, &counter.SQLOptions{Table: table})
			require.NoError(t, err)
			exec(t, db, store.Schema(), "ALTER TABLE "+table+" CONVERT TO CHARACTER SET "+set)
			assert.EqualValues(t, 1, next(t, segments(t, store, "é?", counter.SegmentOptions{Create: true})))
			for _, tag := range []string{"é😀", "😀"} {
				for _, create := range []bool{false, true} {
					_, err = counter.NewSegments(t.Context(), store, tag, &counter.SegmentOptions{Create: create, Timeout: patience / 4})
					assert.ErrorIs(t, err, counter.ErrUnknownTag, table)
					assert.NotErrorIs(t, err, counter.ErrUnavailable, table)
				}
			}
			tags, err := store.Tags(t.Context())
			require.NoError(t, err)
			assert.Equal(t, []string{"é?"}, tags, table)
		}
	}
}

// MySQL and MariaDB go on with a statement whose client has given up.
func testLockedRow(t *testing.T, b backend) {
	const callers = 4
	servers, admin := b.ticketServers(t), b.db(t)
	servers[0].DB.SetMaxOpenConns(0)
	g := tickets(t, servers, "held", counter.TicketOptions{Create: true})
	require.EqualValues(t, 1, next(t, g))
	holder, err := admin.Begin()
	require.NoError(t, err)
	defer holder.Rollback() //nolint:errcheck // the test may end early
	_, err = holder.Exec("UPDATE idkit_tickets SET last_id = last_id + 1 WHERE tag = 'held'")
	require.NoError(t, err)

	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			for range 8 {
				ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
				_, err := g.NextContext(ctx)
				cancel()
				assert.ErrorIs(t, err, counter.ErrUnavailable)
			}
		})
	}
	wg.Wait()
	query := "SELECT count(*) FROM information_schema.processlist WHERE info LIKE '%idkit_tickets%' AND id <> CONNECTION_ID()"
	if b.kind == "pgx" {
		query = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
	}
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		var waiting int
		assert.NoError(t, admin.QueryRow(query).Scan(&waiting))
		assert.LessOrEqual(t, waiting, callers, "of %d calls that gave up", 8*callers)
	}, 15*time.Second, 100*time.Millisecond)
	require.NoError(t, holder.Commit())
	assert.Greater(t, next(t, g), int64(2))
}

// Without a flush, PostgreSQL acknowledges a commit that is only in its own memory.
func TestCrashUnderAsynchronousCommit(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t, "synchronous_commit=off", "wal_writer_delay=10s")
	b := backend{kind: "pgx", address: server.DSN()}
	draw := func() []int64 { return firstOfEach(t, b, "t", new(journal)) }
	require.Equal(t, []int64{1, 1}, draw())
	server.Exec("CHECKPOINT")
	for crash := range int64(2) {
		require.Equal(t, []int64{1001 + 1000*crash, 2 + crash}, draw())
		server.Kill()
		server.Start()
	}
	assert.Equal(t, []int64{3001, 4}, draw())
}

// The servers of these tests are set up for speed, with fsync = off or the like.
func testRiskySettingsAreReported(t *testing.T, b backend) {
	var j journal
	g := segments(t, b.store(t), "risky", counter.SegmentOptions{Create: true, Step: 1, Observer: j.observe})
	for range 5 {
		next(t, g)
	}
	next(t, tickets(t, b.ticketServers(t), "risky", counter.TicketOptions{Create: true, Observer: j.observe}))
	assert.Equal(t, 2, j.count(monotonic.EventUnprotected, "can lose writes unnoticed"), j.events)
}

// A trigger sees the setting under which the write is made.
func testSQLiteSyncsEachWrite(t *testing.T, b backend) {
	servers := b.ticketServers(t)
	db := servers[0].DB
	db.SetMaxOpenConns(1)
	g := tickets(t, servers, "synced", counter.TicketOptions{Create: true})
	exec(t, db, "CREATE TABLE levels (level int)",
		"CREATE TRIGGER spy AFTER UPDATE ON idkit_tickets BEGIN INSERT INTO levels SELECT * FROM pragma_synchronous; END")
	defer exec(t, db, "DROP TRIGGER spy")
	next(t, g)
	var during, after int
	require.NoError(t, db.QueryRow("SELECT min(level), (SELECT * FROM pragma_synchronous) FROM levels").Scan(&during, &after))
	assert.Equal(t, 3, during, "EXTRA")
	assert.Equal(t, 0, after, "the user's own setting")
}

// A replica runs the statements again, and would skip any that names the primary.
func TestStatementBasedReplication(t *testing.T) {
	t.Parallel()
	pair := testserver.MariaDBPair(t, "--binlog-format=STATEMENT")
	var j journal
	require.Equal(t, []int64{1, 1}, firstOfEach(t, frontOf(pair), "t", &j))
	assert.Equal(t, 2, j.count(monotonic.EventUnprotected, "binlog_format = STATEMENT"))
	pair.CatchUp()

	// A draw there could also jump, since the replica may have created its tables a second later.
	var segment, ticket int64
	const query = "SELECT max_id, last_id FROM leaf_alloc, idkit_tickets WHERE biz_tag = 't' AND tag = 't'"
	require.NoError(t, pair.Replica.Open(t).QueryRowContext(t.Context(), query).Scan(&segment, &ticket))
	assert.Equal(t, []int64{1001, 1}, []int64{segment, ticket})
}
