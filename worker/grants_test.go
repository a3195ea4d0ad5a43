package worker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Claims, extensions and repairs at any times never grant a time twice, however
// many spans the record has had to merge.
func TestNoTimeIsGrantedTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var h grants
		var granted []span
		grant := func(until time.Time) {
			s := span{h.Mark, latest(h.Mark, h.limit(until))}
			if h.Mark = s.Until; !s.Until.After(s.After) {
				return
			}
			for _, old := range granted {
				require.False(t, s.Until.After(old.After) && old.Until.After(s.After), "%v overlaps %v", s, old)
			}
			granted = append(granted, s)
		}
		for range 60 {
			now := time.Unix(int64(rapid.IntRange(0, 600).Draw(t, "minute"))*60, 0).UTC()
			if rapid.Bool().Draw(t, "repair") && h.Mark.After(now) && !h.covers(now) {
				h = h.movedTo(now)
			}
			if after := h.opening(now, now, shortestLead); !after.After(now) {
				h = h.movedTo(after)
				grant(now.Add(shortestLead))
				require.True(t, h.Mark.After(now), "a claim must be usable")
				grant(now.Add(time.Duration(rapid.IntRange(0, 15).Draw(t, "life")) * time.Minute))
			}
			r := record{grants: h}
			data, err := r.seal()
			require.NoError(t, err)
			_, err = parseRecord(data)
			require.NoError(t, err)
			require.LessOrEqual(t, len(h.Spent), maxSpent)
		}
	})
}
