package remote

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// These errors come wrapped with the details; test for them with [errors.Is]. A
// closed generator returns [monotonic.ErrClosed].
var (
	// ErrUnavailable means that no replica answered in time. The generator
	// recovers by itself when one does.
	ErrUnavailable = errors.New("no replica is available")

	// ErrRefused means that asking again will not help: every replica turned down
	// the token or the request, or sent IDs of another format.
	ErrRefused = errors.New("request was refused")
)

// A Generator hands out IDs that it has fetched from idkitd. It is safe for
// concurrent use. The package comment states its order.
type Generator[T any] struct {
	opts  Options
	fleet *fleet[T]       // used only by the one running fetch
	life  context.Context // ends at Close
	end   context.CancelFunc

	mu       sync.Mutex
	batches  []batch[T] // the oldest first, and none empty
	held     int
	waiters  list.List     // of *waiter[T], in turn; always empty while there are batches
	fetching chan struct{} // closed when the running fetch ends; nil if there is none
	answered time.Time     // when the last batch arrived
	lastErr  error
}

type batch[T any] struct {
	ids   []T
	asked instant
}

// An instant is a reading of both clocks. The monotonic one can stop during suspend,
// and the wall clock can be set back.
type instant struct{ monotonic, wall time.Time }

func now() instant {
	t := time.Now()
	return instant{t, t.Round(0)}
}

// since returns the longer of the two clocks' answers.
func (i instant) since(earlier instant) time.Duration {
	return max(i.monotonic.Sub(earlier.monotonic), i.wall.Sub(earlier.wall))
}

// A waiter is a call that found too few IDs in memory. Its fields are guarded by the
// generator's lock until done is closed.
type waiter[T any] struct {
	ids    []T // those it has been given so far
	want   int
	called instant
	err    error
	place  *list.Element // nil once it has left the queue
	done   chan struct{}
}

// NewGenerator returns a generator that draws from the replicas, each a URL such as
// "https://ids-0.example.com:8080". It does not contact them before the first call.
// nil options mean the defaults.
//
// parse reads the text of one ID, and so chooses the type: pass snowflake.Parse,
// uuidv7.Parse or the Parse method of an idkit.Spec, for example.
func NewGenerator[T any](replicas []string, parse func(string) (T, error), opts *Options) (*Generator[T], error) {
	resolved, err := opts.resolve()
	if err != nil {
		return nil, fmt.Errorf("remote: %w", err)
	}
	f, err := newFleet(replicas, parse, resolved)
	if err != nil {
		return nil, fmt.Errorf("remote: %w", err)
	}
	g := &Generator[T]{opts: resolved, fleet: f}
	g.life, g.end = context.WithCancel(context.Background())
	return g, nil
}

// Next returns an ID, and waits for a batch if none is in memory; [Options.Timeout]
// says for how long. After an error, g stays usable.
func (g *Generator[T]) Next() (T, error) { return g.NextContext(context.Background()) }

// NextContext is like [Generator.Next], but stops waiting when ctx is done. It does
// not look at ctx while there are IDs in memory.
func (g *Generator[T]) NextContext(ctx context.Context) (T, error) {
	var one [1]T
	_, err := g.FillContext(ctx, one[:])
	return one[0], err
}

// Fill writes IDs to dst. n is len(dst) unless there is an error, and dst[:n] is
// valid either way.
func (g *Generator[T]) Fill(dst []T) (n int, err error) {
	return g.FillContext(context.Background(), dst)
}

// FillContext is like [Generator.Fill], but stops waiting when ctx is done.
func (g *Generator[T]) FillContext(ctx context.Context, dst []T) (n int, err error) {
	if len(dst) == 0 {
		return 0, nil
	}
	// Age is judged at the call's start, so a slow answer is not stale on arrival.
	called := now()
	n, w := g.takeOrQueue(dst, called)
	if w == nil {
		return n, nil
	}
	g.await(ctx, w)
	if n += copy(dst[n:], w.ids); w.err != nil {
		return n, fmt.Errorf("remote: %w", w.err)
	}
	return n, nil
}

