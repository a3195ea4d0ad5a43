package ksuid

import (
	"encoding/binary"
	"time"

	"github.com/idkit/idkit/internal/format/timerandom"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a [Generator]. KSUID takes every policy, and every method but
// Precision. None is what the original library does.
type Options = monotonic.Options

const (
	counterBits = 32
	tailSize    = (valueBits - counterBits) / 8
	batchSize   = 512
)

var format = monotonic.Format{
	Name: name, Epoch: scale.Epoch(), Tick: scale.Tick(), TickBits: scale.Bits(), Bits: valueBits,
	CounterBits: counterBits,
	Methods:     []monotonic.Method{monotonic.Random, monotonic.None},
	Overflow:    monotonic.OverflowBorrow,
}

var shared = timerandom.Shared(format)

// New returns an ID above all that it has returned in this process. It never
// fails or waits, so it gives that order up where a [Generator] would fail: when
// the clock goes back by more than 10 s it follows the clock, and a clock outside
// the format's range counts as its nearest end. Random bits keep such IDs unique.
func New() (id ID) {
	s, _ := shared.Next()
	id.pack(s.Tick, s.Hi, s.Lo)
	return id
}

// NewAt returns an ID with t's tick and random bits. It affects no generator.
// A time outside the format's range gives [monotonic.ErrTimeRange].
// To keep the order of old rows within a tick, use idkit.Spec.NewBackfill.
func NewAt(t time.Time) (id ID, err error) {
	s, err := timerandom.At(name, scale, valueBits, t)
	if err == nil {
		id.pack(s.Tick, s.Hi, s.Lo)
	}
	return id, err
}

// A Generator makes IDs in order. It is safe for concurrent use.
type Generator struct {
	sequencer  *monotonic.Sequencer
	usualSplit bool // a counter of counterBits, then tailSize random bytes
}

// NewGenerator returns a generator. nil options mean the defaults.
func NewGenerator(opts *Options) (*Generator, error) {
	sequencer, err := monotonic.NewSequencer(format, opts)
	if err != nil {
		return nil, err
	}
	usual := opts == nil || opts.CounterBits == 0 && opts.Method <= monotonic.Counter
	return &Generator{sequencer: sequencer, usualSplit: usual}, nil
}

// Next returns an ID above all that g has returned, unless the method is
// [monotonic.None]. Two generators are not ordered against each other. After an
// error, g stays usable.
func (g *Generator) Next() (id ID, err error) {
	// This is small enough to inline, which spares the caller a copy. Go copies 20 bytes
	// as two parts that overlap, and the processor stalls on each such copy.
	err = g.next(&id)
	return id, err
}

func (g *Generator) next(id *ID) error {
	s, err := g.sequencer.Next()
	if err == nil {
		id.pack(s.Tick, s.Hi, s.Lo)
	}
	return err
}

// Fill writes the next IDs to dst in order, much faster than calls of Next would.
// n is len(dst) unless there is an error, and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) {
	if !g.usualSplit {
		return timerandom.Fill(g.sequencer, dst, fromStamp)
	}
	var tails [batchSize * tailSize]byte
	for n < len(dst) {
		first, got, err := g.sequencer.NextBatch(len(dst)-n, tails[:])
		if err != nil {
			return n, err
		}
		count(dst[n:n+got], first, tails[:])
		n += got
	}
	return n, nil
}

// count writes IDs whose counters rise from first's, each with the next tail.
func count(dst []ID, first monotonic.Stamp, tails []byte) {
	head := uint64(first.Tick)<<counterBits | first.Hi>>(64-counterBits)
	for i := range dst {
		binary.BigEndian.PutUint64(dst[i][:8], head+uint64(i))
		*(*[tailSize]byte)(dst[i][8:]) = [tailSize]byte(tails[i*tailSize : (i+1)*tailSize])
	}
}

func fromStamp(s monotonic.Stamp) (id ID) {
	id.pack(s.Tick, s.Hi, s.Lo)
	return id
}

// Status reports on the generator without making an ID.
func (g *Generator) Status() monotonic.Status { return g.sequencer.Status() }

// Close makes all later calls fail with [monotonic.ErrClosed].
func (g *Generator) Close() error { return g.sequencer.Close() }
