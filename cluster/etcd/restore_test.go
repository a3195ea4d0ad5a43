//go:build integration && unix

package etcd

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/worker"
)

// statusCall stands in for the server's answer to a call for a member's status.
type statusCall func(call func(method string) error) error

// replacingStatus returns a dial option under which *with, unless it is nil, answers those calls.
func replacingStatus(with *atomic.Pointer[statusCall]) grpc.DialOption {
	return grpc.WithChainUnaryInterceptor(func(
		ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption,
	) error {
		call := func(method string) error { return invoke(ctx, method, request, reply, conn, opts...) }
		if replacement := with.Load(); replacement != nil && method == etcdserverpb.Maintenance_Status_FullMethodName {
			return (*replacement)(call)
		}
		return call(method)
	})
}

// The restored cluster has the old one's ID and term, so only a member's status shows the restore.
func TestARestoreNeverPassesAUserWithAPlainRole(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), testserver.Etcd(t, "--bcrypt-cost", "4")
	config := clientv3.Config{Endpoints: []string{server.Addr()}}
	admin := open(t, clientv3.New, config)
	must := func(_ any, err error) { require.NoError(t, err) }
	must(admin.UserAdd(ctx, "app", "s3cret"))
	must(admin.RoleAdd(ctx, "app"))
	must(admin.UserGrantRole(ctx, "app", "app"))
	must(admin.RoleGrantPermission(ctx, "app", "/idkit/", "/idkit0", clientv3.PermissionType(clientv3.PermReadWrite)))

	// use takes a node and some tickets, as a program that has just started.
	use := func(client *clientv3.Client, timeout time.Duration) []error {
		nodes, err := NewNodeStore(client, nil)
		require.NoError(t, err)
		g, leaseErr := snowflake.NewLeased(snowflake.Twitter(), worker.NewLease(nodes, &worker.Options{FailoverWait: -1, Timeout: timeout}), nil)
		if leaseErr == nil {
			leaseErr = g.Close()
		}
		counters, err := NewCounterStore(client, nil)
		require.NoError(t, err)
		tickets, err := counter.NewStoreTickets(ctx, counters, "orders", &counter.SegmentOptions{Create: true, Timeout: timeout})
		for call := 0; call < 20 && err == nil; call++ {
			_, err = tickets.Next()
		}
		return []error{leaseErr, err}
	}
	require.Equal(t, []error{nil, nil}, use(admin, patience))
	restore := server.SnapshotEtcd("--initial-cluster-token", "etcd-cluster")

	var replacement atomic.Pointer[statusCall]
	asApp := func() *clientv3.Client {
		app := requirePassword(t, open(t, clientv3.New, config))
		app.Username, app.DialOptions = "app", []grpc.DialOption{replacingStatus(&replacement)}
		return open(t, Connect, app)
	}
	require.Equal(t, []error{nil, nil}, use(asApp(), patience))
	restore()
	app := asApp()

	for name, x := range map[string]struct {
		answer statusCall
		want   error
	}{
		// Every version of etcd keeps Hash for the role root, as some do Status.
		"this server's denial": {func(call func(string) error) error { return call(etcdserverpb.Maintenance_Hash_FullMethodName) }, errStatusDenied},
		"etcd 3.6's denial":    {func(func(string) error) error { return rpctypes.ErrGRPCPermissionDenied }, errStatusDenied},
		"no such call":         {func(call func(string) error) error { return call("/etcdserverpb.Maintenance/Missing") }, errNoRaftLog},
		"an empty answer":      {func(func(string) error) error { return nil }, errNoRaftLog},
	} {
		replacement.Store(&x.answer)
		for _, err := range use(app, time.Second) {
			assert.ErrorContains(t, err, x.want.Error(), name)
		}
	}

	replacement.Store(nil) // as by an upgrade of the server
	for _, err := range use(app, patience) {
		assert.ErrorContains(t, err, "lost writes")
	}
}
