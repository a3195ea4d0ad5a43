package verdicts

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/idkit/idkit/internal/terminal"
)

// A Verdict is the outcome of one check.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "PASS"
	Warn Verdict = "WARN" // a SHOULD is broken, or there is a hazard
	Fail Verdict = "FAIL" // a MUST or a claim is broken
	Skip Verdict = "SKIP" // nothing is known
)

// A Result is what one check found. Its text may quote the subject's output, so
// escape it before showing it.
type Result struct {
	_ struct{}

	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Rule    string  `json:"rule"`
	Source  string  `json:"source"`
	// Evidence has the IDs that prove a warning or a failure, one case a string.
	Evidence []string `json:"evidence,omitempty"`
	// Expected means that [Policy.Expect] lists the check as a known failure.
	Expected bool `json:"expected,omitempty"`
	// Required means that [Policy.Require] lists the check, so that a skip fails the run.
	Required bool `json:"required,omitempty"`
}

// breaks reports whether the verdict would fail a run that did not expect it.
func (r Result) breaks(strict bool) bool { return r.Verdict == Fail || strict && r.Verdict == Warn }

func (r Result) fails(strict bool) bool { return r.breaks(strict) && !r.Expected || r.unmet() }

func (r Result) unmet() bool { return r.Required && r.Verdict == Skip }

// summary returns the detail, and how it compares with what was expected.
func (r Result) summary(strict bool) string {
	switch {
	case r.unmet():
		return r.Detail + " (required, so this fails the run)"
	case !r.Expected:
		return r.Detail
	case r.Verdict == Pass:
		return r.Detail + " (expected to fail, but now passes: take it off the list)"
	case r.Verdict == Skip:
		return r.Detail + " (expected to fail, but was not tested)"
	case !r.breaks(strict):
		return r.Detail + " (expected; a warning does not fail this run)"
	}
	return r.Detail + " (expected)"
}

func (r Result) isFinding() bool { return r.Verdict == Warn || r.Verdict == Fail }

// A Report is the results for one subject or stream. encoding/json gives its
// JSON form.
type Report struct {
	_ struct{}

	Subject string `json:"subject,omitempty"`
	Format  string `json:"format"`
	*Counts        // nil unless a stream was checked
	// Method is the method of RFC 9562 that the generator appears to use: "1", "2",
	// "3", "none" or "unknown".
	Method string   `json:"method"`
	Checks []Result `json:"checks"`
	// Strict means that a warning fails the run, by [Policy.Strict].
	Strict bool `json:"strict,omitempty"`
	// Notes say what limited the run as a whole, and how to lift that limit.
	Notes   []string `json:"notes,omitempty"`
	*Origin          // nil for a list
}

// Origin is what someone needs to cite a report on a library, or to repeat its run.
type Origin struct {
	_ struct{}

	Idkit string `json:"idkit"` // the suite's version
	// Versions are those of the library and its language, as far as the language tells.
	Versions []string  `json:"versions,omitempty"`
	Date     time.Time `json:"date"`
	Claims   []string  `json:"claims"`
	Command  string    `json:"command"`
}

// Facts returns the origin as pairs of a label and its value.
func Facts(o *Origin) (facts [][2]string) {
	if o == nil {
		return nil
	}
	if len(o.Versions) > 0 {
		facts = append(facts, [2]string{"Versions", strings.Join(o.Versions, ", ")})
	}
	return append(facts,
		[2]string{"Claims", cmp.Or(strings.Join(o.Claims, ", "), "none")},
		[2]string{"Checked", o.Date.UTC().Format("2006-01-02 15:04 UTC") + " by idkit " + o.Idkit},
		[2]string{"Command", o.Command})
}

// Counts are the totals of a stream. Pairs are valid IDs adjacent in one input.
type Counts struct {
	_ struct{}

	Count      int `json:"count"` // of valid IDs
	Invalid    int `json:"invalid"`
	Empty      int `json:"empty,omitempty"` // rows with no value, such as NULLs
	Duplicates int `json:"duplicates"`      // Count less the number of different IDs

	Inversions            int `json:"inversions"` // pairs whose second ID is the lower
	InversionsWithinTick  int `json:"inversions_within_tick"`
	InversionsAcrossTicks int `json:"inversions_across_ticks"`
	PairsWithinTick       int `json:"pairs_within_tick"`
	PairsAcrossTicks      int `json:"pairs_across_ticks"`

	CounterWraps int `json:"counter_wraps"`
	MostInTick   int `json:"most_in_tick"`
}

// Failed reports whether any check failed, or under [Policy.Strict] warned, that
// was not expected to, or whether a required one was skipped.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Checks, func(c Result) bool { return c.fails(r.Strict) })
}

// Result returns the named check's result, which has no verdict if the check did not run.
func (r Report) Result(name string) Result {
	if i := slices.IndexFunc(r.Checks, func(c Result) bool { return c.Name == name }); i >= 0 {
		return r.Checks[i]
	}
	return Result{Name: name}
}

