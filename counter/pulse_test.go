package counter_test

import (
	"fmt"
	"slices"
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

const pulseTag = " idkit pulse"

// losses are the two ways back to a backup that make a counter jump.
var losses = map[string]func(*memcounter.Store, memcounter.Backup){
	"failover": (*memcounter.Store).FailOver, "rebuild": (*memcounter.Store).Rebuild,
}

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
	for name, restore := range losses {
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
				require.ErrorContains(t, err, "may have lost 23h59m")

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
	for name, lose := range losses {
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

// Nothing in the store shows this loss, and the survivor has never had the counter open.
func TestAnyRunningClientGuardsEveryCounterAgainstADiskImage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		take(t, store, opts, 1)
		survivor, err := counter.NewTags(elsewhere{store}, nil)
		require.NoError(t, err)
		defer survivor.Close()
		image := store.Backup()
		last := useFor(t, store, opts, time.Hour)
		strict, err := counter.NewTags(store, &counter.SegmentOptions{Create: true, OnLoss: counter.RefuseOnLoss, Observer: opts.Observer})
		require.NoError(t, err)
		defer strict.Close()
		_, err = strict.Get(t.Context(), "u")
		require.NoError(t, err)
		time.Sleep(time.Second)

		store.Restore(image)
		runOther(t, store, 0) // which writes the present time before the survivor looks
		time.Sleep(time.Minute)
		assert.True(t, inDoubt(t, store))
		_, err = strict.Get(t.Context(), "t")
		require.ErrorIs(t, err, counter.ErrLostWrites)
		assert.Greater(t, take(t, store, opts, 1), last)
		assert.False(t, inDoubt(t, store))
	})
}

// The backup is from before the counter's first use by a program that keeps stamps.
func TestCounterWithNoStampJumpsOverAllTheLostTime(t *testing.T) {
	for made, create := range map[string]func(*testing.T, *memcounter.Store){
		"by hand": func(t *testing.T, s *memcounter.Store) {
			require.NoError(t, s.Create(t.Context(), "t", counter.Record{Next: 1, Step: 100}))
		},
		"with a checkpoint": func(t *testing.T, s *memcounter.Store) { take(t, stampless{s}, new(journal).options(), 1) },
	} {
		for loss, lose := range losses {
			synctest.Test(t, func(t *testing.T) {
				store, opts := memcounter.New(), new(journal).options()
				create(t, store)
				runOther(t, store, time.Minute)
				backup := store.Backup()
				last := useFor(t, store, opts, time.Hour)
				lose(store, backup)
				tickets, err := counter.NewStoreTickets(t.Context(), store, "t", opts) // which opens the counter, and must not stamp it
				require.NoError(t, err)
				tickets.Close()
				assert.Greater(t, take(t, store, opts, 1), last, "made %s, %s", made, loss)
			})
		}
	}
}

func TestTagThatIsCreatedAfterALossStartsAtItsFirstID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := memcounter.New()
		for _, store := range []counter.Store{memory, nameless{memcounter.New()}, nameless{memory}} {
			runOther(t, store, time.Second)
			memory.Rebuild(memory.Backup())
			g, err := counter.NewSegments(t.Context(), store, time.Now().String(), new(journal).options())
			require.NoError(t, err)
			assert.EqualValues(t, 1, draw(t, g, 1))
			g.Close()
		}
	})
}

// These records are stored formats: a pulse that has counted 10 minutes, and a jump whose floor
// has already grown by them.
func TestFrozenHalfOfAJump(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memcounter.New()
		require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 1, Step: 100}))
		for tag, frozen := range map[string]counter.Checkpoint{pulseTag: {Floor: 600_000, Margin: 1}, "t": {History: -600_002, Floor: 9 * million}} {
			_, err := store.SwapCheckpoint(t.Context(), counter.State{Tag: tag}, frozen)
			require.NoError(t, err)
		}
		assert.EqualValues(t, 10*million, take(t, store, new(journal).options(), 1))
	})
}

// A client dies after each number of writes. A backup from before that, or from just then, is restored later.
func TestJumpSurvivesADeathAtEachWrite(t *testing.T) {
	for first, loseFirst := range losses {
		for second, loseSecond := range losses {
			for run := range 24 {
				synctest.Test(t, func(t *testing.T) {
					writes, backUpAgain := run/2, run%2 == 1
					var j journal
					store := memcounter.New()
					take(t, store, j.options(), 1)
					backup := store.Backup()
					last := useFor(t, store, j.options(), 30*time.Minute)
					loseFirst(store, backup)
					if g, err := counter.NewSegments(t.Context(), &dying{store, writes}, "t", j.options()); err == nil {
						g.Close()
					}
					if backUpAgain {
						backup = store.Backup()
					}
					var wg sync.WaitGroup
					ids := make([]int64, 4)
					for i := range ids {
						wg.Go(func() { ids[i] = take(t, &elsewhere{store}, j.options(), 1) })
					}
					wg.Wait()
					what := fmt.Sprintf("%s, death after %d writes, %s", first, writes, second)
					require.Greater(t, slices.Min(ids), last, what)
					require.Less(t, slices.Max(ids), int64(32*million), what)
					require.Len(t, j.details(monotonic.EventCounterRaised), 1, what)
					time.Sleep(5 * time.Second)
					loseSecond(store, backup)
					require.Greater(t, take(t, store, j.options(), 1), slices.Max(ids), what)
				})
			}
		}
	}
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
