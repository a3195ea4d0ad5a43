package counter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Next reads the current segment and then adds to it, and can be stopped between the
// two. No test from outside can force that, so this one does both steps by hand.
func TestStoppedCallerGetsNothingFromASkippedSegment(t *testing.T) {
	g := newSegments(nil, "t", SegmentOptions{}, siblings{})
	g.current.Store(newSegment(1, 100))
	g.spare = newSegment(101, 10_000)
	stale := g.current.Load()

	first, err := g.Reserve(t.Context(), 101)
	require.NoError(t, err)
	require.EqualValues(t, 101, first)
	id, err := g.finishNext(t.Context(), stale, stale.used.Add(1))
	require.NoError(t, err)
	assert.EqualValues(t, 202, id)
}
