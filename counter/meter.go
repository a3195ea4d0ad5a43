package counter

import (
	"math"
	"sync"
	"time"
)

const (
	mostMargin = math.MaxInt64 / 8 // so that a few multiples of it fit

	// shortestSample keeps two readings that are close together from suggesting an
	// enormous rate.
	shortestSample = time.Second

	// rateMemory is the least time for which a peak counts as recent.
	rateMemory = 15 * time.Minute
)

// A meter estimates how far a counter can move in a minute. It is given the stored
// counter's values, so it measures all clients together, Leaf servers included.
//
// A sample is the counter's movement between two readings, and its pace is that movement
// scaled to a minute. A pace counts only up to twice the pace of the sample before. So one
// large reservation is not taken for a lasting rate, and counts only with its own size.
type meter struct {
	mu       sync.Mutex
	at       time.Time // when the current sample began
	value    int64     // the counter then
	lastPace int64     // of the sample before, in IDs a minute

	since           time.Time // when the current period of rateMemory began
	peaks, previous peaks     // in this period and the one before
	settled         bool      // a whole period has been measured
}

type peaks struct {
	burst int64 // the most that one sample moved
	pace  int64 // the highest projection, in IDs a minute
}

// restart forgets all readings, so that a jump is not taken for demand.
func (m *meter) restart(value int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.at, m.value, m.lastPace = now, value, 0
	m.since, m.peaks, m.previous, m.settled = now, peaks{}, peaks{}, false
}

// observe takes a reading, and returns the highest recent movement in a minute.
func (m *meter) observe(value int64) int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if now.Sub(m.since) >= rateMemory {
		m.since, m.peaks, m.previous, m.settled = now, peaks{}, m.peaks, true
	}
	if elapsed, moved := now.Sub(m.at), value-m.value; value > m.value {
		pace := scale(moved, time.Minute, max(elapsed, shortestSample))
		// Clients take whole segments, so all the movement of a sample as long as rateMemory
		// may have come within one minute. A small burst may be the start of a surge, and
		// costs little to project.
		m.peaks.burst = max(m.peaks.burst, scale(moved, rateMemory, max(elapsed, rateMemory)), min(pace, defaultMargin))
		m.peaks.pace = max(m.peaks.pace, min(pace, 2*m.lastPace))
		if elapsed >= shortestSample {
			m.at, m.value, m.lastPace = now, value, pace
		}
	}
	return m.movement()
}

// movement is the highest recent movement in a minute. m.mu is held.
func (m *meter) movement() int64 {
	return max(m.peaks.burst, m.peaks.pace, m.previous.burst, m.previous.pace)
}

// margin returns the margin to keep in a checkpoint in place of stored.
func (m *meter) margin(stored int64) int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cover(stored, m.movement())
}

// rate returns the IDs a second to keep in a stamp in place of stored. It returns 0 for a rate
// of up to defaultMargin a minute, since a jump grows at least that fast anyway.
func (m *meter) rate(stored uint32) uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	perMinute := m.cover(int64(stored)*60, max(m.peaks.pace, m.previous.pace))
	if perMinute <= defaultMargin {
		return 0
	}
	return uint32(min(perMinute/60, math.MaxUint32))
}

// cover returns the value to store for a measurement, recent. That is at least three times
// recent, because the next segments can be far larger than the last ones. It is stored itself
// unless that is too low or far too high, so that a steady rate causes no write.
func (m *meter) cover(stored, recent int64) int64 {
	if 3*recent > stored || m.settled && 8*recent < stored {
		return 4 * recent
	}
	return stored
}

// scale returns n × to / from, and at most mostMargin.
func scale(n int64, to, from time.Duration) int64 {
	return int64(min(float64(n)*float64(to)/float64(from), mostMargin))
}
