package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/terminal"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

// printPast is "idkit new --at".
func printPast(cmd *cobra.Command, spec idkit.Spec, count int64, t time.Time) error {
	newAt := spec.NewAt
	if spec.Info().Nodes > 0 {
		var err error
		if newAt, err = backfill(spec, count); err != nil {
			return wrongCall(err)
		}
		if terminal.Is(cmd.ErrOrStderr()) {
			warn(cmd, errors.New("these IDs are the same on every run, and unique only if nothing else used this node at that time"))
		}
	}
	return printBatches(cmd.OutOrStdout(), spec, count, func(dst []idkit.ID) (n int, err error) {
		for n = range dst {
			if dst[n], err = newAt(t); err != nil {
				return n, wrongCall(err)
			}
		}
		return len(dst), nil
	})
}

// backfill returns the NewAt of a Snowflake or TSID, good for count IDs of one tick.
func backfill(spec idkit.Spec, count int64) (func(time.Time) (idkit.ID, error), error) {
	info := spec.Info()
	node, ok := spec.Node()
	switch perTick := int64(math.Round(info.Rate * info.Tick.Seconds())); {
	case !ok:
		return nil, fmt.Errorf("%s: --at needs node=N in the spec, and a node that nothing else used at that time", spec.Name())
	case count > perTick:
		return nil, fmt.Errorf("%s: one tick holds %d IDs, not %d", spec.Name(), perTick, count)
	}
	if layout, ok := spec.SnowflakeLayout(); ok {
		b, err := snowflake.NewBackfill(layout, node, nil)
		return untyped(spec, b.NextAt), err
	}
	layout, _ := spec.TSIDLayout()
	b, err := tsid.NewBackfill(layout, node, nil)
	return untyped(spec, b.NextAt), err
}

func untyped[T interface{ Bytes() []byte }](spec idkit.Spec, nextAt func(time.Time) (T, error)) func(time.Time) (idkit.ID, error) {
	return func(t time.Time) (idkit.ID, error) {
		id, err := nextAt(t)
		if err != nil {
			return idkit.ID{}, err
		}
		return spec.FromBytes(id.Bytes())
	}
}
