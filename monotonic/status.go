package monotonic

import (
	"fmt"
	"time"
)

// A Status describes a generator for health checks and metrics.
type Status struct {
	_ struct{}

	// Err is why a call would fail now: the clock, the lease or Close. A full
	// counter is not reported, since it lasts only until the next tick.
	Err error

	Node       int           // 0 where the format has none
	Drift      time.Duration // how far the clock is behind the generator, in whole ticks
	LeaseUntil time.Time     // the end of the lease's window; zero without a lease
	End        time.Time     // the start of the format's last tick
}

// Status reports on the sequencer without issuing, waiting or changing anything.
func (s *Sequencer) Status() Status {
	var granted Window
	var leaseErr error
	if s.lease != nil {
		granted, leaseErr = s.lease.Window(Need{})
	}
	trial, at, isClosed := s.snapshot()
	var now reading
	now.tick, now.into = s.rules.scale.Locate(at)
	status := Status{
		Drift:      s.rules.scale.Duration(max(trial.used, trial.highest, now.tick) - now.tick),
		LeaseUntil: granted.Until,
		End:        s.rules.scale.End(),
	}
	if s.lease != nil && s.checkNode(granted) == nil {
		trial.adopt(&s.rules, granted, trial.highest-now.tick > s.rules.maxBehind)
	}
	status.Node = trial.window.node

	a := attempt{at: at}
	trial.step(&s.rules, now, false, &call{}, &a.outcome)
	switch {
	case isClosed:
		status.Err = fmt.Errorf("%s: %w", s.name, ErrClosed)
	case !a.issues() && a.action != sleep:
		status.Err = s.refusal(&a, leaseErr)
	}
	return status
}

func (s *Sequencer) snapshot() (_ state, at time.Time, isClosed bool) {
	s.lock()
	defer s.unlock()
	s.syncState()
	trial, at := s.state, s.clock.Now()
	if s.shared != nil {
		now, _ := s.rules.scale.Locate(at)
		s.shared.preview(s, &trial, now)
	}
	return trial, at, s.closed
}
