//go:build integration

package scorecard

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/conformance"
)

// A column shows the worst verdict of the checks whose names start with one of its prefixes.
type column struct {
	title    string
	prefixes []string
}

var columns = []column{
	{"Layout", []string{"layout/valid", "layout/timestamp"}},
	{"Node", []string{"layout/node", "order/nodes", "overflow/node"}},
	{"Parse", []string{"layout/vectors", "encoding/"}},
	{"Random", []string{"random/"}},
	{"Unique", []string{"order/unique", "order/processes"}},
	{"Order", []string{"order/within-tick", "order/across-ticks", "order/text", "order/rising"}},
	{"Threads", []string{"order/goroutines", "order/threads"}},
	{"Restart", []string{"clock/restart"}},
	{"Fork", []string{"clock/fork"}},
	{"Rollback", []string{"clock/rollback"}},
	{"Counter", []string{"overflow/counter"}},
	{"Drift", []string{"overflow/drift"}},
	{"Range", []string{"overflow/range"}},
}

func (c column) covers(check string) bool {
	return slices.ContainsFunc(c.prefixes, func(prefix string) bool { return strings.HasPrefix(check, prefix) })
}

func (c column) worst(r row) conformance.Result {
	rising := []conformance.Verdict{conformance.Skip, conformance.Pass, conformance.Warn, conformance.Fail}
	worst := conformance.Result{Verdict: conformance.Skip}
	for _, result := range r.Checks {
		if c.covers(result.Name) && slices.Index(rising, result.Verdict) > slices.Index(rising, worst.Verdict) {
			worst = result
		}
	}
	return worst
}

// A table has the rows of one format, or of layouts of one kind.
type table struct {
	title, formats string
	rows           []row
}

func tablesOf(t *testing.T, rows []row) []table {
	tables := []table{
		{title: "UUIDv7", formats: "uuidv7"}, {title: "ULID", formats: "ulid"}, {title: "KSUID", formats: "ksuid"},
		{title: "Snowflake", formats: "snowflake discord sonyflake flake-idgen"}, {title: "TSID", formats: "tsid"},
		{title: "UUIDv4", formats: "uuidv4"}, {title: "UUIDv1 and UUIDv6", formats: "uuidv1 uuidv6"},
		{title: "ObjectId", formats: "objectid"}, {title: "xid", formats: "xid"}, {title: "TypeID", formats: "typeid"},
		{title: "NanoID", formats: "nanoid"}, {title: "Formats that the suite does not know", formats: "unknown"},
	}
	for _, r := range rows {
		format, _, _ := strings.Cut(r.Format, ":")
		i := slices.IndexFunc(tables, func(tb table) bool { return slices.Contains(strings.Fields(tb.formats), format) })
		require.GreaterOrEqual(t, i, 0, "no table shows %s, the format of %s", format, r.ID)
		tables[i].rows = append(tables[i].rows, r)
		for _, result := range r.Checks {
			require.True(t, slices.ContainsFunc(columns, func(c column) bool { return c.covers(result.Name) }), "no column shows %s", result.Name)
		}
	}
	for _, tb := range tables {
		slices.SortStableFunc(tb.rows, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.Language, b.Language), cmp.Compare(strings.ToLower(a.Library), strings.ToLower(b.Library)))
		})
	}
	return tables
}

func (r row) title() string {
	title := strings.TrimSpace(r.Library + " " + r.Version)
	if r.Call != "" {
		title += ", " + r.Call
	}
	return title
}

// views returns the text of each file that is made from the data, by its path.
func views(t *testing.T, rows []row) map[string]string {
	const (
		pageFile = "../../docs/scorecard.md"
		begin    = "<!-- scripts/scorecard writes from here -->\n"
		end      = "\n<!-- to here -->\n"
	)
	page, err := os.ReadFile(pageFile)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	require.True(t, found, "the page lacks its markers")
	tables := tablesOf(t, rows)
	return map[string]string{pageFile: before + begin + markdown(tables) + end + after, "../../docs/scorecard.svg": picture(tables)}
}

func markdown(tables []table) string {
	var page strings.Builder
	for _, tb := range tables {
		tested := slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
			return !slices.ContainsFunc(tb.rows, func(r row) bool { return c.worst(r).Verdict != conformance.Skip })
		})
		fmt.Fprintf(&page, "\n## %s\n\n|Language|Library|", tb.title)
		for _, c := range tested {
			page.WriteString(c.title + "|")
		}
		fmt.Fprintf(&page, "\n|---|---|%s\n", strings.Repeat(":-:|", len(tested)))
		for _, r := range tb.rows {
			fmt.Fprintf(&page, "|%s|%s|", r.Language, r.title())
			for _, c := range tested {
				result := c.worst(r)
				page.WriteString(map[conformance.Verdict]string{
					conformance.Skip: "-", conformance.Pass: "pass", conformance.Warn: "**WARN**",
					conformance.Fail: "[**FAIL**](../interop/scorecard/" + reproductionOf(r.ID, result.Name) + ")",
				}[result.Verdict] + "|")
			}
			page.WriteString("\n")
		}
	}
	return page.String()
}

// picture draws every row in one grid. Each verdict has a sign as well as a colour.
func picture(tables []table) string {
	const left, cellWidth, lineHeight = 290, 54, 17
	cells := map[conformance.Verdict]struct{ fill, ink, sign string }{
		conformance.Skip: {"#f3f4f6", "#9ca3af", "-"}, conformance.Pass: {"#bfe3d0", "#14532d", "pass"},
		conformance.Warn: {"#f8d477", "#422006", "WARN"}, conformance.Fail: {"#b91c1c", "#ffffff", "FAIL"},
	}
	var body strings.Builder
	y := 4
	for _, tb := range tables {
		y += lineHeight + 8
		fmt.Fprintf(&body, "<text x=\"10\" y=\"%d\" font-weight=\"bold\">%s</text>\n", y, tb.title)
		for i, c := range columns {
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="middle" font-size="10">%s</text>`, left+i*cellWidth+cellWidth/2, y, c.title)
		}
		for _, r := range tb.rows {
			y += lineHeight
			fmt.Fprintf(&body, "\n<text x=\"10\" y=\"%d\" fill=\"#6b7280\">%s</text><text x=\"60\" y=\"%[1]d\">%[3]s</text>", y, r.Language, html.EscapeString(r.title()))
			for i, c := range columns {
				cell, x := cells[c.worst(r).Verdict], left+i*cellWidth
				fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x+1, y-12, cellWidth-2, lineHeight-2, cell.fill)
				fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="middle" font-size="10" fill="%s">%s</text>`, x+cellWidth/2, y-1, cell.ink, cell.sign)
			}
		}
		body.WriteString("\n")
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="11" fill="#111827" role="img">
<title>The verdicts of the scorecard</title>
<rect width="100%%" height="100%%" fill="#ffffff"/>
%s</svg>
`, left+len(columns)*cellWidth+10, y+14, &body)
}
