//go:build integration && unix

package leasetest

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/idkit/idkit/cluster/zookeeper"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// frozen returns a sample that every release must open.
func frozen(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/v1/" + name)
	require.NoError(t, err)
	return strings.TrimSpace(string(data))
}

func checkFrozen(t *testing.T, store worker.Store) {
	nodes, err := worker.List(t.Context(), store, nil)
	require.NoError(t, err)
	require.Len(t, nodes, 3)
	assert.Equal(t, "0 true web-0 2076-03-01 12:00:03.25 +0000 UTC", fmt.Sprint(nodes[0].Node, nodes[0].Held, " ", nodes[0].Host, " ", nodes[0].Mark))
	assert.Equal(t, worker.Node{Node: 1023, Layout: snowflake.Twitter().String(), Job: "orders"}, nodes[2])

	g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &worker.Options{NodeCount: 2, Timeout: patience}), nil)
	require.NoError(t, err)
	assert.Equal(t, 1, g.Status().Node)
	require.NoError(t, g.Close())
}

func TestSQLStores(t *testing.T) {
	t.Parallel()
	for name, x := range map[string]struct {
		dialect worker.Dialect
		connect func(*testing.T) *sql.DB
	}{
		"postgres": {worker.Postgres, func(t *testing.T) *sql.DB { return testserver.Postgres(t).Open(t) }},
		"mysql":    {worker.MySQL, func(t *testing.T) *sql.DB { return testserver.MySQL(t, "--sql-mode=ANSI").Open(t) }},
		"mariadb":  {worker.MySQL, func(t *testing.T) *sql.DB { return testserver.MariaDB(t, "--sql-mode=ANSI").Open(t) }},
		"sqlite":   {worker.SQLite, func(t *testing.T) *sql.DB { return openSQL(t, "sqlite", t.TempDir()+"/nodes") }},
	} {
		t.Run(name, func(t *testing.T) {
			d, db := x.dialect, x.connect(t)
			store, err := worker.NewSQLStore(db, d, nil)
			require.NoError(t, err)
			_, err = worker.List(t.Context(), store, nil)
			require.ErrorContains(t, err, "idkit_nodes", "a missing table is not an empty one")

			statements := strings.Split(strings.TrimSuffix(frozen(t, d.String()+".sql"), ";"), ";\n")
			assert.Equal(t, statements[0], strings.NewReplacer(" IF NOT EXISTS", "", `"`, "", "`", "").Replace(store.Schema()))
			for _, statement := range statements {
				_, err := db.Exec(statement)
				require.NoError(t, err)
			}
			checkFrozen(t, store)
			checkDamagedRows(t, db, store)
			_, err = db.Exec("UPDATE idkit_nodes SET format = 2")
			require.NoError(t, err)
			_, err = worker.List(t.Context(), store, nil)
			require.ErrorContains(t, err, "later release")

			odd, err := worker.NewSQLStore(db, d, &worker.SQLOptions{Table: "Odd \"`'?%s; --"})
			require.NoError(t, err)
			var wg sync.WaitGroup
			for range 8 {
				wg.Go(func() { assert.NoError(t, odd.CreateTable(t.Context())) })
			}
			wg.Wait()
			require.NoError(t, odd.Write(t.Context(), worker.Change{Namespace: "n", Key: "0", Data: "a"}))
			require.NoError(t, odd.Write(t.Context(), worker.Change{Namespace: "n", Key: "0", Version: 1, Data: "b"}))
			s, err := odd.Read(t.Context(), worker.Query{Namespace: "n"})
			require.NoError(t, err)
			assert.Equal(t, []worker.Entry{{Key: "0", Version: 2, Data: "b"}}, s.Entries)

			if d == worker.MySQL {
				db.SetMaxOpenConns(1)
				_, err := db.Exec("SET autocommit = 0")
				require.NoError(t, err)
				_, err = worker.List(t.Context(), odd, nil)
				assert.ErrorContains(t, err, "autocommit is off")
			}
		})
	}
}

// checkDamagedRows spoils another column in each of the sample's three nodes.
func checkDamagedRows(t *testing.T, db *sql.DB, store worker.Store) {
	for node, damage := range map[int]string{0: "record = 'x'", 1: "format = 0", 1023: "version = 0"} {
		_, err := db.Exec(fmt.Sprintf("UPDATE idkit_nodes SET %s WHERE name = '%d'", damage, node))
		require.NoError(t, err)
	}
	nodes, err := worker.List(t.Context(), store, nil)
	require.ErrorIs(t, err, worker.ErrDamaged)
	require.Len(t, nodes, 3)
	for _, n := range nodes {
		assert.NotEmpty(t, n.Damage)
		require.ErrorIs(t, claimOnce(store, nil), worker.ErrDamaged)
		require.NoError(t, worker.SetAsideDamaged(t.Context(), store, n.Node, nil))
	}
	g, _ := observed(t, store, worker.Options{NodeCount: 3, Timeout: patience})
	assert.Equal(t, 2, g.Status().Node)
	require.NoError(t, g.Close())
}

func TestEtcdSample(t *testing.T) {
	t.Parallel()
	server := testserver.Etcd(t)
	client, err := clientv3.NewFromURL(server.Addr())
	require.NoError(t, err)
	defer client.Close()
	for _, line := range strings.Split(frozen(t, "etcd.txt"), "\n") {
		key, value, _ := strings.Cut(line, " ")
		_, err := client.Put(t.Context(), key, value)
		require.NoError(t, err)
	}
	checkFrozen(t, onServer(server, "etcd").open(t))
}

