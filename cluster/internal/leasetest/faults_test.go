//go:build integration && unix

package leasetest

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
	"github.com/idkit/idkit/worker/storetest"
)

// A backend is a real store.
type backend struct {
	server *testserver.Server // nil if it is in files
	urlAt  func(addr string) string
	locks  bool
}

func (b backend) url() string {
	if b.server == nil {
		return b.urlAt("")
	}
	return b.urlAt(b.server.Addr())
}

func (b backend) open(t *testing.T) worker.Store {
	store, closeClient, err := storeurl.Open(b.url(), "")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, closeClient()) })
	return store
}

func inFiles(t *testing.T, scheme string) backend {
	url := scheme + ":" + filepath.Join(t.TempDir(), "nodes")
	return backend{urlAt: func(string) string { return url }, locks: scheme != "sqlite"}
}

func onServer(s *testserver.Server, scheme string) backend {
	return backend{server: s, urlAt: func(addr string) string { return scheme + "://" + addr }}
}

func TestStores(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) backend{
		"folder":    func(t *testing.T) backend { return inFiles(t, "folder") },
		"sqlite":    func(t *testing.T) backend { return inFiles(t, "sqlite") },
		"etcd":      func(t *testing.T) backend { return onServer(testserver.Etcd(t), "etcd") },
		"zookeeper": func(t *testing.T) backend { return onServer(testserver.ZooKeeper(t), "zookeeper") },
		"kubernetes": func(t *testing.T) backend {
			s := testserver.Kubernetes(t)
			return backend{server: s.Server, urlAt: s.StoreURL}
		},
		"valkey": func(t *testing.T) backend {
			b := onServer(testserver.Valkey(t), "valkey")
			require.NoError(t, worker.Resume(t.Context(), b.open(t), nil)) // a new server has lost nothing
			return b
		},
		"postgres": func(t *testing.T) backend {
			db := testserver.Postgres(t, "timezone=Asia/Tokyo")
			return backend{server: db.Server, urlAt: db.DSNAt}
		},
		"mysql": func(t *testing.T) backend {
			db := testserver.MySQL(t, "--default-time-zone=-07:00")
			return backend{server: db.Server, urlAt: func(addr string) string { return "mysql:" + db.DSNAt(addr) }}
		},
		"mariadb": func(t *testing.T) backend {
			// Under clientFoundRows, a write that changes nothing counts as a row affected.
			db := testserver.MariaDB(t, "--default-time-zone=+09:00")
			return backend{server: db.Server, urlAt: func(addr string) string { return "mysql:" + db.DSNAt(addr) + "?clientFoundRows=true" }}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := start(t)
			if store, ok := b.open(t).(*worker.SQLStore); ok {
				require.NoError(t, store.CreateTable(t.Context()))
			}
			t.Run("suite", func(t *testing.T) {
				storetest.Run(t, storetest.Subject{Open: func() (worker.Store, error) { return b.open(t), nil }})
				names, err := worker.Namespaces(t.Context(), b.open(t), nil)
				require.NoError(t, err)
				assert.Regexp(t, `^(storetest-\w+ ?)+$`, strings.Join(names, " "))
			})
			t.Run("previous", b.refuseOtherData)
			t.Run("together", b.startTogether)
			t.Run("fast clock", b.meetFastClock)
			t.Run("kill", b.killHolders)
			t.Run("pause", b.pauseHolder)
			if b.server != nil {
				t.Run("cut", b.cutConnections)
				b.restartStore(t)
			}
		})
	}
}

func noLease(_ int, line string) bool { return strings.HasPrefix(line, "no lease") }

// Each successor's clock is further back, so only the mark keeps it from the
// times that were used.
func (b backend) killHolders(t *testing.T) {
	f := newFleet(t)
	r := role{Store: b.url(), Namespace: "kill", Nodes: 1}
	holder := f.start(r)
	holder.serves(300)
	for range 2 {
		r.Offset -= 2 * time.Second
		successor := f.start(r)
		successor.await("a refusal", func(_ int, line string) bool { return strings.Contains(line, "is held by") })
		holder.kill()
		successor.serves(300)
		assert.Greater(t, successor.first(), holder.ids[len(holder.ids)-1])
		holder = successor
	}
}

