// Package machine reads clocks and random bytes for less than the standard library does.
// time.Now reads both the wall clock and the monotonic one, and each costs more than
// the rest of making an ID. Where crypto/rand only passes the kernel's bytes on, asking
// the kernel directly saves a third of the time of a short read.
//
// The cheaper clocks exist on linux/amd64; elsewhere, and with the purego tag, this
// package uses package time. They always show the real time, even inside a
// testing/synctest bubble, and Go has no cheap way to ask whether a goroutine is in
// one. So a caller must decide beforehand, with [InBubble] and [BubblesPossible].
package machine

import (
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

// A Stopwatch measures short spans of time, in units of its own.
type Stopwatch struct {
	Read     func() int64
	PerNano  float64 // the units in a nanosecond, or slightly fewer
	IsCycles bool    // Read is Cycles
}

// Units converts a span of up to an hour to w's units.
func (w Stopwatch) Units(d time.Duration) int64 { return int64(float64(d) * w.PerNano) }

var origin = time.Now()

// Monotonic returns the stopwatch of package time, which follows a bubble's clock.
func Monotonic() Stopwatch {
	return Stopwatch{Read: func() int64 { return int64(time.Since(origin)) }, PerNano: 1}
}

// MonotonicAt returns what [Monotonic] read when time.Now returned t.
func MonotonicAt(t time.Time) int64 { return int64(t.Sub(origin)) }

// InBubble reports whether t, a result of time.Now, came from a bubble's clock.
// Such a time has no monotonic reading for Round to remove.
func InBubble(t time.Time) bool {
	return t == t.Round(0) //nolint:staticcheck // Equal would not see the difference
}

// BubblesPossible reports whether this program may be a test, which is the only
// kind that can start a bubble. It does not call testing.Testing, because that
// would link package testing into every program that makes IDs.
func BubblesPossible() bool { return isTest() }

var isTest = sync.OnceValue(func() bool {
	info, ok := debug.ReadBuildInfo()
	return !ok || info.Path == "" || strings.HasSuffix(info.Path, ".test")
})

// ProcessClock is the system's clock, for a generator that the whole process shares.
// It tells the engine that calls may come from both inside and outside bubbles.
type ProcessClock struct{}

// Now calls time.Now.
func (ProcessClock) Now() time.Time { return time.Now() }

// Sleep calls time.Sleep.
func (ProcessClock) Sleep(d time.Duration) { time.Sleep(d) }
