package oracle

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/internal/format/invalid"
	"github.com/idkit/idkit/internal/vectors"
)

const (
	digits    = "0123456789"
	crockford = digits + "ABCDEFGHJKMNPQRSTVWXYZ"
	base62    = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// numberCodec returns the codec of a text that spells one number of the given width.
// The common alphabets get package encoding's codecs, so that a list of millions is
// read quickly; a test holds those to plainNumber.
func numberCodec(d vectors.Description, width int) codec {
	switch {
	case d.Alphabet == digits && d.Length == 0 && width <= 64:
		return codec64(encoding.ParseDecimal, encoding.AppendDecimal, width)
	case d.Alphabet == crockford && d.AnyCase && width == 64:
		return codec64(encoding.ParseBase32Uint64, encoding.AppendBase32Uint64, width)
	case d.Alphabet == crockford && d.AnyCase && width == 128:
		return codec16(encoding.ParseBase32, encoding.AppendBase32)
	case d.Alphabet == strings.ToLower(crockford) && !d.AnyCase && width == 128:
		return codec16(encoding.ParseBase32Lower, encoding.AppendBase32Lower)
	case d.Alphabet == base62 && width == 160:
		return base62Codec()
	}
	return plainNumber(d, width)
}

// plainNumber works digit by digit in math/big, and shares nothing with the formats.
func plainNumber(d vectors.Description, width int) codec {
	base, values := big.NewInt(int64(len(d.Alphabet))), digitValues(d.Alphabet, d.AlsoRead)
	if d.AnyCase {
		values = digitValues(strings.ToLower(d.Alphabet), strings.ToUpper(d.Alphabet))
	}
	parse := func(dst []byte, text string) error {
		switch {
		case d.Length > 0 && len(text) != d.Length:
			return invalid.Length("", text, d.Length)
		case text == "":
			return invalid.Text("", text, "it is empty")
		}
		var n, digit big.Int
		for i := range len(text) {
			if values[text[i]] == notDigit {
				return invalid.Byte("", text, i, "in the alphabet")
			}
			if n.Add(n.Mul(&n, base), digit.SetInt64(int64(values[text[i]]))).BitLen() > width {
				return invalid.Text("", text, fmt.Sprintf("the value is wider than %d bits", width))
			}
		}
		n.FillBytes(dst)
		return nil
	}
	text := func(id []byte) string {
		var text []byte
		var digit big.Int
		for n := new(big.Int).SetBytes(id); n.Sign() > 0 || len(text) < max(d.Length, 1); {
			n.DivMod(n, base, &digit)
			text = append(text, d.Alphabet[digit.Int64()])
		}
		slices.Reverse(text)
		return string(text)
	}
	return codec{parse, text}
}
