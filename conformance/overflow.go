package conformance

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"time"
)

// burstSize passes a 16-bit counter. A wider one is reached only through Env.Entropy.
const burstSize = 1<<16 + 4096

// A burst is what a generator did while the clock stood still.
type burst struct {
	ids             []id
	waited, borrows bool
	refusal         error
}

func checkCounter(t *trial) finding {
	t.needTime()
	if t.format.HasNode && !t.hasClock() {
		// Such generators tend to spin, which never ends in a bubble.
		if b, filled := t.fillLive(); filled {
			t.waits.Store(b.waited && !b.borrows)
			return t.classify(b)
		}
		need(t.bubble != nil, "the generator takes no clock, and is too slow here to fill its counter")
	}
	need(t.format.HasNode || !t.orderOf(t.sample()).within.unordered(), "the generator has no counter")
	stage, first := t.newStage(nil)
	size := burstSize
	if t.format.HasNode {
		size = 3 * t.capacity()
	}
	b := stage.burst(first, size)
	if b.waited || b.borrows || b.refusal != nil || stage.inBubble() || t.classify(b).verdict != Pass {
		return t.classify(b)
	}

	// A seed of ones starts a wide counter at its end. Random bits follow, because
	// endless ones would hang a generator that rejects some samples.
	stage.close()
	stage, first = t.newStage(io.MultiReader(bytes.NewReader(bytes.Repeat([]byte{0xff}, 16)), rand.Reader))
	if seeded := stage.burst(first, 100); seeded.waited || seeded.borrows || seeded.refusal != nil || t.orderOf(seeded.ids).wrapped() {
		outcome := t.classify(seeded)
		outcome.detail += " (with the counter seeded at its end)"
		return outcome
	}
	return t.classify(b)
}

func (o order) wrapped() bool { return o.within.inverted+o.excused > 0 }

// burst adds size IDs to ids with no help from the clock.
func (s *stage) burst(ids []id, size int) burst {
	t, b := s.t, burst{ids: ids}
	spins := found(Pass, "waits: it does not return until the clock moves")
	t.ifStuck.Store(&spins)
	t.waits.Store(true) // unless it returns
	// It goes on after a refusal, which may have spoilt the generator's state.
	for refusals := 0; len(b.ids) <= size && refusals < 3; {
		more, waited, err := s.take(min(size, 4096))
		b.ids, b.waited = append(b.ids, more...), b.waited || waited > 0
		b.borrows = b.borrows || b.ids[len(b.ids)-1].tick > t.format.TickAt(s.now)
		if err != nil {
			if refusals++; refusals == 1 {
				b.refusal, size = err, min(size, len(b.ids)+10)
			}
		}
	}
	t.ifStuck.Store(nil)
	t.waits.Store(b.waited && !b.borrows)
	return b
}

// fillLive tries to fill a tick's counter on the system clock.
func (t *trial) fillLive() (b burst, filled bool) {
	live, capacity := t.live(), t.capacity()
	defer live.close()
	defer live.settle()
	for start := time.Now(); time.Since(start) < time.Second; {
		texts, err := live.texts(3 * capacity)
		now := t.today()
		b = burst{ids: t.read(texts...), refusal: err}
		if err != nil || t.orderOf(b.ids).wraps > 0 {
			return b, true
		}
		b.borrows = b.ids[len(b.ids)-1].tick > now
		for i := capacity; i < len(b.ids); i++ {
			b.waited = b.waited || b.ids[i-capacity].tick == b.ids[i-1].tick && t.format.Full(b.ids[i-1].bytes)
		}
		if b.borrows || b.waited {
			return b, true
		}
	}
	return b, false
}

func (t *trial) classify(b burst) finding {
	o := t.orderOf(b.ids)
	count, repeated := repeats(b.ids)
	switch {
	case count > 0:
		return found(Fail, "wraps: %s repeat", portion(count, len(b.ids), "ID")).shownBy(repeated...)
	case o.across.inverted > 0:
		return found(Fail, "wraps: the timestamp goes back").shownBy(o.across.evidence...)
	case o.within.unordered():
		return found(Skip, "the generator has no counter")
	case o.within.inverted > 0:
		f := t.broken(Ordered, "wraps: IDs go back within the tick")
		if b.refusal != nil {
			f.detail = fmt.Sprintf("wraps after it fails with %.100q: the next IDs are lower", b.refusal)
		}
		if t.format.MustNotWrap {
			f.verdict, f.claim, f.ownSpec = Fail, 0, true
		}
		return f.shownBy(o.within.evidence...)
	case o.excused > 0:
		return found(Pass, "wraps, as the spec says, and repeats nothing")
	case b.refusal != nil:
		return found(Pass, "fails: %.100v", b.refusal.Error())
	case b.borrows:
		return found(Pass, "borrows from the next tick")
	case b.waited:
		return found(Pass, "waits for the next tick")
	}
	return found(Pass, "not reached: %s fit in one tick, in order", plural(len(b.ids), "ID"))
}

