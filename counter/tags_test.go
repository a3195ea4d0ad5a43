package counter_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/monotonic"
)

func TestTagAddedWhileRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemoryStore("old", 1, 100)
		store.delay = time.Millisecond
		tags, err := counter.NewTags(store, nil)
		require.NoError(t, err)

		_, err = tags.Get(t.Context(), "new")
		require.ErrorIs(t, err, counter.ErrUnknownTag)
		require.NotErrorIs(t, err, counter.ErrUnavailable)
		require.Empty(t, tags.Status())

		require.NoError(t, store.Create(t.Context(), "new", counter.Record{Next: 7, Step: 100}))
		var wg sync.WaitGroup
		var got [10]*counter.Segments
		for i := range got {
			wg.Go(func() { got[i], _ = tags.Get(t.Context(), "new") })
		}
		wg.Wait()
		assert.Equal(t, map[string]counter.Status{"new": {Held: 100, Step: 100}}, tags.Status())
		for i, g := range got {
			assert.EqualValues(t, 7+i, draw(t, g, 1))
		}

		require.NoError(t, got[0].Close())
		g, err := tags.Get(t.Context(), "new")
		require.NoError(t, err, "a closed generator is replaced")
		assert.Greater(t, draw(t, g, 1), int64(106))

		require.NoError(t, tags.Close())
		_, err = g.Next()
		assert.ErrorIs(t, err, monotonic.ErrClosed)
		_, err = tags.Get(t.Context(), "old")
		assert.ErrorIs(t, err, monotonic.ErrClosed)
	})
}

func TestTagsCreateOnlyValidTags(t *testing.T) {
	store := newMemoryStore("old", 40, 100)
	tags, err := counter.NewTags(store, &counter.SegmentOptions{Create: true})
	require.NoError(t, err)
	defer tags.Close()
	for tag, first := range map[string]int64{"old": 40, "Old": 1, strings.Repeat("订", 128): 1} {
		g, err := tags.Get(t.Context(), tag)
		require.NoError(t, err)
		assert.Equal(t, first, draw(t, g, 1))
	}
	for _, tag := range []string{"", "old ", "a\nb", "\xff", strings.Repeat("x", 129)} {
		_, err := tags.Get(t.Context(), tag)
		assert.ErrorIs(t, err, counter.ErrUnknownTag, "%q", tag)
	}
}
