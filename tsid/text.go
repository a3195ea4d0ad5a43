package tsid

import (
	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

const textSize = 13

// String returns 13 characters of Crockford base32, in upper case.
func (id ID) String() string {
	text, _ := id.AppendText(new([textSize]byte)[:0])
	return marshal.String(text)
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	return encoding.AppendBase32Uint64(b, uint64(id)), nil
}

// Parse reads 13 characters of Crockford base32 in either case. Like the Java
// library, it reads I and L as 1 and O as 0. Errors match [encoding.ErrInvalid].
func Parse(s string) (ID, error) {
	n, err := encoding.ParseBase32Uint64(s)
	if err != nil {
		return 0, invalid.Rename(name, err)
	}
	return ID(n), nil
}

// parseColumn also reads a BIGINT that a driver gives as digits, unless there are 13, which it
// reads as a TSID's text. A TSID's number has 13 digits only in the first 40 minutes after the
// epoch.
func parseColumn(s string) (ID, error) {
	if len(s) != textSize {
		if n, err := encoding.ParseDecimal(s); err == nil {
			return ID(n), nil
		}
	}
	return Parse(s)
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
