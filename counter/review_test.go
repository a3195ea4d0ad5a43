package counter_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
)

// trickle takes one ID every 20 seconds, and returns the last.
func trickle(t *testing.T, g *counter.Segments, lasting time.Duration) (last int64) {
	for range lasting / (20 * time.Second) {
		time.Sleep(20 * time.Second)
		last = draw(t, g, 1)
	}
	synctest.Wait()
	return last
}

// Nothing in the store shows this loss, as with a disk image or a former primary that returns.
func TestGeneratorInUseMendsALossWithoutWaitingForItsNextFetch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, opts := memcounter.New(), new(journal).options()
		open(t, store, opts)
		image := store.Backup()
		g := open(t, store, opts)
		store.Restore(image)
		assert.EqualValues(t, 105, trickle(t, g, 100*time.Second))
		state, err := store.Load(t.Context(), "t")
		require.NoError(t, err)
		assert.Greater(t, state.Record.Next, int64(million))
	})
}

// A loadCounter counts the reads of a store's counters.
type loadCounter struct {
	counter.Store
	loads atomic.Int64
}

func (s *loadCounter) Load(ctx context.Context, tag string) (counter.State, error) {
	if tag != pulseTag {
		s.loads.Add(1)
	}
	return s.Store.Load(ctx, tag)
}

func TestReviewsCostAReadAMinuteAndNothingWhileIdle(t *testing.T) {
	for policy, want := range map[counter.LossPolicy]int64{counter.JumpOnLoss: 10, counter.IgnoreLoss: 0} {
		synctest.Test(t, func(t *testing.T) {
			store := &loadCounter{Store: memcounter.New()}
			g := open(t, store, &counter.SegmentOptions{Create: true, OnLoss: policy})
			store.loads.Store(0)
			time.Sleep(time.Hour)
			assert.Zero(t, store.loads.Load())
			for range 595 {
				draw(t, g, 1)
				time.Sleep(time.Second + time.Millisecond)
			}
			assert.InDelta(t, want, store.loads.Load()-1, 1, "beside the fetch of the second segment")
		})
	}
}

func TestReviewsInALullLeaveTheMarginForTheNextPeak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memcounter.New()
		g := open(t, store, &counter.SegmentOptions{Create: true})
		for range 60 {
			_, err := g.Reserve(t.Context(), 200_000)
			require.NoError(t, err)
			time.Sleep(time.Second)
		}
		trickle(t, g, time.Hour)
		replica := store.Backup()
		lost, err := g.Reserve(t.Context(), 5*million)
		require.NoError(t, err)
		g.Close()
		store.FailOver(replica)
		assert.Greater(t, draw(t, open(t, store, new(journal).options()), 1), lost+5*million)
	})
}

// A narrowStore has four connections, and a read takes 20 ms.
type narrowStore struct {
	counter.Store
	connections chan struct{}
}

func (s narrowStore) Load(ctx context.Context, tag string) (counter.State, error) {
	s.connections <- struct{}{}
	time.Sleep(20 * time.Millisecond)
	<-s.connections
	return s.Store.Load(ctx, tag)
}

func TestReviewsOfManyTagsDoNotStarveAFetch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &loadCounter{Store: memcounter.New()}
		tags, err := counter.NewTags(narrowStore{store, make(chan struct{}, 4)}, &counter.SegmentOptions{Create: true})
		require.NoError(t, err)
		defer tags.Close()
		all := make([]*counter.Segments, 2000)
		for i := range all {
			all[i], err = tags.Get(t.Context(), strconv.Itoa(i))
			require.NoError(t, err)
		}
		time.Sleep(time.Hour)
		store.loads.Store(0)
		for _, g := range all {
			draw(t, g, 1)
			synctest.Wait()
		}

		// The last two are at the end of the queue. One needs a segment now, and the other soon.
		draw(t, all[1998], 200)
		_, err = all[1999].Reserve(t.Context(), 5000)
		require.NoError(t, err)
		time.Sleep(time.Second)
		assert.Greater(t, all[1998].Status().Held, int64(1000))

		time.Sleep(time.Minute)
		assert.InDelta(t, len(all), store.loads.Load(), 2, "each tag has had its turn")
	})
}
