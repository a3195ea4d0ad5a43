package worker_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/internal/memstore"
)

// defaultWait is the default Window and MaxDrift together.
const defaultWait = 40 * time.Second

// A replicated store sends each call to its present primary.
type replicated struct {
	primary atomic.Pointer[memstore.Store]
	hook    atomic.Pointer[func()]
}

// beforeWrite makes hook run once, before the next write.
func (r *replicated) beforeWrite(hook func()) { r.hook.Store(&hook) }

func newReplicated(lineage worker.Lineage) *replicated {
	r := &replicated{}
	r.promote(newStore(), lineage)
	return r
}

func (r *replicated) replica() *memstore.Store { return r.primary.Load().Clone() }

func (r *replicated) promote(replica *memstore.Store, lineage worker.Lineage) {
	replica.Lineage = lineage
	r.primary.Store(replica)
}

func (r *replicated) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	return r.primary.Load().Read(ctx, q)
}

func (r *replicated) Write(ctx context.Context, c worker.Change) error {
	if hook := r.hook.Swap(nil); hook != nil {
		(*hook)()
		ctx = context.WithoutCancel(ctx) // a request that has been sent outlives its deadline
	}
	return r.primary.Load().Write(ctx, c)
}

// copyNamed is the Lineage.Copy of a store that knows each copy of its data by a name.
func copyNamed(name string) func(string) (string, bool) {
	return func(recorded string) (string, bool) { return name, name != "" && recorded != "" && name != recorded }
}

type eventLog struct {
	mu     sync.Mutex
	events []monotonic.Event
}

func (l *eventLog) add(e monotonic.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, e)
}

func (l *eventLog) only(t *testing.T, kind monotonic.EventKind) monotonic.Event {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	require.Len(t, l.events, 1)
	require.Equal(t, kind, l.events[0].Kind)
	return l.events[0]
}

// quietLease is a lease whose events are not logged.
func quietLease(store worker.Store, opts worker.Options) *worker.Lease {
	opts.Observer = func(monotonic.Event) {}
	return worker.NewLease(store, &opts)
}

// waitToStart returns how long a new generator's constructor takes.
func waitToStart(t *testing.T, store worker.Store) time.Duration {
	t.Helper()
	began := time.Now()
	require.NoError(t, refusal(quietLease(store, worker.Options{FailoverWait: time.Hour}), nil))
	return time.Since(began)
}

func TestLostClaimOfADeadHolderIsOutwaited(t *testing.T) {
	for name, x := range map[string]struct {
		before, after worker.Lineage
		empty         bool
	}{
		"a new ID": {before: worker.Lineage{ID: "a"}, after: worker.Lineage{ID: "b"}},
		"an old server, as in a blue/green switch": {before: worker.Lineage{ID: "a"}, after: worker.Lineage{ID: "b", Age: time.Hour}},
		"a restored dump":                          {before: worker.Lineage{ID: "a", Copy: copyNamed("1")}, after: worker.Lineage{ID: "a", Copy: copyNamed("2"), Age: time.Hour}},
		"a term that fell":                         {before: worker.Lineage{ID: "a", Term: 5}, after: worker.Lineage{ID: "a", Term: 2}},
		"an empty, promoted copy":                  {before: worker.Lineage{ID: "a"}, after: worker.Lineage{ID: "b", Inherited: true}, empty: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, replica := newReplicated(x.before), newStore()
				require.Zero(t, waitToStart(t, store))
				if !x.empty {
					replica = store.replica()
				}
				lost, err := crashAfter(time.Minute, store, worker.NewLease(store, nil).TakeLowest(), clockOffBy(9*time.Second))
				require.NoError(t, err)
				store.promote(replica, x.after)

				var log eventLog
				failedOver := time.Now()
				g := start(t, worker.NewLease(store, &worker.Options{Observer: log.add}), nil)
				assert.Equal(t, defaultWait, time.Since(failedOver))
				assert.Equal(t, defaultWait, log.only(t, monotonic.EventLostWrites).Gap)
				assert.Equal(t, 0, g.Status().Node)
				assert.Greater(t, next(t, g), lost[len(lost)-1])
				assert.Zero(t, waitToStart(t, store), "the wait comes once")
			})
		})
	}
}

