package uuid

import "strconv"

// A Variant is a family of UUID layouts, told by the top bits of byte 8.
type Variant int

// The variants, with their bits.
const (
	VariantNCS       Variant = iota + 1 // 0xx, which includes Nil
	VariantRFC9562                      // 10x
	VariantMicrosoft                    // 110
	VariantFuture                       // 111, which includes Max
)

// String returns "NCS", "RFC 9562", "Microsoft" or "future".
func (v Variant) String() string {
	if v < VariantNCS || v > VariantFuture {
		return strconv.Itoa(int(v))
	}
	return [...]string{"NCS", "RFC 9562", "Microsoft", "future"}[v-1]
}
