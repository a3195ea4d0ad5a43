package encoding

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type namedID [16]byte

var bulkCodecs = []struct {
	codec
	appendAll func([]byte, []namedID, string) []byte
}{
	{uuidCodec, AppendUUIDs[namedID]},
	{base32Codec, AppendBase32s[namedID]},
}

func randomIDs(count int) []namedID {
	ids := make([]namedID, count)
	for i, value := range randomValues(16, count) {
		ids[i] = namedID(value)
	}
	return ids
}

// oneByOne is what a bulk encoder must produce.
func (c codec) oneByOne(ids []namedID, sep string) []byte {
	text := []byte{}
	for _, id := range ids {
		text = append(c.append(text, id[:]), sep...)
	}
	return text
}

func TestBulkMatchesOneByOne(t *testing.T) {
	all := randomIDs(2*bulkChunk + 2)
	for _, c := range bulkCodecs {
		for _, sep := range []string{"", "\n", `","`, "\x00\xff", "1234567", "12345678", "123456789"} {
			for _, count := range []int{0, 1, 2, 3, 4, 5, bulkChunk, bulkChunk + 1, bulkChunk + 2, len(all)} {
				text := c.oneByOne(all[:count], sep)
				eachPath(func() {
					buffer := filled(3 + len(text) + 40)
					require.Len(t, c.appendAll(buffer[:3], all[:count], sep), 3+len(text))
					require.Equal(t, slices.Concat(filled(3), text, filled(40)), buffer, "%s: %d IDs, sep %q", c.name, count, sep)
					require.Equal(t, slices.Concat(filled(3), text), c.appendAll(filled(3), all[:count], sep), "without room")
				})
			}
		}
	}
}
