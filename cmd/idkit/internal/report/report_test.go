package report

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cmd/idkit/internal/dbbench"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
)

// markedUp stands wherever a user, a server or a library supplies the text.
const markedUp = "</pre><b>*x*|\x1b"

// invented returns a report on ULID and TSID, with a subject in subjectFormat.
func invented(subjectFormat string) Report {
	var results bench.Results
	for i, op := range workload.Compared() {
		ours := bench.Timing{Library: workload.Ours, Ns: 200 / float64(int(1)<<i)}
		ulid := bench.Result{Format: "ulid", Op: op, Timings: []bench.Timing{ours, {Library: "a", Ns: 100}}}
		subject := bench.Timing{Library: workload.Subject, Ns: 400, Allocs: 2}
		switch {
		case op == workload.Parse:
		case subjectFormat == "ulid":
			ulid.Timings = append(ulid.Timings, subject)
		default:
			results = append(results, bench.Result{Format: workload.Subject, Op: op, Timings: []bench.Timing{subject}})
		}
		results = append(results, ulid, bench.Result{Format: "tsid", Op: op, Timings: []bench.Timing{ours}})
	}
	r := New(bench.Machine{CPU: markedUp, Cores: 1, OS: "linux", Arch: "arm64", Go: "go1.26.0"}, results, &Subject{
		Setup: markedUp, Expression: markedUp,
		Conformance: conformance.Report{Format: "ulid", Notes: []string{markedUp}, Checks: []conformance.Result{
			{Name: "sound", Verdict: conformance.Pass}, {Name: "broken", Verdict: conformance.Fail, Detail: markedUp, Evidence: []string{markedUp}},
		}},
	})
	r.Server = &dbbench.Server{URL: markedUp, Version: markedUp, CacheSetting: "shared_buffers", CacheBytes: 16 << 20}
	for i := range r.Formats {
		r.Formats[i].Database = &dbbench.Result{
			Column: "text", Rows: 2000, RowsPerSecond: 123456, IndexBytes: 30 << 20 >> i, FitsCache: i == 1, ReadsPerSecond: 500,
			Growth: []dbbench.Step{{Rows: 1000, RowsPerSecond: 200_000}, {Rows: 2000, RowsPerSecond: 100_000}},
		}
	}
	return r
}

func TestEachRatioStandsBesideItsLibrary(t *testing.T) {
	text := invented("ulid").Text(terminal.Style{}, 0)
	assert.Contains(t, text, `
Next             1 a ms         10 a ms        100 a ms        Hot loop
ulid                200             100              50              25
  your function     400   2.0x      400  4.0x       400  8.0x       400   16x
  a                 100  0.50x      100  1.0x       100  2.0x       100  4.0x
tsid                200             100              50              25
`)
	assert.Contains(t, text, "\nulid         text      123,000     100,000  30 MiB      500\n")
	assert.Contains(t, text, "The index fitted the server's cache for tsid. ")
	assert.Contains(t, text, "Allocations per ID: 2.")
	assert.Contains(t, text, "1 FAIL, 0 WARN, 1 PASS, 0 SKIP.\nFAIL broken: ")
	assert.NotContains(t, text, "\x1b")
}

func TestEachTableOfTimesExplainsItself(t *testing.T) {
	r := invented("ulid")
	for _, table := range []table{r.rates(), r.texts()} {
		assert.Regexp(t, "ns per ID.*A ratio is", strings.Join(table.Notes, " "))
	}
	r.results = slices.DeleteFunc(r.results, func(result bench.Result) bool { return result.Format != "tsid" })
	assert.NotContains(t, r.Text(terminal.Style{}, 0), "A ratio is", "TSID has no peer")
}

func TestTextFitsATerminal(t *testing.T) {
	for line := range strings.SplitSeq(invented("ulid").Text(terminal.Style{}, 80), "\n") {
		assert.LessOrEqual(t, terminal.Width(line), 80, line)
	}
}

