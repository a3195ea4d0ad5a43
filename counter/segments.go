package counter

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Segments issues the IDs of one tag from memory. It holds up to two segments,
// and fetches the second in the background once a tenth of the first is used. It
// is safe for concurrent use.
//
// Each call returns IDs above all that earlier calls returned. Two Segments on
// one tag never share an ID, but are not ordered against each other. What one
// holds when it ends is never issued.
//
// While the store is down it serves what it holds, then fails with
// [ErrUnavailable] within [SegmentOptions.Timeout], and keeps trying.
type Segments struct {
	current atomic.Pointer[segment] // never nil; replaced under mu

	outage  *outage
	tag     string
	timeout time.Duration
	source  *source         // used only by the one running refill
	called  chan struct{}   // has a value if a call has wanted the store since the last attempt
	life    context.Context // ends at Close
	end     context.CancelFunc
	refills sync.WaitGroup
	leave   func() // leaves the heartbeat; nil in a [Tags], which does that itself

	mu           sync.Mutex
	spare        *segment // the segment that follows current; none of its IDs is taken
	wantSpare    bool
	refilling    bool
	waiters      []*waiter
	step         int64
	lastErr      error     // from the last fetch
	failingSince time.Time // zero unless the store is out of reach
}

// siblings are what the generators of one [Tags] share.
type siblings struct {
	clock  clock
	outage *outage
}

// newSiblings joins the store's heartbeat, until leave is called.
func newSiblings(store Store, policy LossPolicy) (_ siblings, leave func()) {
	clock, leave := joinHeartbeat(keyOf(store), store, policy)
	return siblings{clock, newOutage()}, leave
}

// A waiter is a call that found too few IDs in memory. The refill hands it its IDs
// directly, so that later calls cannot take what was fetched for it.
type waiter struct {
	least, most int64
	done        chan struct{}
	got         span
	err         error
}

