package worker_test

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
	"github.com/idkit/idkit/worker"
)

func TestFreeNodeIsTakenAndReusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := newStore(), &worker.Options{FirstNode: 32, NodeCount: 3}
		var generators []*snowflake.Generator
		for node := 32; node < 35; node++ {
			g := start(t, worker.NewLease(store, opts), nil)
			assert.Equal(t, node, layout.Node(next(t, g)))
			generators = append(generators, g)
		}
		err := refusal(worker.NewLease(store, opts), nil)
		require.ErrorIs(t, err, worker.ErrTaken)
		assert.ErrorContains(t, err, "every node is taken: of nodes 32 to 34, 3 are held")

		time.Sleep(time.Minute)
		last := next(t, generators[1])
		require.NoError(t, generators[1].Close())
		id := next(t, start(t, worker.NewLease(store, opts), nil))
		assert.Equal(t, 33, layout.Node(id))
		assert.Equal(t, time.Millisecond, layout.Time(id).Sub(layout.Time(last)))
	})
}

func TestNamespaceHasOneLayout(t *testing.T) {
	store := newStore()
	first, err := tsid.NewLeased(tsid.DefaultLayout(), worker.NewLease(store, nil), nil)
	require.NoError(t, err)
	defer first.Close()
	_, err = first.Next()
	require.NoError(t, err)

	assert.ErrorContains(t, refusal(worker.NewLease(store, nil), nil), "use another namespace")
	other := start(t, worker.NewLease(store, &worker.Options{Namespace: "other"}), nil)
	assert.Equal(t, 0, layout.Node(next(t, other)))
}

func TestFixedCollisionNamesTheHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore()
		start(t, worker.NewFixed(store, 7, &worker.Options{Host: "web-7", Label: "eu"}), nil)
		for _, host := range []string{"web-7", "other"} {
			err := refusal(worker.NewFixed(store, 7, &worker.Options{Host: host}), nil)
			require.ErrorIs(t, err, worker.ErrTaken)
			assert.Regexp(t, `node 7 is held by process \d+ on "web-7" in "eu"`, err)
		}

		n := list(t, store)[0]
		assert.Equal(t, []any{7, true, "web-7", "eu", os.Getpid()}, []any{n.Node, n.Held, n.Host, n.Label, n.PID})
		assert.WithinDuration(t, time.Now().Add(30*time.Second), n.Expires, time.Second)
	})
}

func TestBadOptionsAreRefusedBeforeAnyCall(t *testing.T) {
	store := &link{Store: newStore()}
	for want, lease := range map[string]*worker.Lease{
		"the store is nil":               worker.NewLease(nil, nil),
		`the namespace is "../x"`:        worker.NewLease(store, &worker.Options{Namespace: "../x"}),
		`the namespace is "Tenant"`:      worker.NewLease(store, &worker.Options{Namespace: "Tenant"}),
		"node -1 does not fit":           worker.NewLease(store, &worker.Options{FirstNode: -1}),
		"25 nodes from node 1000":        worker.NewLease(store, &worker.Options{FirstNode: 1000, NodeCount: 25}),
		"-1 nodes":                       worker.NewLease(store, &worker.Options{NodeCount: -1}),
		"the TTL is 30ns":                worker.NewLease(store, &worker.Options{TTL: 30}),
		"the window is -1s":              worker.NewLease(store, &worker.Options{Window: -time.Second}),
		"the timeout is -1s":             worker.NewLease(store, &worker.Options{Timeout: -time.Second}),
		`the host is "a\x1b"`:            worker.NewLease(store, &worker.Options{Host: "a\x1b"}),
		"the label is":                   worker.NewLease(store, &worker.Options{Label: strings.Repeat("x", 256)}),
		"node 1024 does not fit":         worker.NewFixed(store, 1024, nil),
		"7 is not among nodes 8 to 1023": worker.NewFixed(store, 7, &worker.Options{FirstNode: 8}),
		"no standby":                     worker.NewFixed(store, 7, &worker.Options{Standby: true}),
	} {
		assert.ErrorContains(t, refusal(lease, nil), want)
	}
	assert.Zero(t, store.calls.Load())
}

func TestLeaseServesOneGenerator(t *testing.T) {
	lease := worker.NewLease(newStore(), nil)
	g := start(t, lease, nil)
	assert.ErrorContains(t, refusal(lease, nil), "each generator needs its own")
	next(t, g)
}

func TestSecondCloseWaitsUntilTheNodeIsFree(t *testing.T) {
	store := newReplicated(worker.Lineage{})
	g, _ := startStepped(t, worker.NewLease(store, nil))
	heldAfterSecondClose := make(chan bool)
	store.beforeWrite(func() { // in the first Close
		go func() {
			assert.NoError(t, g.Close())
			nodes, err := worker.List(t.Context(), store, nil)
			heldAfterSecondClose <- err != nil || nodes[0].Held
		}()
		time.Sleep(20 * time.Millisecond) // a wait for a mutex would stop synctest's clock
	})
	require.NoError(t, g.Close())
	assert.False(t, <-heldAfterSecondClose)
}

