//go:build integration && unix

package countertest

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"slices"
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

var failovers = flag.Int("failovers", 1, "how many failovers to put each kind of server through")

var pairs = map[string]func(testing.TB, ...string) *testserver.Pair{
	"pgx": testserver.PostgresPair, "mysql": testserver.MySQLPair, "mariadb": testserver.MariaDBPair,
}

func frontOf(p *testserver.Pair) backend { return backend{kind: p.Driver(), address: p.DSN()} }

// A journal collects events.
type journal struct {
	mu     sync.Mutex
	events []monotonic.Event
}

func (j *journal) observe(e monotonic.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, e)
}

// count returns how many events of the kind mention the text.
func (j *journal) count(kind monotonic.EventKind, text string) (n int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.events {
		if e.Kind == kind && strings.Contains(e.Detail, text) {
			n++
		}
	}
	return n
}

type generator interface {
	FillContext(ctx context.Context, dst []int64) (int, error)
	Close() error
}

// A fleet is clients that draw without pause, and the IDs that they have had, by tag.
type fleet struct {
	t *testing.T
	b backend
	journal

	idsMu sync.Mutex
	ids   map[string][]int64
	calls []int // by client; negative once it has stopped
}

// open gives each client a pool of its own, as a process has. The tag's words say what
// kind of client it is. All but those that ignore a loss have the default policy and margin.
func (f *fleet) open(tag string) generator {
	policy := counter.JumpOnLoss
	if strings.Contains(tag, "ignoring") {
		policy = counter.IgnoreLoss
	}
	if strings.Contains(tag, "tickets") {
		return tickets(f.t, f.b.ticketServers(f.t), tag, counter.TicketOptions{Create: true, OnLoss: policy, Observer: f.observe})
	}
	return segments(f.t, f.b.store(f.t), tag, counter.SegmentOptions{Create: true, Step: 100, MaxStep: 100, OnLoss: policy, Observer: f.observe})
}