func (r Report) title() string {
	if r.Counts != nil {
		return fmt.Sprintf("%s, %s", Plural(r.Count, "ID"), r.Format)
	}
	return fmt.Sprintf("%s (%s)", r.Subject, r.Format)
}

func (r Report) tally() string {
	count := map[Verdict]int{}
	var expected, mended, unmet int
	for _, c := range r.Checks {
		count[c.Verdict]++
		switch {
		case c.unmet():
			unmet++
		case c.Expected && c.breaks(r.Strict):
			expected++
		case c.Expected && c.Verdict == Pass:
			mended++
		}
	}
	text := fmt.Sprintf("%d passed, %d warned, %d failed, %d skipped", count[Pass], count[Warn], count[Fail], count[Skip])
	if unmet > 0 {
		text += "; " + Plural(unmet, "required check") + " skipped"
	}
	if expected > 0 {
		text += "; " + Plural(expected, "expected failure")
	}
	if mended > 0 {
		text += "; " + Plural(mended, "expected failure") + " now passing"
	}
	if r.Strict {
		text += "; warnings fail the run"
	}
	return text
}

// WriteText writes the report as a table, then each finding with its rule and
// evidence. It uses colour if w is a terminal and NO_COLOR is not set.
func (r Report) WriteText(w io.Writer) error {
	style := terminal.StyleFor(w)
	colors := map[Verdict]terminal.Color{Pass: terminal.Green, Warn: terminal.Yellow, Fail: terminal.Red, Skip: terminal.Dim}
	var table terminal.Table
	var findings strings.Builder
	for _, c := range r.Checks {
		verdict := style.Paint(colors[c.Verdict], string(c.Verdict))
		table.Row(verdict, c.Name, terminal.Escape(c.summary(r.Strict)))
		if c.isFinding() {
			fmt.Fprintf(&findings, "\n%s %s\n%s", verdict, c.Name, c.proof("  "))
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&findings, "\nNote: %s\n", terminal.Escape(note))
	}
	for i, fact := range Facts(r.Origin) {
		if i == 0 {
			findings.WriteString("\n")
		}
		fmt.Fprintf(&findings, "%-9s %s\n", fact[0]+":", terminal.Escape(fact[1]))
	}
	_, err := fmt.Fprintf(w, "%s\n\n%s%s\n%s\n", style.Paint(terminal.Bold, terminal.Escape(r.title())), table.String(), &findings, r.tally())
	return err
}

// proof returns the rule, its source and the evidence as lines.
func (r Result) proof(indent string) string {
	text := fmt.Sprintf("%s%s (%s)\n", indent, r.Rule, r.Source)
	for _, line := range r.Evidence {
		text += indent + "  " + terminal.Escape(line) + "\n"
	}
	return text
}

// WriteMarkdown writes what [Report.WriteText] does, under a second-level heading.
func (r Report) WriteMarkdown(w io.Writer) error {
	var table, findings strings.Builder
	for _, c := range r.Checks {
		fmt.Fprintf(&table, "| %s | %s | %s |\n", c.Verdict, c.Name, markdown(c.summary(r.Strict)))
		if !c.isFinding() {
			continue
		}
		fmt.Fprintf(&findings, "\n**%s %s.** %s (%s)\n", c.Verdict, c.Name, markdown(c.Rule), markdown(c.Source))
		if len(c.Evidence) > 0 {
			findings.WriteString("\n")
		}
		// No text can close a block that is indented, as it could close a fence.
		for _, line := range c.Evidence {
			fmt.Fprintf(&findings, "    %s\n", terminal.Escape(line))
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&findings, "\nNote: %s\n", markdown(note))
	}
	for i, fact := range Facts(r.Origin) {
		if i == 0 {
			findings.WriteString("\n")
		}
		fmt.Fprintf(&findings, "- %s: %s\n", fact[0], markdown(fact[1]))
	}
	_, err := fmt.Fprintf(w, "## %s\n\n%s.\n\n| Verdict | Check | Detail |\n|---|---|---|\n%s%s", markdown(r.title()), r.tally(), &table, &findings)
	return err
}

// markdown keeps text from being read as markup.
func markdown(text string) string {
	var escaped strings.Builder
	for _, c := range terminal.Escape(text) {
		if strings.ContainsRune("\\`*_[]<>|&~#$", c) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(c)
	}
	return escaped.String()
}

// EndTest fails, skips or logs the subtest of a check.
func EndTest(t *testing.T, result Result, strict bool) {
	t.Helper()
	switch summary := result.summary(strict); {
	case result.fails(strict):
		t.Errorf("%s\n%s", summary, result.proof(""))
	case result.isFinding():
		t.Logf("%s: %s\n%s", result.Verdict, summary, result.proof(""))
	case result.Verdict == Skip:
		t.Skip(summary)
	default:
		t.Log(summary)
	}
}
