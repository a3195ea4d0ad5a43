package nanoid

import (
	"encoding/binary"
	"slices"

	"github.com/idkit/idkit/internal/format/marshal"
)

var values = marshal.DigitsOf(Alphabet)

// String returns the ID's 21 characters.
func (id ID) String() string {
	text := new([Length]byte)
	id.encode(text)
	return marshal.String(text[:])
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	b = slices.Grow(b, Length)[:len(b)+Length]
	id.encode((*[Length]byte)(b[len(b)-Length:]))
	return b, nil
}

// encode loads no word that straddles byte 5. Go copies an ID as bytes 0 to 15 and then
// 5 to 20, and a load that spans two recent stores stalls.
func (id *ID) encode(text *[Length]byte) {
	le := binary.LittleEndian
	le.PutUint64(text[0:], spell(uint64(le.Uint32(id.digits[0:]))|uint64(id.digits[4])<<32))
	le.PutUint64(text[5:], spell(le.Uint64(id.digits[5:])))
	le.PutUint64(text[13:], spell(le.Uint64(id.digits[13:])))
}

// spell turns eight digits into their characters. The alphabet is in ASCII order with
// four gaps, so a character is its digit plus '-' plus the gaps below it.
func spell(digits uint64) uint64 {
	const ones = 0x0101010101010101
	from := func(digit uint64) uint64 { return (digits + (64-digit)*ones) >> 6 & ones }
	return digits + '-'*ones + from(1)*('0'-'-'-1) + from(11)*('A'-'9'-1) + from(37)*('_'-'Z'-1) + from(38)*('a'-'_'-1)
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
