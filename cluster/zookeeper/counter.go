package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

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
// {"next":1,"step":1000}. The store is a [counter.Lister], and its history is the
// creation of ROOT/v1. So it notices that the znodes have been copied back from an
// export, but not that a data folder has been restored.
func NewCounterStore(conn *zk.Conn, opts *CounterOptions) (counter.Store, error) {
	opts = cmp.Or(opts, &CounterOptions{})
	t, err := newTree(conn, cmp.Or(opts.Root, "/idkit/counters"), opts.ACL)
	if err != nil {
		return nil, err
	}
	return counterkv.New(&counterZnodes{t}), nil
}

type counterZnodes struct{ tree }

func (s *counterZnodes) Read(ctx context.Context, key string, fresh bool) (counterkv.Snapshot, error) {
	return detached(ctx, func() (snapshot counterkv.Snapshot, err error) {
		if fresh { // This session's server may not have heard of the last writes yet.
			if _, err := s.conn.Sync(s.root + "/" + key); err != nil {
				return snapshot, err
			}
		}
		// The connection sends the four requests without waiting for the answers.
		var wg sync.WaitGroup
		var errs [4]error
		wg.Go(func() { snapshot.History, errs[1] = s.history() })
		wg.Go(func() { snapshot.Checkpoint, errs[2] = s.get(key + counterkv.CheckpointSuffix) })
		wg.Go(func() { snapshot.Stamp, errs[3] = s.get(key + counterkv.StampSuffix) })
		snapshot.Counter, errs[0] = s.get(key)
		wg.Wait()
		if snapshot.History == "" && (snapshot.Counter.Found || snapshot.Checkpoint.Found || snapshot.Stamp.Found) {
			snapshot.History, errs[1] = s.history() // Another client has created the root in between.
		}
		return snapshot, s.explain(cmp.Or(errs[:]...))
	})
}

func (s *counterZnodes) explain(err error) error {
	if errors.Is(err, zk.ErrNoAuth) {
		return fmt.Errorf("%w; the ACLs must allow READ and CREATE on %s, and READ and WRITE on its children", err, s.root)
	}
	return err
}

func (s *counterZnodes) history() (string, error) {
	found, stat, err := s.conn.Exists(s.root)
	if err != nil || !found {
		return "", err
	}
	return fmt.Sprintf("zookeeper:%x:%d", stat.Czxid, stat.Ctime), nil
}

func (s *counterZnodes) get(key string) (counterkv.Entry, error) {
	value, stat, err := s.conn.Get(s.root + "/" + key)
	if err != nil {
		return counterkv.Entry{}, unless(err, zk.ErrNoNode)
	}
	return counterkv.Entry{Found: true, Value: value, Version: int64(stat.Version)}, nil
}

func (s *counterZnodes) Write(ctx context.Context, key string, old counterkv.Entry, value []byte) (bool, error) {
	return detached(ctx, func() (bool, error) {
		switch {
		case !old.Found:
			if err := s.makePath(s.root); err != nil {
				return false, s.explain(err)
			}
			_, err := s.conn.Create(s.root+"/"+key, value, 0, s.acl)
			return err == nil, s.explain(unless(err, zk.ErrNodeExists))
		case old.Version == -1: // which would match any version
			return false, errors.New("the znode has used up its 2^32 versions; create it again with the same data")
		}
		_, err := s.conn.Set(s.root+"/"+key, value, int32(old.Version))
		return err == nil, s.explain(unless(err, zk.ErrBadVersion))
	})
}

func (s *counterZnodes) Keys(ctx context.Context) ([]string, error) {
	return detached(ctx, func() ([]string, error) {
		if _, err := s.conn.Sync(s.root); err != nil {
			return nil, err
		}
		keys, _, err := s.conn.Children(s.root)
		return keys, unless(err, zk.ErrNoNode)
	})
}
