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
	for _, spec := range []string{"uuidv7", "typeid:prefix=order", "ksuid", "xid", "discord:node=9", "tsid:nodebits=8,node=3"} {
		backfill, err := idkit.MustParseSpec(spec).NewBackfill()
		require.NoError(t, err)
		seen := map[idkit.ID]bool{}
		for i := range 100 {
			at := past.Add(time.Duration(i%3) * -time.Hour)
			id, err := backfill.NextAt(at)
			require.NoError(t, err)
			made, _ := id.Time()
			assert.Equal(t, at, made, spec)
			seen[id] = true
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
