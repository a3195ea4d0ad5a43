package counter_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/monotonic"
)

func TestOneClientSkipsNothing(t *testing.T) {
	for _, step := range []int64{1, 2, 9, 10, 11, 1000} {
		g := open(t, newMemoryStore("t", 1, step), nil)
		for want := int64(1); want < 3000; want += 8 {
			require.Equal(t, want, draw(t, g, 1))
			ids := make([]int64, 7)
			n, err := g.Fill(ids)
			require.NoError(t, err)
			require.Equal(t, []int64{want + 1, want + 2, want + 3, want + 4, want + 5, want + 6, want + 7}, ids[:n])
		}
	}
}

func TestNextSegmentIsFetchedAtOneTenth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 1000)
		g := open(t, store, nil)
		for _, at := range []struct{ calls, fetches int }{{99, 1}, {1, 2}, {900 + 99, 2}, {1, 3}} {
			draw(t, g, at.calls)
			synctest.Wait()
			require.Len(t, store.given(), at.fetches)
		}
		assert.Equal(t, counter.Status{Held: 900 + 2000, Step: 2000}, g.Status())
	})
}

func TestStepFollowsTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 100)
		g := open(t, store, &counter.SegmentOptions{MaxStep: 1000})
		nextStep := func(idle time.Duration) int64 {
			time.Sleep(idle)
			for before := len(store.given()); len(store.given()) == before; synctest.Wait() {
				draw(t, g, 1)
			}
			return g.Status().Step
		}
		var steps []int64
		for _, minutes := range []time.Duration{0, 14, 0, 15, 29, 0, 0, 0, 30, 30, 30, 30, 30} {
			steps = append(steps, nextStep(minutes*time.Minute))
		}
		assert.Equal(t, []int64{100, 200, 400, 400, 400, 800, 1000, 1000, 500, 250, 125, 100, 100}, steps)

		store.edit(func() { store.records["t"] = counter.Record{Next: 1e6, Step: 5000} })
		assert.EqualValues(t, 5000, nextStep(0), "the tag's own step outranks MaxStep")
	})
}

// The fake clock moves only while a goroutine blocks, so a batch that takes any
// time at all has waited for the store.
func TestNoCallWaitsAtAMillionASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 1000)
		store.delay = 20 * time.Millisecond
		g := open(t, store, nil)
		start := time.Now()
		var lastWait time.Duration
		for range 5000 {
			before := time.Now()
			draw(t, g, 1000)
			if time.Since(before) > 0 {
				lastWait = time.Since(start)
			}
			time.Sleep(time.Millisecond)
		}
		assert.Positive(t, lastWait, "the first, small segments must be too small")
		assert.Less(t, lastWait, 500*time.Millisecond)
		assert.EqualValues(t, 1_000_000, g.Status().Step)
	})
}

func TestNextDoesNotAllocate(t *testing.T) {
	g := open(t, newMemoryStore("t", 1, 1e6), nil)
	assert.Zero(t, testing.AllocsPerRun(1000, func() { _, _ = g.Next() }))
	ids := make([]int64, 10)
	assert.Zero(t, testing.AllocsPerRun(1000, func() { _, _ = g.Fill(ids) }))
}

func TestReserve(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := open(t, newMemoryStore("t", 1, 100), &counter.SegmentOptions{MaxStep: 100})
		for _, c := range []struct{ n, first int64 }{
			{60, 1},
			{39, 61},
			{50, 101},   // from the spare
			{5000, 301}, // from the store
			{1, 5301},
		} {
			first, err := g.Reserve(t.Context(), c.n)
			require.NoError(t, err)
			assert.Equal(t, c.first, first)
			synctest.Wait()
		}
		for _, n := range []int64{0, -1, math.MaxInt64} {
			_, err := g.Reserve(t.Context(), n)
			require.Error(t, err)
		}
		assert.EqualValues(t, 5302, draw(t, g, 1), "a failed call skips nothing")
		assert.NoError(t, g.Status().Err)
	})
}

