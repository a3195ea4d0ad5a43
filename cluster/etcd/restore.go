package etcd

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/idkit/idkit/counter"
)

// evidenceFormat is how a counter's stamp and the leases store the position of the Raft log.
const evidenceFormat = "term %d index %d"

// A raftLog shows a restored snapshot. That keeps the keys and their revisions, and with the
// same peer URLs and token also the cluster's ID. But it starts a new log, which nothing else does.
type raftLog struct {
	client       retrier
	statusDenied atomic.Int64 // when the role was last refused a member's status, in Unix nanoseconds
}

// A logPosition is the cluster's term, and one member's committed index and revision.
type logPosition struct {
	term, index uint64
	revision    int64
}

func (s *counterKeys) examine(ctx context.Context, state *counter.State, term uint64, stampRevision int64) error {
	position, err := s.log.position(ctx, term)
	if err != nil {
		return s.explain(err)
	}
	if position.index == 0 && state.Risk == "" {
		state.Risk = "etcd does not tell this role its members' status, so a snapshot restored under the same cluster ID may go unnoticed"
	}
	var restored bool
	if state.Evidence, restored = position.compare(state.Stamp.Evidence, stampRevision); restored {
		state.Restore = counter.Restored
	}
	return nil
}

// compare returns p as text, and whether it is in another log than the recorded position,
// which was written at the given revision.
//
// The term shows that only if the old cluster had had more elections than the new one. The index
// shows it until the new log catches up: each revision since the record took an entry of the log.
func (p logPosition) compare(recorded string, writtenAt int64) (present string, restored bool) {
	var oldTerm, oldIndex uint64
	_, _ = fmt.Sscanf(recorded, evidenceFormat, &oldTerm, &oldIndex) // Other text leaves zeros, which show nothing.
	// A member that has yet to apply the record may rightly have a lower index.
	behind := oldIndex > 0 && p.revision >= writtenAt && p.index <= oldIndex+uint64(p.revision-writtenAt)
	return fmt.Sprintf(evidenceFormat, p.term, p.index), p.term < oldTerm || behind
}

// position has only the given term if the server tells the rest only to an administrator, as
// some versions do, or only imitates etcd.
func (l *raftLog) position(ctx context.Context, term uint64) (logPosition, error) {
	if time.Since(time.Unix(0, l.statusDenied.Load())) < time.Minute {
		return logPosition{term: term}, nil
	}
	// The client's own Status would open a connection for each call.
	members := etcdserverpb.NewMaintenanceClient(l.client.ActiveConnection())
	member, err := onAnyMember(ctx, l.client, func(ctx context.Context) (*etcdserverpb.StatusResponse, error) {
		return members.Status(ctx, &etcdserverpb.StatusRequest{})
	})
	if errors.Is(rpctypes.Error(err), rpctypes.ErrPermissionDenied) || status.Code(err) == codes.Unimplemented {
		l.statusDenied.Store(time.Now().UnixNano())
		err = nil
	}
	return logPosition{term, member.GetRaftIndex(), member.GetHeader().GetRevision()}, err
}
