package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/inspect/plausible"
	"github.com/idkit/idkit/internal/terminal"
)

const indent = "  "

// A view shows readings to people.
type view struct {
	style   terminal.Style
	columns int // 0 if not a terminal, which gets no drawing
}

func viewFor(w io.Writer) view {
	if !terminal.Is(w) {
		return view{}
	}
	return view{style: terminal.StyleFor(w), columns: terminal.Columns(w)}
}

func (v view) render(result inspect.Result) string {
	title := v.style.Paint(terminal.Bold, terminal.Escape(result.Input))
	if result.Line > 0 {
		title = fmt.Sprintf("line %d: %s", result.Line, title)
	}
	if result.File != "" {
		title = terminal.Escape(result.File) + ", " + title
	}
	shown := len(result.Readings)
	if v.columns > 0 {
		shown = countLikely(result.Readings)
	}
	table := terminal.Table{Indent: indent}
	for _, r := range result.Readings[:shown] {
		v.addRows(&table, r, result.Input)
	}
	text := title + "\n" + table.String() + v.fold(result.Readings[shown:])
	if v.columns > 0 {
		text += v.draw(result.Readings[0], len(result.Readings) > 1)
	}
	return text
}

// countLikely returns how many of the first readings a terminal shows in full.
func countLikely(readings []inspect.Reading) int {
	const most = 4
	n := 1
	for n < min(len(readings), most) && readings[n].Plausible == readings[0].Plausible {
		n++
	}
	return n
}

// fold names the readings that are not shown.
func (v view) fold(readings []inspect.Reading) string {
	if len(readings) == 0 {
		return ""
	}
	var names []string
	for _, r := range readings {
		names = append(names, r.Format)
	}
	line := "less likely: " + strings.Join(names, ", ") + " (--format shows one)"
	return indent + v.style.Paint(terminal.Dim, terminal.Wrap(line, v.columns, indent)) + "\n"
}

// addRows adds a reading's row, and on a terminal more for the fields that would
// not fit it.
func (v view) addRows(table *terminal.Table, r inspect.Reading, input string) {
	const before = len(indent + "flake-idgen  2022-02-22T19:22:22.000Z  ")
	cells := []string{r.Format, r.Time, ""}
	if r.Time == "" {
		cells[1] = "holds no time"
	}
	add := func() {
		if !r.Plausible {
			for i := range cells {
				cells[i] = v.style.Paint(terminal.Dim, cells[i])
			}
		}
		table.Row(cells...)
		cells = []string{"", "", ""}
	}
	for _, word := range details(r, input) {
		if v.columns > 0 && cells[2] != "" && before+len(cells[2])+1+len(word) > v.columns {
			add()
		}
		cells[2] = strings.TrimPrefix(cells[2]+" "+word, " ")
	}
	add()
}

func details(r inspect.Reading, input string) (words []string) {
	switch r.Rank {
	case plausible.TooEarly:
		words = append(words, "(too early)")
	case plausible.Future:
		words = append(words, "(future)")
	}
	if r.Wrapping != "" && r.Wrapping != "prefix" {
		words = append(words, "(from "+r.Wrapping+")")
	}
	for _, f := range r.Fields {
		if f.Name != "number" || f.Value != input {
			words = append(words, f.Name+"="+f.Value)
		}
	}
	if !strings.EqualFold(r.Text, input) {
		words = append(words, "text="+r.Text)
	}
	return words
}

// draw shows a reading's bits with each field's name and width under them, in as
// many bands as the terminal's width needs.
func (v view) draw(r inspect.Reading, named bool) string {
	colors := []terminal.Color{terminal.Cyan, terminal.Yellow, terminal.Green, terminal.Magenta}
	room := max(v.columns-len(indent), 16)
	var text strings.Builder
	var bits, rules, labels []string
	used := 0
	endBand := func() {
		for _, line := range [][]string{bits, rules, labels} {
			text.WriteString(strings.TrimRight(indent+strings.Join(line, " "), " ") + "\n")
		}
		bits, rules, labels, used = nil, nil, nil, 0
	}
	runs := inspect.Runs(r.ID)
	if len(runs) == 0 {
		return ""
	}
	if text.WriteString("\n"); named {
		text.WriteString(indent + "As " + r.Format + ":\n")
	}
	for i, run := range runs {
		label := fmt.Sprint(run.Name, " ", len(run.Bits))
		for rest := run.Bits; rest != ""; label = "" {
			part := rest[:min(len(rest), room, 64)]
			width := max(len(part), len(label))
			if used > 0 && used+width > room {
				endBand()
			}
			cell := func(s string) string {
				return v.style.Paint(colors[i%len(colors)], s) + strings.Repeat(" ", width-terminal.Width(s))
			}
			bits, rules, labels = append(bits, cell(part)), append(rules, cell(rule(run.Bits, rest, part))), append(labels, cell(label))
			rest, used = rest[len(part):], used+width+1
		}
	}
	endBand()
	return text.String()
}

// rule underlines part, which starts the rest of a field, and turns up at the field's ends.
func rule(field, rest, part string) string {
	line := []rune(strings.Repeat("─", len(part)))
	if len(rest) == len(field) {
		line[0] = '└'
	}
	if len(part) == len(rest) {
		line[len(line)-1] = '┘'
	}
	return string(line)
}
