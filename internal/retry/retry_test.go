package retry_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/idkit/idkit/internal/retry"
)

func TestDoEndsAtSuccessAtAFinalErrorOrAtTheLastAttempt(t *testing.T) {
	busy := errors.New("busy")
	for _, results := range [][]error{{nil}, {busy, nil}, {busy, io.EOF}, {busy, busy, busy}} {
		calls := 0
		err := retry.Policy{Attempts: 3}.Do(t.Context(), func(err error) bool { return errors.Is(err, busy) }, func() error {
			calls++
			return results[calls-1]
		})
		assert.Equal(t, results[len(results)-1], err)
		assert.Equal(t, len(results), calls)
	}
}

func TestDoKeepsTheCauseWhenTheContextEndsAnAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		started := time.Now()
		err := retry.Policy{First: time.Second, Longest: time.Second}.Do(ctx, func(error) bool { return true }, func() error {
			if time.Since(started) == 0 {
				return io.EOF
			}
			<-ctx.Done()
			return ctx.Err()
		})
		assert.Equal(t, io.EOF, err)
		assert.Equal(t, time.Minute, time.Since(started))
	})
}

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	p := retry.Policy{First: time.Second, Longest: 5 * time.Second}
	for failures, limit := range map[int]time.Duration{1: time.Second, 3: 4 * time.Second, 4: 5 * time.Second, 1 << 30: 5 * time.Second} {
		seen := map[time.Duration]bool{}
		for range 100 {
			pause := p.Pause(failures)
			assert.True(t, limit/2 <= pause && pause <= limit, "%v after %d failures", pause, failures)
			seen[pause] = true
		}
		assert.Greater(t, len(seen), 1)
	}
}
