package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/idkit/idkit/worker"
)

// NodeOptions configure [NewNodeStore]. nil means the defaults.
type NodeOptions struct {
	_ struct{}

	// Root is the znode under which all is kept. The default is "/idkit/nodes".
	Root string

	// ACL is given to each znode that the store creates. The default is open to all.
	ACL []zk.ACL
}

// NewNodeStore returns a store for package worker. The caller makes the connection
// with [Dial], and closes it after the generators.
//
// An entry is the znode ROOT/v1/NAMESPACE/KEY, and its hold is the ephemeral child
// "held". A hold ends with the TTL or with the session, whichever is first, so ask
// for a session timeout no shorter than the TTL. Reading needs the right to write
// ROOT/v1, whose modification time serves as the store's clock.
func NewNodeStore(conn *zk.Conn, opts *NodeOptions) (worker.Store, error) {
	opts = cmp.Or(opts, &NodeOptions{})
	t, err := newTree(conn, cmp.Or(opts.Root, "/idkit/nodes"), opts.ACL)
	if err != nil {
		return nil, err
	}
	return &nodeStore{t}, nil
}

type nodeStore struct{ tree }

func (s *nodeStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	snapshot, err := detached(ctx, func() (worker.Snapshot, error) { return s.read(q) })
	return snapshot, markRefusal(err)
}

func (s *nodeStore) read(q worker.Query) (worker.Snapshot, error) {
	// The write tells the leader's time, and brings this session's server up to date.
	clock, err := s.conn.Set(s.root, nil, -1)
	if errors.Is(err, zk.ErrNoNode) {
		if err = s.makePath(s.root); err == nil {
			clock, err = s.conn.Set(s.root, nil, -1)
		}
	}
	if err != nil {
		return worker.Snapshot{}, err
	}

	namespace, keys := s.root+"/"+q.Namespace, []string{q.Key}
	if q.Key == "" {
		if keys, _, err = s.conn.Children(namespace); err != nil && !errors.Is(err, zk.ErrNoNode) {
			return worker.Snapshot{}, err
		}
	}
	// Requests share one connection, so many at once cost about one round trip.
	entries, errs := make([]worker.Entry, len(keys)), make([]error, len(keys))
	var wg sync.WaitGroup
	inFlight := make(chan struct{}, 64)
	for i, key := range keys {
		inFlight <- struct{}{}
		wg.Go(func() {
			entries[i], errs[i] = s.entry(namespace, key, clock.Mtime)
			<-inFlight
		})
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return worker.Snapshot{}, err
	}
	entries = slices.DeleteFunc(entries, func(e worker.Entry) bool { return e.Version == 0 })
	// ZooKeeper has no identity, but its transaction IDs go back with a restored snapshot.
	return worker.Snapshot{Entries: entries, Now: time.UnixMilli(clock.Mtime), Lineage: worker.Lineage{Revision: uint64(clock.Mzxid)}}, nil
}

func (s *nodeStore) entry(namespace, key string, nowMilli int64) (worker.Entry, error) {
	data, stat, err := s.conn.Get(namespace + "/" + key)
	if err != nil {
		return worker.Entry{}, unless(err, zk.ErrNoNode)
	}
	e := worker.Entry{Key: key, Version: uint64(stat.Version) + 1, Data: string(data)}
	if stat.NumChildren == 0 {
		return e, nil
	}
	// A session outlives the leases that share it, so a hold has its own length too.
	hold, stat, err := s.conn.Get(namespace + "/" + key + "/held")
	if err != nil {
		return e, unless(err, zk.ErrNoNode)
	}
	milli, err := strconv.ParseInt(string(hold), 10, 64)
	if err != nil {
		return e, fmt.Errorf("the hold on %q: %w: %w", key, worker.ErrDamaged, err)
	}
	e.Held = nowMilli-stat.Mtime < milli
	return e, nil
}

func (s *nodeStore) Write(ctx context.Context, c worker.Change) error {
	_, err := detached(ctx, func() (struct{}, error) { return struct{}{}, s.write(ctx, c) })
	return markRefusal(err)
}

// markRefusal marks a refusal by an ACL, so that a lease can say which right it needs.
func markRefusal(err error) error {
	if errors.Is(err, zk.ErrNoAuth) {
		return fmt.Errorf("%w (%w)", err, fs.ErrPermission)
	}
	return err
}

// write makes the hold depend on the record's version, in one transaction. The
// hold's own version would not do: it starts again at 0 for each holder, and zk
// opens a new session unasked.
func (s *nodeStore) write(ctx context.Context, c worker.Change) error {
	if c.Version > math.MaxInt32 { // ZooKeeper's would wrap, and -1 matches any
		return worker.ErrConflict
	}
	namespace := s.root + "/" + c.Namespace
	record := namespace + "/" + c.Key
	for ctx.Err() == nil {
		ops := []any{&zk.CreateRequest{Path: record, Data: []byte(c.Data), Acl: s.acl}}
		if c.Version > 0 {
			if data, _, err := s.conn.Get(record); unless(err, zk.ErrNoNode) != nil {
				return err
			} else if c.Previous != "" && string(data) != c.Previous {
				return worker.ErrConflict
			}
			ops[0] = &zk.SetDataRequest{Path: record, Data: []byte(c.Data), Version: int32(c.Version - 1)}
			if held, _, err := s.conn.Exists(record + "/held"); err != nil {
				return err
			} else if held {
				ops = append(ops, &zk.DeleteRequest{Path: record + "/held", Version: -1})
			}
		}
		if c.Hold > 0 {
			milli := strconv.AppendInt(nil, (c.Hold + time.Millisecond - 1).Milliseconds(), 10)
			ops = append(ops, &zk.CreateRequest{Path: record + "/held", Data: milli, Acl: s.acl, Flags: zk.FlagEphemeral})
		}

		results, err := s.conn.Multi(ops...)
		missing := errors.Is(err, zk.ErrNoNode)
		switch {
		case len(results) == 0 || !missing && !errors.Is(err, zk.ErrNodeExists) && !errors.Is(err, zk.ErrBadVersion):
			return err
		case results[0].Error == nil:
			// The old hold came or went meanwhile.
		case c.Version == 0 && missing:
			if err := s.makePath(namespace); err != nil {
				return err
			}
		default:
			return worker.ErrConflict
		}
	}
	return ctx.Err()
}
