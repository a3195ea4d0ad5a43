package bench

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/idkit/idkit/internal/bench/workload"
)

const (
	// A turn spans several ticks, yet is short enough that the turns before and
	// after it find the machine in the same state.
	longestTurn = 5 * time.Millisecond
	minRounds   = 3

	// spacedCalls are added to the longest turn of a contest with spaced calls.
	spacedCalls = 35
	// With fewer than minSpacedCalls, one interrupted call could pass for the usual one.
	minSpacedCalls = 3
)

// A runner is one contender in a run.
type runner struct {
	workload.Contender
	op     workload.Op
	n      int       // operations in a turn
	ns     []float64 // of each turn
	allocs []float64
	bytes  []float64
}

// Run times the contests for about budget, or until ctx ends.
func Run(ctx context.Context, contests []workload.Contest, budget time.Duration) (Results, error) {
	turn := time.Duration(float64(longestTurn) * min(float64(budget)/float64(longestRound(contests)*minRounds), 1))
	start, rounds := time.Now(), 0
	return runRounds(ctx, contests, turn, func() bool {
		rounds++
		return rounds <= minRounds || time.Since(start) < budget
	})
}

// RunWhile times the contests for one more round each time that again returns true.
func RunWhile(ctx context.Context, contests []workload.Contest, again func() bool) (Results, error) {
	return runRounds(ctx, contests, longestTurn, again)
}

// runRounds gives every contender one short turn in each round.
func runRounds(ctx context.Context, contests []workload.Contest, turn time.Duration, again func() bool) (Results, error) {
	runners := make([][]*runner, len(contests))
	for i, c := range contests {
		for _, contender := range c.Contenders {
			runners[i] = append(runners[i], &runner{Contender: contender, op: c.Op})
		}
	}

	// Time collects garbage between turns. A collection within one, or memory
	// handed back to the system, would cost whoever allocates fastest the most.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))

	for again() {
		for i, c := range contests {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			for _, r := range runners[i] {
				if err := r.takeTurn(turn); err != nil {
					return nil, fmt.Errorf("%s %s: %w", c.Format, c.Op, err)
				}
			}
		}
	}
	results := make(Results, len(contests))
	for i, c := range contests {
		results[i] = Result{Format: c.Format, Op: c.Op}
		for _, r := range runners[i] {
			ns := pairedTime(r.ns, runners[i][0].ns)
			if c.Op.Interval() > 0 {
				ns = max(mean(r.ns), 0) // a pool may be refilled only once in several turns
			}
			results[i].Timings = append(results[i].Timings, Timing{r.Library, ns, slices.Min(r.ns), middleMean(r.allocs), middleMean(r.bytes), r.Tuned})
		}
	}
	return results, nil
}

// longestRound returns about how long a round takes if no turn is shortened.
func longestRound(contests []workload.Contest) (round time.Duration) {
	for _, c := range contests {
		round += time.Duration(len(c.Contenders)) * (longestTurn + spacedCalls*c.Op.Interval())
	}
	return max(round, longestTurn)
}

func (r *runner) takeTurn(turn time.Duration) error {
	if interval := r.op.Interval(); interval > 0 {
		// Slower rates get longer turns, or they would have too few calls for a mean.
		calls := turn/interval + turn*spacedCalls/longestTurn
		sample, err := Time(r.op, r.Contender, max(int(calls), minSpacedCalls))
		r.record(sample)
		return err
	}
	if r.n == 0 {
		if err := r.probe(turn); err != nil {
			return err
		}
	}
	sample, err := Time(r.op, r.Contender, r.n)
	if err == nil && sample.Allocs > 0.5 {
		// The first contender to allocate pays to bring the heap back into the caches.
		// To be fair to it, each contender that allocates is timed on a second run.
		sample, err = Time(r.op, r.Contender, r.n)
	}
	if err != nil {
		return err
	}
	r.record(sample)
	r.resize(turn, slices.Min(r.ns))
	return nil
}

func (r *runner) record(s Sample) {
	r.ns, r.allocs, r.bytes = append(r.ns, s.Ns), append(r.allocs, s.Allocs), append(r.bytes, s.Bytes)
}

// probe sizes the first turn. It starts small, since a user's function may be very slow.
func (r *runner) probe(turn time.Duration) error {
	for _, n := range []int{4, 1024} {
		sample, err := Time(workload.Next, r.Contender, n)
		if err != nil {
			return err
		}
		if r.resize(turn, sample.Ns); sample.Ns > float64(interrupted) {
			break
		}
	}
	return nil
}

// resize makes the next turn last about as long as turn.
func (r *runner) resize(turn time.Duration, ns float64) {
	// A coarse clock can time a turn at zero, which would make the next one endless.
	r.n = max(int(float64(turn)/max(ns, 0.25)), 1)
}

// pairedTime returns a contender's time from its turns and those of its
// contest's first contender. A machine whose speed jumps about would pull two
// separate averages apart, so the ratio is taken within each round.
func pairedTime(turns, firstTurns []float64) float64 {
	var ratios []float64
	for round, first := range firstTurns {
		if first > 0 {
			ratios = append(ratios, turns[round]/first)
		}
	}
	base := middleMean(slices.Clone(firstTurns))
	if base == 0 {
		return middleMean(slices.Clone(turns))
	}
	return base * middleMean(ratios)
}
