package nanoid

import "github.com/idkit/idkit/internal/format/marshal"

const zeroText = "---------------------"

var values = marshal.DigitsOf(Alphabet)

// String returns the ID's 21 characters.
func (id ID) String() string {
	if id.IsZero() {
		return zeroText
	}
	return string(id[:])
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	if id[0] == 0 && id.IsZero() {
		return append(b, zeroText...), nil
	}
	return append(b, id[:]...), nil
}

// check refuses an array that a conversion or a decoder has filled with other bytes.
func (id ID) check() error {
	if id.IsZero() {
		return nil
	}
	_, err := FromBytes(id[:])
	return err
}

// spell turns eight digits into their characters. The alphabet is in ASCII order with four
// gaps, so a character is its digit plus '-' plus the gaps below it. Adding 64-n to a digit
// sets its bit 6 if the digit is n or more. That test is written out four times, because with
// a helper function Go would not inline spell.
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
		v := &values
		if v.Quad(s, 0)|v.Quad(s[4:], 0)|v.Quad(s[8:], 0)|v.Quad(s[12:], 0)|v.Quad(s[16:], 0)|int64(v[s[20]]) >= 0 {
			if s != zeroText {
				copy(id[:], s)
			}
			return id, nil
		}
	}
	return ID{}, values.Check(name, s, Length, `a letter, a digit, "-" or "_"`)
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }
