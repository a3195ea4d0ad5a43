package typed

import (
	"fmt"
	"strings"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

const name = "typed"

// A Kind is an empty struct that names a prefix: 1 to 63 of a-z and "_", with a
// letter at each end. An invalid prefix is a mistake in the program, which
// MarshalText and MarshalJSON report as an error.
type Kind interface {
	~struct{}
	Prefix() string
}

func prefixOf[K Kind]() string { return K{}.Prefix() }

func checkPrefix(prefix string) error {
	switch {
	case prefix == "":
		return invalid.Text(name, prefix, "a kind's prefix cannot be empty")
	case !marshal.ValidPrefix(prefix):
		return marshal.PrefixError(name, prefix, len(prefix))
	}
	return nil
}

// hasPrefix reports whether s is prefix, "_" and digits more bytes.
func hasPrefix(s, prefix string, digits int) bool {
	return len(s) == len(prefix)+1+digits && s[len(prefix)] == '_' && s[:len(prefix)] == prefix
}

var digitValues = marshal.DigitsOf("0123456789abcdefghjkmnpqrstvwxyz")

// textError says why s is not the text of an ID whose first digit is at most maxFirst.
func textError(s, prefix string, digits int, maxFirst rune) error {
	if err := checkPrefix(prefix); err != nil {
		return err
	}
	start := strings.LastIndexByte(s, '_') + 1
	switch {
	case start == 0:
		return invalid.Text(name, s, fmt.Sprintf("there is no prefix, want %q", prefix+"_"))
	case s[:start-1] != prefix:
		return invalid.Text(name, s, fmt.Sprintf("the prefix is %.64q, want %q", s[:start-1], prefix))
	case len(s)-start != digits:
		return invalid.Text(name, s, fmt.Sprintf("the suffix's length is %d, want %d", len(s)-start, digits))
	}
	for i := start; i < len(s); i++ {
		if digitValues[s[i]] < 0 {
			return invalid.Byte(name, s, i, "a lower-case base32 digit")
		}
	}
	return invalid.Text(name, s, fmt.Sprintf("value is too large: byte %d is above %c", start, maxFirst))
}

// notSet is the error for writing the zero ID. bare is the name of the method that returns the
// ID without its kind, which a query can use as a bound.
func notSet(prefix, bare string) error {
	return fmt.Errorf("%s: %w: the %s ID is not set; for NULL pass a nil pointer, and for a lower bound id.%s()",
		name, invalid.Err, prefix, bare)
}
