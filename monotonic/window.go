package monotonic

import "fmt"

// window is a [Window] in ticks. Without a lease it has the fixed node and no end.
type window struct {
	claim        uint64
	node         int
	first, final int64
	outage       bool // a call has waited for a later window in vain
	noStandby    bool // a call has waited for a standby window in vain
}

// adopt extends the window if w is of the same claim, and moves to w if it is of a
// later one. restart allows a standby window to start a new order.
func (s *state) adopt(r *rules, w Window, restart bool) (events eventSet) {
	final, _ := r.scale.Locate(w.Until)
	if w.Claim <= s.window.claim {
		if w.Claim == s.window.claim && w.Node == s.window.node {
			s.window.final = max(s.window.final, final)
		}
		return 0
	}
	switch {
	case restart && w.Standby:
		s.last, s.used, s.highest = never, never, never
		events.add(EventStandby)
	case w.Node != s.window.node:
		events.add(EventNodeChange)
	}
	s.enter(r, w)
	return events
}

// enter moves to the window of a new claim, and gives up the tick in use.
func (s *state) enter(r *rules, w Window) {
	after, _ := r.scale.Locate(w.After)
	final, _ := r.scale.Locate(w.Until)
	s.window = window{claim: w.Claim, node: w.Node, first: after + 1, final: final}
	s.bar(after)
}

// acquire takes the lease's first window.
func (s *Sequencer) acquire(layout string) error {
	w, err := s.lease.Acquire(Terms{
		Layout:   layout,
		Nodes:    s.nodes,
		Tick:     s.rules.scale.Tick(),
		MaxDrift: s.rules.maxDrift,
		Clock:    s.clock,
		Usage:    s.usage,
		Observer: s.observer,
	})
	if err != nil {
		return err
	}
	if err := s.checkNode(w); err != nil {
		_ = s.lease.Release(Usage{Claim: w.Claim}) // the bad node is the error to report
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.enter(&s.rules, w)
	return nil
}

// checkNode refuses a node that does not fit the layout, whose bits would spill into an ID's
// other fields.
func (s *Sequencer) checkNode(w Window) error {
	if w.Node < 0 || w.Node >= s.nodes {
		return fmt.Errorf("the lease gave node %d, which is not from 0 to %d", w.Node, s.nodes-1)
	}
	return nil
}

func (s *Sequencer) usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.syncState()
	u := Usage{Claim: s.state.window.claim}
	if s.state.used != never {
		u.Last = s.rules.scale.Time(s.state.used)
	}
	return u
}

// askLease fetches the newest window for a call that the present one cannot
// serve, and sleeps briefly if the lease may yet bring a better one. It reports
// whether the call should try again.
func (s *Sequencer) askLease(a *attempt, req *request) bool {
	need := Need{At: a.at, Rollback: a.action == tooFarBack}
	if !need.Rollback {
		need.At = s.rules.scale.Time(a.tick)
	}
	w, err := s.lease.Window(need)
	if bad := s.checkNode(w); bad != nil {
		req.leaseErr = bad
		return false
	}
	req.leaseErr = err

	patience := max(s.rules.maxWait, w.Patience)
	if need.Rollback && (err != nil || w.Patience <= 0) {
		patience = 0
	}
	left := patience - req.leaseSlept
	improved, wait := s.takeWindow(a, w, left > 0)
	s.notify(a)
	if wait && req.ctx != nil && req.ctx.Err() != nil {
		req.cutShort = true
		return false
	}
	if wait {
		s.clock.Sleep(spend(&req.leaseSlept, retrySleep, left))
	}
	return improved || wait
}

// takeWindow adopts w. improved says that the sequencer's window has become better than the
// one that attempt a found. If it has not, wait says whether the call should wait for one.
// Once one call has waited in vain, later calls do not wait, so that they fail promptly while
// the store is down.
func (s *Sequencer) takeWindow(a *attempt, w Window, patient bool) (improved, wait bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.events = 0
	if s.closed {
		return true, false
	}
	rollback := a.action == tooFarBack
	s.stopFastPaths()
	if !rollback || w.Standby {
		a.events = s.state.adopt(&s.rules, w, rollback)
	}
	now := &s.state.window
	a.node = now.node
	if now.claim != a.claim || !rollback && now.final >= a.tick {
		return true, false
	}
	waitedOut := &now.outage
	if rollback {
		waitedOut = &now.noStandby
	}
	if *waitedOut || patient {
		return false, !*waitedOut
	}
	*waitedOut = true
	if !rollback {
		a.events.add(EventNoLease)
	}
	return false, false
}
