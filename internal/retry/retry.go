// Package retry repeats an operation that has failed, with pauses that grow.
package retry

import (
	"context"
	"math/rand/v2"
	"time"
)

// A Policy says how long to pause between attempts, and how many to make.
type Policy struct {
	// First is the limit of the first pause. It doubles with each failure, up to Longest.
	First, Longest time.Duration

	// Attempts is the most attempts to make. With 0, only the context ends them.
	Attempts int
}

// Do calls try until it succeeds, the function again returns false for its error, the attempts
// are used up or ctx is done. Do calls try at least once, and returns its last error. The
// error of an attempt that ctx cut short says little, so the error of the attempt before it is
// returned instead.
func (p Policy) Do(ctx context.Context, again func(error) bool, try func() error) error {
	var last error
	for failures := 1; ; failures++ {
		err := try()
		if err == nil || !again(err) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if failures == p.Attempts || !Sleep(ctx, p.Pause(failures)) {
			return last
		}
	}
}

// Pause returns how long to wait after that many failures in a row. It is between half
// of the limit and all of it, at random, so that competing clients do not collide again.
// It is for a loop that cannot be [Policy.Do], such as one with a clock of its own.
func (p Policy) Pause(failures int) time.Duration {
	limit := p.First
	for ; failures > 1 && 0 < limit && limit < p.Longest; failures-- {
		limit *= 2
	}
	limit = min(limit, p.Longest)
	return limit - rand.N(limit/2+1)
}

// Sleep waits for d or until ctx is done, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
