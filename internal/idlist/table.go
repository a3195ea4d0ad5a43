package idlist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxHeading = 4  // lines of titles and column names above a table
	maxStray   = 50 // lines of text above JSON
)

var (
	errSpaces  = errors.New("spaces do not separate columns; " + useScan)
	errColumns = fmt.Errorf("the line has several columns: %w", ErrColumn)
)

// A table is what is known of the rows being read. A plain list has one column.
type table struct {
	heading      []heldLine // lines that are a heading if IDs follow
	headed       bool       // the heading can have no more lines
	inBody       bool
	names        string // the heading's last line
	header       string // the last line skipped, which joined files repeat
	separator    byte
	column       int // from 0
	width, named int // how many columns the header has, and how many of them have names

	ruled     bool   // a database shell drew the table, so a row of spaces is a NULL
	rule      string // the last border drawn, which shows where the columns are
	spaced    bool   // only spaces separate the columns, as in sqlite3's column mode
	typesLine int    // where DuckDB lists the columns' types
	wrapped   bool   // psql has marked a cell of the last row as going on in the next
	inEcho    bool   // within the statement that mysql -v repeats
	blanks    int    // empty lines in a CSV of one column, which are NULLs if a row follows

	inJSON, inJSONLines bool // the last row was JSON; that row was an object on one line
}

type heldLine struct {
	number int
	text   string
}

// tableLine handles any line that is neither JSON nor a plain ID in a list's body.
func (r *reader) tableLine(raw []byte) error {
	raw = uncoloured(raw)
	switch line := trim(raw); {
	case string(line) == mysqlEcho && !r.inBody && r.names == "":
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
	case r.typesLine > 0 && len(bytes.Trim(line, "│· ")) == 0:
		return fmt.Errorf("line %d: DuckDB has left rows out here; run it with -csv", r.line)
	case endsResult(line):
		if r.byName && len(r.heading) > 0 {
			return r.endHeading()
		}
		r.skipHeading()
		r.table = table{} // another query's result may follow
	case !isBare(line[:1]) && border.Match(line) && (r.underlinesHeading(line) || !r.IsID(line)):
		return r.drawRule(string(raw))
	case isShellMessage(raw) && !r.IsID(line), r.line == r.typesLine && isWords(string(line)):
	case !r.inBody && sqlDump.Match(line):
		return fmt.Errorf("line %d: this is an SQL dump; %s", r.line, useScan)
	case !r.inBody && expanded.Match(line):
		return fmt.Errorf("line %d: this is the expanded form, with a line for each column; %s", r.line, useScan)
	case !r.inBody:
		return r.firstLines(raw)
	case string(line) == r.header:
		r.skip(heldLine{r.line, r.header})
	case r.inJSON && r.Column != "":
		return r.emit(Entry{Position{Line: r.line}, line, errors.New("the line is not JSON")})
	default:
		return r.row(raw)
	}
	return nil
}

// underlinesHeading tells psql's rule from an ID of dashes: both can be 20 long.
func (r *reader) underlinesHeading(rule []byte) bool {
	return len(r.heading) > 0 && (r.names[0] == ' ' || len(r.names) == len(rule))
}

func (r *reader) drawRule(rule string) error {
	if r.rule = rule; strings.HasPrefix(rule, "┌") {
		r.typesLine = r.line + 2
	}
	if len(r.heading) > 0 {
		r.spaced = spacedRule.MatchString(rule)
		r.headed = r.headed || r.spaced || r.names[0] == ' ' || r.names[0] == '|' // a shell's
	}
	r.ruled = r.ruled || r.headed || r.inBody && r.Column != ""
	if r.byName && len(r.heading) > 0 {
		return r.findHeader([]byte(r.names), r.spaced)
	}
	r.skipHeading()
	return nil
}

