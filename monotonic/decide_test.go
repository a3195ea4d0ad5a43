package monotonic_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
)

func TestRollbackPolicies(t *testing.T) {
	const refused = -1
	for _, test := range []struct {
		name   string
		format monotonic.Format
		opts   monotonic.Options
		back   time.Duration
		slept  time.Duration
	}{
		{"continue", tiny(), monotonic.Options{}, ms, 0},
		{"continue at MaxDrift", tiny(), monotonic.Options{}, 10 * time.Second, 0},
		{"continue past MaxDrift", tiny(), monotonic.Options{}, 10*time.Second + 1, refused},
		{"no drift allowed", tiny(), monotonic.Options{MaxDrift: -1}, ms, refused},
		{"refuse", tiny(), monotonic.Options{Rollback: monotonic.RollbackRefuse}, 1, refused},
		{"wait at MaxWait", tiny(), monotonic.Options{Rollback: monotonic.RollbackWait}, 10 * ms, 10 * ms},
		{"wait past MaxWait", tiny(), monotonic.Options{Rollback: monotonic.RollbackWait}, 11 * ms, refused},
		{"no wait allowed", tiny(), monotonic.Options{Rollback: monotonic.RollbackWait, MaxWait: -1}, ms, refused},
		{"wait past MaxDrift", tiny(), monotonic.Options{Rollback: monotonic.RollbackWait, MaxWait: time.Hour}, time.Minute, refused},
		{"a node waits for a short gap", withNodes(tiny()), monotonic.Options{}, 5 * ms, 5 * ms},
		{"a node rides out a long one", withNodes(tiny()), monotonic.Options{}, 11 * ms, 0},
		{"a node told to continue", withNodes(tiny()), monotonic.Options{Rollback: monotonic.RollbackContinue}, 5 * ms, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, test.format, test.opts)
			tick, present, slept := r.take(1).Tick-start, r.Now(), r.clock.Slept()
			r.clock.Advance(-test.back)
			if test.slept == refused {
				r.fails(monotonic.ErrClockRollback)
				r.fails(monotonic.ErrClockRollback)
				r.clock.Set(present)
			}
			r.expect(tick, 1)
			assert.Equal(t, max(test.slept, 0), r.clock.Slept()-slept)
			require.Equal(t, []string{"rollback"}, r.kinds())
			assert.Equal(t, (test.back + ms - 1).Truncate(ms), r.events[0].Gap)
		})
	}
}

func TestMaxDriftHoldsForTicksThatDoNotDivideIt(t *testing.T) {
	f := tiny()
	f.Epoch, f.Tick, f.TickBits = idtest.Start().Add(-30*time.Second), 3*time.Second, 30
	r := newRig(t, f, monotonic.Options{})
	r.take(1)
	r.clock.Advance(-10 * time.Second)
	assert.Equal(t, monotonic.Stamp{Tick: 10, Lo: 1}, r.take(1))
}

func TestMaxWaitIsSpentOncePerRollback(t *testing.T) {
	for policy, want := range map[monotonic.Rollback]error{0: nil, monotonic.RollbackWait: monotonic.ErrClockRollback} {
		r := newRig(t, withNodes(tiny()), monotonic.Options{Rollback: policy})
		r.take(1)
		r.clock.Freeze(true)
		for range 2 {
			before := r.clock.Slept()
			r.clock.Advance(-5 * ms)
			for range 3 {
				_, err := r.Next()
				require.ErrorIs(t, err, want)
			}
			assert.Equal(t, 10*ms, r.clock.Slept()-before)
			r.clock.Advance(6 * ms)
			r.take(1)
		}
	}
}

func TestRidingOutARollbackDoesNotStartToWaitNearItsEnd(t *testing.T) {
	r := newRig(t, withNodes(tiny()), monotonic.Options{})
	r.take(1)
	r.clock.Advance(-time.Second)
	r.take(1)
	r.clock.Advance(995 * ms)
	r.expect(1, 2)
	assert.Equal(t, ms, r.clock.Slept(), "only the wait for the first tick")
}

