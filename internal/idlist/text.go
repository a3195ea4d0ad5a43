package idlist

import (
	"bytes"
	"regexp"
	"unicode"
)

const byteOrderMark = "\ufeff"

// special is 1 for the bytes that no common ID holds.
var special = func() (table [256]byte) {
	for i := range table {
		if c := rune(i); c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_' {
			table[i] = 1
		}
	}
	return table
}()

// isBare reports that there is nothing to strip from text and that it is no border.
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

var (
	fence  = regexp.MustCompile("^```[a-z]*$")
	colour = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)
)

// isNull knows how database shells, COPY and jq write that there is no value. MariaDB
// writes "0x" for NULL in a binary column.
func isNull(text []byte) bool {
	return string(text) == "NULL" || string(text) == "null" || string(text) == `\N` || string(text) == "0x"
}
