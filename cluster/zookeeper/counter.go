package zookeeper

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"github.com/idkit/idkit/cluster/internal/counterkv"
	"github.com/idkit/idkit/counter"
)

// CounterOptions configure [NewCounterStore]. nil means the defaults.
type CounterOptions struct {
	_ struct{}

	// Root is the znode under which all is kept. The default is "/idkit/counters".
	Root string

	// ACL is given to each znode that the store creates. The default is open to all.
	ACL []zk.ACL
}

// NewCounterStore returns a store for package counter's segments. The caller closes
// the connection after the generators.
//
// A tag is the znode ROOT/v1/TAG, percent-encoded, with data such as
// {"next":1,"step":1000}.
func NewCounterStore(conn *zk.Conn, opts *CounterOptions) (counter.Store, error) {
	opts = cmp.Or(opts, &CounterOptions{})
	t, err := newTree(conn, cmp.Or(opts.Root, "/idkit/counters"), opts.ACL)
	if err != nil {
		return nil, err
	}
	return &counterStore{t}, nil
}

type counterStore struct{ tree }

func (s *counterStore) path(tag string) string { return s.root + "/" + counterkv.Key(tag) }

func (s *counterStore) get(tag string) ([]byte, *zk.Stat, error) {
	value, stat, err := s.conn.Get(s.path(tag))
	if errors.Is(err, zk.ErrNoNode) {
		err = counter.ErrUnknownTag
	}
	return value, stat, err
}

func (s *counterStore) Load(ctx context.Context, tag string) (counter.Record, error) {
	return detached(ctx, func() (counter.Record, error) {
		// This session's server may not have heard of a new tag yet.
		if _, err := s.conn.Sync(s.path(tag)); err != nil {
			return counter.Record{}, err
		}
		value, _, err := s.get(tag)
		if err != nil {
			return counter.Record{}, err
		}
		return counterkv.Decode(value)
	})
}

func (s *counterStore) Advance(ctx context.Context, tag string, old, next int64) (bool, error) {
	return detached(ctx, func() (bool, error) {
		value, stat, err := s.get(tag)
		if err != nil {
			return false, err
		}
		if stat.Version == -1 { // which would match any version
			return false, errors.New("the znode has used up its 2^32 versions; create it again with the same data")
		}
		if value, err = counterkv.Advance(value, old, next); value == nil {
			return false, err
		}
		_, err = s.conn.Set(s.path(tag), value, stat.Version)
		return err == nil, unless(err, zk.ErrBadVersion)
	})
}

func (s *counterStore) Create(ctx context.Context, tag string, record counter.Record) error {
	_, err := detached(ctx, func() (string, error) {
		if err := s.makePath(s.root); err != nil {
			return "", err
		}
		created, err := s.conn.Create(s.path(tag), counterkv.Encode(record), 0, s.acl)
		return created, unless(err, zk.ErrNodeExists)
	})
	return err
}
