package bitfield

import (
	"fmt"

	"github.com/idkit/idkit/internal/format/packer"
	"github.com/idkit/idkit/monotonic"
)

// NewSequencer returns the engine for l. f holds what the layout does not
// decide: the names, the start, and the node or lease.
func (l *Layout) NewSequencer(f monotonic.Format, opts *monotonic.Options) (*monotonic.Sequencer, error) {
	if l.count == 0 {
		return nil, fmt.Errorf("%s: the layout is empty; use a preset or NewLayout", f.Name)
	}
	if opts != nil && opts.Spread && l.SequenceShift != 0 {
		return nil, fmt.Errorf("%s: spread cannot even out id %% n, since the sequence is not the lowest field", f.Name)
	}
	if opts != nil && opts.Above != 0 {
		if err := l.waitAbove(opts); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		opts = new(*opts)
		opts.Above = 0 // which the engine refuses, for the formats that cannot honour it
	}
	f.Epoch, f.Tick, f.TickBits = l.issued.Epoch(), l.issued.Tick(), l.issued.Bits()
	f.Bits, f.Nodes = int(l.SequenceBits), 1<<l.NodeBits()
	return monotonic.NewSequencer(f, opts)
}

// Fill is the Fill of a 64-bit generator.
func Fill[T ~uint64](s *monotonic.Sequencer, p packer.Packer, dst []T) (n int, err error) {
	step := T(1) << p.SequenceShift
	for n < len(dst) {
		first, got, err := s.Reserve(len(dst)-n, nil)
		if err != nil {
			return n, err
		}
		id := T(p.Pack(first.Tick, first.Node, first.Lo))
		batch := dst[n : n+got]
		for i := range batch {
			batch[i] = id
			id += step
		}
		n += got
	}
	return n, nil
}
