package nanoid

import (
	"encoding/binary"
	"slices"

	"github.com/idkit/idkit/internal/format/marshal"
)

var values = marshal.DigitsOf(Alphabet)

// String returns the ID's 21 characters.
func (id ID) String() string { return marshal.String(id.appendText(new([Length]byte)[:0])) }

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) { return id.appendText(b), nil }

// appendText stands apart so that AppendText is inlined. It loads no word that straddles
// byte 5: Go copies an ID as bytes 0 to 15 and then 5 to 20, and a load that spans two
// recent stores stalls.
func (id *ID) appendText(b []byte) []byte {
	b = slices.Grow(b, Length)[:len(b)+Length]
	text, le := (*[Length]byte)(b[len(b)-Length:]), binary.LittleEndian
	le.PutUint64(text[0:], spell(uint64(le.Uint32(id.digits[0:]))|uint64(id.digits[4])<<32))
	le.PutUint64(text[5:], spell(le.Uint64(id.digits[5:])))
	le.PutUint64(text[13:], spell(le.Uint64(id.digits[13:])))
	return b
}

// spell turns eight digits into their characters. The alphabet is in ASCII order with
// four gaps, so a character is its digit plus '-' plus the gaps below it. Adding 64-n to
// a digit sets its bit 6 if the digit is n or more. With a helper for that, Go would not
// inline spell.
func spell(digits uint64) uint64 {
	const ones = 0x0101010101010101
	return digits + '-'*ones +
		((digits+(64-1)*ones)>>6&ones)*('0'-'-'-1) +
		((digits+(64-11)*ones)>>6&ones)*('A'-'9'-1) +
		((digits+(64-37)*ones)>>6&ones)*('_'-'Z'-1) +
		((digits+(64-38)*ones)>>6&ones)*('a'-'_'-1)
}

// Parse reads any 21 characters from [Alphabet]. Case matters. Errors match
// encoding.ErrInvalid.
func Parse(s string) (id ID, err error) {
	if len(s) == Length {
		var all int8
		for i := range Length {
			digit := values[s[i]]
			id.digits[i], all = byte(digit), all|digit
		}
		if all >= 0 {
			return id, nil
		}
	}
	return ID{}, values.Check(name, s, Length, `a letter, a digit, "-" or "_"`)
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