// takeOrQueue moves IDs from memory to dst, and returns a waiter if they are too few.
func (g *Generator[T]) takeOrQueue(dst []T, called instant) (n int, w *waiter[T]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if n = len(g.appendHeld(dst[:0], len(dst), called)); n < len(dst) {
		w = &waiter[T]{want: len(dst) - n, called: called, done: make(chan struct{})}
		if w.place = g.waiters.PushBack(w); g.life.Err() != nil {
			g.dismiss(w, monotonic.ErrClosed)
		}
	}
	g.fetchIfLow()
	return n, w
}

// appendHeld moves IDs from memory to ids until its length is want. It drops the IDs that were
// too old at the time of the call.
func (g *Generator[T]) appendHeld(ids []T, want int, called instant) []T {
	for len(ids) < want && len(g.batches) > 0 {
		b := &g.batches[0]
		used := len(b.ids)
		if g.opts.MaxAge < 0 || called.since(b.asked) <= g.opts.MaxAge {
			used = min(used, want-len(ids))
			ids = append(ids, b.ids[:used]...)
		}
		g.held -= used
		if b.ids = b.ids[used:]; len(b.ids) == 0 {
			g.batches[0], g.batches = batch[T]{}, g.batches[1:]
		}
	}
	return ids
}

func (g *Generator[T]) fetchIfLow() {
	if g.held <= g.opts.BatchSize/2 && g.fetching == nil && g.life.Err() == nil {
		g.fetching = make(chan struct{})
		go g.fetch()
	}
}

// fetch asks the replicas once, and hands the batch to the waiters in turn. If the waiters had
// to wake and take their own IDs, calls that were already running would always get there
// first.
func (g *Generator[T]) fetch() {
	b, err := g.fleet.fetch(g.life)
	g.mu.Lock()
	defer g.mu.Unlock()
	close(g.fetching)
	g.fetching, g.lastErr = nil, err
	switch {
	case errors.Is(err, ErrRefused):
		g.dismissAll(err)
	case err == nil && g.life.Err() == nil:
		g.batches, g.held, g.answered = append(g.batches, b), g.held+len(b.ids), time.Now()
	}
	if g.waiters.Len() == 0 {
		return
	}
	for g.held > 0 && g.waiters.Len() > 0 {
		w := g.waiters.Front().Value.(*waiter[T])
		if w.ids = g.appendHeld(w.ids, w.want, w.called); len(w.ids) == w.want {
			g.dismiss(w, nil)
		} else {
			g.waiters.MoveToBack(w.place) // so that a large call does not hold up the others
		}
	}
	g.fetchIfLow()
}

func (g *Generator[T]) dismiss(w *waiter[T], err error) {
	g.waiters.Remove(w.place)
	w.place, w.err = nil, err
	close(w.done)
}

func (g *Generator[T]) dismissAll(err error) {
	for g.waiters.Len() > 0 {
		g.dismiss(g.waiters.Front().Value.(*waiter[T]), err)
	}
}

// await returns once w has left the queue.
func (g *Generator[T]) await(ctx context.Context, w *waiter[T]) {
	for patience := g.opts.Timeout; patience > 0; {
		select {
		case <-w.done:
			return
		case <-ctx.Done():
		case <-time.After(patience):
		}
		patience = g.waitOrGiveUp(ctx, w)
	}
}

// waitOrGiveUp returns how much longer w may wait, or else takes it out of the queue.
func (g *Generator[T]) waitOrGiveUp(ctx context.Context, w *waiter[T]) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if w.place == nil {
		return 0
	}
	reason := context.Cause(ctx)
	if reason == nil {
		if left := g.opts.Timeout - time.Since(g.answered); left > 0 {
			return left
		}
		reason = fmt.Errorf("gave up after %v", g.opts.Timeout)
	}
	if g.lastErr != nil && !errors.Is(g.lastErr, ErrRefused) {
		reason = fmt.Errorf("%w: %w", reason, g.lastErr)
	}
	g.dismiss(w, fmt.Errorf("%w: %w", ErrUnavailable, reason))
	return 0
}

// Close drops the unused IDs, and makes waiting and later calls fail with
// [monotonic.ErrClosed]. When it returns no request is in flight. It never fails.
func (g *Generator[T]) Close() error {
	g.mu.Lock()
	g.end()
	pending := g.fetching
	g.batches, g.held = nil, 0
	g.dismissAll(monotonic.ErrClosed)
	g.mu.Unlock()
	if pending != nil {
		<-pending
	}
	return nil
}
