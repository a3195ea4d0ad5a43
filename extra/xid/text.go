package xid

import (
	"encoding/binary"
	"slices"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

const (
	textSize = 20
	alphabet = "0123456789abcdefghijklmnopqrstuv"
)

var values = marshal.DigitsOf(alphabet)

// String returns 20 characters of base32hex, in lower case.
func (id ID) String() string {
	return marshal.String(id.appendText(new([textSize]byte)[:0]))
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) { return id.appendText(b), nil }

// appendText stands apart so that AppendText is inlined, which spares a copy of the ID.
func (id *ID) appendText(b []byte) []byte {
	b = slices.Grow(b, textSize)[:len(b)+textSize]
	text, le := (*[textSize]byte)(b[len(b)-textSize:]), binary.LittleEndian
	hi, lo := binary.BigEndian.Uint64(id[:8]), uint64(binary.BigEndian.Uint32(id[8:]))
	le.PutUint64(text[0:], quad(hi>>44)|quad(hi>>24)<<32)
	le.PutUint64(text[8:], quad(hi>>4)|quad(hi<<16|lo>>16)<<32)
	le.PutUint32(text[16:], uint32(quad(lo<<4))) // the four spare bits are zeros on the right
	return b
}

// quad returns the digits of v's low 20 bits, the first in the low byte.
func quad(v uint64) uint64 { return uint64(pairs[v>>10&1023]) | uint64(pairs[v&1023])<<16 }

// pairs[n] is the two digits of n, the first in the low byte.
var pairs = func() (pairs [32 * 32]uint16) {
	for n := range pairs {
		pairs[n] = uint16(alphabet[n/32]) | uint16(alphabet[n%32])<<8
	}
	return pairs
}()

// Parse reads 20 characters of base32hex in lower case, the last of which is 0 or
// g. Errors match encoding.ErrInvalid.
func Parse(s string) (id ID, err error) {
	if len(s) == textSize {
		a, b, c := values.Quad(s[0:], 5), values.Quad(s[4:], 5), values.Quad(s[8:], 5)
		d, e := values.Quad(s[12:], 5), values.Quad(s[16:], 5)
		if a|b|c|d|e >= 0 && e&15 == 0 {
			binary.BigEndian.PutUint64(id[:8], uint64(a<<44|b<<24|c<<4|d>>16))
			binary.BigEndian.PutUint32(id[8:], uint32(d<<16|e>>4))
			return id, nil
		}
	}
	if err := values.Check(name, s, textSize, "one of 0-9 and a-v"); err != nil {
		return ID{}, err
	}
	return ID{}, invalid.Byte(name, s, textSize-1, "0 or g, as the last must be")
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
