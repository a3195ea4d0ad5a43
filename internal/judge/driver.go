package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/judge/driver"
	"github.com/idkit/idkit/internal/judge/driver/faketime"
	"github.com/idkit/idkit/internal/judge/oracle"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// DriverOptions configure [CheckDriver] and [CheckExpression].
type DriverOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Timeout is how long a reply may take before the driver has hung. 0 means
	// 10 s. Its first reply may take six times as long.
	Timeout time.Duration
	// Name and Format replace those in the driver's greeting. If neither gives a
	// format, it is detected from the first IDs.
	Name, Format string
	// Claims are added to those in the greeting.
	Claims Claims
	// Serial means that the generator must not be called from several threads.
	Serial bool
	Policy Policy
	// Progress, if not nil, is told each check's name as the check starts.
	Progress func(check string)
}

// CheckDriver runs the checks on a library in any language. command is a line
// for the system's shell that starts a driver: a program that answers one JSON
// request a line, as docs/conformance.md describes. opts may be nil.
//
// Each fresh generator is a fresh process. If the driver has no clock of its own,
// the suite sets the clock of those processes with libfaketime, where that is
// installed. A driver that hangs, exits or answers nonsense fails the check in
// progress and is started again.
//
// An error is never a verdict on the library. It is for a driver that cannot be
// started or gives no usable greeting, for wrong options, or for ctx.
func CheckDriver(ctx context.Context, command string, opts *DriverOptions) (Report, error) {
	d, err := newDriven(ctx, opts)
	if err != nil {
		return Report{}, err
	}
	defer d.close()
	d.start = func(_, env []string) (*driver.Child, error) { return driver.Command{Line: command}.Start(ctx, env) }
	return d.check()
}

// CheckExpression is [CheckDriver] with the built-in driver for e. For psql it
// starts an empty PostgreSQL server of its own, and uses no other.
//
// It is an error, and no verdict, if Next throws at once or if Parse refuses the
// ID that Next has made, since the expression is then the likelier culprit.
func CheckExpression(ctx context.Context, e driver.Code, opts *DriverOptions) (Report, error) {
	d, err := newDriven(ctx, opts)
	if err != nil {
		return Report{}, err
	}
	defer d.close()
	if e.Language == "go" {
		d.libfaketime, d.noLibfaketime = "", nil // it has no effect on a Go program
	}
	if d.Driver, err = e.Prepare(ctx, d.dir, d.libfaketime); err != nil {
		return Report{}, fmt.Errorf("the driver did not start: %w", cmp.Or(ctx.Err(), err))
	}
	d.builtIn = true
	d.opts.Name = cmp.Or(d.opts.Name, e.Language+": "+strings.TrimSpace(e.Next))
	d.start = func(args, env []string) (*driver.Child, error) {
		return driver.Command{Args: args, Dir: e.Dir, Env: d.Env}.Start(ctx, env)
	}
	return d.check()
}

func newDriven(ctx context.Context, opts *DriverOptions) (*driven, error) {
	d := &driven{ctx: ctx, opts: *cmp.Or(opts, &DriverOptions{})}
	d.opts.Timeout = cmp.Or(max(d.opts.Timeout, 0), defaultTimeout)
	err := d.opts.Policy.Validate()
	if err == nil {
		d.libfaketime, d.noLibfaketime = faketime.Find()
		d.dir, err = os.MkdirTemp("", "idkit-check")
	}
	return d, err
}

// check runs the suite on the driver.
func (d *driven) check() (Report, error) {
	suite, notes, err := d.greet()
	if err != nil {
		return Report{}, err
	}
	report := suite.report()
	if err := d.err(); err != nil {
		return Report{}, err
	}
	report.Notes = slices.Concat(notes, d.clockNotes(report))
	return report, nil
}

// greet starts the driver, and returns the suite for what it offers.
func (d *driven) greet() (_ *suite, notes []string, err error) {
	var greeting driver.Reply
	began := time.Now()
	if d.shared, greeting, err = d.launch(d.Args, nil); err != nil {
		return nil, nil, fmt.Errorf("the driver %w", cmp.Or(d.ctx.Err(), err))
	}
	d.firstStart = time.Since(began)
	subject, err := d.subject(greeting)
	if err != nil {
		return nil, nil, fmt.Errorf("the driver's greeting: %w", err)
	}
	guessed := subject.Format == ""
	if notes, err = d.settleFormat(&subject); err != nil {
		return nil, nil, cmp.Or(d.ctx.Err(), err)
	}
	suite, err := newSuite(subject)
	if err != nil {
		return nil, nil, err
	}
	suite.driver, suite.format, suite.guessedFormat = d, d.format, guessed
	if d.has(driver.OpVersions) {
		r, _ := d.shared.Exchange(driver.Request{Op: driver.OpVersions}, d.opts.Timeout) // a report can do without them
		d.Versions = r.Versions
	}
	if d.Note != "" {
		notes = append(notes, d.Note)
	}
	if d.isGo() && !subject.Serial && verdicts.Runs(subject.Policy, verdicts.Goroutines) {
		go d.WithRaceDetector() //nolint:errcheck // the check asks again; meanwhile the others leave a core idle
	}
	return suite, notes, nil
}

