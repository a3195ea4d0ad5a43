package monotonic

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/machine"
)

func sequence() Format {
	return Format{Epoch: time.Unix(0, 0), Tick: time.Millisecond, TickBits: 48, Bits: 20, Start: StartZero}
}

// Each fault strikes in the middle of a run, which has been serving 500 calls a tick.
func TestAFaultyStopwatchCostsAtMostOneRunOfLateStamps(t *testing.T) {
	const perTick, faultAt = 500, 3*10_250_000 + 1
	for name, test := range map[string]struct {
		fault   func(healthy int64) int64
		late    int
		recover bool
	}{
		"healthy":            {func(n int64) int64 { return n }, 0, true},
		"jumps ahead":        {func(n int64) int64 { return n + 1e15 }, 0, true},
		"starts again":       {func(n int64) int64 { return n - faultAt }, 0, true},
		"wraps round":        {func(n int64) int64 { return n + 1<<62 + 1<<62 - 1 }, 0, true},
		"goes back a little": {func(n int64) int64 { return n - 3*200_000 }, 100, true},
		"runs backwards":     {func(n int64) int64 { return 2*faultAt - n }, 0, false},
		"stops":              {func(int64) int64 { return faultAt }, perTick, false},
		"halves its rate":    {func(n int64) int64 { return (faultAt + n) / 2 }, perTick, false},
	} {
		at(t, 0, func(t *testing.T) {
			s, err := NewSequencer(sequence(), nil)
			require.NoError(t, err)
			start := time.Now()
			s.run.watch = machine.Stopwatch{PerNano: 3, Read: func() int64 {
				cycles := 3 * int64(time.Since(start))
				if cycles >= faultAt {
					return test.fault(cycles)
				}
				return cycles
			}}
			var last Stamp
			late := 0
			for range 20 * perTick {
				time.Sleep(time.Millisecond / perTick)
				stamp := take(t, s, 1, false)[0]
				require.True(t, stamp.Tick > last.Tick && stamp.Lo == 0 || stamp == Stamp{Tick: last.Tick, Lo: last.Lo + 1}, name)
				require.InDelta(t, time.Now().UnixMilli(), stamp.Tick, 1, name)
				if last = stamp; stamp.Tick != time.Now().UnixMilli() {
					late++
				}
			}
			assert.LessOrEqual(t, late, test.late, name)
			assert.Equal(t, test.recover, s.open.Load().serves(), name)
		})
	}
}

// This runs on the real clocks, whichever the platform has.
func TestStampsFollowTheRealClock(t *testing.T) {
	for _, gap := range []time.Duration{0, 2 * time.Microsecond, 300 * time.Microsecond} {
		s, err := NewSequencer(sequence(), nil)
		require.NoError(t, err)
		for start := time.Now(); time.Since(start) < 50*time.Millisecond; {
			// The allowance is for a clock that is being slewed.
			before := time.Now().Add(-time.Millisecond / 4)
			stamp, err := s.Next()
			after := time.Now()
			if err != nil || stamp.Tick < before.UnixMilli() || stamp.Tick > after.UnixMilli() {
				t.Fatalf("got %v, %v from %v to %v", stamp, err, before, after)
			}
			for time.Since(after) < gap {
				continue
			}
		}
		assert.Equal(t, fastClocks, s.clocks)
	}
}

func TestThePathFollowsTheDemand(t *testing.T) {
	at(t, 0, func(t *testing.T) {
		s, err := NewSequencer(sequence(), nil)
		require.NoError(t, err)
		for _, perTick := range []int{1, 3, 100, 1000, 3, 5000, 1} {
			for tick := range 4 {
				time.Sleep(time.Millisecond)
				take(t, s, perTick, false)
				if tick >= 1 {
					require.Equal(t, perTick > quietCalls, s.open.Load() != nil, perTick)
					require.Equal(t, perTick <= quietCalls, isQuiet(s.turn.Load()), perTick)
				}
			}
		}
	})
}

