package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/idkit/idkit/worker"
)

// NodeOptions configure [NewNodeStore]. nil means the defaults.
type NodeOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Prefix starts every key. The default is "/idkit/nodes".
	Prefix string
}

// NewNodeStore returns a store for package worker. The caller closes the client
// after the generators.
//
// An entry is the key PREFIX/v1/NAMESPACE/KEY/record, and it is held while the key
// "held" beside it exists. etcd raises a short TTL to its minimum, and starts every
// TTL again when its leader changes. It has no clock to check this host's against.
func NewNodeStore(client *clientv3.Client, opts *NodeOptions) (worker.Store, error) {
	retrying, err := newRetrier(client)
	if err != nil {
		return nil, err
	}
	prefix := cmp.Or(cmp.Or(opts, &NodeOptions{}).Prefix, "/idkit/nodes")
	return &nodeStore{client: retrying, prefix: strings.TrimSuffix(prefix, "/") + "/v1/"}, nil
}

type nodeStore struct {
	client retrier
	prefix string
}

func (s *nodeStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	namespace := s.prefix + q.Namespace + "/"
	prefix := namespace
	if q.Key != "" {
		prefix += q.Key + "/"
	}
	// Without a leader, fail at once rather than at the deadline.
	found, err := s.client.Get(clientv3.WithRequireLeader(ctx), prefix, clientv3.WithPrefix())
	if err != nil {
		return worker.Snapshot{}, nodeError(err, prefix)
	}
	// A cluster that is restored from a snapshot starts its terms again, and has a new
	// ID unless its peer URLs and token are the same.
	snapshot := worker.Snapshot{Lineage: worker.Lineage{
		ID: fmt.Sprintf("etcd:%x", found.Header.ClusterId), Revision: uint64(found.Header.Revision), Term: found.Header.RaftTerm,
	}}
	var copyRevision int64
	var held string // keys come in order, so a hold comes just before its record
	for _, kv := range found.Kvs {
		switch key, kind, _ := strings.Cut(strings.TrimPrefix(string(kv.Key), namespace), "/"); kind {
		case "held":
			held = key
		case "record":
			if key == "copy" {
				copyRevision = kv.ModRevision
			}
			snapshot.Entries = append(snapshot.Entries, worker.Entry{
				Key: key, Version: uint64(kv.Version), Data: string(kv.Value), Held: held == key,
			})
		}
	}
	if q.Namespace == "_lineage" {
		position, err := readPosition(ctx, s.client, found.Header.RaftTerm)
		if err != nil {
			return worker.Snapshot{}, fmt.Errorf("etcd: %w", err)
		}
		snapshot.Lineage.Copy = func(recorded string) (string, bool) { return position.compareCopy(recorded, copyRevision) }
	}
	return snapshot, nil
}

// Write takes a new etcd lease for each hold and lets the old one expire empty. A
// keepalive would say nothing of the key, and succeeds even when it is gone.
func (s *nodeStore) Write(ctx context.Context, c worker.Change) error {
	if c.Version > math.MaxInt64 {
		return worker.ErrConflict
	}
	ctx = clientv3.WithRequireLeader(ctx)
	base := s.prefix + c.Namespace + "/" + c.Key + "/"
	hold := clientv3.OpDelete(base + "held")
	if c.Hold > 0 {
		lease, err := s.client.Grant(ctx, int64((c.Hold+time.Second-1)/time.Second))
		if err != nil {
			return fmt.Errorf("etcd: %w", err)
		}
		hold = clientv3.OpPut(base+"held", "", clientv3.WithLease(lease.ID))
	}
	unchanged := []clientv3.Cmp{clientv3.Compare(clientv3.Version(base+"record"), "=", int64(c.Version))}
	if c.Previous != "" {
		unchanged = append(unchanged, clientv3.Compare(clientv3.Value(base+"record"), "=", c.Previous))
	}
	written, err := s.client.writeIf(ctx, unchanged, clientv3.OpPut(base+"record", c.Data), hold)
	switch {
	case err != nil:
		return nodeError(err, base)
	case !written:
		return worker.ErrConflict
	}
	return nil
}

// nodeError names the keys that the user's role lacks.
func nodeError(err error, prefix string) error {
	if errors.Is(err, rpctypes.ErrPermissionDenied) {
		return fmt.Errorf("etcd: %w for the keys under %q (%w)", fs.ErrPermission, prefix, err)
	}
	return fmt.Errorf("etcd: %w", err)
}
