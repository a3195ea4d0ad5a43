package idkit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/sqlid"
	"github.com/idkit/idkit/worker"
)

// Each generator has a store of its own, so only the region keeps them apart.
func TestRegionsWithAStoreEach(t *testing.T) {
	for spec, want := range map[string]struct{ mask, bits int }{
		"snowflake:datacenter=0": {992, 0}, "snowflake:datacenter=3": {992, 96}, "snowflake:worker=7": {31, 7}, "discord:worker=31": {992, 992},
	} {
		lease := worker.NewLease(worker.NewFolderStore(t.TempDir()), nil)
		g := newGenerator(t, spec, idkit.WithLease(lease))
		n, _ := next(t, g).Uint64()
		assert.Equal(t, want.bits, int(n>>12&1023)&want.mask, spec)
		require.NoError(t, g.Close())
	}
}

func TestARegionRefusesOtherNodes(t *testing.T) {
	spec := idkit.MustParseSpec("snowflake:datacenter=3")
	assert.Equal(t, map[string]int{"datacenter": 3}, spec.Region())
	assert.Nil(t, idkit.MustParseSpec("snowflake:datacenter=3,worker=1").Region())

	_, err := spec.New()
	require.ErrorContains(t, err, "sets only datacenter=3")
	_, err = spec.New(idkit.WithNode(95))
	require.ErrorContains(t, err, "node 95")
	_, err = spec.NewBackfill()
	require.ErrorContains(t, err, "node=N")
	_, err = sqlid.Schema(spec, sqlid.Postgres, nil)
	require.ErrorContains(t, err, "set every node field")

	var unaware endlessLease
	_, err = spec.New(idkit.WithLease(&unaware), withClock(monotonic.NewManualClock(start)))
	require.ErrorContains(t, err, "the lease gave node 9, which does not have datacenter=3")
	assert.True(t, unaware.released)
}

// A strayingLease starts on node 96, and then moves to node 9.
type strayingLease struct{ endlessLease }

func (*strayingLease) Acquire(monotonic.Terms) (monotonic.Window, error) {
	return monotonic.Window{Claim: 1, Node: 96, After: start, Until: start.Add(time.Second)}, nil
}

func (*strayingLease) Window(monotonic.Need) (monotonic.Window, error) {
	return monotonic.Window{Claim: 2, Node: 9, After: start, Until: start.Add(time.Hour)}, nil
}

func TestALeaseCannotLeaveItsRegionLater(t *testing.T) {
	clock := monotonic.NewManualClock(start)
	g := newGenerator(t, "snowflake:datacenter=3", idkit.WithLease(&strayingLease{}), withClock(clock))
	next(t, g)
	clock.Advance(time.Minute)
	_, err := g.Next()
	require.ErrorIs(t, err, monotonic.ErrNoLease)
	require.ErrorContains(t, err, "node 9")
}
