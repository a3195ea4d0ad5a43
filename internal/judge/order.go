package judge

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

func checkUnique(t *trial) finding {
	ids := t.sample()
	count, evidence := repeats(ids)
	if count == 0 && t.hasClock() {
		crowd := t.crowded()
		if count, evidence := repeats(crowd); count > 0 {
			return t.repeatedWhileFrozen("%s repeat", verdicts.Portion(count, len(crowd), "ID")).ShownBy(evidence...)
		}
	}
	if count == 0 && !t.format.Timed() {
		ids = t.untimedBursts(ids)
		count, evidence = repeats(ids)
	}
	if count == 0 {
		return found(Pass, "no duplicates in a burst")
	}
	if t.format.IsText && t.format.Collisions(len(ids)) > 1e-6 {
		return found(Warn, "%s repeat, in a format so short that chance can explain it", verdicts.Portion(count, len(ids), "ID")).ShownBy(evidence...)
	}
	return found(Fail, "%s repeat", verdicts.Portion(count, len(ids), "ID")).ShownBy(evidence...)
}

// untimedBursts adds to ids enough to show a generator that has only 32 bits of state,
// and some under a stopped clock, which show one that seeds each ID from the time.
func (t *trial) untimedBursts(ids []id) []id {
	const enough = 300_000
	ids, live, patience := slices.Clone(ids), t.live(), min(t.budget(), 10*time.Second)
	if !t.format.HasLayout() {
		patience /= 5 // such generators tend to hash, and are slow
	}
	for start := time.Now(); len(ids) < enough && time.Since(start) < patience && t.format.Collisions(enough) <= 1e-6; {
		ids = append(ids, live.mustTake(t.batch)...)
	}
	t.restartBudget()
	// An unknown format may hold a time and a counter, and a second generator would repeat those.
	if clock, still := t.stillClock(t.stillTime()); still && t.format.HasLayout() {
		ids = append(ids, t.mustStart(Env{Clock: clock}).mustTake(min(few, t.batch))...)
	} else if t.rerun != nil && t.format.HasLayout() {
		e := t.errandAt(few, t.stillTime())
		e.Tick = 0
		unlessSkipped(func() { ids = append(ids, t.read(t.send(e).IDs...)...) })
	}
	return ids
}

func checkWithinTick(t *trial) finding {
	if !t.format.Timed() && (t.Next != nil || t.NewGenerator != nil) {
		t.method, _ = t.format.Method(nil)
	}
	t.needOrder()
	within, crowd := t.orderOf(t.sample()).within, t.crowded()
	t.method = t.findMethod(crowd)
	if frozen := t.orderOf(crowd).within; frozen.Inverted > 0 || within.Pairs == 0 {
		within = frozen
	}
	need(within.Pairs > 0, "no two IDs shared a tick")
	counts := t.format.Sequence != 0 || t.method == oracle.MethodCounter || t.method == oracle.MethodRandom
	switch {
	case within.Inverted > 0:
		return t.broken(Ordered, "%s are inverted", verdicts.Portion(within.Inverted, within.Pairs, "pair")).ShownBy(within.Evidence...)
	case len(crowd) == 0 && !counts:
		return found(Skip, "IDs rise at this speed, but no counter shows; %s", t.noClock())
	case t.format.Wraps:
		return found(Pass, "IDs rise, until the counter wraps as the spec says")
	case t.method != oracle.MethodUnknown && t.method != oracle.MethodNone:
		return found(Pass, "IDs rise, by method %s", t.method)
	}
	return found(Pass, "IDs rise")
}

// findMethod prefers evidence from a stopped clock, which is the same at any speed.
func (t *trial) findMethod(crowd []id) string {
	methodOf := func(ids []id) string {
		method, _ := t.format.Method(func(yield func([]byte) bool) {
			for _, id := range ids {
				if !yield(id.bytes) {
					return
				}
			}
		})
		return method
	}
	first, second := crowd, t.sample()
	fine := t.driver == nil || t.driver.hasFineClock()
	if !fine {
		// A driver's own clock has no fraction of a millisecond, which hides method 3.
		first, second = second, first
	} else if len(crowd) > 0 && t.format.RandomBits > 0 && t.holdsFraction() {
		return oracle.MethodPrecision
	}
	method := methodOf(first)
	if method == oracle.MethodUnknown {
		method = methodOf(second)
	}
	if method == oracle.MethodPrecision && fine && t.hasClock() {
		return oracle.MethodUnknown // the bits climb, as a little-endian counter's do, but not with the clock
	}
	return method
}

