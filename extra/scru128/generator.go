package scru128

import (
	"errors"
	"time"

	"github.com/idkit/idkit/internal/format/timerandom"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a [Generator]. The format takes every policy. The spec fixes
// the counter, so CounterBits is refused, and the only other method is
// [monotonic.None], which is the spec's stateless variant.
type Options = monotonic.Options

var format = monotonic.Format{
	Name: name, Epoch: scale.Epoch(), Tick: scale.Tick(), TickBits: scale.Bits(),
	Bits: valueBits, CounterBits: counterBits, Methods: []monotonic.Method{monotonic.None},
	Start: monotonic.StartRandom, Overflow: monotonic.OverflowBorrow,
}

var shared = timerandom.Shared(format)

func fromStamp(s monotonic.Stamp) ID { return compose(s.Tick, s.Hi, s.Lo) }

// New returns an ID above all that it has returned in this process. It never fails
// or waits, so when the clock goes back by more than 10 s it follows the clock and
// starts a new order.
func New() ID {
	s, _ := shared.Next()
	return fromStamp(s)
}

// NewAt returns an ID with t's tick and random bits. It affects no generator.
// A time outside the format's range gives [monotonic.ErrTimeRange].
// To keep the order of old rows within a tick, use idkit.Spec.NewBackfill.
func NewAt(t time.Time) (ID, error) {
	s, err := timerandom.At(name, scale, valueBits, t)
	return fromStamp(s), err
}

// A Generator makes IDs in order. It is safe for concurrent use.
type Generator struct {
	sequencer *monotonic.Sequencer
}

// NewGenerator returns a generator. nil options mean the defaults.
func NewGenerator(opts *Options) (*Generator, error) {
	if opts != nil && opts.CounterBits != 0 {
		return nil, errors.New(name + ": the width of this format's counter cannot be set")
	}
	sequencer, err := monotonic.NewSequencer(format, opts)
	if err != nil {
		return nil, err
	}
	return &Generator{sequencer}, nil
}

// Next returns an ID above all that g has returned, unless the method is
// [monotonic.None]. After an error, g stays usable.
func (g *Generator) Next() (ID, error) {
	s, err := g.sequencer.Next()
	if err != nil {
		return ID{}, err
	}
	return fromStamp(s), nil
}

// Fill writes the next IDs to dst in order. n is len(dst) unless there is an error,
// and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) {
	return timerandom.Fill(g.sequencer, dst, fromStamp)
}

// Status reports on the generator without making an ID.
func (g *Generator) Status() monotonic.Status { return g.sequencer.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *Generator) Close() error { return g.sequencer.Close() }
