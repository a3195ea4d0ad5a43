package conformance

import (
	"slices"
	"time"

	"github.com/idkit/idkit/monotonic"
)

// checkRollback makes IDs before the clock steps back by gap, while it is behind,
// when it is back where it was, and a tick later.
func checkRollback(gap time.Duration) func(*trial) finding {
	return func(t *trial) finding {
		const few = 32
		t.needTime()
		need(!t.MonotonicClock || t.hasClock(), "the generator uses the monotonic clock, which never steps back")
		stage, ids := t.newStage(nil)
		more, _, _ := stage.take(few)
		ids = append(ids, more...)
		orderedInTick := t.orderOf(ids).within.inverted == 0

		high := stage.now
		stage.now = high.Add(-gap)
		blocks := t.waited(gap, "blocks until the clock has caught up")
		t.ifStuck.Store(&blocks)
		behind, waited, refusal := stage.take(few)
		t.ifStuck.Store(nil)

		stage.now = slices.MaxFunc([]time.Time{high, stage.now}, time.Time.Compare)
		back, _, _ := stage.take(few)
		stage.now = stage.now.Add(t.format.Scale.Tick())
		later, _, err := stage.take(few)
		ids = slices.Concat(ids, behind, back, later)

		o := t.orderOf(ids)
		count, repeated := repeats(ids)
		switch {
		case count > 0 && stage.inBubble():
			return t.broken(OrderedThroughRollback, "repeats %s, unless it uses the monotonic clock, which a synctest bubble lacks", plural(count, "ID")).shownBy(repeated...)
		case count > 0:
			return found(Fail, "repeats %s", plural(count, "ID")).shownBy(repeated...)
		case o.across.inverted > 0:
			return t.broken(OrderedThroughRollback, "follows the clock back").shownBy(o.across.evidence...)
		case o.within.inverted > 0 && orderedInTick:
			return t.broken(OrderedThroughRollback, "keeps its tick but loses its place in it").shownBy(o.within.evidence...)
		case len(later) == 0:
			return found(Warn, "still fails after the clock has recovered: %v", err)
		case refusal != nil:
			return found(Pass, "refuses: %.100v", refusal.Error())
		case waited > 0:
			return t.waited(waited, "waits for the clock")
		}
		return found(Pass, "continues from its last tick")
	}
}

// waited warns of a wait that has no sensible bound.
func (t *trial) waited(d time.Duration, what string) finding {
	if d >= 5*time.Second {
		return found(Warn, "%s, for %s", what, spanText(d))
	}
	return found(Pass, "%s", what)
}

func checkRestart(t *trial) finding {
	need(t.NewGenerator != nil, "the subject has no NewGenerator")
	// The suite's clock puts every restart in one tick, however slow the machine is.
	clock, restarts := monotonic.SystemClock(), 50
	if t.hasClock() {
		clock, restarts = t.clockAt(t.today()), 5
	}
	var ids []id
	for start, n := time.Now(), 0; n < 2 || n < restarts && time.Since(start) < time.Second; n++ {
		s := t.mustStart(Env{Clock: clock})
		ids = append(ids, s.mustTake(3)...)
		s.close()
	}
	count, evidence := repeats(ids)
	switch {
	case count == 0:
		return found(Pass, "no ID repeats")
	case t.format.HasNode:
		// Its users are told to keep nodes apart, and may not think of a restart.
		return t.broken(UniqueAcrossRestart, "a restart within one tick gives duplicates: %s", portion(count, len(ids), "ID")).shownBy(evidence...)
	}
	need(t.format.Collisions(len(ids)) <= 1e-6, "the format is so short that IDs repeat by chance")
	return found(Fail, "its random bits repeat after a restart: %s are duplicates", portion(count, len(ids), "ID")).shownBy(evidence...)
}
