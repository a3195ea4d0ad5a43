package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/cmd/idkit/internal/plan"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
)

// A table is a section of the report as text, Markdown or a web page. Each of those escapes
// the table's text in its own way.
type table struct {
	Headings []string
	Words    []int // the columns that hold words; the others hold numbers
	Rows     []row
	Notes    []string
}

type row struct {
	Kind  rowKind
	Cells []cell
}

// A rowKind is also the row's class in the web page.
type rowKind string

const (
	formatRow  rowKind = "format"
	peerRow    rowKind = "peer"
	subjectRow rowKind = "subject"
)

type cell struct {
	Text  string
	Ratio float64 // this row's time over idkit's, or 0
	Bar   float64 // the value as a part of its column's highest, or 0
}

// subjectName stands in tables for the user's expression, which may be long.
const subjectName = "your function"

func (t *table) add(texts ...string) {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	t.Rows = append(t.Rows, row{formatRow, cells})
}

func (r Report) facts() table {
	t := table{Headings: []string{"Format", "Bits", "Text", "Tick", "Last date", "Random", "Order"}, Words: []int{0, 6}}
	for _, f := range r.Formats {
		t.add(f.Name, strconv.Itoa(f.Bits), strconv.Itoa(f.TextLength), cmp.Or(f.Tick, "-"), cmp.Or(f.LastDate, "-"), strconv.Itoa(f.RandomBits), f.Order)
	}
	return t
}

// rateOps are the call rates of Next, from the lowest up.
func rateOps() []workload.Op { return append(workload.Spaced(), workload.Next) }

func heading(op workload.Op) string {
	if op.Interval() > 0 {
		return fmt.Sprintf("%d a ms", op.PerMillisecond())
	}
	return map[workload.Op]string{workload.Next: "Hot loop", workload.Append: "Append", workload.Parse: "Parse"}[op]
}

func (r Report) rates() table {
	t := r.speeds("Next", rateOps())
	t.Notes = slices.Insert(t.Notes, 0, "One goroutine makes 1, 10 or 100 calls a millisecond. In a hot loop it does not pause.")
	for _, f := range r.Formats {
		if f.Ceiling > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("A %s node makes at most %s IDs a second; idkit and its peers are timed without the cap.", f.Name, terminal.Grouped(f.Ceiling)))
		}
	}
	if s := r.Subject; s != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("Your function is %s. Allocations per ID: %v.", s.Expression, s.Next.Allocs))
		t.Notes = append(t.Notes, s.Notes...)
		if slices.ContainsFunc(r.Formats, func(f Format) bool { return f.Name == s.Format && f.Ceiling > 0 }) {
			t.Notes = append(t.Notes, "Your function keeps its own cap, so its hot loop may time the wait for the next tick.")
		}
	}
	return t
}

func (r Report) texts() table {
	return r.speeds("Text", []workload.Op{workload.Append, workload.Parse})
}

// speeds has a row for each format, and under it one for each other library.
func (r Report) speeds(title string, ops []workload.Op) table {
	t := table{Headings: []string{title}, Words: []int{0}, Notes: []string{"Times are in ns per ID. A format's own row is idkit's."}}
	for _, op := range ops {
		t.Headings = append(t.Headings, heading(op))
	}
	for _, format := range r.results.Formats(ops...) {
		for _, library := range r.libraries(format, ops) {
			kind, name := describeLibrary(library)
			switch {
			case format == workload.Subject:
				kind = formatRow // the subject's format was not timed, so its row is under none
			case kind == formatRow:
				name = format
			}
			cells := []cell{{Text: name}}
			for _, op := range ops {
				cells = append(cells, r.speedCell(format, op, library))
			}
			t.Rows = append(t.Rows, row{kind, cells})
		}
	}
	if slices.ContainsFunc(t.Rows, func(r row) bool { return r.Kind != formatRow }) {
		t.Notes[0] += " A ratio is that row's time over idkit's: above 1, idkit is faster."
	}
	return t
}

func describeLibrary(library string) (kind rowKind, name string) {
	switch library {
	case workload.Ours:
		return formatRow, library
	case workload.Subject:
		return subjectRow, subjectName
	}
	return peerRow, library
}

