package marshal

import (
	"encoding/binary"

	"github.com/idkit/idkit/encoding"
)

// Prefixed64Digits is how many digits follow the prefix and "_" in the text of a typed.Int64.
const Prefixed64Digits = 13

var lowerBase32 = DigitsOf("0123456789abcdefghjkmnpqrstvwxyz")

// AppendPrefixed64 appends the text of a typed.Int64: prefix, "_" and n in lower-case base32.
func AppendPrefixed64(b []byte, prefix string, n uint64) []byte {
	b = encoding.AppendBase32Uint64(append(append(b, prefix...), '_'), n)
	// This bit makes a letter lower case, and digits already have it.
	const lowerCase = 0x20202020
	digits, le := (*[Prefixed64Digits]byte)(b[len(b)-Prefixed64Digits:]), binary.LittleEndian
	digits[0] |= lowerCase & 0xff
	le.PutUint32(digits[1:], le.Uint32(digits[1:])|lowerCase)
	le.PutUint32(digits[5:], le.Uint32(digits[5:])|lowerCase)
	le.PutUint32(digits[9:], le.Uint32(digits[9:])|lowerCase)
	return b
}

// CutPrefixed64 undoes [AppendPrefixed64]. The caller checks the prefix, which is not empty.
func CutPrefixed64(s string) (prefix string, n uint64, ok bool) {
	end := len(s) - Prefixed64Digits - 1
	if end < 1 || s[end] != '_' {
		return "", 0, false
	}
	// A TSID's parser would also take capitals and the letters I, L and O, which
	// would give one ID many spellings.
	digits, v := s[end+1:], &lowerBase32
	top, a, b, c := int64(v[digits[0]]), v.Quad(digits[1:5], 5), v.Quad(digits[5:9], 5), v.Quad(digits[9:13], 5)
	return s[:end], uint64(top<<60 | a<<40 | b<<20 | c), top|a|b|c >= 0 && top <= 15
}
