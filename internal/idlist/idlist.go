// Package idlist reads lists of IDs as people have them: plain lines, the tables that
// database shells print, a CSV or TSV column, or JSON, with any line ending and
// perhaps in gzip. It knows no ID format and streams in constant memory.
package idlist

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
)

var (
	// ErrEmpty ends an input that held no value at all.
	ErrEmpty = errors.New("no IDs in the input")
	// ErrColumn is matched by the errors that a different Options.Column would avoid.
	ErrColumn = errors.New("choose the IDs with --column NAME or --column NUMBER")

	errStopped = errors.New("the caller left the loop")
)

// Options say how to read a list.
type Options struct {
	// IsID reports whether text is an ID. It is required. It tells a header
	// from an ID and is not asked about every entry. It must not keep text.
	IsID func(text []byte) bool
	// Column picks a table's column by its name or its number from 1, or a JSON
	// member by a path such as "order.id". Without it a row must hold one value.
	Column string
	// Skipped, if set, is told of each line that was taken for a title or a header. That is a
	// guess, so users should be shown it.
	Skipped func(message string)
}

// A Position says where an entry is.
type Position struct {
	Line    int // from 1
	Element int // from 1 in a JSON array, else 0
}

func (p Position) String() string {
	if p.Element > 0 {
		return fmt.Sprintf("line %d, element %d", p.Line, p.Element)
	}
	return "line " + strconv.Itoa(p.Line)
}

// An Entry is what stands where an ID belongs. The caller still has to parse it.
type Entry struct {
	Position
	// Text is without quotes, spaces and borders. The next entry overwrites it.
	Text []byte
	// Err, if not nil, says why this cannot be an ID of any format, such as a
	// number that a spreadsheet has rounded. It does not name the position.
	Err error
}

// IsEmpty reports whether e is a row with no value, such as a NULL.
func (e *Entry) IsEmpty() bool { return len(e.Text) == 0 && e.Err == nil }

// Read yields the entries of r in order. If it yields an error, that is the last thing
// yielded. The error is r's own, [ErrEmpty], or one that names the line from which the input
// cannot be understood.
func Read(r io.Reader, opts Options) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		list := reader{Options: opts, yield: yield}
		if err := list.read(r); err != nil && !errors.Is(err, errStopped) {
			yield(Entry{}, err)
		}
	}
}

type reader struct {
	Options
	source
	table
	yield    func(Entry, error) bool
	byName   bool
	hasValue bool
	members  []string // of JSON objects that lack the wanted one, for a message

	csv   *csv.Reader
	cells [][]byte // scratch for split
}

func (r *reader) read(in io.Reader) error {
	n, err := strconv.Atoi(r.Column)
	if r.byName = err != nil && r.Column != ""; err == nil && n < 1 {
		return fmt.Errorf("columns are numbered from 1: %w", ErrColumn)
	}
	r.csv = csv.NewReader(&r.source)
	r.csv.FieldsPerRecord, r.csv.ReuseRecord = -1, true
	for err = r.open(in); err == nil; {
		var raw []byte
		raw, err = r.next()
		if line := cutEnding(raw); err == nil && r.inBody && r.Column == "" && r.isPlainID(line) {
			err = r.emit(Entry{Position: Position{Line: r.line}, Text: line})
		} else if document := r.cutJSON(raw); document != nil {
			err = r.json(document)
		} else if err == nil {
			err = r.tableLine(line)
		}
	}
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return fmt.Errorf("line %d: %w; put one ID on each line, or give JSON", r.line, errTooLong)
	case !errors.Is(err, io.EOF):
		return err
	}
	switch err := r.endHeading(); {
	case err != nil || r.hasValue:
		return err
	case r.members != nil:
		return fmt.Errorf("%w: no object has a value at %.64q; the members include %.40q", ErrEmpty, r.Column, r.members)
	}
	return ErrEmpty
}

// isPlainID reports whether a line of a list's body needs no closer look.
func (r *reader) isPlainID(line []byte) bool {
	return isBare(line) && (len(line) > len("SAVEPOINT") || line[0] <= '9') && string(line) != r.header
}

func (r *reader) emit(e Entry) error {
	if r.hasValue = r.hasValue || !e.IsEmpty(); !r.yield(e, nil) {
		return errStopped
	}
	return nil
}

// entry returns the Entry for a table's cell or a JSON element. A NULL gives an empty one, and
// a number that a spreadsheet has spoiled gives one with Err set.
func (r *reader) entry(at Position, text []byte) Entry {
	if isNull(text) {
		text = nil
	} else if !isBare(text) && SpoiledByRounding(text) != nil && !r.IsID(text) {
		return Entry{at, text, SpoiledByRounding(text)}
	}
	return Entry{Position: at, Text: text}
}
