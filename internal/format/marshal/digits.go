package marshal

import "github.com/idkit/idkit/internal/format/invalid"

// Digits maps each byte to its value as a digit, or to -1. A -1 stays negative when it is
// shifted and ORed with digits, so one test of the sign checks many bytes.
type Digits [256]int8

// DigitsOf returns the table for one or more alphabets that spell the same digits, such as the
// upper and the lower case of hex.
func DigitsOf(alphabets ...string) (values Digits) {
	for i := range values {
		values[i] = -1
	}
	for _, alphabet := range alphabets {
		for i := range len(alphabet) {
			values[alphabet[i]] = int8(i)
		}
	}
	return values
}

// Quad returns the value of the first four bytes of s as digits of the given
// width in bits. It is negative if one of them is not a digit.
func (v *Digits) Quad(s string, bits uint) int64 {
	return int64(v[s[3]]) | int64(v[s[2]])<<bits | int64(v[s[1]])<<(2*bits) | int64(v[s[0]])<<(3*bits)
}

// Check returns nil if s is length digits, and otherwise an error that says why not. digit
// describes a digit for that error, as in "a hex digit".
func (v *Digits) Check(format, s string, length int, digit string) error {
	if len(s) != length {
		return invalid.Length(format, s, length)
	}
	for i := range len(s) {
		if v[s[i]] < 0 {
			return invalid.Byte(format, s, i, digit)
		}
	}
	return nil
}
