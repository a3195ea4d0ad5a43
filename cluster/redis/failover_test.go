//go:build integration && unix

package redis_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/redis"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// window outlasts a failover, so that a lost claim is still in use after it.
const window = 12 * time.Second

func options(host string, nodes int) *worker.Options {
	return &worker.Options{Host: host, NodeCount: nodes, TTL: window, Timeout: 2 * time.Second, Observer: func(monotonic.Event) {}}
}

// startHolder tries until it has one of the first nodes.
func startHolder(t *testing.T, store worker.Store, host string, nodes int) (g *snowflake.Generator) {
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		var err error
		g, err = snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, options(host, nodes)), &snowflake.Options{MaxDrift: time.Second})
		assert.NoError(t, err)
	}, patience, 100*time.Millisecond)
	t.Cleanup(func() { g.Close() })
	return g
}

// A link gives its lease the whole window at once, and can then be cut.
type link struct {
	worker.Store
	cut atomic.Bool
}

func (l *link) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	if l.cut.Load() {
		return worker.Snapshot{}, errors.New("cut off")
	}
	snapshot, err := l.Store.Read(ctx, q)
	snapshot.CostlyWrites = true
	return snapshot, err
}

// loseAClaim has a holder claim the only node and go on alone. After lose has made
// the store forget that, a successor must not get any of the holder's window.
func loseAClaim(t *testing.T, open func() worker.Store, lose func()) {
	way := &link{Store: open()}
	holder := startHolder(t, way, "holder", 1)
	way.cut.Store(true)
	end := holder.Status().LeaseUntil
	lose()

	store := open()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		nodes, err := worker.List(t.Context(), store, nil)
		assert.NoError(c, err)
		assert.Empty(c, nodes, "the claim must really be lost")
	}, patience, 50*time.Millisecond)
	t.Logf("the lost window has %v left", time.Until(end).Round(time.Millisecond))

	id, err := startHolder(t, store, "successor", 1).Next()
	require.NoError(t, err)
	assert.True(t, snowflake.Twitter().Time(id).After(end), "the successor issued at %v, and the holder may up to %v", snowflake.Twitter().Time(id), end)
}

func TestOneServerLosesAClaim(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*server){
		"empty restart":       func(s *server) { s.Kill(); s.Start() },
		"restart from a save": func(s *server) { s.Kill(); s.Start() },
		"flush":               func(s *server) { s.do("FLUSHALL") },
	} {
		t.Run(name, func(t *testing.T) {
			onBothProducts(t, func(t *testing.T, p product) {
				s := &site{t: t, product: p}
				server := s.start()
				skipFirstWait(t, s.storeAt(server.addr))
				if name == "restart from a save" {
					server.do("SAVE")
				}
				loseAClaim(t, func() worker.Store { return s.storeAt(server.addr) }, func() { lose(server) })
			})
		})
	}
}

func TestAHolderServesThroughAnEmptyRestart(t *testing.T) {
	onBothProducts(t, func(t *testing.T, p product) {
		s := &site{t: t, product: p}
		server := s.start()
		skipFirstWait(t, s.storeAt(server.addr))
		holder := startHolder(t, &link{Store: s.storeAt(server.addr)}, "holder", 2)
		node, end := holder.Status().Node, holder.Status().LeaseUntil
		server.Kill()
		server.Start()
		for ; time.Since(end) < time.Second; time.Sleep(10 * time.Millisecond) {
			id, err := holder.Next()
			require.NoError(t, err)
			require.Equal(t, node, snowflake.Twitter().Node(id))
		}
		assert.Equal(t, 1-node, startHolder(t, s.storeAt(server.addr), "newcomer", 2).Status().Node)
	})
}

func TestAFailoverLosesAClaim(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*site) *group{
		"sentinel": (*site).startSentinels,
		"cluster":  func(s *site) *group { return s.startCluster("2000") },
	} {
		t.Run(name, func(t *testing.T) {
			onBothProducts(t, func(t *testing.T, p product) {
				g := start(&site{t: t, product: p})
				skipFirstWait(t, g.open())
				g.stopReplication()
				loseAClaim(t, g.open, func() {
					g.primary.Kill()
					g.replica.await("role:master", "INFO", "replication")
				})
			})
		})
	}
}

