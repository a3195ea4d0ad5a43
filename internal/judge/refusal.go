package judge

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/idkit/idkit/internal/judge/verdicts"
	"github.com/idkit/idkit/internal/vectors"
)

// A reader is one of the subject's ways to take an ID's text.
type reader struct {
	name string
	read func(text string) ([]byte, error)
}

func (t *trial) readers() []reader {
	var readers []reader
	if t.Parse != nil {
		readers = append(readers, reader{"Parse", t.Parse})
	}
	if t.JSON.Unmarshal != nil {
		readers = append(readers, reader{"JSON.Unmarshal", func(text string) ([]byte, error) {
			quoted, _ := json.Marshal(text) // a string always marshals
			return t.JSON.Unmarshal(quoted)
		}})
	}
	if t.Scan != nil {
		readers = append(readers, reader{"Scan", func(text string) ([]byte, error) { return t.Scan(text) }})
	}
	return readers
}

// nonIDs returns texts that the format's grammar excludes: the reference list,
// and a valid ID with a foreign character in each place.
func (t *trial) nonIDs() []string {
	texts := []string{"", "ERROR: connection timed out"}
	for _, row := range vectors.Invalid(t.format.Vectors) {
		texts = append(texts, row.Text)
	}
	specimens := t.specimens()
	valid := specimens[len(specimens)-1].text
	texts = append(texts, strings.Repeat("!", len(valid)), valid+"!", valid+valid)
	for i := range len(valid) {
		texts = append(texts, valid[:i]+"!"+valid[i+1:])
	}
	scratch := make([]byte, t.format.Size)
	return slices.DeleteFunc(texts, func(text string) bool { return t.format.Parse(scratch, text) == nil })
}

// spells reports whether text is own with only decoration or case changed.
func (t *trial) spells(text, own string) bool {
	digits := func(text string) string {
		alphabet := strings.ToLower(t.format.Alphabet)
		return strings.Map(func(c rune) rune {
			if strings.ContainsRune(alphabet, c) {
				return c
			}
			return -1
		}, strings.ToLower(text))
	}
	if t.format.Decimal {
		return strings.TrimLeft(text, "+ ") == own || strings.TrimSpace(text) == own
	}
	// A foreign character that was read as a digit leaves text a digit short.
	return digits(text) == digits(own) || strings.HasSuffix(strings.ToLower(text), ":"+strings.ToLower(own))
}

func checkInvalid(t *trial) finding {
	readers := t.readers()
	need(len(readers) > 0, "the subject has no Parse, JSON or Scan")
	var misread, documented, lenient verdicts.Mistakes
	for _, r := range readers {
		wrong := &misread
		if t.LaxDecoders && r.name != "Parse" {
			wrong = &documented
		}
		for _, text := range t.nonIDs() {
			// Many libraries take an empty column or JSON string for no ID, and Scan may
			// take a string of the right length for raw bytes.
			if r.name != "Parse" && text == "" || r.name == "Scan" && len(text) == t.format.Size && !t.format.IsText {
				continue
			}
			got, shown, accepted := t.tryReader(r, text)
			if accepted && r.name == "Scan" && t.storesAsBigint(got, text) {
				continue
			}
			harmless := accepted && (strings.EqualFold(shown, text) || t.spells(text, shown) || len(got) == t.format.Size && t.spells(text, t.show(got)))
			wrong.Note(!accepted || harmless, "%s reads %.100q as %s", r.name, text, shown)
			lenient.Note(!harmless, "%s takes %.100q", r.name, text)
		}
		for _, row := range vectors.Optional(t.format.Vectors) {
			got, shown, accepted := t.tryReader(r, row.Text)
			right := bytes.Equal(got, row.Bytes()) || strings.EqualFold(shown, row.Text)
			wrong.Note(!accepted || right, "%s reads %.100q as %s", r.name, row.Text, shown)
		}
	}
	if t.Binary.Unmarshal != nil && t.format.Prefix == "" {
		for _, size := range []int{t.format.Size - 1, t.format.Size + 1} {
			got, err := ask(t, "Binary.Unmarshal", t.Binary.Unmarshal, bytes.Repeat([]byte{0x7f}, size))
			misread.Note(err != nil, "Binary.Unmarshal reads %d bytes as %s", size, t.show(got))
		}
	}
	return misread.Or(Fail, "invalid inputs are read as some other ID",
		documented.Or(Warn, "invalid inputs are read as some other ID, by decoders that are documented as lax",
			lenient.Or(Warn, "invalid inputs are taken as they are, or for the ID within them",
				found(Pass, "misreads none of %d inputs, and refuses each invalid one", misread.Tried+documented.Tried))))
}

