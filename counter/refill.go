package counter

import (
	"errors"
	"slices"
	"time"
)

// prefetch asks for the next segment once a tenth of the current one is used.
// g.mu is held.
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
		g.wantSpare = true // even if every caller gives up before it comes
	}
	if !g.refilling {
		g.refilling = true
		g.refills.Go(g.refill)
	}
}

// refill fetches segments, one at a time so that they arrive in order, until
// none is wanted. It outlasts an outage of the store.
func (g *Segments) refill() {
	for failures := 0; ; {
		least, wanted := g.shortfall()
		if !wanted {
			return
		}
		started := time.Now()
		got, err := g.source.fetch(g.life, least)
		if err == nil || isFinal(err) {
			g.settle(least, got, err)
			failures = 0
			continue
		}
		g.noteOutage(started, err)
		pause(g.life, failures)
		failures++
	}
}

// shortfall returns the fewest IDs that the next segment must have. If no segment
// is wanted, it marks the refill as ended.
func (g *Segments) shortfall() (least int64, wanted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case len(g.waiters) > 0:
		return g.waiters[0].least, true
	case g.life.Err() == nil && (g.wantSpare || !g.failingSince.IsZero()):
		return 1, true // calls fail at once until a fetch has ended the outage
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

// settle acts on the store's answer to a fetch of at least least IDs.
func (g *Segments) settle(least int64, got span, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastErr, g.failingSince, g.step = err, time.Time{}, g.source.step
	switch {
	case g.life.Err() != nil:
	case least > 1 && errors.Is(err, ErrExhausted):
		g.lastErr = nil // there may be enough for others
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

// fail answers the waiters that need least IDs or more.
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
