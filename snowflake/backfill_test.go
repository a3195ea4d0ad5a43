package snowflake_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
)

// Users rerun jobs with later versions, so these IDs must never change.
func ExampleBackfill() {
	backfill, err := snowflake.NewBackfill(snowflake.Twitter(), 1023, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, year := range []int{2019, 2015, 2019} {
		id, err := backfill.NextAt(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(year, id)
	}
	// Output:
	// 2019 1079889941103636480
	// 2015 550441269462036480
	// 2019 1079889941103636481
}

var backfillStart = time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC)

func backfillTimes(n int) []time.Time {
	random := rand.New(rand.NewPCG(6, 6))
	times := make([]time.Time, n)
	for i := range times {
		times[i] = backfillStart.Add(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
	}
	return times
}

func newBackfill(t *testing.T, layout snowflake.Layout, node int, opts *snowflake.BackfillOptions) *snowflake.Backfill {
	t.Helper()
	b, err := snowflake.NewBackfill(layout, node, opts)
	require.NoError(t, err)
	return b
}

func backfillAll(t *testing.T, b *snowflake.Backfill, times []time.Time) (ids []snowflake.ID) {
	t.Helper()
	for _, at := range times {
		id, err := b.NextAt(at)
		assert.NoError(t, err)
		ids = append(ids, id)
	}
	return ids
}

func TestBackfillTakesAnyOrderAndReruns(t *testing.T) {
	times := backfillTimes(3000)
	for _, layout := range []snowflake.Layout{snowflake.Twitter(), snowflake.Instagram(), snowflake.Sonyflake()} {
		node := layout.Nodes() - 1
		ids := backfillAll(t, newBackfill(t, layout, node, nil), times)
		for i, id := range ids {
			require.Equal(t, times[i].Truncate(layout.Tick()), layout.Time(id))
			require.Equal(t, node, layout.Node(id))
		}
		assert.Equal(t, ids, backfillAll(t, newBackfill(t, layout, node, nil), times))
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(times))
	}
}

func TestBackfillIsSafeForConcurrentUse(t *testing.T) {
	b := newBackfill(t, snowflake.Twitter(), 1, nil)
	var wg sync.WaitGroup
	var ids [4][]snowflake.ID
	for i := range ids {
		wg.Go(func() { ids[i] = backfillAll(t, b, backfillTimes(1000)) })
	}
	wg.Wait()
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(slices.Concat(ids[:]...)))), 4000)
}

func TestSortedBackfillResumesAnywhere(t *testing.T) {
	layout, times := snowflake.Sonyflake(), backfillTimes(200)
	slices.SortFunc(times, time.Time.Compare)
	whole := backfillAll(t, newBackfill(t, layout, 9, nil), times)
	require.True(t, slices.IsSorted(whole))
	var last snowflake.ID
	for i, id := range whole {
		b := newBackfill(t, layout, 9, &snowflake.BackfillOptions{Sorted: true, After: last})
		require.Equal(t, whole[i:], backfillAll(t, b, times[i:]))
		last = id
	}
}

func TestBackfillRefusalsChangeNothing(t *testing.T) {
	layout := snowflake.Sonyflake()
	for _, sorted := range []bool{false, true} {
		b := newBackfill(t, layout, 9, &snowflake.BackfillOptions{Sorted: sorted})
		backfillAll(t, b, slices.Repeat([]time.Time{backfillStart}, 255))
		for _, outside := range []time.Time{{}, layout.Epoch().Add(-1), layout.End().Add(layout.Tick())} {
			_, err := b.NextAt(outside)
			require.ErrorIs(t, err, monotonic.ErrTimeRange)
		}
		if _, err := b.NextAt(backfillStart.Add(-1)); sorted {
			require.ErrorIs(t, err, monotonic.ErrClockRollback)
		} else {
			require.NoError(t, err)
		}
		last, err := b.NextAt(backfillStart)
		require.NoError(t, err)
		require.Equal(t, 255, layout.Sequence(last))

		resumed := newBackfill(t, layout, 9, &snowflake.BackfillOptions{Sorted: true, After: last})
		for _, full := range []*snowflake.Backfill{b, b, resumed} {
			_, err = full.NextAt(backfillStart)
			require.ErrorIs(t, err, monotonic.ErrOverflow)
			require.ErrorContains(t, err, "the tick at 2019-01-01T00:00:00Z has no ID left of its 256")
		}
		_, err = b.NextAt(backfillStart.Add(layout.Tick()))
		assert.NoError(t, err)
	}
}

func TestBackfillNeverIssuesTheZeroID(t *testing.T) {
	layout := snowflake.Twitter()
	for _, sorted := range []bool{false, true} {
		b := newBackfill(t, layout, 0, &snowflake.BackfillOptions{Sorted: sorted})
		assert.Equal(t, []snowflake.ID{1, 2}, backfillAll(t, b, []time.Time{layout.Epoch(), layout.Epoch()}))
	}
}

func TestSortedBackfillKeepsMemoryFlat(t *testing.T) {
	b, at := newBackfill(t, snowflake.Twitter(), 1, &snowflake.BackfillOptions{Sorted: true}), backfillStart
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 100_000 {
			at = at.Add(time.Second)
			_, _ = b.NextAt(at)
		}
	}))
}

func TestBadBackfillSettings(t *testing.T) {
	for want, c := range map[string]struct {
		node int
		opts snowflake.BackfillOptions
	}{
		"node 1024 is not from 0 to 1023": {node: 1024},
		"only a sorted backfill":          {0, snowflake.BackfillOptions{After: 5}},
		"from node 0, not 3":              {3, snowflake.BackfillOptions{Sorted: true, After: 5}},
		"past the layout's end":           {0, snowflake.BackfillOptions{Sorted: true, After: 1 << 63}},
	} {
		_, err := snowflake.NewBackfill(snowflake.Twitter(), c.node, &c.opts)
		assert.ErrorContains(t, err, want)
	}
	_, err := snowflake.NewBackfill(snowflake.Layout{}, 0, nil)
	assert.ErrorContains(t, err, "the layout is empty")
}
