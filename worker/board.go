package worker

import (
	"errors"
	"sync"
	"time"

	"github.com/idkit/idkit/monotonic"
)

var (
	errSlowStore = errors.New("worker: the store has not extended the window in time")
	errNoStandby = errors.New("worker: standby is off")
	errReleased  = errors.New("worker: the lease has been released")
)

// A board is the state that a keeper's goroutine shares with the generator. The keeper
// writes windows and failures to it, and the generator the times that it needs.
type board struct {
	terms    monotonic.Terms
	patience time.Duration
	minLead  time.Duration
	standby  bool
	wake     chan struct{} // cuts the keeper's wait short

	mu         sync.Mutex
	window     monotonic.Window
	failure    error     // of the keeper's last step
	asked      time.Time // the latest time that the generator needed and the window did not cover
	rollback   bool      // the generator wants a standby node
	standbyErr error     // why the keeper found no standby node
}

// answer implements [monotonic.Lease.Window].
func (b *board) answer(need monotonic.Need) (monotonic.Window, error) {
	usage, at := b.terms.Usage(), need.At.Round(0)
	if at.IsZero() {
		at = b.terms.Clock.Now().Round(0)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.window
	unused := usage.Claim < w.Claim
	covers := !at.After(w.Until)
	if unused && !need.At.IsZero() && w.After.Sub(at)-b.minLead > b.terms.MaxDrift {
		// This window was claimed while the clock was far ahead. Withhold it: once the generator
		// had used it, the corrected clock would look like a rollback.
		w, covers = monotonic.Window{Node: w.Node}, false
	}

	failure := b.failure
	switch {
	case !need.Rollback && covers:
		return w, nil
	case !need.Rollback:
		b.asked = at
	case !b.standby:
		return w, errNoStandby
	case w.Standby && (unused && covers || !unused && latest(usage.Last, b.asked).Sub(at) <= b.terms.MaxDrift):
		return w, nil // the lease has already moved for this rollback
	default:
		b.rollback, failure = true, b.standbyErr
	}
	if failure != nil {
		return w, failure // Waking the keeper would cut short its pause between attempts.
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
	if w.Patience = b.patience; need.Rollback {
		return w, nil
	}
	return w, errSlowStore
}

func (b *board) grant(w monotonic.Window) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if w.Standby && w.Claim != b.window.Claim {
		b.rollback, b.asked = false, time.Time{}
	}
	b.window = w
}

// report records the outcome of a keeper's step. If the step failed to find a standby node,
// the request for one is dropped, and a generator that still wants one asks again.
func (b *board) report(failure, standbyErr error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure, b.standbyErr = failure, standbyErr
	if standbyErr != nil {
		b.rollback = false
	}
}

func (b *board) wantsStandby() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.rollback
}

func (b *board) lastAsked() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.asked
}

// claims returns the number of the latest claim granted.
func (b *board) claims() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.window.Claim
}