func (b backend) pauseHolder(t *testing.T) {
	f := newFleet(t)
	sleeper := f.start(role{Store: b.url(), Namespace: "pause", Nodes: 2})
	node := sleeper.serves(300)
	sleeper.pause()
	if b.locks { // which a stopped process keeps
		time.Sleep(ttl + ttl/2)
		require.Equal(t, 1-node, f.start(role{Store: b.url(), Namespace: "pause", Nodes: 2}).serves(100))
		sleeper.resume()
		require.Equal(t, node, sleeper.serves(500))
		return
	}

	successor := f.start(role{Store: b.url(), Namespace: "pause", First: node, Nodes: 1})
	for tries := 0; tries < 5 && !successor.within(5*ttl, func(count int, _ string) bool { return count > 0 }); tries++ {
		// A process that is stopped in the midst of a statement keeps SQLite locked.
		sleeper.resume()
		sleeper.serves(20)
		sleeper.pause()
	}
	successor.serves(100)
	sleeper.resume()
	assert.Equal(t, 1-node, sleeper.serves(500))
	assert.Equal(t, node, successor.serves(100))
}

// The three faults run at once, each in a namespace of its own.
func (b backend) cutConnections(t *testing.T) {
	type trial struct {
		namespace         string
		fault             func(*testserver.Proxy)
		fleet             *fleet
		proxy             *testserver.Proxy
		victim, successor *issuer
		node              int // the victim's first
	}
	trials := []*trial{
		{namespace: "cut", fault: (*testserver.Proxy).Cut},
		{namespace: "stalled", fault: (*testserver.Proxy).Stall},
		{namespace: "unanswered", fault: (*testserver.Proxy).HoldReplies},
	}
	for _, x := range trials {
		x.fleet, x.proxy = newFleet(t), testserver.NewProxy(t, b.server.Addr())
		x.victim = x.fleet.start(role{Store: b.urlAt(x.proxy.Addr()), Namespace: x.namespace, Nodes: 2})
		x.node = x.victim.serves(200)
		x.fault(x.proxy)
		x.successor = x.fleet.start(role{Store: b.url(), Namespace: x.namespace, First: x.node, Nodes: 1})
	}
	for _, x := range trials {
		x.victim.await("ErrNoLease", noLease)
		x.successor.serves(100)
		x.proxy.Restore()
	}
	for _, x := range trials {
		assert.Equal(t, 1-x.node, x.victim.serves(300), x.namespace)
		assert.Equal(t, x.node, x.successor.serves(1), x.namespace)
	}
}

func (b backend) restartStore(t *testing.T) {
	f := newFleet(t)
	r := role{Store: b.url(), Namespace: "restart", Nodes: 3}
	holders := []*issuer{f.start(r), f.start(r)}
	for _, p := range holders {
		p.serves(300)
	}
	b.server.Kill()
	for _, p := range holders {
		p.await("ErrNoLease", noLease)
	}
	holders = append(holders, f.start(r))
	b.server.Start()
	for _, p := range holders {
		p.serves(300)
	}
}

func TestEtcdLosesItsLeader(t *testing.T) {
	t.Parallel()
	members := testserver.EtcdCluster(t, 3)
	var endpoints []string
	for _, m := range members {
		endpoints = append(endpoints, m.Addr())
	}
	client, err := clientv3.New(clientv3.Config{Endpoints: endpoints, Logger: zap.NewNop()})
	require.NoError(t, err)
	defer client.Close()
	leader := func() (found *testserver.Server) {
		require.Eventually(t, func() bool {
			for _, m := range members {
				ctx, cancel := context.WithTimeout(t.Context(), ttl)
				status, err := client.Status(ctx, m.Addr())
				cancel()
				if err == nil && status.Leader == status.Header.MemberId {
					found = m
				}
			}
			return found != nil
		}, patience, 50*time.Millisecond)
		return found
	}

	f := newFleet(t)
	r := role{Store: "etcd://" + strings.Join(endpoints, ","), Nodes: 4}
	holders := []*issuer{f.start(r), f.start(r)}
	for range 2 {
		for _, p := range holders {
			p.serves(300)
		}
		lost := leader()
		lost.Kill()
		holders = append(holders, f.start(r))
		// No window from before the loss lasts this long.
		time.Sleep(ttl)
		for _, p := range holders {
			p.serves(300)
		}
		lost.Start()
	}
}
