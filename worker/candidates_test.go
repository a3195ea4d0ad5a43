package worker_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// A fleet starts generators whose leases choose at random, from a seed, and never renew.
type fleet struct {
	t      *testing.T
	store  worker.Store
	random *rand.Rand
}

func newFleet(t *testing.T, store worker.Store, seed int) fleet {
	return fleet{t, store, rand.New(rand.NewPCG(uint64(seed), 24))}
}

func (f fleet) start(opts worker.Options, clock *skewedClock) *snowflake.Generator {
	f.t.Helper()
	if opts.Host == "" {
		opts.Host = fmt.Sprint("pod", f.random.Uint64())
	}
	lease := worker.NewLease(f.store, &opts)
	lease.Simulate(f.random.IntN, func(worker.Stepper) func() { return func() {} })
	g, err := snowflake.NewLeased(layout, lease, &snowflake.Options{Clock: clock})
	require.NoError(f.t, err)
	return g
}

// claim returns the node of a generator that goes on holding it.
func (f fleet) claim(opts worker.Options) int { return f.start(opts, clockOffBy(0)).Status().Node }

// visit returns the node of a generator that issues an ID and is closed.
func (f fleet) visit(clock *skewedClock) int {
	g := f.start(worker.Options{}, clock)
	node := layout.Node(next(f.t, g))
	require.NoError(f.t, g.Close())
	time.Sleep(time.Second)
	return node
}

func TestFirstNodeIsRandomAndBelowTheTopEighth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			opts        worker.Options
			reserved    []int
			first, last int
		}{
			{worker.Options{NodeCount: 16}, nil, 0, 13},
			{worker.Options{FirstNode: 96, NodeCount: 32}, nil, 96, 123},
			{worker.Options{NodeCount: 16}, []int{0, 1, 2, 3, 4, 5, 6, 7}, 8, 13},
		} {
			const stores = 600
			count := map[int]int{}
			for seed := range stores {
				store := newStore()
				if c.reserved != nil {
					require.NoError(t, worker.Reserve(t.Context(), store, layout, "old", c.reserved, nil))
				}
				count[newFleet(t, store, seed).claim(c.opts)]++
			}
			require.Len(t, count, c.last-c.first+1)
			for node := c.first; node <= c.last; node++ {
				assert.InEpsilon(t, stores/len(count), count[node], 0.7, "node %d", node)
			}
		}
	})
}

func TestTopEighthIsClaimedLastAndNodeZeroIsNotReachedByWrapping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore()
		require.NoError(t, refusal(worker.NewFixed(store, 54, nil), nil))
		f := newFleet(t, store, 1)
		var nodes []int
		for range 64 {
			nodes = append(nodes, f.claim(worker.Options{NodeCount: 64}))
		}
		assert.Greater(t, slices.Min(nodes[:10]), 20)
		assert.Equal(t, 55, slices.Max(nodes[:56]))
		assert.Equal(t, 56, slices.Min(nodes[56:]))
	})
}

func TestLaterClaimsPickAmongSeveralNodesNearTheRecords(t *testing.T) {
	for _, lowest := range []int{0, 500} {
		synctest.Test(t, func(t *testing.T) {
			for _, store := range []worker.Store{newStore(), newClocklessStore()} {
				for _, node := range []int{lowest, 1000} {
					require.NoError(t, refusal(worker.NewFixed(store, node, nil), nil))
				}
				f, seen := newFleet(t, store, 1), map[int]bool{}
				for range 200 {
					node := f.visit(clockOffBy(0))
					require.True(t, lowest <= node && node < lowest+8, node)
					seen[node] = true
				}
				assert.Len(t, seen, 8)
			}
		})
	}
}

func TestRecordsStayBoundedThroughRollingDeploys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 20
		store := newStore()
		f := newFleet(t, store, 1)
		var running []*snowflake.Generator
		for range 500 {
			if running = append(running, f.start(worker.Options{}, clockOffBy(0))); len(running) > size {
				require.NoError(t, running[0].Close())
				running = running[1:]
			}
			time.Sleep(time.Second)
		}
		assert.LessOrEqual(t, len(list(t, store)), size+8)
	})
}

// Each start has a new host name, and comes after the last one's hold has ended.
func TestRestartsUnderAFastClockSpoilOneNode(t *testing.T) {
	for _, closes := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			store := newClocklessStore()
			f := newFleet(t, store, 1)
			if closes {
				f.visit(clockOffBy(0))
			}
			for range 30 {
				if closes {
					f.visit(clockOffBy(year))
				} else {
					f.start(worker.Options{}, clockOffBy(year))
				}
				time.Sleep(31 * time.Second)
			}
			assert.Len(t, marksFarAhead(t, store), 1)
		})
	}
}

// A meteredStore counts the entries that it gives, and takes time over each call.
type meteredStore struct {
	worker.Store
	rows, writes atomic.Int64
}

func (s *meteredStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	time.Sleep(rand.N(4 * time.Millisecond))
	snapshot, err := s.Store.Read(ctx, q)
	s.rows.Add(int64(len(snapshot.Entries)))
	return snapshot, err
}

func (s *meteredStore) Write(ctx context.Context, c worker.Change) error {
	time.Sleep(rand.N(4 * time.Millisecond))
	s.writes.Add(1)
	return s.Store.Write(ctx, c)
}

var crowd = flag.Int("crowd", 256, "how many leases TestClaimsAtOnceReadLittle starts")

func startTogether(t *testing.T, store worker.Store, count int, opts *worker.Options) {
	var wg sync.WaitGroup
	for range count {
		wg.Go(func() {
			lease := worker.NewLease(store, opts)
			lease.Simulate(nil, func(worker.Stepper) func() { return func() {} })
			_, err := snowflake.NewLeased(layout, lease, nil)
			assert.NoError(t, err)
		})
	}
	wg.Wait()
}

func TestClaimsAtOnceReadLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &meteredStore{Store: newReplicated(worker.Lineage{ID: "a"})}
		startTogether(t, store, *crowd, &worker.Options{NodeCount: *crowd})
		t.Logf("%d claims read %d rows and made %d writes", *crowd, store.rows.Load(), store.writes.Load())
		assert.Less(t, store.rows.Load(), int64(*crowd**crowd/2), "which claims one after another would read")
	})
}

func TestLeasesThatStartTogetherInANewStoreStayNearEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &meteredStore{Store: newStore()}
		startTogether(t, store, 5, nil)
		nodes := list(t, store)
		assert.Less(t, nodes[4].Node-nodes[0].Node, 40)
	})
}

var oddsTrials = flag.Int("odds-trials", 150, "how many pairs of stores TestOddsOfTwoStores tries")

// The manual gives these odds.
func TestOddsOfTwoStores(t *testing.T) {
	for _, c := range []struct {
		size int
		odds float64
	}{{1, 0.001}, {3, 0.01}, {10, 0.03}, {30, 0.08}, {100, 0.23}} {
		if c.size > 10 && *oddsTrials < 1000 {
			continue // too slow for every run
		}
		synctest.Test(t, func(t *testing.T) {
			shared := 0
			for trial := range *oddsTrials {
				nodes := map[int]bool{}
				for side := range 2 {
					f := newFleet(t, newStore(), 2*trial+side)
					for range c.size {
						nodes[f.claim(worker.Options{})] = true
					}
				}
				if len(nodes) < 2*c.size {
					shared++
				}
			}
			odds := float64(shared) / float64(*oddsTrials)
			t.Logf("fleets of %d share a node in %.2f%% of trials", c.size, 100*odds)
			assert.InDelta(t, c.odds, odds, 0.04)
		})
	}
}