// holdsFraction reports whether the bits after the time follow the clock within a tick.
func (t *trial) holdsFraction() bool {
	const points = 8
	stage, _ := t.newStage(Env{})
	if stage.ticksToSpare(points) < points {
		return false
	}
	scale, tick := t.format.Scale, t.format.TickAt(stage.now)
	for point := range int64(points) {
		fraction := (float64(point) + 0.5) / points
		stage.now = scale.Time(tick + 1 + point).Add(time.Duration(fraction * float64(scale.Tick())))
		if math.Abs(t.format.Payload(stage.first()[0].bytes).Fraction()-fraction) > 1.0/32 {
			return false
		}
	}
	return true
}

// paced returns the first ID of each of n ticks in a row. On the system clock it
// stops early rather than take long.
func (t *trial) paced(n int) []id {
	tick := t.format.Scale.Tick()
	if t.hasClock() {
		stage, ids := t.newStage(Env{})
		defer stage.close()
		for len(ids) < n && !t.overdue() {
			// Anywhere in the tick, or a fraction of it would look like bits that are stuck.
			stage.now = t.format.Scale.Time(t.format.TickAt(stage.now) + 1).Add(rand.N(tick))
			ids = append(ids, stage.first()...)
		}
		return ids
	}
	live := t.live()
	ids := live.mustTake(1)
	for range min(n-1, max(int(300*time.Millisecond/tick), 1)) {
		_, into := t.format.Scale.Locate(time.Now())
		t.sleep(tick - into)
		ids = append(ids, live.mustTake(1)...)
	}
	return ids
}

func checkAcrossTicks(t *trial) finding {
	t.needTime()
	// 257 ticks carry out of the timestamp's lowest byte.
	ids := t.paced(257)
	across := t.orderOf(ids).across
	if across.Pairs == 0 {
		// A generator that has run ahead stands still until the clock reaches it.
		need(t.hasClock() || ids[0].tick <= t.today(), "the generator is ahead of the clock")
		outcome := found(Fail, "the timestamp stands still while the clock moves").ShownBy(sequence(ids[0], ids[len(ids)-1]))
		outcome.Rule = stillRule
		return outcome
	}
	if across.Inverted == 0 {
		across = t.orderOf(t.sample()).across
	}
	if across.Inverted > 0 {
		return found(Fail, "the timestamp goes back in %s", verdicts.Portion(across.Inverted, across.Pairs, "pair")).ShownBy(across.Evidence...)
	}
	return found(Pass, "timestamps rise")
}

func checkTextOrder(t *trial) finding {
	t.needOrder()
	var ids []id
	if t.Text != nil {
		ids = t.specimens()
		for i := range ids {
			text, err := ask(t, "Text", t.Text, ids[i].bytes)
			need(err == nil, "Text fails on a valid ID")
			ids[i].text = text
		}
	}
	sets := [][]id{ids}
	if t.Text == nil || (t.Next != nil || t.NewGenerator != nil) && !t.invalid.Load() {
		sets = append(sets, slices.Clone(t.sample()))
	}
	var wrong verdicts.Mistakes
	for _, ids := range sets {
		slices.SortFunc(ids, func(a, b id) int { return bytes.Compare(a.bytes, b.bytes) })
		for i := 1; i < len(ids); i++ {
			if a, b := ids[i-1], ids[i]; a.below(b) {
				wrong.Note(a.text < b.text || t.format.Decimal && len(a.text) < len(b.text), "%s sorts after %s, whose bytes are higher", a.text, b.text)
			}
		}
	}
	if t.format.Decimal {
		return wrong.Or(Fail, "pairs sort otherwise as text", found(Pass, "text sorts as bytes do, among numbers of one length"))
	}
	return wrong.Or(Fail, "pairs sort otherwise as text", found(Pass, "text sorts as bytes do"))
}
