package judge

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

const threads = 8

// checkGoroutines looks for duplicates in every way that it has. An inversion does not
// end the search, since a generator without a lock mostly shows that first.
func checkGoroutines(t *trial) finding {
	need(t.driver == nil || t.driver.has(driver.OpThreads), "the driver has no threads")
	need(!t.Serial, "the generator is not for concurrent use")
	live := t.live()
	need(t.batch >= threads, skippedForSlowness)
	worst := finding{Verdict: Pass}
	for _, search := range []func(*source) (finding, bool){t.raceLive, t.raceOnTestClock, t.hammer, t.detectRaces} {
		outcome, final := search(live)
		if final {
			return outcome
		}
		if worst.Detail == "" || worst.Verdict == Pass && outcome.Verdict != "" && outcome.Verdict != Pass {
			worst = outcome
		} else if worst.Verdict == Pass && outcome.Verdict == Pass {
			worst.Detail += outcome.Detail
		}
	}
	if worst.Verdict != Pass || !t.format.Sorts() {
		return worst
	}
	// A generator may have passed only because its calls are slower than its clock.
	if within := t.orderOf(t.crowded()).within; within.Inverted > 0 {
		return t.broken(OrderedAcrossGoroutines, "even the calls of one thread are out of order when they come fast enough").ShownBy(within.Evidence...)
	}
	return worst
}

// Each of the four searches reports whether its finding ends the check. If one that is
// not the first passes, its detail is an addition to the first's.

// raceLive goes on for a while, because races show where the tick changes.
func (t *trial) raceLive(live *source) (worst finding, repeated bool) {
	for round, start := 0, time.Now(); round == 0 || time.Since(start) < 300*time.Millisecond && t.format.Timed(); round++ {
		outcome, repeated := t.race(live, 2500)
		if repeated {
			return outcome, true
		}
		if round == 0 || worst.Verdict == Pass {
			worst = outcome
		}
	}
	return worst, false
}

func (t *trial) raceOnTestClock(*source) (finding, bool) {
	if !t.hasClock() || t.overdue() {
		return finding{}, false
	}
	clock := t.clockAt(t.today())
	if t.driver == nil {
		clock.pace = max(clock.tick/8, 1)
	}
	s := t.mustStart(Env{Clock: clock})
	defer s.close()
	outcome, repeated := t.race(s, 250)
	if outcome.Verdict == Pass {
		return finding{}, false
	}
	return outcome, repeated && outcome.Verdict == Fail
}

// race calls a generator from several threads, n times from each.
func (t *trial) race(s *source, n int) (outcome finding, repeated bool) {
	if t.format.HasNode && s.clock == nil {
		n = min(n, t.capacity())
	}
	var calls []driver.TimedCall
	if s.process == nil {
		calls = t.callTogether(s, n)
	} else {
		t.enter("threads", nil)
		calls = s.process.threads(min(n, t.batch/threads))
		t.leave()
	}
	if len(calls) == 0 {
		return found(Fail, "every call failed"), true
	}

	slices.SortFunc(calls, func(a, b driver.TimedCall) int { return cmp.Compare(a.End, b.End) })
	texts := make([]string, len(calls))
	for i, c := range calls {
		texts[i] = c.ID
	}
	ids := t.read(texts...)
	if count, evidence := repeats(ids); count > 0 && t.format.Collisions(len(ids)) <= 1e-6 {
		if share := verdicts.Portion(count, len(ids), "ID"); s.clock == nil {
			return found(Fail, "%s repeat", share).ShownBy(evidence...), true
		}
		return t.repeatedWhileFrozen("%s repeat", verdicts.Portion(count, len(ids), "ID")).ShownBy(evidence...), true
	}
	if !t.format.Sorts() {
		return found(Pass, "no duplicates from %d %s; the format has no known order", threads, t.threadsNoun()), false
	}
	if inverted := t.overtaken(calls, ids); inverted.Wrong > 0 {
		return t.broken(OrderedAcrossGoroutines, "%s get an ID below one already returned", verdicts.Portion(inverted.Wrong, inverted.Tried, "call")).ShownBy(inverted.Evidence...), false
	}
	return found(Pass, "IDs from %d %s rise in real-time order", threads, t.threadsNoun()), false
}

func (t *trial) threadsNoun() string {
	if t.driver == nil || t.driver.isGo() {
		return "goroutines"
	}
	return "threads"
}

func (t *trial) callTogether(s *source, n int) (all []driver.TimedCall) {
	var steps atomic.Int64
	var mu sync.Mutex
	t.together(threads, func() {
		var mine []driver.TimedCall
		for began := time.Now(); len(mine) < n && time.Since(began) < time.Second; {
			start := steps.Add(1)
			if texts, err := s.texts(1); err == nil { // a refusal breaks no order
				mine = append(mine, driver.TimedCall{ID: texts[0], Start: start, End: steps.Add(1)})
			}
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, mine...)
	})
	return all
}

// overtaken compares each call's ID with the highest that had been returned when
// the call began. calls and their ids are in the order in which they ended.
func (t *trial) overtaken(calls []driver.TimedCall, ids []id) (inverted verdicts.Mistakes) {
	highest := slices.Clone(ids)
	for i := 1; i < len(ids); i++ {
		if highest[i].below(highest[i-1]) {
			highest[i] = highest[i-1]
		}
	}
	for i, made := range ids {
		ended, _ := slices.BinarySearchFunc(calls, calls[i].Start, func(c driver.TimedCall, start int64) int { return cmp.Compare(c.End, start) })
		floor := made
		if ended > 0 {
			floor = highest[ended-1]
		}
		inverted.Note(!made.below(floor) || t.format.Excuses(floor.bytes, made.bytes), "%s then %s", floor.text, made.text)
	}
	return inverted
}
