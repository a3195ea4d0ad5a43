package mask_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/encoding"
	"github.com/idkit/idkit/extra/mask"
	"github.com/idkit/idkit/extra/uuid"
	"github.com/idkit/idkit/extra/uuidv4"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/uuidv7"
)

func TestUUIDv47Vectors(t *testing.T) {
	for _, row := range vectors.Load[struct{ Text, V7, Key string }]("uuidv47") {
		u, err := mask.NewUUIDv47(unhex(t, row.Key))
		require.NoError(t, err)
		facade, err := u.Mask(uuidv7.MustParse(row.V7))
		require.NoError(t, err)
		assert.Equal(t, row.Text, facade.String())
		id, err := u.Unmask(uuidv4.MustParse(row.Text))
		require.NoError(t, err)
		assert.Equal(t, row.V7, id.String())
	}
}

func TestUUIDv47Refusals(t *testing.T) {
	u, err := mask.NewUUIDv47(make([]byte, 16))
	require.NoError(t, err)
	for _, row := range vectors.Invalid("uuidv47") {
		id, err := uuid.Parse(row.Text)
		if err == nil {
			_, err = u.Unmask(uuidv4.ID(id))
		}
		require.ErrorIs(t, err, encoding.ErrInvalid, row.Why)
	}
	for _, id := range []uuidv7.ID{{}, uuidv7.MustParse("ffffffffffffffffffffffffffffffff"), uuidv7.ID(uuidv4.New())} {
		_, err := u.Mask(id)
		require.ErrorIs(t, err, encoding.ErrInvalid)
	}
	_, err = new(mask.UUIDv47).Mask(uuidv7.New())
	require.EqualError(t, err, "mask: no key")
	_, err = mask.NewUUIDv47(make([]byte, 32))
	require.ErrorContains(t, err, "has 32 bytes, want 16")
}
