// Package bench times the contests and reports the results.
package bench

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/contest"
)

// quietGap is long enough for a new tick and a new key for the random bits.
const quietGap = 1050 * time.Microsecond

// A Sample is one timing of a contender, per ID.
type Sample struct {
	Ns     float64
	Allocs float64
}

// Time starts c and times n operations, in the manner that op asks for.
func Time(op contest.Op, c contest.Contender, n int) (sample Sample, err error) {
	err = with(c, func(loop contest.Loop) error {
		var before, after runtime.MemStats
		var scratch []float64
		if op == contest.NextQuiet {
			scratch = make([]float64, 2*n)
		}
		runtime.GC() // so that nobody pays for another's garbage
		runtime.ReadMemStats(&before)
		switch op {
		case contest.NextParallel, contest.NewParallel:
			sample.Ns, err = timeParallel(loop, n)
		case contest.NextQuiet:
			sample.Ns, err = timeQuiet(loop, scratch[:n], scratch[n:])
		default:
			start := time.Now()
			err = loop(n)
			sample.Ns = float64(time.Since(start)) / float64(n)
		}
		runtime.ReadMemStats(&after)
		sample.Allocs = float64(after.Mallocs-before.Mallocs) / float64(n)
		return err
	})
	return sample, err
}

// with runs measure on a new loop of c, whose first call has been made: that of
// a generator with a node waits for a tick.
func with(c contest.Contender, measure func(contest.Loop) error) error {
	loop, stop, err := c.Start()
	if err == nil {
		defer stop()
		err = loop(1)
	}
	if err == nil {
		err = measure(loop)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Library, err)
	}
	return nil
}

// timeParallel divides the wall time by the IDs of all goroutines together.
func timeParallel(loop contest.Loop, n int) (float64, error) {
	errs := make([]error, runtime.GOMAXPROCS(0))
	share := (n + len(errs) - 1) / len(errs)
	var group sync.WaitGroup
	start := time.Now()
	for i := range errs {
		group.Go(func() { errs[i] = loop(share) })
	}
	group.Wait()
	return float64(time.Since(start)) / float64(share*len(errs)), errors.Join(errs...)
}

// timeQuiet times single calls, and takes off the time of a call that does
// nothing. It spins between them: after a sleep, cold caches cost every library
// more than its own work does.
func timeQuiet(loop contest.Loop, calls, idle []float64) (float64, error) {
	for i := range calls {
		spinUntil(time.Now().Add(quietGap))
		empty, _ := timeOne(func(int) error { return nil })
		took, err := timeOne(loop)
		if err != nil {
			return 0, err
		}
		calls[i], idle[i] = float64(took), float64(empty)
	}
	return max(middleMean(calls)-middleMean(idle), 0), nil
}

// origin lets a timing read only the monotonic clock.
var origin = time.Now()

//go:noinline
func timeOne(loop contest.Loop) (time.Duration, error) {
	start := time.Since(origin)
	err := loop(1)
	return time.Since(origin) - start, err
}

func spinUntil(t time.Time) {
	for time.Now().Before(t) {
		continue
	}
}

// middleMean sorts values and returns the mean of the middle half. Like the
// median it ignores outliers, but it can fall between two steps of the clock.
func middleMean(values []float64) float64 {
	slices.Sort(values)
	middle, sum := values[len(values)/4:len(values)-len(values)/4], 0.0
	for _, v := range middle {
		sum += v
	}
	return sum / float64(len(middle))
}
