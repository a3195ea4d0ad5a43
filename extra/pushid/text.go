package pushid

import (
	"encoding/binary"

	"github.com/idkit/idkit/internal/format/marshal"
)

const (
	textSize = 20
	alphabet = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
)

var values = marshal.DigitsOf(alphabet)

// String returns the ID's 20 characters.
func (id ID) String() string {
	text, _ := id.AppendText(new([textSize]byte)[:0])
	return marshal.String(text)
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	for i := 0; i < len(id); i += 3 {
		v := uint(id[i])<<16 | uint(id[i+1])<<8 | uint(id[i+2])
		b = append(b, alphabet[v>>18&63], alphabet[v>>12&63], alphabet[v>>6&63], alphabet[v&63])
	}
	return b, nil
}

// Parse reads any 20 characters from A-Z, a-z, 0-9, "-" and "_". Case matters.
// Errors match encoding.ErrInvalid.
func Parse(s string) (id ID, err error) {
	if len(s) == textSize {
		a, b, c := values.Quad(s[0:], 6), values.Quad(s[4:], 6), values.Quad(s[8:], 6)
		d, e := values.Quad(s[12:], 6), values.Quad(s[16:], 6)
		if a|b|c|d|e >= 0 {
			binary.BigEndian.PutUint64(id[:8], uint64(a<<40|b<<16|c>>8))
			binary.BigEndian.PutUint64(id[7:], uint64(c<<48|d<<24|e))
			return id, nil
		}
	}
	return ID{}, values.Check(name, s, textSize, `a letter, a digit, "-" or "_"`)
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
