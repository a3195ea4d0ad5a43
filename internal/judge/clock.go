package judge

import (
	"slices"
	"time"

	"github.com/idkit/idkit/internal/judge/verdicts"
)

const (
	// few is more than one ID, and fewer than any usual counter holds.
	few = 32
	// longWait is the shortest wait for the clock that is a hazard.
	longWait = 5 * time.Second
)

// A rollback is what a generator did while the clock was behind.
type rollback struct {
	ids     []id
	waited  time.Duration
	refusal error
	gallops bool // it took a new tick for most IDs
}

// stepBack sets the clock back by gap and makes a few IDs. last is the ID before.
func (s *stage) stepBack(gap time.Duration, last id) (r rollback) {
	high := max(last.tick, s.t.format.TickAt(s.now))
	s.now = s.now.Add(-gap)
	r.ids, r.waited, r.refusal = s.take(few)
	r.gallops = r.waited == 0 && len(r.ids) == few && r.ids[few-1].tick-high >= few/2
	return r
}

// checkRollback makes IDs before the clock steps back by gap, while it is behind,
// when it is back where it was, and a tick later.
func checkRollback(gap time.Duration) func(*trial) finding {
	return func(t *trial) finding {
		t.needTime()
		need(!t.MonotonicClock || t.hasClock(), "the generator uses the monotonic clock, which never steps back")
		stage, ids := t.newStage(Env{})
		more, _, _ := stage.take(few)
		ids = append(ids, more...)
		orderedInTick := t.orderOf(ids).within.Inverted == 0

		high := stage.now
		if gap >= longWait {
			t.ifStuck.Store(new(found(Warn, "blocks until the clock has caught up, for %s", verdicts.SpanText(gap))))
		}
		behind := stage.stepBack(gap, ids[len(ids)-1])
		// A generator may go on in its last tick, and wait only once the counter is full.
		continues := behind.refusal == nil && behind.waited == 0 && behind.ids[0].tick >= ids[len(ids)-1].tick
		// Spinning would never end in a bubble, which the later checks should be spared.
		fills := gap >= longWait || gap == time.Millisecond && t.format.HasNode && !stage.inBubble()
		filled := fills && continues && !behind.gallops && orderedInTick
		if filled {
			b := stage.burst(behind.ids, t.pastCounter(1))
			behind.ids, behind.waited, behind.refusal = b.ids, b.waited, b.refusal
		}
		t.ifStuck.Store(nil)
		if behind.refusal != nil && t.driver != nil && t.driver.isGo() { // whose clock moves on for any wait
			t.ifStuck.Store(new(found(Fail, "hangs after it has refused, though the clock has recovered")))
		}

		stage.now = slices.MaxFunc([]time.Time{high, stage.now}, time.Time.Compare)
		back, _, _ := stage.take(few)
		stage.now = stage.now.Add(t.format.Scale.Tick())
		later, _, err := stage.take(few)
		ids = slices.Concat(ids, behind.ids, back, later)

		when := ""
		if filled {
			when = " once its counter is full"
		}
		o := t.orderOf(ids)
		count, repeated := repeats(ids)
		switch {
		case count > 0 && stage.inBubble():
			return t.repeatedWhileFrozen("repeats %s (if it counts with the monotonic clock, which a synctest bubble lacks, set MonotonicClock)", verdicts.Plural(count, "ID")).ShownBy(repeated...)
		case count > 0:
			return t.repeatedWhileFrozen("repeats %s", verdicts.Plural(count, "ID")).ShownBy(repeated...)
		case o.across.Inverted > 0 && !t.format.Sorts():
			return found(Pass, "follows the clock back and repeats nothing, as version 1 allows")
		case o.across.Inverted > 0:
			return t.broken(OrderedThroughRollback, "follows the clock back").ShownBy(o.across.Evidence...)
		case o.within.Inverted > 0 && orderedInTick:
			return t.broken(OrderedThroughRollback, "keeps its tick but loses its place in it").ShownBy(o.within.Evidence...)
		case len(later) == 0:
			return found(Warn, "still fails after the clock has recovered: %v", err)
		case behind.gallops:
			return t.galloping(behind, high.Add(-gap))
		case min(behind.waited, gap) >= longWait:
			return found(Warn, "waits for the clock%s, for %s", when, verdicts.SpanText(gap))
		case behind.refusal != nil:
			return found(Pass, "refuses%s: %.100v", when, behind.refusal.Error())
		case behind.waited > 0 && filled:
			return found(Pass, "continues from its last tick, and pauses when its counter is full")
		case behind.waited > 0:
			return found(Pass, "waits for the clock")
		}
		return found(Pass, "continues from its last tick")
	}
}

func (t *trial) galloping(r rollback, now time.Time) finding {
	last := r.ids[len(r.ids)-1]
	return found(Warn, "adds a tick for each ID while the clock is behind, so %s IDs end %s ahead", verdicts.Grouped(100_000), verdicts.SpanText(t.format.Scale.Duration(100_000))).
		ShownBy(sequence(r.ids[0], r.ids[1]), t.madeFor(last, now))
}
