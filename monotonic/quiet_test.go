package monotonic_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
)

// history drives a sequencer through a random life, and returns all that its user
// could see. Each stretch of it has a bubble of its own, which is how the system's
// clock is made to go back.
func history(t *testing.T, seed uint64, clock monotonic.Clock) (seen []string) {
	random := rand.New(rand.NewPCG(seed, 16))
	pick := func(from ...time.Duration) time.Duration { return from[random.IntN(len(from))] }
	zero := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	lease := &scriptedLease{window: monotonic.Window{After: zero, Until: zero.Add(time.Hour + 20*ms)}}
	f := monotonic.Format{Tick: pick(ms/4, ms, 3*ms), TickBits: 40, Bits: 2 + random.IntN(9), Start: monotonic.StartZero}
	// The format ends, or begins to warn of its end, at some time during the test.
	f.Epoch = zero.Add(time.Hour + 60*ms + pick(0, 1, 365*24*time.Hour, 400*24*time.Hour)).Add(-f.Tick << f.TickBits)
	opts := monotonic.Options{
		Clock: clock, Rollback: monotonic.Rollback(random.IntN(4)), Overflow: monotonic.Overflow(random.IntN(4)), MaxDrift: 15 * ms,
		Observer: func(e monotonic.Event) { seen = append(seen, fmt.Sprint(e.Kind, e.Gap)) },
	}
	if seed%3 == 0 {
		f.Start = monotonic.StartSpread
	}
	if seed%2 == 0 {
		f.Nodes, f.Lease = 4, lease
	}

	var s *monotonic.Sequencer
	now := zero.Add(time.Hour)
	for range 30 {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(now))
			if s == nil {
				var err error
				s, err = monotonic.NewSequencer(f, &opts)
				require.NoError(t, err)
			}
			seen = append(seen, fmt.Sprint(s.Status().Drift, s.Status().Err))
			for range random.IntN(12) {
				time.Sleep(pick(0, 1, ms/10, ms/2, ms, 3*ms))
				for range []int{1, 1, 1, 2, 5, 300}[random.IntN(6)] {
					stamp, err := s.Next()
					seen = append(seen, fmt.Sprint(stamp, err, time.Since(zero)))
				}
			}
			if f.Lease != nil {
				seen = append(seen, lease.terms.Usage().Last.String())
			}
			lease.window.Until = lease.window.Until.Add(pick(0, 0, 10*ms))
			if random.IntN(10) == 0 {
				w := &lease.window
				w.Claim, w.Node, w.After = w.Claim+1, random.IntN(4), time.Now()
			}
			// Going back a whole period or more ends a run, as the real stopwatch would
			// within a millisecond.
			now = time.Now().Add(-pick(0, 0, 0, 3*ms, 5*ms, 20*ms))
		})
	}
	require.NoError(t, s.Close())
	_, err := s.Next()
	require.ErrorIs(t, err, monotonic.ErrClosed)
	return seen
}

func TestFastPathsAgreeWithTheSlowPathThroughTrouble(t *testing.T) {
	seeds := uint64(60)
	if testing.Short() {
		seeds = 15
	}
	for seed := range seeds {
		slow, fast := history(t, seed, lockedClock{monotonic.SystemClock()}), history(t, seed, nil)
		for i := range slow {
			require.Equal(t, slow[i], fast[i], "seed %d, after %q", seed, slow[max(i-5, 0):i])
		}
	}
}

func TestCloseStopsEveryPath(t *testing.T) {
	for _, calls := range []int{2, 1000} {
		synctest.Test(t, func(t *testing.T) {
			s, err := monotonic.NewSequencer(inBubble(wide()), nil)
			require.NoError(t, err)
			for range calls {
				_, err = s.Next()
				require.NoError(t, err)
			}
			require.NoError(t, s.Close())
			_, err = s.Next()
			require.ErrorIs(t, err, monotonic.ErrClosed)
		})
	}
}
