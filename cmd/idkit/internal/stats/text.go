package stats

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/terminal"
)

const mostNodeRows = 20

// WriteText writes the findings, then the formats, the nodes and the chart. On a
// terminal it uses colour and keeps to the width.
func (r Report) WriteText(w io.Writer) error {
	style, columns := terminal.StyleFor(w), terminal.Columns(w)
	var text strings.Builder
	text.WriteString(style.Paint(terminal.Bold, terminal.Plural(r.Count, "ID")) + "\n\n")
	for _, f := range r.Findings {
		mark, line := "- ", terminal.Escape(f.Text)
		if f.Problem {
			mark = style.Paint(terminal.Red, "! ")
		}
		if terminal.Is(w) {
			line = terminal.Wrap(line, columns, "  ")
		}
		text.WriteString(mark + line + "\n")
	}
	text.WriteString("\n" + r.formatTable(style) + r.nodeTable(style) + r.Rate.draw(style, columns))
	_, err := io.WriteString(w, text.String())
	return err
}

func heading(style terminal.Style, cells ...string) []string {
	for i := range cells {
		cells[i] = style.Paint(terminal.Bold, cells[i])
	}
	return cells
}

func (r Report) formatTable(style terminal.Style) string {
	table := terminal.Table{Right: []int{1}}
	table.Row(heading(style, "format", "IDs", "first", "last")...)
	for _, f := range r.Formats {
		table.Row(terminal.Escape(f.Format), grouped(f.Count), cmp.Or(f.First, "holds no time"), f.Last)
	}
	return table.String()
}

// nodeTable lists each format's nodes, and of too many those with a fault or the most IDs.
func (r Report) nodeTable(style terminal.Style) (text string) {
	for _, f := range r.Formats {
		nodes := slices.DeleteFunc(slices.Clone(r.Nodes), func(n Node) bool { return n.Format != f.Format })
		if len(nodes) == 0 {
			continue
		}
		slices.SortStableFunc(nodes, func(a, b Node) int {
			return cmp.Or(b.Duplicates-a.Duplicates, cmp.Compare(b.MaxStepBackMs, a.MaxStepBackMs), b.Count-a.Count)
		})
		shown := nodes[:min(len(nodes), mostNodeRows)]
		slices.SortFunc(shown, func(a, b Node) int { return a.Node - b.Node })

		// Within one day the date is left out, so that the table fits 80 columns.
		date, _, _ := strings.Cut(f.First, "T")
		if date += "T"; !strings.HasPrefix(f.Last, date) {
			date = ""
		}
		table := terminal.Table{Right: []int{0, 1, 2, 3}}
		table.Row(heading(style, "node", "IDs", "duplicates", "step back", "first", "last")...)
		for _, n := range shown {
			duplicates, step := "0", "0"
			if n.Duplicates > 0 {
				duplicates = style.Paint(terminal.Red, grouped(n.Duplicates))
			}
			if n.MaxStepBackMs > 0 {
				step = style.Paint(terminal.Red, span(int64(n.MaxStepBackMs*millisecond)))
			}
			table.Row(strconv.Itoa(n.Node), grouped(n.Count), duplicates, step, shorten(n.First, date), shorten(n.Last, date))
		}
		if text += "\n"; len(r.Formats) > 1 {
			text += "Nodes of " + terminal.Escape(f.Format) + "\n"
		}
		if text += table.String(); len(nodes) > len(shown) {
			text += fmt.Sprintf("and %s, which --json lists\n", terminal.Plural(len(nodes)-len(shown), "other node"))
		}
	}
	return text
}

// shorten drops a time's date if one is given, and otherwise its fraction of a second.
func shorten(time, date string) string {
	if date != "" {
		return strings.TrimPrefix(time, date)
	}
	whole, _, _ := strings.Cut(time, ".")
	return whole + "Z"
}

func (r *Rate) draw(style terminal.Style, columns int) string {
	if r == nil {
		return ""
	}
	step, most := r.StepMs*millisecond, slices.Max(r.Counts)
	room := min(max(columns-len("2006-01-02T15:04:05.000Z  "+grouped(most)+"  "), 10), 60)
	table := terminal.Table{Right: []int{1}}
	if r.Earlier > 0 {
		table.Row("earlier", grouped(r.Earlier))
	}
	for i, count := range r.Counts {
		label := (r.From + instant(int64(i)*step)).String()
		if step%day == 0 {
			label, _, _ = strings.Cut(label, "T")
		} else if step%second == 0 {
			label = shorten(label, "")
		}
		table.Row(label, grouped(count), style.Paint(terminal.Cyan, bar(float64(room)*float64(count)/float64(most))))
	}
	if r.Later > 0 {
		table.Row("later", grouped(r.Later))
	}
	peak := terminal.Grouped(float64(most) * second / float64(step))
	return fmt.Sprintf("\n%s (the longest bar is %s a second)\n%s", style.Paint(terminal.Bold, "IDs in each "+span(step)), peak, table.String())
}

// bar draws a length in columns to the nearest eighth, and any above 0 visibly.
func bar(length float64) string {
	eighths := int(math.Ceil(8 * length))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
