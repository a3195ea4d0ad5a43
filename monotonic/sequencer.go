package monotonic

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/machine"
)

// A Stamp is what a format packs into an ID. Stamps are ordered by Tick, then
// Hi, then Lo. The struct will not gain fields.
type Stamp struct {
	Tick   int64  // ticks since the epoch
	Hi, Lo uint64 // the value, in the low Format.Bits of the pair
	Node   int
}

// A Sequencer issues the stamps of one generator and keeps the package's
// promise for them. It is safe for concurrent use.
type Sequencer struct {
	// The fields of the quiet path come first, so that they share cache lines.

	open atomic.Pointer[run] // run while that is open, otherwise nil; set only under mu

	// turn goes up, under mu, when the slow path lets the quiet path serve and again
	// when it stops it. So it is odd while the quiet path may serve.
	turn   atomic.Uint32
	clocks clocks // set once, before the quiet or busy path can serve

	mu      sync.Mutex // guards the fields from here to the next blank line
	quiet   quiet
	counter counter
	calls   tally // of Next; those that a run serves are added when it closes
	entropy entropy

	scheme   scheme
	rules    rules
	name     string
	nodes    int
	clock    Clock
	lease    Lease
	observer func(Event)
	shared   *sharedNode // nil unless the node is fixed and the clock is the system's

	closing sync.Mutex // held throughout Close, and taken before mu

	// mu also guards these.
	closed     bool
	state      state
	run        *run
	watchCheck watchCheck
	queue      *queue // that of shared, if there is one
	noise      []byte // the slow path's random bytes
	batch      series // the slow path's values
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
		name: f.Name, nodes: f.Nodes, rules: rules, scheme: newScheme(f, o),
		clock: o.Clock, lease: f.Lease, observer: o.Observer,
		state: newState(), queue: new(queue), entropy: entropy{custom: o.Entropy},
	}
	switch s.clock.(type) {
	case nil:
		s.clock = SystemClock()
	case systemClock, machine.ProcessClock:
	default:
		s.clocks = customClock
	}
	s.noise = s.scheme.newNoise(maxBatch)
	s.run = newRun(&s.scheme)
	if f.Nodes == 0 {
		return s, nil
	}

	above, err := s.waitAbove(f, o.Above)
	if err != nil {
		return nil, err
	}
	now := s.clock.Now()
	born, err := rules.scale.At(now)
	if err != nil {
		return nil, err
	}
	s.state.clock, s.state.highest, s.state.window.node = born, born, f.Node
	if s.lease == nil && s.clocks != customClock && !machine.InBubble(now) {
		s.shared = shareNode(nodeKey{f.Name, rules.scale, f.Bits, f.Nodes, f.Node}, born)
		s.queue = &s.shared.queue
		s.state.bar(above)
		return s, nil
	}
	s.state.bar(born)
	if s.lease != nil {
		if err := s.acquire(cmp.Or(f.Layout, f.Name)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// waitAbove waits until the clock has reached the tick of an existing ID, and returns that
// tick. If the ID is 0, it returns the constant never.
func (s *Sequencer) waitAbove(f *Format, id uint64) (tick int64, err error) {
	scale, tick := s.rules.scale, int64(id>>f.lowBits())
	switch {
	case id == 0:
		return never, nil
	case tick > scale.Last():
		return 0, fmt.Errorf("%w: the existing ID %d is above every ID of this layout; check the layout's fields", ErrTimeRange, id)
	}
	// In a running fleet, the ID may come from a host whose clock is a little ahead.
	start := scale.Time(tick)
	if ahead := start.Sub(s.clock.Now()); ahead > 0 && ahead <= s.rules.maxDrift {
		s.clock.Sleep(ahead + coarsestStep)
	}
	if now := s.clock.Now(); now.Before(start) {
		return 0, fmt.Errorf("%w: new IDs would be below the existing ID %d, which this layout dates %s, while the clock reads %s; "+
			"check the epoch (%s), the tick and the fields against those that made it, and then the clock",
			ErrTimeRange, id, start.Format(time.RFC3339Nano), now.UTC().Format(time.RFC3339), scale.Epoch().Format(time.RFC3339Nano))
	}
	return tick, nil
}

// nextSlow is kept out of Next, whose other paths would otherwise pay for its large
// stack frame.
//
//go:noinline
func (s *Sequencer) nextSlow() (Stamp, error) {
	req := request{limit: 1, single: true}
	err := s.issue(&req, &sink{})
	if err == nil && req.n == 0 {
		return s.Next() // another caller has just opened a run
	}
	return req.first, err
}

// NextContext is like [Sequencer.Next], but stops waiting for the lease when ctx is done.
// With a lease it always takes the lock, so it is slower.
func (s *Sequencer) NextContext(ctx context.Context) (Stamp, error) {
	if s.lease == nil {
		return s.Next()
	}
	req := request{limit: 1, ctx: ctx}
	err := s.issue(&req, &sink{})
	if req.cutShort {
		err = fmt.Errorf("%w: %w", err, ctx.Err())
	}
	return req.first, err
}

// Fill writes the next stamps to dst, faster than calls of Next would. n is
// len(dst) unless there is an error. Other callers' stamps may fall between them.
func (s *Sequencer) Fill(dst []Stamp) (n int, err error) {
	for n < len(dst) && err == nil {
		req := request{limit: len(dst) - n}
		err = s.issue(&req, &sink{stamps: dst[n:]})
		n += req.n
	}
	return n, err
}

// NextBatch is meant for authors of formats, as the fastest way to fill a batch. It
// takes from 1 to limit stamps of one tick and returns only the first. The caller
// makes the others by adding one to the counter each time.
//
// If the counter is all of Format.Bits, the stamps differ only in Lo. If random bits
// follow the counter, NextBatch writes each stamp's random bits to tails, in whole
// big-endian bytes, and takes no more stamps than tails has room for, or just one if it
// has none. Under the method Random, tails gets 4 bytes for each stamp, and each stamp
// after the first is the one before plus one plus that number.
func (s *Sequencer) NextBatch(limit int, tails []byte) (first Stamp, n int, err error) {
	if limit < 1 {
		return Stamp{}, 0, fmt.Errorf("%s: cannot take %d stamps", s.name, limit)
	}
	req, dst := request{limit: limit}, sink{}
	if width := s.scheme.valueBytes; len(tails) < width {
		req.limit = 1
	} else if width > 0 {
		req.limit, dst.tails = min(limit, len(tails)/width), tails
	}
	err = s.issue(&req, &dst)
	return req.first, req.n, err
}

// Close makes all later calls fail with [ErrClosed], and then releases the
// lease. Closing again only waits for that release.
func (s *Sequencer) Close() error {
	s.closing.Lock()
	defer s.closing.Unlock()
	s.mu.Lock()
	s.stopFastPaths()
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
