package counter

import (
	"errors"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/retry"
)

// prefetch asks for the next segment once a tenth of the current one is used. g.mu is held.
func (g *Segments) prefetch() {
	s := g.current.Load()
	if quiet := s.quiet.Load(); quiet == s.size || s.used.Load() <= quiet {
		return
	}
	s.quiet.Store(s.size)
	if g.spare == nil && g.life.Err() == nil {
		g.wantSpare = true
		g.startRefill()
	}
}

func (g *Segments) startRefill() {
	if g.current.Load().left() == 0 && g.spare == nil {
		g.wantSpare = true // Fetch a segment even if every caller stops waiting for it.
	}
	if !g.refilling {
		g.refilling = true
		g.refills.Go(g.refill)
	}
}

// refill fetches segments, one at a time so that they arrive in order, until
// none is wanted. While the store is down it keeps trying.
func (g *Segments) refill() {
	for failures := 0; ; {
		least, wanted := g.shortfall()
		if !wanted {
			return
		}
		started, over := time.Now(), g.outage.over()
		got, err := g.source.fetch(g.life, least)
		if err == nil || isFinal(err) {
			g.settle(least, got, err)
			if failures > 0 {
				g.outage.end()
			}
			failures = 0
			continue
		}
		g.noteOutage(started, err)
		failures++
		g.backOff(failures, over)
	}
}

// backOff waits before the next attempt at a store that is down. While calls are waiting for
// IDs, g pauses by its own count of failures. Otherwise it takes turns with the store's other
// generators, and stops waiting when over shows that one of them has reached the store.
func (g *Segments) backOff(failures int, over <-chan struct{}) {
	if !g.hasWaiters() {
		select {
		case g.outage.probing <- struct{}{}:
			defer g.outage.probing.release()
			failures = g.outage.countFailure()
		case <-g.called:
		case <-over:
			return
		case <-g.life.Done():
		}
	}
	retry.Sleep(g.life, afterFailure.Pause(failures))
}

func (g *Segments) hasWaiters() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.waiters) > 0
}

// shortfall returns the fewest IDs that the next segment must have. If none is wanted, it
// marks the refill as ended.
func (g *Segments) shortfall() (least int64, wanted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case len(g.waiters) > 0:
		return g.waiters[0].least, true
	case g.life.Err() == nil && (g.wantSpare || !g.failingSince.IsZero()):
		// In a long outage calls fail without waiting, so only this fetch can discover its end.
		return 1, true
	}
	g.refilling = false
	return 0, false
}

func (g *Segments) noteOutage(started time.Time, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastErr = err
	if g.failingSince.IsZero() {
		g.failingSince = started
	}
}

// settle gives the result of a fetch to the waiting calls. least is the fewest IDs
// that the fetch asked for.
func (g *Segments) settle(least int64, got span, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastErr, g.failingSince, g.step = err, time.Time{}, g.source.step
	switch {
	case g.life.Err() != nil:
	case least > 1 && errors.Is(err, ErrExhausted):
		g.lastErr = nil // The counter may still have enough for smaller requests.
		g.fail(least, failure(g.tag, err))
	case err != nil:
		g.wantSpare = false
		g.fail(1, failure(g.tag, err))
	default:
		g.spare, g.wantSpare = newSegment(got.first, got.count), false
		g.waiters = slices.DeleteFunc(g.waiters, g.serve)
	}
}

func (g *Segments) serve(w *waiter) (served bool) {
	if w.got, served = g.cut(w.least, w.most); served {
		close(w.done)
	}
	return served
}

// fail gives err to each waiting call that needs least IDs or more.
func (g *Segments) fail(least int64, err error) {
	g.waiters = slices.DeleteFunc(g.waiters, func(w *waiter) bool {
		if w.least < least {
			return false
		}
		w.err = err
		close(w.done)
		return true
	})
}