// firstLines handles the lines before the table's body. It holds back those that may be a
// heading until it meets the first row.
func (r *reader) firstLines(raw []byte) error {
	line, held := trim(raw), heldLine{r.line, string(raw)}
	words := isWords(held.text)
	mayHead := !r.headed && len(r.heading) < maxHeading
	if r.inEcho = false; r.byName {
		r.heading, r.names, r.headed = append(r.heading, held), held.text, !mayHead || !words
		if len(r.heading) > maxStray {
			return r.endHeading()
		}
		return r.findHeader(raw, mayHead)
	}
	number, _ := strconv.Atoi(r.Column)
	r.column = max(number-1, 0)
	r.separator = r.likeliestSeparator(raw)
	cells := r.split(raw, r.separator)
	var first string
	if r.column < len(cells) && r.IsID(cells[r.column]) {
		first = string(cells[r.column])
	}
	// psql centres a column's name, so an indented line is held back even if it happens to be an
	// ID. A rule under it will show that it is a heading.
	if mayHead && words && (raw[0] == ' ' || first == "" && !r.IsID(line)) {
		r.heading, r.names, r.headed = append(r.heading, held), held.text, slices.ContainsFunc(cells, idColumn.Match)
		return nil
	}
	holdsIDs, width := slices.ContainsFunc(cells, r.IsID), len(cells)
	if names := r.split([]byte(r.names), r.separator); r.names != "" {
		r.width, r.named = len(names), countValues(names)
	}
	if r.Column == "" && (holdsIDs || r.width == width) && errors.Is(r.onlyValue(Position{}, raw).Err, ErrColumn) {
		return fmt.Errorf("line %d has %d columns: %w", r.line, width, ErrColumn)
	}
	if err := r.settleHeading(first, r.headed || mayHead || !words); err != nil {
		return err
	}
	isLongID := func(word []byte) bool { return len(word) > 8 && r.IsID(unquote(word)) }
	if !holdsIDs && width == 1 && slices.ContainsFunc(bytes.Fields(line), isLongID) {
		return r.emit(Entry{Position{Line: r.line}, line, errSpaces})
	}
	return r.row(raw)
}

// findHeader starts the table's body if the line may be its header and names the wanted column.
func (r *reader) findHeader(raw []byte, mayHead bool) error {
	exact := func(cell []byte) bool { return string(cell) == r.Column }
	folded := func(cell []byte) bool { return strings.EqualFold(string(cell), r.Column) }
	for _, separator := range append([]byte{r.likeliestSeparator(raw)}, separators...) {
		cells := r.split(raw, separator)
		for _, matches := range []func([]byte) bool{exact, folded} {
			column := slices.IndexFunc(cells, matches)
			if column < 0 || !mayHead {
				continue
			}
			if slices.ContainsFunc(cells[column+1:], matches) {
				return fmt.Errorf("line %d has two columns named %.64q: %w", r.line, r.Column, ErrColumn)
			}
			r.column, r.width, r.named = column, len(cells), countValues(cells)
			r.inBody, r.headed, r.separator = true, false, separator
			r.skipHeading()
			return nil
		}
	}
	return nil
}

func (r *reader) skip(held heldLine) {
	if r.header = strings.TrimFunc(held.text, isSpace); r.Skipped != nil {
		r.Skipped(fmt.Sprintf("line %d: skipped header %.64q", held.number, r.header))
	}
}

// skipHeading skips the lines held back, now that a table is known to follow.
func (r *reader) skipHeading() {
	for _, held := range r.heading {
		r.skip(held)
	}
	r.heading = nil
}

// settleHeading starts the body, whose first ID is first. If rows follow, it skips the lines
// held back as a heading. But it yields any of them that is an ID, or resembles first and so
// may be a damaged ID.
func (r *reader) settleHeading(first string, rowsFollow bool) error {
	heading := r.heading
	r.heading, r.inBody = nil, true
	for _, held := range heading {
		value := trim([]byte(held.text))
		if cells := r.split([]byte(held.text), r.separator); r.column < len(cells) && (r.Column != "" || countValues(cells) == 1) {
			value = cells[r.column]
		}
		if rowsFollow && isWords(held.text) && !r.IsID(value) && !resembles(string(value), first) {
			r.skip(held)
		} else if err := r.emit(r.entry(Position{Line: held.number}, value)); err != nil {
			return err
		}
	}
	return nil
}

