package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/idkit/idkit/internal/bench"
	"github.com/idkit/idkit/internal/terminal"
)

// tables returns the sections of the report as text or Markdown. Some have only notes.
func (r Report) tables() []table {
	tables := []table{r.facts(), r.rates(), r.texts()}
	if r.Server != nil {
		tables = append(tables, r.database())
	}
	if r.Subject != nil {
		tables = append(tables, table{Notes: r.Subject.findings()})
	}
	return append(tables, table{Notes: []string{"Machine: " + r.Machine.String() + "."}})
}

// Text returns the report for a terminal of so many columns, or with 0 for a pipe.
func (r Report) Text(style terminal.Style, columns int) string {
	var parts []string
	for _, t := range r.tables() {
		text := t.aligned(style)
		for _, note := range t.Notes {
			if note = terminal.Escape(note); columns > 0 {
				note = terminal.Wrap(note, columns, "")
			}
			text += note + "\n"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}

// aligned lays the table out for a terminal. Ratios go in an extra column, so that the times line up.
func (t table) aligned(style terminal.Style) string {
	if len(t.Rows) == 0 {
		return ""
	}
	var out terminal.Table
	lines := make([][]string, 1+len(t.Rows))
	for i, heading := range t.Headings {
		if !slices.Contains(t.Words, i) {
			out.Right = append(out.Right, len(lines[0]))
		}
		lines[0] = append(lines[0], style.Paint(terminal.Bold, heading))
		for n, row := range t.Rows {
			text := terminal.Escape(row.Cells[i].Text)
			if i == 0 && row.Kind != formatRow {
				text = "  " + text
			}
			lines[n+1] = append(lines[n+1], text)
		}
		if slices.ContainsFunc(t.Rows, func(r row) bool { return r.Cells[i].Ratio > 0 }) {
			out.Right = append(out.Right, len(lines[0]))
			lines[0] = append(lines[0], "")
			for n, row := range t.Rows {
				lines[n+1] = append(lines[n+1], paintRatio(style, row.Cells[i].Ratio))
			}
		}
	}
	for _, line := range lines {
		out.Row(line...)
	}
	return out.String()
}

func paintRatio(style terminal.Style, ratio float64) string {
	switch {
	case ratio == 0:
		return ""
	case ratio < 1:
		return style.Paint(terminal.Red, bench.Figure(ratio)+"x")
	}
	return style.Paint(terminal.Green, bench.Figure(ratio)+"x")
}

// Markdown returns the report for a document.
func (r Report) Markdown() string {
	var parts []string
	for _, t := range r.tables() {
		if len(t.Rows) > 0 {
			parts = append(parts, t.markdown())
		}
		notes := ""
		for _, note := range t.Notes {
			notes += "- " + escapeMarkdown(note) + "\n"
		}
		if notes != "" {
			parts = append(parts, notes)
		}
	}
	return strings.Join(parts, "\n")
}

func (t table) markdown() string {
	lines := [][]string{t.Headings}
	hasPeers := slices.ContainsFunc(t.Rows, func(r row) bool { return r.Kind != formatRow })
	for _, row := range t.Rows {
		var line []string
		for _, c := range row.Cells {
			text := escapeMarkdown(c.Text)
			if c.Ratio > 0 {
				text += " (" + bench.Figure(c.Ratio) + "x)"
			}
			line = append(line, text)
		}
		if hasPeers && row.Kind == formatRow {
			line[0] = "**" + line[0] + "**"
		}
		lines = append(lines, line)
	}
	return bench.MarkdownTable(lines, t.Words...)
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

func escapeMarkdown(text string) string { return markup.ReplaceAllString(terminal.Escape(text), `\$0`) }
