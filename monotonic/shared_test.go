package monotonic

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fixedNode(t *testing.T, bits int) Format {
	t.Cleanup(sharedNodes.Clear)
	return Format{Epoch: time.Unix(0, 0), Tick: time.Millisecond, TickBits: 48, Bits: bits, Start: StartSpread, Nodes: 4, Node: 1}
}

// A process makes sequencers that share a node inside bubbles, as they otherwise do only outside.
// Each bubble is a setting of the system's clock.
type process struct {
	format Format
	node   *sharedNode
	seen   map[Stamp]bool
	last   map[*Sequencer]Stamp
}

func newProcess(t *testing.T, bits int) *process {
	return &process{format: fixedNode(t, bits), seen: map[Stamp]bool{}, last: map[*Sequencer]Stamp{}}
}

func (p *process) start(t *testing.T, opts Options) *Sequencer {
	s, err := NewSequencer(p.format, &opts)
	require.NoError(t, err)
	require.Nil(t, s.shared, "nothing may leak from one bubble to another")
	if p.node == nil {
		p.node = shareNode(nodeKey{}, s.state.last)
		sharedNodes.Clear()
	}
	s.shared, s.queue, s.state.last = p.node, &p.node.queue, never
	s.state.bar(never)
	return s
}

// next makes a stamp, and checks that it is new to the process and in order for s.
func (p *process) next(t *testing.T, s *Sequencer) error {
	stamp, err := s.Next()
	if err != nil {
		return err
	}
	last := p.last[s]
	if p.seen[stamp] || stamp.Tick < last.Tick || stamp.Tick == last.Tick && stamp.Lo <= last.Lo || stamp.Lo>>p.format.Bits != 0 {
		t.Fatalf("got %v after %v; seen before: %v", stamp, last, p.seen[stamp])
	}
	p.seen[stamp], p.last[s] = true, stamp
	return nil
}

func TestSharersNeverRepeatOnAnyClock(t *testing.T) {
	const ms = time.Millisecond
	seeds := uint64(30)
	if testing.Short() {
		seeds = 6
	}
	for seed := range seeds {
		random, p := rand.New(rand.NewPCG(seed, 24)), newProcess(t, 5+4*int(seed%2))
		pick := func(from ...time.Duration) time.Duration { return from[random.IntN(len(from))] }
		var all []*Sequencer
		visited := []time.Duration{1000 * time.Hour}
		for range 100 {
			// Near some earlier time, on a whole millisecond.
			now := visited[random.IntN(len(visited))] + pick(0, ms, -3*ms, time.Second, -time.Second, 2*time.Second, -5*time.Second, time.Minute, -time.Hour)
			visited = append(visited, now)
			at(t, now, func(t *testing.T) {
				for _, s := range all { // a real stopwatch would have ended the run
					s.stopRun()
				}
				all = append(all, p.start(t, Options{NoSpread: random.IntN(2) == 0, Rollback: Rollback(random.IntN(4))}))
				for range random.IntN(8) {
					s := all[len(all)-1-random.IntN(min(len(all), 1<<random.IntN(7)))]
					time.Sleep(pick(0, 0, ms/2, ms, 999*ms, 1001*ms))
					for range []int{1, 2, 20, 300}[random.IntN(4)] {
						if err := p.next(t, s); err != nil {
							require.ErrorIs(t, err, ErrClockRollback)
						}
					}
				}
			})
		}
		require.Greater(t, len(p.seen), 500)
		require.LessOrEqual(t, len(p.node.used), maxSpans+1)
	}
}

func TestANewSharerStartsAfterALeapAndAvoidsItsTicks(t *testing.T) {
	const before, leap = time.Hour, 2 * time.Hour
	p := newProcess(t, 12)
	var old, fresh *Sequencer
	issue := func(t *testing.T, s *Sequencer, seconds int) {
		for range seconds * 10 {
			require.NoError(t, p.next(t, s))
			time.Sleep(100 * time.Millisecond)
		}
	}
	at(t, before, func(t *testing.T) { old = p.start(t, Options{}); issue(t, old, 30) })
	at(t, leap, func(t *testing.T) { issue(t, old, 30) })
	at(t, before+time.Minute, func(t *testing.T) {
		require.ErrorIs(t, p.next(t, old), ErrClockRollback)
		fresh = p.start(t, Options{})
		require.NoError(t, fresh.Status().Err)
		issue(t, fresh, 3)
		assert.Equal(t, time.Now().UnixMilli()-100, p.last[fresh].Tick)
		require.ErrorIs(t, p.next(t, old), ErrClockRollback)
		assert.Same(t, fresh, p.node.holder, "a refused call changes nothing")
	})
	at(t, before, func(t *testing.T) {
		s := p.start(t, Options{})
		require.ErrorIs(t, s.Status().Err, ErrClockRollback)
		require.ErrorIs(t, p.next(t, s), ErrClockRollback, "these ticks have been used")
	})
	at(t, leap-5*time.Second, func(t *testing.T) {
		issue(t, fresh, 3)
		time.Sleep(2 * time.Second)
		require.ErrorIs(t, p.next(t, fresh), ErrClockRollback)
		time.Sleep(20 * time.Second)
		issue(t, fresh, 5)
		issue(t, old, 10)
	})
}

