package judge

import "github.com/idkit/idkit/internal/judge/verdicts"

// This file has the checks for a format whose layout the suite does not know.

func checkRising(t *trial) finding {
	pairs := t.orderOf(t.sample()).within
	if clock, still := t.stillClock(t.stillTime()); still && pairs.Inverted == 0 {
		// The IDs may have risen only because each call is slower than their clock.
		if frozen := t.orderOf(t.mustStart(Env{Clock: clock}).mustTake(min(100, t.batch))).within; frozen.Inverted > 0 {
			return t.broken(Ordered, "IDs rise only while the clock moves: %s are inverted when it stands still", verdicts.Portion(frozen.Inverted, frozen.Pairs, "pair")).ShownBy(frozen.Evidence...)
		}
	}
	switch {
	case pairs.Inverted == 0:
		return found(Pass, "IDs rise")
	case pairs.Unordered() && t.Claims&Ordered == 0:
		return found(Skip, "the IDs have no order, and none is claimed: %s are inverted", verdicts.Portion(pairs.Inverted, pairs.Pairs, "pair"))
	}
	return t.broken(Ordered, "%s are inverted", verdicts.Portion(pairs.Inverted, pairs.Pairs, "pair")).ShownBy(pairs.Evidence...)
}
