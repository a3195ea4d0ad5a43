package convert

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/idlist"
	"github.com/idkit/idkit/internal/inspect"
)

const bytesForm = "bytes"

func encodings() map[string]form {
	const alphanumeric = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	return map[string]form{
		bytesForm: {
			decode: func(text string, _ int) ([]byte, error) { return []byte(text), nil },
			encode: func(b []byte) (string, error) { return string(b), nil },
		},
		"hex":       standard("hex", hex.EncodeToString, decodeHex),
		"base64":    standard("base64", base64.StdEncoding.EncodeToString, decodeBase64(base64.StdEncoding)),
		"base64url": standard("base64url", base64.RawURLEncoding.EncodeToString, decodeBase64(base64.URLEncoding)),
		"int64":     {decode: decodeInt64, encode: encodeInt64},
		"number":    radix{name: "number", digits: alphanumeric[:10], unpadded: true}.form(),
		"base2":     radix{name: "base2", digits: alphanumeric[:2]}.form(),
		"base10":    radix{name: "base10", digits: alphanumeric[:10]}.form(),
		"base32":    radix{name: "base32", digits: "0123456789ABCDEFGHJKMNPQRSTVWXYZ"}.form(),
		"base36":    radix{name: "base36", digits: alphanumeric[:36]}.form(),
		"base58":    radix{name: "base58", digits: "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"}.form(),
		"base62":    radix{name: "base62", digits: alphanumeric}.form(),

		"base57":       radix{name: "base57", digits: inspect.Base57Digits}.form(),
		"base58flickr": radix{name: "base58flickr", digits: inspect.FlickrDigits}.form(),
	}
}

// standard adapts an encoding of the standard library.
func standard(name string, encode func([]byte) string, decode func(string) ([]byte, error)) form {
	return form{
		encode: func(b []byte) (string, error) { return encode(b), nil },
		decode: func(text string, _ int) ([]byte, error) {
			b, err := decode(text)
			switch {
			case err != nil:
				return nil, invalid.Text(name, text, strings.TrimPrefix(err.Error(), "encoding/hex: "))
			case len(b) == 0:
				return nil, invalid.Text(name, text, "it is empty")
			}
			return b, nil
		},
	}
}

// decodeBase64 reads text with its padding or with none.
func decodeBase64(alphabet *base64.Encoding) func(string) ([]byte, error) {
	padded, raw := alphabet.Strict(), alphabet.WithPadding(base64.NoPadding).Strict()
	return func(text string) ([]byte, error) {
		if strings.HasSuffix(text, "=") {
			return padded.DecodeString(text)
		}
		return raw.DecodeString(text)
	}
}

// decodeHex also takes the marks that databases print around bytes.
func decodeHex(text string) ([]byte, error) {
	b, err := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	if err != nil {
		if marked, ok := idlist.LiteralBytes(text); ok {
			return marked, nil
		}
	}
	return b, err
}

func encodeInt64(b []byte) (string, error) {
	if len(b) != 8 {
		return "", fmt.Errorf("int64: the ID has %d bytes, want 8", len(b))
	}
	return strconv.FormatInt(int64(binary.BigEndian.Uint64(b)), 10), nil
}

func decodeInt64(text string, _ int) ([]byte, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || text[0] == '+' {
		return nil, invalid.Text("int64", text, "want a whole number from -2^63 to 2^63-1")
	}
	return binary.BigEndian.AppendUint64(nil, uint64(n)), nil
}

// A radix writes the bytes as one number, padded to the width of the largest.
type radix struct {
	name     string
	digits   string
	unpadded bool
}

// bigDigits are those of big.Int's Text.
const bigDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func (r radix) form() form { return form{decode: r.decode, encode: r.encode} }

func (r radix) width(size int) int {
	return int(math.Ceil(float64(8*size) / math.Log2(float64(len(r.digits)))))
}

func (r radix) encode(b []byte) (string, error) {
	if r.unpadded && len(b) == 8 {
		return strconv.FormatUint(binary.BigEndian.Uint64(b), 10), nil
	}
	text := strings.Map(func(digit rune) rune {
		return rune(r.digits[strings.IndexRune(bigDigits, digit)])
	}, new(big.Int).SetBytes(b).Text(len(r.digits)))
	if r.unpadded {
		return text, nil
	}
	return strings.Repeat(r.digits[:1], r.width(len(b))-len(text)) + text, nil
}

func (r radix) decode(text string, size int) ([]byte, error) {
	if size == 0 {
		size = r.sizeOf(text)
	}
	switch width := r.width(size); {
	case size == 0:
		return nil, invalid.Text(r.name, text, "its length is that of no format; name one with --to")
	case r.unpadded && (text == "" || len(text) > width):
		return nil, invalid.Text(r.name, text, fmt.Sprintf("length is %d, want 1 to %d", len(text), width))
	case !r.unpadded && len(text) != width:
		return nil, invalid.Length(r.name, text, width)
	}
	value, base := new(big.Int), big.NewInt(int64(len(r.digits)))
	for i, c := range []byte(text) {
		if len(r.digits) <= 36 && c >= 'a' && c <= 'z' {
			c -= 'a' - 'A'
		}
		digit := strings.IndexByte(r.digits, c)
		if digit < 0 {
			return nil, invalid.Byte(r.name, text, i, "one of its digits")
		}
		value.Mul(value, base).Add(value, big.NewInt(int64(digit)))
	}
	if value.BitLen() > 8*size {
		return nil, invalid.Text(r.name, text, fmt.Sprintf("it has %d bits, want at most %d", value.BitLen(), 8*size))
	}
	return value.FillBytes(make([]byte, size)), nil
}

// sizeOf tells the size from the padding. A plain number is taken for 64 bits.
func (r radix) sizeOf(text string) int {
	for _, size := range []int{8, 12, 15, 16, 20, 21} {
		if r.unpadded || r.width(size) == len(text) {
			return size
		}
	}
	return 0
}