func TestLeadGrowsAndNextDoesNoIO(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		g := start(t, worker.NewLease(store, nil), nil)
		assert.Equal(t, 250*time.Millisecond, time.Until(g.Status().LeaseUntil))
		time.Sleep(5 * time.Second)
		assert.InDelta(t, 4, time.Until(g.Status().LeaseUntil).Seconds(), 1.25)
		time.Sleep(63 * time.Second)

		before := store.calls.Load()
		for range 6000 {
			next(t, g)
			time.Sleep(10 * time.Millisecond)
			require.InDelta(t, 25, time.Until(g.Status().LeaseUntil).Seconds(), 5.001)
		}
		assert.EqualValues(t, 2*6, store.calls.Load()-before, "a read and a write every 10 s")
	})
}

func TestOutageIsRiddenOutThenRecoveredFrom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		g := start(t, worker.NewLease(store, &worker.Options{Window: 5 * time.Minute}), nil)
		time.Sleep(10 * time.Minute)
		store.down.Store(true)

		time.Sleep(4*time.Minute + 49*time.Second)
		last := next(t, g)
		assert.False(t, list(t, store.Store)[0].Held)
		bystander := start(t, worker.NewLease(store.Store, nil), nil)
		assert.Equal(t, 1, layout.Node(next(t, bystander)), "node 0's mark has not passed")

		time.Sleep(12 * time.Second)
		asked := time.Now()
		_, err := g.Next()
		require.ErrorIs(t, err, monotonic.ErrNoLease)
		require.ErrorIs(t, err, errDown)
		assert.LessOrEqual(t, time.Since(asked), 10*time.Millisecond, "a known outage fails promptly")

		successor := start(t, worker.NewLease(store.Store, nil), nil)
		assert.Equal(t, 0, layout.Node(next(t, successor)))
		store.down.Store(false)
		time.Sleep(2 * time.Second)
		id := next(t, g)
		assert.Equal(t, 2, layout.Node(id))
		assert.Greater(t, id, last)
	})
}

func TestIdleGeneratorRecoversFromALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		g := start(t, worker.NewFixed(store, 3, nil), nil)
		store.down.Store(true)
		time.Sleep(time.Hour)
		store.down.Store(false)
		time.Sleep(2 * time.Second)

		// A health check is demand enough, or an unready server would never get traffic.
		g.Status()
		synctest.Wait()
		require.NoError(t, g.Status().Err)
		assert.Equal(t, 3, layout.Node(next(t, g)))
	})
}

func TestUnacknowledgedWriteGrantsNothingAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		g := start(t, worker.NewLease(store, nil), nil)
		until := g.Status().LeaseUntil
		store.losesAcks.Store(true)
		time.Sleep(5 * time.Second)
		assert.Equal(t, until, g.Status().LeaseUntil)
		assert.True(t, list(t, store)[0].Mark.After(time.Now()))

		store.losesAcks.Store(false)
		time.Sleep(2 * time.Second)
		assert.Equal(t, 0, layout.Node(next(t, g)))

		store.losesAcks.Store(true)
		time.Sleep(5 * time.Second)
		store.losesAcks.Store(false)
		require.NoError(t, g.Close())
		assert.False(t, list(t, store)[0].Held)
	})
}

// A clone has its original's memory, so the two differ first in their next writes.
func TestWriteByACloneIsNotAdopted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		g := start(t, worker.NewLease(store, nil), nil)
		s, err := store.Read(t.Context(), worker.Query{Namespace: layoutNamespace, Key: "0"})
		require.NoError(t, err)
		require.NoError(t, store.Write(t.Context(), worker.Change{
			Namespace: layoutNamespace, Key: "0", Version: s.Entries[0].Version, Data: s.Entries[0].Data, Hold: time.Hour,
		}))
		time.Sleep(time.Second)
		assert.Equal(t, 1, layout.Node(next(t, g)))
	})
}

func TestLateReleaseLeavesTheSuccessorAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &link{Store: newStore()}
		old := start(t, worker.NewLease(store, nil), nil)
		next(t, old)
		store.down.Store(true)
		time.Sleep(time.Minute)
		start(t, worker.NewLease(store.Store, nil), nil)
		before := list(t, store.Store)
		store.down.Store(false)
		require.NoError(t, old.Close())
		assert.Equal(t, before, list(t, store))
	})
}

