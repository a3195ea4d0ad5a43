package machine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWallLiesBetweenTwoReadingsOfTheClock(t *testing.T) {
	var wall WallTime
	before := time.Now()
	wall.Read()
	assert.WithinRange(t, time.Unix(0, wall.UnixNano()), before.Truncate(time.Microsecond), time.Now())
}

// A rate that was too high would let a run outlast its tick.
func TestAStopwatchNeverOverstatesItsRate(t *testing.T) {
	for _, w := range []Stopwatch{Monotonic(), Fastest()} {
		first := w.Read()
		start := time.Now()
		time.Sleep(5 * time.Millisecond)
		elapsed := time.Since(start)
		assert.LessOrEqual(t, w.Units(elapsed), (w.Read()-first)*1001/1000)
		assert.Positive(t, w.Units(elapsed))
	}
}

func TestBubblesAreRecognised(t *testing.T) {
	assert.True(t, BubblesPossible())
	assert.False(t, InBubble(time.Now()))
	synctest.Test(t, func(t *testing.T) {
		assert.True(t, InBubble(time.Now()))
		assert.Equal(t, Monotonic().Read(), MonotonicAt(time.Now()))
	})
}