func TestEndOfTheRange(t *testing.T) {
	for limit, last := range map[int64]int64{0: math.MaxInt64 - 1, math.MaxInt64: math.MaxInt64 - 1, 1<<53 - 1: 1<<53 - 1} {
		store := newMemoryStore("t", last-24, 10)
		opts := &counter.SegmentOptions{Max: limit, MaxStep: math.MaxInt64}
		g := open(t, store, opts)
		_, err := g.Reserve(t.Context(), 26)
		require.ErrorIs(t, err, counter.ErrExhausted)

		ids := make([]int64, 30)
		n, err := g.Fill(ids)
		require.ErrorIs(t, err, counter.ErrExhausted)
		require.Equal(t, 25, n)
		assert.Equal(t, last, ids[n-1])
		_, err = g.Next()
		require.ErrorIs(t, err, counter.ErrExhausted)
		assert.NotErrorIs(t, err, counter.ErrUnavailable)
		_, err = counter.NewSegments(t.Context(), store, "t", opts)
		assert.ErrorIs(t, err, counter.ErrExhausted)
	}
}

func TestConcurrentCallsAreUniqueAndOrdered(t *testing.T) {
	type run struct{ first, last int64 }
	store := newMemoryStore("t", 1, 7)
	var (
		wg   sync.WaitGroup
		runs [8][]run
	)
	for client := range 2 {
		g := open(t, store, &counter.SegmentOptions{MaxStep: 40, Timeout: time.Minute})
		var returned atomic.Int64 // an ID that some finished call has had
		for caller := client * 4; caller < client*4+4; caller++ {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(1, uint64(caller)))
				for range 5000 {
					floor, n := returned.Load(), int64(1)
					var first int64
					var err error
					if random.IntN(10) == 0 {
						n += random.Int64N(60)
						first, err = g.Reserve(t.Context(), n)
					} else {
						first, err = g.NextContext(t.Context())
					}
					if !assert.NoError(t, err) || !assert.Greater(t, first, floor) {
						return
					}
					returned.Store(first + n - 1)
					runs[caller] = append(runs[caller], run{first, first + n - 1})
				}
			})
		}
	}
	wg.Wait()
	all := slices.SortedFunc(slices.Values(slices.Concat(runs[:]...)), func(a, b run) int { return cmp.Compare(a.first, b.first) })
	for i := 1; i < len(all); i++ {
		require.Greater(t, all[i].first, all[i-1].last)
	}
}

func TestClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 100)
		g := open(t, store, nil)
		store.set(hanging)
		waiting := make(chan error)
		go func() {
			_, err := g.Reserve(t.Context(), 1000)
			waiting <- err
		}()
		synctest.Wait()
		start := time.Now()
		require.NoError(t, g.Close())
		require.ErrorIs(t, <-waiting, monotonic.ErrClosed)
		assert.Zero(t, time.Since(start))

		_, err := g.Next()
		assert.ErrorIs(t, err, monotonic.ErrClosed)
		assert.ErrorIs(t, g.Status().Err, monotonic.ErrClosed)
		assert.NoError(t, g.Close())
	})
}

func TestBadSegmentSettings(t *testing.T) {
	for want, opts := range map[string]counter.SegmentOptions{
		"may be negative":      {Timeout: -1},
		"is above the highest": {First: 10, Max: 9},
		"the step is":          {Step: 1 << 31},
	} {
		_, err := counter.NewSegments(t.Context(), newMemoryStore("t", 1, 1), "t", &opts)
		assert.ErrorContains(t, err, want)
	}
	_, err := counter.NewTags(nil, nil)
	assert.ErrorContains(t, err, "the store is nil")
	_, err = counter.NewSegments(t.Context(), newMemoryStore("t", -5, 1), "t", nil)
	assert.ErrorContains(t, err, "the stored counter is -5")
}