func TestClockIsCheckedAgainstTheStores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore()
		for offset, want := range map[time.Duration]string{11 * time.Second: "11s ahead of", -11 * time.Second: "11s behind"} {
			err := refusal(worker.NewLease(store, nil), &snowflake.Options{Clock: clockOffBy(offset)})
			require.ErrorIs(t, err, worker.ErrClockSkew)
			assert.ErrorContains(t, err, want)
		}
		assert.Empty(t, list(t, store))

		clock := clockOffBy(10 * time.Second)
		g := start(t, worker.NewLease(store, nil), &snowflake.Options{Clock: clock})
		clock.set(year)
		_, err := g.Next()
		require.ErrorIs(t, err, monotonic.ErrNoLease)
		require.ErrorIs(t, err, worker.ErrClockSkew)
		time.Sleep(time.Minute)
		assert.True(t, list(t, store)[0].Mark.Before(time.Now()))
	})
}

func TestIdleGeneratorOutlastsALeapOfTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, watched := range []bool{false, true} {
			store, clock := newClocklessStore(), clockOffBy(0)
			g := start(t, worker.NewLease(store, nil), &snowflake.Options{Clock: clock})
			clock.set(year)
			if watched { // which makes the lease follow the leap
				g.Status()
			}
			time.Sleep(time.Minute)
			assert.Equal(t, watched, time.Until(list(t, store)[0].Mark) > time.Hour)
			clock.set(0)
			assert.WithinDuration(t, time.Now(), layout.Time(next(t, g)), time.Second)
		}
	})
}

func TestStandby(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, clock, moves := newStore(), clockOffBy(0), 0
		g := start(t, worker.NewLease(store, &worker.Options{Standby: true, NodeCount: 3}), &snowflake.Options{
			Clock: clock,
			Observer: func(e monotonic.Event) {
				if e.Kind == monotonic.EventStandby {
					moves++
				}
			},
		})
		last := next(t, g)
		for node := 1; node <= 2; node++ {
			clock.set(time.Duration(node) * -time.Minute)
			id := next(t, g)
			assert.Equal(t, []int{node, node}, []int{layout.Node(id), moves})
			assert.Less(t, id, last)
			time.Sleep(time.Second)
			left := list(t, store)[node-1]
			assert.False(t, left.Held)
			assert.False(t, left.Mark.Before(layout.Time(last)))
			last = next(t, g)
		}

		clock.set(-time.Hour) // no node's mark is behind this
		_, err := g.Next()
		require.ErrorIs(t, err, monotonic.ErrClockRollback)
		time.Sleep(time.Minute)
		assert.True(t, list(t, store)[2].Held)
		clock.set(-2 * time.Minute)
		time.Sleep(2 * time.Second)
		assert.Greater(t, next(t, g), last)
	})
}

func TestStandbyIsOptIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, clock := newStore(), clockOffBy(0)
		g := start(t, worker.NewLease(store, nil), &snowflake.Options{Clock: clock})
		next(t, g)
		clock.set(-time.Minute)
		_, err := g.Next()
		require.ErrorIs(t, err, monotonic.ErrClockRollback)
		time.Sleep(time.Second)
		assert.Len(t, list(t, store), 1)
	})
}

func BenchmarkNext(b *testing.B) {
	// A sequence this long never fills, so the generator's own speed shows.
	wide, err := snowflake.NewLayout(layout.Epoch(), time.Millisecond, "time41+node2+sequence20")
	require.NoError(b, err)
	fixed, err := snowflake.NewGenerator(wide, 0, nil)
	require.NoError(b, err)
	leased, err := snowflake.NewLeased(wide, worker.NewLease(worker.NewFolderStore(b.TempDir()), nil), nil)
	require.NoError(b, err)
	defer leased.Close()
	for i, g := range []*snowflake.Generator{fixed, leased} {
		b.Run([]string{"fixed", "leased"}[i], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := g.Next(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// twitterNamespace is where the default namespace has the nodes of Twitter's layout.
const twitterNamespace = "layout-079e0d223d86"

func TestTheDefaultNamespaceSharesItsLayoutsNodes(t *testing.T) {
	store := worker.NewFolderStore(t.TempDir())
	renamed, err := snowflake.NewLayout(snowflake.Twitter().Epoch(), time.Millisecond, "time41+node10+sequence12")
	require.NoError(t, err)
	for want, holder := range []struct {
		layout    snowflake.Layout
		namespace string
	}{{snowflake.Twitter(), twitterNamespace}, {snowflake.Twitter(), ""}, {renamed, ""}, {renamed, twitterNamespace}} {
		g, err := snowflake.NewLeased(holder.layout, worker.NewLease(store, &worker.Options{Namespace: holder.namespace}).TakeLowest(), nil)
		require.NoError(t, err)
		defer g.Close()
		assert.Equal(t, want, g.Status().Node)
	}
}
