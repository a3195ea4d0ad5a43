package uuidv7

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/idkit/idkit/internal/format/timerandom"
	"github.com/idkit/idkit/monotonic"
)

// Options configure a [Generator]. UUIDv7 takes every method and policy.
type Options = monotonic.Options

const (
	counterBits = 26
	tailSize    = (valueBits - counterBits) / 8
	batchSize   = 512
)

var format = monotonic.Format{
	Name: name, Epoch: scale.Epoch(), Tick: scale.Tick(), TickBits: scale.Bits(), Bits: valueBits,
	CounterBits: counterBits,
	Methods:     []monotonic.Method{monotonic.Random, monotonic.Precision, monotonic.None},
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
	usual := opts == nil || opts.CounterBits == 0 && opts.Method != monotonic.Random && opts.Method != monotonic.None
	return &Generator{sequencer: sequencer, usualSplit: usual}, nil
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
	if !g.usualSplit {
		return timerandom.Fill(g.sequencer, dst, fromStamp)
	}
	var tails [batchSize*tailSize + 8]byte // 8 spare bytes, since each tail is loaded as a whole word
	for n < len(dst) {
		first, got, err := g.sequencer.NextBatch(len(dst)-n, tails[:batchSize*tailSize])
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
	const lowBits = 14 // the counter's, after the variant
	counter := first.Hi<<16 | first.Lo>>48
	for len(dst) > 0 {
		// Until the counter's low bits carry, the first half of the ID stays the same.
		var id ID
		id.pack(first.Tick, counter>>16, counter<<48)
		head, low := binary.NativeEndian.Uint64(id[:8]), binary.BigEndian.Uint16(id[8:])
		n := min(len(dst), 1<<lowBits-int(counter%(1<<lowBits)))
		for i := range dst[:n] {
			tail := binary.LittleEndian.Uint64(tails[i*tailSize : i*tailSize+8])
			binary.NativeEndian.PutUint64(dst[i][:8], head)
			binary.LittleEndian.PutUint64(dst[i][8:], tail<<16|uint64(bits.ReverseBytes16(low)))
			low++
		}
		dst, tails, counter = dst[n:], tails[n*tailSize:], counter+uint64(n)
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
