package idlist

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
)

// A RoundingTally counts the long numbers in a list, and those that end in zeros.
// Spreadsheets keep 15 digits and JavaScript at most 17, and write zeros for the rest.
type RoundingTally struct{ numbers, rounded, zeros int }

// Add takes the text of one ID.
func (r *RoundingTally) Add(text []byte) {
	if len(text) <= 15 || len(text) > 20 {
		return
	}
	if r.numbers++; text[len(text)-1] != '0' {
		return
	}
	for _, kept := range [...]int{15, 17} {
		if len(text) > kept && len(bytes.TrimRight(text, "0")) <= kept && len(bytes.Trim(text, "0123456789")) == 0 {
			r.rounded, r.zeros = r.rounded+1, r.zeros+len(text)-kept
			return
		}
	}
}

// Warning returns a message if so many IDs end in zeros that chance would give that in fewer
// than one of 1,000 lists. Otherwise it returns "".
func (r *RoundingTally) Warning() string {
	// A Snowflake whose low bits are zero, as at a low rate they often are, is a multiple of a
	// power of two. So each zero has a chance of 1 in 5, not 1 in 10. There are at most
	// 2^numbers ways to pick the rounded IDs.
	logChance := float64(r.numbers)*math.Ln2 - float64(r.zeros)*math.Log(5)
	if r.rounded < 2 || logChance > math.Log(0.001) {
		return ""
	}
	return fmt.Sprintf("%d of %d long numbers end in zeros, so a spreadsheet or JavaScript has probably rounded them; export the column again as text", r.rounded, r.numbers)
}

var (
	scientific = regexp.MustCompile(`^\d([.,]\d+[eE]\+?|[eE]\+)\d{1,3}$`)
	formatted  = regexp.MustCompile(`^(\d{1,3}([,.' \x{a0}\x{202f}]\d{3}){3,}([.,]0+)?|\d+\.0+)$`)

	errRounded   = errors.New("a spreadsheet has rounded this number and its last digits are lost; export the column again as text")
	errFormatted = errors.New("a spreadsheet has formatted this number and may have rounded it; export the column again as text")
)

// SpoiledByRounding says what has happened to a value that cannot be an ID, if it can tell.
func SpoiledByRounding(text []byte) error {
	switch {
	case len(text) == 0 || text[0]-'0' > 9 || text[len(text)-1]-'0' > 9 || bytes.IndexByte(text, '-') >= 0:
		return nil
	case scientific.Match(text):
		return errRounded
	case formatted.Match(text):
		return errFormatted
	}
	return nil
}
