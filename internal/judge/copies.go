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

// stillTime returns the start of the present tick.
func (t *trial) stillTime() time.Time {
	if t.format.Timed() {
		return t.format.Scale.Time(t.today())
	}
	return time.Now().Truncate(time.Millisecond)
}

// stillClock returns a clock that stands at now, which puts every copy in one tick however
// slow the machine is. It returns the system's if the subject cannot be given one.
func (t *trial) stillClock(now time.Time) (clock monotonic.Clock, still bool) {
	switch {
	case t.hasClock():
		return &testClock{tick: t.format.Scale.Tick(), now: now}, true
	case !t.format.Timed() && t.driver != nil && t.driver.setsClock():
		// The IDs cannot show whether it takes effect, but any duplicate is real.
		return &testClock{tick: time.Millisecond, now: now}, true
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
	if t.NewGenerator == nil {
		need(!t.format.HasNode && !t.format.Decimal, "the subject has no NewGenerator")
		e := t.errandAt(3, t.stillTime())
		return t.judgeCopies(t.read(slices.Concat(t.send(e).IDs, t.send(e).IDs)...), true, "a restart", UniqueAcrossRestart)
	}
	clock, still := t.stillClock(t.stillTime())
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
	need(t.driver != nil && !t.driver.isGo(), "a Go program does not fork")
	need(t.driver.has(driver.OpFork), "the driver does not fork")
	clock, still := t.stillClock(t.stillTime())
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
	need(!t.format.HasNode && !t.format.Decimal, "each process needs a node of its own")
	need(t.Next != nil || t.NewGenerator != nil, "the subject has no generator")
	now, still := t.stillTime(), true
	copies := make(chan func() []id, processes)
	for i := range processes {
		if t.driver == nil {
			e := t.errandAt(each, now)
			e.Early = time.Duration(i) // real processes start in different nanoseconds
			copies <- func() []id { return t.read(t.send(e).IDs...) }
			continue
		}
		var clock monotonic.Clock
		clock, still = t.stillClock(now)
		s := t.mustStart(Env{Clock: clock})
		copies <- func() []id { return s.mustTake(min(each, t.batch)) }
	}
	var mu sync.Mutex
	var ids, firsts []id
	t.together(processes, func() {
		made := (<-copies)()
		mu.Lock()
		defer mu.Unlock()
		ids, firsts = append(ids, made...), append(firsts, made[0])
	})
	outcome := t.judgeCopies(ids, still, "a parallel start", 0)
	// Their clocks may have kept apart processes that only chance should.
	alike := !slices.ContainsFunc(firsts, func(first id) bool { return !t.sameChance(first, firsts[0]) })
	if alike && (outcome.Verdict == Pass || outcome.Verdict == Skip) && !t.format.Gregorian() {
		return found(Fail, "each process draws the same random bits").ShownBy(firsts[0].text, firsts[1].text)
	}
	return outcome
}
