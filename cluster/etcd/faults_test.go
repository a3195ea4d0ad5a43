//go:build integration && unix

package etcd

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/worker"
)

const patience = time.Minute

func open(t *testing.T, connect func(clientv3.Config) (*clientv3.Client, error), config clientv3.Config) *clientv3.Client {
	t.Helper()
	config.Logger, config.DialTimeout = zap.NewNop(), patience
	client, err := connect(config)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func requirePassword(t *testing.T, admin *clientv3.Client) clientv3.Config {
	t.Helper()
	_, err := admin.UserAdd(t.Context(), "root", "s3cret")
	require.NoError(t, err)
	_, err = admin.UserGrantRole(t.Context(), "root", "root")
	require.NoError(t, err)
	_, err = admin.AuthEnable(t.Context())
	require.NoError(t, err)
	return clientv3.Config{Endpoints: admin.Endpoints(), Username: "root", Password: "s3cret"}
}

// requireWorks makes enough calls of each store for every member to have its turn.
func requireWorks(t *testing.T, client *clientv3.Client, name string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	nodes, err := NewNodeStore(client, nil)
	require.NoError(t, err)
	counters, err := NewCounterStore(client, nil)
	require.NoError(t, err)
	require.NoError(t, counters.Create(ctx, name, counter.Record{Next: 1, Step: 1}))
	for i := range 2 {
		_, err := nodes.Read(ctx, worker.Query{Namespace: name})
		require.NoError(t, err)
		// On a busy machine a sound member can be slow too, and then the outcome is unknown.
		if err := nodes.Write(ctx, worker.Change{Namespace: name, Key: strconv.Itoa(i), Hold: time.Second}); err != nil {
			require.ErrorIs(t, err, errMaybeWritten)
		}
	}
	state, err := counters.Load(ctx, name)
	require.NoError(t, err)
	require.EqualValues(t, 1, state.Record.Next)
}

func TestOneBadMemberStopsNothing(t *testing.T) {
	t.Parallel()
	network := testserver.NewEtcdNetwork(t, 3)
	var endpoints []string
	for _, m := range network.Members {
		endpoints = append(endpoints, m.Addr())
	}
	config := requirePassword(t, open(t, clientv3.New, clientv3.Config{Endpoints: endpoints}))
	plain, steered := open(t, clientv3.New, config), open(t, Connect, config)
	awaitEndpoints := func(want []string) {
		t.Helper()
		require.Eventually(t, func() bool { return slices.Equal(want, steered.Endpoints()) }, patience, 10*time.Millisecond)
	}

	for name, spoil := range map[string]func(member int) (mend func()){
		"isolated": network.Isolate,
		"frozen":   func(member int) func() { return network.Members[member].Freeze() },
	} {
		awaitEndpoints(endpoints)
		follower := network.Follower()
		mend := spoil(follower)
		requireWorks(t, steered, name+"-at-once")
		awaitEndpoints(slices.Delete(slices.Clone(endpoints), follower, follower+1))
		requireWorks(t, plain, name+"-plain")
		requireWorks(t, open(t, Connect, config), name+"-new")
		mend()
	}
	awaitEndpoints(endpoints)
}

func TestRepeatedWriteIsNoConflict(t *testing.T) {
	t.Parallel()
	server := testserver.Etcd(t)
	proxy := testserver.NewProxy(t, server.Addr())
	client := open(t, clientv3.New, clientv3.Config{Endpoints: []string{proxy.Addr()}})
	watcher := open(t, clientv3.New, clientv3.Config{Endpoints: []string{server.Addr()}})
	nodes, err := NewNodeStore(client, nil)
	require.NoError(t, err)
	_, err = nodes.Read(t.Context(), worker.Query{Namespace: "a"})
	require.NoError(t, err)

	proxy.HoldReplies()
	result := make(chan error, 1)
	go func() { result <- nodes.Write(t.Context(), worker.Change{Namespace: "a", Key: "0"}) }()
	<-watcher.Watch(t.Context(), "/idkit/nodes/v1/a/", clientv3.WithPrefix(), clientv3.WithRev(1))
	proxy.Cut()
	proxy.Restore()
	err = <-result
	assert.ErrorIs(t, err, errMaybeWritten)
	assert.NotErrorIs(t, err, worker.ErrConflict, "a lease would forget a claim that it holds")
}

func TestLoginIsRenewed(t *testing.T) {
	t.Parallel()
	server := testserver.Etcd(t, "--auth-token-ttl", "1", "--bcrypt-cost", "4")
	config := requirePassword(t, open(t, clientv3.New, clientv3.Config{Endpoints: []string{server.Addr()}}))
	client, plain := open(t, Connect, config), open(t, clientv3.New, config)
	requireWorks(t, client, "fresh")
	_, err := NewNodeStore(&clientv3.Client{KV: client.KV, Lease: client.Lease}, nil)
	require.ErrorContains(t, err, "must come from")

	time.Sleep(3 * time.Second) // Any call would keep the token alive.
	requireWorks(t, client, "expired")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := (retrier{plain}).Get(ctx, "key"); err != nil { // Newer servers let it in.
		assert.ErrorContains(t, err, "etcd.Connect")
	}

	server.Kill()
	server.Start()
	requireWorks(t, client, "restarted")
}
