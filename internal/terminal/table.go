package terminal

import (
	"io"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// A Table lines up cells in columns two spaces apart. Unlike text/tabwriter it
// allows for painted cells. It does not escape them.
type Table struct {
	Indent string
	Right  []int // the columns, from 0, that are aligned to the right
	rows   [][]string
}

// Row adds a row, which may have fewer cells than the others.
func (t *Table) Row(cells ...string) { t.rows = append(t.rows, cells) }

// String returns the rows, each with its line break and no trailing space.
func (t *Table) String() string {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(cell))
		}
	}
	var text strings.Builder
	for _, row := range t.rows {
		line := t.Indent
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-Width(cell))
			if slices.Contains(t.Right, i) {
				line += padding + cell + "  "
			} else {
				line += cell + padding + "  "
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// Write writes the table to w.
func (t *Table) Write(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

// Width returns how many columns text takes, not counting its colour codes.
func Width(text string) int {
	columns, inCode := 0, false
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case inCode:
			inCode = r != 'm'
		case r == '\x1b':
			inCode = true
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// Wrap breaks text between words so that it fits columns after indent, which it
// writes before each line but the first.
func Wrap(text string, columns int, indent string) string {
	var wrapped strings.Builder
	used := len(indent)
	for i, word := range strings.Split(text, " ") {
		if i > 0 && used+1+Width(word) > columns {
			wrapped.WriteString("\n" + indent)
			used = len(indent)
		} else if i > 0 {
			wrapped.WriteByte(' ')
			used++
		}
		wrapped.WriteString(word)
		used += Width(word)
	}
	return wrapped.String()
}
