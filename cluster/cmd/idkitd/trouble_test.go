//go:build integration && unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit/cluster/internal/storeurl"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	storeURL := testserver.PgBouncer(t, testserver.Postgres(t)).DSN()
	output, err := newReplica(t, "--store", storeURL).initStore()
	require.NoError(t, err, "%s", output)
	var replicas []*replica
	for range 6 {
		r := newReplica(t, "--store", storeURL)
		r.launch()
		replicas = append(replicas, r)
	}
	for _, r := range replicas {
		r.await("/readyz", http.StatusOK)
		for _, generator := range []string{"snowflake", "tsid", "segment", "ticket", "ticket", "ticket"} {
			status, answer := r.take(generator)
			assert.Equal(t, http.StatusOK, status, "%s: %s", generator, answer)
		}
	}
}

func TestOneBadEtcdMember(t *testing.T) {
	t.Parallel()
	network := testserver.NewEtcdNetwork(t, 3)
	var hosts []string
	for _, m := range network.Members {
		hosts = append(hosts, m.Addr())
	}
	args := []string{"--store", "etcd://" + strings.Join(hosts, ","), "--lease-window", "9s"}
	r := startReplica(t, args...)
	last := r.awaitID("ticket")
	for _, spoil := range []func(member int) (mend func()){
		func(member int) func() { return network.Members[member].Freeze() },
		network.Isolate,
	} {
		mend := spoil(network.Follower())
		for start := time.Now(); time.Since(start) < 4*time.Second; time.Sleep(20 * time.Millisecond) {
			status, answer := r.take("ticket")
			require.Equal(t, http.StatusOK, status, answer)
			last++
		}
		startReplica(t, args...).stop()
		mend()
	}
	assert.Greater(t, r.awaitID("ticket"), last)
	assert.Zero(t, r.metric("idkit_lease_outages_total"))
}

func TestZooKeeperWithAMissingNameInFIPSMode(t *testing.T) {
	t.Parallel()
	addr := testserver.ZooKeeper(t).Addr()
	// Go's own resolver refuses this name without asking a server.
	r := newReplica(t, "--store", login("zookeeper", password, "missing..invalid:2181,"+addr))
	r.adjust = func(cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "GODEBUG=fips140=only,netdns=go") }
	r.start()
	r.awaitID("ticket")
	requireFailsToStart(t, "zookeeper://"+addr)
}

func TestCountersAreGuardedOnEachStore(t *testing.T) {
	t.Parallel()
	onStores(t, func(k storeurl.Kind) bool { return k.Counters }, func(t *testing.T, _ storeurl.Kind, s store) {
		config := privateConfig(t, "generators: {a: segment, b: ticket, hidden: {spec: segment, private: true}}")
		before := startReplica(t, "--store", s.urlAt(s.Addr()), "--config", config)
		for _, name := range []string{"a", "b", "hidden", "segment"} {
			before.awaitID(name)
		}

		after := startReplica(t, "--store", s.urlAt(s.Addr()), "--generator", "a=ticket b=segment segment=ticket:first=2000", "--range-generator", "none")
		status, _ := after.take("b")
		assert.Equal(t, http.StatusServiceUnavailable, status)
		status, _ = after.take("a")
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.Contains(t, after.log(), "has reached 2 as a ticket counter")
		assert.Contains(t, after.log(), "has reached 1001 as a segment counter")
		assert.EqualValues(t, 2000, after.awaitID("segment"))
		status, _ = after.call(http.MethodGet, "/api/segment/get/hidden", "")
		assert.Equal(t, http.StatusNotFound, status)
	})
}

func TestTicketsDuringAnOutageLeaveRoomForOthers(t *testing.T) {
	t.Parallel()
	db := testserver.Postgres(t)
	proxy := testserver.NewProxy(t, db.Addr())
	r := startReplica(t, "--store", db.DSNAt(proxy.Addr()), "--max-in-flight", "8")
	r.awaitID("ticket")
	r.awaitID("segment")
	proxy.Stall()
	var full, done atomic.Bool
	var clients sync.WaitGroup
	for range 9 {
		clients.Go(func() {
			for ; !done.Load(); time.Sleep(50 * time.Millisecond) {
				if status, _ := r.call(http.MethodPost, "/v1/ids:generate", `{"generator":"ticket","count":100000}`); status == http.StatusTooManyRequests {
					full.Store(true)
				}
			}
		})
	}
	assert.Eventually(t, full.Load, time.Minute, 10*time.Millisecond)
	for _, body := range []string{`{"generator":"uuidv7"}`, `{"generator":"uuidv7","count":100000}`, `{"generator":"segment"}`} {
		status, answer := r.call(http.MethodPost, "/v1/ids:generate", body)
		assert.Equal(t, http.StatusOK, status, "%s: %.200s", body, answer)
	}
	done.Store(true)
	proxy.Restore()
	clients.Wait()
	r.awaitID("ticket")
}

func TestIdleConnectionsLeaveFilesForTheLease(t *testing.T) {
	t.Parallel()
	const files = 100
	r := newReplica(t, "--lease-window", "3s")
	r.adjust = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, files), "sh"}, cmd.Args...)
	}
	r.start()
	for range 2 * files {
		conn, err := net.Dial("tcp", r.addr)
		require.NoError(t, err)
		defer conn.Close()
	}
	time.Sleep(4 * time.Second) // The lease must be renewed meanwhile.
	for _, generator := range []string{"snowflake", "tsid", "ticket"} {
		status, answer := r.take(generator)
		assert.Equal(t, http.StatusOK, status, "%s: %s", generator, answer)
	}
	assert.Contains(t, r.log(), "limit on open files")
	assert.NotContains(t, r.log(), "too many open files")
}

func TestHangupReloadsTokens(t *testing.T) {
	t.Parallel()
	tokens := filepath.Join(t.TempDir(), "tokens")
	require.NoError(t, os.WriteFile(tokens, []byte("first-token-0123456789\n"), 0o600))
	r := startReplica(t, "--token-file", tokens)
	require.NoError(t, os.WriteFile(tokens, []byte("first-token-0123456789\nsecond-token-0123456789\n"), 0o600))
	r.Signal(syscall.SIGHUP)
	require.Eventually(t, func() bool { return strings.Contains(r.log(), "reloaded tls=false tokens=2") }, time.Minute, 10*time.Millisecond)
	r.stop()
}
