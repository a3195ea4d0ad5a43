//go:build !purego

package machine

import (
	"os"
	"sync"
	"syscall"
	"time"
)

// A WallTime is a reading of the wall clock.
type WallTime syscall.Timeval

// Read reads the wall clock into t. Only on this platform does Go answer Gettimeofday
// without a system call. One function that returned the number would not be inlined.
func (t *WallTime) Read() {
	_ = syscall.Gettimeofday((*syscall.Timeval)(t)) // fails only for a bad pointer
}

// UnixNano returns t in nanoseconds, rounded down to a microsecond.
func (t *WallTime) UnixNano() int64 { return t.Sec*1e9 + t.Usec*1e3 }

// Fastest returns the stopwatch that costs least to read. The first call takes about
// 0.1 ms, and must not be made inside a bubble.
func Fastest() Stopwatch { return fastest() }

var fastest = sync.OnceValue(func() Stopwatch {
	source, _ := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	return choose(string(source), Cycles)
})

// Cycles reads the processor's time-stamp counter. [Fastest] says whether that can be trusted.
func Cycles() int64

// choose returns a stopwatch on counter, which stands for Cycles, if that is the kernel's own clock source.
// The kernel has then checked that it runs at one rate and agrees between cores.
func choose(clockSource string, counter func() int64) Stopwatch {
	if clockSource != "tsc\n" {
		return Monotonic()
	}
	// An interruption makes a measurement too low, and a counter that jumps makes
	// it too high, so take the middle one of three.
	a, b, c := measureRate(counter), measureRate(counter), measureRate(counter)
	rate := max(min(a, b), min(max(a, b), c))
	if rate <= 0 {
		return Monotonic()
	}
	return Stopwatch{Read: counter, PerNano: rate, IsCycles: true}
}

// measureRate returns how far counter moves in a nanosecond. It reads counter between
// two readings of the clock, so the result errs on the low side.
func measureRate(counter func() int64) float64 {
	const span = 30 * time.Microsecond
	start := time.Now()
	first := counter()
	for time.Since(start) < span {
		continue
	}
	moved := counter() - first
	return float64(moved) / float64(time.Since(start))
}