// settleFormat finds the format, from the first IDs where need be.
func (d *driven) settleFormat(s *Subject) (notes []string, err error) {
	if s.Format != "" {
		if d.format, err = oracle.Lookup(s.Format); err != nil {
			return nil, err
		}
	}
	// A driver that names its format in full needs no look. If it cannot generate, that is a verdict.
	if !d.builtIn && s.Format != "" && (s.Format != "uuid" || !d.has(driver.OpGenerate)) {
		return nil, nil
	}
	texts, err := d.firstIDs()
	if err != nil {
		return nil, err
	}
	if s.Format == "" {
		d.format = oracle.Identify(texts, time.Now())
	}
	if d.format = d.format.As(texts).ByVersion(texts); s.Format == "" || d.format.Gregorian() {
		if s.Format == "" && !d.format.HasLayout() {
			notes = append(notes, unknownFormatNote(texts[0]))
		}
		s.Format = d.format.Name
	}
	if d.builtIn && d.has(driver.OpParse) {
		r, err := d.shared.Exchange(driver.Request{Op: driver.OpParse, Text: &texts[0]}, d.opts.Timeout)
		if err = cmp.Or(err, r.Refusal()); err != nil {
			return nil, fmt.Errorf("the parse expression refuses the library's own ID %.80q: %.300w", texts[0], err)
		}
	}
	return notes, nil
}

func (d *driven) firstIDs() ([]string, error) {
	if !d.has(driver.OpGenerate) {
		return nil, errors.New(`the driver names no "format", and makes no IDs that would show it`)
	}
	// So many that a NanoID shows its whole alphabet, unless the generator is slow.
	const enough, patience = 200, 2 * time.Second
	var texts []string
	for n, start := 2, time.Now(); len(texts) < enough && time.Since(start) < patience; n *= 2 {
		r, err := d.shared.Exchange(driver.Request{Op: driver.OpGenerate, Count: n}, 6*d.opts.Timeout)
		switch texts = append(texts, r.IDs...); {
		case err != nil:
			return nil, fmt.Errorf("the driver %w", err)
		case len(texts) == 0 && r.Panic != nil:
			return nil, fmt.Errorf("the driver made no ID: panic: %.300s", *r.Panic)
		case len(texts) == 0:
			return nil, fmt.Errorf("the driver made no ID: %.300w", cmp.Or(r.Refusal(), errors.New("its reply has none")))
		case len(r.IDs) < n:
			return texts, nil
		case n == 2:
			start = time.Now() // the first call may load the library
		}
	}
	if d.builtIn && !slices.ContainsFunc(texts, func(id string) bool { return id != texts[0] }) && len(idkit.Detect(texts[0])) == 0 {
		return nil, fmt.Errorf("the expression always gives %.80q, which is no ID: it must call the generator, and its value must convert to a string", texts[0])
	}
	return texts, nil
}

func unknownFormatNote(first string) string {
	return fmt.Sprintf("No known format explains IDs such as %.80q with a time near now, so only the checks that need no layout ran. "+
		"If there is one, name it with its epoch or alphabet, such as --format snowflake:epoch=2020-01-01.", first)
}

// These are the reasons to skip a check that a note follows up.
const (
	skippedForLibfaketime = "setting the clock needs libfaketime"
	skippedForIdleClock   = "the driver's clock has no effect on the library"
	skippedForSilence     = "it does not return while the clock stands still, so what it does next was not seen"
)

// clockNotes say how to get the checks that were skipped for want of a clock.
func (d *driven) clockNotes(report Report) []string {
	skipped := func(reason string) (names []string) {
		for _, result := range report.Checks {
			if result.Verdict == Skip && strings.Contains(result.Detail, reason) {
				names = append(names, result.Name)
			}
		}
		return names
	}
	if names := append(skipped(skippedForLibfaketime), skipped(skippedForSilence)...); len(names) > 0 && d.noLibfaketime != nil {
		return []string{fmt.Sprintf("%v. Skipped for want of it: %s.", d.noLibfaketime, strings.Join(names, ", "))}
	}
	if names := skipped(skippedForIdleClock); len(names) > 0 {
		return []string{fmt.Sprintf(`The IDs' times do not follow the driver's "clock". Without that request the suite would use libfaketime. Skipped: %s.`, strings.Join(names, ", "))}
	}
	return nil
}