// storesAsBigint reports whether text is the digits of the signed BIGINT that holds id, and
// is also what the library's Value writes. An ID with its top bit set is negative there.
func (t *trial) storesAsBigint(id []byte, text string) bool {
	if t.Value == nil || !t.format.Decimal || len(id) != t.format.Size {
		return false
	}
	stored, err := ask(t, "Value", t.Value, id)
	return err == nil && stored == text && text == fmt.Sprint(int64(binary.BigEndian.Uint64(id)))
}

// tryReader gives text to r. shown is the result in the library's own words where
// it has any, so that no conversion of ours is blamed on it.
func (t *trial) tryReader(r reader, text string) (got []byte, shown string, accepted bool) {
	got, err := ask(t, r.name, r.read, text)
	if foreign, ok := errors.AsType[foreignTextError](err); ok {
		return nil, fmt.Sprintf("%.200s", string(foreign)), true
	}
	if err != nil {
		return nil, "", false
	}
	if t.Text != nil && len(got) == t.format.Size {
		if own, err := ask(t, "Text", t.Text, got); err == nil {
			return got, fmt.Sprintf("%.200s", own), true
		}
	}
	if t.format.Decimal && len(got) == t.format.Size && strings.HasPrefix(text, "-") {
		return got, fmt.Sprint(int64(binary.BigEndian.Uint64(got))), true
	}
	return got, t.show(got), true
}

// show returns what the subject gave as an ID's bytes.
func (t *trial) show(data []byte) string {
	switch {
	case t.format.IsText:
		return fmt.Sprintf("%.100s", data)
	case len(data) == t.format.Size:
		return t.format.Text(data)
	}
	return "bytes " + hexOr(data, nil)
}

// checkNoPanic judges nothing but that each call returns.
func checkNoPanic(t *trial) finding {
	readers := t.readers()
	for name, unmarshal := range map[string]func([]byte) ([]byte, error){"JSON.Unmarshal": t.JSON.Unmarshal, "Binary.Unmarshal": t.Binary.Unmarshal} {
		if unmarshal != nil {
			readers = append(readers, reader{name, func(text string) ([]byte, error) { return unmarshal([]byte(text)) }})
		}
	}
	if t.driver != nil && t.driver.decodes() {
		readers = append(readers, reader{"the ID's decoders", t.driver.decode})
	}
	need(len(readers) > 0, "the subject has no Parse, Binary, JSON or Scan")
	inputs := t.garbage()
	for _, r := range readers {
		for _, text := range inputs {
			_, _ = ask(t, r.name, r.read, text)
		}
	}
	if t.Scan != nil {
		values := []any{nil, true, int64(-1), 1.5, time.Time{}, []byte(nil)}
		for _, text := range inputs {
			values = append(values, []byte(text))
		}
		for _, value := range values {
			_, _ = ask(t, "Scan", t.Scan, value)
		}
	}
	return found(Pass, "survives %d damaged inputs", len(inputs))
}

// garbage returns the same damaged IDs on every run.
func (t *trial) garbage() []string {
	rng, specimens := rand.New(rand.NewPCG(9562, 8)), t.specimens()
	valid := specimens[len(specimens)-1].text
	inputs := append(t.nonIDs(), `"`, `""`, `null`, `[]`, `{}`, `1.5e18`, `1`, `-1`, `true`, `[1]`, `"1"`, `"`+valid, strings.Repeat(valid, 1000))
	for length := range 2 * len(valid) {
		inputs = append(inputs, strconv.Quote((valid + valid)[:length]))
		for _, fill := range []string{valid + valid, "\x00", "\xff", "z", "9"} {
			inputs = append(inputs, strings.Repeat(fill, length)[:length])
		}
	}
	for _, specimen := range specimens {
		text := []byte(specimen.text)
		for range 1 + rng.IntN(3) {
			text[rng.IntN(len(text))] = byte(rng.Uint32())
		}
		inputs = append(inputs, string(text))
	}
	return inputs
}
