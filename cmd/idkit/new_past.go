package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/repeatable"
	"github.com/idkit/idkit/internal/terminal"
)

// printPast is "idkit new --at".
func printPast(cmd *cobra.Command, spec idkit.Spec, count int64, t time.Time) error {
	backfill, err := spec.NewBackfill()
	if err != nil {
		return wrongCall(err)
	}
	if info := spec.Info(); info.Nodes > 0 {
		if perTick := int64(math.Round(info.Rate * info.Tick.Seconds())); count > perTick {
			return wrongCall(fmt.Errorf("%s: one tick holds %d IDs, not %d", spec.Name(), perTick, count))
		}
		if terminal.Is(cmd.ErrOrStderr()) {
			warn(cmd, errors.New("these IDs are the same on every run, and unique only if nothing else used this node at that time"))
		}
	}
	return printEach(cmd, spec, count, func() (idkit.ID, error) { return backfill.NextAt(t) })
}

// printSeeded is "idkit new --seed".
func printSeeded(cmd *cobra.Command, spec idkit.Spec, count int64, seed uint64, at timeFlag) error {
	start := repeatable.Start(spec)
	if at.isSet {
		if spec.Info().Tick == 0 {
			return wrongCall(fmt.Errorf("%s: %w", spec.Name(), idkit.ErrNoTime))
		}
		start = at.Time
	}
	next, err := repeatable.New(spec, seed, start)
	if err != nil {
		return wrongCall(err)
	}
	// Scripts get this warning too, since that is where a seed could be left by mistake.
	warn(cmd, errors.New("--seed gives the same IDs on every run; use them as test data only"))
	return printEach(cmd, spec, count, next)
}

// printEach is for IDs that fail only if the call asked for the impossible.
func printEach(cmd *cobra.Command, spec idkit.Spec, count int64, next func() (idkit.ID, error)) error {
	return printBatches(cmd.OutOrStdout(), spec, count, func(dst []idkit.ID) (n int, err error) {
		for n = range dst {
			if dst[n], err = next(); err != nil {
				return n, wrongCall(err)
			}
		}
		return len(dst), nil
	})
}
