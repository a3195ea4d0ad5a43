package counter_test

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/memcounter"
)

func TestOutageServesThenFailsThenRecovers(t *testing.T) {
	for name, f := range map[string]fault{"refusing": refusing, "hanging": hanging, "losing replies": losingReplies} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store := newMemoryStore("t", 1, 100)
				g := open(t, store, nil)
				draw(t, g, 10)
				synctest.Wait()
				store.set(f)

				start := time.Now()
				require.EqualValues(t, 200, draw(t, g, 190))
				require.Zero(t, time.Since(start))
				_, err := g.Next()
				require.ErrorIs(t, err, counter.ErrUnavailable)
				require.Equal(t, 3*time.Second, time.Since(start))

				time.Sleep(time.Minute)
				start = time.Now()
				for range 1000 {
					_, err = g.Next()
					require.ErrorIs(t, err, counter.ErrUnavailable)
				}
				require.Zero(t, time.Since(start), "calls must not pile up in a long outage")
				require.ErrorIs(t, g.Status().Err, counter.ErrUnavailable)

				var untaken int64
				store.edit(func() {
					assert.Less(t, store.requests, 500, "nor must they reach the store")
					store.fault, untaken = healthy, store.records["t"].Next
				})
				time.Sleep(4 * time.Second)
				assert.Equal(t, untaken, draw(t, g, 1), "a range that was not acknowledged is not ours")
				assert.NoError(t, g.Status().Err)
			})
		})
	}
}

func TestShortOutageFailsNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 100)
		g := open(t, store, nil)
		store.set(refusing)
		time.AfterFunc(2*time.Second, func() { store.set(healthy) })
		assert.EqualValues(t, 500, draw(t, g, 500))
	})
}

func TestOutageSeenOnlyByReserveEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 100)
		g := open(t, store, nil)
		store.set(refusing)
		_, err := g.Reserve(t.Context(), 1000)
		require.ErrorIs(t, err, counter.ErrUnavailable)
		require.ErrorIs(t, err, errDown)
		require.EqualValues(t, 1, draw(t, g, 1))

		store.set(healthy)
		time.Sleep(time.Second)
		_, err = g.Reserve(t.Context(), 1000)
		assert.NoError(t, err)
	})
}

func TestImpatientCallersStillGetASegment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 1)
		open(t, store, nil)
		store.delay = 600 * time.Millisecond
		g := open(t, store, nil)
		draw(t, g, 1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := g.NextContext(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.Sleep(2 * time.Second)
		id, err := g.NextContext(ctx)
		require.NoError(t, err)
		assert.EqualValues(t, 3, id)
	})
}

func TestStoreThatWentBackIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("t", 1, 100)
		g := open(t, store, &counter.SegmentOptions{OnLoss: counter.IgnoreLoss})
		store.edit(func() { store.records["t"] = counter.Record{Next: 51, Step: 100} })
		draw(t, g, 100)
		_, err := g.Next()
		require.ErrorContains(t, err, "went back from 101 to 51")

		store.edit(func() { store.records["t"] = counter.Record{Next: 1000, Step: 100} })
		time.Sleep(time.Second)
		assert.EqualValues(t, 1000, draw(t, g, 1))
	})
}

func TestVanishedTagIsNotCreatedAgain(t *testing.T) {
	store := newMemoryStore("other", 1, 1)
	g := open(t, store, &counter.SegmentOptions{Create: true, First: 500, Step: 100})
	store.edit(func() { delete(store.records, "t") })
	assert.EqualValues(t, 599, draw(t, g, 100))
	_, err := g.Next()
	assert.ErrorIs(t, err, counter.ErrUnknownTag)
}

func TestIdleTagsBackOffTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 10_000
		store := newMemoryStore("t", 1, 10)
		tags, err := counter.NewTags(store, &counter.SegmentOptions{Create: true, Step: 10})
		require.NoError(t, err)
		defer tags.Close()
		all := make([]*counter.Segments, count)
		for i := range all {
			all[i], err = tags.Get(t.Context(), strconv.Itoa(i))
			require.NoError(t, err)
		}
		store.set(refusing)
		for _, g := range all {
			draw(t, g, 5) // which asks for the next segment
		}
		requestsIn := func(d time.Duration) (n int) {
			store.edit(func() { store.requests = 0 })
			time.Sleep(d)
			store.edit(func() { n = store.requests })
			return n
		}
		time.Sleep(time.Second)
		assert.InDelta(t, 180, requestsIn(time.Minute), 60, "from two to four a second")

		store.set(healthy)
		time.Sleep(time.Second)
		for _, status := range tags.Status() {
			require.NoError(t, status.Err)
		}
	})
}

// While other tags keep failing, one that is called must not wait for its turn.
func TestTagThatIsRaisedRecoversAtItsNextCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memcounter.New()
		tags, err := counter.NewTags(store, new(journal).options())
		require.NoError(t, err)
		defer tags.Close()
		var g *counter.Segments
		for i := range 1000 {
			g, err = tags.Get(t.Context(), strconv.Itoa(i))
			require.NoError(t, err)
			store.LoadDump(store.Backup())
			draw(t, g, 100)
			synctest.Wait()
		}
		time.Sleep(10 * time.Second)
		require.NoError(t, counter.Raise(t.Context(), store, "999", 500))
		_, _ = g.Next()
		time.Sleep(time.Second)
		assert.EqualValues(t, 500, draw(t, g, 1))
	})
}
