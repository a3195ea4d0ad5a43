package counter_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
	"github.com/idkit/idkit/monotonic"
)

const million = 1_000_000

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

func (j *journal) details(kind monotonic.EventKind) (details []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.events {
		if e.Kind == kind {
			details = append(details, e.Detail)
		}
	}
	return details
}

// options create the tag with segments of 100, and are otherwise the defaults.
func (j *journal) options() *counter.SegmentOptions {
	return &counter.SegmentOptions{Create: true, Step: 100, MaxStep: 100, Observer: j.observe}
}

// lagging returns a store, a generator that has taken the IDs up to 300 from it, and a
// replica of the store that knows only of those up to 100.
func lagging(t *testing.T, opts *counter.SegmentOptions) (*memcounter.Store, *counter.Segments, memcounter.Backup) {
	store := memcounter.New()
	g := open(t, store, opts)
	replica := store.Backup()
	draw(t, g, 150)
	synctest.Wait()
	return store, g, replica
}

func TestNewClientsJumpOnceAfterAFailover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		store, dead, replica := lagging(t, j.options())
		dead.Close()
		store.FailOver(replica)

		var wg sync.WaitGroup
		firsts := make([]int64, 8)
		for i := range firsts {
			wg.Go(func() { firsts[i] = draw(t, open(t, store, j.options()), 1) })
		}
		wg.Wait()
		assert.EqualValues(t, million+101, slices.Min(firsts))
		assert.EqualValues(t, million+801, slices.Max(firsts))
		assert.Equal(t, []string{`counter "t": the counter jumps from 101 to 1000101, past the IDs that may have been lost`},
			j.details(monotonic.EventCounterRaised))
		assert.Contains(t, strings.Join(j.details(monotonic.EventLostWrites), "\n"), "history has changed")
		assert.Empty(t, j.details(monotonic.EventUnprotected))
	})
}

func TestSurvivorJumpsFromTheValueThatItHasSeen(t *testing.T) {
	for name, lose := range map[string]func(*memcounter.Store, memcounter.Backup){
		"failover":                    (*memcounter.Store).FailOver,
		"restore in the same history": (*memcounter.Store).Restore,
		"failover that loses the tag": func(s *memcounter.Store, _ memcounter.Backup) { s.FailOver(memcounter.New().Backup()) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				opts := new(journal).options()
				opts.Margin = 50
				store, g, replica := lagging(t, opts)
				lose(store, replica)
				assert.EqualValues(t, 300, draw(t, g, 150))
				assert.EqualValues(t, 351, draw(t, g, 1))
				assert.Greater(t, draw(t, open(t, store, opts), 1), int64(450))
			})
		})
	}
}

// A hookedStore lets a test fail or disturb the writes.
type hookedStore struct {
	*memcounter.Store
	beforeAdvance func() error
	swapErr       error
}

func (s *hookedStore) Advance(ctx context.Context, from counter.State, next int64) (bool, error) {
	if s.beforeAdvance != nil {
		if err := s.beforeAdvance(); err != nil {
			return false, err
		}
	}
	return s.Store.Advance(ctx, from, next)
}

func (s *hookedStore) SwapCheckpoint(ctx context.Context, from counter.State, next counter.Checkpoint) (bool, error) {
	if s.swapErr != nil {
		return false, s.swapErr
	}
	return s.Store.SwapCheckpoint(ctx, from, next)
}

func TestJumpOutlivesTheClientThatBeganIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var j journal
		store, _, replica := lagging(t, j.options())
		store.FailOver(replica)
		_, err := counter.NewSegments(t.Context(), &hookedStore{Store: store, beforeAdvance: func() error { return errDown }}, "t", j.options())
		require.ErrorIs(t, err, errDown)
		assert.EqualValues(t, million+101, draw(t, open(t, store, j.options()), 1))
		assert.Len(t, j.details(monotonic.EventCounterRaised), 1)
	})
}

func TestLossBetweenAReadAndItsWrite(t *testing.T) {
	for name, lose := range losses {
		synctest.Test(t, func(t *testing.T) {
			opts, store := new(journal).options(), memcounter.New()
			open(t, store, opts)
			var once sync.Once
			var rival int64
			g := open(t, &hookedStore{Store: store, beforeAdvance: func() error {
				once.Do(func() {
					backup := store.Backup()
					rival = draw(t, open(t, store, opts), 1)
					lose(store, backup)
				})
				return nil
			}}, opts)
			assert.EqualValues(t, 101, rival)
			assert.InDelta(t, million+101, draw(t, g, 1), 200, name)
		})
	}
}

