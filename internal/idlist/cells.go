package idlist

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode"
)

// separators are tried in this order. Commas come last because they also occur
// within the cells of the other kinds of table.
const separators = "\t|;,"

// likeliestSeparator returns the separator that puts an ID in the wanted
// column, or else the one that splits line most.
func (r *reader) likeliestSeparator(line []byte) byte {
	if r.spaced {
		return ' '
	}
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

// record is like split, but a quoted field may continue in later lines, for up to more bytes.
// Quotes that break CSV's rules are kept as text, since database shells print values
// unescaped.
func (r *reader) record(line []byte, separator byte, more int) ([][]byte, error) {
	line, r.cells = bytes.TrimPrefix(line, []byte("\ufeff")), r.cells[:0]
	switch before, _, quoted := bytes.Cut(line, []byte(`"`)); {
	case separator == ' ':
		if cells := r.cutAtRule(line, nil); cells != nil {
			return cells, nil
		}
		line, separator = gap.ReplaceAll(trim(line), []byte("\t")), '\t' // wide characters have moved the columns
	case separator == '|':
		line = unframe(line)
	case quoted && (len(trim(before)) == 0 || bytes.HasSuffix(bytes.TrimRight(before, " "), []byte{separator})): // it opens a field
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

func countValues(cells [][]byte) (n int) {
	for _, cell := range cells {
		n += min(len(cell), 1)
	}
	return n
}

// special is 1 for the bytes that no common ID holds.
var special = func() (table [256]byte) {
	for i := range table {
		if c := rune(i); c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_' {
			table[i] = 1
		}
	}
	return table
}()

// isBare reports whether text has nothing to strip, such as quotes or spaces, and cannot be a
// table's border.
func isBare(text []byte) bool {
	if len(text) == 0 || text[0] == '-' && text[len(text)-1] == '-' {
		return false
	}
	var found byte
	for ; len(text) >= 8; text = text[8:] {
		found |= (special[text[0]] | special[text[1]]) | (special[text[2]] | special[text[3]]) |
			(special[text[4]] | special[text[5]]) | (special[text[6]] | special[text[7]])
	}
	for _, c := range text {
		found |= special[c]
	}
	return found == 0
}

// trim removes spaces, and the invisible marks that come with pasted or joined text.
func trim(text []byte) []byte {
	if n := len(text); n > 0 && special[text[0]]|special[text[n-1]] == 0 {
		return text
	}
	return bytes.TrimFunc(text, isSpace)
}

func isSpace(c rune) bool { return unicode.IsSpace(c) || c == '\ufeff' || c == '\u200b' }

func uncoloured(text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') < 0 {
		return text
	}
	return colour.ReplaceAll(text, nil)
}

// quotes include the two ways to make a spreadsheet keep a number as text.
var quotes = [][2]string{{`"`, `"`}, {`'`, `'`}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {`="`, `"`}, {`=""`, `""`}}

// unquote removes spaces, matching quotes and a constructor such as ObjectId().
func unquote(text []byte) []byte {
	if text = trim(text); bytes.HasSuffix(text, []byte(")")) {
		text = []byte(Unwrap(string(text)))
	}
	if len(text) == 0 || special[text[0]] == 0 {
		return text
	}
	for i := len(quotes) - 1; i >= 0; i-- {
		if inner, ok := bytes.CutPrefix(text, []byte(quotes[i][0])); ok {
			if inner, ok = bytes.CutSuffix(inner, []byte(quotes[i][1])); ok {
				return unquote(inner)
			}
		}
	}
	return text
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)

// isNull knows how database shells, COPY and jq write that there is no value. MariaDB
// writes "0x" for NULL in a binary column.
func isNull(text []byte) bool {
	return string(text) == "NULL" || string(text) == "null" || string(text) == `\N` || string(text) == "0x"
}
