package encoding

import (
	"encoding/binary"
	"math/bits"

	"github.com/idkit/idkit/internal/invalid"
)

const (
	base62Len      = 27
	base62Alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	base62Max      = "aWgEPTl1tmebfsQzFP4bxwgy80V"

	// The 27 digits are handled as three limbs of nine.
	base62Limb = 62 * 62 * 62 * 62 * 62 * 62 * 62 * 62 * 62
)

var base62Values = valuesOf(base62Alphabet)

// AppendBase62 appends id as 27 digits from 0-9, A-Z and a-z.
func AppendBase62(dst []byte, id *[20]byte) []byte {
	dst = extend(dst, base62Len)
	text := dst[len(dst)-base62Len:]
	be := binary.BigEndian
	upper, rest := bits.Div64(uint64(be.Uint32(id[0:])), be.Uint64(id[4:]), base62Limb)
	lower, last := bits.Div64(rest, be.Uint64(id[12:]), base62Limb)
	first, middle := bits.Div64(upper, lower, base62Limb)
	for i, limb := range [...]uint64{first, middle, last} {
		for j := 8; j >= 0; j-- {
			text[i*9+j] = base62Alphabet[limb%62]
			limb /= 62
		}
	}
	return dst
}

// ParseBase62 reads 27 digits from 0-9, A-Z and a-z whose value fits 160 bits.
func ParseBase62(dst *[20]byte, s string) error {
	if len(s) != base62Len {
		return invalid.Length("base62", s, base62Len)
	}
	if err := base62Values.check("base62", s, "a base62 digit"); err != nil {
		return err
	}
	var limbs [3]uint64
	for i := range base62Len {
		limbs[i/9] = limbs[i/9]*62 + uint64(base62Values[s[i]])
	}
	upper, lower := mulAdd(limbs[0], base62Limb, limbs[1])
	carry, low := mulAdd(lower, base62Limb, limbs[2])
	top, middle := mulAdd(upper, base62Limb, carry)
	if top>>32 != 0 {
		return invalid.Text("base62", s, "value is too large: the maximum is "+base62Max)
	}
	binary.BigEndian.PutUint32(dst[0:], uint32(top))
	binary.BigEndian.PutUint64(dst[4:], middle)
	binary.BigEndian.PutUint64(dst[12:], low)
	return nil
}

// mulAdd returns the 128 bits of x*y + z.
func mulAdd(x, y, z uint64) (hi, lo uint64) {
	hi, lo = bits.Mul64(x, y)
	lo, carry := bits.Add64(lo, z, 0)
	return hi + carry, lo
}
