package monotonic

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/format/timescale"
)

// A Format describes an ID format to a [Sequencer].
type Format struct {
	_ struct{}

	Name   string // opens every error
	Layout string // a lease's [Terms.Layout]; "" means Name

	Epoch    time.Time
	Tick     time.Duration
	TickBits int // the width of the tick count, up to 61

	// Bits is the width of the value that orders a tick's IDs, from 1 to 128: the
	// counter and the random bits after it.
	Bits int

	// CounterBits is the default width of Counter's counter, up to 48. 0 means that
	// all of Bits count and that Options.CounterBits is refused.
	CounterBits int

	// Methods lists what Options.Method may be besides Counter. Random and Precision
	// need 64 Bits or more, and Precision a tick of 1 ms.
	Methods []Method

	Method   Method   // the default; 0 means Counter
	Start    Start    // 0 means StartGuarded
	Overflow Overflow // the default policy; 0 means OverflowWait

	// Nodes is the number of nodes, or 0 if random bits keep the IDs of different
	// generators apart. With nodes, either Node or Lease says which is this
	// sequencer's. A process uses a node only in ticks after the one in which it
	// began, so that a quick restart repeats nothing. Without a lease, sequencers
	// on the system's clock never repeat each other if their formats have the same
	// name, time, Bits, Nodes and Node.
	Nodes int
	Node  int
	Lease Lease

	// Infallible is meant for authors of formats. It makes the sequencer behind a
	// package-level New, which never waits and never fails. Such a sequencer uses
	// RollbackContinue and OverflowBorrow. When the clock goes back past MaxDrift, it
	// follows the clock and starts a new order. A time outside the format's range counts
	// as the nearest end of it. The format must have no nodes, and the options no
	// Entropy, Rollback or Overflow.
	Infallible bool
}

// A Start says where the [Counter] method begins in a new tick. In a format with
// nodes, a tick that follows a full one begins at 0 regardless.
type Start int

const (
	// StartGuarded is a random value with its top bit clear, so that at least half
	// of the counter is left.
	StartGuarded Start = iota + 1
	// StartRandom is any random value. A format with nodes leaves the top eighth
	// free, since its counter is short.
	StartRandom
	// StartZero is 0.
	StartZero
	// StartCarried is random at first, and later where the last tick left off. The
	// counter wraps, which breaks the order within that tick, but the tick is full
	// before a value repeats. All of at most 62 Bits must count.
	StartCarried
	// StartSpread is a value with its top bit clear that varies evenly with the tick and
	// the node, and is no secret. It is 0 under Options.NoSpread or OverflowFail.
	StartSpread
)

const (
	minCounterBits = 12 // RFC 9562's limits, which bound Options.CounterBits
	maxCounterBits = 42

	maxFormatCounterBits = 48 // a format's own spec may fix a wider counter

	endWarning = 365 * 24 * time.Hour
)

// check refuses a description that no options could make work.
func (f *Format) check() error {
	wide := slices.Contains(f.Methods, Random) || slices.Contains(f.Methods, Precision)
	switch {
	case f.Bits < 1 || f.Bits > 128:
		return fmt.Errorf("the format has %d bits after its tick, want 1 to 128", f.Bits)
	case f.CounterBits < 0 || f.CounterBits > min(f.Bits, maxFormatCounterBits):
		return fmt.Errorf("the format's counter has %d bits, want 0 to %d", f.CounterBits, min(f.Bits, maxFormatCounterBits))
	case wide && f.Bits < 64:
		return errors.New("the methods random and precision need 64 bits or more")
	case slices.Contains(f.Methods, Precision) && f.Tick != time.Millisecond:
		return errors.New("the method precision needs a tick of 1ms")
	case f.Start < 0 || f.Start > StartSpread:
		return fmt.Errorf("unknown start %d", f.Start)
	case f.Start == StartCarried && (f.CounterBits != 0 || f.Bits > 62):
		return errors.New("a carried counter must be all of at most 62 bits")
	case f.Nodes <= 0 && (f.Nodes < 0 || f.Node != 0 || f.Lease != nil):
		return errors.New("the format has no nodes")
	case f.Nodes > 0 && (f.Node < 0 || f.Node >= f.Nodes):
		return fmt.Errorf("node %d is not from 0 to %d", f.Node, f.Nodes-1)
	case f.Nodes > 0 && (f.Infallible || slices.Contains(f.Methods, None)):
		return errors.New("a format with nodes needs its order to stay unique, so it cannot be infallible or use the method none")
	}
	return nil
}

