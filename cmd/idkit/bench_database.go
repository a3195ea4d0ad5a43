package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/cmd/idkit/internal/dbbench"
	"github.com/idkit/idkit/cmd/idkit/internal/report"
	"github.com/idkit/idkit/internal/terminal"
)

// reachDatabase connects to --database, says what will be done there, and tries that on
// a small table, so that a missing privilege shows at once. It returns nil without the flag.
func (f *benchFlags) reachDatabase(ctx context.Context, cmd *cobra.Command) (*dbbench.Server, error) {
	if !cmd.Flags().Changed("database") {
		return nil, nil
	}
	address, err := dbbench.ParseAddress(f.database)
	if err != nil {
		return nil, wrongCallf("--database: %w", err)
	}
	if f.rows < dbbench.MinRows || f.rows > dbbench.MaxRows {
		return nil, wrongCallf("--rows is %d, want %d to %s", f.rows, dbbench.MinRows, terminal.Grouped(dbbench.MaxRows))
	}
	server, err := dbbench.Reach(ctx, address)
	if err != nil {
		return nil, err
	}
	warn(cmd, fmt.Errorf("in %s, this run creates tables named %s*, one at a time, and drops each; it touches no other table",
		address, server.TablePrefix()))
	if _, err := server.Measure(ctx, "snowflake", dbbench.MinRows, func(int) {}); err != nil {
		return nil, fmt.Errorf("the user must be able to create, fill, read and drop a table: %w", err)
	}
	return server, nil
}

// measureDatabase fills in the database's figures for each of r's formats.
func (f *benchFlags) measureDatabase(ctx context.Context, cmd *cobra.Command, r report.Report, progress *terminal.Progress) error {
	defer context.AfterFunc(ctx, func() {
		progress.Clear()
		warn(cmd, errors.New("stopping once the table is dropped"))
	})()
	for i, format := range r.Formats {
		step := fmt.Sprintf("inserting %s of %s (%d of %d)", terminal.Plural(f.rows, "row"), format.Name, i+1, len(r.Formats))
		if !terminal.Is(cmd.ErrOrStderr()) {
			warn(cmd, errors.New(step))
		}
		result, err := r.Server.Measure(ctx, format.Name, f.rows, func(rows int) {
			progress.Update("%s: %.0f%%", step, 100*float64(rows)/float64(f.rows))
		})
		if err != nil {
			return err
		}
		r.Formats[i].Database = &result
	}
	return nil
}

// untilSignal returns a context that ends, with a signalError as its cause, when the user
// asks the program to stop. Further signals are ignored until stop, so that cleanup ends.
func untilSignal(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case s := <-signals:
			cancel(signalError{s.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}
