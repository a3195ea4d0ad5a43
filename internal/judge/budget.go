package judge

import (
	"time"

	"github.com/idkit/idkit/internal/judge/driver"
)

// Each check has a time budget, so that a slow generator still gets a report. A loop
// ends once the budget is spent, and judges what it has. A check that takes twice
// its budget is skipped.
const (
	// usualBudget is far more than a check needs, so that a loaded machine changes no verdict.
	usualBudget = 20 * time.Second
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
	var best float64
	for n, start := 2, time.Now(); time.Since(start) < 1500*time.Millisecond; n = min(2*n, 256) {
		began := time.Now()
		live.mustTake(n)
		rate := float64(n) / time.Since(began).Seconds()
		if n >= 64 && rate > slowRate {
			return
		}
		// A few IDs may come at once from a generator that then has to wait.
		if n < 256 || rate > best {
			best = rate
		}
	}
	t.batch = max(int(min(best, slowRate)/4), 1)
	t.restartBudget()
}

func (s *suite) slow() bool { return s.batch != 0 && s.batch < driver.MostBatch }

func (t *trial) restartBudget() { t.began = time.Now() }

func (t *trial) budget() time.Duration {
	if t.slow() {
		return slowBudget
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