func TestAFullCounterKeepsPaceWithAClockThatIsBehind(t *testing.T) {
	for _, policy := range []monotonic.Overflow{monotonic.OverflowWait, monotonic.OverflowBorrow} {
		r := newRig(t, tiny(), monotonic.Options{Overflow: policy})
		r.take(4)
		r.clock.Advance(-10 * time.Second)
		assert.Equal(t, int64(start+100), r.take(400).Tick)
		assert.Equal(t, 100*ms, r.clock.Slept())
		assert.Equal(t, 10*time.Second, r.Status().Drift)
	}
}

func TestATickThatFilledSlowlyNeedsNoSleep(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{})
	r.take(1)
	r.clock.Advance(-time.Second)
	for range 100 {
		r.take(1)
		r.clock.Advance(ms)
	}
	r.expect(25, 1)
	assert.Zero(t, r.clock.Slept())
}

func TestOverflowPolicies(t *testing.T) {
	t.Run("wait", func(t *testing.T) {
		r := newRig(t, tiny(), monotonic.Options{})
		r.clock.Advance(ms / 4)
		r.take(4)
		r.expect(1, 0)
		assert.Equal(t, 3*ms/4, r.clock.Slept())
		assert.Equal(t, []string{"overflow"}, r.kinds())
	})
	t.Run("wait on a stopped clock", func(t *testing.T) {
		r := newRig(t, tiny(), monotonic.Options{})
		sleeps := 0
		r.onSleep = func() { sleeps++ }
		r.clock.Advance(ms - 1)
		r.clock.Freeze(true)
		r.take(4)
		r.fails(monotonic.ErrOverflow)
		assert.Equal(t, 27*ms, r.clock.Slept())
		assert.LessOrEqual(t, sleeps, 28)
		r.clock.Advance(1)
		r.expect(1, 0)
	})
	t.Run("wait on a clock that keeps going back", func(t *testing.T) {
		r := newRig(t, tiny(), monotonic.Options{})
		r.onSleep = func() { r.clock.Advance(-2 * ms) }
		r.take(4)
		r.expect(1, 0)
		assert.Less(t, r.clock.Slept(), 10*ms)
	})
	t.Run("borrow", func(t *testing.T) {
		r := newRig(t, tiny(), monotonic.Options{Overflow: monotonic.OverflowBorrow, Rollback: monotonic.RollbackRefuse, MaxDrift: 2 * ms})
		assert.Equal(t, int64(start+2), r.take(12).Tick)
		r.fails(monotonic.ErrOverflow)
		r.clock.Advance(ms)
		r.expect(3, 0)
		assert.Zero(t, r.clock.Slept())
		assert.NotContains(t, r.kinds(), "rollback")
	})
	t.Run("fail", func(t *testing.T) {
		r := newRig(t, tiny(), monotonic.Options{Overflow: monotonic.OverflowFail})
		r.take(4)
		r.fails(monotonic.ErrOverflow)
		r.fails(monotonic.ErrOverflow)
		r.clock.Advance(ms)
		r.expect(1, 0)
		assert.Equal(t, []string{"overflow"}, r.kinds())
	})
	t.Run("a node's first tick is no overflow", func(t *testing.T) {
		r := newRig(t, withNodes(tiny()), monotonic.Options{Overflow: monotonic.OverflowFail})
		r.expect(1, 0)
		assert.Empty(t, r.events)
	})
	t.Run("the last tick does not wrap", func(t *testing.T) {
		for _, policy := range []monotonic.Overflow{monotonic.OverflowWait, monotonic.OverflowBorrow} {
			r := newRig(t, tiny(), monotonic.Options{Overflow: policy})
			r.clock.Set(r.Status().End)
			r.take(4)
			r.fails(monotonic.ErrTimeRange)
		}
	})
}

func TestASleeperIsServedBeforeItsRivals(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{})
	r.take(4)
	r.onSleep = func() {
		r.onSleep = nil
		assert.Equal(t, monotonic.Stamp{Tick: start + 1, Lo: 1}, r.take(1))
		r.take(400)
	}
	r.expect(1, 0)
}

