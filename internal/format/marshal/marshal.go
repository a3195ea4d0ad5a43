// Package marshal holds the text, binary, JSON, BSON and SQL conversions that all ID
// types share. Every decoder goes through the format's one strict parser and leaves
// its destination alone on failure. The command in gen writes the methods that call them.
package marshal

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
)

// A Type describes how to decode one ID type.
type Type[T comparable] struct {
	Name string

	// Parse must not keep its argument, which may alias a buffer.
	Parse func(string) (T, error)

	// ParseColumn, if set, also reads the spellings that a database gives a value in a
	// column of another type.
	ParseColumn func(string) (T, error)

	// IsColumnText reports whether text is the ID's Value, or the digits of that integer.
	IsColumnText func(id T, text string) bool

	// FromBytes reads the binary form. RawSize is its length, or 0 if that varies or the
	// bytes are text or a number.
	FromBytes func([]byte) (T, error)
	RawSize   int

	// FromNumber is set for 64-bit IDs, which JSON and SQL may hold as numbers.
	FromNumber func(uint64) T

	// DigitsSize is the length of a 64-bit ID's text if that text is not decimal but may consist
	// of digits alone, as a TSID's may. Digits of exactly that length are always read as the
	// text, never as a number.
	DigitsSize int

	// Prefixed says that JSON must hold the text, whose prefix shows the ID's kind.
	Prefixed bool
}

// Must returns id, and panics if err is not nil.
func Must[T comparable](id T, err error) T {
	if err != nil {
		panic(err)
	}
	return id
}

// CheckSize returns an error unless b has the size of a format's binary form.
func CheckSize(format string, b []byte, size int) error {
	if len(b) != size {
		return invalid.Text(format, view(b), fmt.Sprintf("the binary form has %d bytes, want %d", len(b), size))
	}
	return nil
}

// Uint64 reads the binary form of a 64-bit ID.
func Uint64[T ~uint64](format string, b []byte) (T, error) {
	if err := CheckSize(format, b, 8); err != nil {
		return 0, err
	}
	return T(binary.BigEndian.Uint64(b)), nil
}

// Text decodes text into dst.
func (t *Type[T]) Text(dst *T, text []byte) error {
	id, err := t.Parse(view(text))
	return store(dst, id, err)
}

// Binary decodes the binary form into dst.
func (t *Type[T]) Binary(dst *T, data []byte) error {
	id, err := t.FromBytes(data)
	return store(dst, id, err)
}

// JSON decodes a JSON value into dst. As in encoding/json, null changes nothing.
func (t *Type[T]) JSON(dst *T, data []byte) error {
	switch n := len(data); {
	case n >= 2 && data[0] == '"' && data[n-1] == '"':
		err := t.Text(dst, data[1:n-1])
		if err == nil || bytes.IndexByte(data, '\\') < 0 {
			return err
		}
		var unescaped string
		if json.Unmarshal(data, &unescaped) != nil {
			return err
		}
		id, err := t.Parse(unescaped)
		return store(dst, id, err)
	case string(data) == "null":
		return nil
	case n > 0 && data[0] == '{':
		return t.extendedJSON(dst, data)
	case t.FromNumber == nil || t.Prefixed:
		return invalid.Text(t.Name, view(data), "want a JSON string")
	case n > 0 && ((data[0] == '0' || !onlyDigits(data)) && !json.Valid(data) || n == t.DigitsSize):
		// For a field tagged ",string", encoding/json strips the quotes.
		return t.Text(dst, data)
	}
	number, err := encoding.ParseDecimal(view(data))
	if err != nil {
		return invalid.Text(t.Name, view(data), "want a JSON string, or a whole number from 0 to 2^64-1 in plain digits")
	}
	*dst = t.FromNumber(number)
	return nil
}

func onlyDigits(b []byte) bool { return len(bytes.TrimLeft(b, "0123456789")) == 0 }

// columnText decodes the ID's text, or what a column of another type makes of it.
func (t *Type[T]) columnText(dst *T, text string) error {
	parse := t.ParseColumn
	if parse == nil {
		parse = t.Parse
	}
	id, err := parse(text)
	return store(dst, id, err)
}

func (t *Type[T]) number(dst *T, n uint64) error {
	if t.FromNumber == nil {
		return invalid.Text(t.Name, fmt.Sprint(n), "cannot read a number")
	}
	*dst = t.FromNumber(n)
	return nil
}

func (t *Type[T]) uuid(dst *T, raw [uuidSize]byte) error {
	if t.RawSize == uuidSize {
		return t.Binary(dst, raw[:])
	}
	return t.columnText(dst, view(encoding.AppendUUID(nil, &raw)))
}

func setZero[T any](dst *T) error {
	*dst = *new(T)
	return nil
}

func store[T comparable](dst *T, id T, err error) error {
	if err == nil {
		*dst = id
	}
	return err
}

// view returns b as a string without copying it.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// String returns b as a string without copying it. Nothing may write to b again.
func String(b []byte) string { return view(b) }

// OpenQuote returns the start of a JSON string, with room for size bytes of text
// that need no escaping and for the closing quote.
func OpenQuote(size int) []byte { return append(make([]byte, 0, size+2), '"') }
