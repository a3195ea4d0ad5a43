//go:build integration && unix

package countertest

import (
	"sync"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/cluster/etcd"
	"github.com/idkit/idkit/cluster/zookeeper"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
)

func TestEtcdRoleWithOneKey(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), clientv3.Config{Endpoints: []string{testserver.Etcd(t).Addr()}, Logger: zap.NewNop()}
	admin, err := clientv3.New(config)
	require.NoError(t, err)
	defer admin.Close()
	must := func(_ any, err error) { require.NoError(t, err) }
	const key = "/idkit/counters/v1/t"
	must(admin.Put(ctx, key, `{"next":1,"step":1}`))
	for _, name := range []string{"root", "app"} {
		must(admin.UserAdd(ctx, name, "secret"))
		must(admin.RoleAdd(ctx, name))
		must(admin.UserGrantRole(ctx, name, name))
	}
	must(admin.RoleGrantPermission(ctx, "app", key, "", clientv3.PermissionType(clientv3.PermReadWrite)))
	must(admin.AuthEnable(ctx))

	config.Username, config.Password = "app", "secret"
	client, err := clientv3.New(config)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	store, err := etcd.NewCounterStore(client, nil)
	require.NoError(t, err)
	_, err = counter.NewSegments(ctx, store, "t", &counter.SegmentOptions{Timeout: patience / 20})
	require.ErrorContains(t, err, `the role needs to read and write every key that starts with "/idkit/counters/v1/"`)

	config.Username = "root"
	root, err := clientv3.New(config)
	require.NoError(t, err)
	defer root.Close()
	must(root.RoleGrantPermission(ctx, "app", "/idkit/counters/v1/", "/idkit/counters/v10", clientv3.PermissionType(clientv3.PermReadWrite)))
	assert.EqualValues(t, 1, next(t, segments(t, store, "t", counter.SegmentOptions{})))
}

func testZnodesCannotBeCreated(t *testing.T, b backend) {
	conn, _, err := zk.Connect([]string{b.address}, patience, zk.WithLogger(quiet))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	store, err := zookeeper.NewCounterStore(conn, &zookeeper.CounterOptions{Root: "/narrow"})
	require.NoError(t, err)
	require.NoError(t, store.Create(t.Context(), "t", counter.Record{Next: 1, Step: 1}))
	_, err = conn.SetACL("/narrow/v1", zk.WorldACL(zk.PermAdmin), -1)
	require.NoError(t, err)
	_, err = counter.NewSegments(t.Context(), store, "t", &counter.SegmentOptions{Timeout: patience / 20})
	assert.ErrorContains(t, err, "the ACLs must allow READ and CREATE on /narrow/v1")
}

// An empty ZooKeeper has no history until its first tag is created, which is no failover.
func testFirstTags(t *testing.T, b backend) {
	var wg sync.WaitGroup
	for range 4 {
		store := b.store(t)
		wg.Go(func() {
			assert.NoError(t, counter.Create(t.Context(), store, "first", &counter.SegmentOptions{Timeout: patience}))
		})
	}
	wg.Wait()
	assert.EqualValues(t, 1, next(t, segments(t, b.store(t), "first", counter.SegmentOptions{})))
}