func TestCounterThatMayNotJumpWaitsToBeRaised(t *testing.T) {
	for reason, opts := range map[string]counter.SegmentOptions{
		"raise the counter above every ID in use": {OnLoss: counter.RefuseOnLoss},
		"more than half of the IDs up to 2000000": {Max: 2 * million},
	} {
		synctest.Test(t, func(t *testing.T) {
			var j journal
			opts.Create, opts.Step, opts.MaxStep, opts.Observer = true, 100, 100, j.observe
			store, g, replica := lagging(t, &opts)
			store.FailOver(replica)
			_, err := counter.NewSegments(t.Context(), store, "t", &opts)
			require.ErrorIs(t, err, counter.ErrLostWrites)
			require.ErrorContains(t, err, reason)

			draw(t, g, 150)
			_, err = g.Next()
			require.ErrorIs(t, err, counter.ErrLostWrites)
			require.ErrorIs(t, g.Status().Err, counter.ErrUnavailable)
			assert.Len(t, j.details(monotonic.EventLostWrites), 2, "one from each generator")
			infos, err := counter.List(t.Context(), store)
			require.NoError(t, err)
			assert.Equal(t, []counter.Info{{Tag: "t", Next: 301, Step: 100, InDoubt: true}}, infos)

			require.NoError(t, counter.Raise(t.Context(), store, "t", 500))
			time.Sleep(time.Second)
			assert.EqualValues(t, 500, draw(t, g, 1))
			assert.Empty(t, j.details(monotonic.EventCounterRaised))
		})
	}
}

func TestSurvivorThatMayNotJumpStopsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := new(journal).options()
		opts.OnLoss = counter.RefuseOnLoss
		store, g, replica := lagging(t, opts)
		store.Restore(replica)
		draw(t, g, 100)
		synctest.Wait()
		_, err := counter.NewSegments(t.Context(), store, "t", opts)
		assert.ErrorContains(t, err, "a client has seen the stored counter go back")
	})
}

func TestIgnoreLossNeitherJumpsNorWritesACheckpoint(t *testing.T) {
	var j journal
	opts, store := j.options(), memcounter.New()
	opts.OnLoss = counter.IgnoreLoss
	open(t, store, opts)
	store.FailOver(store.Backup())
	assert.EqualValues(t, 101, draw(t, open(t, store, opts), 1))
	open(t, newMemoryStore("t", 1, 1), opts).Close()
	state, err := store.Load(t.Context(), "t")
	require.NoError(t, err)
	assert.Zero(t, state.Checkpoint)
	assert.Zero(t, state.Stamp)
	assert.Empty(t, j.events)
}

func TestCounterWithNoCheckpointOnAPromotedServer(t *testing.T) {
	for policy, want := range map[counter.LossPolicy]int64{counter.JumpOnLoss: million + 7, counter.RefuseOnLoss: 7} {
		synctest.Test(t, func(t *testing.T) {
			var j journal
			opts, store := j.options(), memcounter.New()
			opts.OnLoss = policy
			require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 7, Step: 100}))
			store.FailOver(store.Backup())
			first := draw(t, open(t, store, opts), 1)
			assert.InDelta(t, want, first, 50)
			assert.Contains(t, j.events[0].Detail, "may have been promoted")
			assert.Equal(t, first+100, draw(t, open(t, store, opts), 1))
		})
	}
}

func TestCounterWhoseCheckpointCannotBeWrittenIssuesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &hookedStore{Store: memcounter.New(), swapErr: errors.New("no right to insert")}
		require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 1, Step: 100}))
		_, err := counter.NewSegments(t.Context(), store, "t", nil)
		assert.ErrorIs(t, err, store.swapErr)
	})
}

// A tenantStore is a wrapper that renames tags, and hides every optional interface.
type tenantStore struct{ counter.Store }

func (s tenantStore) Load(ctx context.Context, tag string) (counter.State, error) {
	return s.Store.Load(ctx, "acme-"+tag)
}

func (s tenantStore) Create(ctx context.Context, tag string, record counter.Record) error {
	return s.Store.Create(ctx, "acme-"+tag, record)
}

func TestWrapperIsNotBypassedAndKeepsTheProtection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		open(t, tenantStore{store}, opts)
		store.FailOver(store.Backup())
		assert.EqualValues(t, million+101, draw(t, open(t, tenantStore{store}, opts), 1))
		untouched, err := store.Load(t.Context(), "t")
		require.NoError(t, err)
		assert.Equal(t, []any{false, counter.Checkpoint{}, counter.Stamp{}}, []any{untouched.Found, untouched.Checkpoint, untouched.Stamp})
	})
}

func TestMarginFollowsTheRateUpAndDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memcounter.New()
		g := open(t, store, &counter.SegmentOptions{Create: true})
		marginAfter := func(perSecond int64, lasting time.Duration) int64 {
			for range lasting / time.Second {
				_, err := g.Reserve(t.Context(), perSecond)
				require.NoError(t, err)
				time.Sleep(time.Second)
			}
			state, err := store.Load(t.Context(), "t")
			require.NoError(t, err)
			return state.Checkpoint.Margin
		}
		assert.EqualValues(t, million, marginAfter(10, time.Minute))
		busy := marginAfter(5*million, time.Minute)
		assert.GreaterOrEqual(t, busy, int64(300*million))
		assert.Less(t, busy, int64(2400*million))
		assert.Equal(t, busy, marginAfter(2000, 10*time.Minute))
		assert.Less(t, marginAfter(2000, time.Hour), int64(5*million))
	})
}

func TestRaise(t *testing.T) {
	store, ctx := memcounter.New(), t.Context()
	g := open(t, store, new(journal).options())
	require.NoError(t, counter.Raise(ctx, store, "t", 5000))
	require.NoError(t, counter.Raise(ctx, store, "t", 20), "which lowers nothing")
	assert.EqualValues(t, 5000, draw(t, g, 101))
	assert.ErrorIs(t, counter.Raise(ctx, store, "other", 5), counter.ErrUnknownTag)
	assert.ErrorContains(t, counter.Raise(ctx, store, "t", 0), "want at least 1")
	assert.ErrorContains(t, counter.Raise(ctx, nil, "t", 1), "the store is nil")
	_, err := counter.List(ctx, struct{ counter.Store }{store})
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

// Clients come and go, each with the default options, at a steady rate of up to 4
// million IDs a second. Each failover loses up to a minute of writes.
func TestFailoversInAModelFleet(t *testing.T) {
	type run struct{ first, count int64 }
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			random, store := rand.New(rand.NewPCG(seed, 14)), memcounter.New()
			opts := &counter.SegmentOptions{Create: true, Observer: func(monotonic.Event) {}}
			fleet, batch := make([]*counter.Segments, 1+random.IntN(4)), int64(1)<<random.IntN(21)
			var runs []run
			work := func(seconds int) {
				for range seconds {
					for i := range fleet {
						if fleet[i] == nil || random.IntN(100) == 0 {
							fleet[i] = open(t, store, opts)
						}
						first, err := fleet[i].Reserve(t.Context(), batch)
						require.NoError(t, err)
						runs = append(runs, run{first, batch})
						synctest.Wait()
					}
					time.Sleep(time.Second)
				}
			}
			for range 3 {
				work(3 + random.IntN(60))
				replica := store.Backup()
				work(random.IntN(61))
				store.FailOver(replica)
				clear(fleet[:1+random.IntN(len(fleet))]) // The first to ask the new server knows nothing.
			}
			work(60)
			slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.first, b.first) })
			for i := 1; i < len(runs); i++ {
				if previous := runs[i-1]; runs[i].first < previous.first+previous.count {
					t.Fatalf("seed %d: %+v overlaps %+v", seed, runs[i], previous)
				}
			}
		})
	}
}

// At a steady rate the counter still moves in bursts: clients that start together fetch
// together, and each time their step doubles. Whichever state a replica was left with,
// its margin must cover the minute that follows. The first two ticks are exempt, since it
// takes two samples to show a rate.
func TestMarginCoversAnyMinuteOfSteadyDemand(t *testing.T) {
	for _, clients := range []int{1, 3, 8} {
		for _, perSecond := range []int64{300, 1100, 2500, 7000, 20_000, 90_000} {
			for _, maxStep := range []int64{0, 100 * million} {
				synctest.Test(t, func(t *testing.T) {
					store, fleet := memcounter.New(), make([]*counter.Segments, clients)
					for i := range fleet {
						fleet[i] = open(t, store, &counter.SegmentOptions{Create: true, MaxStep: maxStep})
					}
					const tick, ticksInAMinute = 5, 12
					var states []counter.State
					for now := range 45 * ticksInAMinute {
						for _, g := range fleet {
							_, err := g.Reserve(t.Context(), tick*perSecond)
							require.NoError(t, err)
						}
						time.Sleep(tick * time.Second)
						state, err := store.Load(t.Context(), "t")
						require.NoError(t, err)
						states = append(states, state)
						if old := states[max(now-ticksInAMinute, min(now, 2))]; state.Record.Next-old.Record.Next > old.Checkpoint.Margin {
							t.Errorf("%d clients at %d a second, MaxStep %d, after %d s: the counter moved by %d with a margin of %d",
								clients, perSecond, maxStep, now*tick, state.Record.Next-old.Record.Next, old.Checkpoint.Margin)
							return
						}
					}
				})
			}
		}
	}
}
