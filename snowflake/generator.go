package snowflake

import (
	"context"
	"errors"

	"github.com/idkit/idkit/internal/format/bitfield"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a [Generator]. The layout fixes the method and the counter.
type Options = monotonic.Options

// A Generator makes the IDs of one node in order. It is safe for concurrent use.
type Generator struct {
	core   bitfield.Generator
	layout Layout
}

// NewGenerator returns a generator for a node that no other process is using. nil
// options mean the defaults. If the clock is before the layout's epoch or after its
// end, the error matches [monotonic.ErrTimeRange].
//
// The generators of a process that have the same layout and node share one sequence, so
// they never repeat each other's IDs. One with a Clock of its own, or made in a
// testing/synctest bubble, shares nothing.
//
// The process's first ID waits for the next tick, so a quick restart repeats nothing. That
// holds only if the clock has passed the last tick that the node used, which it may
// not have after a rollback. [NewLeased] with a state file has no such limit.
func NewGenerator(layout Layout, node int, opts *Options) (*Generator, error) {
	return newGenerator(layout, monotonic.Format{Node: node}, opts)
}

// NewLeased returns a generator that gets its node from a lease, and fails with
// [monotonic.ErrNoLease] while it has none. It may block on the lease's store:
// worker.Lease.StartWithin bounds that by a context.
func NewLeased(layout Layout, lease monotonic.Lease, opts *Options) (*Generator, error) {
	if lease == nil {
		return nil, errors.New(name + ": the lease is nil")
	}
	return newGenerator(layout, monotonic.Format{Lease: lease}, opts)
}

func newGenerator(layout Layout, format monotonic.Format, opts *Options) (*Generator, error) {
	layout, err := layout.forIssuing()
	if err != nil {
		return nil, err
	}
	format.Name, format.Layout, format.Start = name, layout.String(), sequenceStart
	core, err := layout.bits.NewGenerator(format, opts)
	if err != nil {
		return nil, err
	}
	return &Generator{core: core, layout: layout}, nil
}

// Next returns an ID above all that g has returned, unless its lease has moved to
// a standby node. Two generators are not ordered against each other. After an
// error, g stays usable.
func (g *Generator) Next() (ID, error) {
	// Keep this small enough to inline, which saves a tenth of the time when calls are far
	// apart.
	id, err := g.core.Sequencer.NextPacked(g.core.Packer)
	return ID(id), err
}

// NextContext is like [Generator.Next], but stops waiting for the lease's store when ctx
// is done. It does not look at ctx while the lease's window lasts.
func (g *Generator) NextContext(ctx context.Context) (ID, error) {
	id, err := g.core.NextContext(ctx)
	return ID(id), err
}

// Fill writes the next IDs to dst in order, no faster than [Layout.Rate]. n is
// len(dst) unless there is an error, and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) { return bitfield.Fill(&g.core, dst) }

// Layout returns the layout of g's IDs.
func (g *Generator) Layout() Layout { return g.layout }

// Status reports on the generator without making an ID.
func (g *Generator) Status() monotonic.Status { return g.core.Sequencer.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed], and releases the
// lease if there is one.
func (g *Generator) Close() error { return g.core.Sequencer.Close() }
