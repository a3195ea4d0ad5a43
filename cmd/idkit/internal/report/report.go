// Package report sets formats side by side, for idkit bench: as text, Markdown, JSON or
// a web page.
package report

import (
	"slices"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/cmd/idkit/internal/dbbench"
	"github.com/idkit/idkit/conformance"
	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// A Report is the outcome of one run. Its JSON is the command's.
type Report struct {
	Version string          `json:"version"` // idkit's
	Date    string          `json:"date"`
	Machine bench.Machine   `json:"machine"`
	Server  *dbbench.Server `json:"server,omitempty"`
	Formats []Format        `json:"formats"`
	Subject *Subject        `json:"subject,omitempty"`

	results bench.Results
}

// A Format has one format's facts and figures.
type Format struct {
	Name       string  `json:"format"`
	Bits       int     `json:"bits"`
	TextLength int     `json:"text_length"`
	Tick       string  `json:"tick,omitempty"`
	LastDate   string  `json:"last_date,omitempty"`
	RandomBits int     `json:"random_bits"`
	Order      string  `json:"order"`
	Ceiling    float64 `json:"ceiling,omitempty"` // IDs a second from one node
	Speeds
	Database *dbbench.Result `json:"database,omitempty"`

	spec idkit.Spec
}

// A Subject is the user's own function.
type Subject struct {
	Setup      string `json:"setup,omitempty"`
	Expression string `json:"expression"`
	// Format is the format of its IDs, if that was timed too. The peer in its speeds is then idkit.
	Format string `json:"format,omitempty"`
	Speeds
	Conformance conformance.Report `json:"conformance"`
	Notes       []string           `json:"notes,omitempty"`
}

// Speeds are the costs of one library's operations.
type Speeds struct {
	Next   bench.Speed   `json:"next"`
	Append bench.Speed   `json:"append"`
	Parse  bench.Speed   `json:"parse,omitzero"`
	Spaced []SpacedSpeed `json:"spaced"`
}

// A SpacedSpeed is the speed of Next when its calls are evenly spaced.
type SpacedSpeed struct {
	CallsPerMs int `json:"calls_per_ms"`
	bench.Speed
}

func speedsOf(speed func(workload.Op) bench.Speed) Speeds {
	s := Speeds{Next: speed(workload.Next), Append: speed(workload.Append), Parse: speed(workload.Parse)}
	for _, op := range workload.Spaced() {
		s.Spaced = append(s.Spaced, SpacedSpeed{op.PerMillisecond(), speed(op)})
	}
	return s
}

// New joins the results of the contests of [workload.Select] with each format's facts.
// It fills in the format and the speeds of subject, which may be nil.
func New(machine bench.Machine, results bench.Results, subject *Subject) Report {
	r := Report{Machine: machine, Subject: subject, results: results}
	for _, name := range results.Formats(workload.Next) {
		if _, ok := r.timing(name, workload.Next, workload.Subject); ok && subject != nil {
			r.describeSubject(name)
		}
		if name == workload.Subject {
			continue
		}
		spec := idkit.MustParseSpec(name)
		info := spec.Info()
		format := Format{
			Name: name, Bits: info.Bits, TextLength: info.TextLength, RandomBits: info.RandomBits,
			Order: info.Order.String(), Ceiling: info.Rate, spec: spec,
			Speeds: speedsOf(func(op workload.Op) bench.Speed {
				result, _ := results.Find(name, op)
				return result.Speed()
			}),
		}
		if info.Tick > 0 {
			format.Tick, format.LastDate = info.Tick.String(), info.End.Format(time.DateOnly)
		}
		r.Formats = append(r.Formats, format)
	}
	return r
}

func (r Report) describeSubject(format string) {
	if format != workload.Subject {
		r.Subject.Format = format
	}
	r.Subject.Speeds = speedsOf(func(op workload.Op) bench.Speed {
		theirs, _ := r.timing(format, op, workload.Subject)
		ours, _ := r.timing(format, op, workload.Ours)
		return theirs.Against(ours)
	})
}

func (r Report) timing(format string, op workload.Op, library string) (bench.Timing, bool) {
	result, _ := r.results.Find(format, op)
	return result.Of(library)
}

// libraries returns the libraries that were timed for a format in any of ops: first idkit,
// then the subject, then the peers.
func (r Report) libraries(format string, ops []workload.Op) (names []string) {
	for _, op := range ops {
		result, _ := r.results.Find(format, op)
		for _, t := range result.Timings {
			switch {
			case slices.Contains(names, t.Library):
			case t.Library == workload.Subject:
				names = slices.Insert(names, min(len(names), 1), t.Library)
			default:
				names = append(names, t.Library)
			}
		}
	}
	return names
}
