package judge

import (
	"slices"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/monotonic"
)

// This file has the checks on copies of one generator: after a restart, after a
// fork, and in parallel processes.

// stillClock returns a stopped clock, which puts every copy in one tick however
// slow the machine is. It returns the system's if the subject cannot be given one.
func (t *trial) stillClock() (clock monotonic.Clock, still bool) {
	switch {
	case t.hasClock():
		return t.clockAt(t.today()), true
	case !t.format.Timed() && t.driver != nil && t.driver.setsClock():
		// The IDs cannot show whether it takes effect, but any duplicate is real.
		return &testClock{tick: time.Millisecond, now: time.Now().Truncate(time.Millisecond)}, true
	}
	return monotonic.SystemClock(), false
}

// judgeCopies judges the IDs that copies of a generator made. what names the event
// that made the copies, and claim is the one that covers it for a format with nodes.
func (t *trial) judgeCopies(ids []id, still bool, what string, claim Claims) finding {
	count, evidence := repeats(ids)
	share := verdicts.Portion(count, len(ids), "ID")
	switch {
	case count == 0 && !still && t.driver != nil && (t.format.Timed() || !t.format.HasLayout()):
		// Processes seldom meet in one tick of the system clock.
		return found(Skip, "%s", t.noClock())
	case count == 0:
		return found(Pass, "no ID repeats")
	case t.format.Gregorian() && count <= len(ids)/3:
		return found(Pass, "no more IDs repeat than a random clock sequence of 14 bits explains")
	case t.format.HasNode || t.format.Decimal:
		// Its users are told to keep nodes apart, and may not think of this case.
		return t.broken(claim, "%s within one tick gives duplicates: %s", what, share).ShownBy(evidence...)
	}
	need(t.format.Collisions(len(ids)) <= 1e-6, "the format is so short that IDs repeat by chance")
	return t.repeatedWhileFrozen("its random bits repeat after %s: %s are duplicates", what, share).ShownBy(evidence...)
}

func checkRestart(t *trial) finding {
	need(t.NewGenerator != nil, "the subject has no NewGenerator")
	clock, still := t.stillClock()
	var ids []id
	for start, n := time.Now(), 0; n < 5 || !still && n < 50 && time.Since(start) < time.Second; n++ {
		s := t.mustStart(Env{Clock: clock})
		ids = append(ids, s.mustTake(3)...)
		s.close()
	}
	return t.judgeCopies(ids, still, "a restart", UniqueAcrossRestart)
}

// checkFork forks in the tick of the last ID, where the child inherits a counter,
// and in the next, where it draws from whatever random bytes it has inherited.
func checkFork(t *trial) finding {
	need(t.driver != nil, "a Go program does not fork")
	need(t.driver.has(driver.OpFork), "the driver does not fork")
	clock, still := t.stillClock()
	s := t.mustStart(Env{Clock: clock})
	s.mustTake(1)
	var outcome finding
	for range 2 {
		t.enter("fork", nil)
		texts := s.process.fork(few)
		t.leave()
		if outcome = t.judgeCopies(t.read(texts...), still, "a fork", 0); outcome.Verdict == Warn || outcome.Verdict == Fail {
			break
		}
		if still {
			s.clock.advance(s.clock.tick)
		}
	}
	return outcome
}

// checkProcesses differs from a restart in that the copies run at the same time,
// so state that they share, such as a file, cannot be handed from one to the next.
func checkProcesses(t *trial) finding {
	const processes, each = 4, 100
	need(t.driver != nil && t.NewGenerator != nil, "it needs a driver that generates")
	need(!t.format.HasNode && !t.format.Decimal, "each process needs a node of its own")
	clock, still := t.stillClock()
	sources := make(chan *source, processes)
	for range processes {
		sources <- t.mustStart(Env{Clock: clock})
	}
	var mu sync.Mutex
	var ids []id
	t.together(processes, func() {
		made := (<-sources).mustTake(each)
		mu.Lock()
		defer mu.Unlock()
		ids = slices.Concat(ids, made)
	})
	return t.judgeCopies(ids, still, "a parallel start", 0)
}
