package worker_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/nodespace"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/internal/memstore"
)

const year = 365 * 24 * time.Hour

// layout has 1,024 nodes, and an epoch before the start of a synctest bubble.
var layout, _ = snowflake.NewLayout(time.Date(1998, 1, 1, 0, 0, 0, 0, time.UTC), time.Millisecond, "time41+node10+sequence12")

// A skewedClock is the system's, off by a settable amount.
type skewedClock struct{ offset atomic.Int64 }

func clockOffBy(d time.Duration) *skewedClock {
	c := &skewedClock{}
	c.set(d)
	return c
}

func (c *skewedClock) set(d time.Duration) { c.offset.Store(int64(d)) }
func (c *skewedClock) Now() time.Time      { return time.Now().Add(time.Duration(c.offset.Load())) }
func (*skewedClock) Sleep(d time.Duration) { time.Sleep(d) }

func newStore() *memstore.Store { return memstore.New(time.Now) }

func newClocklessStore() *memstore.Store {
	s := newStore()
	s.HideClock = true
	return s
}

var errDown = errors.New("the store is down")

// A link is one process's way to a store.
type link struct {
	worker.Store
	down, losesAcks atomic.Bool
	calls           atomic.Int64
}

func (l *link) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	if l.calls.Add(1); l.down.Load() {
		return worker.Snapshot{}, errDown
	}
	return l.Store.Read(ctx, q)
}

func (l *link) Write(ctx context.Context, c worker.Change) error {
	if l.calls.Add(1); l.down.Load() {
		return errDown
	}
	if err := l.Store.Write(ctx, c); err != nil || !l.losesAcks.Load() {
		return err
	}
	return errDown
}

// layoutNamespace is where the default namespace has the nodes of layout.
var layoutNamespace = nodespace.Of(layout.String())

// start returns a generator on the lowest of the best nodes, and closes it when the test ends.
func start(t *testing.T, lease *worker.Lease, opts *snowflake.Options) *snowflake.Generator {
	t.Helper()
	g, err := snowflake.NewLeased(layout, lease.TakeLowest(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

func refusal(lease *worker.Lease, opts *snowflake.Options) error {
	g, err := snowflake.NewLeased(layout, lease.TakeLowest(), opts)
	if err == nil {
		g.Close()
	}
	return err
}

func next(t *testing.T, g *snowflake.Generator) snowflake.ID {
	t.Helper()
	id, err := g.Next()
	require.NoError(t, err)
	return id
}

// crashAfter runs a process that issues IDs for some time and dies. It returns
// them, and the error that ended it sooner.
func crashAfter(life time.Duration, store worker.Store, lease *worker.Lease, clock *skewedClock) (ids []snowflake.ID, err error) {
	defer worker.DropLocks(store)
	var keeper worker.Stepper
	lease.Simulate(nil, func(s worker.Stepper) func() { keeper = s; return nil })
	g, err := snowflake.NewLeased(layout, lease, &snowflake.Options{Clock: clock})
	if err != nil {
		return nil, err
	}
	for end, due := time.Now().Add(life), time.Now().Add(80*time.Millisecond); ; time.Sleep(10 * time.Millisecond) {
		if time.Until(due) <= 0 {
			due = time.Now().Add(keeper.Step(context.Background()))
		}
		id, err := g.Next()
		if err != nil {
			return ids, err
		}
		if ids = append(ids, id); time.Until(end) <= 0 {
			return ids, nil
		}
	}
}

func list(t *testing.T, store worker.Store) []worker.Node {
	t.Helper()
	nodes, err := worker.List(t.Context(), store, nil)
	require.NoError(t, err)
	return nodes
}
