package bench

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/bench/workload"
)

// A Result is the outcome of one contest.
type Result struct {
	Format  string
	Op      workload.Op
	Timings []Timing // in the order of the contenders
}

// A Timing is one library's cost per ID.
type Timing struct {
	Library string
	Ns      float64
	Least   float64 // Ns in the quickest turn
	Allocs  float64
	Bytes   float64 // allocated
	Tuned   bool    // see workload.Contender
}

// Ours returns idkit's timing.
func (r Result) Ours() Timing { return r.Timings[0] }

// peer returns the fastest peer, or the zero Timing. For spaced calls, that is the
// fastest with its default settings.
func (r Result) peer() (fastest Timing) {
	for _, t := range r.Timings[1:] {
		counts := t.Library != workload.Subject && (!t.Tuned || r.Op.Interval() == 0)
		if counts && (fastest.Library == "" || t.Ns < fastest.Ns) {
			fastest = t
		}
	}
	return fastest
}

// Of returns a library's timing, if it took part.
func (r Result) Of(library string) (Timing, bool) {
	i := slices.IndexFunc(r.Timings, func(t Timing) bool { return t.Library == library })
	if i < 0 {
		return Timing{}, false
	}
	return r.Timings[i], true
}

// A Speed is the time of an operation, beside a peer's if there is one.
type Speed struct {
	Ns     float64 `json:"ns"`
	Allocs float64 `json:"allocs"`
	Peer   string  `json:"peer,omitempty"`
	PeerNs float64 `json:"peer_ns,omitempty"`
	Ratio  float64 `json:"ratio,omitempty"` // PeerNs over Ns
}

// Speed returns idkit's figures beside the fastest peer's.
func (r Result) Speed() Speed { return r.Ours().Against(r.peer()) }

// Against returns t's figures, to two decimal places. The zero Timing means no peer.
func (t Timing) Against(peer Timing) Speed {
	round := func(v float64) float64 { return math.Round(v*100) / 100 }
	speed := Speed{Ns: round(t.Ns), Allocs: round(t.Allocs)}
	if peer.Library != "" && t.Ns > 0 { // a coarse clock can time a short turn at zero
		speed.Peer, speed.PeerNs, speed.Ratio = peer.Library, round(peer.Ns), round(peer.Ns/t.Ns)
	}
	return speed
}

// Results are the outcomes of one run.
type Results []Result

// Find returns the result of one contest, if it was run.
func (rs Results) Find(format string, op workload.Op) (Result, bool) {
	i := slices.IndexFunc(rs, func(r Result) bool { return r.Format == format && r.Op == op })
	if i < 0 {
		return Result{}, false
	}
	return rs[i], true
}

// Formats returns the formats that have a result for one of ops, in order.
func (rs Results) Formats(ops ...workload.Op) []string {
	var formats []string
	for _, r := range rs {
		if slices.Contains(ops, r.Op) && !slices.Contains(formats, r.Format) {
			formats = append(formats, r.Format)
		}
	}
	return formats
}

// Figure writes a time or a ratio with the digits that a run can vouch for.
func Figure(v float64) string {
	switch {
	case v < 0.995:
		return strconv.FormatFloat(v, 'f', 2, 64)
	case v < 9.95:
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	return strconv.FormatFloat(v, 'f', 0, 64)
}

// MarkdownTable writes rows, the first being the headings. The columns that are
// not listed in left hold numbers, and are aligned to the right.
func MarkdownTable(rows [][]string, left ...int) string {
	rule := make([]string, len(rows[0]))
	for i := range rule {
		rule[i] = "---:"
		if slices.Contains(left, i) {
			rule[i] = "---"
		}
	}
	var text strings.Builder
	for _, row := range slices.Concat(rows[:1], [][]string{rule}, rows[1:]) {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return text.String()
}
