// Package bench times the contests.
package bench

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/idkit/idkit/internal/bench/workload"
)

// A Sample is one timing of a contender, per ID.
type Sample struct {
	Ns     float64
	Allocs float64
	Bytes  float64 // allocated
}

// Time starts c and times n operations, in the manner that op asks for.
func Time(op workload.Op, c workload.Contender, n int) (sample Sample, err error) {
	err = with(c, func(loop workload.Loop) error {
		runtime.GC() // so that nobody pays for another's garbage
		if op.Interval() > 0 {
			sample, err = timePaced(loop, op.Interval(), n)
			return err
		}
		before := allocated()
		if op == workload.NextParallel || op == workload.NewParallel {
			sample.Ns, err = timeParallel(loop, n)
		} else {
			start := time.Now()
			err = loop(n)
			sample.Ns = float64(time.Since(start)) / float64(n)
		}
		sample.Allocs, sample.Bytes = before.perCall(n)
		return err
	})
	return sample, err
}

// allocations are the process's totals so far.
type allocations struct{ count, bytes uint64 }

func allocated() allocations {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return allocations{stats.Mallocs, stats.TotalAlloc}
}

// perCall returns the allocations and the bytes of each of the calls since a was read.
func (a allocations) perCall(calls int) (count, bytes float64) {
	now := allocated()
	return float64(now.count-a.count) / float64(calls), float64(now.bytes-a.bytes) / float64(calls)
}

// with runs measure on a new loop of c. It makes the loop's first call beforehand,
// because that of a generator with a node waits for a tick.
func with(c workload.Contender, measure func(workload.Loop) error) error {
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
func timeParallel(loop workload.Loop, n int) (float64, error) {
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

// middleMean sorts values and returns the mean of the middle half. Like the
// median it ignores outliers, but it can fall between two steps of the clock.
func middleMean(values []float64) float64 {
	slices.Sort(values)
	return mean(values[len(values)/4 : len(values)-len(values)/4])
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
