// Package inspect says what a text could be as an ID. Its JSON is what "idkit inspect --json"
// prints and idkitd answers, so fields may be added but not changed or removed.
package inspect

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/notation"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/inspect/plausible"
	"github.com/idkit/idkit/internal/spectext"
)

// A Result holds the readings of one input, or the reason that it has none.
type Result struct {
	Input    string    `json:"input"`
	File     string    `json:"file,omitempty"` // where Scan's caller found it
	Line     int       `json:"line,omitempty"`
	Readings []Reading `json:"readings,omitempty"`
	Error    string    `json:"error,omitempty"`

	// Suggestion is the corrected input, if its O, I and L seem to be mistyped for 0 and 1.
	Suggestion string `json:"suggestion,omitempty"`
}

// A Reading is an input taken as one format.
type Reading struct {
	Format    string `json:"format"`
	Text      string `json:"text"`
	Hex       string `json:"hex"`
	UnixMs    *int64 `json:"unix_ms,omitempty"`
	Time      string `json:"time,omitempty"`
	Plausible bool   `json:"plausible"`
	Fields    Fields `json:"fields"`
	Wrapping  string `json:"wrapping,omitempty"` // what was undone to reach the ID, such as "base64"

	ID   idkit.ID       `json:"-"`
	Rank plausible.Rank `json:"-"`
}

// Inspect reads text by spec or, if spec is zero, in every way that it can be
// read, the most plausible first.
func Inspect(text string, spec idkit.Spec) Result {
	r := newReader(spec)
	found, err := r.read(text)
	found = r.withGuesses(text, found)
	result := Result{Input: text, Suggestion: r.suggest(text, found)}
	if len(found) == 0 {
		result.Error = err.Error()
		return result
	}
	result.Readings = describe(found)
	return result
}

// Parse is spec.Parse for text that a person has pasted. Like [Inspect], it also finds an ID
// in a wrapping, such as quotes, a link, a prefix or base64. If spec is zero, it returns the
// likeliest reading.
func Parse(spec idkit.Spec, text string) (idkit.ID, error) {
	if spec != (idkit.Spec{}) { // the usual case needs no clock
		if id, err := parseBare(spec, text); err == nil {
			return id, nil
		}
	}
	found, err := newReader(spec).read(text)
	if err != nil {
		return idkit.ID{}, err
	}
	return found[0].id, nil
}

// TryParse is [Parse] without the cause of a failure, which is slow to find.
func TryParse(spec idkit.Spec, text string) (idkit.ID, bool) {
	r := newReader(spec)
	found := r.find(text)
	if len(found) == 0 || r.isNamed() && checkOneValue(text, found) != nil {
		return idkit.ID{}, false
	}
	return found[0].id, true
}

// IsDated reports whether id holds a plausible date.
func IsDated(id idkit.ID) bool { return newReader(idkit.Spec{}).match(id).isDated() }

// ErrAmbiguous is matched by the error for a text with several values.
var ErrAmbiguous = errors.New("ambiguous")

// One returns the ID that text must be. It fails if readings that are equally
// plausible have different bytes.
func One(text string) (idkit.ID, error) {
	found, err := newReader(idkit.Spec{}).read(text)
	if err != nil {
		return idkit.ID{}, err
	}
	return found[0].id, checkOneValue(text, found)
}

func checkOneValue(text string, found []match) error {
	best := found[0]
	for _, other := range found[1:] {
		if other.isPlausible() == best.isPlausible() && other.id.Compare(best.id) != 0 {
			return fmt.Errorf("%.100q is %w: it can be read as %s or as %s", text, ErrAmbiguous, best.name(), other.name())
		}
	}
	return nil
}

func describe(found []match) []Reading {
	readings := make([]Reading, len(found))
	for i, m := range found {
		b := m.id.Bytes()
		r := &readings[i]
		*r = Reading{
			Format: m.id.Spec().Name(), Text: m.id.String(), Hex: hex.EncodeToString(b),
			Plausible: m.isPlausible(), Wrapping: m.wrapping, ID: m.id, Rank: m.rank,
		}
		r.Fields = fieldsOf(m.id, b)
		if m.prefix != "" && !slices.ContainsFunc(r.Fields, func(f Field) bool { return f.Name == "prefix" }) {
			r.Fields = slices.Insert(r.Fields, 0, Field{Name: "prefix", Value: m.prefix})
		}
		if t, ok := m.id.Time(); ok {
			r.UnixMs, r.Time = new(t.UnixMilli()), spectext.FormatTime(t)
		}
	}
	return readings
}

