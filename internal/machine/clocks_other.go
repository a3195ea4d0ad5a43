//go:build !linux || !amd64 || purego

package machine

import "time"

// A WallTime is a reading of the wall clock.
type WallTime struct{ nano int64 }

// Read reads the wall clock into t.
func (t *WallTime) Read() { t.nano = time.Now().UnixNano() }

// UnixNano returns t in nanoseconds.
func (t *WallTime) UnixNano() int64 { return t.nano }

// Fastest returns the stopwatch that costs least to read.
func Fastest() Stopwatch { return Monotonic() }

// Cycles reads the monotonic clock, which here stands in for a cycle counter.
func Cycles() int64 { return int64(time.Since(origin)) }
