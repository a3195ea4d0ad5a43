//go:build integration

package scorecard

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/judge"
	"github.com/idkit/idkit/internal/judge/driver"
)

var (
	all   = flag.Bool("all", false, "run every entry of the scorecard or the corpus, and not a sample")
	write = flag.Bool("write", false, "run every entry, and rewrite the scorecard")
)

const dataFile = "../../docs/scorecard.json"

// A row is an entry's result, as the data file holds it.
type row struct {
	ID       string `json:"id"`
	Language string `json:"language"`
	Library  string `json:"library"`
	Version  string `json:"version,omitempty"`
	Call     string `json:"call,omitempty"`
	Setup    string `json:"setup,omitempty"`
	Next     string `json:"next,omitempty"`
	Parse    string `json:"parse,omitempty"`
	Claims   string `json:"claims,omitempty"`
	Date     string `json:"date"`
	conformance.Report
}

func readRows(t *testing.T) (rows []row) {
	data, err := os.ReadFile(dataFile)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &rows))
	return rows
}

func (r row) verdicts() map[string]string {
	verdicts := map[string]string{"format": r.Format, "method": r.Method}
	for _, result := range r.Checks {
		verdicts[result.Name] = string(result.Verdict)
	}
	return verdicts
}

func (e entry) run(t *testing.T) row {
	language := languageOf(e.id)
	r := row{
		ID: e.id, Language: runtimes[language].title, Library: cmp.Or(knownAs[e.library], e.library), Version: e.version(t),
		Call: e.call, Setup: e.setup, Next: e.next, Parse: e.parse, Claims: (e.claims | e.subject.Claims).String(),
	}
	if e.next == "" {
		r.Report = judge.CheckInTest(t, judge.Subject(e.subject))
	} else {
		var err error
		r.Report, err = judge.CheckExpression(t.Context(), driver.Code{
			Language: language, Setup: e.setup, Next: e.next, Parse: e.parse, Program: runtimes[language].program, Env: slices.Concat(runtimes[language].env, e.env),
		}, &judge.DriverOptions{Format: e.format, Claims: e.claims, Serial: e.serial})
		require.NoError(t, err)
	}
	if r.Origin != nil {
		r.Date = r.Origin.Date.Format(time.DateOnly)
	}
	r.Subject, r.Origin = "", nil // the row says the same
	return r
}

func TestScorecard(t *testing.T) {
	needLibraries(t)
	entries := append(goEntries(t), foreignEntries...)
	var mu sync.Mutex
	rows := map[string]row{}
	for _, r := range readRows(t) {
		rows[r.ID] = r
	}
	changed := false
	if *write {
		// An entry that -run leaves out keeps its row.
		t.Cleanup(func() {
			if !changed { // as in a process that the suite has started for one errand
				return
			}
			var kept []row
			for _, e := range entries {
				if r, ok := rows[e.id]; ok {
					kept = append(kept, r)
				}
			}
			writeScorecard(t, kept)
		})
	}
	for _, e := range entries {
		if !e.sample && !*all && !*write {
			continue
		}
		t.Run(e.id, func(t *testing.T) {
			if e.next != "" { // linked libraries share package-level generators
				t.Parallel()
			}
			got := e.run(t)
			mu.Lock()
			defer mu.Unlock()
			if *write {
				rows[e.id], changed = got, true
				return
			}
			want := rows[e.id].verdicts()
			if !assert.Equal(t, want, got.verdicts(), "the verdicts are not those of docs/scorecard.json") {
				t.Logf("%+v", slices.DeleteFunc(got.Checks, func(r conformance.Result) bool { return string(r.Verdict) == want[r.Name] }))
			}
		})
	}
}

func writeScorecard(t *testing.T, rows []row) {
	data, err := json.MarshalIndent(rows, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dataFile, append(data, '\n'), 0o644))
	for path, text := range views(t, rows) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func TestScorecardIsCurrent(t *testing.T) {
	rows := readRows(t)
	for path, want := range views(t, rows) {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got), "%s does not show docs/scorecard.json", path)
	}
	entries := append(goEntries(t), foreignEntries...)
	require.Len(t, rows, len(entries))
	for i, e := range entries {
		assert.Equal(t, e.id, rows[i].ID)
		if e.library != languageOf(e.id) { // a runtime's version is the machine's
			assert.Equal(t, e.version(t), rows[i].Version, "run scripts/scorecard -run TestScorecard/%s", e.id)
		}
	}
}
