package cluster_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

func TestOpenStoreGivesAStoreThatCanMakeItsTable(t *testing.T) {
	store, closeStore, err := cluster.OpenStore("sqlite:" + filepath.Join(t.TempDir(), "ids.db"))
	require.NoError(t, err)
	require.NoError(t, store.(worker.TableCreator).CreateTable(t.Context()))
	g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, nil), nil)
	require.NoError(t, err)
	require.NoError(t, g.Close())
	require.NoError(t, closeStore())
	_, err = worker.List(t.Context(), store, nil)
	assert.ErrorContains(t, err, "closed")
}

func TestOpenStoreNamesTheFormsAndNotTheURL(t *testing.T) {
	for _, url := range []string{"", "oracle://app:s3cret@db/ids"} {
		_, _, err := cluster.OpenStore(url)
		require.ErrorContains(t, err, "postgres:")
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
