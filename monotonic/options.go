package monotonic

import (
	"io"
	"strconv"
	"time"
)

// Options configure a generator. A zero field means the format's default, and a
// negative duration means none. A setting that a format cannot honour is an
// error from its constructor.
type Options struct {
	_ struct{}

	// Clock is the source of time; nil means the system's. Now is called under
	// the generator's lock.
	Clock Clock

	// Entropy is the source of random bits, and is read by one call at a time. nil
	// means a cryptographic source that is seeded afresh from crypto/rand in every
	// millisecond of use, so that two copies of a snapshotted machine make different IDs.
	Entropy io.Reader

	Method      Method
	CounterBits int // the width of Counter's counter, from 12 to 42
	Rollback    Rollback
	Overflow    Overflow

	// MaxWait is how long to wait for a clock that went back, once per rollback. A
	// clock counts as standing still after one tick, 16 ms and MaxWait. The
	// default is 10 ms.
	MaxWait time.Duration

	// MaxDrift is the largest rollback that any policy accepts, and the furthest
	// that OverflowBorrow runs ahead of the clock. The default is 10 s.
	MaxDrift time.Duration

	// NoSpread starts each tick's Snowflake sequence at 0. By default it starts somewhere
	// in the lower half of its range, so that id % n is even at low rates.
	NoSpread bool

	// Above is the highest Snowflake or TSID that exists already. The constructor
	// fails with ErrTimeRange if new IDs would be below it, which shows a wrong epoch
	// or layout. It waits if the clock is behind that ID by no more than MaxDrift.
	Above uint64

	// Observer is told of rare events, including those of a lease that has no observer of
	// its own. It runs on the goroutine that met the event and never under a lock, so it may
	// run concurrently. That goroutine may be the lease's, so it must not block or call Close.
	Observer func(Event)
}

const (
	defaultMaxWait  = 10 * time.Millisecond
	defaultMaxDrift = 10 * time.Second

	// coarsestStep is the longest that a working clock shows one time. On Windows it
	// may move in steps of 15.625 ms.
	coarsestStep = 16 * time.Millisecond
)

// A Method orders the IDs of one tick. The values of the first three are their
// numbers in RFC 9562, section 6.2.
type Method int

const (
	// Counter is method 1: a counter that adds one per ID, then fresh random bits.
	// In a ULID or push ID the counter is the whole random field, as their specs say.
	Counter Method = iota + 1
	// Random is method 2: the random field grows by a random step from 1 to 2^32.
	// It is the default of ULID and push ID.
	Random
	// Precision is method 3: floor(fraction of the millisecond * 4096), then a
	// 14-bit counter, then fresh random bits.
	Precision
	// None follows the clock and draws all other bits afresh. It promises no order,
	// and takes no Rollback or Overflow.
	None
)

// String returns the method's name in lower case.
func (m Method) String() string { return name(int(m), "counter", "random", "precision", "none") }

// A Rollback policy says what to do while the clock is behind its highest
// reading by no more than MaxDrift.
//
// The default is RollbackContinue. Formats with a node first wait, if the clock
// will catch up within MaxWait.
type Rollback int

const (
	// RollbackWait sleeps until the clock has caught up, and fails with
	// ErrClockRollback if that would take longer than MaxWait.
	RollbackWait Rollback = iota + 1
	// RollbackContinue keeps the last tick and counts on. When the counter fills,
	// it moves on one tick for each tick of the clock, so the gap does not grow.
	// The gaps of several rollbacks add up if the counter stays full throughout.
	RollbackContinue
	// RollbackRefuse fails with ErrClockRollback.
	RollbackRefuse
)

// String returns "wait", "continue" or "refuse".
func (r Rollback) String() string { return name(int(r), "wait", "continue", "refuse") }

// An Overflow policy says what to do when a tick has no ID left.
type Overflow int

const (
	// OverflowWait sleeps until the next tick. It fails with ErrOverflow only if
	// the clock stands still; see Options.MaxWait.
	OverflowWait Overflow = iota + 1
	// OverflowBorrow takes the next tick early, up to MaxDrift ahead of the clock,
	// and fails with ErrOverflow beyond. A fixed node cannot borrow without a
	// lease, because a restart would use those ticks again.
	OverflowBorrow
	// OverflowFail fails with ErrOverflow.
	OverflowFail
)

// String returns "wait", "borrow" or "fail".
func (o Overflow) String() string { return name(int(o), "wait", "borrow", "fail") }

// name spells the value of an enumeration that starts at 1.
func name(value int, names ...string) string {
	switch {
	case value == 0:
		return "default"
	case value < 0 || value > len(names):
		return strconv.Itoa(value)
	}
	return names[value-1]
}
