package monotonic

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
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
	run atomic.Pointer[run] // never nil; replaced only under mu

	name     string
	nodes    int
	rules    rules
	shape    shape
	clock    Clock
	system   bool // clock is the system's
	lockFree bool // Next may open runs
	lease    Lease
	observer func(Event)

	_       [64]byte // keeps writes off the cache line that Next reads
	mu      sync.Mutex
	closed  bool
	state   state
	counter counter
	entropy entropy
	queue   queue
	calls   int // calls of Next that took the lock in this key's life
	noise   []byte
	batch   series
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
	s.lockFree = s.system && (o.Entropy == nil || s.shape.consecutive)
	s.noise = s.shape.newNoise()
	s.run.Store(newRun(&s.shape))
	if f.Nodes == 0 {
		return s, nil
	}

	born, err := rules.scale.At(s.clock.Now())
	if err != nil {
		return nil, err
	}
	s.state.clock, s.state.highest, s.state.window.node = born, born, f.Node
	s.state.bar(born)
	if s.lease != nil {
		if err := s.acquire(cmp.Or(f.Layout, f.Name)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Next returns the next stamp.
func (s *Sequencer) Next() (Stamp, error) {
	for {
		if r := s.run.Load(); r.span.Load() != 0 {
			// This is written out here because a call would cost a twentieth of the whole.
			switch now := time.Since(origin); {
			case !r.covers(now):
			case r.precise:
				if stamp, ok := r.takePrecise(&s.shape, now); ok {
					return stamp, nil
				}
			default:
				i := r.cursor.Add(1) - 1
				if i&closed != 0 {
					break
				}
				if v := &r.values; i < r.size {
					value := uint128{v.first.hi, v.first.lo + i}
					if v.width > 0 {
						value = v.at(int(i))
					}
					stamp := Stamp{Tick: v.tick, Hi: value.hi, Lo: value.lo, Node: v.node}
					r.leave()
					return stamp, nil
				}
				r.leave()
			}
		}
		req := request{limit: 1, single: true}
		if err := s.issue(&req, &sink{}); req.n > 0 || err != nil {
			return req.first, err
		}
	}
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

// Reserve is the fastest way to fill a batch. It takes from 1 to limit stamps of
// one tick, whose counters rise by one from first's, and leaves the counting to
// the caller. Where the counter is all of Format.Bits, they differ only in Lo.
// Where random bits follow it, Reserve writes each stamp's to tails, in whole
// big-endian bytes, for as many stamps as there is room. Under the method Random,
// or with no room, it takes only first.
func (s *Sequencer) Reserve(limit int, tails []byte) (first Stamp, n int, err error) {
	if limit < 1 {
		return Stamp{}, 0, fmt.Errorf("%s: cannot reserve %d stamps", s.name, limit)
	}
	req, dst := request{limit: limit}, sink{}
	if width := s.shape.valueBytes; s.shape.method == Random || len(tails) < width {
		req.limit = 1
	} else if width > 0 {
		req.limit, dst.tails = min(limit, len(tails)/width), tails
	}
	err = s.issue(&req, &dst)
	return req.first, req.n, err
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
