package idkit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
)

func TestBackfill(t *testing.T) {
	past := time.Date(2021, 5, 6, 7, 8, 9, 0, time.UTC)
	for _, spec := range []string{"uuidv7", "typeid:prefix=order", "ulid", "ksuid", "xid", "objectid", "pushid", "scru128", "discord:node=9", "tsid:nodebits=8,node=3"} {
		backfill, err := idkit.MustParseSpec(spec).NewBackfill()
		require.NoError(t, err)
		seen, last := map[idkit.ID]bool{}, map[time.Time]idkit.ID{}
		for i := range 100 {
			at := past.Add(time.Duration(i%3) * -time.Hour)
			id, err := backfill.NextAt(at)
			require.NoError(t, err)
			made, _ := id.Time()
			assert.Equal(t, at, made, spec)
			if before, ok := last[at]; ok {
				require.Positive(t, id.Compare(before), "%s: rows of one tick keep their order", spec)
			}
			read, err := idkit.Parse(spec, id.String())
			require.NoError(t, err)
			require.Equal(t, read, id)
			seen[id], last[at] = true, id
		}
		assert.Len(t, seen, 100, spec)
		_, err = backfill.NextAt(time.Time{})
		require.ErrorIs(t, err, monotonic.ErrTimeRange, spec)
	}
	for spec, want := range map[string]string{"uuidv4": "holds no time", "snowflake": "needs node=N", "tsid": "needs node=N"} {
		_, err := idkit.MustParseSpec(spec).NewBackfill()
		assert.ErrorContains(t, err, want)
	}
}

func TestBackfillsStartEachTickAtRandom(t *testing.T) {
	starts := map[string]bool{}
	for range 10 {
		backfill, err := idkit.MustParseSpec("ulid").NewBackfill()
		require.NoError(t, err)
		for second := range int64(10) {
			id, err := backfill.NextAt(time.Unix(1e9+second, 0))
			require.NoError(t, err)
			starts[string(id.Bytes()[6:10])] = true
		}
	}
	assert.GreaterOrEqual(t, len(starts), 99)
}
