package monotonic

import (
	"context"
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/machine"
)

// This file is the slow path. It puts the lock, the clock and the waits around the
// decisions of decide.go and counter.go.

// A request is what one call asks for, which is some stamps of one tick, and what it gets.
type request struct {
	limit  int
	single bool            // the caller is Next, which can use a run
	ctx    context.Context // if set, ends the wait for a lease

	first    Stamp
	n        int
	cutShort bool // ctx ended the wait

	call
	attempt
	sleeper *sleeper // the call's place in the queue, if it has slept
}

// A sink is where a batch goes. It is separate from the request because a request's
// errors escape to the heap, and the compiler would move the caller's buffers there too.
type sink struct {
	stamps []Stamp // if set, gets every stamp
	tails  []byte  // if set, gets every stamp's random bytes
}

// An attempt is an outcome, with the facts that are needed to act on it after the lock
// has been released.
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
		case (a.action == needWindow || a.action == tooFarBack) && s.lease != nil && s.askLease(a, req):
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
	s.lock()
	defer s.unlock()
	if s.closed {
		return ErrClosed
	}
	if req.sleeper != nil && req.sleeper.served {
		s.collect(req, dst)
		return nil
	}
	if req.single && req.sleeper == nil && s.open.Load().serves() {
		return nil // another caller opened it while this one waited for the lock
	}
	s.stopFastPaths()

	if !req.single {
		s.calls = tally{} // otherwise each batch among single calls would waste a run
	}
	busy := s.isBusy()
	var count int64
	if busy {
		count = s.stopwatch().Read()
	}
	a := &req.attempt
	now := s.readClock(a)
	if s.shared != nil {
		s.shared.admit(s, now.tick)
	}
	if now.tick != s.state.clock {
		s.counter.outdated = true
	}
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
	if err := s.take(req, dst, now); err != nil {
		return err
	}

	if s.clocks == undecided {
		s.chooseClocks(a.at)
	}
	if s.clocks == customClock || s.clocks == fastClocks && machine.InBubble(a.at) {
		return nil // the other paths would read a different clock
	}
	// A run draws random bits in advance, which a custom source might not expect.
	if s.entropy.custom == nil || s.scheme.consecutive {
		s.calls.add(1)
	}
	if !busy || !s.openRun(instant{count, a.at.UnixNano()}, now) {
		s.allowQuiet(a.at, now)
	}
	return nil
}

// readClock notes the time in a, and returns it in ticks.
func (s *Sequencer) readClock(a *attempt) (now reading) {
	a.at = s.clock.Now()
	if s.clocks == customClock {
		// A custom clock may stand still, and random bits must be renewed regardless.
		s.calls.enter(periodAt(machine.Monotonic().Read()))
	} else {
		s.calls.enter(periodAt(a.at.UnixNano()))
	}
	s.entropy.enter(s.calls.period)
	now.tick, now.into = s.rules.scale.Locate(a.at)
	return now
}

// take draws the random bits for req's stamps of the tick in use, and writes
// them. If the entropy source fails, the counter has not moved.
func (s *Sequencer) take(req *request, dst *sink, now reading) error {
	sch, seedBytes := &s.scheme, 0
	skip := s.counter.outdated && sch.skips
	if s.counter.unseeded || skip || sch.method == Precision {
		seedBytes = sch.seedBytes
	}
	if err := s.entropy.read(s.noise[noisePad:][:seedBytes+min(req.limit, maxBatch)*sch.valueBytes]); err != nil {
		return err
	}
	seed := loadNoise(s.noise, seedBytes)
	if sch.start == StartSpread {
		seed = uint128{lo: scatter(s.state.last, s.state.window.node)}
	}
	if s.counter.unseeded {
		s.counter.seed(sch, seed)
	} else if skip {
		s.counter.skip(sch, seed)
	}
	s.counter.outdated = false
	if sch.method == Precision {
		if now.tick != s.state.last {
			now.into = -1
		}
		s.counter.setPosition(sch, catchUp(s.counter.position(), now.into, seed.lo))
	}

	v, n := &s.batch, s.counter.fit(sch, req.limit, maxBatch)
	v.tick, v.node = s.state.last, s.state.window.node
	s.counter.describe(v, sch, s.noise[seedBytes:])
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
	s.counter.advance(sch, value, n)
	return nil
}