func TestSleepersAreServedInOrderAcrossTicks(t *testing.T) {
	f := tiny()
	f.Bits, f.CounterBits = 18, 2
	r := newRig(t, f, monotonic.Options{Entropy: idtest.Constant(7)})
	r.take(4)
	r.clock.Freeze(true)
	// Each sleep starts another call, until ten are waiting. The last wakes first.
	sleepers := 0
	sleep := func() {
		place, tail := sleepers, make([]byte, 2)
		sleepers++
		first, n, err := r.NextBatch(1, tail)
		require.NoError(t, err)
		assert.Equal(t, 1, n)
		assert.Equal(t, monotonic.Stamp{Tick: start + 1 + int64(place/4), Lo: uint64(place%4)<<16 | 0x0707}, first)
		assert.Equal(t, []byte{7, 7}, tail)
	}
	r.onSleep = func() {
		if sleepers < 10 {
			sleep()
		} else {
			r.clock.Advance(ms)
		}
	}
	sleep()
}

// If the generator got ahead of the clock, a restart would repeat its IDs.
func TestARollbackThatIsOverLeavesNoLead(t *testing.T) {
	for _, policy := range []monotonic.Rollback{0, monotonic.RollbackWait, monotonic.RollbackContinue, monotonic.RollbackRefuse} {
		for _, before := range []int{0, 1} {
			r := newRig(t, withNodes(tiny()), monotonic.Options{Rollback: policy})
			r.take(before)
			present := r.Now()
			r.clock.Advance(-8 * ms)
			if before == 1 || policy != monotonic.RollbackContinue {
				_, _ = r.Next()
			}
			if r.Now().Before(present) {
				r.clock.Set(present)
			}
			for range 50 {
				require.LessOrEqual(t, r.take(1).Tick-start, r.Now().Sub(idtest.Start()).Milliseconds(), "%v", policy)
			}
		}
	}
}

func TestAStoppedClockThatIsBehindIsPacedBySleep(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{MaxDrift: 20 * ms})
	r.take(4)
	r.clock.Advance(-20 * ms)
	r.clock.Freeze(true)
	assert.Equal(t, int64(start+20), r.take(80).Tick)
	assert.Equal(t, 20*ms, r.clock.Slept())
	r.fails(monotonic.ErrOverflow)
}

func TestOverflowFailEndsAtTheNextTickDuringARollback(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{Overflow: monotonic.OverflowFail})
	r.take(4)
	r.clock.Advance(-5 * time.Second)
	r.fails(monotonic.ErrOverflow)
	r.clock.Advance(ms)
	r.expect(1, 0)
}

func TestANodeBornInTheLastTickHasNone(t *testing.T) {
	f := withNodes(tiny())
	f.Epoch, f.TickBits = idtest.Start().Add(-ms), 1
	r := newRig(t, f, monotonic.Options{})
	r.clock.Advance(-ms)
	r.fails(monotonic.ErrTimeRange)
	r = newRig(t, f, monotonic.Options{Rollback: monotonic.RollbackContinue})
	r.clock.Advance(-ms)
	r.fails(monotonic.ErrTimeRange)
}

func TestOversleptTicksAreUsed(t *testing.T) {
	for _, back := range []time.Duration{0, time.Second} {
		r := newRig(t, tiny(), monotonic.Options{})
		r.onSleep = func() { r.clock.Advance(2300 * time.Microsecond) }
		r.take(4)
		r.clock.Advance(-back)
		began := r.Now()
		last := r.take(4000)
		assert.Equal(t, int64(start+1000), last.Tick)
		assert.InDelta(t, 1000, r.Now().Sub(began).Milliseconds(), 3, "the ceiling is reached")
	}
}

func TestTheLagEndsWithTheDemand(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{})
	late := 5 * ms
	r.onSleep = func() { r.clock.Advance(late) }
	r.take(4)
	r.expect(1, 0)
	r.clock.Advance(ms)
	r.expect(7, 0)

	late = time.Minute // further than MaxWait, so nothing is made up for
	r.take(3)
	r.expect(60_008, 0)
}

func TestAReadingOutOfRangeIsNotTheHighest(t *testing.T) {
	r := newRig(t, tiny(), monotonic.Options{})
	r.take(1)
	r.clock.Set(idtest.Start().AddDate(500, 0, 0))
	r.fails(monotonic.ErrTimeRange)
	r.clock.Set(idtest.Start())
	r.expect(0, 1)
}