func TestTheQuietPathFindsEachTickExactly(t *testing.T) {
	const start, first = 1_800_000_000_123_456_789, 1000
	random := rand.New(rand.NewPCG(9562, 16))
	for _, length := range []time.Duration{1, 2, 3, 1000, 1 << 20, time.Millisecond, 999_999_937, time.Second, 1 << 32, time.Minute, 1 << 62} {
		for _, last := range []int64{first - 1, first, first + 99, 1 << 61} {
			q := newQuiet(start, first, last, length)
			times := []int64{-1, 0, int64(q.span) - 1, int64(q.span), math.MaxInt64}
			for range 1000 {
				edge := random.Int64N(int64(q.span)/int64(length)+2) * int64(length)
				times = append(times, edge-1, edge)
			}
			for _, elapsed := range times {
				tick, want := q.tickAt(start+elapsed), first+elapsed/int64(length)
				if tick != never {
					require.Equal(t, want, tick, "%d ns in ticks of %v", elapsed, length)
					require.True(t, elapsed >= 0 && tick <= last)
				} else if elapsed >= 0 && (want == first || length > 1 && length <= time.Second && elapsed < int64(10*time.Second)) {
					require.Greater(t, want, last, "%d ns in ticks of %v", elapsed, length)
				}
			}
		}
	}
}

// An interruptedClock lets a test act once between a call's reading and its taking the lock.
type interruptedClock struct {
	systemClock
	interrupt func()
}

func (c *interruptedClock) Now() time.Time {
	now, interrupt := time.Now(), c.interrupt
	if c.interrupt = nil; interrupt != nil {
		interrupt()
	}
	return now
}

func TestAnInterruptedQuietCallYieldsToARun(t *testing.T) {
	at(t, 0, func(t *testing.T) {
		s, err := NewSequencer(sequence(), nil)
		require.NoError(t, err)
		take(t, s, 1, false)
		s.clock = &interruptedClock{interrupt: func() {
			s.calls.before = quietCalls
			_, err = s.nextSlow()
			require.NoError(t, err)
			require.True(t, s.open.Load().serves())
		}}
		pair := take(t, s, 2, false)
		assert.Equal(t, [2]uint64{2, 3}, [2]uint64{pair[0].Lo, pair[1].Lo})
	})
}

// Otherwise all the callers that wait in a snapshot would use its random bits in both copies.
func TestAQuietCallThatWaitsForTheLockReadsTheClockAgain(t *testing.T) {
	s, err := NewSequencer(sequence(), nil)
	require.NoError(t, err)
	take(t, s, 1, false)
	s.mu.Lock()
	waited := make(chan Stamp)
	go func() {
		stamp, _ := s.Next()
		waited <- stamp
	}()
	for stacks := make([]byte, 1<<16); !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("[sync.Mutex.Lock]")); {
		runtime.Gosched()
	}
	later := time.Now().Add(time.Second)
	s.clock = NewManualClock(later)
	s.mu.Unlock()
	assert.Equal(t, later.UnixMilli(), (<-waited).Tick)
}

// A countedClock counts its readings. A call on the slow path takes two if it tried the
// quiet path first.
type countedClock struct {
	systemClock
	readings int
}

func (c *countedClock) Now() time.Time {
	c.readings++
	return time.Now()
}

func TestTheSlowPathIsRareInUnusualSettings(t *testing.T) {
	const calls = 2000
	for name, test := range map[string]struct {
		tick     time.Duration
		entropy  io.Reader
		stopped  bool
		gap      time.Duration
		maxTurns uint32
		maxReads int
	}{
		"long ticks":          {tick: time.Minute, gap: time.Millisecond, maxTurns: 4, maxReads: calls + 4},
		"a stopped stopwatch": {tick: time.Millisecond, stopped: true, gap: 2 * time.Microsecond, maxTurns: calls / 4, maxReads: calls * 5 / 4},
		"custom entropy":      {tick: time.Millisecond, entropy: rand.NewChaCha8([32]byte{}), gap: 100 * time.Microsecond, maxReads: calls / 4},
	} {
		at(t, 10*time.Second, func(t *testing.T) {
			f := sequence()
			f.Tick, f.TickBits = test.tick, 40
			s, err := NewSequencer(f, &Options{Entropy: test.entropy})
			require.NoError(t, err)
			clock := &countedClock{}
			if s.clock = clock; test.stopped {
				s.run.watch = machine.Stopwatch{PerNano: 1, Read: func() int64 { return 0 }}
			}
			for range calls {
				time.Sleep(test.gap)
				take(t, s, 1, false)
			}
			assert.LessOrEqual(t, s.turn.Load(), test.maxTurns, name)
			assert.LessOrEqual(t, clock.readings, test.maxReads, name)
		})
	}
}

