package counter_test

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
)

const pulseTag = " idkit pulse"

// take starts a program that reserves n IDs of the tag "t" and ends. It returns the first.
func take(t *testing.T, store counter.Store, opts *counter.SegmentOptions, n int64) int64 {
	t.Helper()
	g := open(t, store, opts)
	defer g.Close()
	first, err := g.Reserve(t.Context(), n)
	require.NoError(t, err)
	return first
}

// runOther runs a program that has a new tag open, and takes no ID.
func runOther(t *testing.T, store counter.Store, lasting time.Duration) {
	g, err := counter.NewSegments(t.Context(), store, "other at "+time.Now().String(), new(journal).options())
	require.NoError(t, err)
	time.Sleep(lasting)
	g.Close()
}

func TestIdleCounterJumpsNoFurtherThanABusyOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		take(t, store, opts, 1)
		runOther(t, store, 9*time.Hour)
		store.FailOver(store.Backup())
		runOther(t, store, 9*time.Hour)
		assert.InDelta(t, million, take(t, store, opts, 1), 200_000)
	})
}

// Neither replica has had anything since the first primary, and every client dies with its server.
func TestSecondFailoverClearsTheFirstJump(t *testing.T) {
	for _, someoneRuns := range []bool{true, false} {
		for idle := time.Duration(0); idle < 230*time.Minute; idle += 7 * time.Minute {
			for _, between := range []time.Duration{time.Second, 5 * time.Minute} {
				synctest.Test(t, func(t *testing.T) {
					store, opts := memcounter.New(), new(journal).options()
					take(t, store, opts, 1)
					if someoneRuns {
						runOther(t, store, idle)
					} else {
						time.Sleep(idle)
					}
					replica := store.Backup()
					store.FailOver(replica)
					used := int64(between/time.Second) * 15_000
					lost := take(t, store, opts, used)
					time.Sleep(between)
					store.FailOver(replica)
					require.GreaterOrEqual(t, take(t, store, opts, 1), lost+used, "idle for %v, and %v between", idle, between)
				})
			}
		}
	}
}

// The counter is first used long after one failover, and the next one loses that jump at once.
func TestJumpClearsOneThatWasLostInAnEarlierHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		take(t, store, opts, 1)
		for range 3 {
			store.FailOver(store.Backup())
			runOther(t, store, 5*time.Hour)
		}
		replica := store.Backup()
		lost := take(t, store, opts, 999_000)
		store.FailOver(replica)
		first := take(t, store, opts, 1)
		assert.GreaterOrEqual(t, first, lost+999_000)
		assert.Less(t, first, int64(5*million))
	})
}

// useFor takes 900,000 IDs a minute, and returns the last.
func useFor(t *testing.T, store counter.Store, opts *counter.SegmentOptions, lasting time.Duration) (last int64) {
	for range lasting / time.Minute {
		last = take(t, store, opts, 900_000) + 900_000
		time.Sleep(time.Minute)
	}
	return last
}

// The backup was made while the counter was quiet.
func TestOldBackupIsJumpedOverOrRefused(t *testing.T) {
	for name, restore := range map[string]func(*memcounter.Store, memcounter.Backup){
		"into another server": (*memcounter.Store).FailOver, "into the same": (*memcounter.Store).Rebuild,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, opts := memcounter.New(), new(journal).options()
				take(t, store, opts, 1)
				backup := store.Backup()
				last := useFor(t, store, opts, 239*time.Minute)
				restore(store, backup)
				assert.Greater(t, take(t, store, opts, 1), last)

				last = useFor(t, store, opts, 20*time.Hour)
				restore(store, backup)
				runOther(t, store, time.Hour) // which must not make the backup look recent
				_, err := counter.NewSegments(t.Context(), store, "t", opts)
				require.ErrorIs(t, err, counter.ErrLostWrites)
				require.ErrorContains(t, err, "no trace of any client for 23h59m")

				refused, fixed := store.Backup(), new(journal).options()
				fixed.Margin = million
				assert.Greater(t, take(t, store, fixed, 1), last, "a fixed margin covers any time")

				store.Restore(refused)
				require.NoError(t, counter.Raise(t.Context(), store, "t", last))
				restore(store, store.Backup())
				assert.InDelta(t, last+million, take(t, store, opts, 1), 200_000, "the raise has settled the lost time")
			})
		})
	}
}

func TestJumpSettlesTheLostTime(t *testing.T) {
	for name, lose := range map[string]func(*memcounter.Store, memcounter.Backup){
		"failovers": (*memcounter.Store).FailOver, "rebuilds": (*memcounter.Store).Rebuild,
	} {
		synctest.Test(t, func(t *testing.T) {
			store, opts := memcounter.New(), new(journal).options()
			last := take(t, store, opts, 1)
			for range 3 {
				time.Sleep(3 * time.Hour)
				lose(store, store.Backup())
				first := take(t, store, opts, 1)
				assert.InDelta(t, last+181*million, first, 1000, name)
				last = first
			}
		})
	}
}

func TestJumpByAClientWithoutStampsSettlesTheLostTimeToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		take(t, store, opts, 1)
		store.FailOver(store.Backup())
		take(t, stampless{store}, opts, 1)
		time.Sleep(30 * 24 * time.Hour)
		last := take(t, store, opts, 1)
		store.FailOver(store.Backup())
		assert.InDelta(t, last+million, take(t, store, opts, 1), 1000)
	})
}

