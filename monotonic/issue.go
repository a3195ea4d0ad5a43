package monotonic

import (
	"fmt"
	"time"
)

// This file is the shell around the decision: the lock, the clock and the waits.

// A request is one call's demand for stamps of one tick, and the answer.
type request struct {
	limit  int
	single bool // the caller is Next, which can use a run

	first Stamp
	n     int

	call
	attempt
	sleeper *sleeper // its place in the queue
}

// A sink is where a batch goes. It is no part of the request, whose errors
// escape and would take the caller's buffers to the heap with them.
type sink struct {
	stamps []Stamp // if set, gets every stamp
	tails  []byte  // if set, gets every stamp's random bytes
}

// An attempt is an outcome with what acting on it needs outside the lock.
type attempt struct {
	outcome
	at    time.Time
	claim uint64
	node  int
}

// issue answers req, waiting as the rules allow. It takes at least one stamp,
// unless the caller is Next and a run has opened that can serve it.
func (s *Sequencer) issue(req *request, dst *sink) error {
	for a := &req.attempt; ; *a = (attempt{}) {
		err := s.try(req, dst)
		if a.events != 0 {
			s.notify(a)
		}
		switch {
		case err != nil:
			err = fmt.Errorf("%s: %w", s.name, err)
		case a.issues():
			return nil
		case a.action == tryAgain:
		case a.action == sleep:
			s.clock.Sleep(a.wait)
		case (a.action == needWindow || a.action == tooFarBack) && s.lease != nil && s.askLease(a, &req.call):
		default:
			err = s.refusal(a, req.leaseErr)
		}
		if err != nil {
			s.giveUp(req)
			return err
		}
	}
}

// try makes one attempt. It reads the clock under the lock, so that readings
// reach the state in order and contention never looks like a rollback.
func (s *Sequencer) try(req *request, dst *sink) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrClosed
	}
	if req.sleeper != nil && req.sleeper.served {
		s.collect(req, dst)
		return nil
	}
	a, busy := &req.attempt, req.single && s.lockFree && s.calls >= busyCalls-1
	var before, after time.Duration
	if busy || !s.system {
		before = time.Since(origin)
	}
	if busy && req.sleeper == nil && s.run.Load().serves(before) {
		return nil // the last holder of the lock has just opened it
	}
	s.closeRun()

	if s.system {
		a.at = time.Now()
		after = a.at.Sub(origin)
	} else {
		a.at, after = s.clock.Now(), before
	}
	if s.entropy.expire(after) {
		s.calls, busy = 0, false
	}
	var now reading
	now.tick, now.into = s.rules.scale.Locate(a.at)

	s.state.step(&s.rules, now, s.counter.room == 0, &req.call, &a.outcome)
	a.claim, a.node = s.state.window.claim, s.state.window.node
	if !a.issues() {
		if a.action == sleep {
			s.queue.join(req)
		}
		return nil
	}
	if a.action == openTick {
		s.counter.restart(a.afterFull)
	}
	if len(s.queue.waiting) > 0 {
		if err := s.serveSleepers(req, now); err != nil || s.counter.room == 0 {
			a.action = tryAgain
			return err
		}
		s.queue.leave(req)
	}
	err := s.take(req, dst, now)
	if err == nil && req.single {
		s.calls = min(s.calls+1, maxBatch)
		if busy {
			s.openRun(now, before, after)
		}
	}
	return err
}

// take draws the random bits for req's stamps of the tick in use, and writes
// them. If the entropy source fails, the counter has not moved.
func (s *Sequencer) take(req *request, dst *sink, now reading) error {
	sh, seedBytes := &s.shape, 0
	if s.counter.unseeded || sh.method == Precision {
		seedBytes = sh.seedBytes
	}
	if err := s.entropy.read(s.noise[noisePad:][:seedBytes+min(req.limit, maxBatch)*sh.valueBytes]); err != nil {
		return err
	}
	seed := loadNoise(s.noise, seedBytes)
	if s.counter.unseeded {
		s.counter.seed(sh, seed)
	}
	if sh.method == Precision {
		if now.tick != s.state.last {
			now.into = -1
		}
		s.counter.setPosition(sh, catchUp(s.counter.position(), now.into, seed.lo))
	}

	v, n := &s.batch, s.counter.fit(sh, req.limit)
	v.tick, v.node = s.state.last, s.state.window.node
	s.counter.describe(v, sh, n, s.noise[seedBytes:])
	value := v.at(0)
	req.first, req.n = Stamp{Tick: v.tick, Hi: value.hi, Lo: value.lo, Node: v.node}, n
	if dst.stamps != nil {
		v.write(dst.stamps[:n])
	} else if dst.tails != nil {
		copy(dst.tails, v.noise[noisePad:][:n*v.width])
	}
	if n > 1 {
		value = v.at(n - 1)
	}
	s.counter.advance(sh, value, n)
	return nil
}
