package objectid

import (
	"time"

	"github.com/idkit/idkit/internal/format/timecounter"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a [Generator]. The format takes every policy, and no method
// but Counter, whose width is fixed. A custom Entropy also supplies the identity.
type Options = monotonic.Options

var shared timecounter.Shared

// New returns an ID that it has not returned before. It never fails or waits:
// when a second's counter is used up, or the clock goes back by more than 10 s,
// it takes a new identity, follows the clock and starts a new order. A clock
// outside the format's range counts as its nearest end, with random bits after it.
func New() (id ID) {
	tick, tail := shared.Next()
	timecounter.Pack((*[12]byte)(&id), tick, tail)
	return id
}

// NewAt returns an ID with t's second and 64 random bits. It affects no generator.
// A time outside the format's range gives [monotonic.ErrTimeRange].
// To keep the order of old rows within a tick, use idkit.Spec.NewBackfill.
func NewAt(t time.Time) (ID, error) { return timecounter.At(name, t) }

// A Generator makes IDs under a random identity, which it draws anew for each second.
// It is safe for concurrent use.
type Generator struct {
	bits *timecounter.Generator
}

// NewGenerator returns a generator. nil options mean the defaults.
func NewGenerator(opts *Options) (*Generator, error) {
	bits, err := timecounter.NewGenerator(name, opts)
	if err != nil {
		return nil, err
	}
	return &Generator{bits: bits}, nil
}

// Next returns an ID that g has not returned before. It is above all of those,
// except in a second in which the counter wraps. After an error, g stays usable.
func (g *Generator) Next() (id ID, err error) {
	tick, tail, err := g.bits.Next()
	if err == nil {
		timecounter.Pack((*[12]byte)(&id), tick, tail)
	}
	return id, err
}

// Fill writes the next IDs to dst, much faster than calls of Next would. n is
// len(dst) unless there is an error, and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) { return timecounter.Fill(g.bits, dst) }

// Status reports on the generator without making an ID.
func (g *Generator) Status() monotonic.Status { return g.bits.Sequencer.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *Generator) Close() error { return g.bits.Sequencer.Close() }
