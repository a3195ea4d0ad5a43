package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/idkit/idkit/cluster/internal/counterkv"
	"github.com/idkit/idkit/counter"
)

// CounterOptions configure [NewCounterStore]. nil means the defaults.
type CounterOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Prefix starts every key. The default is "/idkit/counters".
	Prefix string
}

// NewCounterStore returns a store for package counter's segments. The caller closes
// the client after the generators.
//
// A tag is the key PREFIX/v1/TAG, percent-encoded, with a value such as
// {"next":1,"step":1000}. The store is a [counter.Lister]. Its history is the cluster's ID,
// and it also notices a snapshot that has been restored under the same ID.
func NewCounterStore(client *clientv3.Client, opts *CounterOptions) (counter.Store, error) {
	retrying, err := newRetrier(client)
	if err != nil {
		return nil, err
	}
	prefix := cmp.Or(cmp.Or(opts, &CounterOptions{}).Prefix, "/idkit/counters")
	return counterkv.New(&counterKeys{client: retrying, prefix: strings.TrimSuffix(prefix, "/") + "/v1/", manyRevisions: 100_000}), nil
}

type counterKeys struct {
	client retrier
	prefix string

	manyRevisions int64                  // from which a lack of compaction is worth a warning
	compaction    atomic.Pointer[string] // that warning or "", once it is known
}

func (s *counterKeys) Read(ctx context.Context, key string, _ bool) (counterkv.Snapshot, error) {
	ctx, key = clientv3.WithRequireLeader(ctx), s.prefix+key
	found, err := s.client.Get(ctx, key, clientv3.WithRange(key+counterkv.StampSuffix+"\x00"))
	if err != nil {
		return counterkv.Snapshot{}, s.explain(err)
	}
	snapshot := counterkv.Snapshot{History: fmt.Sprintf("etcd:%x", found.Header.ClusterId), Risk: s.checkCompaction(ctx, key, found.Header.Revision)}
	for _, kv := range found.Kvs {
		switch entry := (counterkv.Entry{Found: true, Value: kv.Value, Version: kv.ModRevision}); string(kv.Key) {
		case key:
			snapshot.Counter = entry
		case key + counterkv.CheckpointSuffix:
			snapshot.Checkpoint = entry
		case key + counterkv.StampSuffix:
			snapshot.Stamp = entry
		}
	}
	snapshot.Examine = func(ctx context.Context, state *counter.State) error {
		return s.examine(ctx, state, found.Header.RaftTerm, snapshot.Stamp.Version)
	}
	return snapshot, nil
}

func (s *counterKeys) explain(err error) error {
	switch {
	case errors.Is(err, rpctypes.ErrPermissionDenied):
		return fmt.Errorf("etcd: %w; the role needs to read and write every key that starts with %q", err, s.prefix)
	case errors.Is(err, rpctypes.ErrNoSpace):
		return fmt.Errorf("etcd: %w; compact and defragment it, and disarm its alarm: %s", err, compactionAdvice)
	}
	return fmt.Errorf("etcd: %w", err)
}

const compactionAdvice = "etcd keeps every write of a counter until it is compacted; run it with --auto-compaction-retention"

// checkCompaction returns a warning if a busy cluster still has its first revision.
func (s *counterKeys) checkCompaction(ctx context.Context, key string, revision int64) string {
	if known := s.compaction.Load(); known != nil {
		return *known
	}
	if revision < s.manyRevisions {
		return ""
	}
	var risk string
	switch _, err := s.client.Get(ctx, key, clientv3.WithRev(1)); {
	case err == nil:
		risk = fmt.Sprintf("the cluster has %d revisions and has never been compacted, and at its quota it refuses "+
			"all writes, those of leases too: %s", revision, compactionAdvice)
	case !errors.Is(err, rpctypes.ErrCompacted):
		return ""
	}
	s.compaction.Store(&risk)
	return risk
}

// Write relies on a missing key's revision being 0.
func (s *counterKeys) Write(ctx context.Context, key string, old counterkv.Entry, value []byte) (bool, error) {
	key = s.prefix + key
	unchanged := []clientv3.Cmp{clientv3.Compare(clientv3.ModRevision(key), "=", old.Version)}
	written, err := s.client.writeIf(clientv3.WithRequireLeader(ctx), unchanged, clientv3.OpPut(key, string(value)))
	switch {
	case errors.Is(err, errMaybeWritten):
		return false, nil // The caller reads again and takes later IDs, so at worst there is a gap.
	case err != nil:
		return false, s.explain(err)
	}
	return written, nil
}

func (s *counterKeys) Keys(ctx context.Context) ([]string, error) {
	found, err := s.client.Get(clientv3.WithRequireLeader(ctx), s.prefix, clientv3.WithPrefix(), clientv3.WithKeysOnly())
	if err != nil {
		return nil, s.explain(err)
	}
	keys := make([]string, len(found.Kvs))
	for i, kv := range found.Kvs {
		keys[i] = strings.TrimPrefix(string(kv.Key), s.prefix)
	}
	return keys, nil
}
