package idtest

import (
	"errors"
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idkit/idkit/monotonic"
)

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(t, seed.Value.Set("9562"))
	}
	rapid.Check(t, property)
}

// anyClock drives every method and policy through clocks that stall, step back,
// leap ahead and reach both ends of the range.
func (f Format[T]) anyClock(t *testing.T) {
	for _, opts := range f.Variants {
		for opts.Rollback = 0; opts.Rollback <= monotonic.RollbackRefuse; opts.Rollback++ {
			for opts.Overflow = 0; opts.Overflow <= monotonic.OverflowFail; opts.Overflow++ {
				if !f.Node || opts.Overflow != monotonic.OverflowBorrow {
					f.anyClockWith(t, opts)
				}
			}
		}
	}
}

func (f Format[T]) anyClockWith(t *testing.T, opts monotonic.Options) {
	batch := make([]T, 2500)
	Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]time.Time{Start(), f.Epoch, f.End.Add(-3 * f.Tick)}).Draw(t, "start")
		w := &walk[T]{format: f, clock: monotonic.NewManualClock(start), highest: start, opts: opts}
		w.opts.Clock = w.clock
		// All ones starts every counter as close to its end as it can be.
		w.opts.Entropy = Constant(0xff)
		if w.lucky = rapid.Bool().Draw(t, "random"); w.lucky {
			w.opts.Entropy = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "entropy")})
		}
		var err error
		w.generator, err = f.New(&w.opts)
		require.NoError(t, err)

		for range 12 {
			w.moveClock(t)
			w.take(t, batch[:rapid.SampledFrom([]int{1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 40, 300, len(batch)}).Draw(t, "count")])
		}
	})
}

// A walk is one generator on one wayward clock.
type walk[T ID[T]] struct {
	format    Format[T]
	opts      monotonic.Options
	generator Generator[T]
	clock     *monotonic.ManualClock
	frozen    bool
	stalled   bool // it has been frozen, which may have used up a rollback's wait
	lucky     bool // the entropy is random
	highest   time.Time
	last      T
	started   bool
}

func (w *walk[T]) moveClock(t *rapid.T) {
	f := &w.format
	switch rapid.IntRange(0, 11).Draw(t, "move") {
	case 0, 1:
		w.clock.Advance(time.Duration(rapid.Int64Range(1, int64(3*f.Tick)).Draw(t, "ahead")))
	case 2, 3:
		steps := []time.Duration{time.Millisecond, 10 * time.Millisecond, 11 * time.Millisecond, time.Second, 10 * time.Second, time.Hour}
		w.clock.Advance(-rapid.SampledFrom(steps).Draw(t, "back"))
	case 4:
		w.clock.Advance(-time.Duration(rapid.Int64Range(int64(time.Millisecond), int64(time.Hour)).Draw(t, "back")))
	case 5, 6:
		w.clock.Set(w.highest)
	case 7:
		w.frozen, w.stalled = !w.frozen, true
		w.clock.Freeze(w.frozen)
	case 8:
		leaps := []time.Time{w.highest.AddDate(3, 0, 0), f.Epoch.Add(-1), f.Epoch, f.End, f.End.Add(f.Tick), {}}
		w.clock.Set(rapid.SampledFrom(leaps).Draw(t, "leap"))
	}
}

func (w *walk[T]) take(t *rapid.T, ids []T) {
	f := &w.format
	before, slept := w.clock.Now(), w.clock.Slept()
	var n int
	var err error
	if len(ids) > 1 {
		n, err = w.generator.Fill(ids)
	} else if ids[0], err = w.generator.Next(); err == nil {
		n = 1
	}
	require.Equal(t, err == nil, n == len(ids), "n is %d with error %v", n, err)

	ticks := 1
	for i, id := range ids[:n] {
		if w.started && id.Compare(w.last) <= 0 {
			t.Fatalf("%v follows %v", id, w.last)
		}
		if w.started && i < 3 && !f.Unpadded {
			require.Greater(t, id.String(), w.last.String())
		}
		if !f.Time(id).Equal(f.Time(w.last)) {
			ticks++
		}
		w.last, w.started = id, true
	}
	if n > 0 {
		require.True(t, f.Time(ids[0]).Add(f.Tick).After(before), "%v is older than its call", ids[0])
		require.False(t, f.Time(w.last).After(f.End))
	}
	const maxWait, coarsestStep = 10 * time.Millisecond, 16 * time.Millisecond
	require.LessOrEqual(t, w.clock.Slept()-slept, time.Duration(ticks+1)*f.Tick+2*maxWait+coarsestStep, "a wait must be bounded")
	if err != nil {
		w.justify(t, err, before)
	}
	if now := w.clock.Now(); now.After(w.highest) && now.Before(f.End.Add(f.Tick)) {
		w.highest = now
	}
}

// justify fails unless the clock or the policy gave cause for err.
func (w *walk[T]) justify(t *rapid.T, err error, at time.Time) {
	f := &w.format
	behind := w.highest.Sub(at)
	switch {
	case errors.Is(err, monotonic.ErrClockRollback):
		strict := w.opts.Rollback == monotonic.RollbackRefuse ||
			w.opts.Rollback == monotonic.RollbackWait && (w.stalled || behind > 10*time.Millisecond)
		require.True(t, behind > 10*time.Second || behind > 0 && strict, "%v, %v behind", err, behind)
	case errors.Is(err, monotonic.ErrTimeRange):
		atEnd := !w.clock.Now().Before(f.End) || !w.highest.Before(f.End) || f.Time(w.last).Equal(f.End)
		require.True(t, at.Before(f.Epoch) || atEnd, "%v", err)
	case errors.Is(err, monotonic.ErrOverflow):
		// A format may fail by default, but only on a start that chance never gives.
		mayFail := w.opts.Overflow == monotonic.OverflowFail || w.opts.Overflow == 0 && !w.lucky && !f.Node
		borrowed := w.opts.Overflow != monotonic.OverflowWait && f.Time(w.last).Add(f.Tick).Sub(at) > 10*time.Second
		require.True(t, w.frozen || mayFail || borrowed, "%v", err)
	default:
		t.Fatalf("unexpected error: %v", err)
	}
}
