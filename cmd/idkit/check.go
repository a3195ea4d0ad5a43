package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/conformance/peers"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/internal/listcheck"
	"github.com/idkit/idkit/internal/terminal"
)

type checkFlags struct {
	stream          listcheck.Options
	expression      driver.Code
	policy          conformance.Policy
	library, driver string
	format          string
	claims          []string
	serial, print   bool
	timeout         time.Duration
	expect, junit   string
	json, markdown  bool
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Judge a stream of IDs, or a library in any language",
		Long: `Judge the IDs in files or on standard input, in the order they were made, or
with --lang, --library or --driver judge the library that makes them.

FAIL is a broken MUST or claim, and exits 1: in a stream, a duplicate, an invalid
ID or an inversion. WARN is a SHOULD or a hazard. SKIP was not tested.
One check holds up to 100 million IDs.`,
		Example: `  psql -Atc 'select uuidv7() from generate_series(1,100000)' | idkit check
  idkit check --unordered --column id orders-a.csv orders-b.csv
  idkit check --lang go --setup 'import "github.com/google/uuid"' --next 'uuid.NewV7()'
  idkit check --lang python --setup 'import uuid' --next 'uuid.uuid7()'
  idkit check --lang node --next "require('uuid').v7()" --parse "require('uuid').parse(text)"
  idkit check --library oklog/ulid
  idkit check --driver './driver' --expect known-failures.txt --junit report.xml`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", "", "the IDs' `SPEC`, such as ulid or discord, or uuidv1, uuidv6 or unknown (default: detect it); with --library, check only that format")
	flags.StringVar(&f.stream.Column, "column", "", columnHelp)
	flags.BoolVar(&f.stream.Unordered, "unordered", false, "allow inversions")

	flags.StringVar(&f.library, "library", "", "check the Go library `NAME`: "+strings.Join(peers.Libraries(), ", "))
	flags.StringVar(&f.driver, "driver", "", "check the library behind a driver that this shell `COMMAND` starts")
	flags.StringVar(&f.expression.Language, "lang", "", "check a library in this `LANGUAGE`: "+strings.Join(driver.Languages(), ", "))
	flags.StringVar(&f.expression.Setup, "setup", "", "with --lang, `CODE` to run first, such as imports; it may use the variable node")
	flags.StringVar(&f.expression.Next, "next", "", "with --lang, the `EXPRESSION` that makes an ID")
	flags.StringVar(&f.expression.Parse, "parse", "", "with --lang, the `EXPRESSION` that reads the variable text")
	flags.StringVar(&f.expression.Program, "program", "", "with --lang, the `PATH` of the interpreter or go command (default: the usual one on PATH)")
	flags.BoolVar(&f.print, "print-driver", false, "with --lang, print the driver's source and check nothing")
	flags.StringSliceVar(&f.claims, "claim", nil, "with --lang or --driver, `GUARANTEES` that the library documents: "+(^conformance.Claims(0)).String())
	flags.BoolVar(&f.serial, "serial", false, "with --lang or --driver, the generator is not meant for several threads")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Second, "how long a library or driver may take to answer")

	flags.StringSliceVar(&f.policy.Only, "only", nil, "run only these `CHECKS`, or groups such as clock")
	flags.StringVar(&f.expect, "expect", "", "a `FILE` of known failures, with a check's name on each line; they do not fail the run")
	flags.StringSliceVar(&f.policy.Require, "require", nil, "fail the run if one of these `CHECKS`, or one in such a group, is skipped")
	flags.BoolVar(&f.policy.Strict, "strict", false, "let warnings fail the run")
	flags.StringVar(&f.junit, "junit", "", "also write the results to `FILE` as JUnit XML")
	flags.BoolVar(&f.json, "json", false, "print each report as one line of JSON")
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown")

	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.MarkFlagsMutuallyExclusive("library", "driver", "lang", "column")
	cmd.MarkFlagsMutuallyExclusive("library", "driver", "lang", "unordered")
	cmd.MarkFlagsRequiredTogether("lang", "next")
	completeFlag(cmd, "library", peers.Libraries())
	completeFlag(cmd, "lang", driver.Languages())
	completeFlag(cmd, "only", verdicts.CheckNames())
	completeFlag(cmd, "format", append(specNames(), formatsWithoutSpec...))
	return cmd
}

