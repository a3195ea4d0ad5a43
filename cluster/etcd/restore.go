package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/idkit/idkit/counter"
)

// evidenceFormat is how a counter's stamp stores the position of the cluster's Raft log.
const evidenceFormat = "term %d index %d"

// examine compares the position of the Raft log with the one in a stamp, which was written at
// the given revision. A restored snapshot keeps the keys and their revisions, and with the same
// peer URLs and token also the cluster's ID. But it starts a new log, which nothing else does.
//
// The term shows that only if the old cluster had had more elections than the new one. The index
// shows it until the new log catches up: each revision since the stamp took an entry of the log.
func (s *counterKeys) examine(ctx context.Context, recorded string, term uint64, stampRevision int64) (string, counter.Restore, error) {
	index, revision, err := s.logPosition(ctx)
	if err != nil {
		return "", counter.NotRestored, s.explain(err)
	}
	var oldTerm, oldIndex uint64
	_, _ = fmt.Sscanf(recorded, evidenceFormat, &oldTerm, &oldIndex) // Other text leaves zeros, which show nothing.
	restore := counter.NotRestored
	// A member that has yet to apply the stamp may rightly have a lower index.
	if term < oldTerm || oldIndex > 0 && revision >= stampRevision && index <= oldIndex+uint64(revision-stampRevision) {
		restore = counter.Restored
	}
	return fmt.Sprintf(evidenceFormat, term, index), restore, nil
}

// logPosition returns one member's committed index and its revision, or zeros if the server
// tells them only to an administrator, as some versions do.
func (s *counterKeys) logPosition(ctx context.Context) (index uint64, revision int64, err error) {
	if time.Since(time.Unix(0, s.statusDenied.Load())) < time.Minute {
		return 0, 0, nil
	}
	// The client's own Status would open a connection for each call.
	members := etcdserverpb.NewMaintenanceClient(s.client.ActiveConnection())
	status, err := onAnyMember(ctx, s.client, func(ctx context.Context) (*etcdserverpb.StatusResponse, error) {
		return members.Status(ctx, &etcdserverpb.StatusRequest{})
	})
	if errors.Is(rpctypes.Error(err), rpctypes.ErrPermissionDenied) {
		s.statusDenied.Store(time.Now().UnixNano())
		return 0, 0, nil
	}
	return status.GetRaftIndex(), status.GetHeader().GetRevision(), err
}
