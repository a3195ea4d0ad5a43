package stats

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/marshal"
	"github.com/idkit/idkit/internal/listcheck"
	"github.com/idkit/idkit/internal/spectext"
	"github.com/idkit/idkit/internal/terminal"
)

var (
	twitter = idkit.MustParseSpec("snowflake")
	start   = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
)

func snowflake(ms, node, sequence int) uint64 {
	return uint64(start.UnixMilli()+int64(ms)-twitter.Info().Epoch.UnixMilli())<<22 | uint64(node)<<12 | uint64(sequence)
}

func list[T any](values ...T) string {
	var text strings.Builder
	for _, value := range values {
		fmt.Fprintln(&text, value)
	}
	return text.String()
}

func survey(t *testing.T, options Options, inputs ...string) Report {
	t.Helper()
	s := New(options)
	for i, input := range inputs {
		require.NoError(t, s.Read(fmt.Sprint("f", i), strings.NewReader(input)))
	}
	report, err := s.Report()
	require.NoError(t, err)
	return report
}

func problems(r Report) (text string) {
	for _, f := range r.Findings {
		if f.Problem {
			text += f.Text + "\n"
		}
	}
	return text
}

func formatCounts(r Report) map[string]int {
	counts := map[string]int{}
	for _, f := range r.Formats {
		counts[f.Format] = f.Count
	}
	return counts
}

func TestTheNodesAtFaultAreNamed(t *testing.T) {
	var ids []uint64
	for ms := range 3000 {
		ids = append(ids, snowflake(ms, 1, 0), snowflake(ms, 7, 0))
		if ms%100 == 0 {
			ids = append(ids, snowflake(ms, 7, 0))
		}
		if ms < 2000 {
			ids = append(ids, snowflake(ms, 300, 0))
		} else {
			ids = append(ids, snowflake(ms-251, 300, 1))
		}
	}
	report := survey(t, Options{}, list(ids...))
	assert.Regexp(t, `^Node 7 has 30 duplicates .* probably shared by two processes\.\n`+
		`The clock of node 300 went back by 250 ms at 2024-05-01T12:00:01.999Z \(f0, line 6024\)\.\n`+
		`id % n would spread unevenly for n = 2, 4,`, problems(report))
	require.Len(t, report.Nodes, 3)
	assert.Equal(t, Node{300, Totals{
		Format: "snowflake", Count: 3000, First: "2024-05-01T12:00:00.000Z", Last: "2024-05-01T12:00:02.748Z",
		MaxStepBackMs: 250, MostInTick: 2, BusiestTick: "2024-05-01T12:00:01.749Z",
	}}, report.Nodes[2])

	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	assert.Regexp(t, `(?s)^9,030 IDs\n\n! Node 7 .*\n +7 +3,030 +30 +0 .*IDs in each 200 ms.*█`, text.String())
}

// The reference keeps every ID in maps.
func TestTotalsAgreeWithAPlainCount(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"snowflake", "sonyflake", "tsid:nodebits=3", "yitter", "baidu"} {
		spec := idkit.MustParseSpec(name)
		type tally struct {
			Totals
			previous time.Time
			ticks    map[time.Time]int
		}
		want, seen, texts := map[int]*tally{}, map[idkit.ID]bool{}, []string{}
		for i := range 3000 {
			at := start.Add(time.Duration(i/10-rng.IntN(3)) * spec.Info().Tick)
			node := rng.IntN(8)
			id := compose(t, spec, at, node, rng.IntN(4))
			if want[node] == nil {
				want[node] = &tally{ticks: map[time.Time]int{}}
			}
			w := want[node]
			if w.Count++; seen[id] {
				w.Duplicates++
			}
			w.MaxStepBackMs = max(w.MaxStepBackMs, float64(w.previous.Sub(at).Milliseconds()))
			w.ticks[at]++
			seen[id], w.previous, w.MostInTick = true, at, max(w.MostInTick, w.ticks[at])
			texts = append(texts, id.String())
		}
		report := survey(t, Options{Spec: spec}, list(texts...))
		require.Len(t, report.Nodes, len(want), name)
		for _, got := range report.Nodes {
			got.Format, got.First, got.Last, got.BusiestTick = "", "", "", ""
			assert.Equal(t, want[got.Node].Totals, got.Totals, "%s, node %d", name, got.Node)
		}
		charted := report.Rate.Earlier + report.Rate.Later
		for _, count := range report.Rate.Counts {
			charted += count
		}
		assert.Equal(t, len(texts), charted)
	}
}

