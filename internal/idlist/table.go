package idlist

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxHeading is the most lines of titles and column names above a table.
const maxHeading = 4

// A table is what is known of the rows being read. A plain list is a table with
// one column.
type table struct {
	heading   []heldLine // lines that are a heading if IDs follow
	headed    bool       // the columns' names have been seen, so words are now bad rows
	inBody    bool
	header    string // the line of column names, which joined files repeat
	separator byte
	column    int    // from 0
	width     int    // how many columns the header has; 0 if there is none
	ruled     bool   // a database shell drew it, so a row of spaces is a NULL
	rule      string // the last border drawn, which shows where the columns are
	wrapped   bool   // psql has marked a cell of the last row as going on in the next
	inEcho    bool   // within the statement that mysql -v repeats
	blanks    int    // empty lines in a CSV of one column, which are NULLs if a row follows
}

type heldLine struct {
	number   int
	text     string
	indented bool
}

// tableLine handles any line that is neither JSON nor a plain ID in a list's body.
func (r *reader) tableLine(raw []byte) error {
	raw = uncoloured(raw)
	switch line := trim(raw); {
	case string(line) == mysqlEcho && !r.inBody && !r.headed && len(r.heading) == 0:
		r.inEcho = !r.inEcho
	case r.inEcho && !r.IsID(line):
	case len(line) == 0 || special[line[0]] == 1 && len(bytes.Trim(line, ",;|│\t ")) == 0:
		if r.ruled && len(raw) > 0 && !r.wrapped {
			return r.emit(Entry{Position: Position{Line: r.line}})
		}
		if r.inBody && r.Column != "" && r.width == 1 && !r.ruled {
			r.blanks++
		}
	case !r.inBody && !r.headed && string(line) == `""`: // a one-column CSV's empty row
	case isBorder(line) && (r.underlinesHeading(line) || !r.IsID(line)):
		if n := len(r.heading); n > 0 && (r.heading[n-1].indented || r.heading[n-1].text[0] == '|') {
			r.headed = true // by psql or mysql
		}
		r.ruled, r.rule = r.ruled || r.headed || r.inBody && r.Column != "", string(raw)
		r.skipHeading()
	case line[0] == '`' && fence.Match(line):
	case isRowCount(line):
		r.skipHeading()
		r.table = table{} // another query's result may follow
	case isShellMessage(raw) && !r.IsID(line):
	case !r.inBody:
		r.inEcho = false
		return r.firstLines(raw)
	case string(line) == r.header:
		r.skipHeader(heldLine{number: r.line, text: r.header})
	default:
		return r.row(raw)
	}
	return nil
}

// underlinesHeading tells psql's rule from an ID of dashes: both can be 20 long.
func (r *reader) underlinesHeading(rule []byte) bool {
	if len(r.heading) == 0 {
		return false
	}
	last := r.heading[len(r.heading)-1]
	return last.indented || len(last.text) == len(rule)
}

// firstLines holds back what may be a heading, until the first row shows itself.
func (r *reader) firstLines(raw []byte) error {
	line := trim(raw)
	held := heldLine{number: r.line, text: string(line), indented: raw[0] == ' '}
	if r.byName() {
		return r.findHeader(held, raw)
	}
	if n, err := strconv.Atoi(r.Column); err == nil {
		r.column = n - 1
	}
	r.separator = r.likeliestSeparator(raw)
	cells := r.split(raw, r.separator)
	holdsID := r.IsID(line) || r.column < len(cells) && r.IsID(cells[r.column])
	// psql centres a name, so one that happens to be an ID waits for its rule.
	if (!holdsID || held.indented) && !r.headed && len(r.heading) < maxHeading && isWords(held.text) {
		r.heading = append(r.heading, held)
		r.headed = slices.ContainsFunc(cells, idColumn.Match)
		return nil
	}

	if values := countValues(cells); r.Column == "" && values > 1 && !r.holdsWhole(line) &&
		(slices.ContainsFunc(cells, r.IsID) || r.headingWidth() == len(cells)) {
		return fmt.Errorf("line %d has %d columns: %w", held.number, values, ErrColumn)
	}
	var first string
	if holdsID && r.column < len(cells) {
		first = string(cells[r.column])
	}
	if err := r.settleHeading(first, r.headed || len(r.heading) < maxHeading || !isWords(held.text)); err != nil {
		return err
	}
	r.inBody = true
	return r.row(raw)
}

// holdsWhole reports whether line is one value, whatever separators are in it.
func (r *reader) holdsWhole(line []byte) bool {
	value := unquote(line)
	return SpoiledByRounding(value) != nil || r.IsID(line)
}

func (r *reader) byName() bool {
	_, err := strconv.Atoi(r.Column)
	return r.Column != "" && err != nil
}