// A generator that follows the clock anywhere may be called from a bubble at any time.
func TestABubbleGetsItsOwnTimeRightAfterRealCalls(t *testing.T) {
	infallible, unordered := sequence(), sequence()
	infallible.Infallible, unordered.Methods = true, []Method{None}
	for _, test := range []struct {
		format Format
		opts   Options
	}{
		{infallible, Options{}},
		{unordered, Options{Method: None}},
		{sequence(), Options{Clock: machine.ProcessClock{}, MaxDrift: 1 << 62, Rollback: RollbackRefuse}},
	} {
		for _, calls := range demands {
			s, err := NewSequencer(test.format, &test.opts)
			require.NoError(t, err)
			take(t, s, calls, false)
			at(t, 200*365*24*time.Hour, func(t *testing.T) {
				assert.Equal(t, time.Now().UnixMilli(), take(t, s, 1, false)[0].Tick)
			})
		}
	}
}

func TestNoPathAllocatesBelowAMillionIDsASecond(t *testing.T) {
	if raceDetector {
		t.Skip("what crypto/rand fills escapes under the race detector")
	}
	f := sequence()
	f.Bits, f.CounterBits, f.Start = 128, 32, StartGuarded
	at(t, 0, func(t *testing.T) {
		s, err := NewSequencer(f, nil)
		require.NoError(t, err)
		for _, perTick := range []int{1, 10, 100, 700} {
			assert.Zero(t, testing.AllocsPerRun(20, func() {
				time.Sleep(time.Millisecond)
				for range perTick {
					stamp, _ := s.Next()
					runtime.KeepAlive(&stamp)
				}
			}), perTick)
		}
	})
}

// A claim can be lost, or a value torn, only in the few nanoseconds that closing or opening a
// run takes, so this reopens runs as often as it can. Callers that are preempted miss many openings.
func TestReopeningARunRepeatsNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, tailBits := range []int{0, 8} {
		f := Format{Epoch: time.Now(), Tick: time.Hour, TickBits: 20, Bits: 40 + tailBits, CounterBits: 40, Start: StartZero}
		s, err := NewSequencer(f, nil)
		require.NoError(t, err)
		var timeIsUp atomic.Bool
		time.AfterFunc(200*time.Millisecond, func() { timeIsUp.Store(true) })
		var counters [4][]uint64
		var wg sync.WaitGroup
		for g := range counters {
			wg.Go(func() {
				for n := 0; !timeIsUp.Load(); n++ {
					stamp, err := s.Next()
					if counters[g] = append(counters[g], stamp.Lo>>tailBits); err != nil {
						t.Error(err)
					}
					if n%16 == 0 && s.mu.TryLock() {
						s.stopRun()
						s.mu.Unlock()
					}
				}
			})
		}
		wg.Wait()
		seen := make([]bool, take(t, s, 1, false)[0].Lo>>tailBits)
		for _, list := range counters {
			require.True(t, slices.IsSorted(list))
			for _, counter := range list {
				if counter >= uint64(len(seen)) || seen[counter] {
					t.Fatalf("%d is repeated, or was not counted", counter)
				}
				seen[counter] = true
			}
		}
	}
}

func (s *Sequencer) stopRun() {
	if s.open.Load() != nil {
		s.closeRun()
	}
}
