package encoding

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseUUID(f *testing.F)         { fuzzParser(f, uuidCodec) }
func FuzzParseBase32(f *testing.F)       { fuzzParser(f, base32Codec) }
func FuzzParseBase32Lower(f *testing.F)  { fuzzParser(f, base32LowerCodec) }
func FuzzParseBase32Uint64(f *testing.F) { fuzzParser(f, base32Uint64Codec) }
func FuzzParseBase62(f *testing.F)       { fuzzParser(f, base62Codec) }
func FuzzParseDecimal(f *testing.F)      { fuzzParser(f, decimalCodec) }

func fuzzParser(f *testing.F, c codec) {
	for _, text := range c.spellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, s string) {
		eachPath(func() { c.checkParse(t, s) })
	})
}

func FuzzAppend(f *testing.F) {
	f.Add(randomValues(80, 1)[0], `","`)
	f.Fuzz(func(t *testing.T, data []byte, sep string) {
		var ids []namedID
		for rest := data; len(rest) >= 16; rest = rest[16:] {
			ids = append(ids, namedID(rest))
		}
		eachPath(func() {
			for _, c := range codecs {
				c.checkAppend(t, slices.Concat(data, make([]byte, c.size))[:c.size])
			}
			for _, c := range bulkCodecs {
				require.Equal(t, c.oneByOne(ids, sep), c.appendAll([]byte{}, ids, sep))
			}
		})
	})
}
