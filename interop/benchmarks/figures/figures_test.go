package main

import (
	"encoding/xml"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/bench/workload"
)

// invented has every real contest, with 10 ns for idkit and 30 for each peer,
// except that idkit takes 60 at the lowest rate, 34 through idkit.New and 45 beside the floor.
func invented(t *testing.T) measurements {
	m := measurements{machine: bench.Machine{CPU: "<A&B>", Cores: 2}, latencies: latencySeries(0), throughputs: throughputSeries(0)}
	require.NoError(t, runInTurn(m.latencies))
	require.NoError(t, runInTurn(m.throughputs))
	for _, c := range allContests() {
		result := bench.Result{Format: c.Format, Op: c.Op}
		for _, contender := range c.Contenders {
			result.Timings = append(result.Timings, bench.Timing{Library: contender.Library, Ns: 30, Least: 20})
		}
		result.Timings[0].Ns = 10 + map[workload.Op]float64{workload.Next1PerMs: 50, workload.NextAny: 24, workload.OverFloor: 35}[c.Op]
		result.Timings[0].Least = 28
		m.speeds = append(m.speeds, result)
	}
	return m
}

func TestOnlyTheFiguresAreRewritten(t *testing.T) {
	page, err := os.ReadFile("../../../docs/benchmarks.md")
	require.NoError(t, err)
	sections := invented(t).sections()
	rewritten, err := rewrite(string(page), sections)
	require.NoError(t, err)

	figures := regexp.MustCompile(`(?s)<!-- figures: .*?<!-- end -->`)
	assert.Equal(t, figures.ReplaceAllString(string(page), ""), figures.ReplaceAllString(rewritten, ""))
	assert.Len(t, figures.FindAllString(rewritten, -1), len(sections), "a section would keep old figures")
	assert.Contains(t, rewritten, "| **ulid** | 60 (0.50×) | 10 (3.0×) | 10 (3.0×) | 10 (3.0×) | 10 (3.0×) |  |\n"+
		"| oklog-ulid | *30* | *30* | *30* | *30* | *30* | order, crypto, snapshot |\n")
	assert.Contains(t, rewritten, "| sonyflake | 30 | 30 |  |  |  | time, restart |\n")
	assert.Contains(t, rewritten, "| tsid | 10 | +4 | 10 |")
	assert.Contains(t, rewritten, "; Method 2 10 (3.0×)<sup>a</sup>;")
	assert.Contains(t, rewritten, "\n<sup>a</sup>google-uuid-pool, <sup>b</sup>google-uuid, ")
	assert.Contains(t, sections["floor"], "| Quickest turn | 1.40 | 1.40 | 1.40 | 1.40, missed | 1.40, missed |\n| All turns | 1.50 | ")
	assert.Contains(t, sections["floor"], "The floor is 20.0 ns. Other formats: uuidv4 1.4, ")
	assert.NotContains(t, sections["losses"], workload.Floor)
	assert.Contains(t, sections["losses"], "- xid, rs-xid: 1 a ms\n")
	assert.NotContains(t, sections["losses"], "Parse")
	assert.NotContains(t, sections["losses"], workload.Typed)
}

func TestTheReadmeGetsTheSameTimes(t *testing.T) {
	readme, err := os.ReadFile("../../../README.md")
	require.NoError(t, err)
	rewritten, err := invented(t).rewriteReadme(string(readme))
	require.NoError(t, err)
	assert.Regexp(t, `\n\| ns for an ID at 1 call a millisecond \| 60 \| (30|not measured) \| 30 \|\n`, rewritten)
}

func TestALowerP99IsALoss(t *testing.T) {
	var m measurements
	for i, library := range []string{workload.Ours, rewound, "quicker", "slower"} {
		p99 := []time.Duration{5, 1, 4, 6}[i]
		m.latencies = append(m.latencies, &series[bench.Latency]{labels: []string{"ulid", library}, runs: []bench.Latency{{P99: p99}}})
	}
	assert.Equal(t, "- ulid, quicker: p99\n", m.losses())
}

func TestThePageCoversEveryOperationAndPeer(t *testing.T) {
	tables := strings.Join(slices.Collect(maps.Values(invented(t).sections())), "")
	for _, c := range allContests() {
		assert.NotEmpty(t, headings[c.Op], c.Op)
		assert.True(t, floorLimits[c.Format] == 0 || strings.Contains(tables, " "+headings[c.Op]+" "), "no figure for %s", c.Op)
		for _, peer := range c.Contenders[1:] {
			if peer.Library != workload.Typed && peer.Library != workload.Floor {
				assert.Contains(t, lacks[c.Format], peer.Library, "say what it does not promise")
				assert.True(t, strings.Contains(tables, "\n| "+peer.Library+" |"), "no row for %s", peer.Library)
			}
		}
	}
}

func TestEveryContenderRuns(t *testing.T) {
	for _, c := range allContests() {
		for _, contender := range c.Contenders {
			loop, stop, err := contender.Start()
			require.NoError(t, err)
			assert.NoError(t, loop(3), "%s %s %s", c.Format, c.Op, contender.Library)
			stop()
		}
	}
}

func TestAMissingMarkerIsRefused(t *testing.T) {
	for _, page := range []string{"", "<!-- figures: a -->", "<!-- figures: a --> prose <!-- figures: b --><!-- end -->"} {
		_, err := rewrite(page, map[string]string{"a": ""})
		assert.ErrorContains(t, err, "want <!-- figures: a -->")
	}
}

func TestTheMiddleRunStandsButEveryDuplicateCounts(t *testing.T) {
	m := measurements{
		latencies: []*series[bench.Latency]{{labels: []string{"a", "b"}, runs: []bench.Latency{
			{P99: time.Second}, {P99: time.Microsecond}, {P50: 50, P99: 2 * time.Microsecond, P999: time.Millisecond},
		}}},
		throughputs: []*series[bench.Throughput]{{labels: []string{"a"}, runs: []bench.Throughput{
			{Nodes: 2, PerSecond: 4096e3, Cores: 0.3}, {Nodes: 2, PerSecond: 1, Duplicates: 1}, {Nodes: 2, PerSecond: 8e6},
		}}},
	}
	assert.Contains(t, m.latencyTable(), "| a |  |  | b 0.05/2.0/1000 |")
	assert.Equal(t, "- a, 2 nodes: 50.0% of the ceiling, on 30% of a core, 1 duplicate\n", m.throughputList())
}

func TestChart(t *testing.T) {
	var svg struct {
		Texts []string `xml:"text"`
		Dots  []struct {
			Y float64 `xml:"cy,attr"`
		} `xml:"circle"`
	}
	require.NoError(t, xml.Unmarshal([]byte(invented(t).chart()), &svg))
	assert.Contains(t, svg.Texts, "0.50×")
	assert.Contains(t, svg.Texts[len(svg.Texts)-1], "<A&B>")
	dots := svg.Dots[2:] // after the legend
	require.Len(t, dots, 2*4*len(panels))
	const zero = gridTop + plotTop + plotHeight
	for i, ns := range []float64{30, 60, 30, 10} {
		assert.InDelta(t, ns/100*plotHeight, zero-dots[i].Y, 0.1)
	}
}
