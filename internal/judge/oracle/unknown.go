package oracle

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/format/invalid"
)

// UnknownName names the format of IDs that the suite can compare only as text.
const UnknownName = "unknown"

// unknown holds a text's bytes and then zeros, which sorts as the text does.
func unknown() *Format {
	const longest = 128
	parse := func(dst []byte, text string) error {
		if text == "" || len(text) > longest || strings.ContainsRune(text, 0) {
			return invalid.Text("", text, fmt.Sprintf("want 1 to %d bytes, none of them zero", longest))
		}
		clear(dst[copy(dst, text):])
		return nil
	}
	text := func(id []byte) string { return string(bytes.TrimRight(id, "\x00")) }
	return &Format{Name: UnknownName, Source: "common practice", Size: longest, Bits: 8 * longest, codec: codec{parse, text}}
}

// Unknown reports whether nothing is known of the format, not even its alphabet.
func (f *Format) Unknown() bool { return f.Name == UnknownName }

// HasLayout reports whether the suite knows what an ID's parts mean.
func (f *Format) HasLayout() bool { return !f.Unknown() && (!f.Decimal || f.Timed()) }

// Identify returns the format of IDs that one generator has just made. Unlike
// [Detect] it asks for proof, because a wrong guess would blame a sound library:
// a UUID's version, a time near now, or the use of a NanoID's whole alphabet.
// Without proof it returns a format with no layout.
func Identify(texts []string, now time.Time) *Format {
	var candidates []*Format
	if f := Detect(texts); f != nil {
		candidates = append(candidates, f)
	}
	for _, reading := range idkit.Detect(texts[0]) {
		if f, err := formatOf(reading.Spec()); err == nil {
			candidates = append(candidates, f.As(texts))
		}
	}
	if i := slices.IndexFunc(candidates, func(f *Format) bool { return f.provenBy(texts, now) }); i >= 0 {
		return candidates[i]
	}
	if number, err := formatOf(idkit.Spec{}); err == nil && len(number.readable(texts)) == len(texts) {
		return number
	}
	return unknown()
}

func (f *Format) readable(texts []string) (ids [][]byte) {
	for _, text := range texts {
		if id := make([]byte, f.Size); f.Read(id, text) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (f *Format) provenBy(texts []string, now time.Time) bool {
	// A library that takes local time for UTC is still recognized, and then fails.
	const near = 15 * time.Hour
	ids := f.readable(texts)
	switch {
	case len(ids) <= len(texts)/2:
		return false
	case f.Version != 0 || f.isAnyUUID():
		return true
	case f.IsText:
		all := strings.Join(texts, "")
		return !strings.ContainsFunc(f.Alphabet, func(c rune) bool { return !strings.ContainsRune(all, c) })
	}
	far := func(id []byte) bool { return f.Time(id).Sub(now).Abs() > near }
	return f.Timed() && !far(ids[0]) && !far(ids[len(ids)/2])
}
