package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
	"github.com/idkit/idkit/snowflake"
)

var headings = map[workload.Op]string{
	workload.Next1PerMs:    "1 a ms",
	workload.Next10PerMs:   "10 a ms",
	workload.Next100PerMs:  "100 a ms",
	workload.Next:          "Hot loop",
	workload.OverFloor:     "Over the floor",
	workload.NextParallel:  "All cores",
	workload.Fill:          "`Fill`",
	workload.NextAny:       "Through `idkit.New`",
	workload.New:           "`New`",
	workload.NewParallel:   "`New`, all cores",
	workload.NewString:     "`New`, as text",
	workload.NextMethod2:   "Method 2",
	workload.NextMethod3:   "Method 3",
	workload.Append:        "`AppendText`",
	workload.AppendBulk:    "Bulk text",
	workload.String:        "`String`",
	workload.Parse:         "`Parse`",
	workload.MarshalJSON:   "To JSON",
	workload.UnmarshalJSON: "From JSON",
}

// rewrite puts each section between its markers in page.
func rewrite(page string, sections map[string]string) (string, error) {
	const end = "<!-- end -->"
	for name, text := range sections {
		start := "<!-- figures: " + name + " -->"
		before, rest, _ := strings.Cut(page, start)
		old, after, found := strings.Cut(rest, end)
		// Without its own end, a section would swallow the prose up to the next one's.
		if !found || strings.Contains(old, "<!--") {
			return "", fmt.Errorf("want %s and then %s", start, end)
		}
		page = before + start + "\n\n" + text + "\n" + end + after
	}
	return page, nil
}

var (
	rateOps    = append(workload.Spaced(), workload.Next, workload.NextParallel)
	matrixOps  = []workload.Op{workload.Fill, workload.NextAny, workload.Append, workload.String, workload.Parse, workload.MarshalJSON, workload.UnmarshalJSON}
	variantOps = []workload.Op{workload.New, workload.NewParallel, workload.NewString, workload.NextMethod2, workload.NextMethod3, workload.AppendBulk}
)

func (m measurements) sections() map[string]string {
	var peers footnotes
	matrix, list := m.matrix(&peers), m.list(&peers)
	return map[string]string{
		"machine":    fmt.Sprintf("Machine: %v.\n", m.machine),
		"rates":      m.rateTable(),
		"floor":      m.floorTable(),
		"operations": matrix + "\n" + list + "\n" + peers.String(),
		"losses":     m.losses(),
		"ceiling":    m.throughputList(),
		"latency":    m.latencyTable(),
	}
}

// footnotes name the peer of each ratio, where a table has no room for it.
type footnotes []string

func (f *footnotes) mark(peer string) string {
	if !slices.Contains(*f, peer) {
		*f = append(*f, peer)
	}
	return fmt.Sprintf("<sup>%c</sup>", 'a'+slices.Index(*f, peer))
}

func (f footnotes) String() string {
	var notes []string
	for _, peer := range f {
		notes = append(notes, f.mark(peer)+peer)
	}
	return strings.Join(notes, ", ") + "\n"
}

// floorLimits are the most that Next may take in a hot loop, over the floor.
var floorLimits = map[string]float64{"snowflake": 1.3, "tsid": 1.3, "uuidv7": 1.75, "ulid": 1.75, "ksuid": 2}

// floorTable has a column for each format that has a limit, and a list of the others. The
// limits are for a core of one's own, so they apply to the quickest turns: on a virtual machine
// another guest may be using the core's second thread during any of the rest.
func (m measurements) floorTable() string {
	rows := [][]string{{headings[workload.OverFloor]}, {"Our limit"}, {"Quickest turn"}, {"All turns"}}
	var floors []float64
	var others []string
	for _, format := range m.speeds.Formats(workload.OverFloor) {
		result, _ := m.speeds.Find(format, workload.OverFloor)
		floor, _ := result.Of(workload.Floor)
		floors = append(floors, floor.Least)
		over := result.Ours().Least / floor.Least
		limit, limited := floorLimits[format]
		if !limited {
			others = append(others, format+" "+bench.Figure(over))
			continue
		}
		cell := fmt.Sprintf("%.2f", over)
		if over > limit {
			cell += ", missed"
		}
		for i, text := range []string{format, fmt.Sprint(limit), cell, fmt.Sprintf("%.2f", result.Ours().Ns/floor.Ns)} {
			rows[i] = append(rows[i], text)
		}
	}
	slices.Sort(floors)
	return fmt.Sprintf("%s\nThe floor is %.1f ns. Other formats: %s.\n", bench.MarkdownTable(rows, 0), floors[len(floors)/2], strings.Join(others, ", "))
}

// mainFormats returns the formats that have any of ops and a limit. For the others, the
// page has only Next and the losses.
func (m measurements) mainFormats(ops []workload.Op) []string {
	return slices.DeleteFunc(m.speeds.Formats(ops...), func(format string) bool { return floorLimits[format] == 0 })
}

// rateTable has a row for each format's Next, and under it one for each of its peers.
func (m measurements) rateTable() string {
	rows := [][]string{append(headingRow(rateOps), "Lacks")}
	for _, format := range m.speeds.Formats(rateOps...) {
		if floorLimits[format] == 0 && lacks[format] == nil {
			continue // neither a main format nor one with a peer
		}
		rows = append(rows, append(m.row("**"+format+"**", format, rateOps, func(string) string { return "" }), ""))
		slowest, _ := m.speeds.Find(format, rateOps[0]) // every peer can run at the lowest rate
		for _, peer := range slowest.Timings[1:] {
			row := []string{peer.Library}
			for _, op := range rateOps {
				row = append(row, m.peerCell(format, op, peer.Library))
			}
			rows = append(rows, append(row, lacks[format][peer.Library]))
		}
	}
	return bench.MarkdownTable(rows, 0, len(rateOps)+1)
}

