package stats

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/spectext"
)

// A Report is what "idkit stats --json" prints, so it may only grow.
type Report struct {
	Count      int       `json:"count"`
	Invalid    int       `json:"invalid"`
	Empty      int       `json:"empty"`
	Duplicates int       `json:"duplicates"`
	Findings   []Finding `json:"findings"`
	Formats    []Format  `json:"formats"` // the commonest first
	Nodes      []Node    `json:"nodes"`   // by format, then by number
	Rate       *Rate     `json:"rate,omitempty"`
}

// A Finding is one conclusion in plain words.
type Finding struct {
	Problem bool   `json:"problem"`
	Text    string `json:"text"`
}

// Totals describe the IDs of a format or of a node.
type Totals struct {
	Format        string  `json:"format"`
	Count         int     `json:"count"`
	First         string  `json:"first,omitempty"`
	Last          string  `json:"last,omitempty"`
	Duplicates    int     `json:"duplicates"`
	MaxStepBackMs float64 `json:"max_step_back_ms"`
	MostInTick    int     `json:"most_in_tick,omitempty"` // from one node, if the format has nodes
	BusiestTick   string  `json:"busiest_tick,omitempty"`
}

// A Format describes the IDs of one format.
type Format struct {
	Totals
	Ceiling int        `json:"ceiling,omitempty"` // the most IDs that a node can make in a tick
	Shards  []Sharding `json:"shards,omitempty"`
}

// A Node describes the IDs of one node.
type Node struct {
	Node int `json:"node"`
	Totals
}

// A Sharding says how id % Shards would spread the IDs.
type Sharding struct {
	Shards  int  `json:"shards"`
	Even    bool `json:"even"`
	Fullest int  `json:"fullest"` // the shard that gets Most
	Most    int  `json:"most"`
	Least   int  `json:"least"`
}

// A Rate counts the IDs in equal steps of time, apart from a few far outside them.
type Rate struct {
	From    instant `json:"from"`
	StepMs  int64   `json:"step_ms"`
	Counts  []int   `json:"counts"`
	Earlier int     `json:"earlier"`
	Later   int     `json:"later"`
}

// An instant is a time in Unix microseconds.
type instant int64

func (t instant) String() string { return spectext.FormatTime(time.UnixMicro(int64(t))) }

func (t instant) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// Report sums up what has been read, and ends the survey. It fails if that is no ID.
func (s *Survey) Report() (Report, error) {
	switch {
	case s.count == 0 && s.invalid.count > 0 && s.options.Column != "":
		return Report{}, fmt.Errorf("no IDs found: %s", s.invalid.first)
	case s.count == 0 && s.invalid.count > 0:
		return Report{}, fmt.Errorf("no IDs found: %s; a log needs --scan", s.invalid.first)
	case s.count == 0:
		return Report{}, idlist.ErrEmpty
	}
	report := Report{Count: s.count, Invalid: s.invalid.count, Empty: s.empty.count, Nodes: []Node{}}
	groups := slices.SortedFunc(maps.Values(s.groups), func(a, b *group) int {
		return cmp.Or(b.ids.Len()-a.ids.Len(), cmp.Compare(a.name(), b.name()))
	})
	rate, tick := newHistogram(), time.Duration(0)
	judge := judge{Survey: s}
	for _, g := range groups {
		g.finish()
		sources := slices.SortedFunc(maps.Values(g.sources), func(a, b *source) int { return a.node - b.node })
		all := sum(sources)
		format := Format{Totals: g.totals(all), Ceiling: int(min(math.Round(g.info.Rate*g.info.Tick.Seconds()), math.MaxInt))}
		if g.shards != nil {
			format.Shards = g.shards.spread(format.Count)
		}
		for i := 0; i < len(sources) && g.hasNodes(); i++ {
			report.Nodes = append(report.Nodes, Node{sources[i].node, g.totals(sources[i])})
		}
		report.Formats, report.Duplicates = append(report.Formats, format), report.Duplicates+format.Duplicates
		rate.merge(&g.rate)
		tick = max(tick, g.info.Tick)
		judge.group(g, format, sources, all)
	}
	report.Rate, report.Findings = rate.chart(tick.Microseconds()), judge.finish(report)
	return report, nil
}

func (g *group) name() string {
	switch name := cmp.Or(g.spec.String(), g.spec.Name()); {
	case g.prefix == "":
		return name
	case strings.Contains(name, ":"):
		return name + ",prefix=" + g.prefix
	default:
		return name + ":prefix=" + g.prefix
	}
}

// sum returns the totals of sources as one, with the node of the busiest tick.
func sum(sources []*source) *source {
	all := &source{first: math.MaxInt64, last: math.MinInt64}
	for _, s := range sources {
		all.count, all.duplicates = all.count+s.count, all.duplicates+s.duplicates
		all.first, all.last = min(all.first, s.first), max(all.last, s.last)
		all.steps, all.stepsBack = all.steps+s.steps, all.stepsBack+s.stepsBack
		if s.worst.size() > all.worst.size() {
			all.worst = s.worst
		}
		if s.busiest > all.busiest {
			all.node, all.busiest, all.busiestAt = s.node, s.busiest, s.busiestAt
		}
	}
	return all
}

func (g *group) totals(s *source) Totals {
	totals := Totals{Format: g.name(), Count: s.count, Duplicates: s.duplicates, MaxStepBackMs: float64(s.worst.size()) / millisecond}
	if s.first <= s.last {
		totals.First, totals.Last = instant(s.first).String(), instant(s.last).String()
		totals.MostInTick, totals.BusiestTick = s.busiest, instant(s.busiestAt).String()
	}
	return totals
}
