package bitfield

import (
	"context"
	"errors"
	"fmt"

	"github.com/idkit/idkit/internal/format/packer"
	"github.com/idkit/idkit/monotonic"
)

var errEmpty = errors.New("the layout is empty; use a preset or NewLayout")

// A Generator packs the stamps of a sequencer.
type Generator struct {
	Sequencer *monotonic.Sequencer
	Packer    packer.Packer
}

// NewGenerator returns a generator for l. f holds what the layout does not
// decide: the names, the start, and the node or lease.
func (l *Layout) NewGenerator(f monotonic.Format, opts *monotonic.Options) (Generator, error) {
	if l.count == 0 {
		return Generator{}, fmt.Errorf("%s: %w", f.Name, errEmpty)
	}
	if f.Start == monotonic.StartSpread && l.SequenceShift != 0 {
		f.Start = monotonic.StartZero // the sequence is not the lowest field, so it cannot even out id % n
	}
	f.Epoch, f.Tick, f.TickBits = l.issued.Epoch(), l.issued.Tick(), l.issued.Bits()
	f.Bits, f.Nodes = int(l.SequenceBits), 1<<l.NodeBits()
	sequencer, err := monotonic.NewSequencer(f, opts)
	return Generator{sequencer, l.Packer}, err
}

// NextContext is Next with a bound on the wait for a lease.
func (g *Generator) NextContext(ctx context.Context) (uint64, error) {
	stamp, err := g.Sequencer.NextContext(ctx)
	return g.Packer.Pack(stamp.Tick, stamp.Node, stamp.Lo), err
}

// Fill writes the next IDs to dst.
func Fill[T ~uint64](g *Generator, dst []T) (n int, err error) {
	step := T(1) << g.Packer.SequenceShift
	for n < len(dst) {
		first, got, err := g.Sequencer.NextBatch(len(dst)-n, nil)
		if err != nil {
			return n, err
		}
		id := T(g.Packer.Pack(first.Tick, first.Node, first.Lo))
		batch := dst[n : n+got]
		for i := range batch {
			batch[i] = id
			id += step
		}
		n += got
	}
	return n, nil
}