func TestWaitCoversTheLongestWindowOfAnyHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a"})
		require.NoError(t, refusal(worker.NewLease(store, &worker.Options{FirstNode: 9, Window: 10 * time.Minute}), nil))
		store.promote(store.replica(), worker.Lineage{ID: "b"})

		began := time.Now()
		err := refusal(quietLease(store, worker.Options{}), nil)
		require.ErrorIs(t, err, worker.ErrLostWrites)
		assert.ErrorContains(t, err, "10m10s")
		assert.Zero(t, time.Since(began), "a wait beyond FailoverWait is refused at once")
		assert.Equal(t, 610*time.Second, waitToStart(t, store))
	})
}

func TestAgeSparesOnlyAFirstWaitAndResumeEndsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a", Inherited: true, Age: time.Hour})
		assert.Zero(t, waitToStart(t, store))
		store.promote(store.replica(), worker.Lineage{ID: "b", Age: time.Hour})
		assert.Equal(t, defaultWait, waitToStart(t, store), "clients were switched to a server that was set up long ago")

		store.promote(store.replica(), worker.Lineage{ID: "c"})
		require.ErrorIs(t, refusal(quietLease(store, worker.Options{FailoverWait: -1}), nil), worker.ErrLostWrites)
		time.AfterFunc(2500*time.Millisecond, func() { assert.NoError(t, worker.Resume(t.Context(), store, nil)) })
		assert.Equal(t, 3*time.Second, waitToStart(t, store))
	})
}

func TestContextBoundsTheStartAndNotTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a"})
		ctx, cancel := context.WithCancel(t.Context())
		g := start(t, quietLease(store, worker.Options{}).StartWithin(ctx), nil)
		cancel()
		time.Sleep(time.Hour)
		next(t, g)

		store.promote(store.replica(), worker.Lineage{ID: "b"})
		ctx, cancel = context.WithTimeout(t.Context(), 1230*time.Millisecond)
		defer cancel()
		began := time.Now()
		err := refusal(quietLease(store, worker.Options{}).StartWithin(ctx), nil)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.ErrorIs(t, err, worker.ErrLostWrites)
		assert.Equal(t, 1250*time.Millisecond, time.Since(began))
	})
}

func TestRunningHolderServesThroughAFailover(t *testing.T) {
	for name, x := range map[string]struct{ before, after worker.Lineage }{
		"a new ID":             {worker.Lineage{ID: "a"}, worker.Lineage{ID: "b"}},
		"a revision that fell": {worker.Lineage{Revision: 9}, worker.Lineage{Revision: 3}},
		"a new copy":           {worker.Lineage{ID: "a", Copy: copyNamed("1")}, worker.Lineage{ID: "a", Copy: copyNamed("2")}},
		"only its own version": {},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store := newReplicated(x.before)
				replica := store.replica()
				var log eventLog
				g := start(t, worker.NewLease(store, &worker.Options{Observer: log.add}), nil)
				time.Sleep(time.Minute)
				if x.before.Revision != 0 || x.before.Copy != nil {
					replica = store.replica()
				}
				store.promote(replica, x.after)
				for range 11 {
					time.Sleep(time.Second)
					assert.Equal(t, 0, layout.Node(next(t, g)))
				}
				assert.Equal(t, defaultWait, log.only(t, monotonic.EventLostWrites).Gap)
				assert.True(t, list(t, store)[0].Held, "it has put its record back")
				assert.Greater(t, waitToStart(t, store), defaultWait-11*time.Second, "it has told the others")
			})
		})
	}
}

