package idlist

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Skipping a damaged ID would hide the very fault that a user is looking for, so
// a line counts as a heading only if it is made of words and is unlike the IDs.

var (
	dateOrTime = regexp.MustCompile(`\b(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?Z?|\b(19|20)\d\d[01]\d[0-3]\d\b`)
	// What a failed program or a missing value leaves where an ID belongs.
	failure = regexp.MustCompile(`(?i)^(null|nil|<nil>|none|nan|n/a|undefined|\\N|#[a-z/0]+[!?]|#n/a|\[object \w+\])$|^(error|fatal|panic)[: ]`)
	// A name that is clearly that of an ID column. A line that has one is the heading's last.
	idColumn = regexp.MustCompile(`(?i)^\S*(id|key|uuidv\d)(\(\))?$`)
	hump     = regexp.MustCompile(`\p{Ll}\p{Lu}`)
	word     = regexp.MustCompile(`^\pL+(\d{1,3}(\pL{2,}|s)?)?$`)
)

// isWords reports whether line reads as a title or as the names of columns.
func isWords(line string) bool {
	if failure.MatchString(string(unquote([]byte(line)))) {
		return false
	}
	line = dateOrTime.ReplaceAllString(strings.ToValidUTF8(line, "e"), " ")
	phrase := strings.ContainsAny(line, " \t,;|(")
	words := 0
	for token := range strings.FieldsFuncSeq(line, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		number := strings.Trim(token, "0123456789") == ""
		switch {
		case isWord(token):
			words++
		case number && (len(token) <= 4 || phrase && len(token) <= 8): // a year, a count
		case phrase && len(token) <= 4: // "3rd"
		default:
			return false
		}
	}
	return words > 0
}

// isWord accepts "id", "uuidv7" and "parentOrderID", but not random letters.
func isWord(token string) bool {
	if utf8.RuneCountInString(token) > 40 || !word.MatchString(token) {
		return false
	}
	length, humps := utf8.RuneCountInString(token), len(hump.FindAllStringIndex(token, -1))
	stutters := strings.ContainsFunc(token, func(c rune) bool { return strings.Contains(token, strings.Repeat(string(c), 4)) })
	return !stutters && (humps <= 1 || length >= 4*humps)
}

// resembles reports whether text could be a mistyped ID of the same format as id: about as
// long, and of the same kinds of character.
func resembles(text, id string) bool {
	const slips = 2
	kinds, foreign := strings.Map(kindOf, id), 0
	for _, c := range text {
		if !strings.ContainsRune(kinds, kindOf(c)) {
			foreign++
		}
	}
	return foreign <= 1 && len(text) > 2*slips && len(text) >= len(id)-slips && len(text) <= len(id)+slips
}

func kindOf(c rune) rune {
	switch {
	case c >= 'a' && c <= 'f':
		return 'a'
	case unicode.IsLower(c):
		return 'z'
	case unicode.IsUpper(c):
		return 'A'
	case unicode.IsDigit(c):
		return '0'
	}
	return c
}
