package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idkit/idkit/cmd/idkit/internal/dbbench"
	"github.com/idkit/idkit/cmd/idkit/internal/report"
	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
)

type benchFlags struct {
	budget         time.Duration
	database       string
	rows           int
	html           string
	json, markdown bool
	check          checkFlags // of the user's own function
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [FORMAT...]",
		Short: "Compare formats and Go libraries, on your machine and your database",
		Long: `Compare the formats' size, range, order and speed. Making an ID is timed at 1, 10
and 100 calls a millisecond and in a hot loop, and so are writing and reading its
text, in idkit and in the Go libraries that people use for the format. They take
turns, so that the ratios hold on a busy machine better than the times do.

With --database, also measure each format as a primary key, through psql or mysql.
That works only in tables of its own, and drops them.

With --lang go, also time your own function in the same rounds, and judge it as
check does. Run it in a module that can import what --setup does.`,
		Example: `  idkit bench uuidv7 ulid --time 2s
  idkit bench uuidv4 uuidv7 snowflake --database postgres://app@db/scratch --html report.html
  idkit bench uuidv7 --lang go --setup 'import "github.com/gofrs/uuid/v5"' --next 'uuid.NewV7()'`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return workload.Formats(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.DurationVar(&f.budget, "time", 10*time.Second, "about how long to time the libraries for")
	flags.StringVar(&f.database, "database", "", "also measure inserts and reads in the PostgreSQL or MySQL database at `URL`")
	flags.IntVar(&f.rows, "rows", 1_000_000, "with --database, insert `N` rows for each format")
	f.addSubjectFlags(cmd)
	flags.StringVar(&f.html, "html", "", "also write the report to `FILE`, as a web page with charts")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown tables")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return errors.New(quotedURL.ReplaceAllString(err.Error(), "://...$1"))
	})
	return cmd
}

// A database's address in the wrong place must not be quoted, since it may hold a password.
var (
	databaseAddress = regexp.MustCompile(`(?i)://|:.*@|password=`)
	quotedURL       = regexp.MustCompile(`(?s)://.*?(" for "--|$)`) // in an error of package pflag
)

// validate refuses before the run what would otherwise fail after it.
func (f *benchFlags) validate(given func(flag string) bool, formats []string) error {
	switch {
	case slices.ContainsFunc(formats, databaseAddress.MatchString) || strings.Contains(f.html, "://"):
		return errors.New("a database's URL belongs after --database")
	case f.budget <= 0:
		return errors.New("--time is " + f.budget.String() + ", want more than 0")
	case given("rows") && !given("database"):
		return errors.New("--rows needs --database")
	case given("html"):
		if err := checkWritable(f.html); err != nil {
			return err
		}
	}
	return f.validateSubject(given)
}

// checkWritable returns an error if path cannot be written. It leaves an existing file as it
// is, so that a run that fails keeps the last report.
func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
			defer os.Remove(path)
		}
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (f *benchFlags) run(cmd *cobra.Command, formats []string) error {
	if err := f.validate(cmd.Flags().Changed, formats); err != nil {
		return wrongCall(err)
	}
	contests, err := workload.Select(formats)
	if err != nil {
		return wrongCall(err)
	}
	ctx, stop := untilSignal(cmd.Context())
	progress := terminal.NewProgress(cmd.ErrOrStderr())
	r, err := f.measure(ctx, cmd, formats, contests, progress)
	signalled := context.Cause(ctx)
	stop()
	progress.Clear()
	if errors.Is(err, dbbench.ErrLeftBehind) {
		return errors.New(err.Error()) // one that wraps a signal would not be printed
	}
	if err := cmp.Or(signalled, err); err != nil {
		return err
	}
	r.Version, r.Date = buildVersion(), time.Now().Format(time.DateOnly)
	// The figures are printed even if the page cannot be written.
	printErr := f.print(cmd.OutOrStdout(), r)
	if f.html != "" {
		page, err := r.HTML()
		if err != nil {
			return err
		}
		if err := os.WriteFile(f.html, []byte(page), 0o644); err != nil {
			return err
		}
	}
	return printErr
}

func (f *benchFlags) measure(
	ctx context.Context, cmd *cobra.Command, formats []string, contests []workload.Contest, progress *terminal.Progress,
) (r report.Report, err error) {
	server, err := f.reachDatabase(ctx, cmd)
	if err != nil {
		return r, err
	}
	if f.check.expression.Language != "" {
		r, err = f.measureWithSubject(ctx, cmd, formats, progress)
	} else {
		progress.Update("timing for about %v", f.budget)
		var results bench.Results
		results, err = bench.Run(ctx, contests, f.budget)
		r = report.New(bench.ThisMachine(), results, nil)
	}
	if err != nil {
		return r, err
	}
	if r.Server = server; server != nil {
		err = f.measureDatabase(ctx, cmd, r, progress)
	}
	return r, err
}

func (f *benchFlags) print(out io.Writer, r report.Report) (err error) {
	switch {
	case f.json:
		err = printJSON(out, r)
	case f.markdown:
		_, err = io.WriteString(out, r.Markdown())
	case terminal.Is(out):
		_, err = io.WriteString(out, r.Text(terminal.StyleFor(out), terminal.Columns(out)))
	default:
		_, err = io.WriteString(out, r.Text(terminal.Style{}, 0))
	}
	return err
}
