package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/bench/workload"
	"github.com/idkit/idkit/internal/terminal"
)

const (
	factColumns = 7 // the columns before the speeds
	barWidth    = 16
)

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

// cells returns the headings and then a row for each format. paint colours a ratio.
func (c Comparison) cells(paint func(terminal.Color, string) string) [][]string {
	rows := [][]string{{
		"Format", "Bits", "Text", "Tick", "Last date", "Random", "Order",
		"Next", "ratio", "Append", "ratio", "Parse", "ratio",
	}}
	for _, r := range c.Formats {
		row := []string{
			r.Format, strconv.Itoa(r.Bits), strconv.Itoa(r.TextLength), cmp.Or(r.Tick, "-"), cmp.Or(r.LastDate, "-"),
			strconv.Itoa(r.RandomBits), r.Order,
		}
		rows = append(rows, append(row, speedCells(paint, r.speeds()...)...))
	}
	return rows
}

// rateCells is like cells, for the cost of Next against the call rate.
func (c Comparison) rateCells(paint func(terminal.Color, string) string) [][]string {
	rows := [][]string{{"Next"}}
	for _, op := range workload.Spaced() {
		rows[0] = append(rows[0], fmt.Sprintf("%d a ms", op.PerMillisecond()), "ratio")
	}
	rows[0] = append(rows[0], "Hot loop", "ratio")
	for _, r := range c.Formats {
		rows = append(rows, append([]string{r.Format}, speedCells(paint, r.rates()...)...))
	}
	return rows
}

// speedCells returns a time and a ratio for each speed.
func speedCells(paint func(terminal.Color, string) string, speeds ...Speed) (cells []string) {
	for _, speed := range speeds {
		ratio := "-"
		switch {
		case speed.Ratio >= 1:
			ratio = paint(terminal.Green, Figure(speed.Ratio)+"x")
		case speed.Peer != "":
			ratio = paint(terminal.Red, Figure(speed.Ratio)+"x")
		}
		cells = append(cells, Figure(speed.Ns), ratio)
	}
	return cells
}

func (r Row) speeds() []Speed { return []Speed{r.Next, r.Append, r.Parse} }

// rates returns the speeds of Next, from the lowest call rate to a hot loop.
func (r Row) rates() (speeds []Speed) {
	for _, spaced := range r.Spaced {
		speeds = append(speeds, spaced.Speed)
	}
	return append(speeds, r.Next)
}

// notes say what the figures mean.
func (c Comparison) notes() []string {
	var peers, ceilings []string
	for _, r := range c.Formats {
		for _, speed := range append(r.speeds(), r.rates()...) {
			if speed.Peer != "" && !slices.Contains(peers, speed.Peer) {
				peers = append(peers, speed.Peer)
			}
		}
		if r.Ceiling > 0 {
			ceilings = append(ceilings, fmt.Sprintf("A %s node makes at most %.0f IDs a second; Next is timed without the cap.", r.Format, r.Ceiling))
		}
	}
	notes := []string{"Next, Append and Parse are in ns per ID, on one goroutine.", "The last table spaces the calls of Next, and takes each peer as it comes."}
	if len(peers) > 0 {
		notes = append(notes, "A ratio is the fastest peer's time over idkit's: above 1, idkit is faster.", "Peers: "+strings.Join(peers, ", ")+".")
	}
	return append(append(notes, ceilings...), "Machine: "+terminal.Escape(c.Machine.String())+".")
}

// Text returns the table for reading. columns is the width of the terminal, or 0
// if there is none. A terminal gets bars, and the table in two parts if narrow.
func (c Comparison) Text(style terminal.Style, columns int) string {
	rows := c.cells(style.Paint)
	if columns > 0 {
		slowest := 0.01
		for _, r := range c.Formats {
			slowest = max(slowest, r.Next.Ns)
		}
		rows[0] = append(rows[0], "Time of Next")
		for i, r := range c.Formats {
			rows[i+1] = append(rows[i+1], style.Paint(terminal.Cyan, bar(r.Next.Ns/slowest)))
		}
	}

	whole := terminal.Table{Right: []int{1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12}}
	facts, speeds := terminal.Table{Right: []int{1, 2, 3, 4, 5}}, terminal.Table{Right: []int{1, 2, 3, 4, 5, 6}}
	for _, row := range boldHeadings(style, rows) {
		whole.Row(row...)
		facts.Row(row[:factColumns]...)
		speeds.Row(slices.Concat(row[:1], row[factColumns:])...)
	}
	text := whole.String()
	tooWide := func(line string) bool { return terminal.Width(line) > columns }
	if columns > 0 && slices.ContainsFunc(strings.Split(text, "\n"), tooWide) {
		text = facts.String() + "\n" + speeds.String()
	}
	rates := terminal.Table{Right: []int{1, 2, 3, 4, 5, 6, 7, 8}}
	for _, row := range boldHeadings(style, c.rateCells(style.Paint)) {
		rates.Row(row...)
	}
	return text + "\n" + rates.String() + "\n" + strings.Join(c.notes(), "\n") + "\n"
}

func boldHeadings(style terminal.Style, rows [][]string) [][]string {
	for i, heading := range rows[0] {
		rows[0][i] = style.Paint(terminal.Bold, heading)
	}
	return rows
}

// bar draws a part of barWidth, to an eighth of a column.
func bar(part float64) string {
	eighths := max(int(math.Round(part*barWidth*8)), 1)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// Markdown returns the table and its notes for a document.
func (c Comparison) Markdown() string {
	plain := terminal.Style{}.Paint
	return MarkdownTable(c.cells(plain), 0, factColumns-1) + "\n" + MarkdownTable(c.rateCells(plain), 0) + "\n- " + strings.Join(c.notes(), "\n- ") + "\n"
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
