package monotonic

import "time"

// A period is one millisecond of the clock. Every random bit derives from bytes that
// crypto/rand gave in the same period, so two copies of a snapshotted machine stop
// agreeing when the period ends. Demand is measured in periods too.
const period = time.Millisecond

// periodAt numbers the period of a time in nanoseconds.
func periodAt(now int64) uint64 { return uint64(now) / uint64(period) }

// A tally counts something in this period and in the one just before it.
type tally struct {
	period      uint64
	now, before int32
}

// tallyLimit keeps a tally from overflowing where the clock stands still.
const tallyLimit = 1 << 24

func (t *tally) add(n int) { t.now = min(t.now+int32(n), tallyLimit) }

// expected returns how high the count is likely to get in this period.
func (t *tally) expected() int32 { return max(t.now, t.before) }

// enter moves to period p, and reports whether that is a new one.
func (t *tally) enter(p uint64) bool {
	if p == t.period {
		return false
	}
	if t.before = t.now; p != t.period+1 {
		t.before = 0
	}
	t.period, t.now = p, 0
	return true
}
