package encoding

import (
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
)

// A codec pairs one of the package's codecs with a slow, obvious one that
// shares no code with it. Values are big-endian bytes.
type codec struct {
	name       string
	size       int
	append     func(dst, value []byte) []byte
	parse      func(dst []byte, s string) error
	slowFormat func(value []byte) string
	slowParse  func(s string) (value []byte, ok bool)
}

const (
	slowBase32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	slowBase62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

var (
	uuidCodec = codec{
		name: "uuid", size: 16,
		append: func(dst, v []byte) []byte { return AppendUUID(dst, (*[16]byte)(v)) },
		parse:  func(dst []byte, s string) error { return ParseUUID((*[16]byte)(dst), s) },
		slowFormat: func(v []byte) string {
			h := hex.EncodeToString(v)
			return strings.Join([]string{h[:8], h[8:12], h[12:16], h[16:20], h[20:]}, "-")
		},
		slowParse: slowParseUUID,
	}
	base32Codec = codec{
		name: "base32", size: 16,
		append:     func(dst, v []byte) []byte { return AppendBase32(dst, (*[16]byte)(v)) },
		parse:      func(dst []byte, s string) error { return ParseBase32((*[16]byte)(dst), s) },
		slowFormat: func(v []byte) string { return slowFormat(v, slowBase32, 26) },
		slowParse:  func(s string) ([]byte, bool) { return slowParse(asciiUpper(s), slowBase32, 26, 26, 16) },
	}
	base32LowerCodec = codec{
		name: "base32 lower", size: 16,
		append:     func(dst, v []byte) []byte { return AppendBase32Lower(dst, (*[16]byte)(v)) },
		parse:      func(dst []byte, s string) error { return ParseBase32Lower((*[16]byte)(dst), s) },
		slowFormat: func(v []byte) string { return slowFormat(v, strings.ToLower(slowBase32), 26) },
		slowParse:  func(s string) ([]byte, bool) { return slowParse(s, strings.ToLower(slowBase32), 26, 26, 16) },
	}
	base32Uint64Codec = codec{
		name: "base32 uint64", size: 8,
		append:     func(dst, v []byte) []byte { return AppendBase32Uint64(dst, binary.BigEndian.Uint64(v)) },
		parse:      intoBytes(ParseBase32Uint64),
		slowFormat: func(v []byte) string { return slowFormat(v, slowBase32, 13) },
		slowParse: func(s string) ([]byte, bool) {
			return slowParse(lookalikes.Replace(asciiUpper(s)), slowBase32, 13, 13, 8)
		},
	}
	base62Codec = codec{
		name: "base62", size: 20,
		append:     func(dst, v []byte) []byte { return AppendBase62(dst, (*[20]byte)(v)) },
		parse:      func(dst []byte, s string) error { return ParseBase62((*[20]byte)(dst), s) },
		slowFormat: func(v []byte) string { return slowFormat(v, slowBase62, 27) },
		slowParse:  func(s string) ([]byte, bool) { return slowParse(s, slowBase62, 27, 27, 20) },
	}
	decimalCodec = codec{
		name: "decimal", size: 8,
		append:     func(dst, v []byte) []byte { return AppendDecimal(dst, binary.BigEndian.Uint64(v)) },
		parse:      intoBytes(ParseDecimal),
		slowFormat: func(v []byte) string { return slowFormat(v, "0123456789", 1) },
		slowParse:  func(s string) ([]byte, bool) { return slowParse(s, "0123456789", 1, 20, 8) },
	}

	codecs = []codec{uuidCodec, base32Codec, base32LowerCodec, base32Uint64Codec, base62Codec, decimalCodec}

	lookalikes = strings.NewReplacer("I", "1", "L", "1", "O", "0")
)

// intoBytes adapts a parser of numbers. A refusal that comes with a value
// other than zero shows as a write to dst.
func intoBytes(parse func(string) (uint64, error)) func([]byte, string) error {
	return func(dst []byte, s string) error {
		v, err := parse(s)
		if err == nil || v != 0 {
			binary.BigEndian.PutUint64(dst, v)
		}
		return err
	}
}

func slowFormat(value []byte, alphabet string, width int) string {
	n, base, digit := new(big.Int).SetBytes(value), big.NewInt(int64(len(alphabet))), new(big.Int)
	text := ""
	for n.Sign() > 0 || len(text) < width {
		n.DivMod(n, base, digit)
		text = string(alphabet[digit.Int64()]) + text
	}
	return text
}

func slowParse(s, alphabet string, minLen, maxLen, size int) ([]byte, bool) {
	if len(s) < minLen || len(s) > maxLen {
		return nil, false
	}
	n := new(big.Int)
	for _, c := range []byte(s) {
		digit := strings.IndexByte(alphabet, c)
		if digit < 0 {
			return nil, false
		}
		n.Mul(n, big.NewInt(int64(len(alphabet)))).Add(n, big.NewInt(int64(digit)))
	}
	if n.BitLen() > 8*size {
		return nil, false
	}
	return n.FillBytes(make([]byte, size)), true
}

var uuidPattern = regexp.MustCompile(strings.ReplaceAll(
	`^(?:(_)|\{(_)\}|URN:UUID:(_)|([0-9A-F]{32}))$`, "_", `[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}`))

func slowParseUUID(s string) ([]byte, bool) {
	groups := uuidPattern.FindStringSubmatch(asciiUpper(s))
	if groups == nil {
		return nil, false
	}
	value, err := hex.DecodeString(strings.ReplaceAll(strings.Join(groups[1:], ""), "-", ""))
	return value, err == nil
}

// asciiUpper leaves other bytes alone, where strings.ToUpper would turn ſ into S.
func asciiUpper(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'a' <= c && c <= 'z' {
			b[i] = c - 'a' + 'A'
		}
	}
	return string(b)
}

// samples returns values of size bytes: those around every power of each base,
// where digits carry, then seeded random ones of every bit length.
func samples(size int) [][]byte {
	var values [][]byte
	add := func(n *big.Int) {
		if n.BitLen() <= 8*size {
			values = append(values, n.FillBytes(make([]byte, size)))
		}
	}
	for _, base := range []int64{2, 10, 62} {
		for power := big.NewInt(1); power.BitLen() <= 8*size+1; power.Mul(power, big.NewInt(base)) {
			for offset := range int64(3) {
				add(new(big.Int).Add(power, big.NewInt(offset-1)))
			}
		}
	}
	for i, value := range randomValues(size, 2000) {
		add(new(big.Int).Rsh(new(big.Int).SetBytes(value), uint(i%2*(i/2)%(8*size))))
	}
	return values
}

func randomValues(size, count int) [][]byte {
	random := rand.NewChaCha8([32]byte{})
	values := make([][]byte, count)
	for i := range values {
		values[i] = make([]byte, size)
		_, _ = random.Read(values[i])
	}
	return values
}
