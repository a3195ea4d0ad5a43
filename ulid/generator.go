package ulid

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/idkit/idkit/internal/format/timerandom"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a [Generator]. ULID takes every policy, and every method but Precision.
// The default is Random. Counter adds one for each ID, as the ULID spec says. CounterBits is
// refused.
type Options = monotonic.Options

const (
	stepSize  = 4 // the random bytes of a step
	batchSize = 512
)

var format = monotonic.Format{
	Name: name, Epoch: scale.Epoch(), Tick: scale.Tick(), TickBits: scale.Bits(), Bits: valueBits,
	Methods:  []monotonic.Method{monotonic.Random, monotonic.None},
	Method:   monotonic.Random,
	Start:    monotonic.StartRandom,
	Overflow: monotonic.OverflowFail,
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
	sequencer *monotonic.Sequencer
	method    monotonic.Method
}

// NewGenerator returns a generator. nil options mean the defaults.
func NewGenerator(opts *Options) (*Generator, error) {
	sequencer, err := monotonic.NewSequencer(format, opts)
	if err != nil {
		return nil, err
	}
	g := &Generator{sequencer: sequencer, method: format.Method}
	if opts != nil && opts.Method != 0 {
		g.method = opts.Method
	}
	return g, nil
}

// Next returns an ID above all that g has returned, unless the method is
// [monotonic.None]. Two generators are not ordered against each other. After an
// error, g stays usable.
func (g *Generator) Next() (id ID, err error) {
	s, err := g.sequencer.Next()
	if err == nil {
		id.pack(s.Tick, s.Hi, s.Lo)
	}
	return id, err
}

// Fill writes the next IDs to dst in order, much faster than calls of Next would.
// n is len(dst) unless there is an error, and dst[:n] is valid either way.
func (g *Generator) Fill(dst []ID) (n int, err error) {
	if g.method == monotonic.None {
		return timerandom.Fill(g.sequencer, dst, fromStamp)
	}
	var steps [batchSize * stepSize]byte
	for n < len(dst) {
		first, got, err := g.sequencer.NextBatch(len(dst)-n, steps[:])
		if err != nil {
			return n, err
		}
		if g.method == monotonic.Counter {
			addOnes(dst[n:n+got], first)
		} else {
			addSteps(dst[n:n+got], first, steps[:])
		}
		n += got
	}
	return n, nil
}

// addOnes writes IDs that rise from first by one.
func addOnes(dst []ID, first monotonic.Stamp) {
	head := uint64(first.Tick)<<16 | first.Hi
	for i := range dst {
		binary.BigEndian.PutUint64(dst[i][:8], head)
		binary.BigEndian.PutUint64(dst[i][8:], first.Lo+uint64(i))
	}
}

// addSteps writes IDs that rise from first, each by one more than its number in steps.
func addSteps(dst []ID, first monotonic.Stamp, steps []byte) {
	head, low := uint64(first.Tick)<<16|first.Hi, first.Lo
	for i := range dst {
		if i > 0 {
			var carry uint64
			low, carry = bits.Add64(low, uint64(binary.BigEndian.Uint32(steps[i*stepSize:i*stepSize+stepSize])), 1)
			head += carry
		}
		binary.BigEndian.PutUint64(dst[i][:8], head)
		binary.BigEndian.PutUint64(dst[i][8:], low)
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