// compose puts node in the last of the layout's node fields.
func compose(t *testing.T, spec idkit.Spec, at time.Time, node, sequence int) idkit.ID {
	lowest, _, err := spec.Bounds(at, at)
	require.NoError(t, err)
	b, fields := lowest.Bytes(), spec.Info().Fields
	low := node<<fields[len(fields)-1].Bits | sequence
	if fields[1].Name == "sequence" {
		low = sequence<<fields[2].Bits | node
	}
	for i := 7; low > 0; i, low = i-1, low>>8 {
		b[i] |= byte(low)
	}
	id, err := spec.FromBytes(b)
	require.NoError(t, err)
	return id
}

func TestMixedFormats(t *testing.T) {
	const v7, v4, inUUID = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f", "919108f7-52d1-4320-9bac-f847db4148a8", "01933b98-7e9f-bde4-2a24-7c603489e802"
	for input, want := range map[string]map[string]int{
		list(v7, v4, v7): {"uuidv7": 2, "uuidv4": 1},
		list(inUUID, inUUID, inUUID, "01933b98-7e9f-4de4-aa24-7c603489e802", v4):            {"ulid": 4, "uuidv4": 1},
		list("-MwY3ZqVabc_def-gh1j", "-MwY3ZqVabc_def-gh2j", "9m4e2mr0ui3e8a215n4g"):        {"pushid": 2, "xid": 1},
		list("07W8YWHP00KZY", "3l6oveex3ii2l", "07W8YWHP00KZZ"):                             {"tsid": 2, "tid": 1},
		list("org_01FWHE4YDGFK1SHH6W1G60EECF", "0x55f14312c7447c3da7051b26", "17"):          {"ulid": 1, "objectid": 1, "number": 1},
		list("user_01h455vb4pex5vsknk084sn02q", "team_01h455vb4pex5vsknk084sn02q"):          {"typeid:prefix=user": 1, "typeid:prefix=team": 1},
		list(snowflake(0, 1, 0), snowflake(1, 1, 0), 605123456789061):                       {"snowflake": 3},
		list("V1StGXR8_Z5jdHi6B-myT", "V1StGXR8_Z5jdHi6B-myU", "cm3xemk9o00070cm7ghnl6toe"): {"nanoid": 2, "cuid": 1},
	} {
		assert.Equal(t, want, formatCounts(survey(t, Options{}, input)), input)
	}
	report := survey(t, Options{}, list(v4, v7, v4))
	assert.Equal(t, "uuidv4: 1 duplicate, such as "+v4+". The format names no node.\n", problems(report))
	assert.Empty(t, report.Formats[0].First)
}

func TestTheCeilingAndEvenShards(t *testing.T) {
	var ids []uint64
	for sequence := range 4096 {
		ids = append(ids, snowflake(0, 2, sequence))
	}
	report := survey(t, Options{Spec: twitter}, list(ids...))
	assert.Equal(t, "The busiest tick, 2024-05-01T12:00:00.000Z, has 4,096 IDs from node 2, which is the layout's ceiling, so callers may have had to wait.\n", problems(report))
	assert.Contains(t, report.Findings[len(report.Findings)-1].Text, "would spread evenly")
}

func TestFilesShareDuplicatesButNotAClock(t *testing.T) {
	first := list(snowflake(0, 1, 0), snowflake(900, 1, 0))
	report := survey(t, Options{}, first, "", first)
	assert.Equal(t, 2, report.Nodes[0].Duplicates)
	assert.Zero(t, report.Nodes[0].MaxStepBackMs)
}

func TestShuffledInputBlamesNoClock(t *testing.T) {
	var ids []uint64
	for _, ms := range rand.New(rand.NewPCG(1, 2)).Perm(500) {
		ids = append(ids, snowflake(ms, ms%3, ms))
	}
	assert.NotContains(t, problems(survey(t, Options{}, list(ids...))), "clock")
}

