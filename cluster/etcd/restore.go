package etcd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/idkit/idkit/counter"
)

// evidenceFormat is how a counter's stamp and the leases store the position of the Raft log.
const evidenceFormat = "term %d index %d"

// Without the log's index, a restore can look exactly like a restart, so the stores refuse to run.
var (
	errStatusDenied = errors.New("the user may not read a member's status, so a restored snapshot could repeat IDs unnoticed; " +
		"upgrade etcd to 3.5.32, 3.6.12 or later, which let every user read it, or give the user the role root")
	errNoRaftLog = errors.New("the server does not tell its Raft index, so a restored snapshot could repeat IDs unnoticed; " +
		"connect to etcd itself, or use another kind of store")
)

// A logPosition is the cluster's term, and one member's committed index and revision.
//
// It shows a restored snapshot. That keeps the keys and their revisions, and with the same peer
// URLs and token also the cluster's ID. But it starts a new Raft log, which nothing else does.
type logPosition struct {
	term, index uint64
	revision    int64
}

func (s *counterKeys) examine(ctx context.Context, state *counter.State, term uint64, stampRevision int64) error {
	position, err := readPosition(ctx, s.client, term)
	if err != nil {
		return s.explain(err)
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

// readPosition asks a member how far its log has come. term is that of the read before it.
func readPosition(ctx context.Context, client retrier, term uint64) (logPosition, error) {
	// The client's own Status would open a connection for each call.
	members := etcdserverpb.NewMaintenanceClient(client.ActiveConnection())
	member, err := onAnyMember(ctx, client, func(ctx context.Context) (*etcdserverpb.StatusResponse, error) {
		return members.Status(ctx, &etcdserverpb.StatusRequest{})
	})
	switch answer := status.Convert(err); {
	case strings.HasSuffix(answer.Message(), "permission denied"): // Some versions give it no code.
		return logPosition{}, errStatusDenied
	case answer.Code() == codes.Unimplemented, err == nil && member.GetRaftIndex() == 0:
		return logPosition{}, errNoRaftLog
	}
	return logPosition{term, member.GetRaftIndex(), member.GetHeader().GetRevision()}, err
}