func TestZooKeeper(t *testing.T) {
	t.Parallel()
	server := testserver.ZooKeeper(t)
	connect := func(t *testing.T, addr string, session time.Duration, opts *zookeeper.NodeOptions) (*zk.Conn, worker.Store) {
		conn, _, err := zk.Connect([]string{addr}, session, zk.WithDialer(zookeeper.Dial), zk.WithLogger(log.New(io.Discard, "", 0)))
		require.NoError(t, err)
		t.Cleanup(conn.Close)
		store, err := zookeeper.NewNodeStore(conn, opts)
		require.NoError(t, err)
		return conn, store
	}

	t.Run("sample", func(t *testing.T) {
		conn, store := connect(t, server.Addr(), time.Minute, nil)
		for _, line := range strings.Split(frozen(t, "zookeeper.txt"), "\n") {
			path, data, _ := strings.Cut(line, " ")
			_, err := conn.Create(path, []byte(data), 0, zk.WorldACL(zk.PermAll))
			require.NoError(t, err)
		}
		checkFrozen(t, store)
	})

	t.Run("a new session cannot touch its successor's hold", func(t *testing.T) {
		proxy := testserver.NewProxy(t, server.Addr())
		conn, old := connect(t, proxy.Addr(), ttl, nil)
		_, successor := connect(t, server.Addr(), time.Minute, nil)
		change := worker.Change{Namespace: "expiry", Key: "0", Data: "old", Hold: time.Hour}
		shows := func(store worker.Store, want worker.Entry) {
			require.Eventually(t, func() bool {
				s, err := store.Read(t.Context(), worker.Query{Namespace: change.Namespace})
				return err == nil && len(s.Entries) == 1 && s.Entries[0] == want
			}, patience, 50*time.Millisecond)
		}
		require.NoError(t, old.Write(t.Context(), change))
		session := conn.SessionID()
		proxy.Cut()
		shows(successor, worker.Entry{Key: "0", Version: 1, Data: "old"})

		change.Version, change.Data = 1, "new"
		require.NoError(t, successor.Write(t.Context(), change))
		proxy.Restore()
		taken := worker.Entry{Key: "0", Version: 2, Data: "new", Held: true}
		shows(old, taken)
		require.NotEqual(t, session, conn.SessionID())
		change.Hold = 0
		require.ErrorIs(t, old.Write(t.Context(), change), worker.ErrConflict)
		shows(successor, taken)
	})

	t.Run("a handshake that is never answered is given up", func(t *testing.T) {
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer silent.Close()
		healthy, _ := connect(t, server.Addr(), time.Minute, nil)
		address := silent.Addr().String()
		conn, _, err := zk.Connect([]string{server.Addr()}, time.Minute, zk.WithLogger(log.New(io.Discard, "", 0)),
			zk.WithDialer(func(network, next string, timeout time.Duration) (net.Conn, error) {
				defer func() { address = next }()
				return zookeeper.Dial(network, address, timeout)
			}))
		require.NoError(t, err)
		defer conn.Close()
		require.Eventually(t, func() bool { return conn.State() == zk.StateHasSession }, patience, 50*time.Millisecond)
		assert.Equal(t, zk.StateHasSession, healthy.State())
	})

	t.Run("the ACL keeps others out", func(t *testing.T) {
		opts := &zookeeper.NodeOptions{Root: "/private/nodes", ACL: zk.DigestACL(zk.PermAll, "app", "example")}
		conn, store := connect(t, server.Addr(), time.Minute, opts)
		require.NoError(t, conn.AddAuth("digest", []byte("app:example")))
		_, err := worker.SetAside(t.Context(), store, snowflake.Twitter(), "job", nil)
		require.NoError(t, err)
		_, stranger := connect(t, server.Addr(), time.Minute, opts)
		_, err = worker.List(t.Context(), stranger, nil)
		assert.ErrorIs(t, err, zk.ErrNoAuth)
	})
}

// startTogether has many leases on one client claim at once.
func (b backend) startTogether(t *testing.T) {
	const count = 32
	store, opts := b.open(t), &worker.Options{Namespace: "together", NodeCount: count, Timeout: patience}
	nodes, want := make([]int, count), make([]int, count)
	var wg sync.WaitGroup
	for i := range count {
		want[i] = i
		wg.Go(func() {
			opts := *opts
			opts.Host = fmt.Sprint("host-", i)
			g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, &opts), nil)
			if assert.NoError(t, err) {
				t.Cleanup(func() { assert.NoError(t, g.Close()) })
				nodes[i] = g.Status().Node
			}
		})
	}
	wg.Wait()
	assert.ElementsMatch(t, want, nodes)
}

// A clock that is a year fast is refused, or else its mark can be repaired.
func (b backend) meetFastClock(t *testing.T) {
	store, opts := b.open(t), &worker.Options{Namespace: "fast", NodeCount: 1, Timeout: patience}
	s, err := store.Read(t.Context(), worker.Query{Namespace: opts.Namespace})
	require.NoError(t, err)
	start := func(offset time.Duration) error {
		g, err := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(store, opts), &snowflake.Options{Clock: offsetClock(offset)})
		if err != nil {
			return err
		}
		_, err = g.Next()
		return errors.Join(err, g.Close())
	}
	if err := start(365 * 24 * time.Hour); s.Now.IsZero() {
		require.NoError(t, err)
		require.ErrorIs(t, start(0), worker.ErrTaken)
		require.NoError(t, worker.Repair(t.Context(), store, 0, opts))
	} else {
		require.ErrorIs(t, err, worker.ErrClockSkew)
	}
	require.NoError(t, start(0))
}