func TestBadAndEmptyRowsAreCounted(t *testing.T) {
	report := survey(t, Options{Column: "id"}, fmt.Sprintf("n,id\n1,%d\n2,\n3,oops\n4,1.7E+18\n", snowflake(0, 1, 0)))
	assert.Equal(t, []int{1, 2, 1}, []int{report.Count, report.Invalid, report.Empty})
	assert.Contains(t, problems(report), "2 values could not be read. The first is at f0, line 4: ")
}

func TestScanCountsAnIDOncePerLine(t *testing.T) {
	a, b := snowflake(0, 1, 0), snowflake(1, 1, 0)
	report := survey(t, Options{Scan: true}, fmt.Sprintf("12:00:00.001 id=%d url=/o/%[1]d\nstarted\nid=%d at 1714564800000\nid=%[2]d\n", a, b))
	assert.Equal(t, []int{3, 1, 0}, []int{report.Count, report.Duplicates, report.Invalid})
}

func TestInputPastTheLimitIsRefused(t *testing.T) {
	s := New(Options{})
	s.mostIDs = 2
	assert.ErrorContains(t, s.Read("", strings.NewReader("1\n2\n3\n")), "line 3: more than 2 IDs")
}

func FuzzSurvey(f *testing.F) {
	f.Add("order_1vbhtx4sm0400\nshop_000000000001a\n42\n", false)
	f.Add(list(snowflake(5, 1, 0), snowflake(0, 1, 0), snowflake(0, 1, 0)), false)
	f.Add("7ZZZZZZZZZZZZZZZZZZZZZZZZZ 01FWHE4YDGFK1SHH6W1G60EECF\nC232AB00-9414-11EC-B3C8-9F6BDECED846\n", true)
	f.Add("8HFaR8qWtRlGDHnO57\nzzzzzzzzzzzzzzzzzz\n3l6oveex3ii2l\n00000000-0000-1000-8000-000000000000\n", false)
	f.Fuzz(func(t *testing.T, input string, scan bool) {
		s := New(Options{Scan: scan})
		if s.Read("", strings.NewReader(input)) != nil {
			return
		}
		report, err := s.Report()
		if err != nil {
			return
		}
		total := 0
		for _, format := range report.Formats {
			total += format.Count
			require.Less(t, format.Duplicates, format.Count)
		}
		require.Equal(t, report.Count, total)
		var text strings.Builder
		require.NoError(t, report.WriteText(&text))
		require.NotContains(t, text.String(), "\x1b")
	})
}

func TestCheckAgreesOnWhichNumbersHoldATime(t *testing.T) {
	const first = 175928847299117063
	numbers := func(from uint64, count int, prefix string) string {
		var text []byte
		for n := from; n < from+uint64(count); n++ {
			if prefix == "" {
				text = fmt.Appendln(text, n)
			} else {
				text = append(marshal.AppendPrefixed64(text, prefix, n), '\n')
			}
		}
		return string(text)
	}
	for _, prefix := range []string{"", "order"} {
		for _, short := range []int{2, 5000} {
			inputs := []string{numbers(27758227755, short, prefix), numbers(first, 3, prefix) + numbers(first+1<<32, 1, prefix)}
			for _, inputs := range [][]string{inputs, {inputs[0] + inputs[1]}, {inputs[1] + inputs[0]}} {
				var files []listcheck.Input
				for _, text := range inputs {
					files = append(files, listcheck.Input{Reader: strings.NewReader(text)})
				}
				checked, err := listcheck.Check(files, nil)
				require.NoError(t, err)
				report := survey(t, Options{}, inputs...)
				require.Len(t, report.Formats, 2)
				dated := report.Formats[slices.IndexFunc(report.Formats, func(f Format) bool { return f.First != "" })]
				assert.Equal(t, "2012-03-03T13:01:20.453Z", dated.First)
				assert.Equal(t,
					fmt.Sprintf("from %s to %s, if the layout is snowflake's; %s of under 15 digits taken to hold no time, as no --format names a layout",
						dated.First, dated.Last, terminal.Plural(short, "number")),
					checked.Result("layout/timestamp").Detail)
				assert.Equal(t, []int{report.Count, 3, 2}, []int{checked.Count, checked.MostInTick, checked.PairsWithinTick})
				assert.Contains(t, fmt.Sprint(report.Findings), "Numbers of under 15 digits are taken to hold no time")
			}
		}
	}
}