// join starts a client for each tag. Closing a generator writes nothing, so to the
// store stop is the same as killing the clients.
func (f *fleet) join(tags ...string) (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var wg sync.WaitGroup
	for _, tag := range tags {
		g := f.open(tag)
		f.idsMu.Lock()
		client := len(f.calls)
		f.calls = append(f.calls, 0)
		f.idsMu.Unlock()
		wg.Go(func() {
			defer g.Close()
			for ids, live := make([]int64, 50), true; live; {
				n, err := g.FillContext(ctx, ids)
				f.idsMu.Lock()
				f.ids[tag] = append(f.ids[tag], ids[:n]...)
				if live = ctx.Err() == nil; !live {
					f.calls[client] = -1
				} else if err == nil {
					f.calls[client]++
				}
				f.idsMu.Unlock()
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
	stop = func() { cancel(); wg.Wait() }
	f.t.Cleanup(stop)
	return stop
}

// work waits until each running client has made so many more calls.
func (f *fleet) work(calls int) {
	f.t.Helper()
	snapshot := func() []int {
		f.idsMu.Lock()
		defer f.idsMu.Unlock()
		return slices.Clone(f.calls)
	}
	for client, before := range snapshot() {
		require.Eventually(f.t, func() bool { return before < 0 || snapshot()[client] >= before+calls }, 2*patience, 10*time.Millisecond)
	}
}

func duplicates(ids []int64) int {
	return len(ids) - len(slices.Compact(slices.Sorted(slices.Values(ids))))
}

// The primary is killed under load, and its replica lacks the last writes of every counter.
func TestFailoverLosesTheLastWrites(t *testing.T) {
	for kind, startPair := range pairs {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			for run := range *failovers {
				t.Run(fmt.Sprint(run), func(t *testing.T) { testLossyFailover(t, startPair(t), 10+7*run%60) })
			}
		})
	}
}

func testLossyFailover(t *testing.T, pair *testserver.Pair, lostCalls int) {
	f := &fleet{t: t, b: frontOf(pair), ids: map[string][]int64{}}
	var (
		surviving = []string{"surviving segments", "surviving tickets"}
		protected = append([]string{"segments", "tickets"}, surviving...)
		all       = append([]string{"ignoring segments", "ignoring tickets"}, protected...)
	)
	kill, stopSurvivors := f.join(all...), f.join(surviving...)
	checkGapless, checkLeaf := gaplessThroughFailover(t, f.b), leafThroughFailover(t, f.b)
	f.work(10)
	pair.HoldBack()
	checkGapless.lose()
	checkLeaf.lose()
	f.work(lostCalls)
	pair.FailOver()
	kill()
	stop := f.join(slices.Concat(all, protected)...)
	f.work(20)
	stop()
	stopSurvivors()

	var report []string
	for _, tag := range slices.Sorted(maps.Keys(f.ids)) {
		repeated := duplicates(f.ids[tag])
		report = append(report, fmt.Sprintf("%s %d/%d", tag, repeated, len(f.ids[tag])))
		if slices.Contains(protected, tag) {
			assert.Zero(t, repeated, tag)
			assert.Equal(t, 1, f.count(monotonic.EventCounterRaised, fmt.Sprintf("%q", tag)), "jumps of %s", tag)
		} else {
			assert.Positive(t, repeated, "%s show that writes were lost", tag)
		}
	}
	t.Log("duplicates:", strings.Join(report, ", "))
	checkGapless.verify()
	checkLeaf.verify()
}

// A bystander makes writes that a failover will lose, and checks what follows.
type bystander struct{ lose, verify func() }

func nextInTx(t *testing.T, db *sql.DB, g *counter.Tickets) (int64, error) {
	tx, err := db.BeginTx(t.Context(), nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // it has committed or failed already
	id, err := g.NextTx(t.Context(), tx)
	if err != nil {
		return 0, err
	}
	return id, tx.Commit()
}

func gaplessThroughFailover(t *testing.T, b backend) bystander {
	servers, opts := b.ticketServers(t), counter.TicketOptions{Create: true, Timeout: patience}
	survivor := tickets(t, servers, "invoices", opts)
	expect := func(g *counter.Tickets, want int64) {
		id, err := nextInTx(t, servers[0].DB, g)
		require.NoError(t, err)
		require.Equal(t, want, id)
	}
	expect(survivor, 1)
	return bystander{lose: func() { expect(survivor, 2) }, verify: func() {
		fresh := tickets(t, servers, "invoices", opts)
		for _, g := range []*counter.Tickets{survivor, fresh} {
			_, err := nextInTx(t, servers[0].DB, g)
			require.ErrorIs(t, err, counter.ErrLostWrites)
		}
		infos, err := counter.ListTickets(t.Context(), servers[0], nil)
		require.NoError(t, err)
		assert.Contains(t, infos, counter.Info{Tag: "invoices", Next: 2, Step: 1, InDoubt: true})
		require.NoError(t, counter.RaiseTickets(t.Context(), servers[0], "invoices", 3, &opts))
		expect(survivor, 3)
		expect(fresh, 4)
	}}
}

// Leaf knows nothing of checkpoints. What it took before a
// failover is not given out again, and it carries on from where the jump ends.
func leafThroughFailover(t *testing.T, b backend) bystander {
	opts := counter.SegmentOptions{Create: true}
	segments(t, b.store(t), "order", opts).Close()
	expect := func(want int64) {
		first, _, err := leafSegment(b.db(t), "leaf_alloc")
		require.NoError(t, err)
		require.Equal(t, want, first)
	}
	return bystander{lose: func() { expect(1001) }, verify: func() {
		expect(requireJump(t, 1001, next(t, segments(t, b.store(t), "order", opts))) + 1000)
	}}
}

// The old primary turns read-only and keeps its connections, which the pools would use for ever.
func TestSwitchover(t *testing.T) {
	for kind, startPair := range pairs {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			pair := startPair(t)
			f := &fleet{t: t, b: frontOf(pair), ids: map[string][]int64{}}
			stop := f.join("segments", "tickets", "ignoring segments", "ignoring tickets")
			f.work(10)
			pair.SwitchOver()
			f.work(20)
			stop()
			for tag, ids := range f.ids {
				assert.Zero(t, duplicates(ids), tag)
			}
		})
	}
}
