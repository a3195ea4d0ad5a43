package typeid

import (
	"fmt"
	"strings"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/format/marshal"
)

const (
	suffixSize  = 26
	maxTextSize = marshal.MaxPrefixSize + 1 + suffixSize
)

var suffixValues = marshal.DigitsOf("0123456789abcdefghjkmnpqrstvwxyz")

func (id *ID) textSize() int { return len(id.prefix()) + 1 + suffixSize }

// String returns the prefix, "_" and the suffix, or the suffix alone.
func (id ID) String() string {
	text, _ := id.AppendText(make([]byte, 0, id.textSize()))
	return marshal.String(text)
}

// AppendText appends the text of [ID.String] to b. It never fails.
func (id ID) AppendText(b []byte) ([]byte, error) {
	return appendText(b, marshal.String(id.prefix()), id.uuid()), nil
}

func appendText(b []byte, prefix string, uuid *[uuidSize]byte) []byte {
	if prefix != "" {
		b = append(append(b, prefix...), '_')
	}
	return encoding.AppendBase32Lower(b, uuid)
}

// Parse reads a TypeID with any prefix, or none, in lower case only. Errors match
// [encoding.ErrInvalid].
func Parse(s string) (id ID, err error) {
	prefix, err := parse(id.uuid(), s)
	if err != nil {
		return ID{}, err
	}
	id.setPrefix(prefix)
	return id, nil
}

func parse(uuid *[uuidSize]byte, s string) (prefix string, err error) {
	start := len(s) - suffixSize
	if start > 1 && s[start-1] == '_' {
		prefix = s[:start-1]
	} else if start != 0 {
		return "", textError(s)
	}
	if !marshal.ValidPrefix(prefix) || encoding.ParseBase32Lower(uuid, s[start:]) != nil {
		return "", textError(s)
	}
	return prefix, nil
}

// MustParse is [Parse] for constants: it panics on an error.
func MustParse(s string) ID { return marshal.Must(Parse(s)) }

// textError says why Parse refused s.
func textError(s string) error {
	start := strings.LastIndexByte(s, '_') + 1
	switch {
	case start == 1:
		return invalid.Text(name, s, `"_" has no prefix before it`)
	case start > 1 && !marshal.ValidPrefix(s[:start-1]):
		return marshal.PrefixError(name, s, start-1)
	case len(s)-start != suffixSize:
		return invalid.Text(name, s, fmt.Sprintf("the suffix's length is %d, want %d", len(s)-start, suffixSize))
	}
	for i := start; i < len(s); i++ {
		if suffixValues[s[i]] < 0 {
			return invalid.Byte(name, s, i, "a lower-case base32 digit")
		}
	}
	return invalid.Text(name, s, fmt.Sprintf("value is too large: byte %d is above 7", start))
}

func checkPrefix(prefix string) error {
	if marshal.ValidPrefix(prefix) {
		return nil
	}
	return marshal.PrefixError(name, prefix, len(prefix))
}
