//go:build integration && unix

package countertest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/worker"
)

// A client has a generator of each kind, on connections of its own.
type client struct {
	t       *testing.T
	server  counter.TicketServer
	jumping map[string]generator
	gapless *counter.Tickets
}

func newClient(t *testing.T, b backend, j *journal) client {
	servers := b.ticketServers(t)
	ticketOpts := counter.TicketOptions{Create: true, Observer: j.observe}
	opts := counter.SegmentOptions{Create: true, Step: 1, MaxStep: 1, Timeout: patience, Observer: j.observe}
	inStore, err := counter.NewStoreTickets(t.Context(), b.store(t), "store tickets", &opts)
	require.NoError(t, err)
	return client{t, servers[0], map[string]generator{
		"tickets":       tickets(t, servers, "tickets", ticketOpts),
		"half a jump":   tickets(t, servers, "half a jump", ticketOpts),
		"segments":      segments(t, b.store(t), "segments", opts),
		"store tickets": inStore,
	}, tickets(t, servers, "gapless", ticketOpts)}
}

// draw adds three IDs to each tag but the gapless one.
func (c client) draw(ids map[string][]int64) {
	for tag, g := range c.jumping {
		got := make([]int64, 3)
		require.Eventually(c.t, func() bool {
			_, err := g.FillContext(c.t.Context(), got)
			return err == nil
		}, patience, 10*time.Millisecond, tag)
		ids[tag] = append(ids[tag], got...)
	}
}

func (c client) expectGapless(want int64) {
	c.t.Helper()
	id, err := nextInTx(c.t, c.server.DB, c.gapless)
	require.NoError(c.t, err)
	require.Equal(c.t, want, id)
}

func (c client) raiseGapless(next int64) {
	require.NoError(c.t, counter.RaiseTickets(c.t.Context(), c.server, "gapless", next, &counter.TicketOptions{Timeout: patience}))
}

// A client is idle while another server is the primary, and then finds the identity that
// it knows. PostgreSQL has no such case, since each promotion begins a new timeline.
func TestFailback(t *testing.T) {
	for _, kind := range []string{"mysql", "mariadb"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			pair, ids := pairs[kind](t), map[string][]int64{}
			idle := newClient(t, frontOf(pair), new(journal))
			idle.draw(ids)
			idle.expectGapless(1)

			pair.SwitchOver()
			pair.Reverse()
			busy := newClient(t, frontOf(pair), new(journal))
			busy.draw(ids)
			busy.raiseGapless(2)
			pair.HoldBack()
			busy.draw(ids)
			busy.expectGapless(2)
			pair.FailOver()

			// A third client records a jump under the first identity, and dies before it moves the counter.
			db := pair.Open(t)
			var before int64
			require.NoError(t, db.QueryRow("SELECT last_id FROM idkit_tickets WHERE tag = 'half a jump'").Scan(&before))
			next(t, tickets(t, frontOf(pair).ticketServers(t), "half a jump", counter.TicketOptions{}))
			exec(t, db, fmt.Sprintf("UPDATE idkit_tickets SET last_id = %d WHERE tag = 'half a jump'", before))

			idle.draw(ids)
			for tag, got := range ids {
				assert.Zero(t, duplicates(got), "%s: %v", tag, got)
			}
			_, err := nextInTx(t, idle.server.DB, idle.gapless)
			require.ErrorIs(t, err, counter.ErrLostWrites)
			idle.raiseGapless(3)
			idle.expectGapless(3)
		})
	}
}

// The first primary takes over again without any write of the second. Its checkpoint names it,
// so only a client that used the second can notice the loss.
func TestFailbackLosesARaise(t *testing.T) {
	t.Parallel()
	pair := testserver.MariaDBPair(t)
	newClient(t, frontOf(pair), new(journal)).expectGapless(1)
	pair.SwitchOver()
	pair.Reverse()
	pair.HoldBack()
	survivor := newClient(t, frontOf(pair), new(journal))
	survivor.raiseGapless(2)
	survivor.expectGapless(2)
	pair.FailOver()

	require.Eventually(t, func() bool { return survivor.server.DB.PingContext(t.Context()) == nil }, patience, 10*time.Millisecond)
	for range 2 {
		_, err := nextInTx(t, survivor.server.DB, survivor.gapless)
		require.ErrorIs(t, err, counter.ErrLostWrites)
	}
	survivor.raiseGapless(3)
	survivor.expectGapless(3)
}

// Clients that began before and after the change must come to one identity for the server.
func TestGroupReplicationIsTurnedOnAndOff(t *testing.T) {
	t.Parallel()
	const group = "8a94f357-aab4-11df-86ab-c80aa9429562"
	server := testserver.MySQL(t)
	b, ids := backend{kind: "mysql", address: server.DSN()}, map[string][]int64{}
	nodes, err := worker.NewSQLStore(b.db(t), worker.MySQL, nil)
	require.NoError(t, err)
	require.NoError(t, nodes.CreateTable(t.Context()))
	identity := func() string {
		snapshot, _ := nodes.Read(t.Context(), worker.Query{Namespace: "default"})
		return snapshot.Lineage.ID
	}
	require.Contains(t, identity(), "mysql:")
	var j journal
	early := newClient(t, b, &j)
	early.draw(ids)
	early.expectGapless(1)

	server.Exec("INSTALL PLUGIN group_replication SONAME 'group_replication.so'",
		"SET GLOBAL group_replication_group_name = '"+group+"'")
	late := newClient(t, b, &j)
	late.raiseGapless(2)
	for i := range int64(3) {
		late.draw(ids)
		early.draw(ids)
		late.expectGapless(2 + 2*i)
		early.expectGapless(3 + 2*i)
	}
	for tag, got := range ids {
		assert.Zero(t, duplicates(got), tag)
		assert.Equal(t, 1, j.count(monotonic.EventCounterRaised, `"`+tag+`"`), "jumps of %s", tag)
	}
	require.Eventually(t, func() bool { return identity() == "group:"+group }, patience, 100*time.Millisecond)

	// The statements in use now name a variable that is gone.
	server.Exec("UNINSTALL PLUGIN group_replication")
	require.Eventually(t, func() bool {
		_, err := nextInTx(t, late.server.DB, late.gapless)
		return errors.Is(err, counter.ErrLostWrites)
	}, patience, 100*time.Millisecond)
	early.draw(ids)
}