// explain gives the error of the format that text comes nearest to.
func explain(text string) error {
	if text != "" && strings.Trim(text, "+-.0123456789") == "" && strings.Count(text, "-") <= 1 {
		_, err := idkit.Spec{}.Parse(text)
		return err
	}
	if _, _, isLink := cutLink(text); isLink {
		return invalid.Text("idkit", text, "the link holds no ID with a time or fields")
	}
	isFormOf := []func(idkit.Info) bool{
		func(f idkit.Info) bool {
			return !f.ReadOnly && notation.Of(f) != notation.Unpadded && notation.Of(f) != notation.UUID && f.TextLength == len(text)
		},
		func(f idkit.Info) bool { // the spec that reads every version
			return notation.Of(f) == notation.UUID && f.ReadOnly && (f.TextLength == len(text) || strings.Count(text, "-") == 4)
		},
		func(f idkit.Info) bool {
			return notation.Of(f) == notation.Prefixed && len(text) > f.TextLength && strings.Contains(text, "_")
		},
	}
	formats := idkit.Formats()
	for _, matches := range isFormOf {
		if i := slices.IndexFunc(formats, func(spec idkit.Spec) bool { return matches(*infoOf(spec)) }); i >= 0 {
			_, err := formats[i].Parse(text)
			return err
		}
	}
	return invalid.Text("idkit", text, fmt.Sprintf("it is not a number, nor a likely ID of any format with a length of %d", len(text)))
}

// suggest looks for a better ID than text that differs only in look-alike letters.
func (r reader) suggest(text string, found []match) string {
	if len(found) > 0 && found[0].isPlausible() && (!found[0].isTSID() || found[0].wrapping != "") {
		// The letters are real digits of this format. A TSID is the exception: its parser only
		// tolerates them.
		return ""
	}
	if !strings.ContainsAny(text, "OoIiLl") || !strings.ContainsAny(text, "0123456789") {
		return ""
	}
	// Capitals first, since an xid has the small letters as digits.
	for _, letters := range []string{"OIL", "OILl", "OILoil"} {
		repaired := repair(text, letters)
		better, _ := r.read(repaired)
		if repaired != text && len(better) > 0 && (len(found) == 0 || better[0].isPlausible()) && !isTolerated(better[0], repaired) {
			return repaired
		}
	}
	return ""
}

// isTolerated reports whether text still has look-alikes that its parser let pass.
func isTolerated(m match, text string) bool {
	return m.isTSID() && strings.ContainsAny(text, "OoIiLl")
}

// repair replaces the given look-alikes, except in a TypeID's prefix or "urn:uuid:".
func repair(text, letters string) string {
	repaired := []byte(text)
	for i, c := range slices.Backward(repaired) {
		switch {
		case c == '_' || c == ':':
			return string(repaired)
		case strings.IndexByte(letters, c) < 0:
		case c == 'O' || c == 'o':
			repaired[i] = '0'
		default:
			repaired[i] = '1'
		}
	}
	return string(repaired)
}

// IsID reports whether text is an ID rather than a column's name. Without a spec,
// a name such as "transactionID" or "customer_order_number" would pass for some
// format, so it must also look random or have a plausible date.
func IsID(text string, spec idkit.Spec) bool {
	_, ok := Likeliest(text, spec)
	return ok && idlist.Unwrap(text) == text // a list's reader removes quotes itself
}

// Likeliest is [Parse] for a text that [IsID] would accept once its quotes are removed. It
// refuses any other text, and does so quickly because it builds no error.
func Likeliest(text string, spec idkit.Spec) (idkit.ID, bool) {
	found := newReader(spec).find(text)
	if len(found) == 0 {
		return idkit.ID{}, false
	}
	best := found[0]
	if spec != (idkit.Spec{}) && !best.takesAnyWord() {
		return best.id, checkOneValue(text, found) == nil
	}
	return best.id, best.isUnlikeAName(text)
}

func (m match) isUnlikeAName(text string) bool {
	digits, capitals := 0, 0
	for _, c := range []byte(text) {
		if c >= '0' && c <= '9' {
			digits++
		} else if c >= 'A' && c <= 'Z' {
			capitals++
		}
	}
	switch {
	case m.takesAnyWord():
		return plausible.LooksRandom(text) && digits+capitals >= 4
	case m.rank < plausible.Timeless || m.notation() == notation.UUID:
		return true
	case m.takesAnyName():
		// All but 1 in 2,000 random IDs of these formats have this mix of cases. The rest are
		// reported as a header.
		return digits+capitals >= 5 && text != strings.ToUpper(text)
	}
	return digits > 0
}
