package monotonic_test

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/monotonic"
)

// lockedClock is the system's clock under another name, which keeps a sequencer
// on its slow path.
type lockedClock struct{ monotonic.Clock }

func inBubble(f monotonic.Format) monotonic.Format {
	f.Epoch = time.Unix(0, 0)
	return f
}

// drive makes bursts of calls with pauses between them, from the edge of a second.
func drive(t *testing.T, f monotonic.Format, opts monotonic.Options, see func(monotonic.Stamp)) {
	synctest.Test(t, func(t *testing.T) {
		s, err := monotonic.NewSequencer(inBubble(f), &opts)
		require.NoError(t, err)
		random := rand.New(rand.NewPCG(9562, 6))
		for range 150 {
			time.Sleep(time.Duration(random.IntN(700_000)))
			for range random.IntN(1 << random.IntN(11)) {
				stamp, err := s.Next()
				require.NoError(t, err)
				see(stamp)
			}
			batch := make([]monotonic.Stamp, random.IntN(3))
			_, err := s.Fill(batch)
			require.NoError(t, err)
			for _, stamp := range batch {
				see(stamp)
			}
		}
	})
}

func TestFastPathsGiveTheSameStamps(t *testing.T) {
	for _, tick := range []time.Duration{100 * time.Microsecond, ms, 10 * ms} {
		f := withNodes(tiny())
		f.Bits, f.Tick, f.TickBits, f.Node = 9, tick, 50, 5
		var fast, locked []monotonic.Stamp
		drive(t, f, monotonic.Options{}, func(s monotonic.Stamp) { fast = append(fast, s) })
		drive(t, f, monotonic.Options{Clock: lockedClock{monotonic.SystemClock()}}, func(s monotonic.Stamp) { locked = append(locked, s) })
		require.True(t, assert.ObjectsAreEqual(locked, fast), "tick %v", tick)
	}
}

func TestFastPathsKeepEachMethod(t *testing.T) {
	counter := func(s monotonic.Stamp, width int) uint64 { return s.Hi<<(width-10) | s.Lo>>(74-width) }
	addsOne := func(width int) func(a, b monotonic.Stamp) bool {
		return func(a, b monotonic.Stamp) bool { return counter(b, width) == counter(a, width)+1 }
	}
	for name, test := range map[string]struct {
		opts    monotonic.Options
		follows func(a, b monotonic.Stamp) bool
		fresh   int // how many low bits are random
	}{
		"counter":       {monotonic.Options{}, addsOne(26), 48},
		"short counter": {monotonic.Options{CounterBits: 12}, addsOne(12), 62},
		"random": {monotonic.Options{Method: monotonic.Random}, func(a, b monotonic.Stamp) bool {
			step, borrow := bits.Sub64(b.Lo, a.Lo, 0)
			return b.Hi-a.Hi == borrow && step >= 1 && step <= 1<<32
		}, 31},
		"precision": {monotonic.Options{Method: monotonic.Precision}, func(a, b monotonic.Stamp) bool {
			fraction := uint64(time.Now().Nanosecond()) % 1e6 * 4096 / 1e6
			return counter(b, 26) > counter(a, 26) && counter(b, 12) == fraction
		}, 48},
		"none": {monotonic.Options{Method: monotonic.None}, func(a, b monotonic.Stamp) bool { return a != b }, 64},
	} {
		t.Run(name, func(t *testing.T) {
			var last monotonic.Stamp
			var count int
			var set [64]int
			tails := map[uint64]bool{}
			drive(t, wide(), test.opts, func(s monotonic.Stamp) {
				require.Less(t, s.Hi, uint64(1<<10))
				if s.Tick == last.Tick {
					require.True(t, test.follows(last, s), "%x then %x", last, s)
				}
				last, count = s, count+1
				tails[s.Lo&(1<<48-1)] = true
				for bit := range test.fresh {
					set[bit] += int(s.Lo >> bit & 1)
				}
			})
			assert.InDelta(t, count, len(tails), 1, "random bits are used once")
			for bit := range test.fresh {
				assert.InEpsilon(t, count/2, set[bit], 0.08, "bit %d", bit)
			}
		})
	}
}

// In a bubble the clock stands still, so method 3 has only its counter to go by.
func TestPrecisionUnderContention(t *testing.T) {
	for _, into := range []time.Duration{0, ms - 1} { // at the end, the counter runs out
		synctest.Test(t, func(t *testing.T) {
			f := inBubble(wide())
			f.Overflow = monotonic.OverflowBorrow
			s, err := monotonic.NewSequencer(f, &monotonic.Options{Method: monotonic.Precision})
			require.NoError(t, err)
			time.Sleep(into)
			positions := make([]uint64, 4*50_000)
			var wg sync.WaitGroup
			for part := range slices.Chunk(positions, 50_000) {
				wg.Go(func() {
					for i := range part {
						stamp, _ := s.Next()
						part[i] = uint64(stamp.Tick)<<26 + stamp.Hi<<16 + stamp.Lo>>48
						if stamp.Hi >= 1<<10 {
							t.Errorf("%x is too wide", stamp)
						}
					}
				})
			}
			wg.Wait()
			slices.Sort(positions)
			assert.Equal(t, 4*50_000, len(slices.Compact(positions)))
		})
	}
}

func TestARunStopsAtTheEndOfTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := inBubble(withNodes(tiny()))
		f.Bits, f.Lease = 20, &scriptedLease{window: monotonic.Window{Until: time.Now().Add(ms)}}
		s, err := monotonic.NewSequencer(f, nil)
		require.NoError(t, err)
		for range 1000 {
			_, err = s.Next()
			require.NoError(t, err)
		}
		time.Sleep(ms)
		_, err = s.Next()
		require.ErrorIs(t, err, monotonic.ErrNoLease)
	})
}
