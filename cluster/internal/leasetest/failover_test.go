//go:build integration && unix

package leasetest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/cluster/etcd"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

var failovers = flag.Int("failovers", 1, "how many failovers TestFailover runs on each database")

func (k pairKind) url(dsn string) string {
	if k.dialect == worker.MySQL {
		return "mysql:" + dsn
	}
	return dsn
}

// Every lease has the default settings. The fleet checks the IDs when the test ends.
func TestFailover(t *testing.T) {
	t.Parallel()
	for _, kind := range pairKinds {
		for run := range *failovers {
			t.Run(fmt.Sprint(kind.name, "/", run), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(uint64(run), 14))
				pair := kind.start(t)
				require.NoError(t, sqlStore(t, pair.Open(t), kind.dialect).CreateTable(t.Context()))
				f, usual := newFleet(t), role{Store: kind.url(pair.DSN()), Defaults: true}
				survivor := f.start(usual)
				survivor.serves(100)

				// The claims of these four are lost. One has a fast clock and dies with the primary,
				// one cannot reach the new primary, one can, and one claims again and again.
				pair.HoldBack()
				dead := f.start(role{Store: usual.Store, Defaults: true, Offset: time.Duration(5+random.IntN(4)) * time.Second})
				stranded := f.start(role{Store: kind.url(pair.Primary.DSN()), Defaults: true})
				moved := f.start(usual)
				churning := f.start(role{Store: usual.Store, Defaults: true, Churn: 20 + random.IntN(50)})
				lag := 1000 + random.IntN(2000)
				for _, p := range []*issuer{dead, stranded, churning} {
					p.within(patience, func(count int, _ string) bool { return count > lag })
					p.serves(1)
				}
				dead.kill()
				failed := time.Now()
				pair.FailOver()

				newcomers := []*issuer{f.start(usual), f.start(usual), f.start(usual), f.start(usual)}
				for _, p := range append(newcomers, survivor, moved, churning) {
					p.serves(1)
				}
				for _, p := range newcomers {
					p.serves(500)
					assert.Greater(t, p.firstAt.Sub(failed), 40*time.Second)
				}
				survivor.serves(1)
				t.Logf("the first newcomer served after %v", newcomers[0].firstAt.Sub(failed).Round(time.Second))
			})
		}
	}
}

// The old primary keeps its connections, and only new ones reach the new primary.
func TestSwitchover(t *testing.T) {
	t.Parallel()
	for _, kind := range pairKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			pair := kind.start(t)
			store := sqlStore(t, pair.Open(t), kind.dialect)
			require.NoError(t, store.CreateTable(t.Context()))
			g, events := observed(t, store, worker.Options{Window: ttl})
			pair.SwitchOver()

			switched := time.Now()
			awaitLoss(t, events)
			require.ErrorIs(t, claimOnce(store, nil), worker.ErrLostWrites)
			require.NoError(t, worker.Resume(t.Context(), store, nil))
			require.NoError(t, claimOnce(store, nil))
			require.Eventually(t, func() bool { return g.Status().LeaseUntil.After(switched.Add(2 * ttl)) }, patience, 50*time.Millisecond)

			demoted := sqlStore(t, pair.Primary.Open(t), kind.dialect)
			require.ErrorContains(t, claimOnce(demoted, nil), "read-only")
			nodes, err := worker.List(t.Context(), demoted, nil)
			require.NoError(t, err, "a replica can be listed")
			assert.Len(t, nodes, 1)
		})
	}
}

// observed returns a generator that is closed when the test ends, and its lease's events.
func observed(t *testing.T, store worker.Store, opts worker.Options) (*snowflake.Generator, chan monotonic.Event) {
	t.Helper()
	events := make(chan monotonic.Event, 100)
	opts.Observer = func(e monotonic.Event) { events <- e }
	g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &opts), nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, g.Close()) })
	return g, events
}

