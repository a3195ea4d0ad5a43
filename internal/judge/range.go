package judge

import (
	"fmt"
	"time"

	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/monotonic"
)

// A maker asks the subject for an ID at a time. It returns no text for a refusal,
// and a reason instead if the subject cannot be given that time.
type maker func(at time.Time) (text, untried string)

func checkRangeStart(t *trial) finding {
	t.needTime()
	scale := t.format.Scale
	return t.checkEdge(0, scale.Epoch().Add(-scale.Tick()), scale.Epoch().AddDate(-2, 0, 0))
}

func checkRangeEnd(t *trial) finding {
	t.needTime()
	scale, last := t.format.Scale, t.format.LastTick()
	return t.checkEdge(last, scale.Time(last+1), scale.Time(last).AddDate(2, 0, 0))
}

// atMostWarning is for the checks at times that no real clock shows. A crash there is
// a poor way to refuse, but makes no wrong ID.
func atMostWarning(check func(*trial) finding) func(*trial) finding {
	return func(t *trial) finding {
		done := make(chan finding, 1)
		t.guard(done, func() finding { return check(t) })
		outcome := <-done
		if outcome.Verdict == Fail {
			outcome.Verdict = Warn
		}
		return outcome
	}
}

// checkEdge asks for an ID in the tick at one end of the range, and past it.
func (t *trial) checkEdge(edge int64, outside ...time.Time) finding {
	need(!t.invalid.Load(), "the generator makes invalid IDs")
	outcome := found(Skip, "%s", t.noClock())
	for _, makeAt := range t.makers() {
		for i, at := range append([]time.Time{t.format.Scale.Time(edge)}, outside...) {
			text, untried := makeAt(at)
			switch {
			case untried != "" && outcome.Verdict == Skip:
				outcome.Detail = untried
			case text == "" && i > 0 && outcome.Verdict == Skip:
				outcome = found(Pass, "refuses a time outside the range")
			}
			if text == "" { // refusing the very edge harms nobody
				continue
			}
			// Past its range, an ID may be no ID at all, such as a negative number.
			data := make([]byte, t.format.Size)
			if t.format.Read(data, text) != nil {
				return found(Warn, "makes an invalid ID rather than refuse").ShownBy(fmt.Sprintf("%.80q was made for %s", text, verdicts.TimeText(at)))
			}
			made := id{text, data, t.format.Tick(data)}
			// A generator with a node may skip the tick that it starts in.
			switch wrong := made.tick < edge || made.tick > edge+1; {
			case wrong && i == 0:
				return found(Warn, "writes the wrong time at the edge of the range").ShownBy(t.madeFor(made, at))
			case wrong:
				return found(Warn, "a time outside the range wraps").ShownBy(t.madeFor(made, at))
			case i > 0:
				outcome = found(Pass, "clamps a time outside the range")
			}
		}
	}
	return outcome
}

func (t *trial) madeFor(made id, at time.Time) string {
	return fmt.Sprintf("%s was made for %s and holds %s", made.text, verdicts.TimeText(at), verdicts.TimeText(t.format.Time(made.bytes)))
}

// makers returns the subject's ways to make an ID for a time.
func (t *trial) makers() (makers []maker) {
	if t.hasClock() {
		makers = append(makers, func(at time.Time) (string, string) {
			if t.driver != nil && t.driver.usesOutsideClock() && at.Unix() < 0 {
				return "", "a system clock cannot be set before 1970"
			}
			return t.firstText(Env{Clock: &testClock{tick: t.format.Scale.Tick(), now: at}}), ""
		})
	} else if t.bubble != nil && t.NewGenerator != nil && t.Next == nil {
		t.newStage(Env{}) // which skips the check unless the generator follows a bubble's clock
		makers = append(makers, t.makeInBubble)
	}
	if t.NewAt != nil {
		// NewAt may share its state with Next. Asking for the present lets that go back.
		t.cleanups = append(t.cleanups, func() { _, _ = ask(t, "NewAt", t.NewAt, time.Now()) })
		makers = append(makers, func(at time.Time) (string, string) {
			var text string
			if refusing(func() (err error) { text, err = ask(t, "NewAt", t.NewAt, at); return err }) != nil {
				return "", ""
			}
			return text, ""
		})
	}
	return makers
}

func (t *trial) makeInBubble(at time.Time) (text, untried string) {
	if at.Year() < 2000 || at.Year() > 2261 {
		return "", "a synctest bubble's clock covers only the years 2000 to 2261"
	}
	t.enclose(func() {
		time.Sleep(time.Until(at))
		text = t.firstText(Env{Clock: monotonic.SystemClock()})
	})
	return text, ""
}

// firstText returns a fresh generator's first ID, or nothing if it refuses.
func (t *trial) firstText(env Env) string {
	env.mayRefuse = true
	s, err := t.start(env)
	if err != nil {
		return ""
	}
	defer s.close()
	texts, err := s.texts(1)
	if err != nil {
		return ""
	}
	return texts[0]
}