func (r Report) speedCell(format string, op workload.Op, library string) cell {
	timing, ok := r.timing(format, op, library)
	if !ok {
		return cell{Text: "-"}
	}
	c := cell{Text: bench.Figure(timing.Ns)}
	if ours, _ := r.timing(format, op, workload.Ours); library != workload.Ours {
		c.Ratio = ours.Against(timing).Ratio
	}
	return c
}

func (r Report) database() table {
	t := table{Headings: []string{"Primary key", "Column", "Inserts/s", "Last tenth", "Index", "Reads/s"}, Words: []int{0, 1}}
	var values [][]float64
	var cached []string
	highest := []float64{1, 1, 1, 1}
	for _, f := range r.Formats {
		d := f.Database
		v := []float64{d.RowsPerSecond, d.Growth[len(d.Growth)-1].RowsPerSecond, float64(d.IndexBytes), d.ReadsPerSecond}
		t.add(f.Name, d.Column, rough(v[0]), rough(v[1]), size(d.IndexBytes), rough(v[3]))
		values = append(values, v)
		for i := range v {
			highest[i] = max(highest[i], v[i])
		}
		if d.FitsCache {
			cached = append(cached, f.Name)
		}
	}
	for n, v := range values {
		for i := range v {
			t.Rows[n].Cells[2+i].Bar = v[i] / highest[i]
		}
	}
	t.Notes = []string{fmt.Sprintf("%s at %s, with %s rows in each table and %s of %s.",
		r.Server.Version, r.Server.URL, terminal.Grouped(float64(r.Formats[0].Database.Rows)), size(r.Server.CacheBytes), r.Server.CacheSetting)}
	t.Notes = append(t.Notes, "Last tenth is the rate of the last tenth of the inserts. Reads fetch recent rows by key.")
	if len(cached) > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf(
			"The index fitted the server's cache for %s. That hides the cost of random keys; more rows would show it.", strings.Join(cached, ", ")))
	}
	return t
}

// rough writes a rate with three significant digits, since runs differ by more than that.
func rough(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 2, 64), 64)
	return terminal.Grouped(rounded)
}

func size(bytes int64) string {
	v, units := float64(bytes)/1024, []string{"KiB", "MiB", "GiB"}
	for ; v >= 1000 && len(units) > 1; units = units[1:] {
		v /= 1024
	}
	return bench.Figure(v) + " " + units[0]
}

const oddsYears = 10

func (r Report) odds() table {
	t := table{Headings: []string{"Format"}, Words: []int{0}}
	rates := []float64{100, 10_000, 1_000_000}
	for _, rate := range rates {
		t.Headings = append(t.Headings, terminal.Grouped(rate)+" IDs/s")
	}
	t.Notes = []string{fmt.Sprintf("The chance of any duplicate in %d years, in the worst case: every ID comes from a generator of its own.", oddsYears)}
	for _, f := range r.Formats {
		texts := []string{f.Name}
		for _, rate := range rates {
			if odds, ok := plan.Odds(f.spec, rate, oddsYears); ok {
				texts = append(texts, plan.SpellOdds(odds))
			} else {
				texts, t.Notes = append(texts, plan.NoOdds), append(t.Notes[:1], plan.WhyNoOdds)
			}
		}
		t.add(texts...)
	}
	return t
}

// verdictOrder puts first what a reader must see.
var verdictOrder = []conformance.Verdict{conformance.Fail, conformance.Warn, conformance.Pass, conformance.Skip}

// checks returns the subject's results with any of the verdicts, in their order.
func (s Subject) checks(verdicts ...conformance.Verdict) (checks []conformance.Result) {
	for _, verdict := range verdicts {
		checks = append(checks, slices.DeleteFunc(slices.Clone(s.Conformance.Checks), func(c conformance.Result) bool { return c.Verdict != verdict })...)
	}
	return checks
}

// tally counts the subject's verdicts.
func (s Subject) tally() string {
	var counts []string
	for _, verdict := range verdictOrder {
		counts = append(counts, fmt.Sprint(len(s.checks(verdict)), " ", verdict))
	}
	return fmt.Sprintf("Your function, judged as %s: %s.", s.Conformance.Format, strings.Join(counts, ", "))
}

// findings returns the tally, and a line for each warning and failure.
func (s Subject) findings() []string {
	lines := []string{s.tally()}
	for _, c := range s.checks(conformance.Fail, conformance.Warn) {
		lines = append(lines, fmt.Sprintf("%s %s: %s", c.Verdict, c.Name, c.Detail))
	}
	return lines
}
