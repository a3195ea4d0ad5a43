package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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
// {"next":1,"step":1000}.
func NewCounterStore(client *clientv3.Client, opts *CounterOptions) (counter.Store, error) {
	if client == nil {
		return nil, errors.New("etcd: the client is nil")
	}
	prefix := cmp.Or(cmp.Or(opts, &CounterOptions{}).Prefix, "/idkit/counters")
	return &counterStore{client: client, prefix: strings.TrimSuffix(prefix, "/") + "/v1/"}, nil
}

type counterStore struct {
	client *clientv3.Client
	prefix string
}

func (s *counterStore) key(tag string) string { return s.prefix + counterkv.Key(tag) }

func (s *counterStore) get(ctx context.Context, tag string) (value []byte, revision int64, err error) {
	found, err := s.client.Get(clientv3.WithRequireLeader(ctx), s.key(tag))
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("etcd: %w", err)
	case len(found.Kvs) == 0:
		return nil, 0, counter.ErrUnknownTag
	}
	return found.Kvs[0].Value, found.Kvs[0].ModRevision, nil
}

// put writes the tag if it was last written at revision, which is 0 if it is missing.
func (s *counterStore) put(ctx context.Context, tag string, value []byte, revision int64) (bool, error) {
	result, err := s.client.Txn(clientv3.WithRequireLeader(ctx)).
		If(clientv3.Compare(clientv3.ModRevision(s.key(tag)), "=", revision)).
		Then(clientv3.OpPut(s.key(tag), string(value))).
		Commit()
	if err != nil {
		return false, fmt.Errorf("etcd: %w", err)
	}
	return result.Succeeded, nil
}

func (s *counterStore) Load(ctx context.Context, tag string) (counter.Record, error) {
	value, _, err := s.get(ctx, tag)
	if err != nil {
		return counter.Record{}, err
	}
	return counterkv.Decode(value)
}

func (s *counterStore) Advance(ctx context.Context, tag string, old, next int64) (bool, error) {
	value, revision, err := s.get(ctx, tag)
	if err != nil {
		return false, err
	}
	if value, err = counterkv.Advance(value, old, next); value == nil {
		return false, err
	}
	return s.put(ctx, tag, value, revision)
}

func (s *counterStore) Create(ctx context.Context, tag string, record counter.Record) error {
	_, err := s.put(ctx, tag, counterkv.Encode(record), 0)
	return err
}
