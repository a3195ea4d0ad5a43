package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cmd/idkit/internal/report"
	"github.com/idkit/idkit/cmd/idkit/internal/subject"
	"github.com/idkit/idkit/internal/bench/harness"
	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/terminal"
)

// subjectFlags are the flags of idkit check that describe a Go expression.
var subjectFlags = []string{"lang", "setup", "next", "parse", "program", "format", "claim", "serial", "only", "timeout"}

func (f *benchFlags) addSubjectFlags(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &f.check
	flags.StringVar(&c.expression.Language, "lang", "", "also time and judge your own function; the `LANGUAGE` must be go")
	flags.StringVar(&c.expression.Setup, "setup", "", "with --lang, imports and other top-level `CODE`")
	flags.StringVar(&c.expression.Next, "next", "", "with --lang, the `EXPRESSION` that makes an ID")
	flags.StringVar(&c.expression.Parse, "parse", "", "with --lang, the `EXPRESSION` that reads the variable text")
	flags.StringVar(&c.expression.Program, "program", "", "with --lang, the `PATH` of the go command")
	flags.StringVar(&c.format, "format", "", "with --lang, the `SPEC` of its IDs (default: detect it)")
	flags.StringSliceVar(&c.claims, "claim", nil, "with --lang, `GUARANTEES` that the library documents, as for check")
	flags.BoolVar(&c.serial, "serial", false, "with --lang, the generator is not meant for several goroutines")
	flags.StringSliceVar(&c.policy.Only, "only", nil, "with --lang, run only these `CHECKS`, or groups such as layout")
	flags.DurationVar(&c.timeout, "timeout", 10*time.Second, "with --lang, how long a call may take")
	cmd.MarkFlagsRequiredTogether("lang", "next")
	completeFlag(cmd, "lang", []string{"go"})
}

func (f *benchFlags) validateSubject(given func(flag string) bool) error {
	for _, name := range subjectFlags {
		if given(name) && !given("lang") {
			return fmt.Errorf("--%s needs --lang", name)
		}
	}
	if given("lang") && f.check.expression.Language != "go" {
		return errors.New("only --lang go can be timed in one process with idkit; idkit check judges other languages")
	}
	return f.check.validate(given, nil)
}

// measureWithSubject judges the user's function, which also tells its format, and then
// times everything in a program that holds it.
func (f *benchFlags) measureWithSubject(ctx context.Context, cmd *cobra.Command, formats []string, progress *terminal.Progress) (report.Report, error) {
	scratch, err := os.MkdirTemp("", "idkit-bench")
	if err != nil {
		return report.Report{}, err
	}
	defer os.RemoveAll(scratch)
	code := f.check.expression
	program, err := subject.New(ctx, code, buildVersion(), scratch)
	if err != nil {
		return report.Report{}, wrongCall(err)
	}
	cmd.SetContext(ctx)
	verdicts, err := f.check.checkExpression(cmd, nil, progress)
	if err != nil {
		return report.Report{}, err
	}
	verdicts[0].Idkit, verdicts[0].Command = buildVersion(), checkCommandLine(cmd)
	progress.Clear()
	progress.Update("building your function with idkit and the peers")
	if err := program.Build(ctx); err != nil {
		return report.Report{}, err
	}
	progress.Clear()
	progress.Update("timing for about %v", f.budget)
	reply, err := program.Time(ctx, harness.Request{
		Formats: formats, SubjectFormat: timedFormat(verdicts[0].Format), Budget: f.budget, Timeout: f.check.timeout,
	})
	if err != nil {
		return report.Report{}, err
	}
	return report.New(reply.Machine, reply.Results, &report.Subject{
		Setup: code.Setup, Expression: code.Next, Conformance: verdicts[0], Notes: program.Notes,
	}), nil
}

// checkCommandLine returns the call of idkit check that repeats the verdicts. The report
// records it in place of the call of idkit bench, which may hold a database's password.
func checkCommandLine(cmd *cobra.Command) string {
	args := []string{"idkit", "check"}
	for _, name := range subjectFlags {
		if flag := cmd.Flag(name); flag.Changed {
			value := flag.Value.String()
			if list, err := cmd.Flags().GetStringSlice(name); err == nil {
				value = strings.Join(list, ",")
			}
			args = append(args, "--"+name+"="+value)
		}
	}
	return judge.CommandLine(args...)
}

// timedFormat returns the name under which a judged format is timed, or "".
func timedFormat(judged string) string {
	spec, err := idkit.ParseSpec(judged)
	if err != nil {
		return ""
	}
	if _, ok := spec.SnowflakeLayout(); ok {
		return "snowflake"
	}
	return spec.Name()
}
