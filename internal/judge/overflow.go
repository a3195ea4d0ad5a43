package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// burstSize passes a 16-bit counter. A wider one is reached only through Env.Entropy.
const burstSize = 1<<16 + 4096

// pastCounter returns how many IDs fill a counter the given number of times, where
// the format fixes its width.
func (t *trial) pastCounter(times int) int {
	if t.format.HasNode {
		return times * t.capacity()
	}
	return burstSize
}

// A burst is what a generator did while the clock stood still.
type burst struct {
	ids     []id
	waited  time.Duration
	borrows bool
	refusal error
}

func checkCounter(t *trial) finding {
	t.needTime()
	if t.format.HasNode && !t.hasClock() {
		// Such generators tend to spin, which never ends in a bubble.
		if b, filled := t.fillLive(t.live()); filled {
			// One that borrows does not spin, and a bubble shows what it does when the clock catches up.
			if outcome := t.classify(b); !b.borrows || outcome.Verdict != Pass || t.bubble == nil {
				return outcome
			}
		}
		need(t.bubble != nil, t.noClock()+", and the generator is too slow here to fill its counter")
	}
	need(t.format.HasNode || !t.orderOf(t.dense()).within.Unordered(), "the generator has no counter")
	stage, first := t.newStage(Env{})
	b := stage.burst(first, t.pastCounter(3))
	b.ids = append(b.ids, stage.catchUp(b.ids[len(b.ids)-1])...)
	outcome := t.classify(b)
	if outcome.Verdict == Pass && t.orderOf(b.ids).excused > 0 {
		// A pass here would come in one run of hundreds, and a skip in the others.
		outcome = found(Skip, "the counter starts at random, so only chance brings a burst to its end")
	}
	if outcome.Verdict != Skip || stage.inBubble() && t.rerun == nil || t.driver != nil && !t.driver.has(driver.OpEntropy) {
		return outcome
	}
	stage.close()
	return t.seekCarries(outcome)
}

// catchUp moves the clock through the ticks that a generator has borrowed, where it
// may start their counters again.
func (s *stage) catchUp(last id) (ids []id) {
	for _, tick := range []int64{s.t.format.TickAt(s.now) + 1, last.tick} {
		if tick > s.t.format.TickAt(s.now) && tick <= last.tick {
			s.now = s.t.format.Scale.Time(tick)
			more, _, _ := s.take(few)
			ids = append(ids, more...)
		}
	}
	return ids
}

// mostBorrowed is how many ticks ahead a check lets a generator run. The lead of a
// package-level one would spoil the checks that follow.
const mostBorrowed = 100

// burst adds size IDs to ids with no help from the clock.
func (s *stage) burst(ids []id, size int) burst {
	t, b := s.t, burst{ids: ids}
	start := ids[len(ids)-1].tick
	// It goes on after a refusal, which may have spoilt the generator's state.
	for refusals := 0; len(b.ids) <= size && refusals < 3 && b.ids[len(b.ids)-1].tick < start+mostBorrowed && !t.overdue(); {
		more, waited, err := s.take(min(size, t.batch))
		b.ids, b.waited = append(b.ids, more...), b.waited+waited
		b.borrows = b.borrows || b.ids[len(b.ids)-1].tick > t.format.TickAt(s.now)
		if err != nil {
			if refusals++; refusals == 1 {
				b.refusal, size = err, min(size, len(b.ids)+10)
			}
		}
	}
	return b
}

// fillLive tries to fill a tick's counter on the system clock.
func (t *trial) fillLive(live *source) (b burst, filled bool) {
	capacity := t.capacity()
	size := 3 * capacity
	if t.slow() {
		size = t.batch
	}
	defer live.close()
	defer live.settle()
	for start := time.Now(); time.Since(start) < 2*time.Second; {
		began := t.today()
		texts, clock, err := live.timedTexts(size)
		b = burst{ids: t.read(texts...), refusal: err}
		if count, _ := repeats(b.ids); err != nil || count > 0 || t.orderOf(b.ids).wraps > 0 {
			return b, true
		}
		for i, made := range b.ids {
			b.borrows = b.borrows || made.tick > clock[i]
		}
		for i := capacity; i < len(b.ids); i++ {
			if b.ids[i-capacity].tick != b.ids[i-1].tick || !t.format.Full(b.ids[i-1].bytes) {
				continue
			}
			if b.ids[i].tick == b.ids[i-1].tick { // the counter is wider than the layout's
				return b, true
			}
			// A generator whose timestamps lag the clock may have moved on without waiting.
			if b.ids[i].tick > began && !t.wrongClock.Load() {
				b.waited = t.format.Scale.Tick()
			}
		}
		if b.borrows || b.waited > 0 {
			t.waitsLive.Store(!b.borrows)
			return b, true
		}
	}
	return b, false
}

// timedTexts is texts with the system clock's tick just after each ID. A generator that has
// borrowed a tick may be ahead for only a part of it.
func (s *source) timedTexts(n int) (texts []string, clock []int64, err error) {
	step := 128
	if s.process != nil {
		step = n
	}
	texts, clock = make([]string, 0, n), make([]int64, 0, n)
	for len(texts) < n && err == nil {
		var more []string
		more, err = s.texts(min(step, n-len(texts)))
		texts, clock = append(texts, more...), append(clock, slices.Repeat([]int64{s.t.today()}, len(more))...)
	}
	return texts, clock, err
}

