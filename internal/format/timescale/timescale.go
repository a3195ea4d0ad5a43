// Package timescale converts between times and the ticks that IDs store. It
// works in 128 bits, so it stays exact where time.Duration and UnixNano overflow.
package timescale

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"
)

// ErrRange is known to users as monotonic.ErrTimeRange.
var ErrRange = errors.New("time is outside the format's range")

const (
	// MaxBits is the widest tick count.
	MaxBits = 61
	// far is where Locate saturates: beyond every scale, yet safe to subtract.
	far = 1 << MaxBits
	// maxSeconds keeps every time of a scale within an int64 of milliseconds.
	maxSeconds = 1 << 52
	nanos      = int64(time.Second)
)

// A Scale counts ticks from an epoch. It is comparable.
type Scale struct {
	epochSec  int64
	epochNano int64
	tick      time.Duration
	last      int64
}

// New returns the scale of the ticks that fit in the given number of bits.
func New(epoch time.Time, tick time.Duration, width int) (Scale, error) {
	switch {
	case tick <= 0:
		return Scale{}, fmt.Errorf("the tick is %v, want more than 0", tick)
	case width < 1 || width > MaxBits:
		return Scale{}, fmt.Errorf("time has %d bits, want 1 to %d", width, MaxBits)
	case epoch.IsZero() || epoch.Year() < 1 || epoch.Year() > 9999:
		return Scale{}, errors.New("the epoch must be set, in the years 1 to 9999")
	case math.Ldexp(tick.Seconds(), width) > maxSeconds:
		return Scale{}, fmt.Errorf("%d bits of %v ticks span more than 100 million years", width, tick)
	}
	return Scale{epoch.Unix(), int64(epoch.Nanosecond()), tick, 1<<width - 1}, nil
}

// Must is New for the scales of fixed formats.
func Must(epoch time.Time, tick time.Duration, width int) Scale {
	s, err := New(epoch, tick, width)
	if err != nil {
		panic("timescale: " + err.Error())
	}
	return s
}

// Epoch returns the start of tick 0.
func (s Scale) Epoch() time.Time { return s.Time(0) }

// Tick returns the length of one tick.
func (s Scale) Tick() time.Duration { return s.tick }

// Bits returns the width of the tick count.
func (s Scale) Bits() int { return bits.Len64(uint64(s.last)) }

// Last returns the highest tick.
func (s Scale) Last() int64 { return s.last }

// End returns the start of the highest tick.
func (s Scale) End() time.Time { return s.Time(s.last) }

// Locate returns the tick that holds t and how far into it t is. The tick is
// negative before the epoch and above Last after the end.
func (s Scale) Locate(t time.Time) (tick int64, into time.Duration) {
	sec := min(max(t.Unix(), -2*maxSeconds), 2*maxSeconds) - s.epochSec
	nano := int64(t.Nanosecond()) - s.epochNano
	if nano < 0 {
		sec, nano = sec-1, nano+nanos
	}
	if sec >= 0 {
		return s.divide(sec, nano)
	}
	// Mirror t about the epoch, less one nanosecond, to round down.
	tick, into = s.divide(-sec-1, nanos-1-nano)
	return max(-tick-1, -far), s.tick - 1 - into
}

func (s Scale) divide(sec, nano int64) (int64, time.Duration) {
	hi, lo := bits.Mul64(uint64(sec), uint64(nanos))
	lo, carry := bits.Add64(lo, uint64(nano), 0)
	if hi += carry; hi >= uint64(s.tick) {
		return far, 0
	}
	quotient, rest := bits.Div64(hi, lo, uint64(s.tick))
	return int64(min(quotient, far)), time.Duration(rest)
}

// Clamp returns the tick that holds t, or the nearest one that the scale has.
func (s Scale) Clamp(t time.Time) int64 {
	tick, _ := s.Locate(t)
	return min(max(tick, 0), s.last)
}

// At returns the tick that holds t, or an error that matches ErrRange.
func (s Scale) At(t time.Time) (int64, error) {
	tick, _ := s.Locate(t)
	if tick < 0 || tick > s.last {
		return 0, s.rangeError(t)
	}
	return tick, nil
}

// rangeError reports that the scale has no tick for t.
func (s Scale) rangeError(t time.Time) error {
	const layout = "2006-01-02T15:04:05.999Z"
	return fmt.Errorf("%w: %s is not from %s to %s", ErrRange,
		t.UTC().Format(layout), s.Epoch().Format(layout), s.End().Format(layout))
}

// Time returns the start of a tick from 0 to Last+1, in UTC.
func (s Scale) Time(tick int64) time.Time {
	hi, lo := bits.Mul64(uint64(tick), uint64(s.tick))
	sec, nano := bits.Div64(hi, lo, uint64(nanos))
	return time.Unix(s.epochSec+int64(sec), s.epochNano+int64(nano)).UTC()
}

// Duration returns the length of n >= 0 ticks, or the longest Duration.
func (s Scale) Duration(n int64) time.Duration {
	if n > math.MaxInt64/int64(s.tick) {
		return math.MaxInt64
	}
	return time.Duration(n) * s.tick
}