// The holder's record is as it left it, but only because its rival's claim was lost.
func TestPausedHolderGivesUpItsNodeAfterAFailover(t *testing.T) {
	for _, pausedInAWrite := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			store := newReplicated(worker.Lineage{ID: "a"})
			old, step := startStepped(t, quietLease(store, worker.Options{}))
			time.Sleep(100 * time.Millisecond) // so that its next write moves the mark
			var rival *snowflake.Generator
			pause := func() {
				replica := store.replica()
				time.Sleep(time.Minute)
				rival, _ = startStepped(t, quietLease(store, worker.Options{}))
				store.promote(replica, worker.Lineage{ID: "b"})
			}
			if pausedInAWrite {
				store.beforeWrite(pause)
			} else {
				pause()
			}
			until := old.Status().LeaseUntil
			for range 3 {
				step()
				assert.Equal(t, until, old.Status().LeaseUntil)
			}
			require.Equal(t, 0, layout.Node(next(t, rival)))
			_, err := old.Next()
			require.ErrorIs(t, err, worker.ErrLostWrites)

			time.Sleep(defaultWait)
			step()
			next(t, old)
		})
	}
}

// The rival's claim has the version that the holder's lost write had.
func TestLateReleaseAfterAFailoverLeavesTheRivalAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a"})
		waitToStart(t, store)
		replica := store.replica()
		old, _ := startStepped(t, quietLease(store, worker.Options{}))
		store.promote(replica, worker.Lineage{ID: "b"})
		startStepped(t, quietLease(store, worker.Options{}))
		before := list(t, store)

		require.NoError(t, old.Close())
		assert.Equal(t, before, list(t, store))
	})
}

func TestClaimThatReachesAServerWithoutItsLayoutStopsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a"})
		require.NoError(t, refusal(worker.NewFixed(store, 9, nil), nil))
		store.beforeWrite(func() { store.promote(newStore(), worker.Lineage{ID: "b", Inherited: true}) })
		require.ErrorIs(t, refusal(quietLease(store, worker.Options{FailoverWait: -1}), nil), worker.ErrLostWrites)
		require.NoError(t, worker.Resume(t.Context(), store, nil))
		assert.Zero(t, waitToStart(t, store))
	})
}

func TestRestoredFolderIsNoticedByAHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		var log eventLog
		g := start(t, worker.NewLease(worker.NewFolderStore(dir), &worker.Options{Observer: log.add}), nil)
		path := filepath.Join(dir, layoutNamespace, "0.state")
		backup, err := os.ReadFile(path)
		require.NoError(t, err)
		time.Sleep(5 * time.Second)
		synctest.Wait()
		require.NoError(t, os.WriteFile(path, backup, 0o600))
		time.Sleep(2 * time.Second)

		assert.Equal(t, 20500*time.Millisecond, log.only(t, monotonic.EventLostWrites).Gap)
		assert.Equal(t, 0, layout.Node(next(t, g)))
		assert.InDelta(t, 19.5, waitToStart(t, worker.NewFolderStore(dir)).Seconds(), 1)
	})
}

// A clock that is far out must neither skip the wait nor make it endless for the others.
func TestWrongClockThatNoticesALossOnAStoreWithNoClock(t *testing.T) {
	for _, offset := range []time.Duration{-time.Hour, year} {
		synctest.Test(t, func(t *testing.T) {
			store := newReplicated(worker.Lineage{ID: "a"})
			waitToStart(t, store)
			replica := store.replica()
			replica.HideClock = true
			store.promote(replica, worker.Lineage{ID: "b"})
			err := refusal(quietLease(store, worker.Options{FailoverWait: -1}), &snowflake.Options{Clock: clockOffBy(offset)})
			require.ErrorIs(t, err, worker.ErrLostWrites)
			assert.Equal(t, defaultWait, waitToStart(t, store), offset)
		})
	}
}

// confined is a client that may write only its own namespace.
type confined struct{ worker.Store }

func (c confined) Write(ctx context.Context, change worker.Change) error {
	if change.Namespace == "_lineage" {
		return fs.ErrPermission
	}
	return c.Store.Write(ctx, change)
}

func TestAccountThatCannotRecordFailoversIsRefused(t *testing.T) {
	err := refusal(worker.NewLease(confined{newReplicated(worker.Lineage{ID: "a"})}, nil), nil)
	require.ErrorIs(t, err, fs.ErrPermission)
	assert.ErrorContains(t, err, "the right to read and write the namespace _lineage")
}

func TestStoresRiskIsToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log eventLog
		g := start(t, worker.NewLease(newReplicated(worker.Lineage{Risk: "fsync is off"}), &worker.Options{Observer: log.add}), nil)
		time.Sleep(5 * time.Minute)
		next(t, g)
		assert.Contains(t, log.only(t, monotonic.EventUnprotected).Detail, "fsync is off")
	})
}

