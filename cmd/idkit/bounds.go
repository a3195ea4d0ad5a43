package main

import (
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
	Max    string `json:"max"`
}

func newBoundsCommand() *cobra.Command {
	var from, to timeFlag
	var as string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bounds SPEC",
		Short: "Print the IDs that enclose a time range",
		Long: `Print the lowest ID of --from's tick and then the highest of --to's, for
WHERE id BETWEEN lowest AND highest. A time outside the format's range counts as
its first or last tick. A date alone means its first instant.

` + timeHelp,
		Example: `  idkit bounds uuidv7 --from 2025-01-01 --to "2025-01-31 23:59:59.999"
  idkit bounds discord --from -24h
  idkit bounds tsid --from -7d --as number --json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSpec,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !to.isSet {
				to.Time = time.Now()
			}
			result, err := bounds(args[0], from.Time, to.Time, as)
			switch {
			case err != nil:
				return wrongCall(err)
			case asJSON:
				return printJSON(cmd.OutOrStdout(), result)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", result.Min, result.Max)
			return err
		},
	}
	cmd.Flags().Var(&from, "from", "the start of the range (required)")
	cmd.Flags().Var(&to, "to", "the end of the range, included (default now)")
	cmd.Flags().StringVar(&as, "as", "", "write the IDs in this `FORM` of convert, such as number, hex or uuid")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	cobra.CheckErr(cmd.MarkFlagRequired("from"))
	completeFlag(cmd, "as", []string{"number", "hex", "uuid"})
	return cmd
}

func bounds(specText string, from, to time.Time, as string) (boundsJSON, error) {
	spec, err := idkit.ParseSpec(specText)
	if err != nil {
		return boundsJSON{}, err
	}
	lowest, highest, err := spec.Bounds(from, to)
	if err != nil {
		return boundsJSON{}, err
	}
	result := boundsJSON{Format: spec.Name(), From: spectext.FormatTime(from), To: spectext.FormatTime(to), Min: lowest.String(), Max: highest.String()}
	if as == "" && (spec.Name() == "upid" || spec.Name() == "shortcode") {
		return result, fmt.Errorf("the text of a %s does not sort by time; use --as with the column's form, such as uuid or number", spec.Name())
	}
	if as == "" {
		return result, nil
	}
	converter, err := convert.New(convert.Options{From: specText, To: as})
	switch {
	case err != nil:
		return result, err
	case converter.WritesBytes():
		return result, errors.New("bounds are printed as text; use --as hex")
	}
	if result.Min, err = converter.Convert(result.Min); err == nil {
		result.Max, err = converter.Convert(result.Max)
	}
	return result, err
}