func (t *trial) classify(b burst) finding {
	o := t.orderOf(b.ids)
	count, repeated := repeats(b.ids)
	switch {
	case count > 0:
		return t.repeatedWhileFrozen("wraps: %s repeat", verdicts.Portion(count, len(b.ids), "ID")).ShownBy(repeated...)
	case o.across.Inverted > 0:
		return found(Fail, "wraps: the timestamp goes back").ShownBy(o.across.Evidence...)
	case o.within.Unordered():
		return found(Skip, "the generator has no counter")
	case o.within.Inverted > 0:
		f := t.broken(Ordered, "wraps: IDs go back within the tick")
		if b.refusal != nil {
			f.Detail = fmt.Sprintf("wraps after it fails with %.100q: the next IDs are lower", b.refusal)
		}
		if t.format.MustNotWrap {
			f.Verdict, f.Claim, f.OwnSpec = Fail, 0, true
		}
		return f.ShownBy(o.within.Evidence...)
	case o.excused > 0:
		return found(Pass, "wraps, as the spec says, and repeats nothing")
	case b.refusal != nil:
		return found(Pass, "fails: %.100v", b.refusal.Error())
	case b.borrows:
		return found(Pass, "borrows from the next tick")
	case b.waited > 0 && b.ids[len(b.ids)-1].tick > b.ids[0].tick:
		return found(Pass, "waits for the next tick")
	case t.format.Gregorian(): // whose tick holds only 10,000 times
		return found(Pass, "repeats nothing when the times in a tick are used up")
	}
	return found(Skip, "not reached: %s fit in one tick", verdicts.Plural(len(b.ids), "ID"))
}

// checkDrift asks for 10 million IDs a second, which one core can make, and then
// for a few while the clock is a little behind.
func checkDrift(t *trial) finding {
	t.needTime()
	const pause, batches = 100 * time.Microsecond, 50
	if !t.hasClock() {
		if t.format.HasNode && !t.waitsLive.Load() {
			t.fillLive(t.live())
		}
		if t.waitsLive.Load() {
			return found(Pass, "none: it waits for the clock")
		}
		if t.bubble == nil {
			return t.driftLive()
		}
	}
	stage, ids := t.newStage(Env{})
	last, size := ids[0], t.batch
	ticks, ticksAhead := map[int64]bool{}, map[int64]bool{}
	var lead finding
	for i := 0; i < batches && last.tick < t.format.TickAt(stage.now)+mostBorrowed; i++ {
		ids, waited, _ := stage.take(size) // a refusal is no drift
		ticks[t.format.TickAt(stage.now)] = true
		if ahead, ok := t.ahead(ids, stage.now); ok {
			lead, ticksAhead[t.format.TickAt(stage.now)] = ahead, true
		}
		if len(ids) > 0 {
			last = ids[len(ids)-1]
		}
		if t.orderOf(ids).within.Unordered() {
			size = min(size, 100) // no counter can fill up, so small batches show as much
		}
		if waited >= 4*t.format.Scale.Tick() { // it has waited for several ticks, and would for the rest
			break
		}
		need(!t.overdue() || len(ticksAhead) > 0, skippedForSlowness)
		stage.now = stage.now.Add(pause)
	}
	// A counter that starts at random overflows now and then at any rate, and borrows one tick.
	if 2*len(ticksAhead) > len(ticks) {
		lead.Detail += " within 5 ms at 10 million IDs a second"
		return lead
	}
	if !t.MonotonicClock {
		if behind := stage.stepBack(5*t.format.Scale.Tick(), last); behind.gallops {
			return t.galloping(behind, stage.now)
		}
	}
	return found(Pass, "none at 10 million IDs a second, nor after a step back")
}

// driftLive can show drift but not rule it out: a faster machine might have some.
func (t *trial) driftLive() finding {
	live := t.live()
	batch := 8192
	if t.slow() {
		batch = t.batch
	}
	defer live.settle()
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		made := batch
		if t.Burst != nil && t.Next != nil {
			t.enter("Burst", batch)
			t.Burst(batch)
			t.leave()
			made = 1
		}
		texts, _ := live.texts(made)
		now := time.Now()
		if ahead, ok := t.ahead(t.read(texts[max(len(texts)-1, 0):]...), now); ok {
			ahead.Detail += " in a burst"
			return ahead
		}
	}
	return found(Skip, "none at this machine's speed; %s", t.noClock())
}

// ahead returns a warning if the last of ids, made by now, is in a later tick.
func (t *trial) ahead(ids []id, now time.Time) (finding, bool) {
	if len(ids) == 0 || ids[len(ids)-1].tick <= t.format.TickAt(now) {
		return finding{}, false
	}
	last := ids[len(ids)-1]
	lead := t.format.Scale.Duration(last.tick - t.format.TickAt(now))
	return found(Warn, "runs %s ahead of the clock", verdicts.SpanText(lead)).ShownBy(
		fmt.Sprintf("%s holds %s and was made by %s", last.text, verdicts.TimeText(t.format.Time(last.bytes)), verdicts.TimeText(now))), true
}