// formatsWithoutSpec are those that only the suite knows.
var formatsWithoutSpec = []string{"uuidv1", "uuidv6", "unknown"}

// validate refuses flags that would have no effect, and reads the known failures.
func (f *checkFlags) validate(given func(flag string) bool, files []string) (err error) {
	for _, name := range []string{"setup", "parse", "program", "print-driver"} {
		if given(name) && !given("lang") {
			return fmt.Errorf("--%s needs --lang", name)
		}
	}
	driven := given("lang") || given("driver")
	switch {
	case (given("claim") || given("serial")) && !driven:
		return errors.New("--claim and --serial need --lang or --driver")
	case (driven || given("library")) && len(files) > 0:
		return errors.New("--lang, --library and --driver take no files")
	case f.timeout <= 0:
		return errors.New("--timeout must be above 0")
	case given("only") && len(f.policy.Only) == 0:
		return errors.New("--only needs a check's name")
	case given("require") && len(f.policy.Require) == 0:
		return errors.New("--require needs a check's name")
	}
	if given("format") && !slices.Contains(formatsWithoutSpec, f.format) {
		if _, err := idkit.ParseSpec(f.format); err != nil {
			return err
		}
	}
	if given("expect") {
		if f.policy.Expect, err = readExpected(f.expect); err != nil {
			return err
		}
	}
	return f.policy.Validate()
}

func (f *checkFlags) run(cmd *cobra.Command, files []string) error {
	given := cmd.Flags().Changed
	if err := f.validate(given, files); err != nil {
		return wrongCall(err)
	}
	check := f.checkStream
	switch {
	case f.print:
		return f.printDriver(cmd)
	case given("library"):
		check = f.checkLibrary
	case given("driver"):
		check = f.checkDriver
	case given("lang"):
		check = f.checkExpression
	}
	if given("junit") { // a path that cannot be written shows before the run
		if err := writeJUnit(f.junit, nil); err != nil {
			return wrongCall(err)
		}
	}

	progress := terminal.NewProgress(cmd.ErrOrStderr())
	reports, err := check(cmd, files, progress)
	if progress.Clear(); err != nil {
		return err
	}
	for _, report := range reports {
		if report.Origin != nil {
			report.Idkit, report.Command = buildVersion(), judge.CommandLine(append([]string{"idkit"}, os.Args[1:]...)...)
		}
	}
	if given("junit") {
		if err := writeJUnit(f.junit, reports); err != nil {
			return err
		}
	}
	err = f.write(cmd, reports)
	// A reader that left early must not turn a failure into exit 0.
	if slices.ContainsFunc(reports, conformance.Report.Failed) && (err == nil || isClosedOutput(err)) {
		return errReported
	}
	return err
}

func (f *checkFlags) checkStream(cmd *cobra.Command, files []string, progress *terminal.Progress) ([]conformance.Report, error) {
	if len(files) == 0 {
		if terminal.Is(cmd.InOrStdin()) {
			return nil, wrongCallf("give files, pipe IDs in, or use --lang, --library or --driver")
		}
		files = []string{"-"}
	}
	f.stream.Format, f.stream.Policy = f.format, f.policy
	f.stream.Progress = func(ids int) { progress.Update("%.1f million IDs read", float64(ids)/1e6) }
	f.stream.Skipped = func(message string) {
		progress.Clear()
		warn(cmd, errors.New(message))
	}
	var report conformance.Report
	err := withFiles(files, cmd.InOrStdin(), func(readers []io.Reader) (err error) {
		inputs := make([]listcheck.Input, len(files))
		for i, name := range files {
			if inputs[i].Reader = readers[i]; name != "-" {
				inputs[i].Name = name
			}
		}
		report, err = listcheck.Check(inputs, &f.stream)
		return err
	})
	if errors.Is(err, idlist.ErrColumn) {
		err = wrongCall(err)
	}
	return []conformance.Report{report}, err
}

func (f *checkFlags) write(cmd *cobra.Command, reports []conformance.Report) error {
	out := cmd.OutOrStdout()
	for i, report := range reports {
		var err error
		if i > 0 && !f.json {
			fmt.Fprintln(out) // the report's own write reports an error
		}
		switch {
		case f.json:
			err = printJSON(out, report)
		case f.markdown:
			err = report.WriteMarkdown(out)
		default:
			err = report.WriteText(out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