func awaitLoss(t *testing.T, events chan monotonic.Event) {
	t.Helper()
	for deadline := time.After(patience); ; {
		select {
		case e := <-events:
			if e.Kind == monotonic.EventLostWrites {
				return
			}
		case <-deadline:
			require.Fail(t, "no event told of lost writes")
		}
	}
}

// claimOnce claims a node, with no wait after a failover, and frees it.
func claimOnce(store worker.Store, observer func(monotonic.Event)) error {
	if observer == nil {
		observer = func(monotonic.Event) {}
	}
	opts := &worker.Options{FailoverWait: -1, Timeout: patience, Observer: observer}
	g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, opts), nil)
	if err != nil {
		return err
	}
	return g.Close()
}

// A copy of a server's data has the same identity, so only a holder can tell.
func TestRestoredDataIsNoticedByAHolder(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) backend{
		"etcd":      func(t *testing.T) backend { return onServer(testserver.Etcd(t), "etcd") },
		"zookeeper": func(t *testing.T) backend { return onServer(testserver.ZooKeeper(t), "zookeeper") },
		"postgres": func(t *testing.T) backend {
			db := testserver.Postgres(t)
			require.NoError(t, sqlStore(t, db.Open(t), worker.Postgres).CreateTable(t.Context()))
			return backend{server: db.Server, urlAt: db.DSNAt}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := start(t)
			restore := b.server.BackUp()
			g, events := observed(t, b.open(t), worker.Options{TTL: time.Hour, Window: time.Second})
			restore()
			// ZooKeeper turns a client away until it has as many transactions as that client has seen.
			other := b.open(t)
			require.Eventually(t, func() bool {
				_, err := worker.List(t.Context(), other, nil)
				return err == nil && len(events) > 0
			}, patience, 50*time.Millisecond)
			awaitLoss(t, events)
			require.ErrorIs(t, claimOnce(other, nil), worker.ErrLostWrites)
			require.NoError(t, g.Close()) // before the restarted server ends
		})
	}
}

func TestEtcdRoleForOneNamespaceIsRefused(t *testing.T) {
	t.Parallel()
	server := testserver.Etcd(t)
	root, err := clientv3.New(clientv3.Config{Endpoints: []string{server.Addr()}, Logger: zap.NewNop()})
	require.NoError(t, err)
	defer root.Close()
	const prefix = "/idkit/nodes/v1/orders/"
	done := func(_ any, err error) { require.NoError(t, err) }
	for _, name := range []string{"root", "app"} {
		done(root.UserAdd(t.Context(), name, "example"))
		done(root.RoleAdd(t.Context(), name))
		done(root.UserGrantRole(t.Context(), name, name))
	}
	done(root.RoleGrantPermission(t.Context(), "app", prefix, clientv3.GetPrefixRangeEnd(prefix), clientv3.PermissionType(clientv3.PermReadWrite)))
	done(root.AuthEnable(t.Context()))

	app, err := clientv3.New(clientv3.Config{Endpoints: []string{server.Addr()}, Username: "app", Password: "example", Logger: zap.NewNop()})
	require.NoError(t, err)
	t.Cleanup(func() { app.Close() })
	store, err := etcd.NewNodeStore(app, nil)
	require.NoError(t, err)
	_, err = snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &worker.Options{Namespace: "orders"}), nil)
	require.ErrorContains(t, err, strings.Replace(prefix, "orders", "_lineage", 1))
}

// A store that has lost writes gives a version again, with other data.
func (b backend) refuseOtherData(t *testing.T) {
	store, change := b.open(t), worker.Change{Namespace: "previous", Key: "0", Data: "rival's"}
	require.NoError(t, store.Write(t.Context(), change))
	change.Version, change.Previous = 1, "lost"
	require.ErrorIs(t, store.Write(t.Context(), change), worker.ErrConflict)
	change.Previous = change.Data
	require.NoError(t, store.Write(t.Context(), change))
}
