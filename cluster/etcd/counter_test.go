//go:build integration && unix

package etcd

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/idkit/idkit/cluster/internal/counterkv"
	"github.com/idkit/idkit/counter"
	"github.com/idkit/idkit/internal/testkit/testserver"
	"github.com/idkit/idkit/monotonic"
)

func TestTicketsWithoutCompaction(t *testing.T) {
	ctx := t.Context()
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{testserver.Etcd(t).Addr()}, Logger: zap.NewNop()})
	require.NoError(t, err)
	defer client.Close()
	newStore := func() counter.Store {
		return counterkv.New(&counterKeys{client: retrier{client}, prefix: "/", manyRevisions: 10})
	}
	warningsOfTwentyTickets := func() (warnings []string) {
		g, err := counter.NewStoreTickets(ctx, newStore(), "t", &counter.SegmentOptions{
			Create: true, Timeout: time.Minute, Observer: func(e monotonic.Event) { warnings = append(warnings, e.Detail) },
		})
		for call := 0; call < 20 && err == nil; call++ {
			_, err = g.Next()
		}
		require.NoError(t, err)
		return warnings
	}
	warnings := warningsOfTwentyTickets()
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "has never been compacted")
	_, err = client.Compact(ctx, 5)
	require.NoError(t, err)
	assert.Empty(t, warningsOfTwentyTickets())

	// A member raises this alarm when it reaches its quota.
	_, err = etcdserverpb.NewMaintenanceClient(client.ActiveConnection()).Alarm(ctx,
		&etcdserverpb.AlarmRequest{Action: etcdserverpb.AlarmRequest_ACTIVATE, MemberID: 1, Alarm: etcdserverpb.AlarmType_NOSPACE})
	require.NoError(t, err)
	_, err = newStore().Advance(ctx, counter.State{Tag: "t", Record: counter.Record{Next: 41}}, 42)
	assert.ErrorContains(t, err, "--auto-compaction-retention")
}
