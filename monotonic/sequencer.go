package monotonic

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

// A Stamp is what a format packs into an ID. Stamps are ordered by Tick, then
// Hi, then Lo.
type Stamp struct {
	Tick   int64  // ticks since the epoch
	Hi, Lo uint64 // the value, in the low Format.Bits of the pair
	Node   int
}

// A Sequencer issues the stamps of one generator and keeps the package's
// promise for them. It is safe for concurrent use.
type Sequencer struct {
	run run

	name     string
	nodes    int
	rules    rules
	shape    shape
	clock    Clock
	system   bool // clock is the system's
	lockFree bool // Next may open runs
	lease    Lease
	observer func(Event)

	mu      sync.Mutex
	closed  bool
	state   state
	counter counter
	entropy entropy
	calls   int // calls of Next that took the lock in this key's life
	runID   uint64
	noise   []byte
	scratch []Stamp
}

// NewSequencer returns a sequencer for f. opts may be nil. A format with nodes
// fails with [ErrTimeRange] if the clock is outside its range.
//
// On success the sequencer owns f.Lease, and Close releases it.
func NewSequencer(f Format, opts *Options) (*Sequencer, error) {
	if opts == nil {
		opts = &Options{}
	}
	f.Name = cmp.Or(f.Name, "monotonic")
	s, err := newSequencer(&f, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return s, nil
}

func newSequencer(f *Format, o *Options) (*Sequencer, error) {
	if err := cmp.Or(f.check(), f.checkOptions(o)); err != nil {
		return nil, err
	}
	rules, err := newRules(f, o)
	if err != nil {
		return nil, err
	}
	s := &Sequencer{
		name: f.Name, nodes: f.Nodes, rules: rules, shape: newShape(f, o),
		clock: o.Clock, lease: f.Lease, observer: o.Observer,
		state: newState(), entropy: entropy{custom: o.Entropy},
	}
	if s.clock == nil {
		s.clock = SystemClock()
	}
	_, s.system = s.clock.(systemClock)
	s.noise = make([]byte, noisePad+s.shape.seedBytes+chunk*s.shape.valueBytes)
	if s.system && (o.Entropy == nil || s.shape.consecutive) {
		s.lockFree = s.run.prepare(&s.shape)
		if !s.shape.consecutive {
			s.scratch = make([]Stamp, chunk)
			s.noise = make([]byte, max(len(s.noise), noisePad+chunk*8))
		}
	}
	if f.Nodes == 0 {
		return s, nil
	}

	born, err := rules.scale.At(s.clock.Now())
	if err != nil {
		return nil, err
	}
	s.state.last, s.state.clock, s.state.highest, s.state.barred = born, born, born, true
	s.state.window.node = f.Node
	if s.lease != nil {
		if err := s.acquire(cmp.Or(f.Layout, f.Name)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Next returns the next stamp.
func (s *Sequencer) Next() (Stamp, error) {
	if stamp, ok := s.run.take(); ok {
		return stamp, nil
	}
	var one [1]Stamp
	_, err := s.issue(one[:], 1, true)
	return one[0], err
}

// Fill writes the next stamps to dst, faster than calls of Next would. n is
// len(dst) unless there is an error. Other callers' stamps may fall between them.
func (s *Sequencer) Fill(dst []Stamp) (n int, err error) {
	for n < len(dst) {
		got, err := s.issue(dst[n:], len(dst)-n, false)
		if err != nil {
			return n, err
		}
		if s.shape.consecutive {
			for i := 1; i < got; i++ {
				dst[n+i] = dst[n]
				dst[n+i].Lo += uint64(i)
			}
		}
		n += got
	}
	return n, nil
}

// Reserve takes from 1 to limit stamps that differ only in Lo, which rises by
// one from first's. It takes more than one only where all of Format.Bits count.
func (s *Sequencer) Reserve(limit int) (first Stamp, n int, err error) {
	if limit < 1 {
		return Stamp{}, 0, fmt.Errorf("%s: cannot reserve %d stamps", s.name, limit)
	}
	var one [1]Stamp
	n, err = s.issue(one[:], limit, false)
	return one[0], n, err
}

// Close makes all later calls fail with [ErrClosed], and then releases the
// lease. Closing again does nothing.
func (s *Sequencer) Close() error {
	s.mu.Lock()
	s.closeRun()
	again := s.closed
	s.closed = true
	s.mu.Unlock()
	if again || s.lease == nil {
		return nil
	}
	if err := s.lease.Release(s.usage()); err != nil {
		return fmt.Errorf("%s: release the lease: %w", s.name, err)
	}
	return nil
}

// An attempt is an outcome with what acting on it needs outside the lock.
type attempt struct {
	outcome
	at    time.Time
	claim uint64
	node  int
}

// issue takes from 1 to limit stamps, waiting as the rules allow. Of consecutive
// stamps it writes only the first. single marks a call of Next.
func (s *Sequencer) issue(dst []Stamp, limit int, single bool) (int, error) {
	var c call
	for {
		var a attempt
		n, err := s.try(dst, limit, single, &c, &a)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", s.name, err)
		}
		s.notify(&a)
		switch {
		case n > 0:
			return n, nil
		case a.action == sleep:
			s.clock.Sleep(a.wait)
		case (a.action == needWindow || a.action == tooFarBack) && s.lease != nil && s.askLease(&a, &c):
		default:
			return 0, s.refusal(&a, c.leaseErr)
		}
	}
}

// try makes one attempt. It reads the clock under the lock, so that readings
// reach the state in order and contention never looks like a rollback.
func (s *Sequencer) try(dst []Stamp, limit int, single bool, c *call, a *attempt) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, ErrClosed
	}
	if single {
		// The caller ahead in the queue may have opened a new run.
		if stamp, ok := s.run.take(); ok {
			dst[0] = stamp
			return 1, nil
		}
	}
	s.closeRun()

	busy := single && s.lockFree && s.calls >= busyCalls-1
	var before, after time.Duration
	if busy || !s.system {
		before = time.Since(origin)
	}
	a.at, after = s.clock.Now(), before
	if s.system {
		after = a.at.Sub(origin)
	}
	if s.entropy.expire(after) {
		s.calls, busy = 0, false
	}
	var now reading
	now.tick, now.into = s.rules.scale.Locate(a.at)

	// Work on a copy, so that a failure of the entropy source changes nothing.
	next := s.state
	a.outcome = next.step(&s.rules, now, s.counter.room == 0, c)
	a.claim, a.node = next.window.claim, next.window.node
	if a.action != countOn && a.action != openTick {
		s.state = next
		return 0, nil
	}
	n, err := s.take(dst, limit, !single, now, &next, &a.outcome)
	if err != nil {
		return 0, err
	}
	if single {
		s.calls = min(s.calls+1, chunk)
	}
	if busy {
		s.openRun(now, before, after)
	}
	return n, nil
}

// take draws the random bits for a decision to issue, commits it and writes the
// stamps.
func (s *Sequencer) take(dst []Stamp, limit int, bulk bool, now reading, next *state, out *outcome) (int, error) {
	sh := &s.shape
	seedBytes, n := 0, min(limit, len(dst), chunk)
	if out.action == openTick || sh.method == Precision {
		seedBytes = sh.seedBytes
	}
	noise, err := s.draw(seedBytes+n*sh.valueBytes, bulk)
	if err != nil {
		return 0, err
	}
	s.state = *next
	seed := loadNoise(noise, seedBytes)
	if out.action == openTick {
		s.counter.begin(sh, seed, out.afterFull)
	}
	if sh.method == Precision {
		s.counter.setPosition(sh, catchUp(s.counter.position(), s.fraction(now), seed.lo))
	}

	if sh.consecutive {
		first, n := s.counter.reserve(sh, limit)
		dst[0] = Stamp{Tick: next.last, Hi: first.hi, Lo: first.lo, Node: next.window.node}
		return n, nil
	}
	n = int(min(uint64(n), s.counter.room))
	s.counter.write(sh, dst[:n], noise[seedBytes:], next.last, next.window.node)
	return n, nil
}

// fraction returns how far the clock is into the tick in use, if it is in it.
func (s *Sequencer) fraction(now reading) time.Duration {
	if now.tick != s.state.last {
		return noFraction
	}
	return now.into
}

// draw returns n random bytes, after noisePad others.
func (s *Sequencer) draw(n int, bulk bool) ([]byte, error) {
	noise := s.noise[:noisePad+n]
	return noise, s.entropy.read(noise[noisePad:], bulk)
}
