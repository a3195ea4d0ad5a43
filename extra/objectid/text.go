package objectid

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/idkit/idkit/internal/digits"
	"github.com/idkit/idkit/internal/marshal"
)

const textSize = 24

var values = digits.Of("0123456789abcdef", "0123456789ABCDEF")

// String returns 24 hex digits, in lower case.
func (id ID) String() string {
	text, _ := id.AppendText(make([]byte, 0, textSize))
	return marshal.String(text)
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) { return hex.AppendEncode(b, id[:]), nil }

// Parse reads 24 hex digits in either case. Errors match encoding.ErrInvalid.
func Parse(s string) (id ID, err error) {
	if len(s) == textSize {
		a, b, c := values.Quad(s[0:], 4), values.Quad(s[4:], 4), values.Quad(s[8:], 4)
		d, e, f := values.Quad(s[12:], 4), values.Quad(s[16:], 4), values.Quad(s[20:], 4)
		if a|b|c|d|e|f >= 0 {
			binary.BigEndian.PutUint32(id[:4], uint32(a<<16|b))
			binary.BigEndian.PutUint64(id[4:], uint64(c<<48|d<<32|e<<16|f))
			return id, nil
		}
	}
	return ID{}, values.Check(name, s, textSize, "a hex digit")
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