func TestSharersKeepTheirOwnOptionsAndClose(t *testing.T) {
	p := newProcess(t, 12)
	var strict, lenient *Sequencer
	var events []EventKind
	at(t, time.Hour, func(t *testing.T) {
		strict = p.start(t, Options{Rollback: RollbackRefuse})
		lenient = p.start(t, Options{Observer: func(e Event) { events = append(events, e.Kind) }})
		require.NoError(t, p.next(t, strict))
		began := time.Now()
		require.NoError(t, p.next(t, lenient))
		require.NoError(t, p.next(t, p.start(t, Options{})))
		assert.Zero(t, time.Since(began), "only the process's first ID waits")
	})
	at(t, time.Hour-time.Second, func(t *testing.T) {
		for range 100 {
			require.NoError(t, p.next(t, lenient))
		}
		require.ErrorIs(t, p.next(t, strict), ErrClockRollback)
		require.NoError(t, strict.Close())
		require.ErrorIs(t, p.next(t, strict), ErrClosed)
		require.NoError(t, p.next(t, lenient))
	})
	assert.Equal(t, []EventKind{EventRollback}, events)
}

// This runs on the real clock, with ticks so short of values that callers sleep.
func TestSharersUnderContention(t *testing.T) {
	const goroutines, each = 4, 3000
	f := fixedNode(t, 8)
	all := make([]Stamp, goroutines*each)
	var wg sync.WaitGroup
	for part := range slices.Chunk(all, each) {
		wg.Go(func() {
			for stamps := range slices.Chunk(part, 100) {
				s, err := NewSequencer(f, nil)
				for i := 0; i < len(stamps) && err == nil; i++ {
					stamps[i], err = s.Next()
				}
				assert.NoError(t, err)
				assert.NoError(t, s.Status().Err)
			}
		})
	}
	wg.Wait()
	seen := map[Stamp]bool{}
	for _, stamp := range all {
		seen[stamp] = true
	}
	assert.Len(t, seen, len(all))
}

func TestASharerStaysAboveAnExistingID(t *testing.T) {
	f := fixedNode(t, 12)
	f.Tick, f.TickBits = 50*time.Millisecond, 40
	first, err := NewSequencer(f, nil)
	require.NoError(t, err)
	tick := take(t, first, 1, false)[0].Tick
	second, err := NewSequencer(f, &Options{Above: uint64(tick+1)<<14 - 1})
	require.NoError(t, err)
	assert.Greater(t, take(t, second, 1, false)[0].Tick, tick)
}

func TestWhoSharesANode(t *testing.T) {
	f := fixedNode(t, 12)
	shared := func(f Format, clock Clock) *sharedNode {
		s, err := NewSequencer(f, &Options{Clock: clock})
		require.NoError(t, err)
		return s.shared
	}
	other := f
	other.Node++
	require.NotNil(t, shared(f, nil))
	assert.Same(t, shared(f, nil), shared(f, SystemClock()))
	assert.NotSame(t, shared(f, nil), shared(other, nil))
	assert.Nil(t, shared(f, NewManualClock(time.Now())))
}

func TestAProcessDoesNotUseItsFirstTick(t *testing.T) {
	f := fixedNode(t, 12)
	f.Tick, f.TickBits = 50*time.Millisecond, 40
	s, err := NewSequencer(f, nil)
	require.NoError(t, err)
	born := s.state.highest
	assert.Greater(t, take(t, s, 1, false)[0].Tick, born)
}

func TestTicksStayUsedAmongManySpans(t *testing.T) {
	p := newProcess(t, 12)
	for range 2 { // the second time, the clock has gone back to the start
		at(t, time.Hour, func(t *testing.T) {
			for i := range 3 * maxSpans {
				time.Sleep(time.Minute + time.Duration(i%7)*time.Second)
				if err := p.next(t, p.start(t, Options{})); err != nil {
					require.ErrorIs(t, err, ErrClockRollback)
				}
				time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
			}
		})
	}
	assert.GreaterOrEqual(t, len(p.seen), 3*maxSpans)
	assert.LessOrEqual(t, len(p.node.used), maxSpans+1)
}