func TestMarkdown(t *testing.T) {
	text := invented("ulid").Markdown()
	assert.Contains(t, text, "| **ulid** | 12 | 6.2 |\n| your function | 400 (32x) | - |\n| a | 100 (8.0x) | 100 (16x) |\n")
	assert.Contains(t, text, `Your function is \</pre\>\<b\>\*x\*\|\\x1b.`)
	assert.NotContains(t, text, "<b>")
}

func TestJSON(t *testing.T) {
	r := invented("ulid")
	got, err := json.Marshal(r.Formats[0])
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"format": "ulid", "bits": 128, "text_length": 26, "tick": "1ms", "last_date": "10889-08-02",
		"random_bits": 80, "order": "strict",
		"next": {"ns": 25, "allocs": 0, "peer": "a", "peer_ns": 100, "ratio": 4},
		"append": {"ns": 12.5, "allocs": 0, "peer": "a", "peer_ns": 100, "ratio": 8},
		"parse": {"ns": 6.25, "allocs": 0, "peer": "a", "peer_ns": 100, "ratio": 16},
		"spaced": [
			{"calls_per_ms": 1, "ns": 200, "allocs": 0, "peer": "a", "peer_ns": 100, "ratio": 0.5},
			{"calls_per_ms": 10, "ns": 100, "allocs": 0, "peer": "a", "peer_ns": 100, "ratio": 1},
			{"calls_per_ms": 100, "ns": 50, "allocs": 0, "peer": "a", "peer_ns": 100, "ratio": 2}
		],
		"database": {
			"column": "text", "rows": 2000, "rows_per_second": 123456, "index_bytes": 31457280, "fits_cache": false, "reads_per_second": 500,
			"growth": [{"rows": 1000, "rows_per_second": 200000}, {"rows": 2000, "rows_per_second": 100000}]
		}
	}`, string(got))
	assert.Equal(t, bench.Speed{Ns: 400, Allocs: 2, Peer: workload.Ours, PeerNs: 200, Ratio: 0.5}, r.Subject.Spaced[0].Speed)
	assert.Zero(t, r.Subject.Parse)
}

func TestASubjectOfAnotherFormatHasNoRatio(t *testing.T) {
	r := invented("")
	assert.Len(t, r.Formats, 2)
	assert.Empty(t, r.Subject.Format)
	assert.Equal(t, bench.Speed{Ns: 400, Allocs: 2}, r.Subject.Next)
	assert.Regexp(t, `\nyour function +400 +400 +400 +400\n`, r.Text(terminal.Style{}, 0))
}

func TestThePageStandsAloneAndKeepsTextAsText(t *testing.T) {
	r := invented("ulid")
	r.Subject.Setup += "\n\t\u202e"
	html, err := r.HTML()
	require.NoError(t, err)
	assert.Contains(t, html, "\\x1b\n\t\\u202e")
	assert.NotContains(t, html, "\x1b")
	assert.NotContains(t, html, "<b>")
	assert.Contains(t, html, "&lt;/pre&gt;&lt;b&gt;")
	assert.NotRegexp(t, `ZgotmplZ|NaN|Inf|<script|<link|\b(src|href)=|url\(|@import`, html)
	assert.Regexp(t, `(?s)The formats.*call rate.*primary key.*Odds.*1 in .*n/a.*Conformance.*broken.*sound.*Machine and method`, html)
	assert.Len(t, regexp.MustCompile(`<figure>`).FindAllString(html, -1), 3)
}

func TestChartsAreToScale(t *testing.T) {
	r := invented("ulid")
	rates := r.rateCharts()[0]
	assert.Equal(t, []mark{{150, "10 ns"}, {80, "100 ns"}, {10, "1 µs"}}, rates.YMarks)
	assert.Equal(t, "52,80 127,80 201,80 276,80 ", rates.Lines[2].Path())

	growth := r.growthCharts()[0]
	assert.Equal(t, []mark{{150, "0"}, {80, "100k"}, {10, "200k"}}, growth.YMarks)
	assert.Equal(t, "164,10 276,80 ", growth.Lines[0].Path())
}
