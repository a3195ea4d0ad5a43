package main

import (
	"encoding/json"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
)

func newBenchCommand() *cobra.Command {
	var asJSON, asMarkdown bool
	var budget time.Duration
	cmd := &cobra.Command{
		Use:   "bench [FORMAT...]",
		Short: "Compare the formats, and other Go libraries, on this machine",
		Long: `Bench prints a table of each format's size, range, order and speed. It times
making an ID, appending its text and parsing it, in idkit and in the Go libraries
that people use for the format. They take turns, so that the ratios hold on a busy
machine better than the times do. A second table gives the cost of an ID at 1, 10
and 100 calls a millisecond, which is nearer to what a service pays.`,
		Example: `  idkit bench
  idkit bench uuidv7 ulid --time 2s
  idkit bench --markdown > speed.md`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return workload.Formats(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, formats []string) error {
			if budget <= 0 {
				return wrongCallf("--time is %v, want more than 0", budget)
			}
			contests, err := bench.Select(formats)
			if err != nil {
				return wrongCall(err)
			}
			progress := terminal.NewProgress(cmd.ErrOrStderr())
			results, err := bench.Run(contests, budget, func(done float64) { progress.Update("Timing: %.0f%%", 100*done) })
			progress.Clear()
			if err != nil {
				return err
			}
			comparison, err := bench.Compare(bench.ThisMachine(), results)
			if err != nil {
				return err
			}

			out := cmd.OutOrStdout()
			switch {
			case asJSON:
				err = json.NewEncoder(out).Encode(comparison)
			case asMarkdown:
				_, err = io.WriteString(out, comparison.Markdown())
			case terminal.Is(out):
				_, err = io.WriteString(out, comparison.Text(terminal.StyleFor(out), terminal.Columns(out)))
			default:
				_, err = io.WriteString(out, comparison.Text(terminal.Style{}, 0))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print a Markdown table")
	cmd.Flags().DurationVar(&budget, "time", 10*time.Second, "about how long to measure for")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}
