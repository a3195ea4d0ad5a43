package monotonic

import (
	"time"

	"github.com/idkit/idkit/internal/machine"
)

// clocks says how the quiet and busy paths tell the time.
type clocks uint8

const (
	undecided   clocks = iota // the first ID decides between fastClocks and timeClocks
	fastClocks                // package machine, which cannot see a testing/synctest bubble
	timeClocks                // package time
	customClock               // Options.Clock, which only the slow path reads
)

// chooseClocks runs once, for the first ID, with the time at which it was made.
//
// A generator whose first ID is made outside a synctest bubble could not keep its
// order inside one, where time starts in 2000, so it may use the fast clocks. A
// generator that gives up its order to follow the clock may be called from a bubble
// at any time, so it uses them only in a program that cannot have bubbles.
func (s *Sequencer) chooseClocks(at time.Time) {
	_, shared := s.clock.(machine.ProcessClock)
	followsAnywhere := shared || s.rules.infallible || s.rules.unordered
	if machine.InBubble(at) || followsAnywhere && machine.BubblesPossible() {
		s.clocks = timeClocks
	} else {
		s.clocks = fastClocks
	}
}

// stopwatch returns the stopwatch that ends runs. It is chosen when the first run is
// wanted, so that a program that is never busy does not pay for measuring its rate.
func (s *Sequencer) stopwatch() machine.Stopwatch {
	r := s.run
	switch {
	case r.watch.Read != nil:
	case s.clocks == fastClocks && !r.precise && !machine.InBubble(time.Now()):
		r.watch = machine.Fastest()
	default:
		r.watch = machine.Monotonic()
	}
	return r.watch
}

// An instant is a reading of the stopwatch, and one of the wall clock just after it,
// in Unix nanoseconds.
type instant struct{ count, wall int64 }

// A watchCheck compares the stopwatch with the wall clock. A stopwatch that has
// stopped, slowed or gone back would let a run outlast its tick.
type watchCheck struct {
	previous instant
	failed   bool
}

// checkInterval is long enough that the time between an instant's two readings does
// not decide a check.
const checkInterval = 100 * time.Microsecond

// keepsUp reports whether the stopwatch kept up with the clock over the last interval.
// A step forward of the clock also fails the check, until the next interval has passed.
func (c *watchCheck) keepsUp(watch machine.Stopwatch, now instant) bool {
	switch elapsed := min(time.Duration(now.wall-c.previous.wall), time.Hour); {
	case c.previous.wall == 0, elapsed < 0:
		c.previous = now
	case elapsed >= checkInterval:
		// The allowance of an eighth is for a clock that is being slewed.
		c.failed = now.count-c.previous.count < watch.Units(elapsed-elapsed/8)
		c.previous = now
	}
	return !c.failed
}