// checkDrift asks for 10 million IDs a second, which one core can make.
func checkDrift(t *trial) finding {
	t.needTime()
	const batch, pause, batches = 1000, 100 * time.Microsecond, 50
	spins := found(Pass, "none: it waits for the clock")
	switch {
	case t.hasClock():
	case t.waits.Load():
		return spins
	case t.bubble == nil:
		return t.driftLive()
	}
	stage, _ := t.newStage(nil)
	t.ifStuck.Store(&spins)
	outcome := found(Pass, "none at 10 million IDs a second")
	for range batches {
		ids, _, _ := stage.take(batch) // a refusal is no drift
		if ahead, ok := t.ahead(ids, stage.now); ok {
			outcome = ahead
			outcome.detail += " within 5 ms at 10 million IDs a second"
		}
		stage.now = stage.now.Add(pause)
	}
	t.ifStuck.Store(nil)
	return outcome
}

// driftLive can show drift but not rule it out: a faster machine might have some.
func (t *trial) driftLive() finding {
	const batch = 8192
	live := t.live()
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
			ahead.detail += " in a burst"
			return ahead
		}
	}
	return found(Skip, "none at this machine's speed, and the generator takes no clock")
}

// ahead returns a warning if the last of ids, made by now, is in a later tick.
func (t *trial) ahead(ids []id, now time.Time) (finding, bool) {
	if len(ids) == 0 || ids[len(ids)-1].tick <= t.format.TickAt(now) {
		return finding{}, false
	}
	last := ids[len(ids)-1]
	lead := t.format.Scale.Duration(last.tick - t.format.TickAt(now))
	return found(Warn, "runs %s ahead of the clock", spanText(lead)).shownBy(
		fmt.Sprintf("%s holds %s and was made by %s", last.text, timeText(t.format.Time(last.bytes)), timeText(now))), true
}

func checkRangeStart(t *trial) finding {
	t.needTime()
	scale := t.format.Scale
	return t.checkEdge(0, scale.Epoch().Add(-scale.Tick()), scale.Epoch().AddDate(-2, 0, 0))
}

func checkRangeEnd(t *trial) finding {
	t.needTime()
	scale := t.format.Scale
	return t.checkEdge(scale.Last(), scale.Time(scale.Last()+1), scale.End().AddDate(2, 0, 0))
}

// checkEdge asks for an ID in the tick at one end of the range, and past it.
func (t *trial) checkEdge(edge int64, outside ...time.Time) finding {
	makers := t.makers()
	need(len(makers) > 0, "the subject has no NewAt, and its generator takes no clock")
	outcome := found(Pass, "refuses a time outside the range")
	for _, makeAt := range makers {
		// Refusing the very edge harms nobody, and a node skips the tick it starts in.
		at := t.format.Scale.Time(edge)
		if made, ok := makeAt(at); ok && (made.tick < edge || made.tick > edge+1) {
			return found(Fail, "writes the wrong time at the edge of the range").shownBy(t.madeFor(made, at))
		}
		for _, at := range outside {
			made, ok := makeAt(at)
			switch {
			case !ok:
			case made.tick < edge || made.tick > edge+1:
				return found(Warn, "a time outside the range wraps").shownBy(t.madeFor(made, at))
			default:
				outcome = found(Pass, "clamps a time outside the range")
			}
		}
	}
	return outcome
}

func (t *trial) madeFor(made id, at time.Time) string {
	return fmt.Sprintf("%s was made for %s and holds %s", made.text, timeText(at), timeText(t.format.Time(made.bytes)))
}

// makers returns the subject's ways to make an ID for a time, or to refuse.
func (t *trial) makers() (makers []func(time.Time) (id, bool)) {
	// Past its range, an ID may be no ID at all, such as a negative number.
	read := func(at time.Time, text string) id {
		data := make([]byte, t.format.Size)
		if err := t.format.Read(data, text); err != nil {
			panic(found(Warn, "makes an invalid ID rather than refuse").shownBy(fmt.Sprintf("%.80q was made for %s", text, timeText(at))))
		}
		return id{text, data, t.format.Tick(data)}
	}
	need(!t.invalid.Load(), "the generator makes invalid IDs")
	if t.NewAt != nil {
		makers = append(makers, func(at time.Time) (id, bool) {
			text, err := ask(t, "NewAt", t.NewAt, at)
			if err != nil {
				return id{}, false
			}
			return read(at, text), true
		})
	}
	if t.hasClock() {
		makers = append(makers, func(at time.Time) (id, bool) {
			s, err := t.start(Env{Clock: &testClock{tick: t.format.Scale.Tick(), now: at}})
			if err != nil {
				return id{}, false
			}
			defer s.close()
			texts, err := s.texts(1)
			if err != nil {
				return id{}, false
			}
			return read(at, texts[0]), true
		})
	}
	return makers
}