func TestClientThatIsNotToldTheIDCausesNoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{})
		for _, id := range []string{"a", "", "a"} {
			store.promote(store.replica(), worker.Lineage{ID: id})
			assert.Zero(t, waitToStart(t, store))
		}
	})
}

func TestFirstAppearanceOfACopyIsNoLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{})
		for _, name := range []string{"", "1", "", "1"} {
			store.promote(store.replica(), worker.Lineage{ID: "a", Copy: copyNamed(name)})
			assert.Zero(t, waitToStart(t, store))
		}
		recorded, err := store.Read(t.Context(), worker.Query{Namespace: "_lineage", Key: "store"})
		require.NoError(t, err)
		assert.Equal(t, []worker.Entry{{Key: "store", Version: 1, Data: `{"format":1,"id":"a"}`}}, recorded.Entries,
			"a program that knows of no copies must see no change")

		store.promote(store.replica(), worker.Lineage{ID: "a", Copy: copyNamed("2")})
		require.NoError(t, worker.Resume(t.Context(), store, nil))
		assert.Zero(t, waitToStart(t, store))
	})
}

// A later restore must be judged against the description that the store gave last.
func TestNewDescriptionOfTheSameCopyIsRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{})
		for _, name := range []string{"1", "2", "2"} {
			store.promote(store.replica(), worker.Lineage{ID: "a", Copy: func(string) (string, bool) { return name, false }})
			assert.Zero(t, waitToStart(t, store))
		}
		recorded, err := store.Read(t.Context(), worker.Query{Namespace: "_lineage", Key: "copy"})
		require.NoError(t, err)
		assert.Equal(t, []worker.Entry{{Key: "copy", Version: 2, Data: `{"format":1,"copy":"2"}`}}, recorded.Entries)
	})
}

// The wait after a failover outlasts a lost window only if its mark is within the horizon.
func TestClockThatStepsDuringACallPutsNoMarkPastTheHorizon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := clockOffBy(0)
		store := &steppingStore{newStore(), clock}
		require.NoError(t, refusal(worker.NewLease(store.Store, nil), nil))
		lease := worker.NewLease(store, nil).TakeLowest()
		var keeper worker.Stepper
		lease.Simulate(nil, func(s worker.Stepper) func() { keeper = s; return func() {} })
		start(t, lease, &snowflake.Options{Clock: clock})
		for range 3 {
			assert.LessOrEqual(t, time.Until(list(t, store.Store)[0].Mark), defaultWait)
			clock.set(0)
			keeper.Step(t.Context())
		}
	})
}

// A steppingStore sets its client's clock five minutes ahead during each read.
type steppingStore struct {
	worker.Store
	clock *skewedClock
}

func (s *steppingStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	s.clock.set(5 * time.Minute)
	return s.Store.Read(ctx, q)
}

func TestDamagedLineageRecordCountsAsALoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a"})
		waitToStart(t, store)
		require.NoError(t, store.Write(t.Context(), worker.Change{Namespace: "_lineage", Key: "store", Version: 1, Data: "{"}))
		assert.Equal(t, defaultWait, waitToStart(t, store))
	})
}

func TestReserveFailsWhileALostClaimMayBeInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newReplicated(worker.Lineage{ID: "a"})
		require.Zero(t, waitToStart(t, store))
		time.Sleep(time.Minute)
		replica := store.replica()
		g := start(t, quietLease(store, worker.Options{}), nil)
		time.Sleep(time.Minute)
		store.promote(replica, worker.Lineage{ID: "b"})

		reserve := func() error { return worker.Reserve(t.Context(), store, layout, "old", []int{0}, nil) }
		require.ErrorIs(t, reserve(), worker.ErrLostWrites)
		assert.True(t, list(t, store)[0].Reserved)
		assert.Equal(t, 0, layout.Node(next(t, g)))

		time.Sleep(defaultWait + 2*time.Second)
		require.NoError(t, reserve())
		assert.NotEqual(t, 0, layout.Node(next(t, g)))
	})
}
