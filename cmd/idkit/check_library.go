package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/conformance/peers"
	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/internal/terminal"
)

// backgroundTest returns a test that runs until the process exits. The suite needs
// one for testing/synctest, the only way to set the clock of a Go library that
// takes none. testing.Main is kept for programs that stand in for go test.
var backgroundTest = sync.OnceValue(func() *testing.T {
	started := make(chan *testing.T)
	testing.Init()
	_ = flag.CommandLine.Parse(nil) // or testing.Main would read our arguments
	go testing.Main(func(string, string) (bool, error) { return true, nil }, []testing.InternalTest{{
		Name: "check",
		F: func(t *testing.T) {
			started <- t
			select {} // testing.Main would end the process
		},
	}}, nil, nil)
	return <-started
})

func (f *checkFlags) checkLibrary(_ *cobra.Command, _ []string, progress *terminal.Progress) ([]conformance.Report, error) {
	subjects, err := peers.Subjects(f.library)
	if err != nil {
		return nil, wrongCall(err)
	}
	wanted, unlisted := idkit.ParseSpec(f.format)
	var reports []conformance.Report
	for _, subject := range subjects {
		if f.format != "" && (unlisted != nil || idkit.MustParseSpec(subject.Format).Name() != wanted.Name()) {
			continue
		}
		subject.Timeout, subject.Policy = f.timeout, f.policy
		subject.Progress = func(check string) { showCheck(progress, subject.Format+" "+check) }
		reports = append(reports, judge.CheckInBubbles(backgroundTest(), judge.Subject(subject), os.Args[1:]...))
	}
	if len(reports) == 0 {
		return nil, wrongCallf("%s has no subject for %s", f.library, f.format)
	}
	return reports, nil
}

func (f *checkFlags) checkDriver(cmd *cobra.Command, _ []string, progress *terminal.Progress) ([]conformance.Report, error) {
	if strings.TrimSpace(f.driver) == "" {
		return nil, wrongCallf("--driver needs a command")
	}
	return f.drive(cmd, progress, func(ctx context.Context, opts *judge.DriverOptions) (conformance.Report, error) {
		return judge.CheckDriver(ctx, f.driver, opts)
	})
}

func (f *checkFlags) checkExpression(cmd *cobra.Command, _ []string, progress *terminal.Progress) ([]conformance.Report, error) {
	if err := f.expression.Validate(); err != nil {
		return nil, wrongCall(err)
	}
	reports, err := f.drive(cmd, progress, func(ctx context.Context, opts *judge.DriverOptions) (conformance.Report, error) {
		return judge.CheckExpression(ctx, f.expression, opts)
	})
	if err != nil && !errors.Is(err, context.Canceled) {
		err = wrongCall(err) // the code or the program that the flags name does not run
	}
	return reports, err
}

func (f *checkFlags) printDriver(cmd *cobra.Command) error {
	source, err := f.expression.Source(cmd.Context())
	if err != nil {
		return wrongCall(err)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), source)
	return err
}

func (f *checkFlags) drive(cmd *cobra.Command, progress *terminal.Progress, check func(context.Context, *judge.DriverOptions) (conformance.Report, error)) ([]conformance.Report, error) {
	claims, err := verdicts.ParseClaims(f.claims...)
	if err != nil {
		return nil, wrongCall(err)
	}
	// The driver has a process group of its own, so Ctrl-C does not reach it.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	progress.Update("starting the driver")
	report, err := check(ctx, &judge.DriverOptions{
		Timeout: f.timeout, Format: f.format, Claims: claims, Serial: f.serial, Policy: f.policy,
		Progress: func(check string) { showCheck(progress, check) },
	})
	if err != nil {
		return nil, fmt.Errorf("no verdict on the library: %w", err)
	}
	return []conformance.Report{report}, nil
}

// showCheck clears the line first, or a slow check would go by the name of a quick one before it.
func showCheck(progress *terminal.Progress, check string) {
	progress.Clear()
	progress.Update("checking %s", check)
}
