package idlist

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
)

// separators are tried in this order. Commas come last because they also occur
// within the cells of the other kinds of table.
const separators = "\t|;,"

// likeliestSeparator returns the separator that puts an ID in the wanted
// column, or else the one that splits line most.
func (r *reader) likeliestSeparator(line []byte) byte {
	best, bestScore := byte(','), 1
	for _, separator := range []byte(separators) {
		cells := r.split(line, separator)
		score := len(cells)
		if score == 1 && len(cells[0]) < len(unquote(line)) {
			score++ // it removed a table's frame
		}
		if score > 1 && r.Column != "" && r.column < len(cells) && r.IsID(cells[r.column]) {
			return separator
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// split returns at least one cell of a line, valid until the next call.
func (r *reader) split(line []byte, separator byte) [][]byte {
	cells, _ := r.record(line, separator, 0)
	return cells
}

// record is like split, but a quoted field may go on for that many more bytes in
// later lines. Quotes that break CSV's rules are text, as database shells print them.
func (r *reader) record(line []byte, separator byte, more int) ([][]byte, error) {
	line, r.cells = bytes.TrimPrefix(line, []byte(byteOrderMark)), r.cells[:0]
	if separator == '|' {
		line = unframe(line)
	} else if bytes.IndexByte(line, '"') >= 0 {
		start := r.line
		r.unread, r.allowed = append(slices.Clip(line), '\n'), more
		r.csv.Comma, r.csv.TrimLeadingSpace = rune(separator), separator != '\t'
		fields, err := r.csv.Read()
		_, malformed := errors.AsType[*csv.ParseError](err)
		switch {
		case err == nil:
			for _, field := range fields {
				r.cells = append(r.cells, unquote([]byte(field)))
			}
			return r.cells, nil
		case more == 0 || malformed && r.line == start:
		case malformed || errors.Is(err, errTooLong) || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, fmt.Errorf("line %d: a quote opens a field and nothing closes it", start)
		default:
			return nil, err
		}
	}
	for cell := range bytes.SplitSeq(line, []byte{separator}) {
		r.cells = append(r.cells, unquote(cell))
	}
	return r.cells, nil
}

// unframe removes the bars that mysql draws on both sides of a row.
func unframe(line []byte) []byte {
	if bytes.Contains(line, []byte("│")) {
		line = bytes.ReplaceAll(line, []byte("│"), []byte("|"))
	}
	// The space tells a frame from psql's unaligned row with an empty first cell.
	if framed := trim(line); len(framed) > 2 && bytes.HasPrefix(line, []byte("| ")) && framed[len(framed)-1] == '|' {
		return framed[1 : len(framed)-1]
	}
	return line
}

func countValues(cells [][]byte) int {
	n := 0
	for _, cell := range cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}
