package remote

import (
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
	fetching *fetch
	lastErr  error
}

type batch[T any] struct {
	ids   []T
	asked time.Time
}

// A fetch is one round of the replicas, which all waiting calls share.
type fetch struct {
	done chan struct{}
	err  error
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
	// Age is judged at the call's start, so a slow answer is not stale on arrival.
	called := time.Now()
	for answered := called; n < len(dst); {
		got, pending := g.take(dst[n:], called)
		if n += got; n == len(dst) {
			break
		}
		if pending == nil {
			return n, fmt.Errorf("remote: %w", monotonic.ErrClosed)
		}
		if err := g.await(ctx, pending, g.opts.Timeout-time.Since(answered)); err != nil {
			return n, fmt.Errorf("remote: %w", err)
		}
		if pending.err == nil {
			answered = time.Now()
		}
	}
	return n, nil
}

// take moves IDs from memory to dst, and starts a fetch if few are left. It returns
// the running fetch, which is nil with dst unfilled only after Close.
func (g *Generator[T]) take(dst []T, now time.Time) (n int, pending *fetch) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for n < len(dst) && len(g.batches) > 0 {
		b := &g.batches[0]
		used := len(b.ids)
		if !g.isStale(b.asked, now) {
			used = copy(dst[n:], b.ids)
			n += used
		}
		g.held -= used
		if b.ids = b.ids[used:]; len(b.ids) == 0 {
			g.batches[0], g.batches = batch[T]{}, g.batches[1:]
		}
	}
	if g.held <= g.opts.BatchSize/2 && g.fetching == nil && g.life.Err() == nil {
		g.fetching = &fetch{done: make(chan struct{})}
		go g.run(g.fetching)
	}
	return n, g.fetching
}

// isStale asks both clocks: the monotonic one can stop during suspend, and the
// wall clock can be set back.
func (g *Generator[T]) isStale(asked, now time.Time) bool {
	return g.opts.MaxAge > 0 && max(now.Sub(asked), now.Round(0).Sub(asked)) > g.opts.MaxAge
}

func (g *Generator[T]) run(f *fetch) {
	b, err := g.fleet.fetch(g.life)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil && g.life.Err() == nil {
		g.batches, g.held = append(g.batches, b), g.held+len(b.ids)
	}
	g.fetching, g.lastErr, f.err = nil, err, err
	close(f.done)
}

// await waits for f to end, and returns an error if the call should give up.
func (g *Generator[T]) await(ctx context.Context, f *fetch, patience time.Duration) error {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	var reason error
	select {
	case <-f.done:
		if errors.Is(f.err, ErrRefused) {
			return f.err
		}
		return nil
	case <-ctx.Done():
		reason = context.Cause(ctx)
	case <-timer.C:
		reason = fmt.Errorf("gave up after %v", g.opts.Timeout)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lastErr == nil || errors.Is(g.lastErr, ErrRefused) {
		return fmt.Errorf("%w: %w", ErrUnavailable, reason)
	}
	return fmt.Errorf("%w: %w: %w", ErrUnavailable, reason, g.lastErr)
}

// Close drops the unused IDs, and makes waiting and later calls fail with
// [monotonic.ErrClosed]. When it returns no request is in flight. It never fails.
func (g *Generator[T]) Close() error {
	g.mu.Lock()
	g.end()
	pending := g.fetching
	g.batches, g.held = nil, 0
	g.mu.Unlock()
	if pending != nil {
		<-pending.done
	}
	return nil
}
