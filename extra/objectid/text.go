package objectid

import (
	"encoding/binary"

	"github.com/idkit/idkit/internal/format/marshal"
)

const textSize = 24

var values = marshal.DigitsOf("0123456789abcdef", "0123456789ABCDEF")

// String returns 24 hex digits, in lower case.
func (id ID) String() string {
	text, _ := id.AppendText(new([textSize]byte)[:0])
	return marshal.String(text)
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	be := binary.BigEndian
	b = be.AppendUint64(b, hex8(be.Uint32(id[0:])))
	b = be.AppendUint64(b, hex8(be.Uint32(id[4:])))
	return be.AppendUint64(b, hex8(be.Uint32(id[8:]))), nil
}

// hex8 returns the digits of v, the first in the top byte.
func hex8(v uint32) uint64 {
	const ones = 0x0101010101010101
	x := uint64(v)
	x = (x<<16 | x) & 0x0000ffff0000ffff
	x = (x<<8 | x) & 0x00ff00ff00ff00ff
	x = (x<<4 | x) & (15 * ones)
	letters := (x + 6*ones) >> 4 & ones
	return x + '0'*ones + letters*('a'-'9'-1)
}

// Parse reads 24 hex digits in either case. Errors match encoding.ErrInvalid.
func Parse(s string) (id ID, err error) {
	if len(s) == textSize {
		a, b, c := values.Quad(s[0:], 4), values.Quad(s[4:], 4), values.Quad(s[8:], 4)
		d, e, f := values.Quad(s[12:], 4), values.Quad(s[16:], 4), values.Quad(s[20:], 4)
		if a|b|c|d|e|f >= 0 {
			binary.BigEndian.PutUint64(id[:8], uint64(a<<48|b<<32|c<<16|d))
			binary.BigEndian.PutUint32(id[8:], uint32(e<<16|f))
			return id, nil
		}
	}
	return ID{}, values.Check(name, s, textSize, "a hex digit")
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
