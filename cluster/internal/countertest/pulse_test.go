//go:build integration && unix

package countertest

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

// pulseRow is a stored format.
const pulseRow = " idkit stamp 23071c98a42e79b0f8f5fea13e5a9a46"

// agePulses makes it look as if the tables' last client had stopped so long ago.
func agePulses(server *testserver.Database, age time.Duration) {
	then := time.Now().Add(-age).UnixMilli()
	server.Exec(fmt.Sprintf("UPDATE leaf_alloc SET description = REGEXP_REPLACE(description, 'time [0-9]+', 'time %d') WHERE biz_tag = '%s'", then, pulseRow),
		fmt.Sprintf("UPDATE idkit_tickets SET last_id = %d WHERE tag = '%s'", then, pulseRow))
}

func TestOldDumpIsJumpedOverOrRefused(t *testing.T) {
	t.Parallel()
	server := testserver.MariaDB(t)
	s := &site{t: t, b: backend{kind: "mysql", address: server.DSN()}}
	s.serve(0)
	agePulses(server, 3*time.Hour)
	recent := server.Dump()
	awaitLaterSecond(t, server)
	s.segment, s.ticket = 170_000_000, 170_000_000 // as if drawn in those hours
	recent()
	s.serve(2)

	agePulses(server, 24*time.Hour)
	old := server.Dump()
	awaitLaterSecond(t, server)
	old()
	s.expectRefusal("may have lost 24h")
	s.serve(2)
}

// A beat would conflict with a serializable transaction that scans the small table.
func TestGaplessTicketsMakeNoBeats(t *testing.T) {
	t.Parallel()
	b := start(t, "pgx")
	servers := b.ticketServers(t)
	gapless := tickets(t, servers, "gapless", counter.TicketOptions{Create: true})
	defer gapless.Close()
	_, err := nextInTx(t, servers[0].DB, gapless)
	require.NoError(t, err)
	segments(t, b.store(t), "beats", counter.SegmentOptions{Create: true})
	agePulses(b.database, time.Hour)
	isOld := func(query string) (old bool) {
		require.NoError(t, b.db(t).QueryRow(query, time.Now().Add(-time.Minute).UnixMilli(), pulseRow).Scan(&old))
		return old
	}
	require.Eventually(t, func() bool {
		return !isOld(`SELECT substring(description FROM 'time (\d+)')::bigint < $1 FROM leaf_alloc WHERE biz_tag = $2`)
	}, patience, time.Second, "the other table's beat, which would be the later of the two")
	assert.True(t, isOld("SELECT last_id < $1 FROM idkit_tickets WHERE tag = $2"))
}

// In the bubble the client's clock says 2000.
func TestBeatsAreTimedByTheServer(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"pgx", "mysql"} {
		b, began := start(t, kind), time.Now().Add(-time.Minute)
		synctest.Test(t, func(t *testing.T) {
			store := b.store(t)
			require.NoError(t, counter.Create(t.Context(), store, "t", nil))
			pulse, err := store.Load(t.Context(), " idkit pulse")
			require.NoError(t, err)
			assert.Greater(t, pulse.Stamp.Time, began.UnixMilli(), kind)
		})
	}
}

// Nothing in the database shows the loss, and the client that notices it never had these tags open.
func TestRunningClientNoticesRowsPutBackIntoMariaDB(t *testing.T) {
	t.Parallel()
	server := testserver.MariaDB(t)
	s := &site{t: t, b: backend{kind: "mysql", address: server.DSN()}}
	s.serve(0)
	servers := s.b.ticketServers(t)
	gapless := tickets(t, servers, "gapless", counter.TicketOptions{Create: true})
	_, err := nextInTx(t, servers[0].DB, gapless)
	require.NoError(t, err)
	agePulses(server, time.Minute)
	server.Exec("CREATE TABLE a AS SELECT * FROM leaf_alloc", "CREATE TABLE b AS SELECT * FROM idkit_tickets")
	segments(t, s.b.store(t), "survivor", counter.SegmentOptions{Create: true})
	defer tickets(t, s.b.ticketServers(t), "survivor", counter.TicketOptions{Create: true}).Close()
	s.serve(0)

	server.Exec("REPLACE INTO leaf_alloc SELECT * FROM a", "REPLACE INTO idkit_tickets SELECT * FROM b")
	require.Eventually(t, func() bool {
		inSegments, _ := counter.List(t.Context(), s.b.store(t))
		inTickets, _ := counter.ListTickets(t.Context(), servers[0], nil)
		return len(inSegments) > 0 && inSegments[0].InDoubt && len(inTickets) > 0 && inTickets[0].InDoubt
	}, patience, time.Second)
	s.serve(2)
	_, err = nextInTx(t, servers[0].DB, gapless)
	require.ErrorIs(t, err, counter.ErrLostWrites)
}

// Each restart adds to the new log, until it no longer looks shorter than the old one.
func TestEtcdRestoreIsRememberedAfterItsEvidenceFades(t *testing.T) {
	t.Parallel()
	s := restoredEtcd(t)
	segments(t, s.b.store(t), "other", counter.SegmentOptions{Create: true}).Close()
	for restarts, faded := 0, false; !faded; restarts++ {
		require.Less(t, restarts, 50)
		s.b.server.Stop()
		s.b.server.Start()
		state, err := s.b.store(t).Load(t.Context(), "segments")
		faded = err == nil && state.Restore == counter.NotRestored
	}
	s.serve(1)
}