func (f *Format) method(o *Options) Method { return cmp.Or(o.Method, f.Method, Counter) }

// checkOptions refuses the settings that the format cannot honour.
func (f *Format) checkOptions(o *Options) error {
	method, overflow := f.method(o), cmp.Or(o.Overflow, f.Overflow)
	switch {
	case method < Counter || method > None:
		return fmt.Errorf("unknown method %d", method)
	case method != Counter && !slices.Contains(f.Methods, method):
		return fmt.Errorf("method %v is not one of this format's: %v", method, append([]Method{Counter}, f.Methods...))
	case o.Rollback < 0 || o.Rollback > RollbackRefuse:
		return fmt.Errorf("unknown rollback policy %d", o.Rollback)
	case overflow < 0 || overflow > OverflowFail:
		return fmt.Errorf("unknown overflow policy %d", overflow)
	case o.CounterBits != 0 && f.CounterBits == 0:
		return errors.New("the width of this format's counter cannot be set")
	case o.CounterBits != 0 && method != Counter:
		return fmt.Errorf("method %v has no counter width to set", method)
	case o.CounterBits != 0 && (o.CounterBits < minCounterBits || o.CounterBits > min(f.Bits, maxCounterBits)):
		return fmt.Errorf("the counter has %d bits, want %d to %d", o.CounterBits, minCounterBits, min(f.Bits, maxCounterBits))
	case method == None && (o.Rollback != 0 || o.Overflow != 0):
		return errors.New("method none keeps no order, so it has no rollback or overflow policy")
	case o.Above != 0 && (bits.OnesCount(uint(f.Nodes)) != 1 || f.TickBits+f.lowBits() > 64):
		return errors.New("above is only for Snowflakes and TSIDs")
	case o.NoSpread && f.Start != StartSpread && f.Start != StartZero:
		return errors.New("spread is only for Snowflakes, so it cannot be turned off here")
	case overflow == OverflowBorrow && f.Nodes > 0 && f.Lease == nil:
		return errors.New("borrowing needs a lease: after a restart, a fixed node would use the borrowed ticks again")
	case f.Infallible && (o.Entropy != nil || o.Rollback != 0 || o.Overflow != 0):
		return errors.New("an infallible sequencer takes no entropy, rollback or overflow setting")
	}
	return nil
}

// lowBits returns the width of the node and the value together.
func (f *Format) lowBits() int { return bits.Len(uint(f.Nodes-1)) + f.Bits }

// newRules resolves the defaults of all that decides the next tick.
func newRules(f *Format, o *Options) (rules, error) {
	scale, err := timescale.New(f.Epoch, f.Tick, f.TickBits)
	if err != nil {
		return rules{}, err
	}
	r := rules{
		scale:      scale,
		rollback:   cmp.Or(o.Rollback, RollbackContinue),
		overflow:   cmp.Or(o.Overflow, f.Overflow, OverflowWait),
		maxWait:    max(cmp.Or(o.MaxWait, defaultMaxWait), 0),
		maxDrift:   max(cmp.Or(o.MaxDrift, defaultMaxDrift), 0),
		endNear:    scale.Last() - int64(endWarning/f.Tick),
		unordered:  f.method(o) == None,
		infallible: f.Infallible,
	}
	r.waitFirst = o.Rollback == RollbackWait || o.Rollback == 0 && f.Nodes > 0
	r.maxLag = int64(r.maxWait / f.Tick)
	r.maxBorrow = int64(r.maxDrift / f.Tick)
	// Round up: a step back of MaxDrift may cross one more edge than it has ticks.
	r.maxBehind = r.maxBorrow + min(int64(r.maxDrift%f.Tick), 1)
	if f.Infallible {
		r.overflow = OverflowBorrow
	}
	return r, nil
}
