package typed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/internal/inspect"
	"github.com/idkit/idkit/internal/vectors"
	"github.com/idkit/idkit/typed"
)

type vectorOrder struct{}

func (vectorOrder) Prefix() string { return "order" }

func TestInt64Vectors(t *testing.T) {
	type row struct {
		vectors.Row
		Prefix string
		Int64  int64 `json:",string"`
	}
	for _, row := range vectors.Load[row]("typed-int64") {
		id, err := idkit.Parse("tsid:prefix="+row.Prefix, row.Text)
		require.NoError(t, err)
		assert.Equal(t, row.Bytes(), id.Bytes())
		assert.Equal(t, row.Text, id.String())
		detected, err := inspect.One(row.Text)
		require.NoError(t, err)
		assert.Equal(t, row.Bytes(), detected.Bytes())
		if row.Prefix == "order" {
			assert.Equal(t, row.Int64, typed.MustParseInt64[vectorOrder](row.Text).Int64())
			assert.Equal(t, row.Text, typed.Int64From[vectorOrder](row.Int64).String())
		}
	}
	for _, row := range vectors.Invalid("typed-int64") {
		_, err := typed.ParseInt64[vectorOrder](row.Text)
		assert.Error(t, err, row.Why)
		_, _, ok := inspect.CutTyped(row.Text)
		assert.False(t, ok, row.Why)
	}
}
