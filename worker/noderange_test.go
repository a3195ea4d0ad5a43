package worker_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// regional has 4 datacenters of 4 workers.
var regional, _ = snowflake.NewLayout(layout.Epoch(), time.Millisecond, "time41+datacenter2+worker2+sequence12")

// claimAll starts generators until one is refused.
func claimAll(t *testing.T, opts worker.Options) (nodes []int, refusal error) {
	for store := newStore(); ; {
		opts.Host += "a"
		g, err := snowflake.NewLeased(regional, worker.NewLease(store, &opts), nil)
		if err != nil {
			return nodes, err
		}
		t.Cleanup(func() { g.Close() })
		nodes = append(nodes, regional.Node(next(t, g)))
	}
}

func TestALeaseKeepsToItsRegion(t *testing.T) {
	type fields = map[string]int
	for _, c := range []struct {
		opts    worker.Options
		nodes   []int
		refusal string
	}{
		{worker.Options{Region: fields{"datacenter": 2}}, []int{8, 9, 10, 11}, "of nodes 8 to 11 with datacenter=2, 4 are held"},
		{worker.Options{Region: fields{"worker": 1}}, []int{1, 5, 9, 13}, "with worker=1, 4 are held"},
		{worker.Options{Region: fields{"worker": 1}, FirstNode: 2, NodeCount: 11}, []int{5, 9}, "nodes 5 to 9"},
		{worker.Options{Region: fields{"worker": 1, "datacenter": 1}}, []int{5}, "node 5 is held"},
		{worker.Options{Region: fields{"datacenter": 2}, NodeCount: 8}, nil, "none of nodes 0 to 7 has datacenter=2"},
		{worker.Options{Region: fields{"datacenter": 4}}, nil, "datacenter 4 is not from 0 to 3"},
		{worker.Options{Region: fields{"dc": 1}}, nil, "node fields [datacenter worker]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			nodes, err := claimAll(t, c.opts)
			assert.ElementsMatch(t, c.nodes, nodes)
			require.ErrorContains(t, err, c.refusal)
		})
	}
}

func TestARegionBindsFixedNodesSpecsAndJobs(t *testing.T) {
	store, opts := newStore(), &worker.Options{Region: map[string]int{"worker": 1}}
	_, err := snowflake.NewLeased(regional, worker.NewFixed(store, 6, opts), nil)
	require.ErrorContains(t, err, "node 6 is not among nodes 1 to 13 with worker=1")
	_, err = idkit.New("snowflake:"+regional.String()+",worker=2", idkit.WithLease(worker.NewLease(store, opts)))
	require.ErrorContains(t, err, "the lease's region is worker=1, and the generator's is worker=2")

	for i, want := range []int{13, 9, 5, 1} {
		node, err := worker.SetAside(t.Context(), store, regional, string(rune('a'+i)), opts)
		require.NoError(t, err)
		assert.Equal(t, want, node)
	}
	_, err = worker.SetAside(t.Context(), store, regional, "one more", opts)
	require.ErrorIs(t, err, worker.ErrTaken)
}