// The survivor has seen only a little of what the image lacks.
func TestSurvivorOfADiskImageJumpsOverTheImagesAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		take(t, store, opts, 1)
		image := store.Backup()
		survivor := open(t, store, opts)
		last := useFor(t, elsewhere{store}, opts, time.Hour)
		store.Restore(image)
		assert.Greater(t, draw(t, survivor, 101), last)
	})
}

// An elsewhere store is the same store as another process sees it.
type elsewhere struct{ counter.Store }

func TestClocksThatDisagreeAreNoLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		g := open(t, store, opts)
		for range 100 {
			time.Sleep(15 * time.Second)
			state, err := store.Load(t.Context(), pulseTag)
			require.NoError(t, err)
			slow := state.Stamp
			slow.Time, slow.Rate = slow.Time-time.Hour.Milliseconds(), slow.Rate+1
			_, err = store.SwapStamp(t.Context(), state, slow)
			require.NoError(t, err)
		}
		time.Sleep(15 * time.Second)
		g.Close()
		store.FailOver(store.Backup())
		assert.InDelta(t, million, take(t, store, opts, 1), 200_000)
	})
}

// A pulseCounter counts the reads of a store's pulse.
type pulseCounter struct {
	counter.Store
	reads *atomic.Int64
}

func (s pulseCounter) Load(ctx context.Context, tag string) (counter.State, error) {
	if tag == pulseTag {
		s.reads.Add(1)
	}
	return s.Store.Load(ctx, tag)
}

func (s pulseCounter) readsIn(d time.Duration) int64 {
	s.reads.Store(0)
	time.Sleep(d)
	synctest.Wait()
	return s.reads.Load()
}

func TestGeneratorsOfOneStoreShareABeatUntilTheLastIsClosed(t *testing.T) {
	for policy, want := range map[counter.LossPolicy]int64{counter.JumpOnLoss: 6, counter.RefuseOnLoss: 0, counter.IgnoreLoss: 0} {
		synctest.Test(t, func(t *testing.T) {
			store, opts := pulseCounter{memcounter.New(), new(atomic.Int64)}, &counter.SegmentOptions{Create: true, OnLoss: policy}
			require.NoError(t, counter.Create(t.Context(), store, "t", opts))
			_, err := counter.NewStoreTickets(t.Context(), store, "missing", nil)
			require.ErrorIs(t, err, counter.ErrUnknownTag)
			tickets, err := counter.NewStoreTickets(t.Context(), store, "t", opts)
			require.NoError(t, err)
			first, second := open(t, store, opts), open(t, store, opts)
			assert.Equal(t, want, store.readsIn(time.Minute))
			first.Close()
			first.Close()
			tickets.Close()
			assert.Equal(t, want, store.readsIn(time.Minute))
			second.Close()
			assert.Zero(t, store.readsIn(time.Minute))
		})
	}
}

func TestTagsShareABeatOnAStoreThatCannotBeCompared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := struct {
			pulseCounter
			_ []int
		}{pulseCounter: pulseCounter{memcounter.New(), new(atomic.Int64)}}
		tags, err := counter.NewTags(store, new(journal).options())
		require.NoError(t, err)
		assert.Positive(t, store.readsIn(time.Minute), "before any tag is asked for")
		for i := range 10 {
			_, err = tags.Get(t.Context(), strconv.Itoa(i))
			require.NoError(t, err)
		}
		assert.EqualValues(t, 6, store.readsIn(time.Minute))
		tags.Close()
		assert.Zero(t, store.readsIn(time.Minute))
	})
}

func TestBeatLeavesAnEmptiedStoreEmptyUntilACounterIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memcounter.New()
		g := open(t, store, new(journal).options())
		hasPulse := func() bool {
			state, err := store.Load(t.Context(), pulseTag)
			require.NoError(t, err)
			return state.Stamp != counter.Stamp{} || state.Checkpoint != counter.Checkpoint{}
		}
		store.Restore(memcounter.New().Backup())
		time.Sleep(time.Minute)
		assert.False(t, hasPulse())
		require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 101, Step: 100}))
		draw(t, g, 101)
		assert.True(t, hasPulse())
	})
}

// A mute store has no history and no evidence, like SQLite.
type mute struct{ counter.Store }

func (s mute) Load(ctx context.Context, tag string) (counter.State, error) {
	state, err := nameless(s).Load(ctx, tag)
	state.Evidence, state.Restore = "", counter.NotRestored
	return state, err
}

func TestStoreThatShowsNoLossIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := pulseCounter{mute{memcounter.New()}, new(atomic.Int64)}
		open(t, store, new(journal).options())
		assert.Zero(t, store.readsIn(time.Minute))
	})
}

func TestBeatEndsWithAGeneratorThatWasNeverClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := pulseCounter{memcounter.New(), new(atomic.Int64)}
		_, err := counter.NewStoreTickets(t.Context(), store, "t", new(journal).options())
		require.NoError(t, err)
		runtime.GC()
		assert.Zero(t, store.readsIn(time.Minute))
	})
}

func TestTagsThatJumpAtOnceShareAReadOfThePulse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := memcounter.New()
		store := pulseCounter{narrowStore{memory, make(chan struct{}, 200)}, new(atomic.Int64)}
		for i := range 200 {
			require.NoError(t, counter.Create(t.Context(), memory, strconv.Itoa(i), nil))
		}
		memory.FailOver(memory.Backup())
		tags, err := counter.NewTags(store, new(journal).options())
		require.NoError(t, err)
		defer tags.Close()
		var wg sync.WaitGroup
		for i := range 200 {
			wg.Go(func() {
				_, err := tags.Get(t.Context(), strconv.Itoa(i))
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.Less(t, store.reads.Load(), int64(20))
	})
}
