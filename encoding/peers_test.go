package encoding

import (
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
	"github.com/segmentio/ksuid"
	"github.com/stretchr/testify/require"
)

func TestAgreesWithPeers(t *testing.T) {
	peers := []struct {
		codec
		format    func([]byte) string
		read      func(string) ([]byte, error)
		spellings func(string) []string
	}{
		{
			uuidCodec,
			func(v []byte) string { return uuid.UUID(v).String() },
			func(s string) ([]byte, error) { id, err := uuid.Parse(s); return id[:], err },
			func(s string) []string {
				return []string{s, strings.ToUpper(s), "{" + s + "}", "URN:uuid:" + s, strings.ReplaceAll(s, "-", "")}
			},
		},
		{
			base32Codec,
			func(v []byte) string { return ulid.ULID(v).String() },
			func(s string) ([]byte, error) { id, err := ulid.ParseStrict(s); return id[:], err },
			func(s string) []string { return []string{s, strings.ToLower(s)} },
		},
		{
			base62Codec,
			func(v []byte) string { return ksuid.KSUID(v).String() },
			func(s string) ([]byte, error) { id, err := ksuid.Parse(s); return id[:], err },
			func(s string) []string { return []string{s} },
		},
	}
	for _, peer := range peers {
		t.Run(peer.name, func(t *testing.T) {
			for _, value := range samples(peer.size) {
				text := peer.format(value)
				require.Equal(t, text, string(peer.append(nil, value)))
				for _, spelling := range peer.spellings(text) {
					theirs, err := peer.read(spelling)
					require.NoError(t, err)
					ours := filled(peer.size)
					require.NoError(t, peer.parse(ours, spelling))
					require.Equal(t, theirs, ours)
				}
			}
		})
	}
}
