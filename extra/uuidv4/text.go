package uuidv4

import (
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

const textSize = 36

// String returns the 36 characters of the standard form, in lower case.
func (id ID) String() string {
	text, _ := id.AppendText(new([textSize]byte)[:0])
	return marshal.String(text)
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	return encoding.AppendUUID(b, (*[16]byte)(&id)), nil
}

// Parse reads a version 4 UUID, or Nil or Max, in either case: hyphenated, in
// braces, after "urn:uuid:" or as 32 digits. The error for any other UUID names
// its version. Errors match [encoding.ErrInvalid].
func Parse(s string) (id ID, err error) {
	if err := encoding.ParseUUID((*[16]byte)(&id), s); err != nil {
		return ID{}, invalid.Rename(name, err)
	}
	if !marshal.HasUUIDVersion((*[16]byte)(&id), version) {
		return ID{}, marshal.UUIDVersionError(name, s, id, version)
	}
	return id, nil
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
