package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/idkit/idkit/counter"
)

// evidenceFormat is how a counter's stamp and the leases store the position of the Raft log.
const evidenceFormat = "term %d index %d voters %s"

// Without the log's index, a restore can look exactly like a restart, so the stores refuse to run.
var (
	errStatusDenied = errors.New("the user may not read a member's status, so a restored snapshot could repeat IDs unnoticed; " +
		"upgrade etcd to 3.5.32, 3.6.12 or later, which let every user read it, or give the user the role root")
	errNoRaftLog = errors.New("the server does not tell its Raft index, so a restored snapshot could repeat IDs unnoticed; " +
		"connect to etcd itself, or use another kind of store")
)

// A logPosition is the cluster's term and members, and one member's committed index and revision.
//
// It shows a restored snapshot. That keeps the keys and their revisions, and with the same peer
// URLs and token also the cluster's ID. But it starts a new Raft log, which nothing else does.
//
// It also shows --force-new-cluster, which goes on from one member's log, however far behind that
// is, and removes all other members.
type logPosition struct {
	term, index uint64
	revision    int64
	voters      []string // the IDs of the members that vote, sorted
}

func (s *counterKeys) examine(ctx context.Context, state *counter.State, term uint64, stampRevision int64) error {
	position, err := readPosition(ctx, s.client, term)
	if err != nil {
		return s.explain(err)
	}
	state.Evidence, state.Restore = position.String(), position.compare(parsePosition(state.Stamp.Evidence), stampRevision)
	return nil
}

// compareCopy is the leases' [worker.Lineage.Copy], for a record that was written at the given
// revision. It keeps the recorded text until the members change, since the index changes all the time.
func (p logPosition) compareCopy(recorded string, writtenAt int64) (present string, replaced bool) {
	old := parsePosition(recorded)
	if replaced = p.compare(old, writtenAt) != counter.NotRestored; !replaced && slices.Equal(p.voters, old.voters) {
		return recorded, false
	}
	return p.String(), replaced
}

func (p logPosition) String() string {
	return fmt.Sprintf(evidenceFormat, p.term, p.index, strings.Join(p.voters, ","))
}

// parsePosition leaves out what the text lacks, and that part then shows no restore.
func parsePosition(text string) (p logPosition) {
	var voters string
	_, _ = fmt.Sscanf(text, evidenceFormat, &p.term, &p.index, &voters)
	p.voters = strings.Split(voters, ",")
	return p
}

// compare says whether writes may have been lost since the position old, which was written at
// the given revision.
//
// The term shows a new log only if the old cluster had had more elections than the new one. The index
// shows it until the new log catches up: each revision since the record took an entry of the log.
func (p logPosition) compare(old logPosition, writtenAt int64) counter.Restore {
	// A member that has yet to apply the record may rightly have a lower index.
	behind := old.index > 0 && p.revision >= writtenAt && p.index <= old.index+uint64(p.revision-writtenAt)
	remaining := slices.DeleteFunc(slices.Clone(old.voters), func(id string) bool { return !slices.Contains(p.voters, id) })
	switch {
	case p.term < old.term || behind:
		return counter.Restored
	case len(old.voters) > 1 && len(remaining) <= 1: // They may also have been replaced one by one, with no loss.
		return counter.MaybeRestored
	}
	return counter.NotRestored
}

// readPosition asks a member how far its log has come. term is that of the read before it.
func readPosition(ctx context.Context, client retrier, term uint64) (logPosition, error) {
	// The client's own Status would open a connection for each call.
	maintenance := etcdserverpb.NewMaintenanceClient(client.ActiveConnection())
	member, err := onAnyMember(ctx, client, func(ctx context.Context) (*etcdserverpb.StatusResponse, error) {
		return maintenance.Status(ctx, &etcdserverpb.StatusRequest{})
	})
	switch answer := status.Convert(err); {
	case strings.HasSuffix(answer.Message(), "permission denied"): // Some versions give it no code.
		return logPosition{}, errStatusDenied
	case answer.Code() == codes.Unimplemented, err == nil && member.GetRaftIndex() == 0:
		return logPosition{}, errNoRaftLog
	case err != nil:
		return logPosition{}, err
	}
	voters, err := readVoters(ctx, client)
	return logPosition{term, member.GetRaftIndex(), member.GetHeader().GetRevision(), voters}, err
}

// readVoters needs no more rights than a member's status does, in any version.
func readVoters(ctx context.Context, client retrier) (ids []string, err error) {
	cluster := etcdserverpb.NewClusterClient(client.ActiveConnection())
	list, err := onAnyMember(ctx, client, func(ctx context.Context) (*etcdserverpb.MemberListResponse, error) {
		return cluster.MemberList(ctx, &etcdserverpb.MemberListRequest{})
	})
	for _, member := range list.GetMembers() {
		if !member.GetIsLearner() {
			ids = append(ids, strconv.FormatUint(member.GetID(), 16))
		}
	}
	slices.Sort(ids)
	return ids, err
}
