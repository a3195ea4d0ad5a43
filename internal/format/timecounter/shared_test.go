package timecounter

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/monotonic"
)

// drain uses up n of the shared generator's IDs without making them.
func drain(t *testing.T, s *Shared, n int) {
	for n > 0 {
		_, got, err := s.current.Load().Sequencer.NextBatch(n, nil)
		require.NoError(t, err)
		n -= got
	}
}

func TestSharedDoesNotRepeatWhenTheCounterAndTheClockBothComeRound(t *testing.T) {
	clock := monotonic.NewManualClock(idtest.Start())
	s := &Shared{Clock: clock}
	firstTick, firstTail := s.Next()
	clock.Advance(time.Minute)
	drain(t, s, 1<<counterBits-1)

	clock.Set(idtest.Start())
	tick, tail := s.Next()
	assert.Equal(t, firstTick, tick)
	assert.NotEqual(t, firstTail>>counterBits, tail>>counterBits)
}

func TestSharedNeitherWaitsNorRepeatsInAFullSecond(t *testing.T) {
	for _, rewind := range []time.Duration{0, 5 * time.Second} {
		clock := monotonic.NewManualClock(idtest.Start())
		s := &Shared{Clock: clock}
		_, firstTail := s.Next()
		clock.Advance(-rewind)
		drain(t, s, 1<<counterBits-2)
		tick, tail := s.Next()
		assert.Equal(t, idtest.Start().Unix(), tick)
		assert.Equal(t, firstTail>>counterBits, tail>>counterBits, "the identity lasts while it can")

		tick, tail = s.Next()
		assert.Equal(t, clock.Now().Unix(), tick)
		assert.NotEqual(t, firstTail>>counterBits, tail>>counterBits)
		assert.Zero(t, clock.Slept())
	}
}

func TestSharedClampsAClockOutsideTheRange(t *testing.T) {
	clock := monotonic.NewManualClock(idtest.Start())
	s := &Shared{Clock: clock}
	for at, want := range map[time.Time]int64{{}: 0, time.Unix(-1, 0): 0, time.Unix(1<<32, 0): 1<<32 - 1} {
		clock.Set(idtest.Start())
		tick, _ := s.Next()
		assert.Equal(t, idtest.Start().Unix(), tick)

		clock.Set(at)
		tick, first := s.Next()
		_, second := s.Next()
		assert.Equal(t, want, tick)
		assert.NotEqual(t, first, second)
	}
}

// copyOf returns a generator with the identity that a snapshot of g would hold.
func copyOf(t *testing.T, g *Generator, clock monotonic.Clock) *Generator {
	twin, err := NewGenerator("", &monotonic.Options{Clock: clock})
	require.NoError(t, err)
	twin.newest.Store(g.newest.Load())
	return twin
}

func TestCopiesOfASnapshotDifferFromTheNextSecondOn(t *testing.T) {
	clock := monotonic.NewManualClock(idtest.Start())
	g, err := NewGenerator("", &monotonic.Options{Clock: clock})
	require.NoError(t, err)
	identity := func(g *Generator) uint64 {
		_, tail, err := g.Next()
		require.NoError(t, err)
		var batch [1][12]byte
		_, err = Fill(g, batch[:])
		require.NoError(t, err)
		require.Equal(t, tail>>counterBits, binary.BigEndian.Uint64(batch[0][4:])>>counterBits)
		return tail >> counterBits
	}
	first := identity(g)
	twin := copyOf(t, g, clock)
	require.Equal(t, first, identity(twin))
	for range 10 {
		clock.Advance(time.Second)
		assert.NotEqual(t, identity(g), identity(twin))
	}
}

// An ID with the identity of another second could sort before an earlier one of its own.
func TestACallThatIsOvertakenByTheNextSecondStartsAgain(t *testing.T) {
	for _, batch := range []bool{false, true} {
		clock := monotonic.NewManualClock(idtest.Start())
		var g *Generator
		overtake := func(monotonic.Event) { // runs when the call has its stamp, and no lock
			clock.Set(idtest.Start().Add(time.Second))
			_, _, err := g.Next()
			require.NoError(t, err)
		}
		g, err := NewGenerator("", &monotonic.Options{Clock: clock, Observer: overtake})
		require.NoError(t, err)
		_, _, err = g.Next()
		require.NoError(t, err)
		clock.Advance(-time.Second)
		var ids [1][12]byte
		if batch {
			_, err = Fill(g, ids[:])
		} else {
			var tick int64
			tick, _, err = g.Next()
			Pack(&ids[0], tick, 0)
		}
		require.NoError(t, err)
		assert.Equal(t, idtest.Start().Add(time.Second), Time(&ids[0]))
	}
}
