package judge

import (
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
)

// Each check has a time budget, so that a slow generator still gets a report. A loop
// ends once the budget is spent, and judges what it has. A check that takes twice
// its budget is skipped.
const (
	// briskBudget is for a generator that needs under 5 s for any check. It is far more,
	// so that a loaded machine changes no verdict.
	briskBudget = 2 * time.Minute
	briskRate   = 20_000
	usualBudget = 15 * time.Second
	// slowBudget is for a generator that would spend its budget in most checks.
	slowBudget = 2500 * time.Millisecond
	// slowRate, in IDs a second, is a little above one ID in each millisecond.
	slowRate = 1500
)

// measure finds out, once, how many IDs the generator can be asked for at a time.
func (t *trial) measure() {
	if t.batch != 0 {
		return
	}
	t.batch = driver.MostBatch
	live := t.live()
	defer live.close()
	defer t.restartBudget()
	// One quick batch proves that the generator is fast, however long a loaded machine takes over the others.
	live.mustTake(1) // the first call may load the library
	var rate float64
	for calls, n, start := 0, 2, time.Now(); calls < 3 || time.Since(start) < 2*time.Second; calls++ {
		t.restartBudget()
		began := time.Now()
		ids := live.mustTake(n)
		took := time.Since(began)
		if rate = float64(n) / took.Seconds(); n >= 16 && rate > slowRate || t.crowds(ids, 2*slowRate) {
			began = time.Now()
			ids = live.mustTake(256)
			t.brisk = 256/time.Since(began).Seconds() > briskRate || t.crowds(ids, briskRate)
			return
		}
		if took < time.Second/2 {
			n = min(2*n, 512)
		}
	}
	t.batch = max(int(min(rate, slowRate)/4), 1)
}

// crowds reports whether so many of ids share a tick that the generator reached the given rate.
func (t *trial) crowds(ids []id, rate float64) bool {
	least := int(rate * t.format.Scale.Tick().Seconds())
	for i := least; t.format.Timed() && i < len(ids); i++ {
		if ids[i-least].tick == ids[i].tick {
			return true
		}
	}
	return false
}

func (s *suite) slow() bool { return s.batch != 0 && s.batch < driver.MostBatch }

func (t *trial) restartBudget() { t.began = time.Now() }

func (t *trial) budget() time.Duration {
	switch {
	case t.slow():
		return slowBudget
	case t.brisk:
		return briskBudget
	}
	return usualBudget
}

// overdue reports whether the budget is spent.
func (t *trial) overdue() bool { return time.Since(t.began) > t.budget() }

func (t *trial) needBudget() {
	// A bubble's clock is not the one that began was read from.
	need(t.frozen.Load() || time.Since(t.began) < 2*t.budget(), skippedForSlowness)
}

const skippedForSlowness = "the generator is too slow for this check's time budget"
