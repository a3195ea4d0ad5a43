package listcheck

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/judge/verdicts"
)

// v7 returns a line with the UUIDv7 of a tick and a 12-bit counter.
func v7(tick, counter int) string {
	return fmt.Sprintf("017f22e2-%04x-7%03x-8000-000000000000\n", tick, counter)
}

func inputs(texts ...string) (list []Input) {
	for i, text := range texts {
		list = append(list, Input{Name: string(rune('a' + i)), Reader: strings.NewReader(text)})
	}
	return list
}

func mustCheck(t *testing.T, opts *Options, texts ...string) verdicts.Report {
	report, err := Check(inputs(texts...), opts)
	require.NoError(t, err)
	return report
}

func TestStreamCounts(t *testing.T) {
	text := v7(1, 1) + v7(1, 2) + "\n" + v7(2, 5) + v7(2, 4) + "oops\n" + v7(1, 2) + v7(1, 2) + v7(3, 0)
	report := mustCheck(t, nil, text)
	assert.Equal(t, &verdicts.Counts{
		Count: 7, Invalid: 1, Duplicates: 2, Inversions: 2, InversionsWithinTick: 1, InversionsAcrossTicks: 1,
		PairsWithinTick: 3, PairsAcrossTicks: 3, MostInTick: 4,
	}, report.Counts)
	assert.Contains(t, report.Result("layout/valid").Evidence[0], `line 6: uuidv7: parse "oops"`)
	assert.Equal(t, "line 7: "+strings.TrimSpace(v7(1, 2))+" is already at line 2", report.Result("order/unique").Evidence[0])
	assert.Contains(t, report.Result("order/within-tick").Evidence[0], "line 5: ")
}

func TestBusiestTick(t *testing.T) {
	for most := 2; most < 20; most++ {
		text := v7(1, 0)
		for i := range most {
			text += v7(2, i)
		}
		assert.Equal(t, most, mustCheck(t, nil, text).MostInTick)
		assert.Equal(t, most+1, mustCheck(t, nil, text, v7(2, 99)+v7(3, 0)).MostInTick)
	}
}

func TestWhatFailsAStream(t *testing.T) {
	for _, c := range []struct {
		text               string
		fails, ifUnordered bool
	}{
		{v7(1, 1) + v7(1, 2), false, false},
		{v7(1, 2) + v7(1, 1), true, false},
		{v7(2, 1) + v7(1, 1), true, false},
		{v7(1, 1) + v7(1, 1), true, true},
		{v7(1, 1) + strings.ToUpper(v7(1, 1)), true, true},
		{v7(1, 1)[1:] + v7(1, 2), true, true},
		{v7(1, 1) + v7(1, 2) + "919108f7-52d1-4320-9bac-f847db4148a8", true, true},
		{"919108f7-52d1-4320-9bac-f847db4148a8\n119108f7-52d1-4320-9bac-f847db4148a8", false, false},
		{"9\n10\n11\n", false, false},
		{"9\n11\n10\n", true, false},
	} {
		assert.Equal(t, c.fails, mustCheck(t, nil, c.text).Failed(), c.text)
		assert.Equal(t, c.ifUnordered, mustCheck(t, &Options{Unordered: true}, c.text).Failed(), c.text)
	}
}

func TestStreamWraps(t *testing.T) {
	var uuids, snowflakes string
	for i := 4080; i < 4110; i++ {
		uuids += v7(1, i%4096)
		snowflakes += fmt.Sprintln(int64(1)<<60 | int64(i%4096))
	}
	for _, text := range []string{uuids, snowflakes, "621537ee0102030405ffffff\n621537ee0102030405000000\n"} {
		report := mustCheck(t, nil, text)
		assert.Equal(t, 1, report.CounterWraps, text)
		assert.Equal(t, 1, report.Inversions)
	}
}

func TestSeveralInputs(t *testing.T) {
	report := mustCheck(t, nil, v7(1, 0)+v7(3, 0)+v7(4, 0), v7(2, 0)+v7(3, 0)+v7(3, 1))
	assert.Equal(t, []int{1, 0, 3}, []int{report.Duplicates, report.Inversions, report.MostInTick})
	assert.Equal(t, "1 duplicate, 1 of them from an earlier input", report.Result("order/unique").Detail)
	assert.Regexp(t, "^b, line 2: .* is already at a, line 2$", report.Result("order/unique").Evidence[0])
	assert.Regexp(t, "interleave: a and b overlap.* 3 times .* in 1 tick$", report.Result("order/inputs").Detail)

	report = mustCheck(t, nil, v7(5, 0), v7(1, 0)+v7(2, 0))
	assert.False(t, report.Failed())
	assert.Equal(t, "they do not overlap in time: b, then a", report.Result("order/inputs").Detail)
	assert.Equal(t, 1, mustCheck(t, nil, v7(1, 0), v7(1, 0)).Duplicates, "the inputs meet at one ID")
}

func TestRecordedStreams(t *testing.T) {
	for file, want := range map[string]struct {
		method   string
		inverted float64
	}{"postgresql-18.txt": {"3", 0}, "npm-uuid-v7.txt": {"1", 0}, "npm-uuid-v7-options.txt": {"none", 0.5}} {
		text, err := os.ReadFile(filepath.Join("testdata", file))
		require.NoError(t, err)
		report := mustCheck(t, nil, string(text))
		assert.Equal(t, "uuidv7", report.Format)
		assert.Equal(t, want.method, report.Method, file)
		assert.InDelta(t, want.inverted, float64(report.Inversions)/float64(report.Count), want.inverted/10, file)
	}
}

