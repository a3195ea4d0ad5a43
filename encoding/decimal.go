package encoding

import (
	"fmt"
	"strconv"

	"github.com/idkit/idkit/internal/invalid"
)

const maxDecimalLen = 20

var decimalValues = valuesOf("0123456789")

// AppendDecimal appends v in decimal, with no leading zeros.
func AppendDecimal(dst []byte, v uint64) []byte {
	return strconv.AppendUint(dst, v, 10)
}

// ParseDecimal reads 1 to 20 ASCII digits whose value fits 64 bits. Leading
// zeros are allowed; a sign is not.
func ParseDecimal(s string) (uint64, error) {
	if len(s) == 0 || len(s) > maxDecimalLen {
		return 0, invalid.Text("decimal", s, fmt.Sprintf("length is %d, want 1 to %d", len(s), maxDecimalLen))
	}
	if err := decimalValues.check("decimal", s, "a decimal digit"); err != nil {
		return 0, err
	}
	var v, overflow uint64
	for i := range len(s) {
		overflow, v = mulAdd(v, 10, uint64(s[i]-'0'))
	}
	if overflow != 0 {
		return 0, invalid.Text("decimal", s, "value is too large: the maximum is 18446744073709551615")
	}
	return v, nil
}