func TestPrefixesKeepCountersApart(t *testing.T) {
	report := survey(t, Options{}, "user_000000000001a\nshop_000000000001a\n42\nshop_000000000001a\n")
	assert.Equal(t, 1, report.Duplicates)
	assert.Equal(t, "number:prefix=shop", report.Formats[0].Format)
	assert.Contains(t, report.Findings[0].Text, "such as shop_000000000001a")
}

// BenchmarkSurvey sets a survey beside a check of the same list.
func BenchmarkSurvey(b *testing.B) {
	const count = 500_000
	for _, spec := range []string{"snowflake:node=1", "uuidv7", "ulid", "tsid:node=1"} {
		g, err := idkit.New(spec)
		require.NoError(b, err)
		ids := make([]idkit.ID, count)
		_, err = g.Fill(ids)
		require.NoError(b, errors.Join(err, g.Close()))
		input := string(idkit.AppendStrings(nil, ids, "\n"))
		b.Run(spec+"/stats", func(b *testing.B) {
			for b.Loop() {
				s := New(Options{})
				require.NoError(b, s.Read("", strings.NewReader(input)))
				_, err := s.Report()
				require.NoError(b, err)
			}
		})
		b.Run(spec+"/check", func(b *testing.B) {
			for b.Loop() {
				_, err := listcheck.Check([]listcheck.Input{{Reader: strings.NewReader(input)}}, nil)
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkUnreadable sets lines that are no IDs beside good ones.
func BenchmarkUnreadable(b *testing.B) {
	const count, good = 100_000, "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	for _, c := range [][2]string{
		{"good", good}, {"word", "undefined"}, {"text", "ERROR: connection timed out"},
		{"log line", "2025-01-01T10:00:00Z INFO request served in 12 ms, path=/orders"},
		{"access log", `127.0.0.1 - - [01/Jan/2025:10:00:00 +0000] "GET /a,b HTTP/1.1" 200 12 "Mozilla/5.0 (X11; Linux)"`},
		{"cut UUID", good[:30]}, {"bad digit", good[:35] + "x"}, {"bad number", "17592884729911706x"},
	} {
		input := strings.Repeat(good+"\n", voters) + strings.Repeat(c[1]+"\n", count)
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				s := New(Options{})
				require.NoError(b, s.Read("", strings.NewReader(input)))
				_, err := s.Report()
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/line")
		})
	}
}

// Each ID is given twice, since the first and the later ones are read in different ways.
func TestEveryFormatsTimesAndBytes(t *testing.T) {
	for _, spec := range idkit.Formats() {
		if spec.Info().Tick == 0 {
			continue
		}
		first, last, err := spec.Bounds(start.AddDate(1, 0, 0), start.AddDate(1, 0, 1))
		require.NoError(t, err)
		report := survey(t, Options{Spec: spec}, list(first, last, last, first))
		from, _ := first.Time()
		to, _ := last.Time()
		require.Len(t, report.Formats, 1, spec)
		got := report.Formats[0]
		assert.Equal(t, []string{spectext.FormatTime(from), spectext.FormatTime(to)}, []string{got.First, got.Last}, spec)
		assert.Equal(t, []int{4, 2}, []int{got.Count, got.Duplicates}, spec)
	}
}

func TestANamedFormatStaysStrict(t *testing.T) {
	const v7 = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	for spec, input := range map[string]string{
		"uuidv7":    list(v7, "00000000-0000-0000-0000-000000000000", "017f22e2-79b0-7cc3-08c4-dc0c0c07398f"),
		"snowflake": list("175928847299117063", "175928847299117064", "9223372036854775808"),
	} {
		assert.Equal(t, 1, survey(t, Options{Spec: idkit.MustParseSpec(spec)}, input).Invalid, spec)
	}
}
