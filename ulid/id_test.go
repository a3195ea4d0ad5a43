package ulid_test

import (
	"encoding/hex"
	"testing"

	google "github.com/google/uuid"
	oklog "github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/idtest"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/ulid"
	"github.com/idkit/idkit/uuidv7"
)

var idType = idtest.Type[ulid.ID]{Vectors: "ulid", Parse: ulid.Parse, FromBytes: ulid.FromBytes}

func TestMethods(t *testing.T) { idtest.Methods(t, idType) }

func TestFieldsAndConversions(t *testing.T) {
	type row struct {
		vectors.Row
		Random, UUID string
	}
	for _, row := range vectors.Load[row]("ulid") {
		id := ulid.MustParse(row.Text)
		random := id.Random()
		assert.Equal(t, row.Time(), id.Time())
		assert.Equal(t, row.Random, hex.EncodeToString(random[:]))
		assert.Equal(t, row.UUID, google.UUID(id.UUID()).String())
		assert.Equal(t, id, ulid.FromUUID(google.MustParse(row.UUID)))

		require.ErrorContains(t, new(ulid.ID).Scan(row.UUID), "idkit.UUID")
		require.Error(t, new(ulid.ID).UnmarshalText([]byte(row.UUID)))

		v7 := uuidv7.MustParse(id.LossyUUIDv7().String())
		assert.Equal(t, row.Time(), v7.Time())
		assert.Equal(t, id[9:], v7[9:])
		assert.Equal(t, v7, ulid.FromUUID(v7).LossyUUIDv7())
	}
}

func TestAgreesWithOklog(t *testing.T) {
	for range 500 {
		ours := ulid.New()
		theirs, err := oklog.ParseStrict(ours.String())
		require.NoError(t, err)
		require.Equal(t, oklog.ULID(ours), theirs)
		require.Equal(t, oklog.Time(theirs.Time()).UTC(), ours.Time())

		theirs = oklog.Make()
		require.Equal(t, ulid.ID(theirs), ulid.MustParse(theirs.String()))
	}
}

func FuzzParse(f *testing.F) {
	idtest.Fuzz(f, idType, func(text string) []byte {
		if len(text) != 26 {
			return nil
		}
		return idtest.Digits(idtest.UpperASCII(text), idtest.Crockford, 16)
	})
}
