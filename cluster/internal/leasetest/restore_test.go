//go:build integration && unix

package leasetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/worker"
)

// requireFullWait expects a new lease on default settings to be told to wait for 40 s.
func requireFullWait(t *testing.T, store worker.Store) {
	t.Helper()
	began := time.Now()
	var wait time.Duration
	require.ErrorIs(t, claimOnce(store, func(e monotonic.Event) { wait = max(wait, e.Gap) }), worker.ErrLostWrites)
	assert.GreaterOrEqual(t, wait+time.Since(began), 40*time.Second-10*time.Millisecond)
}

func TestRestoredDumpIsNoticedByANewLease(t *testing.T) {
	t.Parallel()
	for name, x := range map[string]struct {
		dialect worker.Dialect
		start   func(testing.TB, ...string) *testserver.Database
	}{"postgres": {worker.Postgres, testserver.Postgres}, "mariadb": {worker.MySQL, testserver.MariaDB}, "mysql": {worker.MySQL, testserver.MySQL}} {
		t.Run(name, func(t *testing.T) {
			server := x.start(t)
			open := func() worker.Store { return sqlStore(t, server.Open(t), x.dialect) }
			require.NoError(t, sqlStore(t, server.Open(t), x.dialect).CreateTable(t.Context()))
			require.NoError(t, claimOnce(open(), nil))
			load := server.Dump()
			time.Sleep(time.Second) // MySQL gives a table's creation time in seconds.
			server.Stop()
			server.Start()
			require.NoError(t, claimOnce(open(), nil), "a restart is no loss")

			load()
			requireFullWait(t, open())
			require.NoError(t, worker.Resume(t.Context(), open(), nil))
			require.NoError(t, claimOnce(open(), nil))
		})
	}
}

func TestRowsLoadedBackIntoPostgresAreNoticedByANewLease(t *testing.T) {
	t.Parallel()
	server := testserver.Postgres(t)
	store := sqlStore(t, server.Open(t), worker.Postgres)
	require.NoError(t, store.CreateTable(t.Context()))
	require.NoError(t, claimOnce(store, nil))
	server.Exec("VACUUM FREEZE")
	require.NoError(t, claimOnce(store, nil))

	for _, flags := range [][]string{nil, {"--inserts"}} {
		server.DumpRows([]string{"idkit_nodes"}, flags...)()
		requireFullWait(t, store)
		require.NoError(t, worker.Resume(t.Context(), store, nil))
		require.NoError(t, claimOnce(store, nil))
	}
}

func TestRestoredEtcdSnapshotIsNoticedByANewLease(t *testing.T) {
	t.Parallel()
	server := testserver.Etcd(t)
	b := onServer(server, "etcd")
	require.NoError(t, claimOnce(b.open(t), nil))
	server.Kill()
	server.Start()
	require.NoError(t, claimOnce(b.open(t), nil), "a new term is no loss")

	server.SnapshotEtcd()()
	requireFullWait(t, b.open(t))
	require.NoError(t, worker.Resume(t.Context(), b.open(t), nil))
	require.NoError(t, claimOnce(b.open(t), nil))

	// This one has the same token as the last, and so the same ID, and comes to the same term.
	server.SnapshotEtcd()()
	requireFullWait(t, b.open(t))
}

func TestEtcdForcedToANewClusterGetsTheFullWait(t *testing.T) {
	t.Parallel()
	network := testserver.NewEtcdNetwork(t, 3)
	survivor := network.Follower()
	b := onServer(network.Members[survivor], "etcd")
	require.NoError(t, claimOnce(b.open(t), nil))
	require.NoError(t, claimOnce(b.open(t), nil))
	network.ForceNewCluster(survivor)
	requireFullWait(t, b.open(t))
	require.NoError(t, worker.Resume(t.Context(), b.open(t), nil))
	require.NoError(t, claimOnce(b.open(t), nil))
}

// The green server has been up since before the claim that it lacks.
func TestBlueGreenSwitchGetsTheFullWait(t *testing.T) {
	t.Parallel()
	blue, green := testserver.Postgres(t, "wal_level=logical"), testserver.Postgres(t)
	old, fresh := sqlStore(t, blue.Open(t), worker.Postgres), sqlStore(t, green.Open(t), worker.Postgres)
	require.NoError(t, old.CreateTable(t.Context()))
	require.NoError(t, fresh.CreateTable(t.Context()))
	require.NoError(t, claimOnce(old, nil))
	blue.Exec("CREATE PUBLICATION everything FOR ALL TABLES")
	green.Exec(fmt.Sprintf("CREATE SUBSCRIPTION follow CONNECTION '%s' PUBLICATION everything", blue.DSN()))
	require.Eventually(t, func() bool {
		nodes, err := worker.List(t.Context(), fresh, nil)
		return err == nil && len(nodes) > 0
	}, patience, 50*time.Millisecond)
	green.Exec("ALTER SUBSCRIPTION follow DISABLE")

	observed(t, old, worker.Options{})
	time.Sleep(2 * time.Second) // for the green server's last checkpoint to have an age
	requireFullWait(t, fresh)
}
