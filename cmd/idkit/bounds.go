package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cmd/idkit/internal/convert"
	"github.com/idkit/idkit/internal/spectext"
)

type boundsJSON struct {
	Format string `json:"format"`
	From   string `json:"from"`
	To     string `json:"to"`
	Min    string `json:"min"`
	Max    string `json:"max,omitempty"`
	Below  string `json:"below,omitempty"` // in place of Max, for a half-open range
}

func newBoundsCommand() *cobra.Command {
	var from, to timeFlag
	var as string
	var asJSON, halfOpen bool
	cmd := &cobra.Command{
		Use:   "bounds SPEC",
		Short: "Print the IDs that enclose a time range",
		Long: `Print the lowest ID of --from's tick and then the highest of --to's, for
WHERE id BETWEEN first AND second. With --half-open the second is the lowest ID of
--to's tick, for WHERE id >= first AND id < second, or for a partition's bounds.

A time outside the format's range counts as its first or last tick. A date alone
means its first instant.

` + timeHelp,
		Example: `  idkit bounds uuidv7 --from 2025-01-01 --to 2025-02-01 --half-open
  idkit bounds discord --from -24h
  idkit bounds tsid --from -7d --as number --json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSpec,
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := specArgument(args[0])
			if err != nil {
				return err
			}
			if !to.isSet {
				to.Time = defaultEnd(from.Time, spec.Info().Tick, halfOpen)
			}
			result, err := bounds(spec, from.Time, to.Time, as, halfOpen)
			switch {
			case err != nil:
				return wrongCall(err)
			case asJSON:
				return printJSON(cmd.OutOrStdout(), result)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", result.Min, cmp.Or(result.Below, result.Max))
			return err
		},
	}
	cmd.Flags().Var(&from, "from", "the start of the range (required)")
	cmd.Flags().Var(&to, "to", "the end of the range (default now, or the end of --from's tick if that is later)")
	cmd.Flags().BoolVar(&halfOpen, "half-open", false, "leave out --to's tick, and print its lowest ID as the second bound")
	cmd.Flags().StringVar(&as, "as", "", "write the IDs in this `FORM` of convert, such as number, hex or uuid")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	cobra.CheckErr(cmd.MarkFlagRequired("from"))
	completeFlag(cmd, "as", []string{"number", "hex", "uuid"})
	return cmd
}

// defaultEnd returns now, or for a range that starts later, the end that gives it one tick.
func defaultEnd(from time.Time, tick time.Duration, halfOpen bool) time.Time {
	switch now := time.Now(); {
	case from.Before(now):
		return now
	case halfOpen:
		return from.Add(tick)
	}
	return from
}

func bounds(spec idkit.Spec, from, to time.Time, as string, halfOpen bool) (boundsJSON, error) {
	lowest, highest, err := spec.Bounds(from, to)
	if err != nil {
		return boundsJSON{}, err
	}
	result := boundsJSON{Format: spec.Name(), From: spectext.FormatTime(from), To: spectext.FormatTime(to), Min: lowest.String()}
	second := &result.Max
	if halfOpen {
		second = &result.Below
		highest, _, _ = spec.Bounds(to, to) // it cannot fail where the whole range did not
	}
	*second = highest.String()
	if as == "" && (spec.Name() == "upid" || spec.Name() == "shortcode") {
		return result, fmt.Errorf("the text of a %s does not sort by time; use --as with the column's form, such as uuid or number", spec.Name())
	}
	if as == "" {
		return result, nil
	}
	converter, err := convert.New(convert.Options{From: spec.String(), To: as})
	switch {
	case err != nil:
		return result, err
	case converter.WritesBytes():
		return result, errors.New("bounds are printed as text; use --as hex")
	}
	if result.Min, err = converter.Convert(result.Min); err == nil {
		*second, err = converter.Convert(*second)
	}
	return result, err
}