func TestStreamSpellings(t *testing.T) {
	for _, c := range []struct{ format, text string }{
		{"tsid", "284042217914368000\n284042217914368001\n"},
		{"tsid", "id\n07W8YWHP00000\n07w8ywhp00001\n"},
		{"typeid", "user_01fwhe4ydgfk1shh6w1g60eecf\nuser_01fwhe4ydgfk1shh6w1g60eecg\n"},
		{"", "customer_reference_id\n" + v7(1, 0) + v7(1, 1)},
	} {
		report := mustCheck(t, &Options{Format: c.format}, c.text)
		assert.Equal(t, 2, report.Count, c.text)
		assert.False(t, report.Failed(), c.text)
	}
}

func TestStreamErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":              "a: no IDs",
		"hello\n":       `no IDs found: line 1: "hello"`,
		"1.75929E+17\n": "a spreadsheet has rounded",
	} {
		_, err := Check(inputs(text), nil)
		assert.ErrorContains(t, err, want)
	}
	_, err := Check(nil, nil)
	assert.ErrorIs(t, err, idlist.ErrEmpty)
	assert.True(t, mustCheck(t, &Options{Format: "ulid"}, v7(1, 1)).Failed(), "no ID is valid")

	_, err = (&stream{limit: 2}).check(inputs("1\n2\n"))
	assert.NoError(t, err)
	_, err = (&stream{limit: 2}).check(inputs("1\n2\n3\n"))
	assert.ErrorContains(t, err, "line 3: more than 2 IDs")
}

func TestLongRaggedStream(t *testing.T) {
	const n = 2*mostStretches + 10
	var text strings.Builder
	for i := range n {
		fmt.Fprint(&text, i+1, strings.Repeat("\n", 1+i%2))
	}
	var progress []int
	report := mustCheck(t, &Options{Progress: func(ids int) { progress = append(progress, ids) }}, text.String()+"3\n")
	assert.Equal(t, []string{fmt.Sprintf("ID %d: 3 is already at line 4", n+1)}, report.Result("order/unique").Evidence)
	assert.Greater(t, len(progress), 2)
	assert.Equal(t, n+1, progress[len(progress)-1])
}

func FuzzCheck(f *testing.F) {
	f.Add("shop_000000000001a\n", "shop_1vbhtx4sm0400\n")
	f.Add(v7(1, 1)+v7(1, 0), v7(1, 1))
	f.Add("id\n175928847299117063\n5\n", "x")
	f.Add(`["user_01fwhe4ydgfk1shh6w1g60eecf"]`, "V1StGXR8_Z5jdHi6B-myT")
	f.Fuzz(func(t *testing.T, a, b string) {
		report, err := Check(inputs(a, b, a), nil)
		if err == nil && report.Count > 0 {
			require.True(t, report.Failed(), "the first input is there twice")
		}
	})
}

func TestRowsWithNoValueAreCountedAndValid(t *testing.T) {
	const batchEntries = 2048 // as in package relay
	report := mustCheck(t, &Options{Column: "id"}, "n,id\n"+strings.Repeat("0,\n", 2*batchEntries)+"1,"+v7(1, 1))
	assert.Equal(t, []int{1, 0, 2 * batchEntries}, []int{report.Count, report.Invalid, report.Empty})
	assert.Equal(t, "all are valid; 4,096 rows with no value, the first at line 2", report.Result("layout/valid").Detail)
}

func TestDuplicatesNameTheirNodes(t *testing.T) {
	lines := func(shift int, nodes ...int64) (text string) {
		for _, node := range nodes {
			text += fmt.Sprintln(1<<58 | node<<shift)
		}
		return text
	}
	for _, c := range []struct{ format, text, want string }{
		{"twitter", lines(12, 3, 7, 7), "1 duplicate, all from node 7"},
		{"sonyflake", lines(0, 3, 3, 700, 700, 700), "3 duplicates, from node 700 (2), node 3 (1)"},
		{"tsid", lines(12, 1023, 1023), "1 duplicate, all from node 1023"},
		{"mastodon", lines(0, 1, 1), "1 duplicate"},
		{"", lines(12, 7, 7), "1 duplicate, all from node 7, if the layout is snowflake's"},
	} {
		assert.Equal(t, c.want, mustCheck(t, &Options{Format: c.format}, c.text).Result("order/unique").Detail)
	}
}

func TestBytesAsDatabasesPrintThem(t *testing.T) {
	for text, want := range map[string]string{
		`\x017f22e279b07cc398c4dc0c0c07398f`: "uuidv7", "0x55F14312C7447C3DA7051B26": "objectid", "X'0271065AC1020007'": "snowflake",
	} {
		report := mustCheck(t, nil, "id\n"+text)
		assert.Equal(t, want, report.Format)
		assert.Equal(t, 1, report.Count)
	}
}

func TestStreamOfAnUnknownFormat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "k%05d", i%4000)
		for range 12 {
			text.WriteByte(byte('a' + rng.IntN(32)%26))
		}
		text.WriteByte('\n')
	}
	first, _, _ := strings.Cut(text.String(), "\n")
	report, err := Check([]Input{{Reader: strings.NewReader(text.String() + first)}}, &Options{Format: "unknown"})
	require.NoError(t, err)
	assertResult(t, report.Result("layout/valid"), verdicts.Skip, "not known")
	assertResult(t, report.Result("order/unique"), verdicts.Fail, "1 duplicate")
	assertResult(t, report.Result("order/rising"), verdicts.Warn, "2 of 5,000")
	assertResult(t, report.Result("random/bits"), verdicts.Warn, "too common")
}

func assertResult(t *testing.T, got verdicts.Result, verdict verdicts.Verdict, detail string) {
	t.Helper()
	assert.Equal(t, verdict, got.Verdict, got.Detail)
	assert.Contains(t, got.Detail, detail, got.Name)
}