// Sentinel's default delay outlasts a lease's default window and TTL, so only a long hold
// spares the holder the wait that follows a failover.
func TestAnEstablishedHolderResumesAfterASlowFailover(t *testing.T) {
	t.Parallel()
	// The products share one of go test's parallel slots, since they sleep for 90 s.
	var wg sync.WaitGroup
	for name, p := range products {
		wg.Go(func() { t.Run(name, func(t *testing.T) { testSlowFailover(t, p) }) })
	}
	wg.Wait()
}

func testSlowFailover(t *testing.T, p product) {
	g := (&site{t: t, product: p}).startSentinels()
	for _, sentinel := range g.others {
		// The failover-timeout stays short, or a split vote would cost 6 minutes.
		sentinel.do("SENTINEL", "SET", "main", "down-after-milliseconds", 30_000, "quorum", 2)
	}
	store := g.open()
	skipFirstWait(t, store)
	var noticed atomic.Bool
	lease := worker.NewLease(store, &worker.Options{Observer: func(e monotonic.Event) {
		if e.Kind == monotonic.EventLostWrites {
			noticed.Store(true)
		}
	}})
	holder, err := snowflake.NewLeased(snowflake.Twitter(), lease, nil)
	require.NoError(t, err)
	defer holder.Close()
	node := holder.Status().Node

	time.Sleep(time.Minute)
	require.False(t, noticed.Load(), "a loss before the failover")
	g.stopReplication()
	g.primary.Kill()
	killed := time.Now()
	g.replica.await("role:master", "INFO", "replication")
	promoted := time.Now()

	var id snowflake.ID
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		id, err = holder.Next()
		assert.NoError(c, err)
		assert.True(c, noticed.Load(), "the lease must have seen the new primary")
	}, patience, 50*time.Millisecond)
	resumed := time.Since(promoted)
	t.Logf("the failover took %v, and the holder resumed %v later", promoted.Sub(killed).Round(time.Millisecond), resumed.Round(time.Millisecond))
	assert.Greater(t, promoted.Sub(killed), 25*time.Second, "the failover must be slow")
	assert.Less(t, resumed, 15*time.Second)
	assert.Equal(t, node, snowflake.Twitter().Node(id))
}

func write(t *testing.T, store worker.Store, key string) error {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	return store.Write(ctx, worker.Change{Namespace: "n", Key: key})
}

func TestAReplacedPrimarysWriteDoesNotCount(t *testing.T) {
	onBothProducts(t, func(t *testing.T, p product) {
		s := &site{t: t, product: p}
		g := s.startSentinels()
		// This client has not heard of the failover, and the old primary cannot be told.
		stale := g.failover
		stale.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
			if !slices.Contains(g.failover.SentinelAddrs, addr) {
				addr = g.primary.addr
			}
			return new(net.Dialer).DialContext(ctx, network, addr)
		}
		store := s.store(goredis.NewFailoverClient(&stale), &redis.NodeOptions{Failover: &stale})
		require.NoError(t, write(t, store, "0"))
		g.primary.do("ACL", "SETUSER", "default", "-slaveof", "-replicaof")
		g.others[0].await("OK", "SENTINEL", "FAILOVER", "main")
		for _, sentinel := range g.others {
			sentinel.await(port(g.replica.addr), "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main")
		}
		require.ErrorContains(t, write(t, store, "1"), "no sentinel confirms the primary")
		assert.EqualValues(t, 1, g.primary.do("HEXISTS", hash, "n/1"), "the old primary did take the write")
	})
}

func TestAMinorityConfirmsNoWrite(t *testing.T) {
	t.Parallel()
	t.Run("sentinel", func(t *testing.T) {
		onBothProducts(t, func(t *testing.T, p product) {
			g := (&site{t: t, product: p}).startSentinels()
			store := g.open()
			g.others[0].Kill()
			time.Sleep(5 * time.Second) // for the others to miss it
			require.NoError(t, write(t, store, "0"))
			g.others[1].Kill()
			time.Sleep(6 * time.Second)
			require.ErrorContains(t, write(t, store, "1"), "check that most sentinels are up")
		})
	})
	t.Run("cluster", func(t *testing.T) {
		onBothProducts(t, func(t *testing.T, p product) {
			s := &site{t: t, product: p}
			g := s.startCluster("60000")
			assert.Contains(t, refusal(t, s.storeAt(g.primary.addr)), "connect with a client for a Cluster")
			store := g.open()
			g.others[0].Kill()
			require.NoError(t, write(t, store, "0"))
			g.others[1].Kill()
			require.ErrorContains(t, write(t, store, "1"), "too few of the cluster's primaries")
		})
	})
}
