package bench

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
)

func comparison(t *testing.T) Comparison {
	var results Results
	for i, op := range workload.Spaced() {
		ours := Timing{workload.Ours, 200 / float64(int(1)<<i), false}
		results = append(results, Result{"ulid", op, []Timing{ours, {"a", 100, false}}}, Result{"tsid", op, []Timing{ours}})
	}
	c, err := Compare(Machine{CPU: "Zed\x1b", Cores: 1, OS: "linux", Arch: "arm64", Go: "go1.26.0"}, append(results, Results{
		{"ulid", workload.Next, []Timing{{workload.Ours, 40, false}, {"a", 100, false}, {"b", 90, false}}},
		{"ulid", workload.Append, []Timing{{workload.Ours, 4.126, false}, {"a", 2, false}}},
		{"ulid", workload.Parse, []Timing{{workload.Ours, 5, false}, {"a", 100, false}}},
		{"tsid", workload.Next, []Timing{{workload.Ours, 11, false}}},
		{"tsid", workload.Append, []Timing{{workload.Ours, 0.5, false}}},
		{"tsid", workload.Parse, []Timing{{workload.Ours, 9.96, false}}},
	}...))
	require.NoError(t, err)
	return c
}

func TestText(t *testing.T) {
	assert.Equal(t, `Format  Bits  Text  Tick    Last date  Random  Order   Next  ratio  Append  ratio  Parse  ratio
ulid     128    26   1ms  10889-08-02      80  strict    40   2.2x     4.1  0.48x    5.0    20x
`, strings.Join(strings.SplitAfter(comparison(t).Text(terminal.Style{}, 0), "\n")[:2], ""))

	text := comparison(t).Text(terminal.Style{}, 0)
	assert.Regexp(t, `\ntsid .* 11 +- +0.50 +- +10 +-\n`, text)
	assert.Contains(t, text, `
Next  1 a ms  ratio  10 a ms  ratio  100 a ms  ratio  Hot loop  ratio
ulid     200  0.50x      100   1.0x        50   2.0x        40   2.2x
`)
	assert.Contains(t, text, "Peers: b, a.\n")
	assert.Contains(t, text, "1 core, linux/arm64, go1.26.0")
	assert.NotContains(t, text, "\x1b")
}

func TestATerminalGetsBarsThatFit(t *testing.T) {
	for columns, tables := range map[int]int{80: 2, 120: 1} {
		text := comparison(t).Text(terminal.Style{}, columns)
		assert.Equal(t, tables, strings.Count(text, "Format "))
		assert.Contains(t, text, " ████████████████\n")
		assert.Contains(t, text, " ████▍\n")
		for line := range strings.SplitSeq(text, "\n") {
			assert.LessOrEqual(t, terminal.Width(line), columns, line)
		}
	}
}

func TestMarkdown(t *testing.T) {
	assert.Contains(t, comparison(t).Markdown(), `| --- | ---: | ---: | ---: | ---: | ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: |
| ulid | 128 | 26 | 1ms | 10889-08-02 | 80 | strict | 40 | 2.2x | 4.1 | 0.48x | 5.0 | 20x |
`)
}

func TestJSON(t *testing.T) {
	c := comparison(t)
	c.Formats = c.Formats[:1]
	got, err := json.Marshal(c)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"machine": {"cpu": "Zed\u001b", "avx2": false, "cores": 1, "os": "linux", "arch": "arm64", "go": "go1.26.0"},
		"formats": [{
			"format": "ulid", "bits": 128, "text_length": 26, "tick": "1ms", "last_date": "10889-08-02",
			"random_bits": 80, "order": "strict",
			"next": {"ns": 40, "peer": "b", "peer_ns": 90, "ratio": 2.25},
			"append": {"ns": 4.13, "peer": "a", "peer_ns": 2, "ratio": 0.48},
			"parse": {"ns": 5, "peer": "a", "peer_ns": 100, "ratio": 20},
			"spaced": [
				{"calls_per_ms": 1, "ns": 200, "peer": "a", "peer_ns": 100, "ratio": 0.5},
				{"calls_per_ms": 10, "ns": 100, "peer": "a", "peer_ns": 100, "ratio": 1},
				{"calls_per_ms": 100, "ns": 50, "peer": "a", "peer_ns": 100, "ratio": 2}
			]
		}]
	}`, string(got))
}

// JSON cannot hold the infinity that a coarse clock's zero would give.
func TestATimeOfZeroHasNoRatio(t *testing.T) {
	assert.Equal(t, Speed{}, Result{Timings: []Timing{{workload.Ours, 0, false}, {"a", 1, false}}}.Speed())
}

func TestEveryFormatHasTheComparedOperations(t *testing.T) {
	contests, err := Select(nil)
	require.NoError(t, err)
	assert.Len(t, contests, len(comparedOps)*len(workload.Formats()))
}