// NewSegments returns a generator for the tag, with its first segment fetched.
// ctx bounds only this call. nil options mean the defaults.
func NewSegments(ctx context.Context, store Store, tag string, opts *SegmentOptions) (*Segments, error) {
	resolved, err := opts.resolve(store)
	if err != nil {
		return nil, err
	}
	if err := checkTag(tag); err != nil {
		return nil, failure(tag, err)
	}
	shared, leave := newSiblings(store, resolved.OnLoss)
	g := newSegments(store, tag, resolved, shared)
	g.leave = leave
	if err := g.warm(ctx); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

func newSegments(store Store, tag string, opts SegmentOptions, shared siblings) *Segments {
	g := &Segments{
		outage: shared.outage, tag: tag, timeout: opts.Timeout, source: newSource(store, tag, opts, shared.clock),
		called: make(chan struct{}, 1),
	}
	g.life, g.end = context.WithCancel(context.Background())
	g.current.Store(&segment{})
	return g
}

// warm waits until g holds an ID, and takes none.
func (g *Segments) warm(ctx context.Context) error {
	_, err := g.take(ctx, 1, 0)
	return err
}

// Next returns the next ID.
func (g *Segments) Next() (int64, error) {
	s := g.current.Load()
	used := s.used.Add(1)
	if used <= s.quiet.Load() {
		return s.first + int64(used-1), nil
	}
	return g.finishNext(context.Background(), s, used)
}

// NextContext is like [Segments.Next], but stops waiting for the store when ctx
// is done. It does not look at ctx while there are IDs in memory.
func (g *Segments) NextContext(ctx context.Context) (int64, error) {
	s := g.current.Load()
	used := s.used.Add(1)
	if used <= s.quiet.Load() {
		return s.first + int64(used-1), nil
	}
	return g.finishNext(ctx, s, used)
}

// finishNext is the slow path of Next. used is the value to which the call has raised s.used.
// Either s has run out, or it is time to ask for the next segment.
func (g *Segments) finishNext(ctx context.Context, s *segment, used uint64) (int64, error) {
	if used > s.size {
		got, err := g.take(ctx, 1, 1)
		return got.first, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.prefetch()
	return s.first + int64(used-1), nil
}

// Fill writes the next IDs to dst in order, with gaps where segments meet. n is
// len(dst) unless there is an error, and dst[:n] is valid either way.
func (g *Segments) Fill(dst []int64) (n int, err error) {
	return g.FillContext(context.Background(), dst)
}

// FillContext is like [Segments.Fill], but stops waiting for the store when ctx is done.
func (g *Segments) FillContext(ctx context.Context, dst []int64) (n int, err error) {
	for n < len(dst) {
		got, err := g.take(ctx, 1, int64(len(dst)-n))
		if err != nil {
			return n, err
		}
		for i := range got.count {
			dst[n] = got.first + i
			n++
		}
	}
	return n, nil
}

// Reserve takes the n IDs from first to first+n-1. To keep IDs rising it skips
// any held segment that has fewer than n left. A call that fails skips nothing.
func (g *Segments) Reserve(ctx context.Context, n int64) (first int64, err error) {
	if n < 1 {
		return 0, failure(g.tag, fmt.Errorf("cannot reserve %d IDs, want at least 1", n))
	}
	got, err := g.take(ctx, n, n)
	return got.first, err
}

// take returns between least and most IDs in a row, and waits for a fetch if memory
// has too few.
func (g *Segments) take(ctx context.Context, least, most int64) (span, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.life.Err() != nil {
		return span{}, closed(g.tag)
	}
	if got, ok := g.cut(least, most); ok {
		return got, nil
	}
	g.startRefill()
	select {
	case g.called <- struct{}{}:
	default:
	}
	patience := g.timeout
	if !g.failingSince.IsZero() {
		patience -= time.Since(g.failingSince)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, timedOut(g.timeout))
	defer cancel()
	if ctx.Err() == nil {
		w := &waiter{least: least, most: most, done: make(chan struct{})}
		if g.await(ctx, w) {
			return w.got, w.err
		}
	}
	return span{}, failure(g.tag, unavailable(context.Cause(ctx), g.lastErr))
}

// await unlocks g.mu until w is answered or ctx is done, and reports whether w was answered.
func (g *Segments) await(ctx context.Context, w *waiter) (answered bool) {
	g.waiters = append(g.waiters, w)
	g.mu.Unlock()
	select {
	case <-w.done:
	case <-ctx.Done():
	}
	g.mu.Lock()
	select {
	case <-w.done:
		return true
	default:
		g.waiters = slices.DeleteFunc(g.waiters, func(other *waiter) bool { return other == w })
		return false
	}
}

// cut is like take, but uses only the IDs in memory. g.mu is held.
func (g *Segments) cut(least, most int64) (span, bool) {
	got, ok := g.current.Load().cut(least, most)
	if !ok && g.spare.left() >= least {
		// Take the IDs before publishing the segment, or Next could leave too few.
		got, ok = g.spare.cut(least, most)
		g.current.Load().seal()
		g.current.Store(g.spare)
		g.spare = nil
	}
	if ok {
		g.prefetch()
	}
	return got, ok
}

// A Status describes [Segments] for health checks and metrics.
type Status struct {
	_ struct{}

	// Err is why the last fetch failed, or nil if it did not. Calls go on
	// succeeding while Held is above 0. After Close it is [monotonic.ErrClosed].
	Err error

	Held int64 // the IDs in memory
	Step int64 // the size of a segment now
}

// Status reports on the generator without taking an ID or asking the store.
func (g *Segments) Status() Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	status := Status{Held: g.current.Load().left() + g.spare.left(), Step: g.step}
	switch {
	case g.life.Err() != nil:
		status.Err = closed(g.tag)
	case !g.failingSince.IsZero():
		status.Err = failure(g.tag, unavailable(g.lastErr, nil))
	case g.lastErr != nil:
		status.Err = failure(g.tag, g.lastErr)
	}
	return status
}

// Close makes waiting and later calls fail with [monotonic.ErrClosed]. When it
// returns, g no longer uses the store, which stays open. It never fails.
func (g *Segments) Close() error {
	g.mu.Lock()
	g.end()
	g.current.Load().seal()
	g.spare = nil
	g.fail(1, closed(g.tag))
	g.mu.Unlock()
	g.refills.Wait()
	if g.leave != nil {
		g.leave()
	}
	return nil
}
