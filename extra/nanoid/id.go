// Package nanoid makes and reads NanoIDs.
//
// An [ID] is the standard kind: 21 characters from A-Z, a-z, 0-9, "-" and "_",
// which hold 126 random bits. [Custom] makes strings of any other alphabet and
// length. Every symbol is equally likely in every place.
//
// A NanoID holds no time and has no order. Its bits come straight from
// crypto/rand, and none are kept for later.
package nanoid

import (
	"bytes"
	"encoding/binary"

	"github.com/idkit/idkit/internal/format/marshal"
)

// The standard NanoID's alphabet, in ASCII order, and its length.
const (
	Alphabet = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
	Length   = 21
)

const (
	name = "nanoid"
	// randomBytes hold the 126 bits of one ID.
	randomBytes = 16
)

// An ID is a standard NanoID, and holds its text. It works with == and as a map key.
// The zero ID means "not set", and its text is 21 hyphens.
type ID [Length]byte

// pack spreads the random bytes over the characters. It uses 126 of the 128 bits, each in one
// character only.
func (id *ID) pack(random *[randomBytes]byte) {
	const low6, low4, low2 = 0x3f3f3f3f3f3f3f3f, 0x0f0f0f0f0f0f0f0f, 0x0303030303030303
	le := binary.LittleEndian
	a, b := le.Uint64(random[:8]), le.Uint64(random[8:])
	// The low six bits of each byte make 16 characters. Gather the 32 bits that are left, and
	// make the other five characters from them.
	rest := a>>6&low2 | b>>6&low2<<2
	rest = rest&(low4>>32) | rest>>32<<4
	rest = rest&63 | rest>>6&63<<8 | rest>>12&63<<16 | rest>>18&63<<24 | rest>>24&63<<32
	if (a|b)&low6|rest == 0 {
		*id = ID{}
		return
	}
	le.PutUint64(id[0:], spell(a&low6))
	le.PutUint64(id[8:], spell(b&low6))
	rest = spell(rest)
	le.PutUint32(id[16:], uint32(rest))
	id[20] = byte(rest >> 32)
}

// FromBytes reads the 21 bytes of the text: NanoID has no other binary form.
func FromBytes(b []byte) (ID, error) { return Parse(marshal.String(b)) }

// Bytes returns the 21 bytes of the ID's text.
func (id ID) Bytes() []byte {
	text, _ := id.AppendText(make([]byte, 0, Length))
	return text
}

// AppendBinary appends the bytes of [ID.Bytes] to b. It never fails.
func (id ID) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }

// Compare returns -1, 0 or +1 as id's text sorts before, with or after other's.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether id is the zero ID.
func (id ID) IsZero() bool { return id == ID{} }
