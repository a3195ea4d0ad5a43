package idkit

import (
	"context"
	"fmt"

	"github.com/idkit/idkit/worker"
)

// Open is [New] for a program that runs as several replicas. If the format has nodes, it
// creates the store's table if that is missing, and leases a node until Close. A node that
// the spec or [WithNode] names is claimed, so a second holder fails with [worker.ErrTaken].
// A format without nodes ignores the store, which may then be nil.
//
// ctx bounds the start, including the wait that follows a store's failover. The generator
// outlives it.
//
// The lease has the default [worker.Options], so the store refuses any layout but the
// first that it was opened with. For other options, pass a lease with [WithLease].
func Open(ctx context.Context, spec string, store worker.Store, opts ...Option) (Generator[ID], error) {
	s, err := ParseSpec(spec)
	if err != nil {
		return nil, err
	}
	c := configOf(opts)
	if err := c.open(ctx, s, store); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name(), err)
	}
	return s.codec().newGenerator(c, s)
}

// open completes c for [Open]. It touches the store only once the settings are known to be good.
func (c *config) open(ctx context.Context, s Spec, store worker.Store) error {
	if err := c.mergeNode(s); err != nil {
		return err
	}
	switch info := s.Info(); {
	case info.Nodes == 0 || info.ReadOnly:
		c.lease, c.leased = nil, false
		return c.mergeOptions(s)
	case c.leased:
	case store == nil:
		return fmt.Errorf("the store is nil, and a %s needs one to keep its node from other processes", s.Name())
	case c.hasNode:
		c.lease, c.leased, c.hasNode = worker.NewFixed(store, c.node, nil), true, false
	default:
		c.lease, c.leased = worker.NewLease(store, nil), true
	}
	if lease, ok := c.lease.(*worker.Lease); ok {
		lease.StartWithin(ctx)
	}
	if err := c.mergeOptions(s); err != nil {
		return err
	}
	if table, ok := store.(worker.TableCreator); ok {
		return table.CreateTable(ctx)
	}
	return nil
}

// NextContext is g.Next, but stops waiting for g's store or server when ctx is done.
// The error then matches ctx.Err(). It does not look at ctx while g can issue at once.
func NextContext[T any](ctx context.Context, g Generator[T]) (T, error) {
	if bounded, ok := g.(interface {
		NextContext(context.Context) (T, error)
	}); ok {
		return bounded.NextContext(ctx)
	}
	return g.Next()
}

func (a *numberAdapter[T]) NextContext(ctx context.Context) (ID, error) {
	n, err := NextContext(ctx, a.typed)
	if err != nil {
		return ID{}, err
	}
	return ID{Hi: uint64(n), Kind: a.kind}, nil
}