// endHeading deals with lines that are still held when no more can follow.
func (r *reader) endHeading() error {
	if len(r.heading) == 0 || !r.byName {
		return r.settleHeading("", false)
	}
	width := func(h heldLine) int { return len(r.split([]byte(h.text), r.likeliestSeparator([]byte(h.text)))) }
	hasWord := func(h heldLine) bool {
		return strings.Contains(" "+strings.ReplaceAll(h.text, `"`, "")+" ", " "+r.Column+" ")
	}
	header := slices.MaxFunc(r.heading[:min(len(r.heading), maxHeading)], func(a, b heldLine) int { return width(a) - width(b) })
	cause := ErrColumn
	if width(header) == 1 && slices.ContainsFunc(r.heading, hasWord) {
		cause = errSpaces
	}
	return fmt.Errorf("line %d: no column is named %.64q in %.200q: %w", header.number, r.Column, header.text, cause)
}

// row yields the value in a line of the body.
func (r *reader) row(raw []byte) error {
	at := Position{Line: r.line}
	if r.Column == "" {
		return r.emit(r.onlyValue(at, raw))
	}
	for ; r.blanks > 0; r.blanks-- {
		if err := r.emit(Entry{Position: Position{Line: at.Line - r.blanks}}); err != nil {
			return err
		}
	}
	if r.width == 1 && !r.hasValue { // a header of one name does not show the separator
		r.separator = r.likeliestSeparator(raw)
	}
	continues := r.wrapped
	r.wrapped = r.ruled && (bytes.HasSuffix(raw, []byte("+")) || bytes.Contains(raw, []byte("+|")) || bytes.Contains(raw, []byte("↵")))
	cells, err := r.record(raw, r.separator, maxLine-len(raw))
	if r.ruled && len(cells) > r.width {
		cells = r.cutAtRule(raw, cells) // a cell's text may hold a bar
	}
	switch {
	case err != nil, continues && r.column < len(cells) && len(cells[r.column]) == 0:
		return err
	case len(cells) <= r.column || len(cells) < r.named:
		err = fmt.Errorf("the row ends before column %d", max(r.column, len(cells))+1)
	case (r.width > 1 || r.byName) && r.overruns(cells):
		err = fmt.Errorf("the row has %d columns and the header %d", len(cells), r.width)
	default:
		return r.emit(r.entry(at, cells[r.column]))
	}
	return r.emit(Entry{at, bytes.Join(cells, []byte{r.separator}), err})
}

// overruns reports whether a row has more cells than the header. Another value, such as R's
// row number, may then stand in the ID's column. If the extra cells are empty, they count only
// if the cell after that column holds a longer ID.
func (r *reader) overruns(cells [][]byte) bool {
	next := min(r.column+1, len(cells)-1)
	return len(cells) > r.width && (countValues(cells[r.width:]) > 0 || len(cells[next]) > len(cells[r.column]) && r.IsID(cells[next]))
}

// onlyValue reads a line that should hold one value among its separators.
func (r *reader) onlyValue(at Position, raw []byte) Entry {
	line := trim(raw)
	switch value := unquote(bytes.TrimSuffix(line, []byte(","))); {
	case len(value) < len(line) && r.IsID(line):
		return r.entry(at, line)
	case !r.spaced && !bytes.ContainsAny(value, separators) && !bytes.Contains(value, []byte("│")), SpoiledByRounding(value) != nil, r.IsID(value):
		return r.entry(at, value)
	}
	cells := r.split(raw, r.likeliestSeparator(raw))
	if countValues(cells) > 1 {
		return Entry{at, line, errColumns}
	}
	return r.entry(at, slices.MaxFunc(cells, func(a, b []byte) int { return len(a) - len(b) }))
}
