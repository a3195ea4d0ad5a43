package bench

import (
	"slices"
	"time"

	"github.com/idkit/idkit/internal/bench/workload"
)

const (
	// warmUp is how long a generator is called at a rate before the timing starts.
	warmUp = 2 * time.Millisecond

	// A call that took longer than interrupted was stopped by the operating system.
	// Refilling the largest pool of any contender takes less.
	interrupted = 20 * time.Microsecond

	// A turn ends early once it has taken this many times as long as planned.
	slowestPace = 4
)

// timePaced makes n calls, one in each interval, and returns their mean cost. A
// median would leave out the calls that refill a pool.
//
// It spins between calls, because waking from a sleep costs every library more than
// its own work does. Just before each call it times a call that does nothing, and it
// takes that off.
func timePaced(loop workload.Loop, interval time.Duration, n int) (sample Sample, err error) {
	empties, tooks := make([]time.Duration, 0, n), make([]time.Duration, 0, n)
	first, calls := -min(n, int(warmUp/interval)), 0
	before, due := allocated(), time.Since(origin)
	// A function that cannot keep the rate gets fewer calls.
	deadline := due + time.Duration(n-first)*interval*slowestPace + time.Second/10
	for i := first; i < n && (len(tooks) == 0 || due < deadline); i++ {
		// After an interruption, keep the spacing instead of catching up.
		due = max(due+interval, time.Since(origin)+interval/2)
		spinUntil(due)
		empty, took, err := timeCall(loop, idle)
		if err != nil {
			return Sample{}, err
		}
		if calls++; i >= 0 || due >= deadline {
			empties, tooks = append(empties, empty), append(tooks, took)
		}
	}
	sample.Allocs, sample.Bytes = before.perCall(calls)
	sample.Ns = meanUninterrupted(empties, tooks)
	return sample, nil
}

// meanUninterrupted returns the mean of tooks less empties, without the calls that the
// operating system stopped. The limit is higher for a function whose calls are all slow.
func meanUninterrupted(empties, tooks []time.Duration) float64 {
	limit := max(interrupted, 10*slices.Sorted(slices.Values(tooks))[(len(tooks)-1)/2])
	var sum time.Duration
	counted := 0
	for i, took := range tooks {
		if max(empties[i], took) < limit {
			sum, counted = sum+took-empties[i], counted+1
		}
	}
	return float64(sum) / float64(max(counted, 1))
}

func idle(int) error { return nil }

// timeCall times one call of nothing, and then one of loop.
//
//go:noinline
func timeCall(loop, nothing workload.Loop) (empty, took time.Duration, err error) {
	start := time.Since(origin)
	_ = nothing(1)
	middle := time.Since(origin)
	err = loop(1)
	return middle - start, time.Since(origin) - middle, err
}

// origin lets a timing read only the monotonic clock.
var origin = time.Now()

// spinUntil returns at a time since origin.
func spinUntil(t time.Duration) {
	for time.Since(origin) < t {
		continue
	}
}
