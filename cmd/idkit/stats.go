package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/cmd/idkit/internal/stats"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/terminal"
)

type statsFlags struct {
	options stats.Options
	format  string
	json    bool
}

func newStatsCommand() *cobra.Command {
	var f statsFlags
	cmd := &cobra.Command{
		Use:   "stats [FILE...]",
		Short: "Find the node or clock at fault in a list or log of IDs",
		Long: `Sum up the IDs in files or on standard input: their formats, their rate over time,
and for each node its duplicates and the steps back of its clock. Give them in the
order they were made. The input is a list as check takes it, or with --scan any text.

Findings do not change the exit code. One run holds up to 100 million IDs.`,
		Example: `  idkit stats --format snowflake --column id orders.csv
  grep 'order created' app.log | idkit stats --scan
  idkit stats --json ids.txt | jq '.nodes[] | select(.duplicates > 0)'`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "", "the IDs' `SPEC`, such as discord (default: detect the formats)")
	flags.StringVar(&f.options.Column, "column", "", columnHelp)
	flags.BoolVar(&f.options.Scan, "scan", false, "find the IDs in free text, such as a log")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	cmd.MarkFlagsMutuallyExclusive("scan", "column")
	completeFlag(cmd, "format", specNames())
	return cmd
}

func (f *statsFlags) run(cmd *cobra.Command, files []string) (err error) {
	if cmd.Flags().Changed("format") {
		if f.options.Spec, err = specArgument(f.format); err != nil {
			return err
		}
	}
	if len(files) == 0 {
		if terminal.Is(cmd.InOrStdin()) {
			return wrongCallf("give files, or pipe IDs in")
		}
		files = []string{"-"}
	}
	progress := terminal.NewProgress(cmd.ErrOrStderr())
	f.options.Progress = func(ids int) { progress.Update("%.1f million IDs read", float64(ids)/1e6) }
	f.options.Skipped = func(message string) {
		progress.Clear()
		warn(cmd, errors.New(message))
	}
	survey := stats.New(f.options)
	var report stats.Report
	if err = eachFile(files, cmd.InOrStdin(), survey.Read); err == nil {
		report, err = survey.Report()
	}
	switch progress.Clear(); {
	case errors.Is(err, idlist.ErrColumn):
		return wrongCall(err)
	case err != nil:
		return err
	case f.json:
		return printJSON(cmd.OutOrStdout(), report)
	}
	return report.WriteText(cmd.OutOrStdout())
}