// peerCell is in italics for the peer that sets the ratio.
func (m measurements) peerCell(format string, op workload.Op, library string) string {
	result, _ := m.speeds.Find(format, op)
	t, ok := result.Of(library)
	switch {
	case !ok:
		return ""
	case result.Speed().Peer == library:
		return "*" + bench.Figure(t.Ns) + "*"
	}
	return bench.Figure(t.Ns)
}

// list has a line for each format that has any of variantOps, as few do.
func (m measurements) list(peers *footnotes) string {
	var text strings.Builder
	for _, format := range m.mainFormats(variantOps) {
		var items []string
		for _, op := range variantOps {
			if cell := m.cell(format, op, peers.mark); cell != "" {
				items = append(items, headings[op]+" "+cell)
			}
		}
		fmt.Fprintf(&text, "- %s: %s\n", format, strings.Join(items, "; "))
	}
	return text.String()
}

// matrix has a row for each format and a column for each of matrixOps.
func (m measurements) matrix(peers *footnotes) string {
	rows := [][]string{headingRow(matrixOps)}
	for _, format := range m.mainFormats(matrixOps) {
		rows = append(rows, m.row(format, format, matrixOps, peers.mark))
	}
	return bench.MarkdownTable(rows, 0)
}

func headingRow(ops []workload.Op) []string {
	row := []string{"Format"}
	for _, op := range ops {
		row = append(row, headings[op])
	}
	return row
}

func (m measurements) row(label, format string, ops []workload.Op, mark func(peer string) string) []string {
	row := []string{label}
	for _, op := range ops {
		row = append(row, m.cell(format, op, mark))
	}
	return row
}

func (m measurements) cell(format string, op workload.Op, mark func(peer string) string) string {
	result, ok := m.speeds.Find(format, op)
	if !ok {
		return ""
	}
	switch speed := result.Speed(); {
	case op == workload.NextAny:
		return fmt.Sprintf("%+.0f", speed.Ns-speed.PeerNs)
	case speed.Peer == "":
		return bench.Figure(speed.Ns)
	default:
		return fmt.Sprintf("%s (%s×)%s", bench.Figure(speed.Ns), bench.Figure(speed.Ratio), mark(speed.Peer))
	}
}

// losses lists every contest that a peer won, at any setting, and every p99 below ours.
func (m measurements) losses() string {
	var lines []string
	lose := func(format, winner, contest string) {
		start := fmt.Sprintf("- %s, %s: ", format, winner)
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) }); i >= 0 {
			lines[i] += "; " + contest
		} else {
			lines = append(lines, start+contest)
		}
	}
	for _, r := range m.speeds {
		winner := slices.MinFunc(r.Timings, func(a, b bench.Timing) int { return cmp.Compare(a.Ns, b.Ns) })
		if r.Op != workload.OverFloor && r.Op != workload.NextAny && winner.Library != workload.Ours {
			lose(r.Format, winner.Library, headings[r.Op])
		}
	}
	ours := map[string]time.Duration{}
	for _, s := range m.latencies { // idkit comes first in each format
		switch format, library, p99 := s.labels[0], s.labels[1], middleLatency(s).P99; {
		case library == workload.Ours:
			ours[format] = p99
		case library != rewound && p99 < ours[format]:
			lose(format, library, "p99")
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "No peer was faster in this run.") + "\n"
}

func middleLatency(s *series[bench.Latency]) bench.Latency {
	return s.middle(func(l bench.Latency) float64 { return float64(l.P99) })
}

func (m measurements) throughputList() string {
	var text strings.Builder
	for _, s := range m.throughputs {
		run := s.middle(func(t bench.Throughput) float64 { return t.PerSecond })
		ceiling := snowflake.Twitter().Rate() * float64(run.Nodes)
		fmt.Fprintf(&text, "- %s, %s: %.1f%% of the ceiling", s.labels[0], terminal.Plural(run.Nodes, "node"), 100*run.PerSecond/ceiling)
		if run.Cores > 0 {
			fmt.Fprintf(&text, ", on %.0f%% of a core", 100*run.Cores)
		}
		if run.Nodes > 1 {
			duplicates := 0
			for _, each := range s.runs {
				duplicates += each.Duplicates
			}
			text.WriteString(", " + terminal.Plural(duplicates, "duplicate"))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// latencyTable has a row for each format.
func (m measurements) latencyTable() string {
	micros := func(d time.Duration) string { return bench.Figure(float64(d) / float64(time.Microsecond)) }
	rows := [][]string{{"Format", workload.Ours, "Rewound", "Peers"}}
	for _, s := range m.latencies {
		format, library := s.labels[0], s.labels[1]
		if rows[len(rows)-1][0] != format {
			rows = append(rows, []string{format, "", "", ""})
		}
		run := middleLatency(s)
		row, cell := rows[len(rows)-1], micros(run.P50)+"/"+micros(run.P99)+"/"+micros(run.P999)
		switch library {
		case workload.Ours:
			row[1] = cell
		case rewound:
			row[2] = cell
		default:
			row[3] = strings.TrimPrefix(row[3]+"; "+library+" "+cell, "; ")
		}
	}
	return bench.MarkdownTable(rows, 0, 1, 2, 3)
}
