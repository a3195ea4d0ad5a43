package snowflake_test

import (
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	bwmarrin "github.com/bwmarrin/snowflake"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
)

func formatOf(layout snowflake.Layout) idtest.Format[snowflake.ID] {
	return idtest.Format[snowflake.ID]{
		New: func(opts *monotonic.Options) (idtest.Generator[snowflake.ID], error) {
			return snowflake.NewGenerator(layout, layout.Nodes()-1, opts)
		},
		Time: layout.Time, Epoch: layout.Epoch(), End: layout.End(), Tick: layout.Tick(),
		Node: true, Unpadded: true,
	}
}

func TestPromise(t *testing.T) {
	split, err := snowflake.NewLayout(time.Unix(1e9, 0), 100*time.Microsecond, "time45+region3+sequence7+worker4")
	require.NoError(t, err)
	for name, layout := range map[string]snowflake.Layout{
		"twitter": snowflake.Twitter(), "instagram": snowflake.Instagram(), "sonyflake": snowflake.Sonyflake(), "split node": split,
	} {
		t.Run(name, func(t *testing.T) {
			format := formatOf(layout)
			if layout == snowflake.Instagram() {
				format.Variants = []monotonic.Options{{NoSpread: true}}
			}
			idtest.Promise(t, format)
			idtest.Bounds(t, format, layout.MinAt, layout.MaxAt)
		})
	}
}

func TestEveryIDCarriesItsNodeAndSequence(t *testing.T) {
	for preset, layout := range presets {
		g, err := snowflake.NewGenerator(layout, 677, &snowflake.Options{NoSpread: true, Clock: monotonic.NewManualClock(idtest.Start())})
		require.NoError(t, err)
		perTick := int(layout.Rate() * layout.Tick().Seconds())
		ids := make([]snowflake.ID, 2*perTick+1)
		_, err = g.Fill(ids)
		require.NoError(t, err)
		for i, id := range ids {
			want, err := layout.Compose(idtest.Start().Add(time.Duration(1+i/perTick)*layout.Tick()), 677, i%perTick)
			require.NoError(t, err)
			require.Equal(t, want, id, preset)
		}
	}
}

func TestAgreesWithBwmarrin(t *testing.T) {
	node, err := bwmarrin.NewNode(677)
	require.NoError(t, err)
	theirs := node.Generate()
	id, layout := snowflake.MustParse(theirs.String()), snowflake.Twitter()
	assert.Equal(t, 677, layout.Node(id))
	assert.Equal(t, theirs.Int64()>>22+bwmarrin.Epoch, layout.Time(id).UnixMilli())
}

// paced returns n IDs that are gap apart, on the system's clock and so from the quiet path.
func paced(t *testing.T, layout snowflake.Layout, opts *snowflake.Options, gap time.Duration, n int) (ids []snowflake.ID) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(idtest.Start()))
		g, err := snowflake.NewGenerator(layout, 1, opts)
		require.NoError(t, err)
		for range n {
			time.Sleep(gap)
			id, err := g.Next()
			require.NoError(t, err)
			ids = append(ids, id)
		}
	})
	return ids
}

func TestIDsAtALowRateSpreadOverShards(t *testing.T) {
	for _, gap := range []time.Duration{1, 2, 16, 1000, 1024, 60_000} {
		ids := paced(t, snowflake.Twitter(), nil, gap*time.Millisecond, 16_000)
		for _, count := range []int{2, 10, 16, 64} {
			shards := make([]float64, count)
			for _, id := range ids {
				shards[int(id%snowflake.ID(count))]++
			}
			mean := float64(len(ids)) / float64(count)
			assert.InDelta(t, mean, slices.Min(shards), 5*math.Sqrt(mean), "%d shards, %d ms apart", count, gap)
			assert.InDelta(t, mean, slices.Max(shards), 5*math.Sqrt(mean), "%d shards, %d ms apart", count, gap)
		}
	}
}

func TestWhereTheSequenceStartsAtZero(t *testing.T) {
	for name, test := range map[string]struct {
		layout snowflake.Layout
		opts   snowflake.Options
	}{
		"NoSpread":             {snowflake.Twitter(), snowflake.Options{NoSpread: true}},
		"OverflowFail":         {snowflake.Twitter(), snowflake.Options{Overflow: monotonic.OverflowFail}},
		"not the lowest field": {layout: snowflake.Sonyflake()},
	} {
		for _, id := range paced(t, test.layout, &test.opts, 20*time.Millisecond, 20) {
			require.Zero(t, test.layout.Sequence(id), name)
		}
	}
}

func TestSpreadKeepsTheFullRate(t *testing.T) {
	layout := snowflake.Twitter()
	ids := paced(t, layout, nil, 0, 20*4096)
	assert.LessOrEqual(t, layout.Time(ids[len(ids)-1]).Sub(layout.Time(ids[0])), 20*time.Millisecond)
}

// A steppedClock moves as the clock of Windows may.
type steppedClock struct{ *monotonic.ManualClock }

func (c steppedClock) Now() time.Time { return c.ManualClock.Now().Truncate(15625 * time.Microsecond) }

func TestAClockWithCoarseStepsIsWaitedFor(t *testing.T) {
	for _, layout := range []snowflake.Layout{snowflake.Twitter(), snowflake.Sonyflake()} {
		for start := range 100 {
			clock := steppedClock{monotonic.NewManualClock(idtest.Start().Add(time.Duration(start) * 313 * time.Microsecond))}
			above := layout.MaxAt(clock.Now().Add(time.Duration(start%2) * layout.Tick()))
			g, err := snowflake.NewGenerator(layout, 1, &snowflake.Options{Clock: clock, Above: uint64(above)})
			require.NoError(t, err)
			ids := make([]snowflake.ID, 10_000)
			_, err = g.Fill(ids)
			require.NoError(t, err)
			require.Greater(t, ids[0], above)

			clock.Freeze(true)
			_, err = g.Fill(ids)
			require.ErrorContains(t, err, "the clock stands still")
		}
	}
}

func TestRefusedSettings(t *testing.T) {
	twitter := snowflake.Twitter()
	future, err := snowflake.NewLayout(time.Now().AddDate(1, 0, 0), time.Millisecond, "time41+sequence12")
	require.NoError(t, err)
	spent, err := snowflake.NewLayout(time.Unix(1463673600, 0), time.Second, "time28+worker22+sequence13")
	require.NoError(t, err)
	for _, test := range []struct {
		layout snowflake.Layout
		node   int
		opts   snowflake.Options
		want   string
	}{
		{layout: twitter, node: 1024, want: "node 1024 is not from 0 to 1023"},
		{layout: twitter, node: -1, want: "node -1"},
		{layout: snowflake.Layout{}, want: "layout is empty"},
		{layout: future, want: monotonic.ErrTimeRange.Error()},
		{layout: spent, want: "to 2024-11-20T13:24:15Z"},
		{layout: twitter, opts: snowflake.Options{Overflow: monotonic.OverflowBorrow}, want: "needs a lease"},
		{layout: twitter, opts: snowflake.Options{Method: monotonic.None}, want: "method none"},
		{layout: twitter, opts: snowflake.Options{CounterBits: 12}, want: "cannot be set"},
	} {
		_, err := snowflake.NewGenerator(test.layout, test.node, &test.opts)
		assert.ErrorContains(t, err, test.want)
	}
	_, err = snowflake.NewLeased(twitter, nil, nil)
	assert.ErrorContains(t, err, "lease is nil")
}
