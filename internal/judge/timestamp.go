package judge

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/judge/verdicts"
)

const (
	// oddZone is far from UTC and has no daylight saving time. Child processes run in
	// it, so that local time cannot pass for UTC.
	oddZone, oddOffset = "TZ=Asia/Kathmandu", 5*time.Hour + 45*time.Minute
	// allowedLag is there because a saturated generator may use up the ticks that it slept through.
	allowedLag = 20 * time.Millisecond
	// No coarse or cached clock is absurdly far off. A wrong unit, epoch or zone is.
	absurd = time.Minute

	stillRule = "The timestamp moves on when the clock does."
)

// A reading is an ID with how far its time is from that of the call which made it.
// A stalled machine only makes the call longer, so it cannot cause either error.
type reading struct {
	id
	at            time.Time
	behind, ahead time.Duration
}

func (t *trial) reading(made id, before, after time.Time) reading {
	stamp := t.format.Time(made.bytes)
	return reading{made, after, before.Sub(stamp.Add(t.format.Scale.Tick())), stamp.Sub(after)}
}

func (t *trial) describe(r reading) string {
	return fmt.Sprintf("%s holds %s and was made at %s", r.text, verdicts.TimeText(t.format.Time(r.bytes)), verdicts.TimeText(r.at))
}

// watchClock makes IDs at uneven times, for long enough to see a cached clock go stale.
func (t *trial) watchClock() (readings []reading) {
	const tries, pause = 12, 37 * time.Millisecond
	live := t.live()
	defer live.close()
	for start := time.Now(); ; t.sleep(pause) {
		before := time.Now()
		made := live.mustTake(1)[0]
		r := t.reading(made, before, time.Now())
		readings = append(readings, r)
		moved := r.tick != readings[0].tick || before.Sub(start) > t.format.Scale.Tick()+1200*time.Millisecond
		if len(readings) >= tries && moved || t.overdue() || max(r.behind, r.ahead) > absurd {
			return readings
		}
	}
}

func checkTimestamp(t *trial) finding {
	t.needTime()
	outcome := t.judgeReadings(t.watchClock())
	if outcome.Verdict == Pass && t.driver == nil && t.rerun != nil {
		unlessSkipped(func() {
			a := t.send(errand{Count: 1}, oddZone)
			if r := t.reading(t.read(a.IDs...)[0], a.Before, a.After); max(r.behind, r.ahead) > absurd {
				outcome = t.judgeReadings([]reading{r})
			}
		})
	}
	t.wrongClock.Store(outcome.Verdict != Pass)
	if outcome.Verdict == Pass && (t.driver == nil || t.driver.hasFineClock()) && t.hasClock() {
		unlessSkipped(func() { outcome = t.judgeEdges(outcome) })
	}
	return outcome
}

// judgeEdges makes IDs at moments that the system clock seldom shows: late in a tick, while
// a second ends between two readings of the clock, and after a long pause. It returns pass if all are right.
func (t *trial) judgeEdges(pass finding) finding {
	const tries, pace = 4, time.Microsecond
	scale, clock := t.format.Scale, t.clockAt(t.today())
	clock.pace = pace
	s := t.mustStart(Env{Clock: clock})
	now, _ := clock.peek()
	readAt := func(at time.Time) reading {
		clock.set(at)
		made := s.mustTake(1)[0]
		now, _ = clock.peek()
		return t.reading(made, at, now)
	}
	var rounded verdicts.Mistakes
	for range tries {
		r := readAt(scale.Time(t.format.TickAt(now) + 2).Add(scale.Tick() * 3 / 4))
		rounded.Note(r.ahead <= 0, "%s", t.describe(r))
	}
	if rounded.Wrong == tries {
		return found(Warn, "rounds the time up, so an ID can hold a time that has not come").ShownBy(rounded.Evidence...)
	}
	for readings := range time.Duration(tries) {
		second := now.Add(2*time.Second + 2*scale.Tick()).Truncate(time.Second)
		r := readAt(second.Add(-(readings+1)*pace - pace/2))
		if off := max(r.behind, r.ahead); off > allowedLag {
			return found(Warn, "is %s off if a second ends during the call, as when the time is put together from two readings", verdicts.SpanText(off)).ShownBy(t.describe(r))
		}
	}
	// After this pause, a difference of milliseconds is negative in 32 bits.
	later := now.Add(30 * 24 * time.Hour)
	clock.set(later)
	if ids, _ := s.take(1); len(ids) == 1 && t.format.TickAt(later) <= t.format.LastTick() {
		if r := t.reading(ids[0], later, later); r.behind > absurd {
			return found(Warn, "does not follow the clock after a pause of 30 days").ShownBy(t.describe(r))
		}
	}
	return pass
}

func (t *trial) judgeReadings(readings []reading) finding {
	first, last := readings[0], readings[len(readings)-1]
	stalest, stale := first, 0
	for _, r := range readings {
		if r.behind > allowedLag {
			stale++
		}
		if r.behind > stalest.behind {
			stalest = r
		}
	}
	switch off := max(last.behind, last.ahead); {
	case (off - oddOffset).Abs() < absurd:
		return found(Fail, "takes local time for UTC: it is %s away from the clock in a zone that far from UTC", verdicts.SpanText(oddOffset)).ShownBy(t.describe(last))
	case off > absurd:
		return found(Fail, "is %s away from the clock", verdicts.SpanText(off)).ShownBy(t.describe(last))
	case len(readings) > 1 && first.tick == last.tick && last.behind > allowedLag:
		outcome := found(Fail, "stands still while the clock moves").ShownBy(t.describe(first), t.describe(last))
		if outcome.Rule = stillRule; last.at.Sub(first.at) < time.Second {
			outcome.Verdict = Warn // it may be a clock of whole seconds
		}
		return outcome
	case stale >= 2 && 3*stale >= len(readings):
		return found(Warn, "lags the clock by up to %s in %d of %d calls, as a cached or coarse clock does", verdicts.SpanText(stalest.behind), stale, len(readings)).ShownBy(t.describe(stalest))
	case last.ahead > allowedLag: // the lead from an earlier burst has had time to pass
		return found(Warn, "is %s ahead of the clock", verdicts.SpanText(last.ahead)).ShownBy(t.describe(last))
	}
	return found(Pass, "matches the clock")
}
