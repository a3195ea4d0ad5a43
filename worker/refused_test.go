package worker_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/internal/memstore"
)

// A leapingClock is the system's, plus an error that a test sets.
type leapingClock struct{ ahead atomic.Int64 }

func (c *leapingClock) Now() time.Time      { return time.Now().Add(time.Duration(c.ahead.Load())) }
func (*leapingClock) Sleep(d time.Duration) { time.Sleep(d) }

func TestACallRefusedForAFastClockChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(simStart))
		var clock leapingClock
		lease := worker.NewLease(memstore.New(time.Now), &worker.Options{Window: 10 * time.Minute})
		g, err := snowflake.NewLeased(snowflake.Twitter(), lease, &snowflake.Options{Clock: &clock})
		require.NoError(t, err)
		defer g.Close()
		time.Sleep(15 * time.Minute) // the window grows with uptime
		_, err = g.Next()
		require.NoError(t, err)

		clock.ahead.Store(int64(time.Hour))
		_, err = g.Next()
		require.ErrorIs(t, err, monotonic.ErrNoLease)

		clock.ahead.Store(0)
		time.Sleep(time.Second)
		id, err := g.Next()
		require.NoError(t, err)
		require.WithinDuration(t, time.Now(), snowflake.Twitter().Time(id), time.Millisecond)
	})
}
