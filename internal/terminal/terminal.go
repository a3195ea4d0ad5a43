// Package terminal writes for people: colour, tables, numbers, a progress line,
// and untrusted text made harmless.
package terminal

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Is reports whether stream, a reader or a writer, is a terminal.
func Is[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Columns returns the width of the terminal w, or 80 if it has none.
func Columns(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return 80
}

// A Color is a colour or a weight of text.
type Color string

// The values are SGR parameters.
const (
	Bold    Color = "1"
	Dim     Color = "2"
	Red     Color = "31"
	Green   Color = "32"
	Yellow  Color = "33"
	Magenta Color = "35"
	Cyan    Color = "36"
)

// A Style colours text for one stream. The zero Style leaves text plain.
type Style struct{ colored bool }

// StyleFor returns a Style that colours only if w is a terminal that can show
// colour and NO_COLOR is unset or empty.
func StyleFor(w io.Writer) Style {
	wanted := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return Style{colored: wanted && Is(w) && enableEscapes(w.(*os.File))}
}

// Paint returns text in the given colour.
func (s Style) Paint(color Color, text string) string {
	if !s.colored || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}