// findHeader looks in a line for the name of the wanted column.
func (r *reader) findHeader(held heldLine, raw []byte) error {
	r.heading = append(r.heading, held)
	exact := func(cell []byte) bool { return string(cell) == r.Column }
	folded := func(cell []byte) bool { return strings.EqualFold(string(cell), r.Column) }
	separator := r.likeliestSeparator(raw)
	for _, separator := range append([]byte{separator}, separators...) {
		cells := r.split(raw, separator)
		for _, matches := range []func([]byte) bool{exact, folded} {
			column := slices.IndexFunc(cells, matches)
			if column < 0 {
				continue
			}
			if slices.ContainsFunc(cells[column+1:], matches) {
				return fmt.Errorf("line %d has two columns named %.64q: %w", held.number, r.Column, ErrColumn)
			}
			r.skipHeading()
			r.inBody, r.separator, r.column, r.width = true, separator, column, len(cells)
			return nil
		}
	}
	if len(r.heading) == maxHeading || !isWords(held.text) {
		return r.noSuchColumn()
	}
	return nil
}

func (r *reader) noSuchColumn() error {
	// The last line held is a row, unless it is the only one or is made of words.
	header := r.heading[len(r.heading)-1]
	if len(r.heading) > 1 && !isWords(header.text) {
		header = r.heading[len(r.heading)-2]
	}
	return fmt.Errorf("line %d: no column is named %.64q in %.200q: %w", header.number, r.Column, header.text, ErrColumn)
}

func (r *reader) headingWidth() int {
	if len(r.heading) == 0 {
		return 0
	}
	return len(r.split([]byte(r.heading[len(r.heading)-1].text), r.separator))
}

func (r *reader) skipHeader(held heldLine) {
	if r.header = held.text; r.Skipped != nil {
		r.Skipped(fmt.Sprintf("line %d: skipped header %.64q", held.number, held.text))
	}
}

// skipHeading skips the lines held back, now that a table is known to follow.
func (r *reader) skipHeading() {
	for _, held := range r.heading {
		r.skipHeader(held)
	}
	r.heading = nil
}

// settleHeading skips the lines held back if rows follow, but yields those that
// are IDs or could be damaged ones like first.
func (r *reader) settleHeading(first string, rowsFollow bool) error {
	if rowsFollow {
		r.width = r.headingWidth()
	}
	heading := r.heading
	r.heading = nil
	for _, held := range heading {
		value := []byte(held.text)
		cells := r.split(value, r.separator)
		if r.column < len(cells) && (r.Column != "" || countValues(cells) == 1) {
			value = cells[r.column]
		}
		if rowsFollow && !r.IsID(value) && !resembles(string(value), first) {
			r.skipHeader(held)
		} else if err := r.emitValue(Position{Line: held.number}, value); err != nil {
			return err
		}
	}
	return nil
}

// endHeading deals with lines still held at the end: with no IDs below them,
// they head nothing.
func (r *reader) endHeading() error {
	if len(r.heading) > 0 && r.byName() {
		return r.noSuchColumn()
	}
	return r.settleHeading("", false)
}

// row yields the value in a line of the body.
func (r *reader) row(raw []byte) error {
	at := Position{Line: r.line}
	if r.Column == "" {
		return r.onlyValue(at, trim(raw))
	}
	for ; r.blanks > 0; r.blanks-- {
		if err := r.emit(Entry{Position: Position{Line: at.Line - r.blanks}}); err != nil {
			return err
		}
	}
	continues := r.wrapped
	r.wrapped = r.ruled && (bytes.HasSuffix(raw, []byte("+")) || bytes.Contains(raw, []byte("+|")) || bytes.Contains(raw, []byte("↵")))
	cells, err := r.record(raw, r.separator, MaxLine-len(raw))
	switch {
	case err != nil, continues && r.column < len(cells) && len(cells[r.column]) == 0:
		return err
	case r.column >= len(cells):
		return r.emit(Entry{Position: at, Text: cells[0], Err: fmt.Errorf("the row ends before column %d", r.column+1)})
	case r.column > 0 && r.width > r.column && len(cells) > r.width && countValues(cells[r.width:]) > 0 && !isAligned(raw, r.rule, r.column+1):
		// A stray separator may have moved another column's ID into place.
		return r.emit(Entry{Position: at, Text: cells[r.column], Err: fmt.Errorf("the row has %d columns and the header %d", len(cells), r.width)})
	}
	return r.emitValue(at, cells[r.column])
}

// onlyValue yields a line that should hold one value among its separators.
func (r *reader) onlyValue(at Position, line []byte) error {
	if value := unquote(bytes.TrimSuffix(line, []byte(","))); isBare(value) && r.IsID(value) {
		return r.emitValue(at, value)
	}
	if r.IsID(line) {
		return r.emit(Entry{Position: at, Text: line})
	}
	if r.holdsWhole(line) {
		return r.emitValue(at, unquote(line))
	}
	cells := r.split(line, r.likeliestSeparator(line))
	if values := countValues(cells); values > 1 {
		return r.emit(Entry{Position: at, Text: line, Err: fmt.Errorf("the line has %d columns: %w", values, ErrColumn)})
	}
	return r.emitValue(at, slices.MaxFunc(cells, func(a, b []byte) int { return len(a) - len(b) }))
}
