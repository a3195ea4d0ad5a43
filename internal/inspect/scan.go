package inspect

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/notation"
)

const (
	shortestID = 13 // a TSID; a shorter number has no plausible date
	longestID  = 90 // a TypeID
)

// Scan returns the IDs in a line of free text, such as a log line or a URL, with
// their plausible readings. Without a spec it passes over what only looks like an
// ID by chance: anything with no time, except hyphenated UUIDs and typed IDs.
func Scan(line string, spec idkit.Spec) (results []Result) {
	for text, found := range newReader(spec).scan(line) {
		results = append(results, Result{Input: text, Readings: describe(found)})
	}
	return results
}

// Find appends to dst the inputs of the results that [Scan] would return.
func Find(dst []string, line string, spec idkit.Spec) []string {
	for text := range newReader(spec).scan(line) {
		dst = append(dst, text)
	}
	return dst
}

func isJoiner(c byte) bool { return c == '-' || c == '_' }

// scan tries each word and then its parts, as in "order-01ARZ...-v2", the longest first.
func (r reader) scan(line string) iter.Seq2[string, []match] {
	shortest, longest, alphabet := shortestID, longestID, ""
	if r.isNamed() {
		info := infoOf(r.spec)
		shortest, longest, alphabet = min(shortest, info.TextLength), max(longest, info.Size), info.Alphabet
	}
	return func(yield func(string, []match) bool) {
		for word := range words(line, alphabet) {
			for start := 0; start+shortest <= len(word); start++ {
				if start > 0 && !isJoiner(word[start-1]) {
					continue
				}
				for end := min(len(word), start+longest); end >= start+shortest; end-- {
					if end < len(word) && !isJoiner(word[end]) {
						continue
					}
					if found := r.likely(word[start:end]); len(found) > 0 {
						if !yield(word[start:end], found) {
							return
						}
						start = end
						break
					}
				}
			}
		}
	}
}

func (r reader) likely(text string) []match {
	named := r.isNamed()
	if !named && text[0] != '-' && !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	hyphenated := strings.Contains(text, "-")
	found := slices.DeleteFunc(r.bare(text), func(m match) bool {
		switch written := m.notation(); {
		case m.isTyped:
			digits := text[len(m.prefix)+1:]
			return !named && isDigits(digits) && digits[0] == '1' // Unix milliseconds, as in "backup_1738333800000"
		case named && infoOf(r.spec).Prefix != "" && isDigits(text):
			return true
		case m.isTSID() && len(text) == shortestID && isDigits(text):
			return !named // Unix milliseconds, far more often
		case written == notation.UUID && hyphenated, written == notation.Prefixed && strings.Contains(text, "_"):
			return false
		case m.wrapping != "" && !hyphenated:
			return true // a hash or a trace's ID
		}
		return !m.isDated() && (!named || !m.isPlausible())
	})
	// In a log, a short text that reads only as a Flake or a yitter ID is more often some other
	// token or number.
	if !named && len(found) == 1 && found[0].notation() == notation.Unpadded && infoOf(found[0].id.Spec()).ReadOnly && len(text) < 19 {
		return nil
	}
	return found
}

// words yields the runs of letters, digits, joiners and characters of alphabet.
func words(line, alphabet string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for at := 0; at <= len(line); {
			gap := 1
			if at < len(line) {
				if c := line[at]; (isWordByte(c) || c == '-') && (!isDigit(c) || at > 0 && isWordByte(line[at-1])) {
					at++
					continue
				}
				if gap = noise(line, at); gap == 0 {
					c, size := utf8.DecodeRuneInString(line[at:])
					if isDigit(line[at]) || alphabet != "" && strings.ContainsRune(alphabet, c) {
						at += size
						continue
					}
					gap = size
				}
			}
			if at > start && !yield(line[start:at]) {
				return
			}
			at += gap
			start = at
		}
	}
}

func isDigit(c byte) bool    { return c-'0' <= 9 }
func isHexDigit(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }
func isWordByte(c byte) bool { return isDigit(c) || c|0x20-'a' < 26 || c == '_' }

// noise returns the length of a sequence at line[at] that ends in a letter or digit but is no
// part of the word after it. That is a URL escape, a JSON escape, a terminal's colour code or
// a number with a fraction. It returns 0 for anything else.
func noise(line string, at int) int {
	rest := line[at:]
	span := func(from int, is func(byte) bool) int {
		for from < len(rest) && is(rest[from]) {
			from++
		}
		return from
	}
	switch c := rest[0]; {
	case c == '%' && span(1, isHexDigit) >= 3:
		return 3
	case c == '\\' && len(rest) > 1 && strings.IndexByte("nrt", rest[1]) >= 0:
		return 2
	case strings.HasPrefix(rest, `\u`) && span(2, isHexDigit) >= 6:
		return 6
	case strings.HasPrefix(rest, "\x1b["):
		if end := span(2, func(c byte) bool { return isDigit(c) || c == ';' }); strings.HasPrefix(rest[end:], "m") {
			return end + 1
		}
	case isDigit(c):
		if point := span(0, isDigit); point <= 10 && strings.HasPrefix(rest[point:], ".") {
			if end := span(point+1, isDigit); end > point+1 && (end == len(rest) || !isWordByte(rest[end])) {
				return end
			}
		}
	}
	return 0
}
